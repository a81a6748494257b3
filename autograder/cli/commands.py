"""The subcommands. Each imports its machinery when it runs, so `--help` is instant."""

from typing import Annotated

import typer

from autograder.cli.authoring import build, init, new, strength
from autograder.cli.exporting import export
from autograder.cli.grading import demo, grade, restore, review, term
from autograder.cli.importing import import_
from autograder.cli.serving import invite, serve

_COMMANDS = {
    command.__name__.removesuffix("_"): command
    for command in (
        demo,
        init,
        new,
        build,
        strength,
        grade,
        review,
        export,
        term,
        invite,
        serve,
        restore,
        import_,
    )
}


def run(first_argument: str) -> None:
    app = typer.Typer(
        help="Build self-checking assignments, grade a class, and export the marks.",
        epilog="Example: ltgrade demo",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback(invoke_without_command=True)(_options)
    # Typer builds a validator for each option of every command that it is given.
    for name in [first_argument] if first_argument in _COMMANDS else _COMMANDS:
        app.command(name)(_COMMANDS[name])
    app(prog_name="ltgrade")


def _options(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    if version:
        from importlib import metadata

        typer.echo(f"ltgrade {metadata.version('ltgrade')}")
        raise typer.Exit
