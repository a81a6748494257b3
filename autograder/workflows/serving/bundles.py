"""Changing a served assignment's bundle. Each that is uploaded or replaced is kept in its `bundles/`."""

import hashlib
import re
import tempfile
import zipfile
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from autograder.errors import UserError
from autograder.formats import load_bundle
from autograder.formats.imported import MOST_BYTES
from autograder.gradebook.files import replace_file
from autograder.gradebook.term_books import Part
from autograder.gradebook.term_edits import name_bundle
from autograder.workflows import safeguards
from autograder.workflows.serving.counter import Counter
from autograder.workflows.serving.regrades import Remedies
from autograder.workflows.serving.staff_actions import record
from autograder.workflows.serving.warm_grader import bundle_of

FOLDER = "bundles"
_NAME = re.compile(r"\d{4}-\d\d-\d\d-\d{6}-[0-9a-f]{12}\.zip")


def kept_bundles(part: Part) -> list[Path]:
    """The latest first."""
    found = (part.assignment.folder / FOLDER).glob("*.zip")
    return sorted((path for path in found if _NAME.fullmatch(path.name)), reverse=True)


def regrade_with(counter: Counter, part: Part, content: bytes | None, remedies: Remedies, who: str) -> bool:
    """With no `content`, the bundle is the one that `term.toml` names. Returns whether a regrade began."""
    name = part.assignment.id
    if (running := counter.regrading(name)) and running.is_running:
        raise UserError("A regrade is under way. Wait until it has finished.")
    if content is None:
        _refuse_if_unfit(part, bundle_of(part.assignment))
    else:
        _replace(counter, part, content, who)
    if not counter.latest(name):
        return False
    changes = [f", with {each}" for each in remedies.packages] + [
        f", without {each}" for each in remedies.without
    ]
    record(counter, name, who, f"started a regrade{''.join(changes)}")
    counter.regrade(name, remedies)
    return True


def _replace(counter: Counter, part: Part, content: bytes, who: str) -> None:
    with tempfile.TemporaryDirectory(prefix="ltgrade-") as scratch:
        (offered := Path(scratch) / "autograder.zip").write_bytes(content)
        try:
            _refuse_if_unfit(part, offered)
        except UserError as error:
            raise UserError(str(error).replace(str(offered), "That file")) from error
    old = part.assignment.bundle
    was = f", in place of {_keep(part, old.read_bytes()).name}" if old and old.is_file() else ""
    name_bundle(counter.books.term, part.assignment.id, new := _keep(part, content))
    record(counter, part.assignment.id, who, f"set the bundle to {new.name}{was}")


def _refuse_if_unfit(part: Part, path: Path) -> None:
    # `load_bundle` puts these faults into words.
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
            raise UserError(f"{path} unpacks to more than 1 GiB. Leave out the large data files.")
    bundle = load_bundle(path)
    bundle.refuse_unreadable_checks()
    if part.book and (cause := safeguards.why_anothers(part.book, bundle, Path(part.assignment.id))):
        raise UserError(f"{cause}. Nothing was changed. Choose this assignment's autograder.zip.")


def _keep(part: Part, content: bytes) -> Path:
    ending = f"-{hashlib.sha256(content).hexdigest()[:12]}.zip"
    if known := next((path for path in kept_bundles(part) if path.name.endswith(ending)), None):
        return known
    folder = part.assignment.folder / FOLDER
    for each in (folder.parent, folder):
        each.mkdir(mode=0o700, exist_ok=True)  # It holds hidden cases.
    replace_file(path := folder / f"{datetime.now(UTC):%Y-%m-%d-%H%M%S}{ending}", content)
    return path
