"""Reading and writing Jupyter's formats, without the seconds that its libraries' optional parts take."""

import ast
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any


@contextmanager
def _hidden(*modules: str) -> Iterator[None]:
    unloaded = [name for name in modules if name not in sys.modules]
    sys.modules.update(dict.fromkeys(unloaded))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in unloaded:
            del sys.modules[name]


# Wherever they are installed, jupytext imports Jupyter's server, and jsonschema checkers that go unused.
_SERVER = "jupyter_client jupyter_server tornado"
_CHECKERS = "fqdn idna isoduration rfc3339_validator rfc3986_validator rfc3987_syntax uri_template webcolors"
with _hidden(*_SERVER.split(), *_CHECKERS.split()):
    import jupytext
    import nbformat


def read_notebook(text: str, *, is_markdown: bool) -> Any:
    return jupytext.reads(text, fmt="md:markdown" if is_markdown else "ipynb")


def notebook_text(notebook: dict[str, Any]) -> str:
    text: str = nbformat.v4.writes(nbformat.from_dict(notebook))
    return text


def as_python(cell: str) -> str:
    """With IPython's own syntax translated."""
    if not cell[:1].isspace() and ">>>" not in cell:
        with suppress(SyntaxError, ValueError):
            ast.parse(cell)
            return cell.removesuffix("\n") + "\n"
    from IPython.core.inputtransformer2 import TransformerManager

    return TransformerManager().transform_cell(cell)
