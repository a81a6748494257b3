"""What `export` and `term` tell staff beside their files, at the command line and in a browser alike."""

import statistics
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from autograder.gradebook import Row, format_points

if TYPE_CHECKING:
    from autograder.workflows.exporting import Exported
    from autograder.workflows.term import TermReport, TermUpload

MOST_NAMES, MOST_LINES = 8, 15
Sections = dict[str, list[str]]
"""Lines under their titles. A title with no line is not shown."""


def export_notes(exported: "Exported") -> Sections:
    export, pages = exported.export, exported.pages
    return {
        f"Scores that moved ({len(exported.moves)})": [str(move) for move in exported.moves],
        **rows_by_cause("Left out", export.left_out),
        **rows_by_cause("Left out of the feedback", pages.left_out if pages else []),
        "Notes": export.remarks + (pages.remarks if pages else []),
    }


def term_upload_notes(upload: "TermUpload") -> Sections:
    sections = {"Scores that moved": upload.moves}
    for name, export in upload.exports.items():
        sections[f"Left out of {name} ({len(export.left_out)})"] = grouped(export.left_out, MOST_NAMES)
    return sections | {"Notes": upload.remarks}


def term_upload_size(upload: "TermUpload") -> str:
    counts = [export.count for export in upload.exports.values()]
    grades = f"{sum(counts)} grade{'s' * (sum(counts) != 1)}"
    return f"{grades}, for {sum(map(bool, counts))} of {len(counts)} graded assignments"


def term_size(report: "TermReport") -> str:
    rows = [row for row in report.rows if not row.absence]
    percents = [row.percent for row in rows if row.percent is not None]
    median = f", with a median of {format_points(statistics.median(percents))}" if percents else ""
    return f"{report.term.title}: {len(percents)} of {len(rows)} students have a percentage{median}."


def term_notes(report: "TermReport") -> Sections:
    waiting: dict[str, list[str]] = defaultdict(list)
    for row in report.rows:
        for name, outcome in () if row.absence else row.unknown.items():
            hint = "Excuse them in term.toml, or pass --missing-as-zero." * (outcome.status == "missing")
            waiting[f"[{name}: {outcome.status}] {outcome.detail or hint}".strip()].append(row.student)
    lines = [f"{some(students)} {cause}" for cause, students in sorted(waiting.items())]
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = ["... and more: see the status column of term.csv."]
    return {
        "Scores that moved": report.moves,
        "Unknown scores": lines,
        "No percentage": [
            f"{some(students)} [{absence}]"
            for absence in ("left the roster", "not on the roster")
            if (students := [row.student for row in report.rows if row.absence == absence])
        ],
        "Notes": report.remarks,
    }


def rows_by_cause(title: str, rows: list[tuple[Row, str]]) -> Sections:
    return {f"{title} ({len(rows)})": grouped(rows, len(rows))}


def grouped(held: Iterable[tuple[Row, str]], most: int) -> list[str]:
    """One line for each cause, with the students whom it concerns."""
    students: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row, cause in held:
        students[row.status, cause].append(row.student)
    return [f"{some(keys, most)} [{status}] {cause}" for (status, cause), keys in sorted(students.items())]


def some(names: list[str], most: int = MOST_NAMES) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
