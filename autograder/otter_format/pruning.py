"""Cut a test file down to some of its statements and what those need."""

import ast
from collections.abc import Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def prune(statements: list[ast.stmt], roots: list[ast.stmt], *, for_calling: bool) -> list[ast.stmt]:
    """Keep `roots` and what it takes to run them or, `for_calling`, to call the functions among them too."""
    binds = {statement: bound_names(statement) for statement in statements}
    reads = {statement: set(_names(statement, ast.Load, for_calling)) for statement in statements}
    # A statement such as `cases.append(1)` matters to what it mentions.
    affects = {statement: binds[statement] or reads[statement] for statement in statements}
    kept = set(roots) | {s for s in statements if "*" in binds[s] and (for_calling or imports_otter(s))}
    while True:
        needed = set[str]().union(*(reads[statement] for statement in kept))
        if not (more := {s for s in statements if affects[s] & needed} - kept):
            return [statement for statement in statements if statement in kept]
        kept |= more


def bound_names(statement: ast.stmt) -> set[str]:
    return set(_names(statement, ast.Store, in_bodies=False))


def imports_otter(node: ast.AST) -> bool:
    match node:
        case ast.ImportFrom(module=str(module)) | ast.Import([ast.alias(module)]):
            return module.partition(".")[0] == "otter"
    return False


def _names(node: ast.AST, context: type[ast.expr_context], in_bodies: bool) -> Iterator[str]:
    if isinstance(node, ast.Name) and isinstance(node.ctx, context):
        yield node.id
    elif context is ast.Store and isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif context is ast.Store and isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        yield node.name
        return
    skipped = node.body if isinstance(node, FUNCTIONS) and not in_bodies else []
    for child in ast.iter_child_nodes(node):
        if child not in skipped:
            yield from _names(child, context, in_bodies)
