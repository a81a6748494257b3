"""Writing many feedback pages: on this machine's cores or on a cluster's, and beside other work."""

import threading
from collections.abc import Callable, Collection, Generator, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from autograder.engine.pool import cores, map_unordered
from autograder.gradebook import Gradebook, Row
from autograder.gradebook.files import replace_file
from autograder.gradebook.schema import digest_of
from autograder.model import Manifest
from autograder.pages.feedback import DETAILS_FOLLOW, Stored, page_from
from autograder.pages.rendering import LIBRARIES

PAGES_AT_ONCE = 20
PAGES_WORTH_A_PROCESS = 30

KeepPace = Callable[[float], object]
"""Other work calls it often with the share of itself that is done, and the pages then catch up with that."""
Digests = dict[str, str]
"""Of what was written, by the file's name."""


@dataclass(frozen=True)
class _Sheaf:
    """All that some pages are made from, since whoever renders them may have no gradebook and no disk."""

    manifest: Manifest
    reveal_hidden: bool
    pages: list[tuple[Row, Stored]]


def write_feedback(
    book: Gradebook,
    folder: Path,
    students: Iterable[str] | None = None,
    reveal_hidden: bool = False,
    *,
    same_details: Collection[str] = (),
    scheduler: str | None = None,
    beside: Callable[[KeepPace], object] = lambda _: None,
    notify: Callable[[str], object] = lambda _: None,
) -> Digests:
    """Write the pages of `students`, or of everyone who has work or a grade, and do the work `beside` them.

    Only with `reveal_hidden` do they show failing hidden cases, rubrics and model answers. Those with the
    `same_details` have a page already, and it is right from the table of scores down.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with book.snapshot():
        manifest, rows = book.manifest_as_marked(), book.rows()
    wanted = None if students is None else set(students)
    due = [row for row in rows if row.page and (wanted is None or row.student in wanted)]
    written: Digests = {}

    def read(rows: list[Row]) -> _Sheaf:
        with book.snapshot():
            pages = [(row, Stored.of(book, row, only_top=row.student in same_details)) for row in rows]
        return _Sheaf(manifest, reveal_hidden, pages)

    def write(sheaf: _Sheaf) -> Digests:
        return _saved(folder, _rendered(sheaf))

    def write_or_leave(sheaf: _Sheaf) -> Digests:
        with suppress(Exception):  # It is done again below, where the error reaches the user.
            return write(sheaf)
        return {}

    def sheaves() -> Generator[tuple[str, _Sheaf], None, None]:
        left = [row for row in due if row.page not in written]
        return (("", read(left[at : at + PAGES_AT_ONCE])) for at in range(0, len(left), PAGES_AT_ONCE))

    def write_here() -> None:
        for _, sheaf in sheaves():
            written.update(write(sheaf))

    def write_elsewhere(finished: Generator[Digests, None, None], jobs: int) -> None:
        def keep_pace(share: float) -> None:
            # The last few are left running while the other work finishes.
            while len(written) <= share * max(len(due) - (jobs + 1) * PAGES_AT_ONCE, 1):
                if (more := next(finished, None)) is None:
                    return
                written.update(more)

        with closing(finished):
            beside(keep_pace)
            for more in finished:
                written.update(more)

    jobs = min(cores(), len(due) // PAGES_WORTH_A_PROCESS)
    if scheduler and due and find_spec("distributed"):
        from autograder.engine.cluster import map_on_cluster

        rendered = map_on_cluster(scheduler, _rendered, sheaves(), LIBRARIES, notify)
        write_elsewhere((_saved(folder, pages) for pages in rendered), 1)
    # A fork would inherit the locks of other threads. It must not use the database either, so we read for it.
    elif jobs > 1 and threading.active_count() == 1:
        written.update(write(read(due[:1])))  # So that what a page needs is loaded once, and not by each.
        write_elsewhere((each for _, each in map_unordered(write_or_leave, sheaves(), jobs, Digests())), jobs)
    else:
        write_here()
        beside(lambda _: None)
    write_here()  # Whatever was lost elsewhere.
    return written


def _rendered(sheaf: _Sheaf) -> dict[str, bytes]:
    return {row.page: page_from(sheaf.manifest, row, sheaf.reveal_hidden, own) for row, own in sheaf.pages}


def _saved(folder: Path, pages: dict[str, bytes]) -> Digests:
    digests = {}
    for name, page in pages.items():
        top, mark, details = page.partition(DETAILS_FOLLOW)
        if not details:
            details = (folder / name).read_bytes().partition(mark)[2]
        replace_file(folder / name, whole := top + mark + details)
        digests[name] = digest_of(whole)
    return digests
