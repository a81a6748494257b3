"""Options that `grade` and `export` share."""

from pathlib import Path
from typing import Annotated

import typer

Roster = Annotated[
    Path | None,
    typer.Option(metavar="CSV", help="The class list, from the LMS or a spreadsheet. Remembered."),
]
LatePolicy = Annotated[
    Path | None,
    typer.Option(metavar="TOML", help="Due date, time zone, grace period, penalty and cap. Remembered."),
]
Extensions = Annotated[
    Path | None,
    typer.Option(metavar="CSV", help="Extensions, excusals and submission times. Remembered."),
]
