"""What the engine needs of an `autograder.zip`, whichever format it has."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import msgspec

from autograder.engine.settings import Settings
from autograder.intake.notebooks import as_text
from autograder.model import Manifest, ManualQuestions, Result, Work

if TYPE_CHECKING:
    from autograder.engine.needs import Needs
    from autograder.sandbox import Worker

SAMPLES = 12
"""How many submissions are read to learn what the class imports."""
Progress = Callable[[Result], None]
"""Gets the result so far: first with the public verdicts alone, before any hidden input is sent, and then
after each question, with only the finished questions scored."""
SOLUTION, HANDOUT, FORESEEN = "solution/", "handout/", "foreseen/"
"""Folders of a bundle that only the report reads, to look for similar code."""
Grade = Callable[[Work, Progress | None], Result]
_FORMAT_1_FIELDS = frozenset(
    {"format", "assignment", "title", "questions", "cells", "personal", "points_possible", "score_threshold"}
    | {"name", "kind", "points", "cpu_seconds", "prompt", "rubric", "model_answer", "test_file", "source"}
)


class Bundle(ABC):
    """Making one must be quick, and import neither otter nor the sandbox: most regrades need no more."""

    kernel: ClassVar[str]
    """The module whose `warm` and `serve` the sandbox calls."""
    manifest: Manifest
    topics: frozenset[str] = frozenset()
    """What its tests are about, by which to know it again if it does not name its assignment."""

    def __init__(self, files: dict[str, bytes], zip_name: str = "") -> None:
        self.files = files

    @property
    def notes(self) -> Sequence[str]:
        """For staff: what the bundle asks for and does not get."""
        return ()

    @property
    def knows_manual_questions(self) -> bool:
        """If not, they are learnt from the class's notebooks, and added with `with_manual`."""
        return True

    def with_manual(self, manual: ManualQuestions) -> "Bundle":
        return self

    @abstractmethod
    def needs(self, samples: Iterable[Work], earlier: Collection[str] = ()) -> "Needs":
        """Return the packages to grade with. Where the bundle lists more than it uses, `samples` of the
        class's work and the packages of `earlier` runs choose among them. Neither adds to the list."""

    @abstractmethod
    def libraries(self, samples: list[Work]) -> list[str]:
        """Return the modules to import before any fork. `samples` of the class's work show its habits."""

    @abstractmethod
    def grader(self, worker: "Worker", settings: Settings) -> Grade:
        """Prepare all that submissions have in common, and return the function that grades one."""

    def refuse_unreadable_checks(self) -> None:
        """Read what making the bundle put off, so that a fault in it is found before any grade changes."""
        return

    @property
    def personal_questions(self) -> frozenset[str]:
        """Those whose right answer depends on the id that the student types."""
        return frozenset()

    @cached_property
    def support_files(self) -> dict[str, bytes]:
        """The data files that sit beside the student's notebook."""
        return {n.removeprefix("files/"): data for n, data in self.files.items() if n.startswith("files/")}

    @property
    def model_code(self) -> dict[str, str]:
        """The model answers that it has, by cell or file."""
        return _code_in(
            {n.removeprefix(SOLUTION): d for n, d in self.files.items() if n.startswith(SOLUTION)}
        )

    @property
    def foreseen_code(self) -> dict[str, str]:
        """The author's alternatives and mistakes."""
        return _code_in({name: data for name, data in self.files.items() if name.startswith(FORESEEN)})

    @property
    def handout_code(self) -> dict[str, str]:
        """What students were given, besides the manifest's cells."""
        modules = {name: data for name, data in self.support_files.items() if name.endswith(".py")}
        return _code_in(modules | {n: data for n, data in self.files.items() if n.startswith(HANDOUT)})

    @cached_property
    def digest(self) -> str:
        """Changes whenever a score could."""
        graded = {n: data for n, data in self.files.items() if n.startswith(("tests/", "files/"))}
        untitled = _as_in_format_1(msgspec.to_builtins(msgspec.structs.replace(self.manifest, title="")))
        content = (graded, self.files.get("otter_config.json"), untitled)
        return hashlib.sha256(msgspec.msgpack.encode(content, order="sorted")).hexdigest()


def _as_in_format_1(value: Any) -> Any:
    """Leave out the later fields where they are unused, so that stored digests still match."""
    if isinstance(value, dict):
        return {key: _as_in_format_1(item) for key, item in value.items() if item or key in _FORMAT_1_FIELDS}
    return list(map(_as_in_format_1, value)) if isinstance(value, list | tuple) else value


def _code_in(files: dict[str, bytes]) -> dict[str, str]:
    code = {name: as_text(data) for name, data in files.items() if name.endswith(".py")}
    notebooks = [name for name in files if name.endswith(".ipynb")]
    for name in notebooks:
        prefix = f"{name}, " if len(notebooks) > 1 else ""
        # No score depends on these, so one that cannot be read must not stop a run.
        with suppress(ValueError, LookupError, TypeError):
            for number, cell in enumerate(msgspec.json.decode(as_text(files[name]))["cells"], 1):
                if cell["cell_type"] == "code":
                    code[f"{prefix}cell {number}"] = "".join(cell["source"])
    return code
