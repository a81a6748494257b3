"""Read a handout into cells, and find its stubs and written questions."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import jupytext
from IPython.core.inputtransformer2 import TransformerManager

from autograder.course.location import Location, read_text

EXPERIMENT_TAG = "experiment"
DEFINITION = ast.FunctionDef | ast.ClassDef
_OTHER_PYTHON_FENCE = re.compile(r"^```(?:py|python3|ipython3?)\b", re.MULTILINE | re.IGNORECASE)
_WRITTEN_MARKER = re.compile(r"^<!-- *written: *(\S+?) *--> *$", re.MULTILINE)
_HEADING = re.compile(r"^#{1,6} +(.*)", re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    role: Literal["prose", "prompt", "code", "experiment"]
    source: str
    location: Location
    question: str = ""
    """The written question that a prompt asks."""

    def statements(self) -> list[ast.stmt]:
        """Parse the cell, with the line numbers of the handout's file."""
        python = TransformerManager().transform_cell(self.source)
        with self.location.running("this cell"):
            return ast.parse("\n" * (self.location.line - 1) + python, self.location.path).body


@dataclass(frozen=True)
class Handout:
    path: Path
    cells: list[Cell]

    @classmethod
    def read(cls, path: Path) -> "Handout":
        text = _OTHER_PYTHON_FENCE.sub("```python", read_text(path))
        with Location(path).running("reading the handout"):
            notebook = jupytext.reads(text, fmt="md:markdown" if path.suffix == ".md" else "ipynb")
        cells: list[Cell] = []
        position = 0
        for cell in notebook.cells:
            if source := cell.source.strip("\n"):
                position = max(text.find(source.splitlines()[0], position), position)
                cells += _cells(cell, source, Location(path, text.count("\n", 0, position) + 1))
                position = max(text.find(source.splitlines()[-1], position), position)
        return cls(path, cells)

    @property
    def title(self) -> str:
        headings = (_HEADING.search(cell.source) for cell in self.cells if cell.role == "prose")
        return next((heading[1].strip() for heading in headings if heading), self.path.stem)

    def code(self) -> list[tuple[Cell, ast.stmt]]:
        return [(cell, step) for cell in self.cells if cell.role == "code" for step in cell.statements()]

    def stubs(self) -> dict[str, tuple[Cell, ast.stmt]]:
        return {name: (cell, step) for cell, step in self.code() if (name := stub_name(step))}

    def prompts(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.role == "prompt"]


def _cells(cell: Any, source: str, location: Location) -> Iterator[Cell]:
    if cell.cell_type == "code":
        yield Cell(
            "experiment" if EXPERIMENT_TAG in cell.metadata.get("tags", []) else "code", source, location
        )
        return
    prose, *marked = _WRITTEN_MARKER.split(source)
    if prose.strip():
        yield Cell("prose", prose.strip(), location)
    for name, text in zip(marked[::2], marked[1::2], strict=True):
        place = Location(location.path, location.line + source[: source.index(text)].count("\n"), name)
        end = heading.start() if (heading := _HEADING.search(text)) else len(text)
        if not text[:end].strip():
            raise place.error(
                "no prompt follows this marker. Put the question under it, and any heading above it."
            )
        yield Cell("prompt", text[:end].strip(), place, name)
        if text[end:].strip():
            yield Cell("prose", text[end:].strip(), place)


def stub_name(statement: ast.stmt) -> str:
    """Return the name that a stub leaves for the student to define, or "" for any other statement."""
    match statement:
        case ast.FunctionDef(name=name, body=[*_, ast.Raise() as last]):
            return name if ast.unparse(last).startswith("raise NotImplementedError") else ""
        case ast.ClassDef(name=name, body=body):
            methods = [member for member in body if isinstance(member, ast.FunctionDef) and stub_name(member)]
            return name if any("@abstractmethod" not in ast.unparse(method) for method in methods) else ""
        case ast.Assign([ast.Name(name)], ast.Constant(value)) | ast.AnnAssign(
            ast.Name(name), _, ast.Constant(value)
        ):
            return name if value is ... else ""
    return ""


def first_line(statement: ast.stmt) -> int:
    decorators = statement.decorator_list if isinstance(statement, DEFINITION) else []
    return (decorators[0] if decorators else statement).lineno


def bound_names(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.FunctionDef() | ast.ClassDef():
            return {statement.name}
        case ast.Import() | ast.ImportFrom():
            return {alias.asname or alias.name.partition(".")[0] for alias in statement.names}
        case ast.Assign() | ast.AnnAssign():
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            return {node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)}
    return set()
