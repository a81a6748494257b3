"""What a gradebook stores as JSON. These fields are part of its format: add only ones with defaults."""

import hashlib
from collections.abc import Collection
from datetime import datetime
from functools import cache
from importlib.metadata import version
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from autograder.model import Hold, Manifest, ManualQuestions, Submission

ResultStatus = Literal["graded", "unreadable", "ambiguous", "grader error"]


class Inputs(Struct, frozen=True):
    """Digests of all that a result depends on. While they stay the same, so does the result."""

    upload: str
    checks: str
    limits: str
    saved: float = 0
    """When the upload's newest file was written. It only helps to tell older work from newer."""
    environment: str = ""
    """Its key in `Setup.environments`. Empty if the installation had all that was needed."""


class AnswerSummary(Struct, frozen=True, array_like=True, gc=False):
    score: float | None
    digest: str
    hold: Hold | None = None
    earlier: float | None = None
    """Under a hold, the last score that the question had. It is shown to staff, and never counts."""
    likeness: str = ""
    """Equal for wrong answers that behave alike, and empty for an answer that is not wrong."""


NAMED = "named "
"""Precedes a mistake's name in a likeness."""
UNLIKE_OTHERS = "unlike others"
"""The likeness of a wrong answer whose outputs cannot be compared."""


class SharedMistake(Struct, frozen=True, array_like=True, gc=False):
    """How an answer behaved and scored when its whole group was given an override."""

    likeness: str
    score: float


class Summary(Struct, frozen=True):
    """As much of a result as totals need."""

    inputs: Inputs
    status: ResultStatus
    answers: dict[str, AnswerSummary]
    notes: tuple[str, ...]
    file_name: str
    typed_id: str
    digest: str
    """Of the whole result."""
    grader: str = ""
    """The version of ltgrade that gave it."""
    replaced: tuple[str, ...] = ()
    """The digests of this student's earlier uploads."""
    since: float = 0
    """When this upload was first graded. 0 if unknown."""

    def holds(self, overridden: Collection[str]) -> dict[str, Hold]:
        """By question, without those that an override has settled."""
        return {
            name: each.hold for name, each in self.answers.items() if each.hold and name not in overridden
        }


class Entry(Struct, frozen=True):
    """One submission's state."""

    submission: Submission
    page: str
    summary: Summary | None
    waiting: bool
    failure: str
    """Why we failed on the whole submission. `summary` may then be of an earlier run."""

    def answer(self, question: str) -> AnswerSummary:
        """In work that could not be read, a decision is about the upload as a whole."""
        if self.summary is None:
            return NO_ANSWER
        return self.summary.answers.get(question) or AnswerSummary(None, self.summary.inputs.upload)


NO_ANSWER = AnswerSummary(None, "")


class Ticks(Struct, frozen=True, omit_defaults=True):
    """What a mark is made of, if it is more than a number."""

    items: tuple[str, ...] = ()
    """The ids of rubric items."""
    from_full: bool = False
    adjustment: float = 0


class Change(Struct, frozen=True):
    at: str
    who: str
    student: str
    question: str
    what: str


class Person(Struct, frozen=True, omit_defaults=True, gc=False):
    """A line of the roster."""

    name: str = ""
    canvas_id: str = ""
    moodle_id: str = ""
    """The participant number of a grading worksheet, which differs from one assignment to the next."""
    student_id: str = ""
    """The institution's number."""
    login: str = ""
    email: str = ""
    section: str = ""
    submitted_at: datetime | None = None
    """From a Moodle grading worksheet, since Moodle's download carries no time."""

    @property
    def label(self) -> str:
        """What to call their row when they have no submission to name it."""
        return self.login or self.email or self.name or self.student_id or self.canvas_id or self.moodle_id


NOBODY = Person()
LASTING_IDS = ("student_id", "canvas_id")
"""These stay when a student's name changes."""
ID_KINDS = ("student_id", "canvas_id", "login", "email", "moodle_id")


class Membership(Struct, frozen=True, gc=False):
    person: Person
    group: str
    row: int = 0
    """In the groups file."""


class Identity(Struct, frozen=True, omit_defaults=True, gc=False):
    """Who a row was, when the class list last changed."""

    key: str
    person: Person = NOBODY
    work: str = ""

    @property
    def is_bare_work(self) -> bool:
        """Nothing is known of whose it is."""
        return self.work == self.key and self.person == NOBODY

    @property
    def is_only_a_key(self) -> bool:
        return self.work != self.key and self.person == NOBODY


UNSURE_OF_STUDENT = "unsure of the student"
"""Stands for the answer's digest in a decision that followed its student on thin evidence."""
BEFORE_REGROUPING = "before regrouping "
"""Precedes that digest in a decision whose student has since come to share other work."""


class Roster(Struct, frozen=True):
    people: tuple[Person, ...] = ()
    header: tuple[str, ...] = ()
    worksheet: tuple[tuple[str, ...], ...] = ()
    """A Moodle grading worksheet's own rows, one for each person, to fill in and hand back."""
    maximums: dict[str, float] = {}
    """What the LMS holds each of its grade columns to be out of."""
    groups: tuple[Membership, ...] = ()
    """From its Group column, which may as well list tutorials as teams."""


