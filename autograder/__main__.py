"""The `ltgrade` program, which owns its process."""

import atexit
import os
import sys
from contextlib import suppress

from autograder.cli import main


def run() -> None:
    """A good `grade` or `build` has written and closed everything, so it skips Python's slow teardown."""
    is_finished = False

    @atexit.register  # First, so that it runs after every other handler.
    def leave() -> None:
        if is_finished:
            with suppress(OSError, ValueError, AttributeError):  # Python's own exit answers for the streams.
                sys.stdout.flush()
                sys.stderr.flush()
                os._exit(0)

    try:
        main()
    except SystemExit as end:
        is_finished = not end.code and sys.argv[1:2] in (["grade"], ["build"])
        raise


if __name__ == "__main__":
    run()
