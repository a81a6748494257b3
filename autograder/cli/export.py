"""`ltgrade export`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli import options
from autograder.errors import UserError


class Format(StrEnum):
    CANVAS = "canvas"
    MOODLE = "moodle"
    MOODLE_WORKSHEET = "moodle-worksheet"
    MOODLE_GRADEBOOK = "moodle-gradebook"
    BRIGHTSPACE = "brightspace"
    OTTER = "otter"


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `grade --out` wrote.")],
    format_name: Annotated[
        Format,
        typer.Option(
            "--format", case_sensitive=False, help="`moodle` picks whichever of its two routes fits."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to upload.")],
    column: Annotated[str, typer.Option(metavar="NAME", help="The assignment's name in the LMS.")] = "",
    out_of: Annotated[
        float | None, typer.Option(metavar="POINTS", help="Scale grades to this maximum.")
    ] = None,
    missing_as_zero: Annotated[
        bool, typer.Option("--missing-as-zero", help="Give 0 to those on the roster who handed in nothing.")
    ] = False,
    roster: options.Roster = None,
    late_policy: options.LatePolicy = None,
    extensions: options.Extensions = None,
) -> None:
    """Write the file to upload to your LMS. Grades that are not final are left out, never sent as 0.

    Example: ltgrade export grades/hw03 --format canvas --out upload.csv
    """
    from autograder.cli.publish import GRADES, publish
    from autograder.cli.summary import print_left_out, print_moves, print_remarks, say
    from autograder.gradebook import Gradebook
    from autograder.gradebook.exports import Export
    from autograder.gradebook.files import replace_file
    from autograder.gradebook.regrading import moves
    from autograder.gradebook.rules import Rules, remarks

    if out_of is not None and not 0 < out_of <= 10**6:
        raise UserError(f"--out-of must be a positive number of points, not {out_of:g}.")
    rules = Rules.read(roster, late_policy, extensions)
    with Gradebook.open(folder) as book:
        sources = [Path(source.path) for source in (book.setup.sources | rules.sources).values()]
        in_use = {path.resolve() for path in [*sources, folder / GRADES]}
        if out.resolve() in in_use or (out.exists() and out.suffix.lower() != ".csv"):
            raise UserError(f"Exporting would overwrite {out}. Give the upload a name of its own.")
        before = book.rows() if rules.fields else []
        rules.apply(book)
        rows = publish(book, report=False)
        upload = Export(book.setup, rows, column, out_of, missing_as_zero)
        content = upload.content(format_name)
        out.parent.mkdir(parents=True, exist_ok=True)
        replace_file(out, content)
        say(f"Wrote {upload.count} of {len(rows)} grades to {out}")
        print_moves(list(moves(before, rows, {})), "moved")
        print_left_out(upload.left_out)
        print_remarks([*upload.remarks, *remarks(book, rows)])
