"""Reading a gradebook. `book.py` and `marking.py` write to it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import msgspec
from msgspec import json
from msgspec.structs import replace

from autograder.errors import UserError
from autograder.gradebook.class_list import ClassList
from autograder.gradebook.database import Database
from autograder.gradebook.files import page_name
from autograder.gradebook.identities import set_aside
from autograder.gradebook.points import possible_total
from autograder.gradebook.rows import Row, derive_row
from autograder.gradebook.rubric import Rubric, as_line
from autograder.gradebook.schema import (
    BEFORE_REGROUPING,
    Change,
    Entry,
    Identity,
    Published,
    Setup,
    SharedMistake,
    Summary,
    Ticks,
)
from autograder.gradebook.standings import Decided
from autograder.model import Decision, Manifest, Question, Result, RubricItem, Submission


class _ResultHeading(msgspec.Struct):
    status: Any
    file_name: str = ""


_HEADING = json.Decoder(_ResultHeading)
_SUBMISSION = json.Decoder(Submission)
_SUMMARY = json.Decoder(Summary)
_RESULT = json.Decoder(Result)
_TICKS = json.Decoder(Ticks)


class Store:
    """Threads may share it, and it sees what other commands write."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.folder = database.path.parent
        self._setup: tuple[str, Setup] | None = None
        self._class_list: tuple[str, ClassList] | None = None
        self._pages: tuple[ClassList, dict[str, str]] | None = None
        self._all_rows: tuple[object, list[Row]] | None = None

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """All that is read inside is of one moment."""
        with self._database.reading():
            yield

    def version(self) -> tuple[int, tuple[int, int]]:
        """Changes whenever anyone writes."""
        with self._database.reading() as sql:
            return int(sql.execute("PRAGMA data_version").fetchone()[0]), self._database.own_version()

    def revision(self) -> str:
        """Changes with the setup and with the list of students. Empty until a first run has begun."""
        with self._database.reading() as sql:
            if not self._database.version:
                return ""
            found = sql.execute("SELECT value FROM setup WHERE name = 'revision'").fetchone()
        return str(found[0]) if found else ""

    @property
    def setup(self) -> Setup:
        with self._database.reading() as sql:
            revision = self.revision()
            if self._setup is None or self._setup[0] != revision:
                fields = {name: msgspec.Raw(value) for name, value in sql.execute("SELECT * FROM setup")}
                self._setup = revision, json.decode(json.encode(fields), type=Setup)
            return self._setup[1]

    @property
    def manifest(self) -> Manifest:
        return self.setup.manifest

    def question(self, name: str) -> Question:
        for question in self.manifest.questions:
            if question.name == name:
                return question
        raise UserError(f"There is no question called {name}.")

    def rubric(self, question: str) -> Rubric:
        with self.snapshot():
            return Rubric.of(self.question(question), (item for _, _, item in self.rubric_edits(question)))

    def manifest_as_marked(self) -> Manifest:
        """The manifest, with the markers' rubrics in place of the author's."""
        with self.snapshot():
            questions = tuple(
                replace(each, rubric=tuple(map(as_line, self.rubric(each.name).listed)))
                for each in self.manifest.questions
            )
            return replace(self.manifest, questions=questions)

    def rubric_edits(self, question: str) -> list[tuple[int, str, RubricItem]]:
        """Each stored version of an item, with its number and who made it, oldest first."""
        with self._database.reading() as sql:
            stored = sql.execute("SELECT * FROM rubric_items WHERE question = ? ORDER BY edit", (question,))
            return [
                (edit, marker, RubricItem(name, place, text, points, bool(removed)))
                for edit, _, marker, name, place, text, points, removed in stored
            ]

    @property
    def class_list(self) -> ClassList:
        with self._database.reading() as sql:
            revision = self.revision()
            if self._class_list is None or self._class_list[0] != revision:
                stored = sql.execute("SELECT submission FROM submissions ORDER BY student")
                self._class_list = revision, ClassList(self.setup, (_SUBMISSION.decode(i) for (i,) in stored))
            return self._class_list[1]

    def entries(self, student: str | None = None) -> dict[str, Entry]:
        """By the key under which each submission is stored."""
        with self._database.reading() as sql:
            stored = sql.execute(
                "SELECT student, submission, page, summary, waiting, failure FROM submissions "
                f"{_only(student=student)} ORDER BY student",
                {"student": student},
            )
            return {
                key: Entry(
                    _SUBMISSION.decode(who), page, summary and _SUMMARY.decode(summary), bool(waits), failure
                )
                for key, who, page, summary, waits, failure in stored
            }

    def rows(self) -> list[Row]:
        """Everyone who submitted or is on the roster, in the order of their keys."""
        with self.snapshot():
            version = self.version()
            if self._all_rows is None or self._all_rows[0] != version:
                self._all_rows = version, list(self.each_row())
            return list(self._all_rows[1])

    def row(self, student: str) -> Row:
        if student not in self.class_list.students:
            raise UserError(f"There is no student called {student} in this gradebook.")
        return next(self.each_row(student))

    def row_with_page(self, page: str) -> Row | None:
        with self.snapshot():
            named = (key for key, name in self._page_names().items() if name == page)
            rows = (self.row(key) for key in named if key in self.class_list.students)
            return next((row for row in rows if row.page == page), None)

    def work_of(self, student: str) -> str:
        """The key under which a student's work is stored. Any other key stands for itself."""
        member = self.class_list.students.get(student)
        return member.work if member else student

    def result(self, student: str) -> Result | None:
        """Verdicts, code and written answers. It may predate the manifest, so look questions up by name."""
        with self.snapshot():
            return _RESULT.decode(text) if (text := self._result_text(student)) else None

    def result_without_answers(self, student: str) -> Result | None:
        """Its status and its file's name alone, which are far quicker to read."""
        with self.snapshot():
            found = _HEADING.decode(text) if (text := self._result_text(student)) else None
        return Result(found.status, file_name=found.file_name) if found else None

    def _result_text(self, student: str) -> str | None:
        with self._database.reading() as sql:
            query = "SELECT result FROM results WHERE student = ?"
            # Most work is under the student's own key, which spares consulting the class list.
            found = sql.execute(query, (student,)).fetchone()
            found = found or sql.execute(query, (self.work_of(student),)).fetchone()
            return found[0] if found else None

    def history(self, student: str | None = None) -> list[Change]:
        """Who changed what, oldest first."""
        return history_in(self._database, student)

    def last_change(self) -> int:
        """Rises with each line of the history."""
        with self._database.reading() as sql:
            return int(sql.execute("SELECT coalesce(max(id), 0) FROM history").fetchone()[0])

    def decided(
        self, student: str | None = None, question: str | None = None
    ) -> dict[str, dict[str, Decided]]:
        """By student, and then by question."""
        found: dict[str, dict[str, Decided]] = defaultdict(dict)
        rubric = cache(self.rubric)

        @cache
        def made_of(name: str, text: str, worth: float) -> tuple[float, tuple[RubricItem, ...], float, float]:
            ticks = _TICKS.decode(text)
            total, items = rubric(name).total(ticks, worth), rubric(name).ticked(ticks)
            return total, items, worth * ticks.from_full, ticks.adjustment

        with self._database.reading() as sql:
            asked = {each.name for each in self.manifest.questions}
            stored = sql.execute(
                "SELECT student, question, kind, version, held, mistake, points, text, marker, at, answer, "
                f"out_of, ticks, turn FROM decisions {_only(student=student, question=question)}",
                {"student": student, "question": question},
            )
            for key, name, kind, version, held, mistake, *given in stored:
                points, text, marker, at, answer, out_of, ticks, turn = given
                decided = found[key].setdefault(name, Decided())
                decided.version += version
                if points is not None:
                    digest = answer.removeprefix(BEFORE_REGROUPING)
                    points, items, start, adjustment = (
                        made_of(name, ticks, out_of) if ticks and name in asked else (points, (), 0, 0)
                    )
                    made = Decision(points, text, marker, at, digest, out_of, items, start, adjustment, turn)
                    setattr(decided, kind, made)
                    if kind == "override" or not decided.override:
                        decided.regrouped = digest != answer
                    decided.settled_a_hold |= bool(held) and kind == "override"
                    if mistake:
                        decided.mistake = json.decode(mistake, type=SharedMistake)
        return found

    def overridden(self, work: str | None = None) -> dict[str, set[str]]:
        """For each submission, the questions on which all who share it have an override of their own."""
        found: dict[str, set[str]] = defaultdict(set)
        with self.snapshot():
            sharing = self.class_list.sharing
            if work is None:
                decided = self.decided()
            else:
                sharing = {work: sharing.get(work, [work])}
                decided = {key: self.decided(key)[key] for key in sharing[work]}
        for key, students in sharing.items():
            each = (
                {name for name, made in decided[student].items() if made.override and not made.mistake}
                for student in students
            )
            found[key] = set.intersection(*each)
        return found

    def set_aside(self) -> list[Identity]:
        """Those who have an override that counts for nobody. It returns if they do."""
        with self._database.reading() as sql:
            shared = self.class_list.sharing
            return [each for each in set_aside(sql) if not (each.is_bare_work and each.work in shared)]

    def published(self) -> dict[str, Published]:
        """By the name of each file that we wrote."""
        with self._database.reading() as sql:
            return {
                file: Published(*noted.split(" ")[:3])
                for file, noted in sql.execute("SELECT * FROM published")
            }

    def each_row(self, student: str | None = None) -> Iterator[Row]:
        """Like `rows`, for a reader of many gradebooks who keeps none."""
        kept = self._all_rows
        if student is None and kept and kept[0] == self.version():
            yield from kept[1]
            return
        with self.snapshot():
            setup, class_list = self.setup, self.class_list
            students = class_list.students
            pages, decided = self._page_names(), self.decided(student)
            if student is None:
                keys, entries = sorted(students, key=lambda key: (key.casefold(), key)), self.entries()
            else:
                keys, entries = [student], {}
                for work in {students[student].work, *students[student].rivals}:
                    entries |= self.entries(work)
        possible = possible_total(setup.manifest)
        for key in keys:
            yield derive_row(setup, class_list, key, entries, decided[key], pages.get(key, ""), possible)

    def _page_names(self) -> dict[str, str]:
        """A submission's page is named when it is stored. Everyone else takes a name left free."""
        with self._database.reading() as sql:
            class_list = self.class_list
            if self._pages is None or self._pages[0] is not class_list:
                pages = dict(sql.execute("SELECT student, page FROM submissions"))
                taken = {page.casefold() for page in pages.values()}
                for key, member in sorted(class_list.students.items(), key=lambda item: not item[1].work):
                    if member.work not in ("", key) or key not in pages:
                        pages[key] = page_name(key, taken)
                        taken.add(pages[key].casefold())
                self._pages = class_list, pages
            return self._pages[1]


def history_in(database: Database, student: str | None = None) -> list[Change]:
    with database.reading() as sql:
        query = f"SELECT at, who, student, question, what FROM history {_only(student=student)} ORDER BY id"
        return [Change(*row) for row in sql.execute(query, {"student": student})]


def _only(**columns: str | None) -> str:
    tests = [f"{column} = :{column}" for column, value in columns.items() if value is not None]
    return f"WHERE {' AND '.join(tests)}" if tests else ""
