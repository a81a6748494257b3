"""One student of a class list, and finding them by the ids and names that staff write."""

from datetime import datetime
from functools import cached_property

from msgspec import Struct

from autograder.gradebook.joining import person_ids, submission_ids
from autograder.gradebook.names import fold, index, spellings
from autograder.gradebook.schema import ID_KINDS, NOBODY, Extension, Person
from autograder.gradebook.worksheet import NO_PARTICIPANT, Participant
from autograder.model import Submission


class Member(Struct):
    """All that is known of the student behind one row."""

    key: str
    submission: Submission | None
    """Where the work is a group's, this holds none of the ids of whoever handed it in."""
    work: str = ""
    """The key under which that work is stored. It is `key` unless somebody else handed it in."""
    person: Person = NOBODY
    participant: Participant = NO_PARTICIPANT
    group: str = ""
    rivals: tuple[str, ...] = ()
    """All their group's work, if it handed in more than once."""
    extension: Extension = Extension("")
    doubt: str = ""
    """Why the join cannot be trusted for this student."""

    @property
    def submitted_at(self) -> datetime | None:
        return (self.submission.submitted_at if self.submission else None) or self.person.submitted_at


class MemberIndex:
    """Finds the rows that staff mean in a file that they wrote."""

    def __init__(self, students: dict[str, Member]) -> None:
        self._students = students
        self.added: dict[Person, str] = {}

    def find(self, named: str) -> list[str]:
        """By key, by any id, or else by name."""
        if named in self._students:
            return [named]
        return self._by_any_id.get(fold(named)) or self._find_name(named)

    def find_person(self, person: Person) -> list[str]:
        """By ids of a stated kind, or else by the name of somebody who has no id of those kinds."""
        ids = person_ids(person, bare_email=False)
        if keys := list(dict.fromkeys(key for each in ids for key in self._by_own_id.get(each, []))):
            return keys
        kinds = [kind for kind in ID_KINDS if getattr(person, kind)]
        return [
            key
            for key in self._find_name(person.name)
            if not any(getattr(self._students[key].person, kind) for kind in kinds)
        ]

    def find_group(self, named: str) -> list[str]:
        return self._by_group.get(fold(named), [])

    def _find_name(self, name: str) -> list[str]:
        return list(dict.fromkeys(key for each in spellings(name) for key in self._by_name.get(each, [])))

    @cached_property
    def _by_own_id(self) -> dict[str, list[str]]:
        return index(
            (key, [*person_ids(each.person), *submission_ids(each.submission or Submission(key))])
            for key, each in self._students.items()
        )

    @cached_property
    def _by_any_id(self) -> dict[str, list[str]]:
        def ids(student: Member) -> list[str]:
            person, work = student.person, student.submission or Submission(student.key)
            own = student.key, work.lms_id, work.username, work.email, person.canvas_id, person.moodle_id
            return [fold(each) for each in own if each] + person_ids(person)

        return index((key, ids(student)) for key, student in self._students.items())

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return index(
            (key, spellings((each.submission and each.submission.name) or key) + spellings(each.person.name))
            for key, each in self._students.items()
        )

    @cached_property
    def _by_group(self) -> dict[str, list[str]]:
        return index(
            (key, map(fold, (each.group, each.work))) for key, each in self._students.items() if each.group
        )
