"""The commands of the course server: `invite` and `serve`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.workflows.serving.counter import Counter

TermFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder that holds term.toml.")]


def _people(metavar: str, text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar=metavar, help=f"{text} Repeatable.")
    return option


def invite(
    folder: TermFolder,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The CSV of links. Those in it that still work stay.")
    ] = None,
    staff: Annotated[
        list[str] | None, _people("NAME", 'Invite a marker, as Sam or "Sam <sam@example.edu>".')
    ] = None,
    instructor: Annotated[list[str] | None, _people("NAME", "Invite an instructor.")] = None,
    reissue: Annotated[
        list[str] | None, _people("WHO", "Replace a link, ending that person's sessions and tokens.")
    ] = None,
    revoke: Annotated[list[str] | None, _people("WHO", "Shut someone out until --reissue.")] = None,
) -> None:
    """Write a sign-in link for each student who has none, or else for the people named.

    Example: ltgrade invite grades --out links.csv
    """
    from autograder.cli.summary import say, warn
    from autograder.gradebook.served.accounts import Role
    from autograder.gradebook.served.database import ServerDatabase
    from autograder.gradebook.term_file import read_term
    from autograder.workflows.inviting import Invitations

    roles: dict[str, Role] = dict.fromkeys(staff or (), "marker")
    roles |= dict.fromkeys(instructor or (), "instructor")
    if not out and (roles or reissue or not revoke):
        raise UserError("Give --out FILE for the links. They cannot be shown later.")
    term = read_term(folder)
    # If the file cannot be written, nothing has changed.
    with ServerDatabase.open(folder) as database, database.writing():
        invitations = Invitations(term, database)
        lines = [f"{invitations.revoke(who).name} can no longer sign in." for who in revoke or ()]
        new = [] if roles or reissue or revoke else invitations.students()
        for name, role in roles.items():
            if invitation := invitations.staff(name, role):
                new.append(invitation)
            else:
                lines.append(f"{name} keeps the link that they have, as {role}.")
        new += [invitations.reissue(who) for who in dict.fromkeys(reissue or ())]
        kept = invitations.write(out, new) if out else 0
    for line in lines:
        say(line)
    if new:
        after = f", after the {kept:,} that it had" * bool(kept)
        say(f"Wrote {len(new):,} new link{'s' * (len(new) > 1)} to {out}{after}. Each is private.")
    elif out:
        say("Nobody needs a new link, and the old ones still work. For a lost one, give --reissue WHO.")
    if new and not term.url:
        warn(f"{term.path} has no url, so the links lead to {invitations.address}, on this machine alone.")
        warn("Once you have set one, the same command rewrites them.")


def serve(
    folder: TermFolder,
    port: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=65535, help="0 picks a free one. Default: 8000.")
    ] = None,
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="Where to listen. A public one needs --proxy."),
    ] = "127.0.0.1",
    proxy: Annotated[
        str, typer.Option(metavar="ADDRESS", help="The machine that adds TLS, if it is not this one.")
    ] = "",
) -> None:
    """Serve a term: students hand in and hear back, and staff mark, in a browser.

    Example: ltgrade serve grades --port 8000
    """
    _require_confinement()
    _run_server(folder, host, port, proxy)


def serve_demo(out: Path, assignment: str, students: int) -> None:
    from autograder.cli.summary import say
    from autograder.workflows.served_demo import ServedDemo

    _require_confinement()
    demo = ServedDemo(out, assignment, students, say)
    _run_server(demo.folder, port=0, greeting=demo.open)


def _run_server(
    folder: Path,
    host: str = "127.0.0.1",
    port: int | None = None,
    proxy: str = "",
    greeting: "Callable[[Counter, str], list[str]]" = lambda *_: [],
) -> None:
    """`greeting` gives more lines to print, from the server's address."""
    import logging
    import sys

    from autograder.cli.summary import say, warn
    from autograder.gradebook.term_books import unlisted_folders
    from autograder.gradebook.term_file import read_term
    from autograder.web.server.app import create_app
    from autograder.web.server.listener import Listener, stop_signal
    from autograder.web.server.openid import client_secret
    from autograder.workflows.inviting import enrolment_of
    from autograder.workflows.serving.counter import Counter

    term = read_term(folder)
    enrolment_of(term)
    for path in unlisted_folders(term):  # No refusal, which would keep a class from handing in.
        warn(f"{path} has grades and is not served. Add it to {term.path}, or correct its name there.")
    if term.openid:
        client_secret()
    listener, stop = Listener(term, host, port, proxy), stop_signal()
    logging.basicConfig(format="%(message)s")
    with Counter(folder) as counter:
        app = create_app(counter)
        public = f", for {term.url}" * (term.url not in ("", listener.address))
        say(f"Serving {term.title} at {listener.address}{public}")
        for line in (*greeting(counter, listener.address), "Press Ctrl-C to stop."):
            say(line)
        sys.stdout.flush()
        listener.serve(app, stop)
    say("Stopped. Any work still in the queue is graded at the next start.")


def _require_confinement() -> None:
    from autograder.sandbox import can_confine

    if not can_confine():
        raise UserError(
            "This machine cannot confine students' code, and the server never runs it unconfined. "
            "Use Linux 5.13 or later, with Landlock."
        )
