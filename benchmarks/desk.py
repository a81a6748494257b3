"""Time the three pages on a simulated class in which every answer is distinct.

    python benchmarks/desk.py [STUDENTS]

The desk is timed inside Chromium, from pressing Enter on one answer to the first frame that shows the next.
The rubric item that is changed is one that nearly everyone has.
"""

import os
import random
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from autograder.gradebook import Gradebook
from autograder.gradebook.schema import Inputs, Ticks
from autograder.model import Hold, Manifest, Question, QuestionResult, Result, Submission
from autograder.pages.feedback_files import write_feedback
from autograder.pages.report import write_report
from autograder.runtime.verdict import Drawing, GroupVerdict, Series, Verdict

MOVES = 50
CODED = [Question(f"bound_{number}", "function", 2) for number in range(8)]
RUBRIC = ("1 point: says why", "1 point: gives the bound", "1 point: says when it fails")
WRITTEN = [Question(f"why_{n}", "written", 3, prompt="Why $n$?", rubric=RUBRIC) for n in range(2)]
TIME_ENTER = """() => new Promise((resolve) => {
    const start = performance.now();
    const observer = new MutationObserver(() => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    });
    observer.observe(document.body, { childList: true });
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
})"""


def simulated_result(rng: random.Random) -> Result:
    results = []
    for question in CODED:
        steps = [f"    x = np.{rng.choice(['exp', 'log'])}(x / n) + {rng.randrange(99)}" for _ in range(3)]
        code = "\n".join(
            [f"def {question.name}(n, x):", '    """Return the bound."""', *steps, "    return x"]
        )
        right = rng.random() < 0.75
        groups = [GroupVerdict(f"g{n}", "Cases", n > 0, right, "" if right else "Too low.") for n in range(3)]
        verdict = Verdict("correct" if right else "wrong", groups, behaviour=str(rng.randrange(20)))
        if question is CODED[0]:
            curves = [Series("line", "bound", [(x, rng.random()) for x in range(50)]) for _ in range(2)]
            verdict.drawing = Drawing(curves)
        results.append(QuestionResult(question.name, 2 * right, verdict, code))
    for question in WRITTEN:
        text = f"Each of the {rng.randrange(10**9)} coins obeys $2e^{{-2\\epsilon^2 n}}$, not the *best*. "
        text += "It is chosen after the data. " * 6
        results.append(QuestionResult(question.name, None, answer=text, hold=Hold("awaits a mark")))
    return Result("graded", tuple(results))


def simulated_class(folder: Path, size: int) -> Gradebook:
    rng = random.Random(0)
    book = Gradebook.open_for_grading(folder, Manifest(1, "timing", "Timing", (*CODED, *WRITTEN)), "checks")
    students = [f"simulated_{number}" for number in range(size)]
    with book.transaction():
        book.register(map(Submission, students), waiting=())
        for student in students:
            book.save_result(student, Inputs(student, "checks", ""), simulated_result(rng))
        # The desk has the most to read when marking is nearly over.
        ticks = Ticks(tuple(book.rubric(WRITTEN[0].name).items))
        unmarked = [answer.seen for answer in book.marking.answers(WRITTEN[0].name)]
        book.marking.mark(WRITTEN[0].name, unmarked[3 * MOVES :], ticks, "Clear and complete.")
    return book


def time_pages(book: Gradebook, size: int) -> None:
    for write, name in [(write_feedback, "feedback"), (write_report, "report.html")]:
        start = sum(os.times()[:4])
        write(book, book.folder / name)
        print(f"{name:<24}{1000 * (sum(os.times()[:4]) - start) / size:6.1f} ms of CPU for each student")
    print(f"{'peak memory':<24}{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:6.0f} MiB")


def time_desk(book: Gradebook, address: str) -> None:
    colleagues_answers = iter(book.marking.answers(WRITTEN[1].name))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{address}mark?question={WRITTEN[0].name}")
        for action, has_colleague in [("save and show the next", False), ("with a second marker", True)]:
            times = []
            for _ in range(MOVES):
                if has_colleague:
                    book.marking.mark(WRITTEN[1].name, [next(colleagues_answers).seen], 1)
                page.keyboard.type("as")
                times.append(page.evaluate(TIME_ENTER))
            median, slow = statistics.median(times), sorted(times)[int(0.95 * MOVES)]
            print(f"{action:<24}{median:6.0f} ms median, {slow:.0f} ms at the 95th percentile")
        times = []
        for tenths in range(1, 10):
            page.keyboard.type(f"ea0.{tenths}")
            times.append(page.evaluate(TIME_ENTER))
        median = statistics.median(times)
        print(f"{'change a rubric item':<24}{median:6.0f} ms median, {max(times):.0f} ms at most")
        print(f"{'':<24}{page.inner_text('#notice')}")


def main(size: int) -> None:
    with tempfile.TemporaryDirectory() as folder, simulated_class(Path(folder), size) as book:
        print(f"{size} students")
        time_pages(book, size)
        command = [sys.executable, "-m", "autograder", "review", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as desk:
            try:
                assert desk.stdout
                time_desk(book, re.findall(r"http://\S+", desk.stdout.readline())[0])
            finally:
                desk.kill()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3000)
