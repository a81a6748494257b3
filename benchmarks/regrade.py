"""A large gradebook that repeats a small one's results, all marked, with a roster and a late policy."""

import itertools
from datetime import datetime
from pathlib import Path

from autograder.gradebook import Gradebook
from autograder.gradebook.schema import Inputs, LatePolicy, Person, Roster
from autograder.model import Submission
from autograder.workflows.publishing import publish

ASSIGNMENT = "hw03_hoeffding"


def enlarge(source: Path, folder: Path, students: int) -> None:
    with Gradebook.open(source) as small:
        setup, results = small.setup, [small.result(student) for student in small.entries()]
    submissions = [
        Submission(f"simulated_{n}", lms="canvas", lms_id=str(n), submitted_at=datetime(2027, 1, 14 + n % 4))
        for n in range(students)
    ]
    people = tuple(
        Person(f"Simulated, {n}", str(n), student_id=f"s{n}", login=f"u{n}") for n in range(students)
    )
    with Gradebook.open_for_grading(folder, setup.manifest, setup.checks) as book:
        book.configure(roster=Roster(people), policy=LatePolicy(datetime(2027, 1, 15), 10, "UTC"))
        book.register(submissions, ())
        for submission, result in zip(submissions, itertools.cycle(filter(None, results))):
            book.save_result(submission.student, Inputs("", setup.checks, ""), result)
        for question in setup.manifest.questions:
            if question.kind == "written":
                seen = [answer.seen for answer in book.marking.answers(question.name)]
                book.marking.mark(question.name, seen, question.points / 2, "Half way there.")
        publish(book)
