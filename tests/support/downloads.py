"""Build notebooks, zips and LMS downloads. A download is a dict from path to bytes until it is saved."""

import io
import json
import zipfile
from dataclasses import dataclass
from datetime import datetime


@dataclass
class Handin:
    """One attempt by a simulated student. Two with the same number are the same student's."""

    name: str
    number: int
    files: dict[str, bytes]
    time: datetime = datetime(2026, 9, 20, 22, 35)
    late: bool = False

    @property
    def username(self):
        return f"u{self.number}"

    @property
    def email(self):
        return f"{self.username}@example.edu"


def code(source, **metadata):
    return {
        "cell_type": "code",
        "source": source,
        "metadata": metadata,
        "outputs": [],
        "execution_count": None,
    }


def markdown(source, **metadata):
    return {"cell_type": "markdown", "source": source, "metadata": metadata}


def notebook(cells, **metadata):
    content = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(content, indent=1, ensure_ascii=False).encode()


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    """A key may be a `ZipInfo`, for links and other odd members."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def save(files, path):
    """Write a zip if the path ends in .zip, and otherwise a folder."""
    for name, data in ({"": zipped(files)} if path.suffix == ".zip" else files).items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(data)
    return path


def canvas(handins):
    download = {}
    for handin in handins:
        *first, last = handin.name.lower().split()
        owner = "".join(filter(str.isalnum, last + "".join(first))) + "_LATE" * handin.late
        for name, data in handin.files.items():
            download[f"{owner}_{handin.number}_{74_575_800 + len(download)}_{name}"] = data
    return download


def moodle(handins, separator="/"):
    """The separator is "_" for the flat form, and "_/" for folders with a trailing underscore."""
    return {
        f"{handin.name}_{handin.number}_assignsubmission_file{separator}{name}": data
        for handin in handins
        for name, data in handin.files.items()
    }


def blackboard(handins, assignment="Homework 3"):
    download = {}
    for handin in handins:
        prefix = f"{assignment}_{handin.username}_attempt_{handin.time:%Y-%m-%d-%H-%M-%S}"
        listing = "".join(
            f"\tOriginal filename: {name}\n\tFilename: {prefix}_{name}\n\n" for name in handin.files
        )
        download[f"{prefix}.txt"] = (
            f"Name: {handin.name} ({handin.username})\nAssignment: {assignment}\n"
            f"Date Submitted: {handin.time:%d %B %Y %H:%M:%S}\nCurrent Mark: Needs Marking\n\n"
            f"Submission Field:\nNone.\n\nComments:\nNone.\n\nFiles:\n{listing}"
        ).encode()
        download |= {f"{prefix}_{name}": data for name, data in handin.files.items()}
    return download


def brightspace(handins, separator="/"):
    """The separator is " - " for the flat form."""
    download = {"index.html": b"<html>Comments</html>"}
    for handin in handins:
        time = handin.time
        stamp = f"{time:%b} {time.day}, {time.year} {time.hour % 12 or 12}{time:%M %p}"
        folder = f"{handin.number}-29393 - {handin.name} - {stamp}"
        download |= {f"{folder}{separator}{name}": data for name, data in handin.files.items()}
    return download


def gradescope(handins):
    """Times are in UTC. A list of handins is a group, which shares the first one's files."""
    download, index = {}, "---\n"
    for position, entry in enumerate(handins, 9001):
        members = entry if isinstance(entry, list) else [entry]
        index += f"submission_{position}:\n  :submitters:\n"
        for member in members:
            index += f"  - :name: {json.dumps(member.name)}\n"
            index += f"    :sid: '{member.number}'\n    :email: {member.email}\n"
        index += f"  :created_at: {members[0].time:%Y-%m-%d %H:%M:%S}.000000000 Z\n  :score: 0.0\n"
        download |= {f"submission_{position}/{name}": data for name, data in members[0].files.items()}
    download["submission_metadata.yml"] = index.encode()
    return {f"assignment_4242_export/{name}": data for name, data in download.items()}
