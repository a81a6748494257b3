"""`ltgrade build`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from autograder.errors import UserError

AssignmentIds = Annotated[
    list[str] | None, typer.Argument(metavar="[ID]...", help="Which assignments. Default: all of them.")
]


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
    raise typer.Exit(int(failed))
