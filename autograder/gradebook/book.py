"""Opening a gradebook, and what a run writes: the setup, who submitted, results, and what is published."""

import secrets
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from sqlite3 import Connection
from typing import Literal, Self

import msgspec
from msgspec import json
from msgspec.structs import replace

from autograder.errors import UserError
from autograder.gradebook import backups
from autograder.gradebook.backups import Damaged
from autograder.gradebook.database import Database
from autograder.gradebook.files import page_name, written_whole
from autograder.gradebook.identities import follow_students, stored_identities
from autograder.gradebook.line_comments import LineComments
from autograder.gradebook.marking import Marking
from autograder.gradebook.migrations import FORMAT_VERSION
from autograder.gradebook.points import format_points
from autograder.gradebook.references import References
from autograder.gradebook.rubric_editor import RubricEditor
from autograder.gradebook.schema import (
    NO_ANSWER,
    Inputs,
    Published,
    Roster,
    Summary,
    digest_of,
)
from autograder.gradebook.store import Store
from autograder.gradebook.summaries import summarise
from autograder.gradebook.work_copies import PICTURES, WorkCopies
from autograder.model import Manifest, Result, Submission

FILE_NAME = "gradebook.sqlite"
REPORT = "report.html"
_NOT_IN_HISTORY = (
    "manifest",
    "manual",
    "owners",
    "sources",
    "topics",
    "personal",
    "environments",
    "columns",
    "exported",
    "worksheet_times",
    "outdated",
    "slip_days",
    "canvas",
    "posted",
)
_COLUMNS = {
    "decisions": tuple[
        str,
        str,
        Literal["mark", "override"],
        int,
        float | None,
        str,
        str,
        str,
        str,
        float,
        int,
        str,
        str,
        int,
        str,
    ],
    "line_comments": tuple[str, str, str, str, str, str, int],
    "rubric_items": tuple[int, str, str, str, int, str, float, int],
    "divisions": tuple[str, str],
    "history": tuple[int, str, str, str, str, str],
    "published": tuple[str, str],
    "reference_code": tuple[str, str, str, str],
}


