"""Forgive what worked on the student's machine, and be as lenient with their other files as with cells."""

import ast
import builtins
import io
import json
import os
import re
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, FileFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn, Protocol

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from matplotlib import rcParams
from matplotlib.figure import Figure
from numpy.lib import _datasource

from autograder.engine import symptoms
from autograder.engine.departures import departures
from autograder.runtime.source import FUNCTION, Statement, future_flags, names_bound_in, top_level

COLAB_DRIVES = ("/content/drive/", "/content/gdrive/")
ABSOLUTE = re.compile(r"[/\\~]|[A-Za-z]:")


class Unavailable:
    """Stands for a name whose import failed, so that code which does need it is told the real cause."""

    def __init__(self, error: ImportError) -> None:
        self._error = error

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise self._error

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith("_") else self._error


class Announcer(Protocol):
    def may_run(self, file_name: str, line: int) -> bool:
        """Announce a statement of another file, unless it is to be left out."""

    def resume(self) -> None:
        """Say that the file has ended."""


def run_leniently(
    source: str | bytes, file_name: str, namespace: dict[str, Any], announcer: Announcer
) -> None:
    """A statement that fails, hangs or crashes takes no other with it."""
    tree = ast.parse(source, file_name)
    if (docstring := ast.get_docstring(tree, clean=False)) is not None:
        namespace["__doc__"] = docstring
    for node in top_level(tree.body, is_main=namespace.get("__name__") == "__main__"):
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_text or not (isinstance(node, FUNCTION) or announcer.may_run(file_name, node.lineno)):
            continue
        try:
            exec(compile(ast.Module([node], []), file_name, "exec", future_flags(namespace)), namespace)
        except BaseException as error:
            if not departures.allow():
                raise
            symptoms.note_unbound(names_bound_in(ast.unparse(node)), namespace, error)
            if isinstance(error, ImportError) and isinstance(node, ast.Import | ast.ImportFrom):
                for name in Statement(node, "").names.binds:
                    namespace.setdefault(name, Unavailable(error))
    announcer.resume()


def import_leniently_from(root: str, announcer: Announcer) -> None:
    class Loader(SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            run_leniently(self.get_data(self.path), self.path, vars(module), announcer)

    def finder(folder: str) -> FileFinder:
        if not (os.path.abspath(folder).startswith(root) and os.path.isdir(folder)):  # noqa: PTH100, PTH112
            raise ImportError(folder)
        return FileFinder(folder, (ExtensionFileLoader, EXTENSION_SUFFIXES), (Loader, [".py"]))

    sys.path_hooks.insert(0, finder)


def run_files_leniently(shell: InteractiveShell, announcer: Announcer) -> None:
    """For `%run`."""

    def run_script(name: str, namespace: dict[str, Any], *_: object, **options: object) -> None:
        run_leniently(Path(name).read_bytes(), name, namespace, announcer)

    def run_notebook(name: str, *_: object, **options: object) -> None:
        for number, cell in enumerate(json.loads(Path(name).read_bytes())["cells"], 1):
            if cell["cell_type"] == "code":
                with suppress(SyntaxError):
                    python = shell.input_transformer_manager.transform_cell("".join(cell["source"]))
                    run_leniently(python, f"{name}, cell {number}", shell.user_ns, announcer)

    vars(shell).update(safe_execfile=run_script, safe_execfile_ipy=run_notebook)


def find_files_by_name(*folders: str) -> None:
    """Make a read of a missing path, such as `/content/Weather.CSV`, get the file of that name here."""
    handed_in = _by_name(folders)

    def from_another_machine(path: str) -> str | None:
        """Its folder is one that only the student has, or their system ignores capitals."""
        here = _by_name(folders).get(_name(path))
        is_here = path.startswith((*folders, "/tmp/")) and not path.startswith(COLAB_DRIVES)
        is_foreign = bool(ABSOLUTE.match(path)) and not is_here and not _is_ours(path)
        is_alike = here and os.path.abspath(path.replace("\\", "/")).casefold() == here.casefold()  # noqa: PTH100
        return here if is_foreign or is_alike else None

    def forgiving(opener: Callable[..., Any]) -> Any:
        @wraps(opener)
        def open_or_find(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
            try:
                return opener(file, mode, *arguments, **options)
            except FileNotFoundError:
                path = os.fsdecode(file)
                here = "r" in mode and (handed_in.get(_name(path)) or from_another_machine(path))
                if not (here and departures.allow()):
                    raise
            return opener(here, mode, *arguments, **options)

        return open_or_find

    def finding(test: Callable[..., bool]) -> Any:
        @wraps(test)
        def is_there(path: Any, **options: Any) -> bool:
            if test(path, **options):
                return True
            # A library that looks for a file of its own must not be given the student's.
            is_students = not _is_ours(sys._getframe(1).f_code.co_filename)
            is_named = isinstance(path, str | Path)
            return is_students and is_named and bool(from_another_machine(str(path))) and departures.allow()

        return is_there

    builtins.open = io.open = forgiving(io.open)
    _datasource.open = forgiving(_datasource.open)  # `np.loadtxt` gives up before it calls the built-in.
    for owner, name in [(os.path, "exists"), (os.path, "isfile"), (Path, "exists"), (Path, "is_file")]:
        setattr(owner, name, finding(getattr(owner, name)))


def _by_name(folders: tuple[str, ...]) -> dict[str, str]:
    found: dict[str, str] = {}
    for folder in dict.fromkeys(folders):
        for parent, subfolders, names in os.walk(folder):
            subfolders.sort()
            for name in sorted(names):
                found.setdefault(name.casefold(), f"{parent}/{name}")
    return found


def _name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].casefold()


def _is_ours(path: str) -> bool:
    """Whether it is part of this machine's Python, or of its system."""
    return path.startswith((sys.prefix, sys.base_prefix, "<frozen", "/usr/", "/etc/", "/proc/", "/sys/"))


def save_figures_anywhere() -> None:
    """A figure is not lost for want of the student's folder, or of their LaTeX."""
    save = Figure.savefig

    @wraps(save)
    def savefig(figure: Figure, fname: Any, **options: Any) -> None:
        try:
            save(figure, fname, **options)
        except (FileNotFoundError, PermissionError):
            if not departures.allow():
                raise
            save(figure, Path(fname).name, **options)

    Figure.savefig = savefig  # type: ignore[method-assign, assignment]
    if not shutil.which("latex"):
        rcParams.validate["text.usetex"] = lambda wanted: False


def _either(numpys: Callable[..., Any], built_in: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(numpys)
    def extreme(*arguments: Any, **options: Any) -> Any:
        if arguments and isinstance(arguments[0], list | tuple) | hasattr(arguments[0], "__array__"):
            with suppress(TypeError, ValueError):
                if np.ndim(arguments[0]) or len(arguments) == 1:
                    return numpys(*arguments, **options)
        return built_in(*arguments, **options)

    return extreme


UNHIDDEN = {"max": _either(np.max, max), "min": _either(np.min, min)}
"""For a `from numpy import *` that was run after the answers: what numpy cannot do, the built-in does."""
