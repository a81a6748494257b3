"""Load an assignment's three files, and check that they describe the same questions."""

import ast
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import Mock, patch

from autograder.course.authoring import Assignment, Question
from autograder.course.config import Course
from autograder.course.handout import DEFINITION, Cell, Handout, bound_names
from autograder.course.location import Location, read_text, suggestion
from autograder.course.portable import Sources, Statement, statements_of

_PACKAGE = "ltgrade_assignment"
_SHORTEST_RECOGNISABLE_ANSWER = 30


@dataclass(frozen=True)
class LoadedAssignment:
    id: str
    course: Course
    handout: Handout
    checks: Assignment
    answers: dict[str, Any]
    sources: Sources
    stubs: dict[str, tuple[Cell, ast.stmt]]
    data_files: dict[str, bytes]

    @property
    def questions(self) -> list[Question]:
        """The autograded questions, in the handout's order."""
        return [self.checks.questions[name] for name in self.stubs]

    def model(self, name: str) -> Statement:
        statement = self.sources.binding("answers", name)
        assert statement
        return statement

    def is_personal(self, question: Question) -> bool:
        return question.is_variable and isinstance(self.model(question.name).node, ast.FunctionDef)

    def given_namespace(self) -> dict[str, Any]:
        """Return the globals of the notebook as handed out."""
        return _run_handout(self.handout, {"__name__": "notebook"})


@contextmanager
def load_assignment(course: Course, assignment: str) -> Iterator[LoadedAssignment]:
    """Within the block, the working folder holds the assignment's data files, as a student's does."""
    handout = Handout.read(course.handout_path(assignment))
    data_files = course.data_files(assignment)
    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        patch.object(sys, "path", [folder, *sys.path]),
    ):
        for name, content in data_files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
        try:
            yield _load(course, assignment, handout, data_files)
        finally:
            for name, module in list(sys.modules.items()):
                if name.startswith(_PACKAGE) or str(vars(module).get("__file__")).startswith(folder):
                    del sys.modules[name]


def _load(
    course: Course, assignment: str, handout: Handout, data_files: dict[str, bytes]
) -> LoadedAssignment:
    folder = course.root / "solutions" / assignment
    _new_module("")["__path__"] = []
    given = _run_handout(handout, _new_module("handout"))
    statements = [Statement("handout", node, ast.unparse(node), handout.path) for _, node in handout.code()]
    answers = _run_module(folder / "answers.py", statements)
    stubs = handout.stubs()
    # Given code may call the student's functions.
    given.update({name: answers[name] for name in stubs if name in answers})
    found = [
        value for value in _run_module(folder / "checks.py", statements).values() if type(value) is Assignment
    ]
    if len(found) != 1:
        raise Location(folder / "checks.py").error("this file needs exactly one `hw = Assignment()`.")
    loaded = LoadedAssignment(
        assignment, course, handout, found[0], answers, Sources(statements, stubs), stubs, data_files
    )
    _match_questions(loaded, folder)
    return loaded


def _new_module(name: str) -> dict[str, Any]:
    module = ModuleType(f"{_PACKAGE}.{name}".rstrip("."))
    module.__package__ = _PACKAGE
    sys.modules[module.__name__] = module
    return vars(module)


def is_personal_cell(cell: Cell) -> bool:
    return cell.role == "code" and any("student_id" in bound_names(node) for node in cell.statements())


def _run_handout(handout: Handout, namespace: dict[str, Any]) -> dict[str, Any]:
    namespace["get_ipython"] = Mock()  # Magics set up a notebook's display, which a build does not have.
    for cell in handout.cells:
        if cell.role == "code" and not is_personal_cell(cell):
            with cell.location.running('this cell (tag it "experiment" if it calls an answer)'):
                exec(compile(ast.Module(cell.statements(), []), handout.path, "exec"), namespace)
    return namespace


def _run_module(path: Path, statements: list[Statement]) -> dict[str, Any]:
    if not path.is_file():
        raise Location(path).error("this file is missing. `ltgrade new ID` writes an example of it.")
    text, namespace = read_text(path), _new_module(path.stem)
    namespace["__file__"] = str(path)
    with Location(path).running("loading this file"):
        exec(compile(text, path, "exec"), namespace)
    statements += statements_of(path.stem, path, text)
    return namespace


