"""The commands that make a course: `init`, `new`, `build` and `strength`."""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from autograder.errors import UserError

AssignmentIds = Annotated[
    list[str] | None, typer.Argument(metavar="[ID]...", help="Which assignments. Default: all of them.")
]
_REQUIRED_SHARE = 0.95


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the course goes.")],
    empty: Annotated[bool, typer.Option("--empty", help="Leave out the shipped assignments.")] = False,
) -> None:
    """Start a private course, with the shipped assignments to edit and a secret seed.

    Example: ltgrade init my-course
    """
    from autograder.course.scaffold import start_course

    count = len(start_course(folder, empty=empty).assignment_ids())
    typer.echo(f"Started a course with {count} assignments in {folder}.")
    typer.echo("Keep it private: it holds the answers and the seed of the hidden cases.")
    typer.echo(f"Next: cd {shlex.quote(str(folder))} && ltgrade {'build' if count else 'new hw01'}")


def new(assignment: Annotated[str, typer.Argument(metavar="ID", help="The new assignment's name.")]) -> None:
    """Add a small working assignment to the course in this folder.

    Example: ltgrade new hw11_kernels
    """
    from autograder.course.config import Course
    from autograder.course.scaffold import start_assignment

    for path in start_assignment(Course.find(Path.cwd()), assignment):
        typer.echo(f"Wrote {os.path.relpath(path)}")
    typer.echo(f"Next: edit them, then run ltgrade build {assignment}")


def build(
    ids: AssignmentIds = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write a folder for each.")] = Path(
        "dist"
    ),
) -> None:
    """Audit assignments, then write each one's student kit, solution and autograder.zip.

    Run it inside a course. A failed audit leaves the last good build in place and exits with 1.

    Example: ltgrade build hw03_hoeffding
    """
    for library in ("OMP", "OPENBLAS", "MKL"):  # One thread, as in grading, lets the build fork.
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    from autograder.build.notebooks import quantity
    from autograder.build.pipeline import build_all
    from autograder.course.config import Course

    course = Course.find(Path.cwd())
    failed = False
    for result in build_all(course, course.select(ids), out):
        if isinstance(result, UserError):
            typer.echo(f"error: {result}", err=True)
            failed = True
        else:
            typer.echo(
                f"{os.path.relpath(result.folder)}: {quantity(result.questions, 'question')}, "
                f"{quantity(result.points, 'point')}. "
                f"Audited {quantity(result.hidden_cases, 'hidden case')}, "
                f"{quantity(result.mistakes, 'mistake')} and {quantity(result.alternatives, 'alternative')}."
            )
            for remark in result.remarks:
                typer.echo(f"  {remark}")
            for note in result.notes:
                typer.echo(f"warning: {note}", err=True)
    raise typer.Exit(int(failed))


def strength(
    ids: AssignmentIds = None,
    sample: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Try only N mutants of each assignment.")
    ] = None,
) -> None:
    """Mutate the model answers, and list the mutants that the hidden cases accept.

    Exits with 1 if they reject under 95% of the mutants that are known to be wrong.

    Example: ltgrade strength hw03_hoeffding
    """
    from autograder.build.strength import measure
    from autograder.course.config import Course

    course = Course.find(Path.cwd())
    rejected = wrong = 0
    for assignment in course.select(ids):
        result = measure(course, assignment, sample)
        rejected += result.rejected
        wrong += result.rejected + len(result.survivors)
        typer.echo(
            f"{assignment}: {result.rejected} rejected, {len(result.survivors)} survived, "
            f"{len(result.equivalent)} made no difference on any case."
        )
        for label, mutants in (("survived", result.survivors), ("no difference", result.equivalent)):
            for mutant in mutants:
                typer.echo(f"  {label}: {mutant}")
    typer.echo(f"The hidden cases reject {rejected} of {wrong} wrong mutants.")
    raise typer.Exit(int(rejected < _REQUIRED_SHARE * wrong))
