"""The report's section on similar code: who is alike, and the code that shows it."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from markupsafe import Markup

from autograder.gradebook import Gradebook, Row
from autograder.gradebook.references import FORESEEN, HANDOUT, MODEL
from autograder.pages.colouring import highlighted
from autograder.pages.fingerprints import Prints, places
from autograder.pages.similarity import Code, Resemblance, SimilarityIndex

MOST_QUOTED, MOST_QUOTED_IN_GROUP, MOST_ANSWERS = 100, 10, 4
MOST_CHARACTERS, LINES_AROUND = 6_000, 3
_MODEL_ANSWERS = "the model answers"


@dataclass(frozen=True)
class QuotedPair:
    part: str
    other_part: str
    code: Markup
    other_code: Markup
    overlap: float
    also: int
    """How many others in the class have at least half of the marked code."""
    out_of: int


@dataclass(frozen=True)
class SideBySide:
    row: Row
    other: Row | str
    """A classmate, or what to call a reference."""
    questions: list[str]
    quotations: list[QuotedPair]
    """Empty once the page has enough."""


@dataclass(frozen=True)
class SimilarGroup:
    reference: str
    """Empty for classmates who are like each other."""
    members: list[Row]
    comparisons: list[SideBySide]
    """Enough of them to bring in every member."""


class SimilarCode:
    def __init__(self, book: Gradebook, rows: Mapping[str, Row], code_of: Callable[[Row], Code]) -> None:
        self._rows, self._code_of, self._library = rows, code_of, book.references
        handout = [cell.source for cell in book.manifest.cells if cell.is_code or cell.role == "placeholder"]
        # Code that the text spells out is given too.
        handout += [block for cell in book.manifest.cells for block in cell.source.split("```")[1::2]]
        handout += self._library.code(HANDOUT, "").values()
        self._index = SimilarityIndex(handout, self._library.code(FORESEEN, "").values())
        self._references: dict[str, tuple[str, str]] = {}
        self.has_model = False
        self.earlier: dict[str, int] = defaultdict(int)
        """How many works each `--past` folder gave."""
        for origin, name, code in self._library.all():
            key = str(len(self._references))
            self._references[key] = origin, name
            if origin == MODEL:
                self.has_model = True
                self._index.add_reference(key, code, is_model=True)
            elif origin not in (HANDOUT, FORESEEN):
                self.earlier[self._library.label(origin)] += 1
                self._index.add_reference(key, code)
        self._quoted = 0

    def add(self, row: Row, code: Code) -> None:
        self._index.add(row.student, code, row.submission.group if row.submission else "")

    def groups(self, on_step: Callable[[], object]) -> list[SimilarGroup]:
        """Classmates who are linked by pairs, and all who are like one reference. The strongest first."""
        linked: dict[str, set[str]] = {}
        kept = []
        for each in self._index.resemblances(on_step):
            if not each.is_reference:
                small, large = sorted(
                    (linked.setdefault(s, {s}) for s in (each.student, each.other)), key=len
                )
                if small is large:
                    continue
                large |= small
                linked.update(dict.fromkeys(small, large))
            kept.append(each)
        grouped: dict[object, list[Resemblance]] = defaultdict(list)
        for each in kept:
            grouped[each.other if each.is_reference else id(linked[each.student])].append(each)
        return [self._group(found) for found in grouped.values()]

    def _group(self, found: list[Resemblance]) -> SimilarGroup:
        shown = [self._side_by_side(each, at < MOST_QUOTED_IN_GROUP) for at, each in enumerate(found)]
        members = {row.student: row for s in shown for row in (s.row, s.other) if isinstance(row, Row)}
        reference = shown[0].other if isinstance(shown[0].other, str) else ""
        return SimilarGroup(reference, list(members.values()), shown)

    def _side_by_side(self, found: Resemblance, is_quoted: bool) -> SideBySide:
        row, questions = self._rows[found.student], [match.part for match in found.matches]
        other = self._title(found.other) if found.is_reference else self._rows[found.other]
        if not is_quoted or self._quoted >= MOST_QUOTED:
            return SideBySide(row, other, questions, [])
        self._quoted += 1
        own, compared = self._code_of(row), 1 if found.is_reference else 2
        theirs = (
            self._code_of(other)
            if isinstance(other, Row)
            else self._library.code(*self._references[found.other])
        )
        quotations = [
            QuotedPair(
                match.part,
                match.other_part,
                _marked(own[match.part], match.evidence),
                _marked(theirs[match.other_part], match.evidence),
                match.overlap,
                self._index.students_with(match.evidence) - compared,
                self._index.size - compared,
            )
            for match in found.matches[:MOST_ANSWERS]
        ]
        return SideBySide(row, other, questions, quotations)

    def _title(self, key: str) -> str:
        origin, name = self._references[key]
        return _MODEL_ANSWERS if origin == MODEL else f"{name} in {self._library.label(origin)}"


def _marked(source: str, evidence: Prints) -> Markup:
    """The lines that have the evidence, with a few around them."""
    spans = places(source, evidence)
    at = len(source[: spans[0][0]].rsplit("\n", LINES_AROUND + 1)[0]) + 1
    at = max(
        at if source.count("\n", 0, spans[0][0]) > LINES_AROUND else 0, spans[0][0] - MOST_CHARACTERS // 2
    )
    after = "\n".join(source[spans[-1][1] :].split("\n")[: LINES_AROUND + 1])
    stop = min(spans[-1][1] + len(after), at + MOST_CHARACTERS)
    pieces = [Markup("…\n" if at else "")]
    for start, end in spans:
        if end <= stop:
            pieces += [
                highlighted(source[at:start]),
                Markup("<mark>%s</mark>") % highlighted(source[start:end]),
            ]
            at = end
    return Markup().join([*pieces, highlighted(source[at:stop]), "\n…" if source[stop:].strip() else ""])
