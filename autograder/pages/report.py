"""The class report: one page for staff, on each question and on the spread of scores."""

import itertools
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from autograder.gradebook import Gradebook
from autograder.gradebook.answer_groups import mistake_groups
from autograder.gradebook.files import replace_file
from autograder.gradebook.hold_groups import open_groups
from autograder.gradebook.rows import Row, beside_holds
from autograder.model import Manifest, Question
from autograder.pages.colouring import highlighted
from autograder.pages.feedback import LABELS, QuestionView, question_views
from autograder.pages.feedback_files import KeepPace
from autograder.pages.leaderboard import Leaderboards
from autograder.pages.plot import round_step
from autograder.pages.prose import markdown
from autograder.pages.rendering import environment, render
from autograder.pages.similar_code import SimilarCode
from autograder.pages.tallies import QuestionTally

NEEDS_A_PERSON = {
    "unreadable": "Could not be read",
    "ambiguous": "More than one attempt",
    "grader error": "The grader failed",
    "not graded": "Not graded yet",
    "needs review": "To confirm",
    "missing": "Nothing handed in",
}
MOST_BARS, MOST_LABELS = 25, 5
_SIMILAR = re.compile(r'<!--"similar code" (\d+)-->(.*)\n</main>', re.DOTALL)
"""As `report.html` has it."""


@dataclass(frozen=True)
class Bar:
    """Counts the scores from `start` up to the next bar's."""

    start: float
    count: int
    is_labelled: bool


@dataclass(frozen=True)
class Spread:
    automatic_only: bool
    possible: float
    bars: list[Bar]
    mean: float
    quartiles: list[float]


def score_spread(questions: tuple[Question, ...], rows: list[Row]) -> Spread | None:
    """Of totals, or of the autograded questions while marking is unfinished. Unknown scores are left out."""
    automatic = [question for question in questions if question.kind != "written"]
    automatic_only = bool(automatic) and any(row.status == "needs marking" for row in rows)
    possible = sum(question.points for question in automatic)
    if rows and not automatic_only:
        possible = rows[0].possible
    totals = [
        _sum(row, automatic) if automatic_only else row.total for row in rows if row.status != "excused"
    ]
    known = [total for total in totals if total is not None]
    if not known or not possible:
        return None
    quartiles = statistics.quantiles(known, method="inclusive") if len(known) > 1 else known * 3
    return Spread(automatic_only, possible, _bars(known, possible), statistics.fmean(known), quartiles)


def _bars(totals: list[float], possible: float) -> list[Bar]:
    width = round_step(possible / MOST_BARS)
    between_labels = round(round_step(possible / MOST_LABELS) / width)

    def bar_of(total: float) -> int:
        return int(round(min(total, possible) / width, 6))

    counts = Counter(map(bar_of, totals))
    return [Bar(bar * width, counts[bar], bar % between_labels == 0) for bar in range(bar_of(possible) + 1)]


def _sum(row: Row, questions: list[Question]) -> float | None:
    known = [points for question in questions if (points := row.scores[question.name].points) is not None]
    return sum(known) if len(known) == len(questions) else None


def prepare(manifest: Manifest) -> None:
    """Load what the pages and the report will need, MathJax only if a prompt does."""
    for name in environment.list_templates():
        environment.get_template(name)
    highlighted("")
    for question in manifest.questions:
        markdown(question.prompt)


def write_report(
    book: Gradebook, path: Path, keep_pace: KeepPace = lambda _: None, *, same_code: bool = False
) -> None:
    """With `same_code`, the report that is there has the right section on similar code, which is kept."""
    kept = _SIMILAR.search(path.read_bytes().decode()) if same_code else None
    with book.snapshot():
        page = _Report(book, keep_pace, kept and _Section(int(kept[1]), Markup(kept[2]))).page()
    replace_file(path, page.encode())


@dataclass(frozen=True)
class _Section:
    count: int
    html: Markup


