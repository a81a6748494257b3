"""A cell's statements, and their errors in words."""

import ast
import linecache
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from types import CodeType

from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell

from autograder.engine.messages import CodeCell, Place
from autograder.runtime.source import UNPARSABLE, Statement


@dataclass(eq=False, kw_only=True)
class CellStatement(Statement):
    place: Place
    cell: CodeCell
    compile: Callable[[ast.stmt], CodeType]
    syntax_error: str = ""

    @cached_property
    def code(self) -> CodeType:
        assert self.node
        return self.compile(self.node)

    @cached_property
    def is_on_demand(self) -> bool:
        skipped = self.cell.skipped_source
        return self.cell.restored or (bool(skipped) and f"\n{self.text}\n" in f"\n{skipped}\n")

    @property
    def is_instant(self) -> bool:
        """Whether it runs nobody's code, and so can neither hang nor crash."""
        match self.node:
            case ast.FunctionDef(decorator_list=[], args=ast.arguments(defaults=[], kw_defaults=[])):
                return True
            case ast.Import([ast.alias(module)]):
                return module in sys.modules
        return self.place.line <= 0  # Above the cell's first line, the code is ours.


def modules_here() -> Iterator[str]:
    """Yield the code of the modules beside the notebook."""
    # No pathlib here: in a fresh fork, each object that is touched costs a copy of its page.
    for name in os.listdir():  # noqa: PTH208
        if name.endswith(".py"):
            with suppress(OSError), open(name, "rb", buffering=0) as file:  # noqa: PTH123
                yield file.read().decode(errors="replace")


def quieted(source: str) -> bool:
    """Whether a cell's last value is not to be shown."""
    return ";" in source and bool(DisplayHook.semicolon_at_end_of_expression(source))


def remember_source(file_name: str, source: str) -> None:
    """For tracebacks and `inspect.getsource`."""
    linecache.cache[file_name] = (len(source), None, [line + "\n" for line in source.split("\n")], file_name)


def parse(lines: list[str], shell: InteractiveShell) -> ast.Module | BaseException:
    source = "\n".join(lines)
    try:
        try:
            return ast.parse(source)
        except SyntaxError:
            # IPython's tokenising is slow, so plain Python goes without. It also drops leading blank lines.
            blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
            python: str = shell.transform_cell(source)
            return ast.parse("\n" * blank_lines + python)
    except (*UNPARSABLE, RuntimeError) as error:
        return error


def describe_syntax_error(error: BaseException, cell: CodeCell, offset: int) -> str:
    if not isinstance(error, SyntaxError):
        return f"Python cannot read the code in {cell.label} ({type(error).__name__})."
    line = offset + (error.lineno or 1)
    cause = re.sub(r"(?<=line )\d+", lambda number: str(int(number[0]) + offset), error.msg)
    return (
        f"There is a syntax error in {cell.label}, line {line}:\n"
        f"    {cell.quote(line)}\n{type(error).__name__}: {cause}"
    )


def describe_failure(error: BaseException, statement: CellStatement) -> str:
    try:
        text = f"{type(error).__name__}: {error}"
    except Exception:
        text = type(error).__name__
    line = statement.place.line
    text = text[:300].encode(errors="replace").decode()
    return f"Line {line} of {statement.cell.label} failed:\n    {statement.cell.quote(line)}\n{text}"
