"""Where one assignment stands, for staff: who has handed in, and what is left to do."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from autograder.gradebook import Row, late
from autograder.gradebook.hold_groups import hold_groups
from autograder.gradebook.members import Member
from autograder.gradebook.served.attempts import ReceivedAttempt
from autograder.gradebook.served.regrade_requests import RegradeRequests
from autograder.gradebook.served.releases import Releases, still_in_time
from autograder.gradebook.term_books import Part
from autograder.workflows.serving.admission import closing_time
from autograder.workflows.serving.counter import Counter

_ROUTINE = ("graded", "excused", "missing", "needs marking", "not graded")


@dataclass(frozen=True)
class Participation:
    """One student of the class, who has a row only once the assignment has a gradebook."""

    member: Member
    row: Row | None
    latest: ReceivedAttempt | None
    due: datetime | None

    @property
    def name(self) -> str:
        return self.row.name if self.row else self.member.person.name or self.member.key

    @property
    def has_handed_in(self) -> bool:
        """Here, or in a download that `grade` was given."""
        return bool(self.latest or self.member.submission)

    @property
    def has_standing(self) -> bool:
        """Work, or a score without any, such as an override from a group that they have left."""
        scores = self.row.scores.values() if self.row else ()
        return self.has_handed_in or any(score.points is not None for score in scores)

    @property
    def is_queued(self) -> bool:
        return bool(self.latest and self.latest.state == "waiting")


class Outlook:
    """Each figure is worked out when it is first asked for."""

    def __init__(self, counter: Counter, part: Part) -> None:
        self._counter, self.part, self.id = counter, part, part.assignment.id
        self.title = part.setup.manifest.title or self.id
        self.release = Releases(counter.database).latest(self.id)
        self.is_released = bool(self.release and not self.release.is_undone)
        self.trouble = counter.trouble(self.id)
        self.is_due = not part.due or part.due < datetime.now(UTC)

    @cached_property
    def rows(self) -> list[Row]:
        return self.part.book.rows() if self.part.book else []

    @cached_property
    def students(self) -> list[Participation]:
        rows, latest = {row.student: row for row in self.rows}, self._counter.latest(self.id)
        calendar = self.part.setup.calendar
        found = [
            Participation(
                each,
                rows.get(key),
                latest.get(key),
                late.deadline(calendar, each.extension) if calendar else None,
            )
            for key, each in self.part.class_list.students.items()
        ]
        return sorted(found, key=lambda each: each.name.casefold())

    @property
    def handed_in(self) -> list[Participation]:
        return [each for each in self.students if each.has_handed_in]

    @property
    def not_handed_in(self) -> list[Participation]:
        """Without the excused."""
        return [each for each in self.students if not (each.has_handed_in or each.member.extension.excused)]

    @property
    def queued(self) -> list[Participation]:
        return [each for each in self.students if each.is_queued]

    @cached_property
    def unmarked(self) -> list[Participation]:
        return [each for each in self.students if each.row and _awaits_a_mark(each.row)]

    @cached_property
    def held(self) -> list[Participation]:
        keys = {row.student for group in hold_groups(self.rows) if group.waiting for row in group.rows}
        return [each for each in self.students if each.member.key in keys]

    @cached_property
    def to_review(self) -> list[Participation]:
        """Not final for some other cause, such as a file that could not be read."""
        held = {each.member.key for each in self.held}
        return [
            each
            for each in self.students
            if each.row and each.row.status not in _ROUTINE and each.member.key not in held
        ]

    @cached_property
    def requests(self) -> int:
        return sum(each.assignment == self.id for each in RegradeRequests(self._counter.database).waiting())

    @cached_property
    def in_time(self) -> list[tuple[Participation, datetime]]:
        """Those who may hand in even after a release, and see nothing of it until then."""
        until = still_in_time(self.part)
        return [(each, until[each.member.key]) for each in self.students if each.member.key in until]

    @cached_property
    def cut_off(self) -> list[Participation]:
        """Those with nothing in who could still hand in late, which a release ends."""
        if self.release or not self.part.assignment.bundle:
            return []
        now, spared = datetime.now(UTC), {each.member.key for each, _ in self.in_time}
        return [
            each
            for each in self.not_handed_in
            if each.member.key not in spared and now <= (closing_time(self.part, each.member) or now)
        ]


def _awaits_a_mark(row: Row) -> bool:
    holds = (score.hold for score in row.scores.values() if score.points is None)
    return row.status != "excused" and any(hold and hold.cause == "awaits a mark" for hold in holds)
