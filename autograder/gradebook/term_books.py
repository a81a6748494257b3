"""A term's gradebooks, kept in step with `term.toml` and with each other's slip days."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from autograder.errors import UserError
from autograder.gradebook import late, resubmissions
from autograder.gradebook.book import Gradebook
from autograder.gradebook.class_list import ClassList
from autograder.gradebook.files import turn_at
from autograder.gradebook.members import Member
from autograder.gradebook.rows import Row, is_outdated
from autograder.gradebook.rules import Rules
from autograder.gradebook.schema import FromTerm, Roster, Setup, SlipDays
from autograder.gradebook.term_file import Term, TermAssignment, read_term
from autograder.gradebook.term_roster import Register
from autograder.gradebook.term_rules import refuse_strangers, under_term
from autograder.model import Manifest


@dataclass
class Part:
    """One assignment of an open term. It has a class list even before it has a gradebook."""

    assignment: TermAssignment
    book: Gradebook | None
    setup: Setup
    class_list: ClassList
    numbers: dict[str, int] = field(default_factory=dict)
    """Each row's number in the register."""
    keys: dict[int, str] = field(default_factory=dict)

    @property
    def due(self) -> datetime | None:
        calendar = self.setup.calendar
        return late.local(calendar.due, calendar) if calendar else None

    def member(self, student: str) -> Member:
        """`student` is any id, email address or unique name."""
        keys = self.class_list.find(student)
        if len(keys) != 1:
            raise UserError(f"{student} is {'more than one student' if keys else 'not in the class'}.")
        return self.class_list.students[keys[0]]


@dataclass(frozen=True)
class Allowance:
    """What one student is allowed on one assignment."""

    key: str
    """Their row in its gradebook."""
    due: datetime | None
    """After any extension, on the course's clock."""
    excused: bool
    slip_days_here: int
    """How many this assignment may take, after those with earlier deadlines."""
    slip_days_left: int
    """After all the work that they have handed in. While some lateness is unknown, this is the most."""


class TermBooks:
    """Threads may share it. `follow` must come before any reading, and is cheap if nothing has changed."""

    def __init__(self, term: Term, opened: Mapping[str, Gradebook] | None = None) -> None:
        """`opened` are gradebooks that the caller has open, and will close."""
        self.term = term
        self.parts: dict[str, Part] = {}
        """In the order of the deadlines."""
        self.register = Register(None)
        self.spent: dict[int, int] = {}
        """Slip days, by the student's number."""
        self.unsure: dict[int, str] = {}
        """For a student who may have spent more, the assignment whose lateness is not known."""
        self._books, self._borrowed = dict(opened or {}), set(opened or ())
        self._followed: object = None
        self._lock = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for name in self._books.keys() - self._borrowed:
            self._books.pop(name).close()

    def follow(self, notify: Callable[[str], object] = lambda _: None) -> dict[str, list[Row]]:
        """Bring every gradebook up to date. Returns the rows as they were, for each that this has changed."""
        with self._lock:
            if not self.term.is_edited and self._followed == self._state():
                return {}
            with turn_at("updating", self.term.folder, notify):
                if self.term.is_edited:
                    self.term = read_term(self.term.folder)
                before: dict[str, list[Row]] = {}
                self._followed = None
                self._open_books()
                state = self._state()  # Taken first, so that nothing written meanwhile is missed.
                listed = self.term.assignments.values()
                parts = [self._part(each, before) for each in listed]
                parts.sort(key=lambda part: (part.due is None, part.due and part.due.timestamp()))
                self._spend_slip_days(parts, before)
                self.parts = {part.assignment.id: part for part in parts}
                self._followed = state
            return before

    def allowance(self, assignment: str, student: str) -> Allowance:
        """`student` is any id, email address or unique name."""
        with self._lock:
            self.follow()
            part = self.parts[self.term.assignment(assignment).id]
            member, calendar, slip_days = part.member(student), part.setup.calendar, part.setup.slip_days
            key, extension = member.key, member.extension
            return Allowance(
                key,
                due=late.deadline(calendar, extension) if calendar else None,
                excused=extension.excused,
                slip_days_here=slip_days.usable(key) if slip_days else 0,
                slip_days_left=self.term.slip_days - self.spent.get(part.numbers[key], 0),
            )

    def _state(self) -> object:
        """Changes with all that slip days rest on. Only outdated work makes them rest on a result."""
        return [
            (book.revision(), book.setup.outdated and _outdated(book))
            if (book := self._books.get(name))
            else Gradebook.belongs_in(each.folder)
            for name, each in self.term.assignments.items()
        ]

    def _open_books(self) -> None:
        for name, each in self.term.assignments.items():
            if name not in self._books and Gradebook.belongs_in(each.folder):
                self._books[name] = Gradebook.open(each.folder)

    def _part(self, assignment: TermAssignment, before: dict[str, list[Row]]) -> Part:
        book, was = self._books.get(assignment.id), self.parts.get(assignment.id)
        is_same = was and was.assignment is assignment and was.book is book
        if was and is_same and (not book or book.class_list is was.class_list):
            # Neither its rules nor its gradebook have changed, as for all but one after a hand-in.
            return Part(assignment, book, was.setup, was.class_list)
        if not book:
            setup = Setup(Manifest(0, assignment.id, "", ()), "")
            setup = replace(setup, **under_term(setup, self.term, assignment))
            class_list = ClassList(setup, ())
            refuse_strangers(class_list, setup, assignment)
            return Part(assignment, None, setup, class_list)
        if book.would_change(**under_term(book.setup, self.term, assignment)):
            book.back_up()
            before[assignment.id] = book.rows()
            take_rules(book, self.term, assignment, Rules())
        with book.snapshot():
            return Part(assignment, book, book.setup, book.class_list)

    def _spend_slip_days(self, parts: list[Part], before: dict[str, list[Row]]) -> None:
        register = Register(self.term.roster)
        spent: dict[int, int] = {}
        unsure: dict[int, str] = {}
        for part in parts:
            from_term = part.setup.term or FromTerm()
            part.numbers = register.enter(part.class_list.students, {*from_term.left, *from_term.unlisted})
            part.keys = {number: key for key, number in part.numbers.items()}
            slip_days = None
            if self.term.slip_days:
                slip_days = SlipDays(
                    self.term.slip_days,
                    part.assignment.most_slip_days,
                    {key: spent[number] for key, number in part.numbers.items() if number in spent},
                    {key: unsure[number] for key, number in part.numbers.items() if number in unsure},
                )
                _spend(part, slip_days, spent, unsure)
            if part.book and slip_days != part.setup.slip_days:
                if part.assignment.id not in before:
                    before[part.assignment.id] = part.book.rows()
                with part.book.transaction():
                    part.book.configure(slip_days=slip_days)
                    part.book.note_pages_are_behind()
            part.setup = replace(part.setup, slip_days=slip_days)
        self.register, self.spent, self.unsure = register, spent, unsure


