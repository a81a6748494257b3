"""One student across a term, whatever each download and each edition of the roster calls them."""

from collections import Counter
from collections.abc import Collection, Mapping

from msgspec.structs import replace

from autograder.gradebook.joining import person_ids
from autograder.gradebook.members import Member
from autograder.gradebook.names import fold, index, share_a_word, spellings
from autograder.gradebook.schema import LASTING_IDS, NOBODY, FromTerm, Person, Roster, Setup

_SHARED = ("canvas_id", "student_id", "login", "email", "section")


def same_people(these: Collection[Person], those: Collection[Person]) -> dict[Person, Person]:
    """For each of `these`, the one of `those` that they are: by an id, or else by a name that only they have.

    Moodle's participant numbers are no evidence, since each assignment has its own.
    """
    others = set(those)
    pairs = {person: person for person in these if person in others}
    for clue in (_ids, _bare_ids, _names):
        unpaired = [person for person in these if person not in pairs]
        if not unpaired:
            break
        taken = set(pairs.values())
        known = index((person, clue(person)) for person in those if person not in taken)
        found = {
            person: {
                other
                for key in clue(person)
                for other in known.get(key, ())
                if have_same_number(person, other) is not False
            }
            for person in unpaired
        }
        wanted = Counter(other for each in found.values() for other in each)
        for person, candidates in found.items():
            if len(candidates) == 1 and wanted[other := candidates.pop()] == 1:
                pairs[person] = other
    return pairs


def _ids(person: Person) -> list[str]:
    return person_ids(replace(person, moodle_id=""), bare_email=False)


def _bare_ids(person: Person) -> list[str]:
    return person_ids(replace(person, moodle_id=""))


def _names(person: Person) -> list[str]:
    return spellings(person.name)


def have_same_number(one: Person, other: Person) -> bool | None:
    """None if they have no lasting number of the same kind."""
    both = [(a, b) for kind in LASTING_IDS if (a := getattr(one, kind)) and (b := getattr(other, kind))]
    return any(fold(a) == fold(b) for a, b in both) if both else None


def _could_be(one: Person, other: Person) -> bool:
    if one.name and other.name:
        return share_a_word(one.name, other.name) and (
            have_same_number(one, other) is not False or _names(one) == _names(other)
        )
    return have_same_number(one, other) is not False


def roster_for(setup: Setup, listed: Roster, worksheet: Roster | None) -> tuple[Roster, FromTerm]:
    """One assignment's roster under the term's, with who has `left` and who is `unlisted`.

    Whoever has left stays on it, so that their work, group and extension are taken for nobody else's.
    """
    was = setup.term or FromTerm()
    unlisted, gone = set(was.unlisted), set(was.left)
    before = [person for person in setup.roster.people if person not in unlisted]
    stayed = same_people(before, listed.people)
    newcomers = set(listed.people).difference(stayed.values())
    left = [
        person
        for person in before
        if person not in stayed and (person in gone or not any(_could_be(person, new) for new in newcomers))
    ]
    if not worksheet:
        return replace(listed, people=(*listed.people, *left)), FromTerm(left=tuple(left))
    # Its rows go first, in step with its cells. They keep Moodle's names, which the download bears.
    known = same_people(worksheet.people, [*listed.people, *left])
    rows = {person: _with_ids(person, known.get(person, NOBODY)) for person in worksheet.people}
    renamed = {other: rows[person] for person, other in known.items()}
    absent = [replace(each, moodle_id="") for each in (*listed.people, *left) if each not in renamed]
    return replace(worksheet, people=(*rows.values(), *absent)), FromTerm(
        left=tuple(renamed.get(person) or replace(person, moodle_id="") for person in left),
        unlisted=tuple(person for person in worksheet.people if person not in known),
    )


def _with_ids(person: Person, other: Person) -> Person:
    return replace(person, **{kind: getattr(person, kind) or getattr(other, kind) for kind in _SHARED})


class Register:
    """Numbers the term's students: the roster's first, and then anybody else who turns up."""

    def __init__(self, roster: Roster | None) -> None:
        self.people = list(roster.people if roster else ())
        self.listed = len(self.people)
        self._numbers = {person: number for number, person in enumerate(self.people)}

    def enter(self, members: Mapping[str, Member], outsiders: Collection[Person]) -> dict[str, int]:
        """The number of each row of one assignment. The join there has said who is not on the roster."""
        numbers: dict[str, int] = {}
        inside: dict[str, Person] = {}
        outside: dict[str, Person] = {}
        for key, member in members.items():
            if not self.listed or member.person is NOBODY or member.person in outsiders:
                outside[key] = _as_person(member)
            elif (number := self._numbers.get(member.person)) is not None:
                numbers[key] = number
            else:
                inside[key] = member.person
        if inside:
            known = same_people(set(inside.values()), self._numbers)
            numbers |= {key: self._numbers[known[each]] for key, each in inside.items() if each in known}
            outside |= {key: each for key, each in inside.items() if each not in known}
        return numbers | self._enter_others(outside) if outside else numbers

    def _enter_others(self, rows: dict[str, Person]) -> dict[str, int]:
        # Namesakes with no id cannot be told apart from one assignment to the next.
        seen, here = Counter(self.people[self.listed :]), Counter(rows.values())
        earlier = {person: n for n, person in enumerate(self.people) if n >= self.listed}
        known = same_people(here, earlier)
        numbers = {}
        for key, person in rows.items():
            if person in known and person.label and here[person] == seen[known[person]] == 1:
                numbers[key] = earlier[known[person]]
                self.people[numbers[key]] = _with_ids(person, known[person])
            else:
                numbers[key] = len(self.people)
                self.people.append(person if person.label else Person(key))
        return numbers


def _as_person(member: Member) -> Person:
    """What the download says, where no roster says more."""
    work = member.submission
    if member.person is not NOBODY or not work:
        person = replace(member.person, moodle_id="", submitted_at=None)
        return person if person.label or work else Person(member.key, login=member.key)
    return Person(
        name=work.name or member.key,
        canvas_id=work.lms_id if work.lms == "canvas" else "",
        student_id=work.lms_id if work.lms == "gradescope" else "",
        login=work.username or ("" if work.lms and member.work == member.key else member.key),
        email=work.email,
    )
