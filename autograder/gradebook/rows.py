"""One student's standing, derived afresh from the stored facts."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from autograder.gradebook import late
from autograder.gradebook.class_list import ClassList
from autograder.gradebook.holds import HOLD_RULES
from autograder.gradebook.members import Member
from autograder.gradebook.names import index
from autograder.gradebook.points import (
    exact_sum,
    explain_scaling,
    format_points,
    rounded,
    scaled,
)
from autograder.gradebook.schema import (
    NOBODY,
    UNSURE_OF_STUDENT,
    Entry,
    Extension,
    Person,
    Setup,
    SlipDays,
)
from autograder.gradebook.standings import (
    UNDECIDED,
    Decided,
    Standing,
    derive_standing,
    questions_under_anothers_id,
)
from autograder.gradebook.worksheet import Participant
from autograder.intake.receipts import SERVER
from autograder.model import Submission

_MOST_NAMES = 8
_FLOOR = "That is more than was earned, and a total stops at 0."
_NOTHING = Fraction(0)
_OUTDATED = (
    "The worksheet shows a later submission, but the files are those graded before. Download the submissions "
    "again and grade them. If the fresh download has the same files, confirm that with --same-files STUDENT."
)

Status = Literal[
    "graded",
    "needs marking",
    "needs review",
    "unreadable",
    "ambiguous",
    "grader error",
    "not graded",
    "missing",
    "excused",
]


class Row(Struct, frozen=True):
    student: str
    name: str
    """The best name known, or else `student`."""
    submission: Submission | None
    """None for a student on the roster who handed in nothing."""
    work: str
    """The key under which their work is stored, which a group's members share. Empty if there is none."""
    group: str
    """From the groups or the roster, whether or not it has handed anything in."""
    person: Person
    """Their line of the roster. Every field is empty if they have none."""
    participant: Participant
    """Their row of a Moodle worksheet, likewise."""
    extension: Extension
    page: str
    """The name of their file in `feedback/`. Empty if they have no work, score or excusal."""
    status: Status
    """Only `graded` and `excused` are final."""
    scores: dict[str, Standing]
    """For every question, in the manifest's order."""
    earned: float
    """The sum of the scores known so far, scaled if the assignment asks for that, before any penalty."""
    scaling: str
    """How the sum became `earned`, for the student. Empty if they are the same thing."""
    late: late.Lateness | None
    """None without a late policy, and while the work is outdated."""
    penalty: float
    total: float | None
    """None until every score and the penalty are known."""
    possible: float
    notes: tuple[str, ...]
    """Safe for the student to read."""
    attention: tuple[str, ...]
    """For staff: why the status is not final."""
    typed_id: str
    file_name: str
    off_roster: bool
    untimed_late: bool
    """Flagged late by a download that carries no time, so the penalty is unknown."""
    outdated: bool
    """Moodle's worksheet shows that they handed in again, and we may not have that work."""
    disputed: bool
    """Their group has handed in different work."""
    net: tuple[int, int]
    """Earned less the penalty, as an exact ratio."""
    result_digest: str
    has_left: bool = False
    """They were on the term's roster, and are no longer."""
    slip_note: str = ""
    """How many slip days they have left, for the student. Empty if the course has none."""

    @property
    def unrounded_total(self) -> Fraction:
        """Of the scores known so far, for scaling without a second rounding."""
        return Fraction(*self.net)

    @property
    def shown_status(self) -> str:
        """For staff, to whom `graded` would say that it goes into an upload."""
        return "left the roster" if self.has_left else self.status

    @property
    def overrides_by_reason(self) -> dict[str, list[str]]:
        """The questions that each reason was given for."""
        return index((name, [score.override.reason]) for name, score in self.scores.items() if score.override)


