"""A bundle that `ltgrade build` wrote."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from autograder.engine.bundle import Bundle, Grade
from autograder.engine.libraries import scipy_parts_in, to_preload
from autograder.engine.needs import Needs, parse_requirement
from autograder.engine.settings import Settings
from autograder.errors import UserError
from autograder.model import Manifest, Work
from autograder.packages import module_of
from autograder.runtime.source import modules_imported_in

if TYPE_CHECKING:
    from autograder.runtime.records import Record
    from autograder.sandbox import Worker

FORMAT_VERSION = 2
MANIFEST_NAME = "ltgrade.json"
LIBRARIES_NAME = "libraries.txt"
RECORDS = "tests/lib/records/"
ANSWER_FILES = "tests/lib/starters/"
"""The modules with stubs in them. Otter would copy anything in files/ over a student's own."""


class NativeBundle(Bundle):
    kernel = "autograder.formats.native.kernel"

    def __init__(self, files: dict[str, bytes], zip_name: str = "") -> None:
        super().__init__(files)
        self.manifest = msgspec.json.decode(files[MANIFEST_NAME], type=Manifest)
        if self.manifest.format > FORMAT_VERSION:
            raise UserError(f"This bundle has format {self.manifest.format}. Upgrade ltgrade to read it.")

    @cached_property
    def support_files(self) -> dict[str, bytes]:
        starters = {
            n.removeprefix(ANSWER_FILES): d for n, d in self.files.items() if n.startswith(ANSWER_FILES)
        }
        return super().support_files | starters

    def needs(self, samples: Iterable[Work], earlier: Collection[str] = ()) -> Needs:
        recorded = self.files.get(LIBRARIES_NAME)
        lines = (
            self._libraries_of_format_1()
            if recorded is None
            else recorded.decode(errors="replace").splitlines()
        )
        parsed = {line: parse_requirement(line) for line in lines if line.strip()}
        return Needs(tuple(filter(None, parsed.values())), tuple(line for line in parsed if not parsed[line]))

    def _libraries_of_format_1(self) -> list[str]:
        """Its one list pins all that Gradescope needs, so take those that are imported, at any version."""
        starters = [
            data.decode(errors="replace") for n, data in self.support_files.items() if n.endswith(".py")
        ]
        imported = modules_imported_in(
            "\n".join([*(c.source for c in self.manifest.cells if c.is_code), *starters])
        )
        pins = self.files.get("requirements.txt", b"").decode(errors="replace").split()
        return [name for pin in pins if module_of(name := pin.partition("==")[0]) in imported]

    def libraries(self, samples: list[Work]) -> list[str]:
        given = "\n".join(cell.source for cell in self.manifest.cells if cell.role in ("given", "stub"))
        habits = modules_imported_in("\n".join(work.code for work in samples))
        ours = (
            data for name, data in self.files.items() if name.startswith((RECORDS, ANSWER_FILES, "files/"))
        )
        code = "\n".join(data.decode(errors="replace") for data in ours if b"scipy" in data)
        return to_preload(
            habits, self.support_files, trusted=modules_imported_in(given) | scipy_parts_in(code)
        )

    def grader(self, worker: "Worker", settings: Settings) -> Grade:
        from autograder.formats.native.grader import NativeGrader

        return NativeGrader(self.manifest, self._checks, self.support_files, worker, settings).grade

    def refuse_unreadable_checks(self) -> None:
        _ = self._checks

    @property
    def personal_questions(self) -> frozenset[str]:
        values = [q.name for q in self.manifest.questions if q.kind == "value" and self.manifest.personal]
        return frozenset(name for name in values if self._checks[name][0].personal)

    @cached_property
    def _checks(self) -> dict[str, tuple["Record", str]]:
        return {q.name: self._record_and_test(q.name) for q in self.manifest.questions if q.kind != "written"}

    def _record_and_test(self, name: str) -> tuple["Record", str]:
        from autograder.runtime.records import Record

        test = f"tests/{name}.py"
        try:
            if absent := [each for each in (f"{RECORDS}{name}.json", test) if each not in self.files]:
                raise LookupError(f"the bundle lacks {absent[0]}")
            return Record.from_text(self.record_text(name)), self.files[test].decode()
        except (ValueError, TypeError, LookupError) as error:
            raise UserError(
                f"Cannot read the checks of {name}: {str(error).removesuffix('.')}. "
                "Grade with the ltgrade that built the bundle, or build it again."
            ) from error

    def record_text(self, question: str) -> str:
        return self.files[f"{RECORDS}{question}.json"].decode()
