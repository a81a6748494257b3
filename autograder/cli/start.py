"""`ltgrade init` and `ltgrade new`."""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the course goes.")],
    empty: Annotated[bool, typer.Option("--empty", help="Leave out the ten assignments.")] = False,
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
