"""The commands that staff run on a class once it is graded."""

import os
import shutil

from table.timing import ENVIRONMENT, ltgrade

from autograder.gradebook import Gradebook
from autograder.gradebook.book import FILE_NAME
from tests.support import canvas
from uses.classes import ASSIGNMENTS, Classroom, TeamRoom, Timings, with_cell

RULES = 'roster = "../class.csv"\ntimezone = "UTC"\npercent_per_day = 10\ndrop_lowest = 2\nslip_days = 3\n'


def timings(room: Classroom) -> Timings:
    yield from _regrading(room)
    yield from _handing_back(room)
    (room.out / FILE_NAME).write_bytes(b"")
    yield "`restore`", ltgrade("restore", room.out)
    yield from _term(room)
    yield from _teams(room)


def _regrading(room: Classroom) -> Timings:
    yield "`grade`: every page and the report", ltgrade(*room.grade, "--roster", room.roster)
    yield "`grade`: nothing changed, with a backup", ltgrade(*room.grade)
    resubmitted = min(room.download.iterdir())
    resubmitted.write_bytes(with_cell(resubmitted.read_bytes(), "# Handed in again"))
    yield "`grade`: one resubmission", ltgrade(*room.grade)
    past = shutil.copytree(room.download, room.folder / "past", copy_function=os.link)
    yield "`grade --past`: similarity to an earlier class as large", ltgrade(*room.grade, "--past", past)
    ltgrade(*room.grade, "--forget-past", past)


def _handing_back(room: Classroom) -> Timings:
    room.mark_everything()
    export = "export", room.out, "--format", "canvas", "--out"
    yield "`export`: after everyone is marked", ltgrade(*export, room.folder / "up.csv")
    yield "`export`: again", ltgrade(*export, room.folder / "up.csv")
    pages = room.folder / "pages.zip"
    yield "`export --feedback`", ltgrade(*export, room.folder / "up.csv", "--feedback", pages)
    canvas.PAGE_SIZE, ENVIRONMENT["CANVAS_TOKEN"] = 100, canvas.TOKEN
    with canvas.SimulatedCanvas() as lms, Gradebook.open(room.out) as book:
        lms.assignment["points_possible"] = book.rows()[0].possible
        for entry in book.entries().values():
            number = int(entry.submission.lms_id)
            lms.enrol(number, f"Simulated {number}", attempt=1, submitted_at="2026-01-15T12:00:00Z")
            file = {"id": entry.submission.attachment, "display_name": "work.ipynb", "url": ""}
            lms.records[number] |= {"submission_type": "online_upload", "attachments": [file]}
        yield "`export` to a Canvas on loopback: grades and pages", ltgrade(*export, lms.url, "--yes")
        assert sum(bool(lms.pages(number)) for number in lms.records) > room.size / 2
        yield "`export` to it again", ltgrade(*export, lms.url, "--yes")


def _teams(beside: Classroom) -> Timings:
    (beside.folder / "teams").mkdir()
    room = TeamRoom(beside.shared, beside.folder / "teams", beside.size)
    ltgrade(*room.grade, "--roster", room.roster)
    yield "`grade`: Moodle's zip of teams, nothing changed", ltgrade(*room.grade)
    room.mark_everything()
    export = "export", room.out, "--format", "moodle", "--out", room.folder / "up.csv", "--missing-as-zero"
    export += "--out-of", 100
    ltgrade(*export)
    pages = "--feedback", room.folder / "pages.zip", "--teams", "team"
    yield "`export --feedback`: a page for each Moodle team", ltgrade(*export, *pages)


def _term(room: Classroom) -> Timings:
    ltgrade(*room.grade)
    term, rules = room.folder / "term", RULES
    for day, name in enumerate(ASSIGNMENTS, 1):
        (term / name).mkdir(parents=True)
        Gradebook.copy(room.out, term / name)
        shutil.copytree(room.out / "feedback", term / name / "feedback", copy_function=os.link)
        for file in ("grades.csv", "report.html"):
            shutil.copy(room.out / file, term / name)
        rules += f'[assignments.{name}]\ndue = "2025-01-{day:02} 23:59"\n'
    (term / "term.toml").write_text(rules)
    yield "`term`, 10 assignments: an edit that changes every page", ltgrade("term", term)
    yield "`term`: again", ltgrade("term", term)
    yield "`export` of the term", ltgrade("export", term, "--format", "canvas", "--out", term / "up.csv")
