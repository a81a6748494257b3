"""Who is who: the rows of a gradebook, from its submissions, roster, groups and extensions."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace

from autograder.gradebook.canvas_students import canvas_ids, stated_id, with_canvas
from autograder.gradebook.joining import Join
from autograder.gradebook.members import Member, MemberIndex
from autograder.gradebook.names import fold, index, squashed
from autograder.gradebook.schema import (
    NOBODY,
    Extension,
    FromTerm,
    Membership,
    Person,
    Roster,
    Setup,
)
from autograder.gradebook.spreadsheets import parse_time
from autograder.gradebook.worksheet import NO_PARTICIPANT, participants
from autograder.intake.typed_ids import KnownIds, is_own_id
from autograder.model import Submission


class ClassList:
    """A join is made only where it is the one possibility. Identifiers come before names.

    The groups file shares any member's work with the rest. A Group column in the roster may list tutorial
    groups, so it shares only work that was handed in under the group's name.
    """

    def __init__(self, setup: Setup, submissions: Iterable[Submission]) -> None:
        self._setup = setup
        self._works = {submission.student: submission for submission in submissions}
        self._participants = participants(setup.roster)
        self.students: dict[str, Member] = {}
        term = setup.term or FromTerm()
        self.left, self.unlisted = set(term.left), set(term.unlisted)
        self.unplaced_names: list[str] = []
        """From each line of the extensions that names nobody."""
        self.unplaced_members: list[str] = []
        """A message for each such line of the groups file."""
        self.memberships = setup.groups or setup.roster.groups
        if self._participants and not setup.groups:
            listed = self._participants.items()
            self.memberships = tuple(Membership(who, row.group) for who, row in listed if row.group)

        join = Join(setup.roster.people, self._participants, self._works.values())
        named = self._named_for_groups(join)
        self._add_students(join, named)
        if self.memberships:
            self._share_work(named)
        self._join_extensions(setup.extensions, amend=False)
        self._join_extensions(term.extensions, amend=True)
        for student in self.students.values() if self._participants else ():
            self._extend_as_moodle_does(student)
        if setup.canvas:
            allowed = {each.student: each for each in setup.canvas.allowed}
            for key, number in self.canvas_ids(setup.canvas.people).items():
                if number in allowed:
                    student = self.students[key]
                    student.extension = with_canvas(student.extension, allowed[number], setup.calendar)
        if self.left:
            self.students = {k: s for k, s in self.students.items() if s.work or s.person not in self.left}
        self.sharing = index((key, [each.work]) for key, each in self.students.items() if each.work)
        """The students whose work each stored submission is."""

    @property
    def unplaced(self) -> list[str]:
        return [
            f"The extensions name {named}, who matches no submission or roster line."
            for named in self.unplaced_names
        ]

    def find(self, named: str) -> list[str]:
        """The rows that a key, an id or a name could mean."""
        return self._directory.find(named)

    def owners_before(self, roster: Roster) -> dict[str, Person]:
        """What `Setup.owners` is to be once `roster` replaces the present one."""
        staying = {NOBODY, *roster.people}
        changed = {k: s.person for k, s in self.students.items() if s.work == k and s.person not in staying}
        return self._setup.owners | changed

    def canvas_ids(self, people: Iterable[Person]) -> dict[str, str]:
        """By row, given the people whom Canvas lists."""
        stated = {key: stated_id(each.person, each.submission) for key, each in self.students.items()}
        return canvas_ids(stated, people, MemberIndex(self.students).find_person)

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        return index((key, [each.group]) for key, each in self.students.items() if each.group)

    @cached_property
    def _directory(self) -> MemberIndex:
        return MemberIndex(self.students)

    def is_anothers_id(self, key: str, typed: str) -> bool:
        """Whether the roster shows that this id is neither the student's nor that of one of their group."""
        student = self.students[key]
        if not typed or not self._setup.roster.people or typed == student.person.student_id:
            return False
        group = student.submission.group if student.submission else ""
        owners = self._teams[group] if group else [student]
        is_own = is_own_id(typed, [_known_ids(each.person, each.submission) for each in owners], self._digits)
        if is_own is None and all(each.person is not NOBODY for each in owners):
            return typed in self._roster_ids
        return is_own is False

    @cached_property
    def _teams(self) -> dict[str, list[Member]]:
        return index((each, [each.submission.group]) for each in self.students.values() if each.submission)

    @cached_property
    def _digits(self) -> int:
        return max(len(person.student_id) for person in self._setup.roster.people)

    @cached_property
    def _roster_ids(self) -> set[str]:
        # An LMS's own numbers are left out, since one may equal a student number that the roster lacks.
        people = (KnownIds(p.student_id, p.email, (p.login,)) for p in self._setup.roster.people)
        return {typed for ids in people for typed in ids.as_typed()}

    def _named_for_groups(self, join: Join) -> dict[str, list[str]]:
        """For each work that bears a group's name and no student's, the groups that it could mean."""
        groups = index(
            (group, [squashed(group) or group]) for group in {m.group: 0 for m in self.memberships}
        )
        named = {}
        for key, work in self._works.items() if groups else ():
            for name in filter(None, (work.name or key, work.username)):
                if (found := groups.get(squashed(name) or name)) and not join.is_personal(work):
                    named[key] = [name] if name in found else found
        return named

    def _add_students(self, join: Join, named: dict[str, list[str]]) -> None:
        personal = [work for key, work in self._works.items() if key not in named]
        self.students = {work.student: Member(work.student, work, work.student) for work in personal}
        claims = join.claims(personal, self._setup.owners) if self._setup.roster.people else {}
        for person in self._setup.roster.people:
            keys = claims.get(person) or [self._add_absent(person.label)]
            for student in map(self.students.__getitem__, keys):
                student.person = person
                student.participant = self._participants.get(person, NO_PARTICIPANT)
                if len(keys) > 1:
                    student.doubt = (
                        f"{' and '.join(keys)} are one student on the roster. "
                        "Drop the one that should not count with --forget."
                    )

    def _add_absent(self, label: str) -> str:
        key, copies = label, 1
        while key in self.students or key in self._works:
            copies += 1
            key = f"{label} ({copies})"
        self.students[key] = Member(key, None)
        return key

    def _share_work(self, named: dict[str, list[str]]) -> None:
        handed_in = index((key, groups) for key, groups in named.items() if len(groups) == 1)
        members = self._members(handed_in)
        for group, students in members.items():
            works = handed_in.get(group, []) + [student.work for student in students if student.work]
            rivals = tuple(works) if len(works) > 1 else ()
            doubt = self._handed_in_by_outsider(group, handed_in.get(group, []), students)
            for student in students:
                student.group, student.rivals, student.doubt = group, rivals, student.doubt or doubt
                if student.submission:
                    student.submission = replace(student.submission, group=group)
                elif works:
                    self._give(student, self._works[works[0]])
        for key, groups in named.items():
            if len(groups) > 1:
                doubt = f"This could be the work of {' or '.join(groups)}. Rename its file or folder."
            elif groups[0] not in members:
                doubt = (
                    f"The group {groups[0]} matches nobody. Correct its members, and pass that file again."
                )
            else:
                continue
            self.students[key] = Member(key, replace(self._works[key], lms_id=""), key, doubt=doubt)
        if self._setup.roster.people and (self._setup.groups or named):
            for student in self.students.values():
                if student.person is NOBODY and not (student.doubt or student.group):
                    student.doubt = (
                        "This work matches no group and nobody on the roster. "
                        "Add it to one of them, or drop it with --forget."
                    )

    def _members(self, handed_in: dict[str, list[str]]) -> dict[str, list[Member]]:
        """By group, without anyone whose group is in doubt."""
        groups: dict[str, dict[str, None]] = defaultdict(dict)
        directory = MemberIndex(self.students)
        by_person = index((key, [student.person]) for key, student in self.students.items())
        for line in self.memberships:
            if self._setup.groups:
                keys = self._listed(line, directory)
            else:
                keys = by_person[line.person] if line.group in handed_in else []
            for key in keys:
                groups[key][line.group] = None
        members = defaultdict(list)
        for key, (group, *others) in groups.items():
            if others:
                self.students[key].doubt = f"Listed in {' and '.join([group, *others])}. Keep one group."
            else:
                members[group].append(self.students[key])
        return dict(members)

    def _listed(self, line: Membership, directory: MemberIndex) -> list[str]:
        """The row that a line of the groups file names. With no roster, the file itself lists the class."""
        person, has_roster = line.person, bool(self._setup.roster.people)
        has_ids = person != Person(person.name)
        keys = directory.find_person(person) if has_ids else directory.find(person.name)
        if len(keys) > 1:
            for key in keys:
                self.students[
                    key
                ].doubt = f"{person.label} in the groups could mean {' or '.join(keys)}. Use one id there."
            return []
        if not keys and has_roster:
            self.unplaced_members.append(
                f"The groups put {person.label} in {line.group}, who is not on the roster."
                + (f" Correct row {line.row} there, or add them to the roster." if line.row else "")
            )
            return []
        keys = keys or [directory.added.get(person) or self._add_absent(person.label)]
        directory.added[person] = keys[0]
        if has_ids and not has_roster:
            self.students[keys[0]].person = person
        return keys

    def _handed_in_by_outsider(self, group: str, works: list[str], students: list[Member]) -> str:
        """Canvas puts one member's id on a group's work, which shows up a list of other groups."""
        numbers = {fold(student.person.canvas_id) for student in students}
        for work in map(self._works.__getitem__, works):
            if work.lms == "canvas" and work.lms_id and not {"", fold(work.lms_id)} & numbers:
                return f"{work.student} has the id of nobody listed in {group}. Correct the groups."
        return ""

    def _give(self, student: Member, work: Submission) -> None:
        student.work = work.student
        student.submission = replace(
            work, student=student.key, name="", lms_id="", username="", email="", group=student.group
        )
        if student.participant.has_work is False and not self._setup.groups:
            student.doubt = f"The worksheet shows no work from {student.group}. Pass a fresh one."

    def _join_extensions(self, extensions: Iterable[Extension], *, amend: bool) -> None:
        directory = MemberIndex(self.students)
        for_groups = []
        for extension in extensions:
            named = extension.student
            keys = directory.find(named)
            if not keys and (members := directory.find_group(named)):
                for_groups += [(self.students[key], extension) for key in members]
            elif not keys:
                self.unplaced_names.append(named)
            for student in map(self.students.__getitem__, keys):
                if len(keys) > 1:
                    student.doubt = (
                        f"The extension for {named} could mean {' or '.join(keys)}. Use an id there."
                    )
                elif amend:
                    student.extension = _amended(student.extension, extension)
                elif student.extension.student:
                    student.doubt = (
                        f"The extensions give two lines, for {student.extension.student} and {named}."
                    )
                else:
                    student.extension = extension
        for student, extension in for_groups:
            student.extension = _with_groups(student.extension, extension)

    def _extend_as_moodle_does(self, student: Member) -> None:
        """A deadline in the extensions file comes first."""
        if student.extension.due or student.extension.extra_days:
            return
        try:
            if until := student.participant.extended_until:
                student.extension = replace(student.extension, due=parse_time(until, whole_day=True))
        except ValueError:
            if self._setup.policy:
                student.doubt = (
                    "The date of their extension in Moodle cannot be read. Give it in --extensions."
                )


def _known_ids(person: Person, work: Submission | None) -> KnownIds:
    from_download = (work.lms_id, work.username, work.email) if work else ()
    return KnownIds(person.student_id, person.email, (person.login, person.canvas_id, *from_download))


def _amended(earlier: Extension, later: Extension) -> Extension:
    deadline = later if later.due or later.extra_days else earlier
    return replace(
        deadline,
        student=later.student,
        excused=earlier.excused or later.excused,
        submitted=later.submitted or earlier.submitted,
        days_late=earlier.days_late if later.days_late is None else later.days_late,
        reason=later.reason or earlier.reason,
    )


def _with_groups(own: Extension, groups: Extension) -> Extension:
    """A member's own line comes first, and the group's supplies what it leaves open."""
    deadline = own if own.due or own.extra_days else groups
    days_late = own.days_late
    if days_late is None and deadline is groups:
        days_late = groups.days_late
    return replace(
        deadline,
        excused=own.excused or groups.excused,
        submitted=own.submitted or groups.submitted,
        days_late=days_late,
    )