class LatePolicy(Struct, frozen=True, forbid_unknown_fields=True):
    due: datetime
    percent_per_day: float
    timezone: str = ""
    grace_minutes: float = 0
    max_percent: float = 100
    percent_of: Literal["possible", "earned"] = "possible"


class Extension(Struct, frozen=True, omit_defaults=True):
    """What staff have allowed or recorded for one student."""

    student: str
    due: datetime | None = None
    extra_days: float = 0
    excused: bool = False
    submitted: datetime | None = None
    days_late: int | None = None
    reason: str = ""


class SourceFile(Struct, frozen=True):
    """Where a remembered file was read from, so that a later edit can be pointed out."""

    path: str
    digest: str


class FromTerm(Struct, frozen=True, omit_defaults=True):
    """What a gradebook last took from `term.toml`, besides the fields that it names in `given`."""

    given: tuple[str, ...] = ()
    calendar: LatePolicy | None = None
    """The deadline, even where it costs nothing to miss."""
    extensions: tuple[Extension, ...] = ()
    """Each amends any before it for the same student, and the gradebook's own."""
    worksheet: Roster | None = None
    """Moodle's, as it came with `--roster`."""
    left: tuple[Person, ...] = ()
    """Those on this gradebook's roster who have left the term's."""
    unlisted: tuple[Person, ...] = ()
    """Rows of the worksheet that are not known to have been on it."""


class FromCanvas(Struct, frozen=True):
    """What Canvas said of the class when `grade` last asked it."""

    address: str
    people: tuple[Person, ...]
    allowed: tuple[Extension, ...]
    """Each one's own due date and excusal, by their Canvas id."""
    is_roster: bool
    """Whether the roster is only a copy of `people`, and so follows it."""


class SlipDays(Struct, frozen=True):
    """The term's slip days as they stand at this deadline. Every command works them out afresh."""

    allowed: int
    most: int | None = None
    """On this assignment."""
    spent: dict[str, int] = {}
    """At earlier deadlines, by student."""
    unsure: dict[str, str] = {}
    """For each who may have spent more, the assignment whose lateness is not known."""

    def left(self, student: str) -> int:
        return self.allowed - self.spent.get(student, 0)

    def usable(self, student: str) -> int:
        return self.left(student) if self.most is None else min(self.left(student), self.most)


class Setup(Struct, frozen=True):
    """What holds for the whole class."""

    manifest: Manifest
    checks: str
    """The digest of the latest bundle."""
    roster: Roster = Roster()
    policy: LatePolicy | None = None
    extensions: tuple[Extension, ...] = ()
    groups: tuple[Membership, ...] = ()
    sources: dict[str, SourceFile] = {}
    """By the option that named each file."""
    reveal_hidden: bool = False
    limits: dict[str, int | float] | None = None
    """Those given for students' code, by their names in `Settings`. None until format 2 first grades."""
    packages: tuple[str, ...] = ()
    """What staff added with `--with`."""
    manual: ManualQuestions | None = None
    """A plain otter bundle's, as the class's notebooks and `--manual` settled them."""
    environments: dict[str, dict[str, str]] = {}
    """The versions in each that a run has used."""
    topics: frozenset[str] = frozenset()
    """Of the latest bundle."""
    personal: frozenset[str] = frozenset()
    """The questions whose right answer depends on the id that the student types."""
    columns: dict[str, tuple[str, float | None]] = {}
    """By format, the name and the maximum that `export` was last given."""
    exported: frozenset[str] = frozenset()
    """The digests of the files that `export` has written, which it may therefore overwrite."""
    worksheet_times: dict[str, datetime] = {}
    """For each stored submission, the latest time that any Moodle worksheet has given it."""
    outdated: dict[str, str] = {}
    """For each that a worksheet shows was handed in again, the digest of the upload that we had then."""
    owners: dict[str, Person] = {}
    """For each submission whose line of the roster has since changed or gone, that line as it was."""
    term: FromTerm | None = None
    slip_days: SlipDays | None = None
    canvas: FromCanvas | None = None
    posted: dict[str, dict[int, tuple[str, ...]]] = {}
    """By a Canvas assignment's address and a user's id, the grades that `export` may have left there."""

    @property
    def calendar(self) -> LatePolicy | None:
        """Whatever gives the deadline."""
        return self.policy or (self.term.calendar if self.term else None)


@cache
def grader_version() -> str:
    return version("ltgrade")


class Published(NamedTuple):
    """The digests that are noted of a file. All are empty while it is being written."""

    source: str = ""
    """Of what it was made from. A question mark has it made again."""
    content: str = ""
    costly_part: str = ""
    """Of what its slowest part was made from. While that stays the same, the part is copied across."""


def digest_of(value: object) -> str:
    return hashlib.blake2b(msgspec.msgpack.encode(value), digest_size=10).hexdigest()
