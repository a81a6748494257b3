"""Posting final grades and feedback pages to Canvas, so that a run can stop anywhere and be run again."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

from autograder.canvas.address import AssignmentAddress
from autograder.canvas.client import EXCUSED, CanvasClient, CanvasDeclined
from autograder.canvas.records import CanvasAssignment, CanvasSubmission
from autograder.canvas.session import MOST_UNANSWERED, Unanswered
from autograder.errors import UserError
from autograder.gradebook import Gradebook, Row, format_points
from autograder.gradebook.csv_cells import Identifier
from autograder.gradebook.files import turn_at
from autograder.gradebook.final_grades import Export
from autograder.workflows import Notify
from autograder.workflows.canvas_download import as_person, refuse_other_address
from autograder.workflows.canvas_plan import Offer, Planner, PostingPlan, Step
from autograder.workflows.feedback_zip import REVEALED, has_feedback
from autograder.workflows.publishing import PageSources

_IN_POINTS = ("points", "percent", "letter_grade")
_COMMENT = "Your feedback is attached. Download it, and open it in a browser."
_PAGES_BETWEEN_LINES = 25


@dataclass(frozen=True)
class Preview:
    title: str
    changes: list[Step]
    unchanged: int
    left_out: list[tuple[Row, str]]
    remarks: list[str]


@dataclass
class Posted:
    grades: int = 0
    pages: int = 0
    failures: list[tuple[Row, str]] = field(default_factory=list)


def post_to_canvas(
    book: Gradebook,
    export: Export,
    address: AssignmentAddress,
    overwrite: Collection[str],
    confirm: Callable[[Preview], bool],
    notify: Notify,
) -> Posted | None:
    """Returns None unless `confirm` agrees. `overwrite` names those whose grade in Canvas may be replaced."""
    refuse_other_address(book.setup, address, "Give that address.")
    with turn_at("posting", book.folder, notify), CanvasClient(address) as client:
        assignment = client.assignment()
        _refuse_unfit(assignment, export)
        users = client.students()
        ids = book.class_list.canvas_ids(map(as_person, users.values()))
        offers = _offers(book, export, ids)
        category = None if assignment.grade_group_students_individually else assignment.group_category_id
        planner = Planner(
            offers,
            _named(book, ids, overwrite),
            client.groups(category) if category else {},
            client.deducts_for_lateness(),
        )
        courier = _Courier(book, client, planner, users.keys())
        plan = courier.look()
        _refuse_other_work(assignment, export.rows, courier.records.values())
        remarks = [*export.remarks, *_remarks(assignment, plan, planner.deducts, courier.records)]
        if book.setup.reveal_hidden and any(step.sends_page for step in plan.changes):
            remarks.append(REVEALED)
        unchanged, left_out = len(plan.steps) - len(plan.changes), export.left_out + plan.left_out
        if not confirm(Preview(assignment.name, plan.changes, unchanged, left_out, remarks)):
            return None
        return courier.deliver(plan.changes, notify)


def _refuse_unfit(assignment: CanvasAssignment, export: Export) -> None:
    name, ours = assignment.name, format_points(float(export.possible))
    theirs = format_points(assignment.points_possible or 0)
    if not assignment.published:
        raise UserError(f"{name} is not published, so Canvas takes no grades for it. Publish it.")
    if assignment.moderated_grading and not assignment.grades_published:
        raise UserError(f"{name} is moderated, so Canvas takes no final grade until its grades are released.")
    if assignment.grading_type not in _IN_POINTS:
        raise UserError(f'{name} is not graded in points. Set its "Display Grade as" to Points in Canvas.')
    if format_points(export.out_of) not in (theirs, ours) and (export.out_of or theirs != ours):
        scale = f"Pass {export.option('out_of', theirs)} to scale the grades" * (theirs != "0")
        raise UserError(
            f"Canvas has {name} out of {theirs}, and these grades are out of "
            f"{format_points(export.out_of) or ours}. {scale or 'Set its points in Canvas'}, "
            f"or {export.option('out_of', ours)} to send them unscaled."
        )


def _refuse_other_work(
    assignment: CanvasAssignment, rows: list[Row], records: Iterable[CanvasSubmission]
) -> None:
    """Grades from Canvas's zip have no address to check, but they have the files' ids."""
    files = {row.submission.attachment for row in rows if row.submission} - {0}
    if files and files.isdisjoint(record.last_file for record in records):
        raise UserError(
            f"{assignment.name} in Canvas has none of the files that were graded here. Check the address, "
            "or run `grade` with it."
        )


def _offers(book: Gradebook, export: Export, ids: dict[str, str]) -> dict[int, Offer]:
    def identify(row: Row) -> list[str] | None:
        return [Identifier(ids[row.student])] if ids.get(row.student, "").isdecimal() else None

    page_of = PageSources(book).current_page
    return {
        int(user): Offer(row, grade, page_of(row) if has_feedback(row) else b"")
        for row, (user,), grade in export.lines(identify, "an id that Canvas knows", EXCUSED)
    }


def _named(book: Gradebook, ids: dict[str, str], names: Collection[str]) -> set[int]:
    keys = list(ids) if "all" in names else []
    for name in set(names) - {"all"}:
        if len(found := book.class_list.find(name)) != 1:
            raise UserError(f"--overwrite {name} does not name one student. Use the name in grades.csv.")
        keys += found
    return {int(ids[key]) for key in keys if ids.get(key, "").isdecimal()}


def _remarks(
    assignment: CanvasAssignment, plan: PostingPlan, deducts: bool, records: dict[int, CanvasSubmission]
) -> Iterable[str]:
    if deducts and (late := sum(records[step.user].late for step in plan.changes if step.sends_grade)):
        yield f"Canvas will take its own late penalty from {late} of these grades. The pages do not show it."
    if not plan.changes:
        return
    if not assignment.hides_grades:
        yield (
            "Students will see these at once, because the assignment posts grades automatically. To hold "
            "them back, first set its Grade Posting Policy to Manually."
        )
        return
    seen = sum(step.is_posted for step in plan.changes)
    if seen < len(plan.changes):
        yield 'The posting policy is manual, so these stay hidden until you choose "Post grades" in Canvas.'
    if seen:
        yield f"Grades are already posted for {seen} of these students, who will see the change at once."


class _Courier:
    """It looks at Canvas again before each stage, and sends only what was agreed to and is still right."""

    def __init__(
        self, book: Gradebook, client: CanvasClient, planner: Planner, enrolled: Collection[int]
    ) -> None:
        self._enrolled = enrolled
        self._book, self._client, self._planner = book, client, planner
        self._key, self._unanswered = str(client.address), 0
        self.records: dict[int, CanvasSubmission] = {}

    def look(self) -> PostingPlan:
        listed = self._client.submissions("submission_comments")
        self.records = {user: record for user, record in listed.items() if user in self._enrolled}
        setup = self._book.setup
        posted = setup.posted.get(self._key, {})
        # An excusal that came from Canvas stays Canvas's, so that staff there can still give or end it.
        allowed = setup.canvas.allowed if setup.canvas else ()
        theirs = {int(each.student): (EXCUSED,) for each in allowed if each.excused}
        plan = self._planner.plan(self.records, {**posted, **theirs})
        self._note(
            {
                user: (step.held,)
                for user, step in plan.steps.items()
                if not step.sends_grade and (step.held != EXCUSED or EXCUSED in posted.get(user, ()))
            }
        )
        return plan

    def deliver(self, agreed: list[Step], notify: Notify) -> Posted:
        failures: dict[int, str] = {}

        def remaining() -> list[Step]:
            """Of the agreed steps, those for which nothing has changed in Canvas but what we sent."""
            now = self.look().steps
            for step in agreed:
                if step.user not in now or now[step.user].held not in (step.held, step.offer.grade):
                    failures.setdefault(step.user, "Changed in Canvas while this ran.")
            return [now[step.user] for step in agreed if step.user not in failures]

        def attempt(step: Step, send: Callable[..., None], *arguments: object) -> bool:
            try:
                send(step.user, *arguments)
            except (CanvasDeclined, Unanswered) as error:
                self._unanswered += isinstance(error, Unanswered)
                if self._unanswered > MOST_UNANSWERED:
                    raise
                failures[step.user] = str(error)
            return step.user not in failures

        steps = remaining()
        if grades := [step for step in steps if step.sends_grade]:
            # Noted first, so that whichever of the two an interruption leaves there is known for ours.
            self._note({step.user: (step.held, step.offer.grade) for step in grades})
            self._client.post_grades({step.user: step.offer.grade for step in grades})
            steps = remaining()
        # A job stops at the first grade that it cannot set. One at a time, that holds up nobody else.
        if grades := [step for step in steps if step.sends_grade]:
            for step in grades:
                attempt(step, self._client.post_grade, step.offer.grade)
            steps = remaining()
        wanted = {step.user for step in agreed if step.sends_grade}
        posted = Posted()
        for step in steps:
            if step.sends_grade:
                failures[step.user] = "Canvas did not keep the grade."
                continue
            posted.grades += step.user in wanted
            page = step.attempt, step.offer.page_name, step.offer.page, _COMMENT
            if step.sends_page and attempt(step, self._client.post_page, *page):
                posted.pages += 1
                if posted.pages % _PAGES_BETWEEN_LINES == 0:
                    notify(f"Sent {posted.pages} pages.")
        posted.failures = [(self._planner.offers[user].row, cause) for user, cause in failures.items()]
        return posted

    def _note(self, grades: dict[int, tuple[str, ...]]) -> None:
        posted = self._book.setup.posted
        if grades:
            self._book.configure(posted=posted | {self._key: posted.get(self._key, {}) | grades})
