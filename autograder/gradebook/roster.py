"""Reading a roster: a Canvas or Brightspace gradebook, a Moodle list or worksheet, or a typed sheet."""

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from autograder.errors import UserError
from autograder.gradebook.facts import Person, Roster
from autograder.gradebook.tables import (
    Table,
    heading,
    located,
    parse_number,
    parse_time,
    plain_id,
    read_table,
)

_HEADINGS = {
    "name": "fullname studentname name student",
    "first": "firstname givenname first forename",
    "last": "lastname surname familyname last",
    "canvas_id": "canvasid canvasuserid",
    "identifier": "identifier",
    "student_id": "sisuserid orgdefinedid idnumber studentid studentnumber studentno sid",
    "id": "id userid",
    "login": "sisloginid username login loginid netid",
    "email": "emailaddress email studentemail mail",
    "section": "section",
    "submitted": "lastmodifiedsubmission",
    "maximum": "maximumgrade",
}
COLUMNS = {name: field for field, names in _HEADINGS.items() for name in names.split()}
_EXPECTED = "A roster needs a column headed Name, Email, Username or ID."
_CANVAS_POINTS_ROW = "Points Possible"
_CANVAS_TEST_STUDENT = "Student, Test"


def read_roster(path: Path) -> Roster:
    table = read_table(path, COLUMNS, _EXPECTED)
    headings = {heading(cell) for cell in table.header}
    from_canvas = {"student", "id", "section"} <= headings or "sisloginid" in headings
    is_worksheet = {"identifier", "grade"} <= headings
    people: dict[Person, tuple[str, ...]] = {}
    for line in table.lines:
        with located(line.where):
            person = _person(line.fields, from_canvas, is_worksheet)
        if person.label and person.name not in (_CANVAS_POINTS_ROW, _CANVAS_TEST_STUDENT):
            people.setdefault(person, tuple(line.cells))
    if not people:
        raise UserError(f"{path} lists no students. {_EXPECTED}")
    _refuse_shared_ids(path, list(people))
    header = tuple(cell.strip() for cell in table.header)
    return Roster(tuple(people), header, tuple(people.values()) if is_worksheet else (), _maximums(table))


def _person(fields: dict[str, str], from_canvas: bool, is_worksheet: bool) -> Person:
    def get(field: str) -> str:
        return plain_id(fields.get(field, ""))

    participant = re.search(r"\d+$", get("identifier")) if is_worksheet else None
    own_number = "" if from_canvas or is_worksheet else get("id") or get("identifier")
    return Person(
        name=fields.get("name") or f"{fields.get('first', '')} {fields.get('last', '')}".strip(),
        canvas_id=get("canvas_id") or (get("id") if from_canvas else ""),
        moodle_id=participant[0] if participant else "",
        student_id=get("student_id") or own_number,
        login=get("login"),
        email=fields.get("email", ""),
        section=fields.get("section", ""),
        submitted_at=_submission_time(fields.get("submitted", "")),
    )


def _submission_time(text: str) -> datetime | None:
    """A time that we cannot read counts as no time, which a late policy then reports."""
    with suppress(ValueError):
        return parse_time(text, whole_day=False) if text else None
    return None


def _maximums(table: Table) -> dict[str, float]:
    """What the LMS holds each grade column to be out of."""
    stated = {cell: found[1] for cell in table.header if (found := re.search(r"MaxPoints:([\d.]+)", cell))}
    for line in table.lines[:3]:
        if line.fields.get("name") == _CANVAS_POINTS_ROW:
            stated |= zip(table.header, line.cells, strict=True)
        if "maximum" in line.fields:
            stated["Grade"] = line.fields["maximum"]
    maximums = {}
    for column, text in stated.items():
        with suppress(ValueError):
            maximums[column.strip()] = parse_number(text)
    return maximums


def _refuse_shared_ids(path: Path, people: list[Person]) -> None:
    for field in ("canvas_id", "moodle_id", "student_id", "login", "email"):
        owners: dict[str, Person] = {}
        for person in people:
            value = getattr(person, field)
            if value and (first := owners.setdefault(value.casefold(), person)) is not person:
                both = " and ".join(p.name or p.label for p in (first, person))
                raise UserError(f"{path} gives {value} to both {both}. Keep one row for each student.")
