"""What Python source does, without running it: the names that a statement binds, reads and changes, the
modules that it imports, and whether it is a stub. The build, the kit and the sandbox all ask here.

Code that may not parse, such as a file that nobody has chosen to grade yet, is read line by line instead.
"""

import __future__

import ast
import copy
import opcode
import re
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from inspect import CO_COROUTINE
from types import CodeType
from typing import Any

from . import blanks

FUNCTION = ast.FunctionDef | ast.AsyncFunctionDef
DEFINITION = FUNCTION | ast.ClassDef
IMPORT = ast.Import | ast.ImportFrom
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)

_WORD = re.compile(r"(?<![\w.])[^\W\d]\w*")
_BINDING_LINE = re.compile(
    r"^(?:[ \t]*+(?:def|class)[ \t]+(\w+)|(\w[\w, ]*+)(?::[^=\n]*+)?=(?!=))", re.MULTILINE
)
_IMPORT_LINE = re.compile(
    r"(?:^|[;:])[ \t]*+(?:from[ \t]+([\w.]+)[ \t]+import\b[ \t]*(\([\w,\s]*|[\w, ]*)|import[ \t]+([\w., ]+))",
    re.MULTILINE,
)
_PLACEHOLDER_LINE = re.compile(r"(?:^|= *|return +)\.\.\.|^raise NotImplementedError")
_PREPARES = re.compile(
    r"^\s*(?:%|!(?!=))|get_ipython\(|\bsys\.path\b|\bseed\(|import\s*\*|\bexec\(", re.MULTILINE
)
# A `%%capture` that gives the output a name does more than wrap.
_WRAPPER = re.compile(
    r"^(?!\A%%capture(?: +-\S+)* +\w)(?:[ \t]*%%(?:time|capture|prun)\b.*|%time +(?=\S))", re.MULTILINE
)
_IN_COMMAND = re.compile(r"[{$]([^\W\d]\w*)")
_MAIN_GUARD = re.compile(r"""if\s+__name__\s*==\s*(["'])__main__\1\s*:\s*(?:#.*)?""")
# Libraries that cache compiled code, such as numba, know a cell by a folder of this name.
_CELL_FOLDER = "/tmp/ipykernel_0/"
_ONLY_SHOWS = {"print", "display", "grader", "plt", "ax", "fig"}
_OUTWARD_STORES = {opcode.opmap["STORE_ATTR"], opcode.opmap["STORE_GLOBAL"]}
# How far each instruction that reads a global shifts the name's index.
_GLOBAL_LOADS = {
    opcode.opmap[name]: shift
    for name, shift in [("LOAD_GLOBAL", 1), ("LOAD_NAME", 0), ("LOAD_FROM_DICT_OR_GLOBALS", 0)]
    if name in opcode.opmap
}


def words_in(text: str) -> set[str]:
    """Return whatever may be a variable's name."""
    return set(_WORD.findall(text))


def names_bound_in(text: str) -> set[str]:
    return {name.strip() for found in _BINDING_LINE.findall(text) for name in "".join(found).split(",")}


def modules_imported_in(text: str) -> set[str]:
    """Return each dotted name that may be a module: `from a.b import c` gives `a`, `a.b` and `a.b.c`."""
    names: list[str] = []
    for parent, members, plain in _IMPORT_LINE.findall(text):
        listed = [words[0] for part in (members.lstrip("(") or plain).split(",") if (words := part.split())]
        names += [parent, *(f"{parent}.{name}" for name in listed)] if parent else listed
    paths = [list(filter(None, name.split("."))) for name in names]
    return {".".join(path[: depth + 1]) for path in paths for depth in range(len(path))}


def unwrapped(text: str) -> str:
    """Blank the magics that only wrap code, so that the statements stand apart on the same lines."""
    return _WRAPPER.sub("", text)


def cell_file(label: str) -> str:
    """Return the name under which a cell is compiled. As in Jupyter, there is no such file."""
    return f"{_CELL_FOLDER}{label}.py"


def cell_label(file_name: str) -> str:
    """Undo `cell_file`. Any other file has no label."""
    return file_name[len(_CELL_FOLDER) : -len(".py")] if file_name.startswith(_CELL_FOLDER) else ""


def is_main_guard_line(line: str) -> bool:
    return bool(_MAIN_GUARD.fullmatch(line))


def outside_main_guards(cells: list[str]) -> list[str]:
    """Return what a script with a main guard would define if it were imported."""
    nodes: list[ast.stmt] = []
    for cell in cells:
        with suppress(*UNPARSABLE):
            nodes += ast.parse(cell).body
    defining = [node for node in nodes if isinstance(node, DEFINITION | IMPORT | ast.Assign | ast.AnnAssign)]
    return list(map(ast.unparse, defining)) if any(map(_is_main_guard, nodes)) else []


