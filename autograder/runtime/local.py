"""Check answers that live in this process: in a student's kernel, under stock otter, or in the audit."""

from pathlib import Path

from .checker import Checker
from .observe import Namespace, reachable_names, respond
from .protocol import Definition, Request
from .records import Record


class LocalStudent:
    def __init__(self, namespace: Namespace) -> None:
        self._namespace = namespace

    def definition(self, question: str) -> Definition:
        return Definition(reachable_names(self._namespace, question))

    def respond(self, request: Request) -> str:
        return respond(self._namespace, request)


class _RecordFolder(dict[str, Record]):
    """Reads each record when it is first needed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __missing__(self, name: str) -> Record:
        self[name] = Record.from_text((self._folder / f"{name}.json").read_text(encoding="utf-8"))
        return self[name]


def local_checker(namespace: Namespace, records_folder: Path) -> Checker:
    return Checker(_RecordFolder(records_folder), LocalStudent(namespace))
