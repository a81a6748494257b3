"""Small automatic changes to a model answer: one operator, comparison, constant or function at a time."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from autograder.build.answers import Answer

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Div],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.USub: [ast.UAdd],
    ast.Lt: [ast.LtE, ast.GtE],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.LtE],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
_OPPOSITES = {
    "min": "max",
    "argmin": "argmax",
    "minimum": "maximum",
    "any": "all",
    "floor": "ceil",
    "sum": "mean",
}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


def mutants(model: Answer) -> Iterator[Answer]:
    """Yield each mutant, named by the line that changed."""
    tree = ast.parse(model.source)
    original = ast.unparse(tree).splitlines()
    for node in _nodes(tree):
        for field, changed in _changes(node):
            before = getattr(node, field)
            setattr(node, field, changed)
            source = ast.unparse(tree)
            setattr(node, field, before)
            for old, new in zip(original, source.splitlines(), strict=True):
                if old != new:
                    yield replace(model, name=f"{old.strip()}  ->  {new.strip()}", parts=[source])


def _nodes(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(node, ast.arg) and child is not getattr(node, "returns", None):
            yield from _nodes(child)


def _changes(node: ast.AST) -> list[tuple[str, Any]]:
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op) | ast.UnaryOp(op=op):
            return [("op", other()) for other in _OPERATORS.get(type(op), [])]
        case ast.Compare(ops=ops):
            swaps = [(i, other()) for i, op in enumerate(ops) for other in _OPERATORS.get(type(op), [])]
            return [("ops", [*ops[:i], other, *ops[i + 1 :]]) for i, other in swaps]
        case ast.Constant(bool(flag)):
            return [("value", not flag)]
        case ast.Constant(int(number) | float(number)):
            return [("value", number + 1)] + [("value", number - 1)] * isinstance(number, int)
        case ast.Attribute(attr=name) if name in _OPPOSITES:
            return [("attr", _OPPOSITES[name])]
        case ast.Name(name, ast.Load()) if name in ("min", "max", "any", "all"):
            return [("id", _OPPOSITES[name])]
    return []