def _match_questions(loaded: LoadedAssignment, folder: Path) -> None:
    checks, handout = loaded.checks, loaded.handout
    for question in checks.questions.values():
        if question.name not in loaded.stubs:
            _refuse_missing_stub(loaded, question)
    for name, (_, node) in loaded.stubs.items():
        if name not in checks.questions:
            kind = "function" if isinstance(node, DEFINITION) else "value"
            fix = f'Add `hw.{kind}("{name}", points=1)` to checks.py, or delete the stub.'
            raise Location(handout.path, node.lineno, name).error(f"this stub has no check. {fix}")
    prompts = {cell.question: cell for cell in handout.prompts()}
    for name, written in checks.written_questions.items():
        if name not in prompts:
            fix = suggestion(name, prompts) or f" Put `<!-- written: {name} -->` on the line above it."
            raise written.location.error(f"the handout has no such prompt.{fix}")
    for name, cell in prompts.items():
        if name not in checks.written_questions:
            raise cell.location.error(f'add `hw.written("{name}", points=2, rubric=[...])` to checks.py.')
    if not loaded.stubs and not prompts:
        raise Location(handout.path).error(
            "there are no questions. A stub ends in `raise NotImplementedError`."
        )
    for name in [*loaded.stubs, *prompts]:
        model = loaded.sources.binding("answers", name)
        if (
            not model
            or model.module != "answers"
            or (name in prompts and not isinstance(loaded.answers[name], str))
        ):
            near = suggestion(name, set(loaded.answers) - {*loaded.stubs, *prompts})
            form = "as a string" if name in prompts else "here"
            raise Location(folder / "answers.py", 1, name).error(f"define the model answer {form}.{near}")
    for question in loaded.questions:
        _match_model(loaded, question)


def _refuse_missing_stub(loaded: LoadedAssignment, question: Question) -> None:
    ending = "= ..." if question.is_variable else "raise NotImplementedError"
    for _, node in loaded.handout.code():
        if question.name in bound_names(node):
            place = Location(loaded.handout.path, node.lineno, question.name)
            raise place.error(
                f"this is not a stub, which ends in `{ending}`. An answer belongs in answers.py."
            )
    fix = suggestion(question.name, set(loaded.stubs) - set(loaded.checks.questions))
    raise question.location.error(f"the handout has no such stub.{fix or ' Add one, or delete this check.'}")


def _match_model(loaded: LoadedAssignment, question: Question) -> None:
    stub, model = loaded.stubs[question.name][1], loaded.model(question.name)
    if isinstance(stub, DEFINITION) == question.is_variable:
        raise question.location.error(
            "use hw.function for a `def` stub, and hw.value or hw.choice for `name = ...`."
        )
    if loaded.is_personal(question) and not (
        loaded.checks.pool and any(map(is_personal_cell, loaded.handout.cells))
    ):
        raise model.location(question.name).error(
            "a value written as a function is personal. That needs `@hw.personal()` in checks.py "
            "and a handout cell that sets `student_id`."
        )
    if isinstance(stub, ast.ClassDef) and not question.probe_function:
        raise question.location.error("a class needs a probe that makes an object and returns what it does.")
    if not isinstance(stub, ast.FunctionDef):
        return
    if not isinstance(model.node, ast.FunctionDef) or _signature(stub) != _signature(model.node):
        wanted = f"def {question.name}({_signature(stub)})"
        raise model.location(question.name).error(
            f"the handout's stub is `{wanted}`. Give both one signature."
        )
    body = model.node.body[1:] if ast.get_docstring(model.node) else model.node.body
    answer = _squeezed("".join(map(ast.unparse, body)))
    for cell in loaded.handout.cells if len(answer) >= _SHORTEST_RECOGNISABLE_ANSWER else []:
        is_code = cell.role in ("code", "experiment")
        if answer in _squeezed(cell.source + "".join(map(ast.unparse, cell.statements() if is_code else []))):
            raise cell.location.error(f"this cell holds the model answer to {question.name}. Take it out.")


def _signature(node: ast.FunctionDef) -> str:
    arguments = ast.parse(ast.unparse(node)).body[0].args  # type: ignore[attr-defined]
    for part in ast.walk(arguments):
        if isinstance(part, ast.arg):
            part.annotation = None
    return ast.unparse(arguments)


def _squeezed(text: str) -> str:
    return "".join(text.replace("#", "").split())
