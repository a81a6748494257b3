"""The code that we handed out, in cells and in modules, and a student's copies of it.

A copy that differs was either edited or came from an earlier release, and nothing says which. So it is
graded as it stands, and an answer that fails is tried once more with the current code.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import basename
from unicodedata import normalize

from msgspec.structs import replace

from autograder.formats.native.messages import STUDENT_ID
from autograder.formats.outline import LONGEST, statements_of
from autograder.intake import paths
from autograder.intake.scripts import script_text
from autograder.intake.words import words_of
from autograder.model import Cell, HandoutCell, Manifest, Work
from autograder.runtime.source import Statement, is_placeholder_line, names_bound_in, statements_in

PERSONAL_NUMBERS = "my_numbers.py"
_LEAST_LIKENESS = 0.5
_TYPED_ID = re.compile(rf'(?m)^{STUDENT_ID} = "[\w@. -]*"$')
_SET_UP = "from ltcheck.notebook import"


def own_starters(work: Work, support: dict[str, bytes]) -> dict[str, bytes]:
    """The student's versions of the modules that came with the handout, by the module's path."""
    starters = {}
    for path, original in support.items():
        if path.endswith(".py") and path != PERSONAL_NUMBERS:
            versions = [data for data in copies_of(path, work, support) if _lines(data) != _lines(original)]
            if versions:
                # A stale starter may lie beside the completed one.
                starters[path] = min(versions, key=lambda data: sum(map(is_placeholder_line, _lines(data))))
    return starters


def copies_of(path: str, work: Work, support: dict[str, bytes]) -> Iterator[bytes]:
    """Those outside a kit first, then the least buried. An LMS may have renamed or moved them."""
    file = basename(path)
    is_unique = file != "__init__.py" and sum(basename(other) == file for other in support) == 1
    for name in sorted(work.others, key=lambda n: ("-student.zip/" in n, n.count("/"), len(n), n)):
        is_renamed = is_unique and paths.is_script(name) and paths.original_stem(name) == paths.stem(file)
        is_another = any(f"/{name}".endswith(f"/{other}") for other in support if len(other) > len(path))
        if (is_renamed or f"/{name}".endswith(f"/{path}")) and not is_another:
            yield work.others[name]


def _lines(data: bytes) -> list[str]:
    return script_text(data).strip().splitlines()


@dataclass(frozen=True)
class Corrected:
    """A submission with the current given code in place of its own copy."""

    work: Work
    starters: dict[str, bytes]
    names: set[str] | None
    """What may now have another value. None if a module changed, which any name may come from."""

    def affects(self, mentions: frozenset[str]) -> bool:
        return self.names is None or not self.names.isdisjoint(mentions)


class GivenCode:
    def __init__(self, manifest: Manifest, support: dict[str, bytes], answers: set[str]) -> None:
        self._support, self._answers = support, answers
        set_up = {cell.source for cell in manifest.cells if _SET_UP in cell.source}
        code = [cell for cell in manifest.cells if cell.is_code and cell.source not in set_up]
        code = [cell for cell in code if cell.role != "workspace"]
        self._cells = {cell: statements_of(cell.source) for cell in code}
        self._words = {c: Counter(words_of(c.source)) for c, ours in self._cells.items() if self._given(ours)}
        """Of each cell that holds given code."""
        self._sources = {cell.source for cell in self._cells} | set_up
        self._questions = {question.name for question in manifest.questions}
        self._names = _bound([statement for statements in self._cells.values() for statement in statements])

    def corrected(self, work: Work, starters: dict[str, bytes]) -> Corrected | None:
        """Return None if the student's copies do what ours do."""
        present = {cell.source for cell in work.cells}
        absent = [cell for cell in self._words if cell.source not in present]
        names: set[str] = set()
        cells = []
        for cell in work.cells:
            # Where ids survive, they tell the handout's cells from a student's own helper of the same name.
            may_be_copy = cell.kind == "code" and (cell.number in work.handed_out or not work.handed_out)
            is_edited = may_be_copy and absent and not self._is_as_given(cell.source)
            source, changed = self._corrected_cell(cell, absent) if is_edited else ("", set())
            cells.append(replace(cell, source=source) if changed else cell)
            names |= changed
        modules = {path: self._corrected_module(path, data) for path, data in starters.items()}
        if not names and modules == starters:
            return None
        return Corrected(replace(work, cells=cells), modules, names if modules == starters else None)

    def _is_as_given(self, source: str) -> bool:
        """Typing one's id edits no given code."""
        return source in self._sources or (
            STUDENT_ID in self._answers and _TYPED_ID.sub(f'{STUDENT_ID} = ""', source) in self._sources
        )

    def _corrected_cell(self, cell: Cell, absent: list[HandoutCell]) -> tuple[str, set[str]]:
        if answered := names_bound_in(cell.source) & self._questions:
            stubs = [self._cells[each] for each in absent if answered.intersection(each.questions)]
            return self._merged(statements_of(cell.source), stubs[0]) if stubs else ("", set())
        words, text = Counter(words_of(cell.source)), normalize("NFKC", cell.source)  # As Python reads names.
        shared = {
            given: (words & self._words[given]).total() / max(1, words.total())
            for given in absent
            if given.role != "stub"
        }
        names = {given: _defined(self._cells[given]) for given in shared}
        if not any(shared[each] >= _LEAST_LIKENESS or any(n in text for n in names[each]) for each in shared):
            return "", set()  # So scratch work is not parsed.
        defined = _defined(theirs := statements_of(cell.source))
        likeness = {each: shared[each] + len(defined & names[each]) / max(1, len(defined)) for each in shared}
        closest = max(likeness, key=likeness.__getitem__)
        if likeness[closest] < _LEAST_LIKENESS:
            return "", set()
        return self._merged(theirs, self._cells[closest])

    def _corrected_module(self, path: str, data: bytes) -> bytes:
        theirs, ours = (statements_in(script_text(each)[:LONGEST]) for each in (data, self._support[path]))
        source, changed = self._merged(theirs, ours)
        return source.encode() if changed and len(data) <= LONGEST else data

    def _given(self, statements: list[Statement]) -> list[Statement]:
        """Leave out what students are to write."""
        return [
            each
            for each in statements
            if self._answers.isdisjoint(each.names.binds)
            and not (each.is_stub or each.is_blank or any(map(is_placeholder_line, each.text.split("\n"))))
        ]

    def _merged(self, theirs: list[Statement], ours: list[Statement]) -> tuple[str, set[str]]:
        """Return our given statements among the student's own, and the names for which that is a change."""
        given = self._given(ours)
        names, blanks = (
            _bound(given) - _bound([s for s in ours if s not in given]),
            _bound(ours) - _bound(given),
        )
        renamed = self._renamed(theirs, ours, given)
        replaced = names | renamed.keys()
        copies = [s for s in theirs if _changed_by(s) & replaced and self._answers.isdisjoint(s.names.binds)]
        differing = {s.text for s in copies} ^ {s.text for s in given if _changed_by(s) & replaced}
        changed = {name for s in copies + given if s.text in differing for name in _changed_by(s)}
        if not (changed and theirs):
            return "", set()

        own = [s for s in theirs if s not in copies]
        # Given code that follows a blank may use it, so the student's statements keep that place.
        first_blank = next((at for at, s in enumerate(ours) if s.names.binds & blanks), len(ours))
        parts = [s.text for s in own if s.is_import]
        for at, statement in enumerate([*ours, None]):
            if at == first_blank:
                parts += [s.text for s in own if not s.is_import]
            if statement in given and statement:
                parts.append(statement.text)
                parts += [f"{old} = {new}" for old, new in renamed.items() if new in statement.names.binds]
        return "\n".join(parts), changed

    def _renamed(
        self, theirs: list[Statement], ours: list[Statement], given: list[Statement]
    ) -> dict[str, str]:
        """Old names to new, where a statement of the same sort stands in the same place."""
        their_names, our_names = _bound(theirs), _bound(ours) | self._names
        if len(theirs) != len(ours):
            return {}
        return {
            min(old.names.binds): min(new.names.binds)
            for old, new in zip(theirs, ours, strict=True)
            if new in given
            and type(old.node) is type(new.node)
            and not old.is_import
            and len(old.names.binds - our_names) == len(old.names.binds) == 1
            and len(new.names.binds - their_names) == len(new.names.binds) == 1
        }


def _bound(statements: list[Statement]) -> set[str]:
    return {name for statement in statements for name in statement.names.binds}


def _defined(statements: list[Statement]) -> set[str]:
    return _bound([statement for statement in statements if not statement.is_import])


def _changed_by(statement: Statement) -> set[str]:
    names = statement.names
    return names.binds | names.stores_into | (names.may_change if statement.is_call else set())
