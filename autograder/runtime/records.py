"""What the build records about one question: its cases, right outputs and named mistakes."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from .codec import Code, Malformed, decode, encode
from .kinds import KINDS
from .kinds.base import Case, Kind
from .kinds.score import Score
from .skeletons import is_skeleton

PUBLIC = "public"


@dataclass(frozen=True)
class Group:
    """Cases that pass or fail together."""

    name: str
    title: str
    kind: Kind
    cases: list[Case]
    weight: float = 1
    free_pieces: list[str] = field(default_factory=list)
    """The parts or series that a constant gets right. They count only beside one that it does not."""
    max_slowdown: float = 0
    """How many times as long as the model answer its cases may take, if they are timed."""

    @property
    def hidden(self) -> bool:
        return self.name != PUBLIC


@dataclass(frozen=True)
class Record:
    name: str
    groups: list[Group]
    """The public group, then (outside a kit) the hidden ones."""
    hints: dict[str, str] = field(default_factory=dict)
    is_variable: bool = False
    personal: str = ""
    """For a personal answer, the salt that maps a student's id to one of the hidden cases."""
    supplied: list[str] = field(default_factory=list)
    """The arguments made afresh for each case: `rng`, `ax`."""
    probe: Code | None = None
    uses: list[str] = field(default_factory=list)
    earlier: list[str] = field(default_factory=list)
    """The functions above it, and values that given code builds on. Only these are replaced in a retry."""
    answer: str = ""
    """The model answer's source, for follow-through credit on later questions. Never in a kit."""
    parts: dict[str, float] = field(default_factory=dict)
    """The items of the result in order, each with its share."""
    mistake_credit: dict[str, float] = field(default_factory=dict)
    mistake_errors: dict[str, str] = field(default_factory=dict)
    """For each mistake that raises on the first public case, its `Outcome.error`."""
    arguments_read: list[str] = field(default_factory=list)
    """The inputs that the model answer's body mentions."""
    relation_credit: dict[str, float] = field(default_factory=dict)
    stub: str = ""
    """A function as it was handed out."""
    demands: list[str] = field(default_factory=list)
    """Those of `demands.py` that the model answer keeps."""
    demand_cost: float = 0
    spares: dict[str, list[Case]] = field(default_factory=dict)
    """Cases like a hidden group's, by its name, that feedback may show. The author's own are under PUBLIC."""
    prompt: str = ""
    why: dict[str, str] = field(default_factory=dict)
    """For a choice, like `prompt`."""
    labelled: bool = False
    """Whether a DataFrame or Series in a result keeps its labels."""
    rules: dict[str, Any] = field(default_factory=dict)
    """The settings of a `Watchdog`, if anything is forbidden."""
    predicts: str = ""
    """The entry of each case, such as `predict_on`, that goes to a fitted model and not to the function."""
    homes: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For this question and the earlier ones that are answered in a module: that module, and the stub."""
    finished_by: list[str] = field(default_factory=list)
    """The given statements that go on to change a value."""

    @cached_property
    def hidden_groups(self) -> list[Group]:
        return [group for group in self.groups if group.hidden]

    @property
    def is_guessable(self) -> bool:
        group = self.groups[-1]
        return self.is_variable and group.kind.is_guessable(group.cases[0].expected)

    @property
    def is_scored(self) -> bool:
        return isinstance(self.groups[-1].kind, Score)

    @cached_property
    def is_skeleton(self) -> bool:
        return is_skeleton(self.stub)

    def arguments_of(self, case: Case) -> dict[str, Any]:
        return {name: value for name, value in case.inputs.items() if name != self.predicts}

    def weighted(self, shares: list[float]) -> float:
        """Return the share of the points, given each hidden group's. With none, it is 0."""
        earned = sum(share * group.weight for share, group in zip(shares, self.hidden_groups, strict=False))
        return earned and earned / sum(group.weight for group in self.hidden_groups)

    @cached_property
    def calls(self) -> dict[str, str]:
        """Each group's part of a request, which holds inputs but nothing that is expected."""
        return {group.name: self.calls_of(group) for group in self.groups}

    def calls_of(self, group: Group, elsewhere: bool = False, *, timed: bool = False) -> str:
        """With `elsewhere`, the global generators and pyplot's current Axes are other than usual.

        With `timed`, the one result is the seconds that all the calls take.
        """
        return encode(
            self._calls(group)
            | {"elsewhere": elsewhere, "labelled": self.labelled, "predicts": self.predicts, "timed": timed}
            | {"homes": self.homes}
        )

    def _calls(self, group: Group) -> dict[str, Any]:
        if self.is_variable:
            data = group.cases[0].inputs[self.predicts] if self.predicts else None
            return {"read": [self.name, "student_id"], "data": data, "finished_by": self.finished_by}
        settings = {key: None if isinstance(v, Code) else v for key, v in _fields(group.kind).items()}
        return {
            "kind": (type(group.kind).__name__, settings),
            "probe": self.probe,
            "stub": self.stub,
            "is_skeleton": self.is_skeleton,
            "rules": self.rules,
            "supplied": self.supplied,
            "cases": [(case.inputs, case.seed) for case in group.cases],
        }

    def to_text(self) -> str:
        groups = list(map(_group_as_data, self.groups))
        spares = {name: list(map(_fields, cases)) for name, cases in self.spares.items()}
        return encode(_fields(self) | {"groups": groups, "spares": spares})

    @classmethod
    def from_text(cls, text: str) -> "Record":
        data = decode(text)
        if "repeats" in data:
            _upgrade_format_1(data)
        data["groups"] = [_group_from_data(*group) for group in data["groups"]]
        data["spares"] = {
            name: [Case(**case) for case in cases] for name, cases in data.get("spares", {}).items()
        }
        return cls(**data)


class RecordFolder(dict[str, Record]):
    """Reads each record when it is first needed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __missing__(self, name: str) -> Record:
        self[name] = Record.from_text((self._folder / f"{name}.json").read_text(encoding="utf-8"))
        return self[name]


def _group_as_data(group: Group) -> tuple[Any, ...]:
    kind, cases = (type(group.kind).__name__, _fields(group.kind)), list(map(_fields, group.cases))
    return group.name, group.title, *kind, cases, group.weight, group.free_pieces, group.max_slowdown


def _group_from_data(name: str, title: str, kind: str, settings: Any, cases: Any, *credit: Any) -> Group:
    if kind not in KINDS:
        raise Malformed(f"this ltgrade has no kind of check named {kind}")
    return Group(name, title, KINDS[kind](**settings), [Case(**case) for case in cases], *credit)


def _fields(instance: Any) -> dict[str, Any]:
    return {f.name: getattr(instance, f.name) for f in fields(instance)}


def _upgrade_format_1(data: dict[str, Any]) -> None:
    """It had other names for three kinds, and kept `repeats` with the question."""
    repeats = data.pop("repeats")
    for at, (name, title, kind, settings, cases) in enumerate(data["groups"]):
        renamed = {
            "Distribution": ("Draws", {"repeats": repeats}),
            "Interval": ("Estimate", {"interval": None}),
            "Verified": ("Satisfies", {"verify": settings.get("verifier"), "public": None}),
        }
        data["groups"][at] = (name, title, *renamed.get(kind, (kind, settings)), cases)
