"""Bringing the gradebooks into step with the attempts.

Any change to who has handed in costs a gradebook time in proportion to the class. So changes are saved
together, by one thread that rests in between. An attempt stays `waiting` until its result is saved.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from autograder.errors import UserError
from autograder.gradebook import Gradebook
from autograder.gradebook.files import turn_at
from autograder.gradebook.schema import Entry
from autograder.gradebook.served.attempts import AttemptKey, Attempts, ReceivedAttempt, State
from autograder.gradebook.served.database import ServerDatabase
from autograder.gradebook.term_books import TermBooks
from autograder.intake.receipts import SERVER, by_owner, counting
from autograder.model import Result
from autograder.workflows import Notify
from autograder.workflows.serving.shelves import Shelf
from autograder.workflows.serving.warm_grader import Finding, conditions_in

REST_FOR_EACH_SECOND = 9
RETRY_SECONDS = 1
News = dict[AttemptKey, Finding | None]
"""The attempts of one assignment that have arrived, or have been graded."""


class _NotNow(Exception):
    """There is no gradebook yet, or `grade` is at work on it."""


class Registrar:
    def __init__(
        self, books: TermBooks, database: ServerDatabase, on_saved: Callable[[str], object], notify: Notify
    ) -> None:
        self._books, self._database, self._attempts = books, database, Attempts(database)
        self._on_saved, self._notify = on_saved, notify
        self.saved = threading.Condition()
        """Notified whenever an attempt's state or early result is."""
        self.troubles: dict[str, str] = {}
        self._news: dict[str, News] = defaultdict(dict)
        self._unsaved: dict[AttemptKey, Result] = {}
        self._lock, self._has_news, self._closed = threading.Lock(), threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._keep_up, daemon=True)

    def start(self, grade_again: Callable[[ReceivedAttempt], None]) -> None:
        self._grade_again = grade_again
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._has_news.set()
        self._thread.join()

    def arrived(self, attempt: ReceivedAttempt) -> None:
        with self._lock:
            self._news[attempt.assignment].setdefault(attempt.key, None)
        self._has_news.set()

    def graded(self, attempt: ReceivedAttempt, outcome: Finding) -> None:
        with self._lock:
            self._news[attempt.assignment][attempt.key] = outcome
        self._has_news.set()

    def early(self, attempt: ReceivedAttempt, result: Result) -> None:
        """Saved at once, since a student is waiting for it, or else with the outcome."""
        try:
            self._attempts.save_early_result(attempt, result)
        except UserError:
            self._unsaved[attempt.key] = result
        self._announce()

    def _announce(self) -> None:
        with self.saved:
            self.saved.notify_all()

    def _keep_up(self) -> None:
        is_last = False
        while not is_last:
            self._has_news.wait(RETRY_SECONDS if self._news else None)
            self._has_news.clear()
            is_last, started = self._closed.is_set(), time.thread_time()
            for name in list(self._news):
                self._try_to_save(name)
            with suppress(UserError, OSError):  # Whoever next reads the term is told.
                self._books.follow()  # Here, so that no student's request has to.
            self._closed.wait(REST_FOR_EACH_SECOND * (time.thread_time() - started))

    def _try_to_save(self, name: str) -> None:
        with self._lock:
            news = self._news.pop(name)
        try:
            self._save(name, news)
        except Exception as error:  # Such as a full disk. Nothing is dropped.
            with self._lock:
                later = {key: each for key, each in self._news[name].items() if each or key not in news}
                self._news[name] = news | later
            if not isinstance(error, _NotNow) and self.troubles.get(name) != str(error):
                self.troubles[name] = str(error)
                self._notify(f"Results for {name} cannot be saved yet. {error}")
        else:
            self.troubles.pop(name, None)
        self._announce()

    def _save(self, name: str, news: News) -> None:
        def give_way(_: str) -> None:
            raise _NotNow

        part = self._books.parts[name]
        if not (book := part.book):
            raise _NotNow
        shelf, attempts = Shelf(part.assignment.folder), self._attempts.of(name)
        conditions = conditions_in(book.setup)
        graded = {each: outcome for each in attempts if (outcome := news.get(each.key))}
        for attempt in [each for each, outcome in graded.items() if outcome.conditions != conditions]:
            del graded[attempt]
            news[attempt.key] = None
            self._grade_again(attempt)
        for attempt, outcome in graded.items():
            if outcome.result.status != "grader error":
                shelf.note_whether_set_aside(attempt, _state_after(outcome))
        owners = [own for own in by_owner(attempts) if any(each.key in news for each in own)]
        with turn_at("grading", book.folder, give_way), book.transaction():
            if conditions_in(book.setup) != conditions:
                raise _NotNow
            before = book.version()
            if overtaken := _overtaken(shelf, owners, graded):
                _enter(book, shelf, overtaken, graded)
            lacking = _enter(book, shelf, owners, graded)
            if has_changed := book.version()[1][0] != before[1][0]:
                book.note_pages_are_behind()
        self._set_states(graded)
        for attempt in lacking:
            self._grade_again(attempt)
        if has_changed:
            self._on_saved(name)

    def _set_states(self, graded: dict[ReceivedAttempt, Finding]) -> None:
        with self._database.writing():
            for attempt, outcome in graded.items():
                self._attempts.set_state(attempt, _state_after(outcome), outcome.inputs.upload)
                if early := self._unsaved.get(attempt.key):
                    self._attempts.save_early_result(attempt, early)
                # Such a result holds only its cause. A failure of ours leaves any public verdicts in place.
                elif outcome.result.status != "graded" and not (
                    outcome.is_our_fault and self._attempts.early_result(attempt)
                ):
                    self._attempts.save_early_result(attempt, replace(outcome.result, copy=None))
        for attempt in graded:
            self._unsaved.pop(attempt.key, None)


