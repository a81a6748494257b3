"""Skeletons: stubs with given code around their blanks.

An untouched one may return nonsense, raise any error or loop for ever. So the kit, the build and the sandbox
put a plain stub in its place before they run it, and a check never calls one.
"""

import ast
import inspect
import linecache
from collections.abc import Collection, Iterable, Iterator
from types import CodeType
from typing import Any

from .blanks import has_blanks, is_blank, raises_unwritten
from .slicing import Dependencies
from .source import Statement, first_line, statements_in


def skeleton_of(name: str, statements: list[Statement], questions: Collection[str]) -> list[Statement]:
    """Return those of a cell's statements that are the answer to a question, and not given for it."""
    dependencies = Dependencies(statements)
    binders = dependencies.binders(name)
    if not binders or binders[-1].is_definition:
        return binders[-1:]
    found, unknown = [], {name}
    for statement in dependencies.in_order(dependencies.making(name, binders[-1])):
        names = statement.names
        changes = names.binds | names.stores_into | names.may_change
        is_anothers = name not in changes and not names.binds.isdisjoint(questions)
        if statement.is_definition or is_anothers:
            continue
        if has_blanks(statement.node) or unknown & (names.reads | changes):
            found.append(statement)
            unknown |= names.binds | names.stores_into
    return found


def may_hold_skeleton(source: str) -> bool:
    """A quick look, which spares most assignments any parsing."""
    return "..." in source or "NotImplementedError" in source


class Skeletons:
    def __init__(self, stubs: Iterable[tuple[list[Statement], Collection[str]]]) -> None:
        """Takes the statements of each cell or file as it was handed out, and the questions in it."""
        self._handed_out: dict[str, tuple[list[str], Collection[str]]] = {}
        for statements, questions in stubs:
            for name in questions:
                parts = skeleton_of(name, statements, questions)
                if parts and not _is_plain(parts):
                    self._handed_out[name] = list(map(_shape, parts)), questions

    def __bool__(self) -> bool:
        return bool(self._handed_out)

    def touched(self, statements: list[Statement]) -> set[str]:
        bound = {name for statement in statements if not statement.is_blank for name in statement.names.binds}
        return (bound & self._handed_out.keys()) - self._untouched(statements).keys()

    def as_stubs(self, source: str, statements: list[Statement]) -> str:
        """Return the source with plain stubs for untouched skeletons, and each other line where it was."""
        untouched = self._untouched(statements)
        edits: dict[tuple[int, int, int, int], str] = {}
        for statement in {each for parts in untouched.values() for each in parts}:
            assert statement.node
            if statement.is_definition:
                bodies = [_body(f) for f in _functions(statement.node) if has_blanks(f)]
                edits |= {_span(body[0], body[-1]): "raise NotImplementedError" for body in bodies}
            else:
                names = sorted(statement.names.replaces | (statement.names.binds & untouched.keys()))
                edits[_span(statement.node, statement.node)] = (
                    " = ".join([*names, "..."]) if names else "pass"
                )
        lines = source.encode(errors="surrogatepass").split(b"\n")
        for (first, start, last, end), text in sorted(edits.items(), reverse=True):
            edited = lines[first - 1][:start] + text.encode() + lines[last - 1][end:]
            lines[first - 1 : last] = [edited, *[b""] * (last - first)]
        return b"\n".join(lines).decode(errors="surrogatepass")

    def _untouched(self, statements: list[Statement]) -> dict[str, list[Statement]]:
        bound = {name for statement in statements for name in statement.names.binds}
        found = {}
        for name in bound & self._handed_out.keys():
            shapes, questions = self._handed_out[name]
            if list(map(_shape, parts := skeleton_of(name, statements, questions))) == shapes:
                found[name] = parts
        return found


def is_skeleton(stub: str) -> bool:
    """For a definition, as `ast.unparse` writes it."""
    may_be = "..." in stub or "NotImplementedError" in stub.rpartition("\n")[0] or "     raise Not" in stub
    return may_be and not _is_plain(statements_in(stub))


def is_untouched(answer: Any, stub: str) -> bool:
    """Whether a function or a class has nothing written in the parts that its stub left blank."""
    for statement in statements_in(stub):
        assert statement.node
        for given in filter(has_blanks, _functions(statement.node)):
            own = inspect.getattr_static(answer, given.name, None) if isinstance(answer, type) else answer
            function = inspect.unwrap(getattr(own, "fget", own)) if own else None
            written = source_of(function.__code__) if inspect.isfunction(function) else None
            if not (written and isinstance(node := written.node, ast.FunctionDef)):
                return False
            if not is_blank(node) and list(map(ast.dump, _body(node))) != list(map(ast.dump, _body(given))):
                return False
    return bool(stub)


def source_of(code: CodeType) -> Statement | None:
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
    try:
        block = "".join(inspect.getblock(lines))
    except Exception:  # The file has been edited since, and this line is no longer the start of anything.
        return None
    # A method may hold a comment or a string that starts further left than it does.
    for outer in statements_in(f"if 1:\n{block}" if block[:1].isspace() else block):
        inner = outer.node.body[0] if isinstance(outer.node, ast.If) else None
        return Statement(inner, ast.unparse(inner)) if inner else outer
    return None


def _is_plain(parts: list[Statement]) -> bool:
    match [part.node for part in parts]:
        case [ast.FunctionDef(body=[*given, last])]:
            return raises_unwritten(last) and not any(map(has_blanks, given))
        case [ast.Assign([ast.Name()], ast.Constant()) | ast.AnnAssign(ast.Name(), _, ast.Constant())]:
            return True
    return False


def _shape(statement: Statement) -> str:
    """Neither comments nor the wording of a docstring are an attempt."""
    node = statement.node
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):
        return statement.text
    return "\n".join(ast.dump(line) for function in _functions(node) for line in _body(function))


def _functions(node: ast.stmt) -> Iterator[ast.FunctionDef]:
    members = node.body if isinstance(node, ast.ClassDef) else [node]
    return (member for member in members if isinstance(member, ast.FunctionDef))


def _body(function: ast.FunctionDef) -> list[ast.stmt]:
    return function.body[ast.get_docstring(function) is not None :]


def _span(first: ast.stmt, last: ast.stmt) -> tuple[int, int, int, int]:
    return first_line(first), first.col_offset, last.end_lineno or last.lineno, last.end_col_offset or 0
