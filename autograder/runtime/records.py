"""What the build records about one question: its cases, right outputs and named mistakes."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from .chance import Distribution, Interval
from .codec import Code, decode, encode
from .judge import Case, Judge
from .plots import Plot
from .values import AnyOrder, Choice, Form, Values, Verified

PUBLIC = "public"
_JUDGES = {j.__name__: j for j in (Values, AnyOrder, Form, Choice, Verified, Distribution, Interval, Plot)}


@dataclass(frozen=True)
class Group:
    """Cases that pass or fail together."""

    name: str
    title: str
    judge: Judge
    cases: list[Case]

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
    repeats: int = 0
    probe: Code | None = None
    uses: list[str] = field(default_factory=list)
    earlier: list[str] = field(default_factory=list)
    """The functions asked for before this question. Only these may be replaced to retry it."""
    answer: str = ""
    """The model answer's source, for follow-through credit on later questions. Never in a kit."""

    @property
    def is_guessable(self) -> bool:
        """Whether a second look at the student's answer would be a useful second guess."""
        expected = self.groups[-1].cases[0].expected
        is_small = isinstance(expected, str) or (isinstance(expected, int) and abs(expected) < 20)
        return self.is_variable and (is_small or isinstance(self.groups[-1].judge, Choice))

    def call_settings(self) -> dict[str, Any]:
        return {"probe": self.probe, "supplied": self.supplied, "repeats": self.repeats}

    @cached_property
    def calls(self) -> dict[str, str]:
        """Each group's part of a request, which holds inputs but nothing that is expected."""
        if self.is_variable:
            return dict.fromkeys((g.name for g in self.groups), encode({"read": [self.name, "student_id"]}))
        cases = {g.name: [(case.inputs, case.seed) for case in g.cases] for g in self.groups}
        return {name: encode(self.call_settings() | {"cases": rows}) for name, rows in cases.items()}

    def to_text(self) -> str:
        groups = [
            (
                g.name,
                g.title,
                type(g.judge).__name__,
                _settings(g.judge),
                [_settings(case) for case in g.cases],
            )
            for g in self.groups
        ]
        return encode(_settings(self) | {"groups": groups})

    @classmethod
    def from_text(cls, text: str) -> "Record":
        data = decode(text)
        data["groups"] = [
            Group(name, title, _JUDGES[judge](**settings), [Case(**case) for case in cases])
            for name, title, judge, settings, cases in data["groups"]
        ]
        return cls(**data)


def _settings(instance: Any) -> dict[str, Any]:
    return {f.name: getattr(instance, f.name) for f in fields(instance)}