class Gradebook(Store):
    """One assignment's grades."""

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self.marking = Marking(database, self)
        self.copies = WorkCopies(database, self)
        self.line_comments = LineComments(database, self, self.copies)
        self.references = References(database)
        self.rubrics = RubricEditor(database, self)
        self.log = database.log
        self._in_transaction = False

    @classmethod
    def open(cls, folder: Path, *, flush_each_commit: bool = True) -> Self:
        book = cls._as_stored(folder, flush_each_commit)
        if book._database.version < FORMAT_VERSION:
            book._database.check_pages()
            book._copy_to_backups("0")
            with book.transaction():
                book._database.upgrade()
                book._revise()
        return book

    @classmethod
    def open_for_grading(cls, folder: Path, manifest: Manifest, checks: str) -> Self:
        """Open the folder's gradebook, or start one. The bundle is taken on later, by `configure`."""
        if not cls.belongs_in(folder):
            folder.mkdir(parents=True, exist_ok=True)
            with (
                written_whole(folder / FILE_NAME) as path,
                cls(Database(path, flush_each_commit=False)) as new,
            ):
                new._database.create_tables()
                new.configure(manifest=manifest, checks=checks)
        return cls.open(folder, flush_each_commit=False)

    @classmethod
    def copy(cls, folder: Path, destination: Path) -> None:
        """For a dry run, so the original is not even upgraded. Copies nothing if there is no gradebook."""
        if cls.belongs_in(folder):
            with cls._as_stored(folder) as book:
                book._database.check_pages()
                book._database.copy_to(destination / FILE_NAME, emptied=PICTURES)

    @classmethod
    def restored(cls, backup: Path, folder: Path) -> Self:
        with cls(Database(backup, flush_each_commit=True)) as source:
            source._database.copy_to(folder / FILE_NAME)
        book = cls.open(folder)
        # The pages may be of a later state, so each is written again, and kept first if it differs.
        book.note_published({file: noted._replace(source="?") for file, noted in book.published().items()})
        return book

    @classmethod
    def is_sound(cls, path: Path) -> bool:
        if not path.is_file() or not path.stat().st_size:
            return False
        with suppress(Damaged), cls(Database(path, flush_each_commit=True)) as book:
            book.verify()
            return bool(book.revision())
        return False

    @staticmethod
    def belongs_in(folder: Path) -> bool:
        """Whether the folder has a gradebook, or has had one."""
        return (folder / FILE_NAME).exists() or bool(backups.listed(folder))

    @classmethod
    def _as_stored(cls, folder: Path, flush_each_commit: bool = True) -> Self:
        path = folder / FILE_NAME
        if not cls.belongs_in(folder):
            raise UserError(
                f"There is no gradebook in {folder}. Give the folder that `ltgrade grade --out` wrote."
            )
        # SQLite would take an empty file for a new database, and delete its write-ahead log.
        if not path.exists() or not path.stat().st_size:
            raise Damaged(path, "is empty" if path.exists() else "is missing")
        book = cls(Database(path, flush_each_commit=flush_each_commit))
        if not book.revision():
            book.close()
            raise Damaged(path, "holds no grades")
        return book

    def verify(self) -> None:
        """Read all of it, and raise `Damaged` unless every page and value makes sense."""
        with self._database.reading() as sql:
            self._database.check_pages()
            if self._database.version == FORMAT_VERSION:
                for table, columns in _COLUMNS.items():
                    msgspec.convert(sql.execute(f"SELECT * FROM {table}").fetchall(), list[columns])  # type: ignore[valid-type]
                self.rows()
                stored_identities(sql)
                for student, entry in self.entries().items():
                    if bool(self.result(student)) != bool(entry.summary):
                        raise Damaged(self._database.path, "is damaged")

    def back_up(self) -> None:
        """Verify it, so that no damaged copy pushes a sound one out, and keep a copy if it has changed."""
        with self._database.reading() as sql:
            self.verify()
            tables = ("setup", "submissions", "decisions", "rubric_items", "divisions", "line_comments")
            state = digest_of([sql.execute(f"SELECT * FROM {table}").fetchall() for table in tables])
        self._copy_to_backups(state)

    def _copy_to_backups(self, state: str) -> None:
        if path := backups.next_path(self.folder, state):
            self._database.copy_to(path, emptied=PICTURES)
            backups.drop_oldest(self.folder)

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """All that is written inside is saved, or none of it. Decisions then follow their students."""
        with self._database.writing() as sql:
            if self._in_transaction:
                yield sql
                return
            self._in_transaction, before = True, self.revision()
            try:
                yield sql
            finally:
                self._in_transaction = False
            if self.revision() != before:
                follow_students(sql, self.class_list)

    def configure(self, who: str = "", /, **fields: object) -> None:
        """Replace these fields of the `Setup`."""
        with self.transaction() as sql:
            stored = dict(sql.execute("SELECT * FROM setup"))
            if isinstance(roster := fields.get("roster"), Roster) and "roster" in stored:
                fields["owners"] = self.class_list.owners_before(roster)
            for name, value in fields.items():
                if (text := _text(value)) != stored.get(name):
                    sql.execute("REPLACE INTO setup VALUES (?, ?)", (name, text))
                    self._revise()
                    if name not in _NOT_IN_HISTORY and (value or name in stored):
                        self._database.log(_change_in_words(name, value), who=who)

    def would_change(self, **fields: object) -> bool:
        """Whether `configure` would."""
        with self._database.reading() as sql:
            stored = dict(sql.execute("SELECT * FROM setup"))
        return any(_text(value) != stored.get(name) for name, value in fields.items())

    def register(self, submissions: Iterable[Submission], waiting: Collection[str]) -> None:
        """Record who is in a download, and whose work is about to be graded. Nobody else is touched."""
        with self.transaction() as sql:
            entries = self.entries()
            taken = {entry.page.casefold() for entry in entries.values()}
            changed = []
            for submission in submissions:
                student, stored = submission.student, replace(submission, files=())
                entry, waits = entries.get(student), student in waiting
                page = entry.page if entry else page_name(student, taken)
                taken.add(page.casefold())
                if entry is None or (entry.submission, entry.waiting) != (stored, waits):
                    changed.append((student, _text(stored), page, waits))
            sql.executemany(
                "INSERT INTO submissions (student, submission, page, waiting) VALUES (?, ?, ?, ?) "
                "ON CONFLICT (student) DO UPDATE "
                "SET submission = excluded.submission, waiting = excluded.waiting",
                changed,
            )
            if changed:
                self._revise()

    def save_result(self, student: str, inputs: Inputs, result: Result) -> None:
        """A failure of ours is noted beside a good result, and never takes its place.

        A result with any other hold does, or an override would make the earlier run's other scores final.
        """
        copy, result = result.copy, replace(result, copy=None)
        with self._database.writing() as sql:
            entry = self.entries(student)[student]
            before, after = entry.summary, summarise(inputs, result, entry)
            failure = self._our_failure(student, after)
            keeps_earlier = False
            if failure and before and before.status == "graded":
                keeps_earlier = after.status != "graded" or not self._our_failure(student, before)
            if after.status == "graded" and not keeps_earlier:
                failure = ""  # Its holds say which questions failed, so that an override can settle each.
            sql.execute(
                "UPDATE submissions SET waiting = 0, failure = ? WHERE student = ?", (failure, student)
            )
            if keeps_earlier:
                return
            sql.execute("UPDATE submissions SET summary = ? WHERE student = ?", (_text(after), student))
            sql.execute("REPLACE INTO results VALUES (?, ?)", (student, _text(result)))
            self.copies.replace(student, copy)
            for question, old in before.answers.items() if before else ():
                if (new := after.answers.get(question, NO_ANSWER)).score != old.score:
                    change = " to ".join(format_points(answer.score) or "none" for answer in (old, new))
                    for owner in self.class_list.sharing.get(student, []):
                        self._database.log(f"regraded from {change}", student=owner, question=question)

    def forget(self, student: str) -> None:
        """Drop a submission and its page. Marks and history stay, in case it comes back."""
        with self.transaction() as sql:
            member = self.class_list.students.get(student)
            if member and member.work not in ("", student):
                raise UserError(
                    f"{student} shares the work {member.work}. Forget that, or change the groups."
                )
            owners = self.class_list.sharing.get(student, [])
            if not sql.execute("DELETE FROM submissions WHERE student = ?", (student,)).rowcount:
                raise UserError(
                    f"There is no submission from {student} to forget. Use the name in grades.csv."
                )
            sql.execute("DELETE FROM results WHERE student = ?", (student,))
            self.copies.replace(student, None)
            for owner in owners:
                self._database.log("submission forgotten", student=owner)
            self._revise()

    def confirm_latest(self, works: Collection[str]) -> None:
        """These graded uploads are the latest, although a worksheet has dated them later since."""
        with self.transaction():
            for work in sorted(works):
                for owner in self.class_list.sharing.get(work, []):
                    self._database.log("confirmed that the same files were handed in again", student=owner)
            self.configure(
                outdated={work: each for work, each in self.setup.outdated.items() if work not in works}
            )

    def note_published(self, files: Mapping[str, Published]) -> None:
        lines = [(file, " ".join(noted).rstrip()) for file, noted in files.items()]
        with self._database.writing_aside() as sql:
            sql.executemany("REPLACE INTO published VALUES (?, ?)", lines)

    def note_pages_are_behind(self) -> None:
        """The report is noted with the pages, so it stands for them all until they are next published."""
        if noted := self.published().get(REPORT):
            self.note_published({REPORT: noted._replace(source="?")})

    def pages_are_behind(self, *, or_marks: bool = False) -> bool:
        """Whether rules have changed since. `or_marks` also asks after all that a desk may have saved."""
        with self._database.reading() as sql:
            noted = sql.execute("SELECT digest FROM published WHERE file = ?", (REPORT,)).fetchone()
        if not noted or noted[0][:1] in ("", "?"):
            return True
        return or_marks and not noted[0].startswith(f"{self.last_change()}:")

    def note_removed(self, file: str) -> None:
        with self._database.writing_aside() as sql:
            sql.execute("DELETE FROM published WHERE file = ?", (file,))

    def _our_failure(self, student: str, summary: Summary) -> str:
        """What we failed on, unless overrides have settled it."""
        if summary.status == "grader error":
            return " ".join(summary.notes) or "The grader failed."
        holds = summary.holds(self.overridden(student)[student])
        failed = {name: hold.detail for name, hold in holds.items() if hold.cause == "our fault"}
        details = " ".join(dict.fromkeys(failed.values()))
        return f"The grader failed on {', '.join(failed)}. {details}".strip() if failed else ""

    def _revise(self) -> None:
        with self._database.writing() as sql:
            sql.execute("REPLACE INTO setup VALUES ('revision', ?)", (_text(secrets.token_hex(8)),))


def _change_in_words(name: str, value: object) -> str:
    if name in ("roster", "groups", "term"):
        return f"set the {name}"
    if name == "checks":
        return f"set the checks to version {str(value)[:8]}"
    return f"set the {name} to {_text(value)}"


def _text(value: object) -> str:
    return json.encode(sorted(value) if isinstance(value, frozenset) else value).decode()
