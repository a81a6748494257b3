"""The `ltgrade` command. This file imports next to nothing, so that the sandbox can start first."""

import gc
import os
import sys
from contextlib import AbstractContextManager, nullcontext
from itertools import pairwise
from pathlib import Path

from autograder.errors import UserError
from autograder.secret_variables import CANVAS_TOKEN, OPENID_SECRET, withdraw


def main() -> None:
    withdraw(CANVAS_TOKEN)
    withdraw(OPENID_SECRET)
    gc.set_threshold(50_000, 100)  # Commands make many objects and few cycles, so the default wastes time.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # Or typer has every package searched for them.
    try:
        with _sandbox_ahead(sys.argv[1:]):
            from autograder.cli.commands import run

            run("".join(sys.argv[1:2]))
    except (UserError, OSError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}."
        from autograder.cli.summary import warn

        for line in f"error: {message}".split("\n"):
            warn(line)
        sys.exit(1)
    except KeyboardInterrupt:  # Before typer could answer for it.
        sys.exit(130)
    finally:
        gc.freeze()  # Or Python's exit spends up to half a second taking the libraries apart.


def _sandbox_ahead(arguments: list[str]) -> AbstractContextManager[None]:
    """Its warm-up is most of a short run, so start it if this looks like one with work to grade here.

    A wrong guess costs only time. A rerun may have nothing to grade, so it waits to see.
    """
    out = dict(pairwise(arguments)).get("--out")
    if arguments[:1] != ["grade"] or not out or {"--help", "--scheduler"} & {*arguments}:
        return nullcontext()
    if "--force" not in arguments and any(Path(out).glob("*")):
        return nullcontext()
    from autograder.engine.libraries import ALWAYS_PRELOADED
    from autograder.sandbox import head_start

    return head_start(ALWAYS_PRELOADED, confined="--no-sandbox" not in arguments)