def is_placeholder_line(line: str) -> bool:
    return bool(_PLACEHOLDER_LINE.search(line.strip()))


@dataclass
class Names:
    """The global names that one statement uses."""

    binds: set[str] = field(default_factory=set)
    replaces: set[str] = field(default_factory=set)
    """Bound whatever happens, so that no earlier value survives."""
    loops_over: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)
    reads_when_called: set[str] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)
    stores_into: set[str] = field(default_factory=set)
    """As in `table[0] = 1`."""
    may_change: set[str] = field(default_factory=set)
    """As in `points.sort()` or `shuffle(points)`."""
    prepares: bool = False
    """It sets the scene in a way that names do not show: a seed, the import path, a file, `import *`."""
    has_effects: bool = False
    """It may change something that its own names do not show, such as a setting of numpy."""

    @property
    def uses(self) -> set[str]:
        return self.reads | self.reads_when_called


@dataclass(eq=False)
class Statement:
    """A top-level statement. It has no node if it does not parse."""

    node: ast.stmt | None
    text: str
    cell_index: int = 0

    @cached_property
    def code(self) -> CodeType:
        assert self.node
        module = ast.Module([self.node], [])
        code: CodeType = compile(module, "<statement>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        return code

    @cached_property
    def names(self) -> Names:
        if self.node is None:
            return Names(binds=names_bound_in(self.text))
        return _names_in(self.node, self.code, self.text)

    @property
    def is_on_demand(self) -> bool:
        """Whether it runs only when another statement needs it."""
        return False

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, DEFINITION)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, IMPORT)

    @property
    def is_call(self) -> bool:
        return isinstance(self.node, ast.Expr)

    @cached_property
    def is_stub(self) -> bool:
        """Whether it leaves its name for a student to define, though some of the code may be given."""
        return self.node is not None and blanks.is_stub(self.node)

    @cached_property
    def is_blank(self) -> bool:
        """Whether it defines a name and holds nothing that a student could have written."""
        return self.node is not None and blanks.is_blank(self.node)

    @property
    def leftover_raise(self) -> int | None:
        """The line of a stub's `raise`, if an answer was typed below it and so never runs."""
        body = self.node.body if isinstance(self.node, ast.FunctionDef) else []
        for at, line in enumerate(body):
            if isinstance(line, ast.Raise | ast.Return):
                is_leftover = blanks.raises_unwritten(line) and not all(map(blanks.is_filler, body[at:]))
                return line.lineno if is_leftover else None
        return None

    def run(self, namespace: dict[str, Any], wait: Callable[[Any], Any]) -> Any:
        """`wait` runs a coroutine, for a statement with an `await`."""
        result = eval(self.code, namespace)
        return wait(result) if self.code.co_flags & CO_COROUTINE else result


def statements_in(text: str, cell_index: int = 0) -> list[Statement]:
    """Return no statements if the text is not Python."""
    try:
        tree = ast.parse(text)
        compile(tree, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)  # Some errors show only now.
        return [Statement(node, ast.unparse(node), cell_index) for node in top_level(tree.body)]
    except UNPARSABLE:
        return []


def top_level(nodes: Iterable[ast.stmt], *, is_main: bool = True) -> Iterator[ast.stmt]:
    """Open main guards, and split `import seaborn, math` so that a missing package costs only its name."""
    for node in nodes:
        if is_main and _is_main_guard(node):
            assert isinstance(node, ast.If)
            yield from top_level(node.body)
        elif isinstance(node, IMPORT) and len(node.names) > 1:
            for alias in node.names:
                single = copy.copy(node)
                single.names, single.col_offset = [alias], alias.col_offset
                yield single
        else:
            yield node


def first_line(node: ast.stmt) -> int:
    decorators = node.decorator_list if isinstance(node, DEFINITION) else []
    return (decorators[0] if decorators else node).lineno


def future_flags(namespace: dict[str, Any]) -> int:
    """Return what `compile` needs to carry on after a `from __future__ import annotations` in there."""
    feature = __future__.annotations
    return feature.compiler_flag if namespace.get("annotations") is feature else 0


