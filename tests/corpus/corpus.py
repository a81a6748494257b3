"""Read snippets, run them in a real ipykernel, and hand them in to both formats."""

import ast
import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field

from jupyter_client.manager import start_new_kernel

from autograder.gradebook import Gradebook
from tests.support.command import ltgrade
from tests.support.files import write_files
from tests.support.otter import CHECK, Assignment, case, question, write_zip

SAME = "the same"
SHOWN = "f'{result!r}'"  # A snippet may have a variable named `repr`.
COURSE = {
    "course.toml": 'seed = "corpus"\n',
    "assignments/corpus.md": "# Corpus\n\n```python\noutcome = ...\n```\n",
    "solutions/corpus/answers.py": f"outcome = {SAME!r}\n",
    "solutions/corpus/checks.py": (
        'from autograder.course import Assignment\n\nhw = Assignment()\nhw.value("outcome", points=1)\n'
    ),
}
# What a reset of the namespace does not undo.
LASTING = re.compile(r"nest_asyncio|load_ext|%config|%matplotlib (?!inline)|switch_backend|matplotlib\.use")
RESET = """\
import gc, multiprocessing, os, sys, warnings
sys.__dict__.setdefault("at_start", (dict(os.environ), list(sys.path), list(warnings.filters)))
os.environ.clear(); os.environ.update(sys.at_start[0])
sys.path[:], warnings.filters[:] = sys.at_start[1:]
for name, module in list(sys.modules.items()):
    if isinstance(module, type(sys)) and {root!r} in str(vars(module).get("__file__")):
        del sys.modules[name]
sys.path_importer_cache.clear()
multiprocessing.set_start_method(None, force=True)
# The sandbox forks by default on every Python. From 3.14 a kernel would not, and its pools would fail.
multiprocessing.context._default_context._default_context = multiprocessing.get_context("fork")
if "matplotlib" in sys.modules:
    sys.modules["matplotlib"].rcdefaults()
os.chdir({folder!r})
multiprocessing.process.ORIGINAL_DIR = os.getcwd()
gc.freeze()
%reset -f
__spec__ = __doc__ = __package__ = __loader__ = None"""


@dataclass
class Snippet:
    name: str
    cells: list = field(default_factory=list)
    files: dict = field(default_factory=dict)
    value: str = ""
    """The `repr` of its result in ipykernel."""

    @property
    def comparison(self):
        return f"outcome = {SAME!r} if {SHOWN} == {self.value!r} else {SHOWN}"


def read_snippets(folder):
    snippets = []
    for path in sorted(folder.glob("*.txt")):
        _, *found = re.split(r"^=== +([\w-]+) *\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
        for name, text in zip(found[::2], found[1::2], strict=True):
            snippet = Snippet(f"{path.stem}-{name}")
            parts = [None, *re.split(r"^---(?: file (.+))?\n", text, flags=re.MULTILINE)]
            for file_name, body in zip(parts[::2], parts[1::2], strict=True):
                if file_name:
                    snippet.files[file_name] = body
                elif body.strip():
                    snippet.cells.append(body.rstrip())
            snippets.append(snippet)
    assert snippets, f"{folder} has no snippets"
    assert len({snippet.name for snippet in snippets}) == len(snippets), "a name is used twice"
    return snippets


def run_in_ipykernel(snippets, root, restart_always):
    """Give each snippet its value. One that leaves no `result` keeps none."""
    unwanted = ("MPLBACKEND", "PYTEST_CURRENT_TEST")  # ipykernel behaves differently under either.
    environment = {name: value for name, value in os.environ.items() if name not in unwanted}
    environment |= {"PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1", "IPYTHONDIR": str(root / ".ipython")}
    manager, client = start_new_kernel(cwd=root, env=environment)

    def run(code, **options):
        options |= {"timeout": 60, "allow_stdin": False, "stop_on_error": False}
        return client.execute_interactive(code, output_hook=lambda message: None, **options)["content"]

    try:
        for snippet in snippets:
            folder = root / snippet.name
            folder.mkdir()
            write_files(folder, snippet.files)
            reply = run(RESET.format(root=str(root), folder=str(folder)))
            assert reply["status"] == "ok", reply
            with suppress(TimeoutError):
                for cell in snippet.cells:
                    run(cell)
                shown = run("", user_expressions={"value": SHOWN})["user_expressions"]["value"]
                if shown["status"] == "ok":
                    snippet.value = ast.literal_eval(shown["data"]["text/plain"])
            if restart_always or not snippet.value or LASTING.search("\n".join(snippet.cells)):
                manager.restart_kernel(now=True)
                client.wait_for_ready(timeout=120)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def native_class(folder, snippets):
    """Return a bundle, and a folder with a submission for each snippet."""
    write_files(folder, COURSE)
    ltgrade("build", "corpus", "--out", "dist", cwd=folder)
    handout = json.loads((folder / "dist/corpus/student/corpus.ipynb").read_text())
    stub = next(at for at, cell in enumerate(handout["cells"]) if "outcome = ..." in "".join(cell["source"]))
    (folder / "class").mkdir()
    for snippet in snippets:
        cells = list(handout["cells"])
        cells[stub : stub + 1] = [
            {"cell_type": "code", "source": source, "metadata": {}, "outputs": [], "execution_count": None}
            for source in [*snippet.cells, snippet.comparison]
        ]
        notebook = {"corpus.ipynb": json.dumps(handout | {"cells": cells})}
        write_zip(folder / "class" / f"{snippet.name}.zip", notebook | snippet.files)
    return folder / "dist/corpus/autograder.zip", folder / "class"


def otter_class(folder, snippets):
    made = Assignment(folder, [question("outcome", case("outcome", repr(SAME)))], {})
    for snippet in snippets:
        made.hand_in(snippet.name, {"outcome": [*snippet.cells, snippet.comparison, CHECK]}, snippet.files)
    return made.bundle, made.submissions


def grade(bundle, submissions, out, **options):
    """Return "right", "held" or "zero" for each snippet, with what grading said."""
    ltgrade("grade", bundle, submissions, "--out", out, check=False, **options)
    with Gradebook.open(out) as book:
        results = {path.stem: book.result(path.stem) for path in submissions.iterdir()}
    return {name: (_standing(result), _account(result)) for name, result in results.items()}


def _standing(result):
    score = result.questions[0].score if result.questions else None
    return "held" if score is None else "right" if score == 1 else "zero"


def _account(result):
    verdicts = [each.verdict for each in result.questions if each.verdict]
    groups = [group for verdict in verdicts for group in verdict.groups if not group.passed]
    return " | ".join([*result.notes, *(group.staff_detail or group.message for group in groups)])
