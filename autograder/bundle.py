"""An `autograder.zip`: all that grading knows about an assignment."""

import hashlib
import io
import zipfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import msgspec

from autograder.errors import UserError

FORMAT_VERSION = 1
MANIFEST_NAME = "ltgrade.json"


class Question(msgspec.Struct, frozen=True):
    name: str
    kind: Literal["function", "value", "written", "otter"]
    """A function or a variable of this name, a written answer, or a test from a plain otter bundle."""
    points: float
    cpu_seconds: float | None = None
    """The author's time limit, where the default is too tight."""
    prompt: str = ""
    rubric: tuple[str, ...] = ()
    model_answer: str = ""
    """Markdown, for written questions, like `prompt` and `rubric`."""


class HandoutCell(msgspec.Struct, frozen=True):
    """A cell of the student's notebook as it was handed out."""

    role: Literal["prose", "prompt", "placeholder", "given", "stub", "skipped"]
    """A written question is a `prompt` and then a `placeholder`; `skipped` code is not run in grading."""
    source: str
    questions: tuple[str, ...] = ()

    @property
    def is_code(self) -> bool:
        return self.role in ("given", "stub", "skipped")


class Manifest(msgspec.Struct, frozen=True):
    format: int
    assignment: str
    title: str
    questions: tuple[Question, ...]
    cells: tuple[HandoutCell, ...] = ()
    personal: bool = False
    """Whether students type a `student_id` to get their own numbers."""


@dataclass(frozen=True)
class Bundle:
    files: dict[str, bytes]
    manifest: Manifest

    @classmethod
    def load(cls, path: Path) -> "Bundle":
        try:
            return cls.from_bytes(path.read_bytes())
        except OSError as error:
            raise UserError(f"Cannot read the bundle {path}: {error.strerror}.") from error
        except (zipfile.BadZipFile, msgspec.DecodeError) as error:
            raise UserError(f"{path} is not an autograder.zip: {error}.") from error

    @classmethod
    def from_bytes(cls, data: bytes) -> "Bundle":
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return cls.from_files({n: archive.read(n) for n in archive.namelist() if not n.endswith("/")})

    @classmethod
    def from_files(cls, files: dict[str, bytes]) -> "Bundle":
        if MANIFEST_NAME not in files:
            raise UserError("This zip is not a bundle. Pass the autograder.zip that `ltgrade build` wrote.")
        manifest = msgspec.json.decode(files[MANIFEST_NAME], type=Manifest)
        if manifest.format > FORMAT_VERSION:
            raise UserError(f"This bundle has format {manifest.format}. Upgrade ltgrade to read it.")
        return cls(files, manifest)

    @cached_property
    def support_files(self) -> dict[str, bytes]:
        """The data files that sit beside the student's notebook."""
        return {n.removeprefix("files/"): data for n, data in self.files.items() if n.startswith("files/")}

    @cached_property
    def digest(self) -> str:
        """Changes whenever a score could."""
        graded = {n: data for n, data in self.files.items() if n.startswith(("tests/", "files/"))}
        content = (graded, self.files["otter_config.json"], self.manifest)
        return hashlib.sha256(msgspec.msgpack.encode(content, order="sorted")).hexdigest()

    def test_source(self, question: str) -> str:
        return self.files[f"tests/{question}.py"].decode()

    def record_text(self, question: str) -> str:
        return self.files[f"tests/lib/records/{question}.json"].decode()