class _Report:
    """Reads each result once. The template calls back for the few that it quotes."""

    def __init__(self, book: Gradebook, keep_pace: KeepPace, similar: _Section | None) -> None:
        self._book = book
        self.manifest = book.manifest
        self.rows = {row.student: row for row in book.rows()}
        self.enrolled = [row for row in self.rows.values() if not row.has_left]
        wrong = mistake_groups(self.enrolled)
        self.tallies = [
            QuestionTally(question, groups=[group for group in wrong if group.question == question.name])
            for question in self.manifest.questions
        ]
        self.graded = 0
        self.leaderboards = Leaderboards()
        self.hard_coded: list[tuple[Row, list[str]]] = []
        self._by_typed_id: dict[str, list[Row]] = defaultdict(list)
        self._similar = similar or SimilarCode(book, self.rows, lambda row: _code(self._views(row)))
        # Each work is read, and then compared with references and with classmates.
        steps, done = len(self.rows) * (1 if similar else 3), itertools.count()
        self._step: Callable[[], object] = lambda: keep_pace(next(done) / steps)
        self._teams_seen: set[str] = set()
        self._works_seen: set[tuple[str, str]] = set()
        for row in sorted(self.rows.values(), key=lambda row: row.has_left):
            self._step()
            self._add(row)

    def page(self) -> str:
        rows = self.enrolled
        return render(
            "report.html",
            report=self,
            manifest=self.manifest,
            labels=LABELS,
            submitted=sum(bool(row.submission) for row in rows),
            statuses=Counter(row.status for row in rows),
            late=sum(bool(row.late and row.late.days) and row.status != "excused" for row in rows),
            spread=score_spread(self.manifest.questions, rows),
            holds={
                title: [row for row in rows if row.status == status and beside_holds(row)]
                for status, title in NEEDS_A_PERSON.items()
            },
            groups=open_groups(rows),
            waiting=sum(row.status in NEEDS_A_PERSON for row in rows),
            left=[row for row in self.rows.values() if row.has_left],
            off_roster=[row for row in rows if row.off_roster],
            unplaced=self._book.class_list.unplaced + self._book.class_list.unplaced_members,
            shared_ids={typed: rows for typed, rows in self._by_typed_id.items() if len(rows) > 1},
            similar=self._similar_section(),
        )

    def _similar_section(self) -> _Section:
        if isinstance(self._similar, _Section):
            return self._similar
        groups = self._similar.groups(self._step)
        html = render("report/similar.html", similar=groups, compared=self._similar)
        return _Section(len(groups), Markup(html))

    def rows_of(self, students: tuple[str, ...]) -> list[Row]:
        return [self.rows[student] for student in students]

    def example(self, row: Row, question: str) -> QuestionView:
        return next(view for view in self._views(row) if view.question.name == question)

    def _views(self, row: Row) -> list[QuestionView]:
        return question_views(self.manifest, row, self._book.result(row.student))

    def _count(self, row: Row, found: list[QuestionView], is_repeat: bool) -> None:
        self.leaderboards.add(row, found)
        self.graded += any(view.result for view in found)
        for tally, view in zip(self.tallies, found, strict=True):
            if row.status != "excused" and (view.result or view.score.points is not None):
                tally.add(row, view, is_repeat=is_repeat)
        undecided = [view for view in found if not view.score.override]
        if names := [view.question.name for view in undecided if view.verdict and view.verdict.hard_coded]:
            self.hard_coded.append((row, names))

    def _add(self, row: Row) -> None:
        found = self._views(row)
        team = row.submission.group if row.submission else ""
        is_repeat = bool(team) and (team, row.result_digest) in self._works_seen
        self._works_seen.add((team, row.result_digest))
        # Whoever has left is in no figure, but others may still have copied from them.
        if not row.has_left:
            self._count(row, found, is_repeat)
        if not is_repeat and isinstance(self._similar, SimilarCode):
            self._similar.add(row, _code(found))
        # A team hands in one file, so its members are bound to share an id.
        if team:
            if team in self._teams_seen:
                return
            self._teams_seen.add(team)
        if row.typed_id:
            self._by_typed_id[row.typed_id].append(row)


def _code(found: list[QuestionView]) -> dict[str, str]:
    return {
        view.question.name: view.answer for view in found if view.question.kind != "written" and view.answer
    }
