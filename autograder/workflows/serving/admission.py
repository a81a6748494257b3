"""Whether a hand-in is taken, and whose it is."""

import hashlib
from collections.abc import Sequence
from datetime import datetime, timedelta

from autograder.errors import UserError
from autograder.gradebook import late
from autograder.gradebook.members import Member
from autograder.gradebook.schema import Extension
from autograder.gradebook.served.attempts import ReceivedAttempt
from autograder.gradebook.term_books import Part
from autograder.intake import upload_digest
from autograder.intake.limits import MB, PATH_DEPTH
from autograder.intake.paths import safe_name
from autograder.intake.receipts import Receipt
from autograder.model import Submission

MOST_BYTES, MOST_FILES = 50 * MB, 100
"""In one hand-in."""
MOST_KEPT_BYTES, MOST_KEPT_ATTEMPTS = 500 * MB, 200
"""For one student or group on one assignment, so that nobody can fill the disk."""


def checked_files(files: dict[str, bytes]) -> dict[str, bytes]:
    """Under names that stay inside their folder."""
    if not files:
        raise UserError("No file was chosen. Choose your notebook, and hand in again.")
    if len(files) > MOST_FILES:
        raise UserError(f"That is {len(files):,} files, and the limit is {MOST_FILES}. Hand in a zip.")
    if sum(map(len, files.values())) > MOST_BYTES:
        raise UserError(f"That is over {MOST_BYTES // MB} MB. Clear large outputs, and leave out data files.")
    named = {safe_name(name): content for name, content in files.items()}
    if "" in named or len(named) < len(files) or any(name.count("/") > PATH_DEPTH for name in named):
        raise UserError("Each file needs a plain name of its own. Rename them, and hand in again.")
    return named


def team_of(part: Part, member: Member) -> list[str]:
    return part.class_list.groups[member.group] if member.group else [member.key]


def works_of(part: Part, member: Member) -> list[str]:
    """The keys under which their attempts may be. New ones go under the first."""
    return [f"{member.group} (group)"] * bool(member.group) + team_of(part, member)


def closing_time(part: Part, member: Member) -> datetime | None:
    """It never comes before the student's own deadline."""
    closes, calendar = part.assignment.closes, part.setup.calendar
    if closes is None or not calendar:
        return None
    due = late.deadline(calendar, member.extension)
    return max(due, due + closes if isinstance(closes, timedelta) else late.local(closes, calendar))


def refuse_if_closed(part: Part, member: Member, arrived: datetime) -> None:
    if not part.assignment.bundle:
        raise UserError(f"{part.assignment.id} is not handed in here.")
    if (closes := closing_time(part, member)) and (calendar := part.setup.calendar):
        until = Extension(member.key, due=closes)
        if late.days_late(calendar, until, arrived, None):  # So the last minute and any grace are included.
            raise UserError(f"Hand-ins closed at {late.spelled(closes)}. Ask staff for an extension.")


def next_receipt(
    part: Part, member: Member, earlier: Sequence[ReceivedAttempt], files: dict[str, bytes], arrived: datetime
) -> Receipt:
    """Raises `UserError` if the `earlier` attempts leave no room for another."""
    limit, size = part.assignment.attempts, sum(map(len, files.values()))
    if limit and sum(each.is_spent for each in earlier) >= limit:
        who = "Your group has" if member.group else "You have"
        used = "its one attempt" if member.group else "your one attempt"
        raise UserError(
            f"{who} used {f'all {limit} attempts' if limit > 1 else used}, so this was not taken."
        )
    if len(earlier) >= MOST_KEPT_ATTEMPTS or size + sum(each.size for each in earlier) > MOST_KEPT_BYTES:
        raise UserError(
            f"The server keeps {MOST_KEPT_ATTEMPTS} attempts or {MOST_KEPT_BYTES // MB} MB of yours for one "
            "assignment, and this would be more. Send it to staff."
        )
    work, person = works_of(part, member)[0], member.person
    return Receipt(
        work=work,
        number=1 + max((each.number for each in earlier), default=0),
        arrived=arrived,
        digest=hashlib.sha256(*files.values()).hexdigest() if len(files) == 1 else upload_digest(files),
        names=tuple(sorted(files)),
        size=size,
        who=member.key,
        owner=Submission(work, name=member.group)
        if member.group
        else Submission(
            work, name=person.name, lms_id=person.student_id, username=person.login, email=person.email
        ),
        members=tuple(team_of(part, member)) if member.group else (),
    )
