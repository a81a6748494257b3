"""The `ltgrade` command. Each subcommand imports its machinery when it runs, so `--help` is instant."""

import gc
import sys
from typing import Annotated

import typer

from autograder.cli.build import build
from autograder.cli.demo import demo
from autograder.cli.export import export
from autograder.cli.grade import grade
from autograder.cli.review import review
from autograder.cli.start import init, new
from autograder.cli.strength import strength
from autograder.errors import UserError

app = typer.Typer(
    help="Build self-checking assignments, grade a class, and export the marks.",
    epilog="Example: ltgrade demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(demo)
app.command()(init)
app.command()(new)
app.command()(build)
app.command()(strength)
app.command()(grade)
app.command()(review)
app.command()(export)


@app.callback(invoke_without_command=True)
def _options(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    if version:
        from importlib import metadata

        typer.echo(f"ltgrade {metadata.version('ltgrade')}")
        raise typer.Exit


def main() -> None:
    gc.set_threshold(50_000)  # Commands make many objects and few cycles, so the default wastes time.
    try:
        app(prog_name="ltgrade")
    except (UserError, OSError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}."
        print(f"error: {message}", file=sys.stderr)
        sys.exit(1)
