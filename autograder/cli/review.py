"""`ltgrade review`"""

from pathlib import Path
from typing import Annotated

import typer


def review(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `grade --out` wrote.")],
    marker: Annotated[
        str, typer.Option(help="The name recorded with your marks [default: your login].")
    ] = "",
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; 0 picks a free one.")
    ] = 0,
) -> None:
    """Serve the review desk, to mark written answers and override scores.

    Example: ltgrade review graded --marker Sam
    """
    import logging
    import secrets
    import signal
    from functools import partial

    from werkzeug.serving import make_server

    from autograder.cli.publish import publish
    from autograder.gradebook.database import login_name
    from autograder.gradebook.store import Gradebook
    from autograder.web.desk import create_desk

    with Gradebook.open(folder) as book:
        token = secrets.token_urlsafe(24)
        desk = create_desk(book, token, marker.strip() or login_name(), partial(publish, book))
        server = make_server("127.0.0.1", port, desk, threaded=True)
        logging.getLogger("werkzeug").setLevel(logging.WARNING)
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        print(f"Review desk for {book.manifest.assignment}: http://127.0.0.1:{server.server_port}/{token}/")
        print("Each mark is saved at once. Press Ctrl-C when you have finished.", flush=True)
        server.serve_forever()
        publish(book)
    print(f"\nUpdated grades.csv, feedback/ and report.html in {folder}.")
