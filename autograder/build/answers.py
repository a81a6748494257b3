"""Model answers, alternatives and mistakes, rewritten as the code that a student would type."""

import ast
import copy
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from autograder.course.authoring import Function, Question
from autograder.course.handout import DEFINITION, bound_names
from autograder.course.loader import LoadedAssignment
from autograder.course.location import Location
from autograder.course.portable import Statement


@dataclass(frozen=True)
class Answer:
    name: str
    parts: list[str]
    """Imports and helpers, then the statement that defines the question's name."""
    location: Location

    @property
    def source(self) -> str:
        return "\n\n\n".join(self.parts)


def model_answer(loaded: LoadedAssignment, question: Question) -> Answer:
    model = loaded.model(question.name)
    parts = [statement.text for statement in _notebook_closure(loaded, question, model)]
    if isinstance(model.node, ast.FunctionDef) and question.is_variable:
        parts[-1] = _as_assignment(copy.deepcopy(model.node), question.name)
    return Answer("the model answer", parts, model.location(question.name))


def variant_answer(loaded: LoadedAssignment, question: Question, function: Function) -> Answer:
    """Rename a mistake or alternative after its question. It may itself call the model answer."""
    root = loaded.sources.definition(function, question.location)
    names = {question.name: f"_{question.name}", function.__name__: question.name}
    nodes = [_renamed(statement, names) for statement in _notebook_closure(loaded, question, root)]
    last = nodes.pop()
    assert isinstance(last, DEFINITION)
    if ast.get_docstring(last):
        last.body = last.body[1:] or [ast.Pass()]
    ending = ast.unparse(last)
    if question.is_variable and isinstance(last, ast.FunctionDef):
        ending = _as_assignment(last, question.name)
    return Answer(function.__name__, [*map(ast.unparse, nodes), ending], root.location(question.name))


def questions_called(loaded: LoadedAssignment, question: Question) -> set[str]:
    needed = loaded.sources.closure(loaded.model(question.name))
    names = {
        name for statement in needed if statement.module == "answers" for name in bound_names(statement.node)
    }
    return (names & set(loaded.stubs)) - {question.name}


def _notebook_closure(loaded: LoadedAssignment, question: Question, root: Statement) -> list[Statement]:
    others = set(loaded.stubs) - {question.name}

    def is_in_notebook(statement: Statement) -> bool:
        names = bound_names(statement.node)
        if statement.module == "import":
            given = loaded.sources.binding("handout", min(names))
            return given is not None and given.text == statement.text
        return statement.module == "handout" or (statement.module == "answers" and bool(names & others))

    return loaded.sources.closure(root, is_in_notebook)


def _renamed(statement: Statement, names: dict[str, str]) -> ast.stmt:
    (tree,) = ast.parse(statement.text).body
    if isinstance(tree, DEFINITION):
        tree.name = names.get(tree.name, tree.name)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = names.get(node.arg, node.arg)
    return tree


def _as_assignment(function: ast.FunctionDef, name: str) -> str:
    match function.body[1:] if ast.get_docstring(function) else function.body:
        case [ast.Return(ast.expr() as value)]:
            return f"{name} = {ast.unparse(value)}"
    function.name, function.decorator_list = f"work_out_{name}", []
    return f"{ast.unparse(function)}\n\n\n{name} = {function.name}({'my' if function.args.args else ''})"


class Notebook:
    """The globals of the solution notebook, in which one answer at a time can be swapped for another."""

    def __init__(
        self, loaded: LoadedAssignment, models: Mapping[str, Answer], numbers: dict[str, Any]
    ) -> None:
        self.namespace = loaded.given_namespace() | {"my": SimpleNamespace(**numbers)}
        for answer in models.values():
            self._run(answer)

    def _run(self, answer: Answer) -> None:
        with answer.location.running(answer.name):
            exec(compile(answer.source, "<answer>", "exec"), self.namespace)

    @contextmanager
    def answering(
        self, answer: Answer, student_id: str = "", numbers: dict[str, Any] | None = None
    ) -> Iterator[None]:
        saved = dict(self.namespace)
        if numbers is not None:
            self.namespace.update(student_id=student_id, my=SimpleNamespace(**numbers))
        try:
            self._run(answer)
            yield
        finally:
            self.namespace.clear()
            self.namespace.update(saved)
