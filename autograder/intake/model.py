"""The data that intake hands on."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import msgspec

Upload = dict[str, bytes]
"""One student's files as they handed them in, by relative path. Their zips are still packed."""


class Refused(Exception):
    """A submission that gets no score. The cause is safe to show to its student."""

    def __init__(self, status: Literal["unreadable", "ambiguous"], cause: str) -> None:
        super().__init__(status, cause)
        self.status = status
        self.cause = cause

    def __str__(self) -> str:
        return self.cause


@dataclass(frozen=True, slots=True)
class Entry:
    """Something in a folder or a zip, not yet read."""

    name: str
    """A relative path with forward slashes, which cannot leave its folder."""
    kind: Literal["file", "folder", "link", "inaccessible"]
    size: int
    location: Path
    """The file itself, or the zip that holds it."""
    member: int | None = None
    """Its position in that zip."""


@dataclass(frozen=True, slots=True)
class Attempt:
    submitted_at: datetime | None
    files: tuple[Entry, ...]


@dataclass(frozen=True, slots=True)
class Submission:
    """One row of the gradebook. Whatever the download does not say is empty."""

    student: str
    """Unique in the download, and the same in a later download."""
    files: tuple[Entry, ...] = ()
    """The latest attempt, which is the one that counts."""
    name: str = ""
    lms_id: str = ""
    """Canvas's user id, Moodle's participant id, Brightspace's first number or Gradescope's SID."""
    username: str = ""
    email: str = ""
    group: str = ""
    """Where the download lists a group's members, each has a submission with the same files and group."""
    submitted_at: datetime | None = None
    """Without `tzinfo` where the download names no zone, as with Blackboard and Brightspace."""
    marked_late: bool = False
    earlier: tuple[Attempt, ...] = ()
    """Oldest first."""
    notes: tuple[str, ...] = ()
    """Remarks for this student's row, such as which attempt counts."""


@dataclass(frozen=True, slots=True)
class Download:
    submissions: list[Submission]
    """Sorted by student."""
    lms: str | None
    """One of "canvas", "moodle", "blackboard", "brightspace" and "gradescope"."""
    notes: list[str]
    """For staff: files that belong to nobody, and what the download does not say."""


class Cell(msgspec.Struct, frozen=True):
    kind: Literal["code", "markdown", "raw"]
    source: str
    number: int
    """From 1, counting cells of every kind from the top."""
    tags: tuple[str, ...] = ()
    metadata: dict[str, Any] = {}
    images: dict[str, str] = {}
    """Pictures pasted into a Markdown cell, as data URLs by attachment name."""


class Work(msgspec.Struct, frozen=True):
    """The notebook or script to grade."""

    file_name: str
    cells: list[Cell]
    files: dict[str, bytes] = {}
    """The student's helper modules and data, by their path from the notebook's folder."""
    notes: tuple[str, ...] = ()
    metadata: dict[str, Any] = {}
    """The notebook's own."""
    folder: str = ""
    """The notebook's folder within the submission, if its code reaches above that."""
    files_above: dict[str, bytes] = {}
    """What it may then reach, by path from the top of the submission."""
