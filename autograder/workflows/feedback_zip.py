"""The zip of feedback pages that Moodle or Canvas takes back, in which nobody can be given another's."""

import io
import re
import zipfile
from dataclasses import dataclass, field

from msgspec.structs import replace

from autograder.errors import UserError
from autograder.gradebook import Gradebook, Row
from autograder.gradebook.csv_cells import Identifier
from autograder.gradebook.exports import participant_numbers
from autograder.gradebook.final_grades import Export
from autograder.gradebook.names import index, is_spelling, spellings_in_files, squashed
from autograder.model import Submission
from autograder.workflows.publishing import PageSources

REVEALED = (
    "The pages hold revealed answers: hidden cases, rubrics and model answers. To leave those out, grade "
    "again with --no-reveal-hidden."
)
_WHERE = {
    "moodle": "Upload it under the assignment's submissions, with \"Upload multiple feedback files in a "
    'zip". Its feedback types must include "Feedback files".',
    "canvas": 'Upload it on the assignment\'s page, with "Re-Upload Submissions". Each upload adds a '
    "comment, so do it once.",
}
_NO_PAGE = "Handed in nothing, so has no page."
_BEFORE_PENALTY = "This is the group's score. Any late penalty or excusal is in each member's own grade."
_LONGEST_NAME = 60


