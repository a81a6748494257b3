"""A graded class of any size, made from a few real results."""

import itertools
import json
import random
import zipfile
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace
from regrade import ASSIGNMENT
from table.timing import Cost, ltgrade

from autograder.build.pipeline import build
from autograder.build.simulation import simulate_class
from autograder.course.config import shipped_course
from autograder.gradebook import Gradebook
from autograder.intake import find_submissions, open_work, read_upload, upload_digest
from autograder.intake.copies import copy_of_work
from autograder.model import QuestionResult, Result

Timings = Iterator[tuple[str, Cost]]
REALLY_GRADED = 24
ASSIGNMENTS = [f"hw{number:02}" for number in range(1, 11)]
FIRST_ID = 1000
WORKSHEET = (
    "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade)"
)
NEEDS_A_PACKAGE = "def deviation_probability(*args, **kwargs):\n    import simulated_missing_package"


def with_cell(notebook: bytes, source: str) -> bytes:
    content = json.loads(notebook)
    cell = {"cell_type": "code", "id": "added", "metadata": {}, "outputs": [], "execution_count": None}
    content["cells"].append(cell | {"source": source})
    return json.dumps(content).encode()


class Classroom:
    """Canvas's download, a roster, and the gradebook that `grade` would make of them, with no page yet."""

    def __init__(self, shared: Path, folder: Path, size: int) -> None:
        self.shared, self.folder, self.size = shared, folder, size
        self.bundle = shared / ASSIGNMENT / "autograder.zip"
        self.download, self.out, self.roster = folder / "download", folder / "out", folder / "class.csv"
        if not self.bundle.exists():
            self._grade_a_few(shared)
        self._notebooks = {path.read_bytes(): path.stem for path in sorted((shared / "class").iterdir())}
        self._hand_in(itertools.cycle(self._notebooks))
        self._fill(shared / "few")
        self.grade = "grade", self.bundle, self.download, "--out", self.out

    def _hand_in(self, notebooks: Iterator[bytes]) -> None:
        self.download.mkdir()
        lines = ["name,canvas id,username"]
        for number in range(FIRST_ID, FIRST_ID + self.size):
            file = f"simulated{number}_{number}_{50_000 + number}_{ASSIGNMENT}.ipynb"
            (self.download / file).write_bytes(next(notebooks))
            lines.append(f"Simulated {number},{number},u{number}")
        self.roster.write_text("\n".join(lines))

    def _grade_a_few(self, shared: Path) -> None:
        build(shipped_course(), ASSIGNMENT, shared)
        simulate_class(shipped_course(), ASSIGNMENT, shared / "class", REALLY_GRADED)
        held = max((shared / "class").iterdir())
        held.write_bytes(with_cell(held.read_bytes(), NEEDS_A_PACKAGE))
        ltgrade("grade", self.bundle, shared / "class", "--out", shared / "few")

    def _fill(self, graded: Path) -> None:
        self.out.mkdir()
        Gradebook.copy(graded, self.out)
        submissions, rng = find_submissions(self.download, ASSIGNMENT).submissions, random.Random(0)
        with Gradebook.open(self.out) as book, book.transaction():
            real = {}
            for student, entry in book.entries().items():
                real[student] = entry.summary.inputs, book.result(student)
                book.forget(student)
            book.register(submissions, ())
            copies = {}
            for submission in submissions:
                upload = read_upload(submission)
                (source,) = map(self._notebooks.get, upload.values())
                inputs, result = real[source]
                if source not in copies and result.status == "graded":
                    copies[source] = copy_of_work(open_work(upload, book.manifest), upload)
                result = replace(_distinct(result, rng), copy=copies.get(source), typed_id="")
                book.save_result(submission.student, replace(inputs, upload=upload_digest(upload)), result)

    def mark_everything(self) -> None:
        with Gradebook.open(self.out) as book, book.transaction():
            for question in book.manifest.questions:
                if question.kind == "written":
                    seen = [answer.seen for answer in book.marking.answers(question.name) if answer.readable]
                    book.marking.mark(question.name, seen, question.points / 2, "Half way there.")


class TeamRoom(Classroom):
    """Moodle's zip and worksheet, for teams of three. The last team has handed in nothing."""

    def _hand_in(self, notebooks: Iterator[bytes]) -> None:
        self.download, lines = self.download.with_suffix(".zip"), [WORKSHEET]
        with zipfile.ZipFile(self.download, "w") as archive:
            for team, first in enumerate(range(FIRST_ID, FIRST_ID + self.size, 3), 1):
                if has_work := first + 3 < FIRST_ID + self.size:
                    file = f"Team {team}_{team}_assignsubmission_file/{ASSIGNMENT}.ipynb"
                    archive.writestr(file, next(notebooks))
                status = "Submitted for grading" if has_work else "No submission"
                for n in range(first, first + 3):
                    lines.append(
                        f"Participant {n},Simulated {n},u{n}@example.edu,{status},Team {team},,100.00,Yes,-,-"
                    )
        self.roster.write_text("\n".join(lines))


def _distinct(result: Result, rng: random.Random) -> Result:
    def varied(question: QuestionResult) -> QuestionResult:
        a, b, c = (rng.randrange(10**4) for _ in range(3))
        own = f"\nscratch = {a} * n + {b} / {c}" if question.verdict else f" I tried {a} coins, {b} times."
        return replace(question, answer=question.answer + own) if question.answer else question

    return replace(result, questions=tuple(map(varied, result.questions)))