def code_within(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from code_within(constant)


def instructions_in(code: CodeType, wanted: Container[int]) -> Iterator[tuple[int, int]]:
    """Yield each wanted operation with its argument. `dis` is ten times as slow."""
    high_bits, instructions = 0, code.co_code
    for operation, argument in zip(instructions[::2], instructions[1::2], strict=True):
        if operation in wanted:
            yield operation, high_bits | argument
        high_bits = (high_bits | argument) << 8 if operation == opcode.EXTENDED_ARG else 0


def says_nothing(statement: Statement) -> bool:
    """Whether it is a blank definition, a docstring, `pass` or `...`."""
    return statement.is_blank or (statement.node is not None and blanks.is_filler(statement.node))


def _is_main_guard(node: ast.stmt) -> bool:
    tests = ("__name__ == '__main__'", "'__main__' == __name__")
    return isinstance(node, ast.If) and ast.unparse(node.test) in tests


def _names_in(node: ast.stmt, code: CodeType, text: str) -> Names:
    if isinstance(node, IMPORT):
        bound = _imported_as(node)
        return Names(binds=bound, prepares=not bound)
    inner = list(code_within(code))
    names = Names(reads=_globals_read(code), reads_when_called=set[str]().union(*map(_globals_read, inner)))
    if isinstance(node, DEFINITION):
        names.binds, names.replaces = {node.name}, {node.name}
        names.reads.discard(node.name)
        stores_outward = any(_OUTWARD_STORES.intersection(part.co_code[::2]) for part in inner)
        names.has_effects = stores_outward and isinstance(node, FUNCTION)
        return names
    names.prepares = bool(_PREPARES.search(text))
    if "get_ipython" in names.reads:  # A magic's code is only text to the compiler.
        is_python = text.startswith(("%%capture", "%time", "%%time"))
        names.reads |= words_in(text) if is_python else set(_IN_COMMAND.findall(text))
    _collect(node, names)
    match node:
        case ast.Assign(targets):
            names.replaces = {name for target in targets for name in _bare_names(target, ast.Store)}
        case ast.AnnAssign(ast.Name(name), _, ast.expr()):
            names.replaces = {name}
        case ast.For(target, source):
            own = _bare_names(target, ast.Store) - _bare_names(source, ast.Load)
            names.reads -= own
            names.reads_when_called -= own
            names.loops_over |= _overwritten_each_turn(node)
    return names


def _globals_read(code: CodeType) -> set[str]:
    """The compiler has already told globals from locals and attributes."""
    loads = instructions_in(code, _GLOBAL_LOADS)
    return {code.co_names[argument >> _GLOBAL_LOADS[operation]] for operation, argument in loads}


def _collect(statement: ast.stmt, names: Names) -> None:
    """Add what a statement other than a definition binds, calls and changes."""
    pending: list[ast.AST] = [statement]
    while pending:
        node = pending.pop()
        match node:
            case ast.Name(name, context):
                # A comprehension reads its globals now, even where it is compiled as a function.
                if not isinstance(context, ast.Load):
                    names.binds.add(name)
                elif name in names.reads_when_called:
                    names.reads.add(name)
                continue
            case ast.Constant():
                continue
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                names.binds.add(name)
                continue
            case ast.comprehension(_, source, conditions):
                pending += [source, *conditions]
                continue
            case ast.Import() | ast.ImportFrom():
                names.binds |= _imported_as(node)
            case ast.For(target):
                names.loops_over |= _bare_names(target, ast.Store)
            case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                names.stores_into |= _owner(node)
                names.has_effects = True
            case ast.Call(ast.Name(name)):
                names.calls.add(name)
            case ast.Call(method):
                names.may_change |= _owner(method)
            case ast.Expr(ast.Call(function, arguments)) if _owner(function).isdisjoint(_ONLY_SHOWS):
                names.may_change |= {part.id for part in arguments if isinstance(part, ast.Name)}
                names.has_effects |= isinstance(function, ast.Attribute)
        pending += ast.iter_child_nodes(node)


def _overwritten_each_turn(loop: ast.For) -> set[str]:
    """Return a loop's working variables. One that stops early, or builds on a value, may find a result."""
    if any(isinstance(part, ast.Break) for part in ast.walk(loop)):
        return set()
    return {
        name
        for line in loop.body
        if isinstance(line, ast.Assign)
        for name in _bare_names(line.targets[0], ast.Store) - _bare_names(line.value, ast.Load)
    }


def _imported_as(node: ast.Import | ast.ImportFrom) -> set[str]:
    return {alias.asname or alias.name.partition(".")[0] for alias in node.names} - {"*"}


def _bare_names(node: ast.expr, context: type[ast.expr_context]) -> set[str]:
    return {
        part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, context)
    }


def _owner(node: ast.expr) -> set[str]:
    """Return the name that `a.b[0].c` starts with, if it starts with one."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()
