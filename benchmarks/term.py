"""Time `ltgrade term` and a term's export, as whole commands, on a simulated class.

    python benchmarks/term.py [STUDENTS] [ASSIGNMENTS] [FOLDER]

Every gradebook repeats the real results of a few simulated `hw03_hoeffding` submissions, with the written
answers marked. A fifth of the work is late and 2% is missing. A FOLDER is kept, and used again if it exists.
"""

import random
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from msgspec.structs import replace
from regrade import ASSIGNMENT
from table.timing import ltgrade

from autograder.build.pipeline import build
from autograder.build.simulation import simulate_class
from autograder.course.config import shipped_course
from autograder.gradebook import Gradebook
from autograder.gradebook.schema import Inputs
from autograder.model import Submission

RULES = """title = "Simulated term"
roster = "class.csv"
timezone = "America/New_York"
percent_per_day = 10
slip_days = 3
drop_lowest = 2
"""


def timed(label: str, *arguments: object) -> None:
    cost = ltgrade(*arguments)
    print(f"{label:<44}{cost.wall:8.2f} s{cost.cpu:8.2f} s CPU", flush=True)


def simulate_term(scratch: Path, folder: Path, students: int, assignments: int) -> None:
    build(shipped_course(), ASSIGNMENT, scratch)
    simulate_class(shipped_course(), ASSIGNMENT, scratch / "class", 12)
    timed(
        "(grading 12)",
        "grade",
        scratch / ASSIGNMENT / "autograder.zip",
        scratch / "class",
        "--out",
        scratch / "few",
    )
    with Gradebook.open(scratch / "few") as few:
        setup = few.setup
        results = [few.result(row.student) for row in few.rows() if row.status in ("graded", "needs marking")]
    folder.mkdir(parents=True)
    people = (f"Simulated {n},{n},u{n}" for n in range(students))
    (folder / "class.csv").write_text("\n".join(["name,canvas id,username", *people]))
    rules, rng = RULES, random.Random(0)
    for number in range(1, assignments + 1):
        name, due = f"hw{number:02}", datetime(2025, 1, 10, 23, 59) + timedelta(weeks=number)
        rules += f'\n[assignments.{name}]\ndue = "{due}"\nweight = {1 + number % 3}\n'
        rules += f"extensions = {{ u{rng.randrange(students)} = 2 }}\n"
        submissions = [
            Submission(
                f"simulated_{n}",
                lms="canvas",
                lms_id=str(n),
                submitted_at=due + timedelta(hours=rng.uniform(-200, 50)),
            )
            for n in range(students)
            if rng.random() > 0.02
        ]
        manifest = replace(setup.manifest, title=f"Homework {number}")
        with Gradebook.open_for_grading(folder / name, manifest, setup.checks) as book, book.transaction():
            book.register(submissions, ())
            for submission in submissions:
                result = rng.choice(list(filter(None, results)))
                book.save_result(submission.student, Inputs("", setup.checks, ""), result)
            for question in manifest.questions:
                if question.kind == "written":
                    seen = [answer.seen for answer in book.marking.answers(question.name)]
                    book.marking.mark(question.name, seen, question.points / 2, "Half way there.")
    (folder / "term.toml").write_text(rules)


def main(students: str = "3000", assignments: str = "10", kept: str = "") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(kept or Path(scratch, "term")).resolve()
        if not folder.exists():
            simulate_term(Path(scratch), folder, int(students), int(assignments))
        # `grade` has done this by then in a real term.
        timed("(taking on the rules, writing every page)", "term", folder)
        for _ in range(3):
            timed(f"term, {students} x {assignments}", "term", folder, "--missing-as-zero")
        rules = (folder / "term.toml").read_text()
        was, now = ("slip_days = 3", "slip_days = 4")[:: 1 if "slip_days = 3" in rules else -1]
        (folder / "term.toml").write_text(rules.replace(was, now))
        timed("term, after an edit that changes every page", "term", folder)
        timed("export of the term", "export", folder, "--format", "canvas", "--out", Path(scratch, "up.csv"))


if __name__ == "__main__":
    main(*sys.argv[1:])
