"""The class report: one page for staff."""

from collections import Counter, defaultdict
from pathlib import Path

from autograder.gradebook.files import replace_file
from autograder.gradebook.rows import Row
from autograder.gradebook.store import Gradebook
from autograder.web.insight import QuestionTally, distribution
from autograder.web.outcomes import LABELS, Outcome, outcomes
from autograder.web.rendering import render
from autograder.web.similarity import SimilarityIndex, most_alike

HOLDS = {
    "unreadable": "Could not be read",
    "ambiguous": "More than one attempt",
    "grader error": "The grader failed",
    "not graded": "Not graded yet",
    "needs review": "To confirm",
    "missing": "Nothing handed in",
}
ANSWERS_SIDE_BY_SIDE = 3


def write_report(book: Gradebook, path: Path) -> None:
    with book.database.reading():
        page = _Report(book).page()
    replace_file(path, page.encode())


class _Report:
    """Reads each result once. The template calls back for the few that it quotes."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self.manifest = book.manifest
        self.rows = {row.student: row for row in book.rows()}
        self.tallies = [QuestionTally(question) for question in self.manifest.questions]
        self.graded = 0
        self.hard_coded: list[tuple[Row, list[str]]] = []
        self._by_typed_id: dict[str, list[Row]] = defaultdict(list)
        self._index = SimilarityIndex(cell.source for cell in self.manifest.cells if cell.is_code)
        self._teams_seen: set[str] = set()
        for row in self.rows.values():
            self._add(row)

    def page(self) -> str:
        rows = list(self.rows.values())
        return render(
            "report.html",
            report=self,
            manifest=self.manifest,
            labels=LABELS,
            submitted=sum(bool(row.identity) for row in rows),
            statuses=Counter(row.status for row in rows),
            late=sum(bool(row.penalty) for row in rows),
            spread=distribution(self.manifest.questions, rows),
            holds={title: [row for row in rows if row.status == status] for status, title in HOLDS.items()},
            off_roster=[row for row in rows if row.off_roster],
            unplaced=self._book.directory.unplaced,
            shared_ids={typed: rows for typed, rows in self._by_typed_id.items() if len(rows) > 1},
            similar=self._index.groups(),
        )

    def rows_of(self, students: tuple[str, ...]) -> list[Row]:
        return [self.rows[student] for student in students]

    def example(self, row: Row, question: str) -> Outcome:
        return next(outcome for outcome in self._outcomes(row) if outcome.question.name == question)

    def side_by_side(self, students: tuple[str, str]) -> list[tuple[str, str]]:
        one, other = (_code(self._outcomes(row)) for row in self.rows_of(students))
        return [(one[name], other[name]) for name in most_alike(one, other, ANSWERS_SIDE_BY_SIDE)]

    def _outcomes(self, row: Row) -> list[Outcome]:
        return outcomes(self.manifest, row, self._book.result(row.student))

    def _add(self, row: Row) -> None:
        found = self._outcomes(row)
        self.graded += any(outcome.result for outcome in found)
        for tally, outcome in zip(self.tallies, found, strict=True):
            if outcome.result or outcome.score.points is not None:
                tally.add(row, outcome)
        if names := [o.question.name for o in found if o.verdict and o.verdict.hard_coded]:
            self.hard_coded.append((row, names))
        # A team hands in one file, so its members are bound to share code and an id.
        if team := row.identity.group if row.identity else "":
            if team in self._teams_seen:
                return
            self._teams_seen.add(team)
        if row.typed_id:
            self._by_typed_id[row.typed_id].append(row)
        self._index.add(row.student, _code(found))


def _code(found: list[Outcome]) -> dict[str, str]:
    return {o.question.name: o.answer for o in found if o.question.kind != "written" and o.answer}
