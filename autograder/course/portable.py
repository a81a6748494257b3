"""Lift an author's function out of its file, with all that it needs, as source that runs elsewhere."""

import ast
import copy
import functools
import inspect
import symtable
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from autograder.course.handout import bound_names, first_line
from autograder.course.location import Location
from autograder.runtime.codec import Code
from autograder.runtime.display import show

_AUTHORING_DECORATORS = {"mistake", "also_right", "hidden", "probe", "personal"}
# Students and graders' sandboxes have neither the framework nor the course's reference library.
_UNAVAILABLE_PACKAGES = {"autograder", "ltcore"}


@dataclass(frozen=True)
class Statement:
    """A top-level statement of the handout, answers.py or checks.py."""

    module: str
    node: ast.stmt
    text: str
    path: Path

    def location(self, subject: str = "") -> Location:
        return Location(self.path, self.node.lineno, subject)

    @functools.cached_property
    def needs(self) -> list[str]:
        """The global names that it reads."""
        top = symtable.symtable(self.text, str(self.path), "exec")
        names, tables = set(), [top]
        while tables:
            table = tables.pop()
            tables += table.get_children()
            symbols = [s for s in table.get_symbols() if s.is_referenced()]
            names |= {s.get_name() for s in symbols if table is top or not (s.is_local() or s.is_free())}
        return sorted(names)


def statements_of(module: str, path: Path, text: str) -> list[Statement]:
    lines, statements = text.split("\n"), []
    for node in ast.parse(text, path).body:
        kept = [d for d in getattr(node, "decorator_list", []) if not _is_authoring_decorator(d)]
        source = [f"@{ast.unparse(d)}" for d in kept] + lines[node.lineno - 1 : node.end_lineno]
        statements.append(Statement(module, node, "\n".join(source), path))
    return statements


def _is_authoring_decorator(node: ast.expr) -> bool:
    target = node.func if isinstance(node, ast.Call) else node
    return isinstance(target, ast.Attribute) and target.attr in _AUTHORING_DECORATORS


@dataclass
class Sources:
    statements: list[Statement]
    questions: Collection[str]
    _bindings: dict[tuple[str, str], Statement] = field(init=False)

    def __post_init__(self) -> None:
        self._bindings = {(s.module, name): s for s in self.statements for name in bound_names(s.node)}

    def binding(self, module: str, name: str) -> Statement | None:
        """Find what a name means in a module, following imports between the assignment's own files."""
        if module == "handout" and name in self.questions:
            module = "answers"
        found = self._bindings.get((module, name))
        if found is None or not isinstance(node := found.node, ast.Import | ast.ImportFrom):
            return found
        aliases = [a for a in node.names if (a.asname or a.name.partition(".")[0]) == name]
        if isinstance(node, ast.ImportFrom) and node.level:
            if node.module not in ("answers", "handout") or aliases[0].asname:
                raise found.location().error(
                    "write `from .answers import name` or `from .handout import name`."
                )
            return self.binding(node.module, name)
        single = copy.copy(node)
        single.names = aliases
        return Statement("import", single, ast.unparse(single), found.path)

    def definition(self, function: Callable[..., Any], where: Location) -> Statement:
        if isinstance(function, type):
            found = self.binding(function.__module__.rpartition(".")[2], function.__qualname__)
            if found:
                return found
        code = getattr(inspect.unwrap(function), "__code__", None)
        for statement in self.statements:
            node = statement.node
            if code and isinstance(node, ast.FunctionDef):
                place = str(statement.path), first_line(node)
                if place == (code.co_filename, code.co_firstlineno):
                    return statement
        name = getattr(function, "__name__", type(function).__name__)
        raise where.error(f"`{name}` cannot be recorded. Write it as a `def` at the top level of checks.py.")

    def closure(
        self, root: Statement, leave_out: Callable[[Statement], bool] = lambda _: False
    ) -> list[Statement]:
        """Return `root` and what it needs, each after its own needs."""
        ordered: list[Statement] = []
        seen = {root.text}

        def visit(statement: Statement) -> None:
            for name in statement.needs if statement.module != "import" else []:
                needed = self.binding(statement.module, name)
                if needed and needed.text not in seen and not leave_out(needed):
                    seen.add(needed.text)
                    _refuse_unavailable(needed, root)
                    visit(needed)
            ordered.append(statement)

        visit(root)
        return sorted(ordered, key=lambda statement: statement.module != "import")

    def code(self, function: Callable[..., Any], where: Location, *, secret: bool = False) -> Code:
        """Record a function, or a `functools.partial` of one. Only `secret` code may use model answers."""
        bound = function if isinstance(function, functools.partial) else None
        plain = bound.func if bound else function
        needed = self.closure(self.definition(plain, where))
        name = plain.__name__
        if not secret and any(statement.module == "answers" for statement in needed):
            raise where.error(f"`{name}` reaches students, so it must not use code from answers.py.")
        source = "\n\n".join(statement.text for statement in needed)
        note = " ".join((inspect.getdoc(plain) or "").partition("\n\n")[0].split())
        if bound:
            source += (
                f"\n\nimport functools\n{name} = functools.partial({name}, {_arguments(bound, _literal)})"
            )
            note = f"{note} ({_arguments(bound, show)})".strip()
        return Code(name, source, note)


def _refuse_unavailable(statement: Statement, root: Statement) -> None:
    package = statement.text.split()[1].partition(".")[0] if statement.module == "import" else ""
    if package in _UNAVAILABLE_PACKAGES:
        raise root.location().error(
            f"this code runs where {package} does not exist. Write it without {package}."
        )


def _arguments(bound: "functools.partial[Any]", write: Callable[[Any], str]) -> str:
    return ", ".join(
        [*map(write, bound.args), *(f"{key}={write(value)}" for key, value in bound.keywords.items())]
    )


def _literal(value: Any) -> str:
    text = repr(value.tolist() if isinstance(value, np.ndarray | np.generic) else value)
    ast.literal_eval(text)  # Raises for anything that would not read back.
    return f'__import__("numpy").array({text})' if isinstance(value, np.ndarray) else text
