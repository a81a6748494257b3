"""`ltgrade demo`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from autograder.errors import UserError


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where everything goes.")] = Path("ltgrade-demo"),
    students: Annotated[
        int, typer.Option(metavar="N", min=1, max=100_000, help="How many to simulate.")
    ] = 40,
    assignment: Annotated[
        str, typer.Option(metavar="ID", help="One of the shipped course's.")
    ] = "hw03_hoeffding",
) -> None:
    """Build an assignment, simulate a class, grade it, and say where the results are.

    Example: ltgrade demo --students 300
    """
    from autograder.build.pipeline import build
    from autograder.build.simulation import simulate_class
    from autograder.cli.pipeline import grade_class
    from autograder.cli.summary import print_run
    from autograder.course.config import shipped_course

    course = shipped_course()
    course.handout_path(assignment)
    _clear_earlier_demo(out)
    build(course, assignment, out / "dist")
    kit = out / "dist" / assignment
    print(f"Built and audited {assignment}. Students get {kit / 'student' / assignment}.ipynb")
    simulate_class(course, assignment, out / "submissions", students)
    print(f"Simulated {students} students in {out / 'submissions'}")
    print_run(grade_class(kit / "autograder.zip", out / "submissions", out))


def _clear_earlier_demo(out: Path) -> None:
    marker = out / ".ltgrade-demo"
    if marker.exists():
        shutil.rmtree(out)
    elif out.exists() and any(out.iterdir()):
        raise UserError(f"{out} holds other files. Give --out a new or empty folder.")
    out.mkdir(parents=True, exist_ok=True)
    marker.touch()
