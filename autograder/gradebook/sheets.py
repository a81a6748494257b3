"""Writing CSV that a spreadsheet shows as text and never runs, and the gradebook's own `grades.csv`."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from autograder.gradebook.facts import Setup
from autograder.gradebook.points import format_points
from autograder.gradebook.rows import Row

QUESTION_PLACES = 4
"""More than a total has, so that three scores of 2/3 still add up to their total of 2."""

_FORMULA = re.compile(r"[\t\r]|\s*(?!-+$)[=+\-@]")
_INERT_ID = re.compile(r"[+-][\w.@-]*")


class Identifier(str):
    """A cell that an LMS must match exactly."""


def as_csv(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_defused(cell) for cell in row] for row in rows)
    return text.getvalue().encode(errors="replace")


def _defused(cell: str) -> str:
    # An id such as -bob can call nothing, and the LMS would not know it with a quote in front.
    if _FORMULA.match(cell) and not (isinstance(cell, Identifier) and _INERT_ID.fullmatch(cell)):
        return f"'{cell}"
    return cell


def grades_csv(setup: Setup, rows: list[Row]) -> bytes:
    questions = [question.name for question in setup.manifest.questions]
    return as_csv([["student", *questions, "total", "possible", "status", "notes"], *map(_line, rows)])


def _line(row: Row) -> list[str]:
    notes = list(row.attention)
    if row.status == "needs marking":
        notes.append(f"{format_points(row.earned)} so far.")
    notes += [note for note in row.notes if not any(note in reason for reason in row.attention)]
    for name, score in row.scores.items():
        if score.override:
            notes.append(f"{name} overridden: {score.override.reason}")
    if row.late and row.late.days != 0 and not row.untimed_late:
        notes.append(
            row.late.explanation + (f" Penalty: {format_points(row.penalty)}." if row.penalty else "")
        )
    elif not row.late and row.identity and row.identity.marked_late:
        notes.append("Flagged late in the download.")
    if row.off_roster:
        notes.append("Not on the roster.")
    scores = [format_points(score.points, QUESTION_PLACES) for score in row.scores.values()]
    totals = [format_points(row.total), format_points(row.possible)]
    return [row.student, *scores, *totals, row.status, " ".join(notes)]