def take_rules(book: Gradebook, term: Term, assignment: TermAssignment, rules: Rules) -> None:
    """Save the term's rules with a command's own, which come from `beside_term`. All are saved, or none."""
    with book.transaction():
        setup, revision, fields = book.setup, book.revision(), dict(rules.fields)
        roster = fields.get("roster")
        if isinstance(roster, Roster) and roster.worksheet:
            was = setup.term or FromTerm()
            setup = replace(setup, term=replace(was, worksheet=roster, given=(*was.given, "roster")))
            del fields["roster"]
        if setup.term:
            given = tuple(name for name in setup.term.given if name not in fields)
            setup = replace(setup, term=replace(setup.term, given=given))
        setup = replace(setup, **fields, sources=setup.sources | rules.sources)
        with resubmissions.noticing(book):
            book.configure(**fields | under_term(setup, term, assignment))
        refuse_strangers(book.class_list, book.setup, assignment)
        rules.check(book)
        if book.revision() != revision:
            book.note_pages_are_behind()


def unlisted_folders(term: Term) -> list[Path]:
    return [
        path
        for path in sorted(term.folder.iterdir())
        if path.name not in term.assignments and path.is_dir() and Gradebook.belongs_in(path)
    ]


def _outdated(book: Gradebook) -> set[str]:
    setup = book.setup
    return {work for work in setup.outdated if is_outdated(setup, work, book.entries(work).get(work))}


def _spend(part: Part, slip_days: SlipDays, spent: dict[int, int], unsure: dict[int, str]) -> None:
    """Add what this assignment takes to what each student has spent."""
    policy = part.setup.policy
    if not (policy and policy.percent_per_day and part.book):
        return
    outdated = _outdated(part.book)

    def days_late(member: Member) -> int | None:
        if not member.submission or member.extension.excused:
            return 0
        if outdated and outdated & {member.work, *member.rivals}:
            return None
        flag = member.submission.marked_late
        days = late.days_late(policy, member.extension, member.submitted_at, flag)
        if days is None:
            return None if flag else 0
        return None if days and member.doubt else days

    for key, member in part.class_list.students.items():
        if (days := days_late(member)) != 0 and (usable := slip_days.usable(key)):
            number = part.numbers[key]
            if days is None:
                unsure.setdefault(number, part.assignment.id)
            else:
                spent[number] = slip_days.spent.get(key, 0) + min(days, usable)
                if spent[number] == slip_days.allowed:
                    unsure.pop(number, None)
