"""Where work is handed in: all that a course server asks of a term."""

import logging
import threading
from collections import defaultdict
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from autograder.errors import UserError
from autograder.gradebook.files import turn_at
from autograder.gradebook.members import Member
from autograder.gradebook.served.attempts import Attempts, ReceivedAttempt
from autograder.gradebook.served.database import ServerDatabase
from autograder.gradebook.served.releases import Releases
from autograder.gradebook.standings import ANOTHERS_ID
from autograder.gradebook.term_books import Part, TermBooks
from autograder.gradebook.term_file import Term, read_term
from autograder.intake.receipts import attempt_folders, read_receipt
from autograder.model import QuestionResult, Result
from autograder.workflows import Notify
from autograder.workflows.serving import admission
from autograder.workflows.serving.dispatcher import Dispatcher
from autograder.workflows.serving.registrar import Registrar
from autograder.workflows.serving.regrades import Regrade, Remedies
from autograder.workflows.serving.served_books import ServedBooks
from autograder.workflows.serving.shelves import NotStored, Shelf
from autograder.workflows.serving.upkeep import Upkeep

logger = logging.getLogger(__name__)
NOT_YOUR_ID = (
    "The student_id in this notebook is not yours. Correct it, work out your numbers, and hand in again."
)


class Counter:
    """Threads may share it. `student` is any id that `TermBooks.allowance` accepts."""

    def __init__(self, term_folder: Path, notify: Notify = logger.warning) -> None:
        """`notify` hears of whatever keeps work from being stored or graded."""

        def refuse(_: str) -> None:
            raise UserError(f"Another server is running on {term_folder}. Stop that one first.")

        term = read_term(term_folder.absolute())
        self._notify = notify
        self._turns: dict[tuple[str, str], threading.Lock] = defaultdict(threading.Lock)
        with ExitStack() as stack:
            stack.enter_context(turn_at("serving", term.folder, refuse))
            self.database = stack.enter_context(ServerDatabase.open(term.folder))
            self.database.back_up()
            self._attempts = Attempts(self.database)
            self._books = stack.enter_context(ServedBooks(term, notify))
            self._books.follow(notify)
            self._regrades: dict[str, Regrade] = {}
            upkeep = stack.enter_context(closing(Upkeep(self._books, notify)))
            self._registrar = Registrar(self._books, self.database, upkeep.note_change, notify)
            self._dispatcher = Dispatcher(self._books, self._registrar, notify)
            self._registrar.start(grade_again=self._dispatcher.add)
            stack.callback(self._registrar.close)
            stack.callback(self._dispatcher.close)
            stack.callback(self._stop_regrades)
            for name in term.assignments:
                self._resume(name)
            parts, now = self._books.parts.items(), datetime.now(UTC)
            if next_due := next((name for name, part in parts if part.due and part.due > now), None):
                self.warm(next_due)
            self.close = stack.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def books(self) -> TermBooks:
        self._books.follow(self._notify)
        return self._books

    @property
    def term(self) -> Term:
        """Cheaper than `books`, since it follows only an edit."""
        return (self.books if self._books.term.is_edited or self.slip else self._books).term

    @property
    def slip(self) -> str:
        """Why the last edit of the term's rules has not been taken on, if it has not."""
        return self._books.slip

    def hand_in(
        self, assignment: str, student: str, files: dict[str, bytes], arrived: datetime
    ) -> ReceivedAttempt:
        """The attempt is safe on disk when this returns. Raises `UserError` if it is not taken."""
        part, member = self._find(assignment, student)
        arrived, files = arrived.astimezone(UTC), admission.checked_files(files)
        admission.refuse_if_closed(part, member, arrived)
        if Releases(self.database).has_closed(part, member.key, arrived):
            raise UserError("Hand-ins closed when results were released. Ask staff for an extension.")
        shelf, works = Shelf(part.assignment.folder), admission.works_of(part, member)
        with self._turns[assignment, works[0]]:
            receipt = admission.next_receipt(
                part, member, self._attempts.of(assignment, works), files, arrived
            )
            try:
                with shelf.staged(files) as staging, shelf.placed(staging, receipt):
                    try:
                        attempt = self._attempts.add(assignment, receipt)
                    except UserError as error:  # Its words are for staff.
                        raise OSError(str(error)) from error
            except OSError as error:
                self._notify(f"Work from {member.key} for {assignment} could not be stored: {error}")
                raise NotStored from error
            self._registrar.arrived(attempt)
            self._dispatcher.add(attempt)
        return attempt

    def attempts(self, assignment: str, student: str) -> list[ReceivedAttempt]:
        """Oldest first, with their group's."""
        return self._attempts.of(assignment, admission.works_of(*self._find(assignment, student)))

    def attempts_left(self, assignment: str, student: str) -> int | None:
        """None if there is no limit."""
        limit = self.part(assignment).assignment.attempts
        return limit and max(0, limit - sum(each.is_spent for each in self.attempts(assignment, student)))

    def closes(self, assignment: str, student: str) -> datetime | None:
        return admission.closing_time(*self._find(assignment, student))

    def latest(self, assignment: str) -> dict[str, ReceivedAttempt]:
        """By the row of each student who has handed in, or whose group has."""
        part, last = self.part(assignment), {each.work: each for each in self._attempts.of(assignment)}
        found = {
            key: [last[work] for work in admission.works_of(part, member) if work in last]
            for key, member in part.class_list.students.items()
        }
        return {key: max(own, key=lambda each: each.number) for key, own in found.items() if own}

    def files(self, attempt: ReceivedAttempt) -> dict[str, bytes]:
        return Shelf(self.part(attempt.assignment).assignment.folder).files(attempt)

    def early_result(self, attempt: ReceivedAttempt) -> Result | None:
        """What was known before any hidden input was sent. None while it waits for that."""
        result = self._attempts.early_result(attempt)
        if not (result and result.typed_id):
            return result
        part = self.books.parts[attempt.assignment]
        owners = [key for key in attempt.members or [attempt.who] if key in part.class_list.students]
        if not owners or not all(part.class_list.is_anothers_id(key, result.typed_id) for key in owners):
            return result
        questions = tuple(
            QuestionResult(each.name, None, answer=each.answer, hold=ANOTHERS_ID)
            if each.name in part.setup.personal
            else each
            for each in result.questions
        )
        return replace(result, questions=questions, notes=(NOT_YOUR_ID, *result.notes))

    def wait(self, attempt: ReceivedAttempt, seconds: float, *, graded: bool = False) -> ReceivedAttempt:
        """Until it has an early result, or with `graded` until it is in the gradebook. Returns it afresh."""

        def is_ready() -> bool:
            has_early = not graded and self._attempts.early_result(attempt)
            return bool(has_early) or self._attempts.state(attempt) != "waiting"

        with self._registrar.saved:
            self._registrar.saved.wait_for(is_ready, seconds)
        return replace(attempt, state=self._attempts.state(attempt))

    def warm(self, assignment: str) -> None:
        """Get its grader ready, since a hand-in is likely. This returns at once."""
        part = self.part(assignment)
        # It makes a gradebook, and with one an assignment that has no deadline would start to count.
        if part.assignment.bundle and (part.book or part.due):
            self._dispatcher.warm(assignment)

    def trouble(self, assignment: str) -> str:
        """For staff: why its hand-ins are kept waiting, if they are."""
        return self._dispatcher.troubles.get(assignment) or self._registrar.troubles.get(assignment, "")

    def regrade(self, assignment: str, remedies: Remedies | None = None) -> Regrade:
        """Start to grade whatever the bundle, as it is now, has outdated. One that is running is returned."""

        def read_again() -> None:
            for attempt in self.latest(assignment).values():
                if not attempt.is_spent:
                    self._dispatcher.add(attempt)

        if not self.latest(assignment):
            raise UserError(f"Nobody has handed in {assignment} here, so there is nothing to regrade.")
        with self._turns[assignment, ""]:
            if not ((regrade := self.regrading(assignment)) and regrade.is_running):
                regrade = Regrade(self._books.term, assignment, remedies or Remedies(), read_again)
                self._regrades[assignment] = regrade
        return regrade

    def regrading(self, assignment: str) -> Regrade | None:
        """The latest regrade since the server started."""
        return self._regrades.get(assignment)

    def _stop_regrades(self) -> None:
        for regrade in self._regrades.values():
            regrade.stop()

    def _resume(self, assignment: str) -> None:
        """Take up where the last server stopped, or where the backup that was restored does."""
        shelf, attempts = Shelf(self.part(assignment).assignment.folder), self._attempts.of(assignment)
        shelf.clear_partial()
        listed, stored = {shelf.folder_of(each) for each in attempts}, set(attempt_folders(shelf.root))
        if listed and not stored:
            raise UserError(
                f"{shelf.root} is missing, and students have receipts for it. Put it back from a backup, "
                f"or take {assignment} out of term.toml."
            )
        with self.database.writing():
            for lost in (each for each in attempts if shelf.folder_of(each) not in stored):
                self._attempts.remove(lost)
                self._notify(
                    f"{shelf.folder_of(lost)} is missing, which {lost.who} handed in at {lost.arrived}. "
                    "Put it back and restart, or ask them for it."
                )
            for folder in stored - listed:
                self._attempts.add(assignment, read_receipt(folder))
        has_gradebook = bool(self.part(assignment).book)
        for attempt in self._attempts.of(assignment):
            self._registrar.arrived(attempt)
            if attempt.state in ("waiting", "grader error") or not has_gradebook:
                self._dispatcher.add(attempt)

    def part(self, assignment: str) -> Part:
        """Following the gradebooks takes time in proportion to the class, and no hand-in depends on it."""
        books = self.books if self._books.term.is_edited else self._books
        if assignment not in books.parts:
            raise UserError(f"There is no assignment called {assignment}.")
        return books.parts[assignment]

    def _find(self, assignment: str, student: str) -> tuple[Part, Member]:
        part = self.part(assignment)
        return part, part.member(student)
