"""Where the signed-in student stands on one assignment, and what handing in now would mean."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from flask import abort, url_for

from autograder.errors import UserError
from autograder.gradebook import Row, format_points, late
from autograder.gradebook.members import Member
from autograder.gradebook.served.attempts import ReceivedAttempt
from autograder.gradebook.served.releases import Releases, waits_until
from autograder.gradebook.term_books import Allowance, Part
from autograder.intake.receipts import best_of
from autograder.pages.rendering import counted
from autograder.web.server.kits import can_submit, title_in
from autograder.web.server.visitor import arrived, counter, me
from autograder.workflows.serving import admission


class NotAccepted(UserError):
    """It would cost more than the student has agreed to."""


@dataclass(frozen=True)
class LateCost:
    days: int = 0
    slip_days: int = 0
    percent: float = 0

    def is_above(self, other: "LateCost") -> bool:
        return self.slip_days > other.slip_days or self.percent > other.percent


@dataclass(frozen=True)
class Coursework:
    """Made anew for each request. Until release, nothing here rests on a hidden case."""

    part: Part
    member: Member
    now: datetime

    @classmethod
    def mine(cls, assignment: str) -> "Coursework":
        part = counter().part(assignment) if assignment in counter().term.assignments else abort(404)
        return cls(part, part.member(me().id), arrived())

    @property
    def id(self) -> str:
        return self.part.assignment.id

    @property
    def title(self) -> str:
        return self.part.setup.manifest.title or title_in(self.part.assignment.bundle) or self.id

    @property
    def can_submit(self) -> bool:
        return can_submit(self.part.assignment.kit)

    @cached_property
    def allowance(self) -> Allowance:
        return counter().books.allowance(self.id, me().id)

    @cached_property
    def team(self) -> list[str]:
        return admission.team_of(self.part, self.member)

    @cached_property
    def attempts(self) -> list[ReceivedAttempt]:
        return counter().attempts(self.id, me().id)

    @cached_property
    def attempts_left(self) -> int | None:
        return counter().attempts_left(self.id, me().id)

    @property
    def closes(self) -> datetime | None:
        return admission.closing_time(self.part, self.member)

    @property
    def counting(self) -> ReceivedAttempt | None:
        return best_of(self.attempts, lambda each: each.state) if self.attempts else None

    @cached_property
    def is_released(self) -> bool:
        return Releases(counter().database).is_released_to(self.part, self.member.key, self.now)

    @cached_property
    def released_row(self) -> Row | None:
        """None also if they have no work, score or excusal."""
        row = self.part.book.row(self.member.key) if self.part.book and self.is_released else None
        return row if row and row.page else None

    @property
    def withheld(self) -> str:
        """When and why, if the class has its results and this student does not yet."""
        until = waits_until(self.part, self.member.key, self.now)
        if not (until and Releases(counter().database).is_released(self.id)):
            return ""
        whose = "your extension" if until == self.allowance.due else "a teammate's extension"
        event = "the deadline passes" if until == self.part.due else f"{whose} ends"
        return (
            f"Results are released, and yours will show once {event}, after {late.spelled(until)}. "
            "Nobody sees results while their work can still be replaced."
        )

    @property
    def refusal(self) -> str:
        """Why they cannot hand in now, if they cannot."""
        if Releases(counter().database).has_closed(self.part, self.member.key, self.now):
            return "Hand-ins closed when results were released. Ask staff for an extension."
        try:
            admission.refuse_if_closed(self.part, self.member, self.now)
        except UserError as error:
            return str(error)
        return "No attempts are left." if self.attempts_left == 0 else ""

    def cost_at(self, time: datetime, key: str = "") -> LateCost:
        """To this student, or to another of the group."""
        setup, member = self.part.setup, self.part.class_list.students[key or self.member.key]
        if not (policy := setup.policy or setup.calendar) or member.extension.excused:
            return LateCost()
        usable = setup.slip_days.usable(member.key) if setup.slip_days else 0
        found = late.assess(policy, member.extension, time, None, usable)
        return LateCost(found.days or 0, found.slip_days, found.percent)

    def cost_in_words(self, time: datetime) -> str:
        """Such as "2 days late, which costs 1 slip day and 10% of the points possible"."""
        cost, policy = self.cost_at(time), self.part.setup.policy
        if not cost.days:
            return "on time"
        prices = [counted(cost.slip_days, "slip day")] * bool(cost.slip_days)
        if policy and cost.percent:
            prices.append(f"{format_points(cost.percent)}% of the points {policy.percent_of}")
        return f"{counted(cost.days, 'day')} late, which costs {' and '.join(prices) or 'nothing'}"

    @cached_property
    def _worse_off(self) -> list[str]:
        """Who in the group would pay more, if an attempt now replaced the one that counts."""
        if not (then := self.counting.arrived if self.counting else self.member.submitted_at):
            return []
        return [key for key in self.team if self.cost_at(self.now, key).is_above(self.cost_at(then, key))]

    @property
    def warning(self) -> str:
        """What the student must agree to before they hand in, if anything."""
        if not self._worse_off:
            return ""
        was = "The work that you have handed in"
        if self.counting:
            was = f"Attempt {self.counting.number} is {self.cost_in_words(self.counting.arrived)}. It"
        words = f"{was} would no longer count: a new attempt would be {self.cost_in_words(self.now)}."
        others = " and ".join(
            f"{counted(self.cost_at(self.now, key).days, 'day')} late for {self.name_of(key)}"
            for key in self._worse_off
            if key != self.member.key
        )
        if not others:
            return words
        theirs = f"{others}, who would pay in slip days or points."
        if self.cost_at(self.now).days:
            return f"{words} It would be {theirs}"
        replaced = f"attempt {self.counting.number}" if self.counting else "your group's earlier work"
        return f"A new attempt would be on time for you, but {theirs} It would replace {replaced}."

    @property
    def price(self) -> str:
        """Comes back with the upload as consent to `warning`, and lapses if the cost has risen since."""
        cost = self.cost_at(self.now)
        return f"{cost.days}-{cost.slip_days}-{cost.percent:g}-{int(self._worse_off != [self.member.key])}"

    def hand_in(self, files: dict[str, bytes], accepted_price: str) -> ReceivedAttempt:
        if refusal := self.refusal:
            raise UserError(refusal)
        if self.warning and accepted_price != self.price:
            raise NotAccepted(f"{self.warning} To accept that, hand in again and confirm it.")
        return counter().hand_in(self.id, me().id, files, self.now)

    def attempt(self, number: int, by: str = "") -> ReceivedAttempt:
        """Members may each have an attempt of this number, from before they were a group."""
        found = [each for each in self.attempts if each.number == number] or abort(404)
        return next((each for each in found if each.who == (by or self.member.key)), found[0])

    def link(self, view: str, attempt: ReceivedAttempt | None = None, **query: str) -> str:
        if attempt:
            query["number"] = str(attempt.number)
            if sum(each.number == attempt.number for each in self.attempts) > 1:
                query["by"] = attempt.who
        return url_for(f"student.{view}", assignment=self.id, **query)  # type: ignore[arg-type]

    def name_of(self, key: str) -> str:
        member = self.part.class_list.students.get(key)
        return (member and member.person.name) or key

    def on_course_clock(self, time: datetime) -> datetime:
        calendar = self.part.setup.calendar
        return late.local(time, calendar) if calendar else time
