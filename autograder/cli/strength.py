"""`ltgrade strength`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.build import AssignmentIds

_REQUIRED_SHARE = 0.95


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
