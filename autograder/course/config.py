"""A course folder and its `course.toml`."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from autograder.course.location import Location, read_text, suggestion
from autograder.errors import UserError

CONFIG_NAME = "course.toml"
_KEYS = ("seed", "title")
_HANDOUT_SUFFIXES = (".md", ".ipynb")


@dataclass(frozen=True)
class Course:
    root: Path
    seed: str
    title: str = ""

    @classmethod
    def find(cls, start: Path) -> "Course":
        start = start.resolve()
        for folder in (start, *start.parents):
            if (folder / CONFIG_NAME).is_file():
                return cls(folder, **_read_settings(folder / CONFIG_NAME))
        raise UserError(f"No {CONFIG_NAME} in {start} or above it. Start a course with `ltgrade init DIR`.")

    def assignment_ids(self) -> list[str]:
        handouts = [path for path in self.root.glob("assignments/[!.]*") if path.suffix in _HANDOUT_SUFFIXES]
        return sorted({path.stem for path in handouts} - {"README"})

    def select(self, requested: list[str] | None) -> list[str]:
        if not requested and not self.assignment_ids():
            raise UserError("This course has no assignments yet. Add one with `ltgrade new ID`.")
        # A shell's tab completion gives assignments/ID.md.
        names = [Path(name).name.removesuffix(".md").removesuffix(".ipynb") for name in requested or []]
        return list(dict.fromkeys(names)) or self.assignment_ids()

    def handout_path(self, assignment: str) -> Path:
        if assignment not in (known := self.assignment_ids()):
            advice = suggestion(assignment, known) or f" The course has: {', '.join(known) or 'none yet'}."
            raise UserError(f"There is no assignments/{assignment}.md.{advice}")
        paths = [self.root / "assignments" / (assignment + suffix) for suffix in _HANDOUT_SUFFIXES]
        if all(path.exists() for path in paths):
            raise Location(paths[1]).error(
                f"{paths[0].name} is a handout of the same name. Keep one of the two."
            )
        return next(path for path in paths if path.exists())

    def data_files(self, assignment: str) -> dict[str, bytes]:
        """Return the files in assignments/ID/, which students get beside their notebook."""
        folder = self.root / "assignments" / assignment
        paths = {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}
        return {
            name.as_posix(): path.read_bytes()
            for name, path in paths.items()
            if not any(part.startswith((".", "__pycache__")) for part in name.parts)
        }


def shipped_course() -> Course:
    """Return the course that comes with ltgrade: inside an installed package, or else the checkout."""
    return Course.find(Path(__file__).parent.parent / "shipped")


def _read_settings(path: Path) -> dict[str, str]:
    text = read_text(path)
    try:
        settings = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        advice = 'Write each setting as key = "value", with straight quotes.'
        raise Location(path, int(line[1]) if line else 1).error(f"{error}. {advice}") from error
    for key, value in settings.items():
        lines = enumerate(text.splitlines(), 1)
        place = Location(path, next((n for n, line in lines if line.lstrip(" \t[\"'").startswith(key)), 1))
        if key not in _KEYS:
            advice = suggestion(key.lower(), _KEYS) or f" The keys are {' and '.join(_KEYS)}."
            raise place.error(f"unknown key `{key}`.{advice}")
        if not isinstance(value, str | int) or isinstance(value, bool):
            raise place.error(f"`{key}` should be text in quotes.")
    if not str(settings.get("seed", "")).strip():
        raise Location(path).error('there is no seed. Add a line such as seed = "any long secret text".')
    return {key: str(value).strip() for key, value in settings.items()}