def _overtaken(
    shelf: Shelf, owners: list[list[ReceivedAttempt]], graded: dict[ReceivedAttempt, Finding]
) -> list[list[ReceivedAttempt]]:
    """Finished attempts behind one that waits. They are entered first, since it may prove unreadable."""
    found = []
    for own in owners:
        finished = [each for each in own if each in graded or each.state != "waiting"]
        if len(finished) == len(own) or graded.keys().isdisjoint(finished):
            continue
        latest, _ = counting(own, shelf.folder_of)
        earlier = [each for each in finished if each.work == latest.work and each.number < latest.number]
        if latest not in finished and not graded.keys().isdisjoint(earlier):
            found.append(earlier)
    return found


def _enter(
    book: Gradebook, shelf: Shelf, owners: list[list[ReceivedAttempt]], graded: dict[ReceivedAttempt, Finding]
) -> list[ReceivedAttempt]:
    """Enter the attempt that counts for each owner. Returns those whose results must be found again."""
    entries, chosen = book.entries(), {}
    ours = {work for work, entry in entries.items() if entry.submission.lms == SERVER}
    for own in owners:
        attempt, submission = counting(own, shelf.folder_of)
        is_settled = attempt.state != "waiting" and attempt not in graded
        entered = entries.get(attempt.work)
        if is_settled and entered and all(each.arrived != entered.submission.submitted_at for each in own):
            continue  # The gradebook has other work in its place, such as a file that staff were sent.
        chosen[attempt] = submission
        for work in ours & {each.work for each in own} - {attempt.work}:
            book.forget(work)
    waiting = [each for each in chosen if not _is_entered(each, entries.get(each.work))]
    book.register(chosen.values(), {each.work for each in waiting})
    for attempt in chosen.keys() & graded.keys():
        book.save_result(attempt.work, graded[attempt].inputs, graded[attempt].result)
    return [each for each in waiting if each.state != "waiting" and each not in graded]


def _is_entered(attempt: ReceivedAttempt, entry: Entry | None) -> bool:
    if attempt.state == "waiting" or not (entry and entry.summary):
        return False
    has_failed = attempt.state == "grader error" and bool(entry.failure)
    return has_failed or entry.summary.inputs.upload == attempt.upload


def _state_after(outcome: Finding) -> State:
    if outcome.is_our_fault:
        return "grader error"
    if outcome.is_untouched:
        return "untouched"
    return "graded" if outcome.result.status == "graded" else "unreadable"