@dataclass
class FeedbackZip:
    where: str
    """How to upload it."""
    pages: dict[str, bytes] = field(default_factory=dict)
    reached: int = 0
    left_out: list[tuple[Row, str]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def content(self) -> bytes:
        """Undated, so that the same pages make the same file."""
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, page in self.pages.items():
                entry = zipfile.ZipInfo(name)
                entry.external_attr = 0o644 << 16
                archive.writestr(entry, page, zipfile.ZIP_DEFLATED)
        return packed.getvalue()


def has_feedback(row: Row) -> bool:
    """The page of somebody who is excused, and handed in nothing, would tell them nothing."""
    return bool(row.page) and not (row.status == "excused" and row.submission is None)


def _lms_of(format_name: str) -> str:
    if (lms := format_name.partition("-")[0]) not in _WHERE:
        raise UserError(
            f"--feedback is for Moodle and Canvas. For {format_name}, hand back feedback/ itself."
        )
    return lms


def feedback_zip(book: Gradebook, rows: list[Row], format_name: str, teams: str | None) -> FeedbackZip:
    """`teams` says whether their Moodle matches a team's feedback by "member" or by "team", if they know."""
    lms = _lms_of(format_name)
    packer = _Packer(book, rows, FeedbackZip(_WHERE[lms]))
    if lms == "canvas":
        packer.for_canvas()
    else:
        packer.for_moodle(teams)
    if book.setup.reveal_hidden and packer.zip.pages:
        packer.zip.remarks.append(REVEALED)
    return packer.zip


class _Packer:
    def __init__(self, book: Gradebook, rows: list[Row], packed: FeedbackZip) -> None:
        self.rows, self.zip = rows, packed
        self.setup, self._page = book.setup, PageSources(book).current_page
        self.works = {key: entry.submission for key, entry in book.entries().items()}

    def for_moodle(self, teams: str | None) -> None:
        export = Export(self.setup, self.rows)
        if self.setup.roster.worksheet:
            numbers = {row.student: row.person.moodle_id for row in self.rows}
        else:
            numbers = participant_numbers(export)
        team_works = self._moodle_teams()
        final = self._final(
            numbers,
            "a number that is known to be a participant's and not a group's",
            "Pass this assignment's grading worksheet with --roster.",
        )
        if teams == "team" and team_works:
            self._by_moodle_team(team_works, final)
            return
        team_numbers = {work.lms_id for work in team_works.values()} if teams is None else set()
        for row in final:
            if numbers[row.student] in team_numbers:
                reason = "Their number is also a team's, which a newer Moodle would give their page to."
                self.zip.left_out.append((row, f"{reason} Pass --teams member or --teams team."))
            else:
                name = row.person.name or (row.submission.name if row.submission else "")
                self._add(_moodle_entry(name, numbers[row.student]), self._page(row), [row])
        if team_works and teams is None:
            self.zip.remarks.append(
                "Each member of a team has their own page. A newer Moodle matches by team: if it lists no "
                "changes, or the wrong students, cancel there and export again with --teams team."
            )

    def _moodle_teams(self) -> dict[str, Submission]:
        """The work that Moodle itself filed under a team."""
        return {
            row.work: work
            for row in self.rows
            if (work := self.works.get(row.work))
            and work.lms == "moodle"
            and row.work != row.student
            and is_spelling(work.name, row.participant.group)
        }

    def _by_moodle_team(self, team_works: dict[str, Submission], final: list[Row]) -> None:
        rest = {row.student: row for row in final}
        by_group = index((row, spellings_in_files(row.participant.group)) for row in self.rows)
        for work in team_works.values():
            members = by_group.get(squashed(work.name), [])
            if work.lms_id:
                ready = [rest.pop(row.student) for row in members if row.student in rest]
                self._add_shared(_moodle_entry(work.name, work.lms_id), work.name, members, ready)
        self.zip.left_out += [(row, "In no team that has a number in the download.") for row in rest.values()]

    def for_canvas(self) -> None:
        """Canvas gives a file to the whole group of the student whose ids it bears."""
        works = {key: work for key, work in self.works.items() if work.lms == "canvas" and work.lms_id}
        if not works:
            raise UserError(
                "Canvas matches a page by the ids in its own download, and this work has none, as when "
                "grading is anonymous. Hand back feedback/ itself."
            )
        final = {row.student for row in self._final({row.student: row.student for row in self.rows})}
        files = {key: work.attachment for key, work in works.items()}
        for file, rows in index((row, [files.get(row.work, 0)]) for row in self.rows).items():
            ready = [row for row in rows if row.student in final]
            if file:
                work = works[rows[0].work]
                name = re.sub(r"^(?=\d*$)", "group", squashed(work.name)[:_LONGEST_NAME])
                entry = f"{name}_{work.lms_id}_{file}_feedback.html"
                if _is_canvas_group(work, rows):
                    self._add_shared(entry, rows[0].group or work.group or work.name, rows, ready)
                    continue
                for row in [row for row in ready if row.work == row.student]:
                    self._add(entry, self._page(row), [row])
                    ready.remove(row)
            reason = "Canvas takes a page only for a file that they handed in. Export to its address instead."
            self.zip.left_out += [(row, reason) for row in ready]

    def _final(self, ids: dict[str, str], unknown: str = "", remedy: str = "") -> list[Row]:
        def identify(row: Row) -> list[str] | None:
            return [Identifier(ids[row.student])] if ids.get(row.student) else None

        def refuse(row: Row) -> str:
            if row.participant.is_locked:
                return "Moodle says that this grade cannot be changed."
            return "" if has_feedback(row) else _NO_PAGE

        export = Export(self.setup, self.rows)
        lines = export.lines(identify, unknown, "excused", remedy, refuse)
        self.zip.left_out += export.left_out
        return [row for row, _, _ in lines]

    def _add(self, entry: str, page: bytes, rows: list[Row]) -> None:
        self.zip.pages[entry] = page
        self.zip.reached += len(rows)

    def _add_shared(self, entry: str, group: str, members: list[Row], ready: list[Row]) -> None:
        """One page that all the members will get, and so has nothing that is any one member's own."""
        reason = "The LMS gives one page to their whole group, and not every member's is ready."
        if len(ready) == len(members):
            nameless = [replace(row, name=group, typed_id="", slip_note="") for row in members]
            # With one row, there are members whom we do not know, and nothing to compare it with.
            first = members[0]
            is_own = len(members) == 1 and bool(
                first.extension.student or (first.late and first.late.slip_days)
            )
            for rows in [nameless] * (not is_own) + [[_before_penalty(row) for row in nameless]]:
                if len(pages := set(map(self._page, rows))) == 1:
                    self._add(entry, pages.pop(), members)
                    return
            reason = "The LMS gives one page to their whole group, whose members' scores or comments differ."
        self.zip.left_out += [(row, f"{reason} Hand back theirs from feedback/.") for row in ready]


def _before_penalty(row: Row) -> Row:
    notes = (*row.notes, _BEFORE_PENALTY)
    return replace(row, status="graded", late=None, penalty=0, total=row.earned, notes=notes)


def _is_canvas_group(work: Submission, rows: list[Row]) -> bool:
    """Its download has a group's work under the group's name, or the same file under each member's."""
    senders = [row for row in rows if row.work == row.student]
    if len(senders) != 1 or work.group:
        return True
    return bool(senders[0].person.name) and not is_spelling(work.name, senders[0].person.name)


def _moodle_entry(name: str, number: str) -> str:
    """Moodle cuts it at underscores, reads only the number, and skips a name that starts with a dot."""
    name = " ".join(re.sub(r"[^\w -]", "", name.replace("_", " ")).split())[:_LONGEST_NAME].strip()
    return f"{name or 'Participant'}_{number}_assignsubmission_file_feedback.html"