def derive_row(
    setup: Setup,
    class_list: ClassList,
    key: str,
    entries: Mapping[str, Entry],
    decided: Mapping[str, Decided],
    page: str,
    possible: Fraction,
) -> Row:
    """`entries` holds at least the student's work and its rivals."""
    student = class_list.students[key]
    entry, dispute = entries.get(student.work), _dispute(student, entries)
    doubt = student.doubt or dispute
    doubted = questions_under_anothers_id(setup, class_list, key, entry)
    scores = {
        question.name: derive_standing(key, question, entry, decided.get(question.name, UNDECIDED), doubted)
        for question in setup.manifest.questions
    }
    known = tuple([score.points for score in scores.values() if score.points is not None])
    summed = exact_sum(known)
    earned = scaled(setup.manifest, summed)

    works = (student.work, *student.rivals)
    outdated = bool(setup.outdated) and any(is_outdated(setup, work, entries.get(work)) for work in works)
    lateness, penalty, slip_days, waits_for = None, _NOTHING, setup.slip_days, ""
    excused = student.extension.excused
    if setup.policy and entry and not outdated:
        usable = slip_days.usable(key) if slip_days and not excused else 0
        flag = entry.submission.marked_late
        lateness = late.assess(setup.policy, student.extension, student.submitted_at, flag, usable)
        if slip_days and lateness.slip_days and (waits_for := slip_days.unsure.get(key, "")):
            words = f"This was late, and the slip days left for it depend on how late {waits_for} was."
            lateness = replace(lateness, percent=0, slip_days=0, explanation=words)
        if lateness.percent and not excused:
            penalty = late.penalty(setup.policy, lateness, earned, possible)
            if len(known) == len(scores) and late.is_floored(setup.policy, lateness, earned, possible):
                lateness = replace(lateness, explanation=f"{lateness.explanation} {_FLOOR}")
    net = earned - penalty if penalty else earned
    untimed = bool(entry and entry.submission.marked_late and lateness and lateness.days is None)

    unknown = len(known) < len(scores)
    obstacles = list(_obstacles(setup, doubt, entry, scores, unknown, untimed, outdated))
    if waits_for:
        obstacles.insert(0, ("needs review", f"Slip days are unknown until the lateness of {waits_for} is."))
    if excused and not student.doubt:
        obstacles = []
    is_anothers = bool(doubt) and student.work not in ("", student.key)
    complete = not (unknown or untimed or waits_for or outdated or excused or is_anothers)
    summary = entry.summary if entry else None
    has_page = entry or known or excused
    return Row(
        student=student.key,
        name=student.person.name or (student.submission.name if student.submission else "") or student.key,
        submission=student.submission,
        work=student.work,
        group=student.group,
        person=student.person,
        participant=student.participant,
        extension=student.extension,
        page=page if has_page and not is_anothers else "",
        status=obstacles[0][0] if obstacles else "excused" if excused else "graded",
        scores=scores,
        earned=rounded(earned),
        scaling=explain_scaling(setup.manifest, summed),
        late=lateness,
        # Rounded apart, 19.5 less 0.975 would read as 19.5 - 0.98 = 18.53.
        penalty=round(rounded(earned) - rounded(net), 2) if penalty else 0.0,
        total=rounded(net) if complete else None,
        possible=rounded(possible),
        notes=(summary.notes if summary else ()) + tuple(_notes(student)),
        attention=tuple([reason for _, reason in obstacles]),
        typed_id=summary.typed_id if summary else "",
        file_name=summary.file_name if summary else "",
        off_roster=(bool(setup.roster.people) and student.person is NOBODY)
        or bool(class_list.unlisted and student.person in class_list.unlisted),
        untimed_late=untimed,
        outdated=outdated,
        disputed=bool(dispute),
        net=net.as_integer_ratio(),
        result_digest=summary.digest if summary else "",
        has_left=bool(class_list.left) and student.person in class_list.left,
        slip_note=_slip_note(slip_days, key, lateness, untimed or outdated) if slip_days else "",
    )


def _slip_note(slip_days: SlipDays, key: str, lateness: late.Lateness | None, is_unknown: bool) -> str:
    left = slip_days.left(key) - (lateness.slip_days if lateness else 0)
    at_most = "at most " if left and (is_unknown or key in slip_days.unsure) else ""
    return f"Slip days left after this assignment: {at_most}{left} of {slip_days.allowed}."


def is_outdated(setup: Setup, work: str, entry: Entry | None) -> bool:
    return bool(entry and entry.summary and setup.outdated.get(work) == entry.summary.inputs.upload)


def _dispute(student: Member, entries: Mapping[str, Entry]) -> str:
    """Several members may hand in the group's work, so long as the answers are the same."""
    if not student.rivals:
        return ""
    first, *others = (entries[key].summary for key in student.rivals)
    if first and all(other and other.answers == first.answers for other in others):
        return ""
    return (
        f"{student.group} handed in different work: {', '.join(student.rivals[:_MOST_NAMES])}. "
        "Drop what should not count with --forget, or correct the groups."
    )


def _notes(student: Member) -> Iterator[str]:
    if student.submission:
        yield from student.submission.notes
        if student.submission.group:
            yield f"Group work: {student.group}." if student.group else "Group work."
        if student.participant.is_draft:
            yield "Moodle has this as a draft that was not submitted."


def _obstacles(
    setup: Setup,
    doubt: str,
    entry: Entry | None,
    scores: dict[str, Standing],
    unknown: bool,
    untimed: bool,
    outdated: bool,
) -> Iterator[tuple[Status, str]]:
    """Each reason why the row is not final, the gravest first."""
    summary = entry.summary if entry else None
    if entry is None:
        if unknown and not doubt:
            yield "missing", "On the roster, with no submission."
    elif not all(score.override for score in scores.values()):
        is_served = entry.submission.lms == SERVER
        if entry.waiting and is_served:
            yield "not graded", "It is in the server's queue."
        elif entry.waiting:
            yield "not graded", "Grading stopped before this submission. Run the same command again."
        elif entry.failure:
            is_kept = summary and summary.status == "graded"
            kept = " The scores shown are from an earlier run." if is_kept else ""
            yield "grader error", f"{entry.failure} The next run will try again.{kept}"
        elif summary and summary.status != "graded":
            if unknown:
                yield summary.status, " ".join(summary.notes)
        elif summary and summary.inputs.checks != setup.checks:
            remedy = "Regrade the class." if is_served else "Run `grade` on a download that holds this work."
            yield "needs review", f"Graded with earlier checks. {remedy}"
    holds = list(_open_holds(scores)) if unknown else []
    yield from [hold for hold in holds if hold[0] != "needs marking"]
    if doubt:
        yield "needs review", doubt
    if outdated:
        yield "needs review", _OUTDATED
    for name, score in scores.items():
        if score.stale:
            decision = f"{'override' if score.override else 'mark'} of {format_points(score.points)}"
            changed = f"{name}: the answer or its worth has changed since the {decision}."
            if (counted := score.override or score.mark) and counted.answer == UNSURE_OF_STUDENT:
                changed = f"{name}: the roster has changed, and the {decision} may be another student's."
            elif counted and counted.answer and entry is None:
                changed = f"{name}: the {decision} was for work that this row no longer has."
            remedy = "Confirm or change it."
            if score.regrouped:
                changed = f"{name}: their group has changed, and the {decision} was for their earlier work."
                remedy = remedy if score.override else "Save a mark for the answer that they now share."
            yield "needs review", f"{changed} {remedy}"
        elif score.outscored:
            yield "needs review", _outscored(name, score)
    if untimed:
        remedy = "Give `submitted` or `days late` in the extensions."
        yield "needs review", f"Flagged late, but the download carries no time. {remedy}"
    # Marking is routine, so it gives the status only when nothing else is amiss.
    yield from [hold for hold in holds if hold[0] == "needs marking"]


def beside_holds(row: Row) -> list[str]:
    """What needs attention, less what the groups of holds already say."""
    said = [text for _, text in _open_holds(row.scores)]
    said += [_outscored(name, score) for name, score in row.scores.items() if score.outscored]
    return [line for line in row.attention if line not in said]


def _outscored(name: str, score: Standing) -> str:
    return (
        f"{name} was held and given {format_points(score.points)}, and now earns "
        f"{format_points(score.automatic)}. Remove the override, or confirm it."
    )


def _open_holds(scores: dict[str, Standing]) -> Iterator[tuple[Status, str]]:
    unsettled = {name: score.hold for name, score in scores.items() if score.hold and score.points is None}
    for cause, rule in HOLD_RULES.items():
        if held := {name: hold.detail for name, hold in unsettled.items() if hold.cause == cause}:
            details = list(dict.fromkeys(held.values()))
            for name in held:
                if (earlier := scores[name].earlier) is not None:
                    details.append(f"An earlier run gave {name} {format_points(earlier)}.")
            advice = rule.for_staff.format(names=", ".join(held), details=" ".join(details))
            yield rule.status, " ".join(advice.split())
