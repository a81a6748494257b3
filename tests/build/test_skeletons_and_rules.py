"""The manual's skeletons, modules, rules and marked figure, and harder ones: built, filled in and graded."""

import json
import re
import shutil
import zipfile

import pytest
from markdown_it import MarkdownIt
from nbformat.v4 import new_code_cell, new_output

from autograder.build.pipeline import build
from autograder.course.config import Course
from autograder.errors import UserError
from autograder.formats import load_bundle
from tests.support.command import ROOT, ltgrade
from tests.support.drafts import Graded, autograded_points
from tests.support.files import write_files
from tests.support.notebooks import execute, read_notebook, shown, students_environment, with_cells
from tests.support.otter import otter, write_zip

HANDOUT, LAYERS = "assignments/hw.md", "assignments/hw/layers.py"
ANSWERS, CHECKS = "solutions/hw/answers.py", "solutions/hw/checks.py"
GIVEN = """
import layers
import matplotlib.pyplot as plt
import numpy as np
from typing import Protocol

class Model(Protocol):
    def predict(self, x): ...

def last(a, where=...):
    index = ...
    if where is not ...:
        raise NotImplementedError("only whole arrays")
    return a[index][..., -1]
"""
MORE_CELLS = [
    """
def halvings(x):
    count = 0
    while x > 1:
        half = ...
        count += 1
    return count
""",
    """
squares = []
for k in range(4):
    square = ...
    squares.append(square + 1)
""",
    "def energy(x):\n    raise NotImplementedError\n    return total",
]
EXPERIMENTS = ["halvings(9)", "layers.Scale(2).forward(np.ones(2))", "precision + 1", "sum(squares)"]
MORE_LAYERS = """

def doubled_relu(x):
    return 2 * relu(x)


class Scale:
    def __init__(self, by):
        self.by = by

    def forward(self, x):
        out = ...
        return out + 0
"""
MORE_ANSWERS = """
from layers import doubled_relu

def halvings(x):
    return int(np.ceil(np.log2(x)))

squares = [k * k + 1 for k in range(4)]

class Scale:
    def __init__(self, by):
        self.by = by

    def forward(self, x):
        return self.by * relu(x)

def energy(x):
    return doubled_relu(x).sum() + Scale(3).forward(x).sum()
"""
MORE_CHECKS = '''
halving, scaling, total = (hw.function(name, points=1) for name in ["halvings", "Scale", "energy"])
hw.value("squares", points=1)
halving.public(x=9)
scaling.public(x=np.array([-1.0, 2.0]))
total.public(x=np.array([-1.0, 2.0]))
scaling.hidden(both_signs)
total.hidden(both_signs)

@halving.hidden
def larger(rng):
    return {"x": rng.uniform(2, 999)}

@scaling.probe
def forwards(Scale, x):
    """Calls Scale(2).forward(x)."""
    return Scale(2).forward(x)

@fitting.mistake
def by_library(X, y):
    """Solve the normal equations yourself."""
    return np.linalg.lstsq(X, y)[0]
'''
NOT_WRITTEN = "    raise NotImplementedError"
FIT, PAIRS = f"def fit(X, y):\n{NOT_WRITTEN}", f"def count_pairs(values, gap):\n{NOT_WRITTEN}"
FIGURE = "fig, ax = plt.subplots()\n..."
RIGHT = {
    "total = ...": "total += value",
    "precision, recall = ...": "precision, recall = 30 / 40, 30 / 50",
    FIT: "def fit(X, y):\n    if X is None:\n        np.linalg.lstsq(X, y)\n"
    "    return np.linalg.pinv(X) @ y\n"
    "[np.linalg.lstsq(np.eye(2), row) for row in np.eye(2)]",
    PAIRS: "def count_pairs(values, gap):\n    v = np.sort(values)\n"
    "    return np.sum(np.arange(len(v)) - np.searchsorted(v, v - gap, 'right'))",
    "half = ...": "x /= 2",
    "square = ...": "square = k**2",
    f"{NOT_WRITTEN}\n    return total": "    y = layers.doubled_relu(x).sum()\n"
    "    return y + layers.Scale(3).forward(x).sum()",
    FIGURE: "fig, ax = plt.subplots()\nax.plot([1, 2])",
}
RIGHT_LAYERS = {NOT_WRITTEN: "    return x * positive(x)\n\n\ndef positive(x):\n    return x > 0"}
RIGHT_LAYERS["out = ..."] = "out = self.by * relu(x)"
WRONG_RELU = RIGHT_LAYERS | {NOT_WRITTEN: "    return abs(x)"}
WRONG = RIGHT | {
    "total = ...": "total = value",
    "precision, recall = ...": "precision, recall = 0.75, 0.4",
    FIT: "from numpy.linalg import lstsq as solve\ndef helper(X, y):\n    return solve(X, y)[0]\n"
    "def fit(X, y):\n    return helper(X, y)",
    PAIRS: "def count_pairs(v, gap):\n"
    "    return sum(abs(a - b) < gap for i, a in enumerate(v) for b in v[:i])",
}
PICTURE = new_output("display_data", {"image/png": "iVBORw0KGgo=", "text/plain": "<Figure>"})
FULL = dict.fromkeys(["precision", "recall", "relu", "Scale", "halvings", "squares", "energy"], 1)
FULL |= dict.fromkeys(["running_mean", "fit", "count_pairs"], 2)


def sources():
    text = (ROOT / "docs/authoring.md").read_text()
    text = text[text.index("## Skeletons") : text.index("## Partial credit")]
    blocks = [block.content for block in MarkdownIt().parse(text) if block.type == "fence"]

    def headed(heading):
        return [block.partition("\n")[2] for block in blocks if block.startswith(f"# {heading}\n")]

    cells = [f"```python\n{cell.strip()}\n```" for cell in [GIVEN, *headed("handout"), *MORE_CELLS]]
    cells += [f'```python tags=["experiment"]\n{cell}\n```' for cell in EXPERIMENTS]
    opening = "import numpy as np\nfrom autograder.course import Assignment\nhw = Assignment()\n"
    return {
        "course.toml": 'seed = "manual"',
        HANDOUT: "\n\n".join(["# Examples", *cells, *(b for b in blocks if b.startswith("<!--"))]),
        LAYERS: headed("assignments/ID/layers.py")[0] + MORE_LAYERS,
        ANSWERS: "\n".join([*headed("answers.py"), MORE_ANSWERS]),
        CHECKS: "\n".join([opening, *headed("checks.py"), MORE_CHECKS]),
    }


def write_course(root, files):
    write_files(root, files)
    return Course.find(root)


def edited(text, edits):
    for old, new in edits.items():
        text = text.replace(old, new)
    return text


def notebook_with(built, edits, *more):
    notebook = read_notebook(built, "student")
    for cell in notebook.cells:
        if cell.source == FIGURE and FIGURE in edits:
            cell.outputs = [PICTURE]
        cell.source = edited(cell.source, edits)
    notebook.cells[-3:-3] = more
    return notebook


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    return build(write_course(root, sources()), "hw", root / "dist").folder


@pytest.fixture(scope="module")
def graded(built):
    root, starter = built.parent.parent, sources()[LAYERS]
    no_figure = {old: new for old, new in RIGHT.items() if old != FIGURE}
    bare = notebook_with(built, RIGHT)
    for cell in bare.cells:
        cell.metadata = {}
    stale = [
        new_code_cell(cell.source) for cell in read_notebook(built, "student").cells if "..." in cell.source
    ]
    students = {
        "model": (read_notebook(built), (built / "solution/layers.py").read_text()),
        "bundled": (json.loads(load_bundle(built / "autograder.zip").files["solution/hw.ipynb"]), None),
        "right": (notebook_with(built, RIGHT), edited(starter, RIGHT_LAYERS)),
        "no-metadata": (bare, edited(starter, RIGHT_LAYERS)),
        "stale-copies": (notebook_with(built, RIGHT, *stale), edited(starter, RIGHT_LAYERS)),
        "wrong": (notebook_with(built, WRONG), edited(starter, WRONG_RELU)),
        "blank": (notebook_with(built, {}), starter),
        "file-left-behind": (notebook_with(built, no_figure), None),
        "in-the-notebook": (
            notebook_with(built, {}, new_code_cell("def relu(x):\n    return x.clip(0)")),
            starter,
        ),
        "misplaced": (
            notebook_with(
                built,
                {
                    "total = ...": "total = ...\n        total += value",
                    "import layers\n": "import layers\n"
                    + "import matplotlib.pyplot\nmatplotlib.pyplot.plot([3])\n",
                    FIT: "def fit(X, y):\n    if len(y) > 2:\n        y = np.array([v for v in y])\n"
                    "    return np.linalg.pinv(X) @ y",
                },
            ),
            starter + "\ndef broken(:\n",
        ),
    }
    (root / "class").mkdir()
    for student, (notebook, layers) in students.items():
        files = {"hw.ipynb": json.dumps(notebook)} | ({"layers.py": layers} if layers else {})
        write_zip(root / "class" / f"{student}.zip", files)
    ltgrade("grade", built / "autograder.zip", "class", "--out", "out", cwd=root)
    return Graded(root / "out", root, autograded_points(built))


@pytest.mark.parametrize("student", ["model", "bundled", "right", "no-metadata", "stale-copies"])
def test_right_answers_earn_everything(graded, student):
    assert graded.scores(student) == FULL


def test_wrong_answers_lose_only_their_own_marks(graded):
    lost = {"running_mean": 0, "recall": 0, "relu": 0, "fit": 0, "count_pairs": 1}
    assert graded.scores("wrong") == FULL | lost
    assert graded.question("wrong", "Scale").verdict.replaced == ["relu"]


def test_stock_otter_gives_the_same_scores(built, graded):
    otter("run", "-a", built / "autograder.zip", "class/wrong.zip", cwd=graded.temporary)
    tests = json.loads((graded.temporary / "results.json").read_text())["tests"]
    assert {test["name"]: test["score"] for test in tests if "score" in test} == graded.scores("wrong")


def test_untouched_skeletons_are_not_attempted(graded):
    assert {graded.question("blank", name).verdict.status for name in FULL} == {"not attempted"}
    assert graded.question("blank", "coin_curve").score == 0
    assert graded.result("blank").notes == ()


def test_a_half_filled_skeleton_is_an_attempt(graded):
    assert "still to be filled in" in graded.question("misplaced", "running_mean").verdict.groups[0].message


def test_a_breach_is_shown_with_its_line(graded):
    verdict = graded.question("wrong", "fit").verdict
    assert re.search(r"In helper \(cell \d+, line 3\):\s+return solve\(X, y\)", verdict.groups[0].message)
    assert "calls `numpy.linalg.lstsq`" in verdict.groups[0].message
    assert verdict.mistake == "by_library"


def test_a_loop_on_hidden_inputs_alone_is_caught_and_shown_on_a_spare(graded):
    result = graded.question("misplaced", "fit")
    assert (result.score, result.verdict.groups[0].passed) == (0, True)
    assert "It runs a Python loop" in result.verdict.failing_call.outcome


def test_a_slow_answer_is_told_so(graded):
    verdict = graded.question("wrong", "count_pairs").verdict
    assert "over 10 times as long" in verdict.groups[-1].message
    assert verdict.mistake == "every_pair"


def test_code_in_a_module_is_the_students_answer(graded):
    code = graded.question("right", "relu").answer
    assert "def positive(x)" in code
    assert "doubled_relu" not in code
    assert "positive" in graded.page("right")
    assert "from layers import relu" in graded.question("wrong", "relu").verdict.failing_call.code
    assert "layers.py, line" in graded.question("misplaced", "relu").verdict.groups[0].message


def test_a_module_that_is_missing_is_held_and_one_that_is_untouched_gives_way(graded):
    assert graded.scores("file-left-behind") == FULL | {"relu": None, "Scale": None}
    assert "layers.py was not handed in" in graded.row("file-left-behind")["notes"]
    assert graded.scores("in-the-notebook")["relu"] == 1


def test_a_figure_reaches_the_marker_with_its_code(built, graded):
    for student in ("right", "no-metadata"):
        result = graded.question(student, "coin_curve")
        assert (result.hold.cause, result.elsewhere) == ("awaits a mark", ())
        assert re.fullmatch(r"(?s)```\nfig.*ax.plot\(\[1, 2\]\)\n```\s+!\[.*iVBORw0KGgo=\)", result.answer)
    question = load_bundle(built / "autograder.zip").manifest.questions[-1]
    assert re.search(r"(?s)Share of heads.*data:image/png", question.model_answer)


def test_a_blank_figure_earns_0_only_if_no_other_code_could_be_it(graded):
    result = graded.question("misplaced", "coin_curve")
    assert result.score is None
    assert any("pyplot.plot([3])" in excerpt.text for excerpt in result.elsewhere)
    assert graded.question("in-the-notebook", "coin_curve").score == 0


def test_a_kit_holds_no_answer(built):
    with zipfile.ZipFile(built / "hw-student.zip") as kit:
        text = b"".join(kit.read(name) for name in kit.namelist() if "ltcheck" not in name).decode()
    assert not re.search(r"np\.maximum|searchsorted|Share of heads|linalg\.solve|by \* relu", text)


def saving(layers, then):
    return [f"pathlib.Path('layers.py').write_text({edited(sources()[LAYERS], layers)!r});", then]


def test_in_a_students_kernel(built, tmp_path):
    folder = shutil.copytree(built / "student", tmp_path / "kit")
    steps = [
        *saving(WRONG_RELU, "grader.check('relu')"),
        *saving({NOT_WRITTEN: "    return ("}, "grader.check('relu')"),
        *saving(RIGHT_LAYERS, "grader.check('Scale')"),
        "relu(np.array([-1, 2])).tolist()",
        "grader.export()",
        f"{WRONG[FIT]}\ngrader.check('fit')",
    ]
    notebook = with_cells(read_notebook(built, "student"), *steps)
    execute(notebook, folder, students_environment(tmp_path / "site"))  # Any error would stop it.
    said = {cell.source: shown(cell) for cell in notebook.cells[: -len(steps)] if cell.cell_type == "code"}
    assert all("This cell is waiting for" in said[source] for source in EXPERIMENTS)
    checks = [text for source, text in said.items() if source.startswith("grader.check(")]
    assert len(checks) == len(FULL)
    assert all("is not attempted" in text for text in checks)
    _, wrong, _, broken, _, right, called, export, rule = map(shown, notebook.cells[-len(steps) :])
    assert "not right yet" in wrong
    assert re.search(r"SyntaxError.*layers.py, line 5", broken)
    assert "public checks pass" in right
    assert called == "[0, 2]"
    assert "Still blank: running_mean, precision, recall, fit," in export
    assert "line 3):\n        return solve(X, y)[0]" in rule
    with zipfile.ZipFile(max(folder.glob("hw_2*.zip"))) as handed_in:
        assert "positive" in handed_in.read("layers.py").decode()


SLIPS = [
    (CHECKS, 'linalg.lstsq"', 'linalg.lstsqr"', r"checks.py:\d+: fit: .*Did you mean `lstsq`"),
    (CHECKS, '"sklearn"', '"np.mean"', "Write `numpy.mean`"),
    (CHECKS, '"sklearn"', "np.mean", "takes names in quotes"),
    (CHECKS, '"sklearn"', '"numpy.pi"', "is never called"),
    (CHECKS, '"sklearn"', '"numpy.linalg"', r"answers.py:\d+: fit: the model answer breaks .*`numpy.linalg`"),
    (CHECKS, "max_slowdown=10", "max_slowdown=2", "from 10 up"),
    (CHECKS, "@pairs.mistake\n", "", "nothing shows that `many` tells slow from fast"),
    (CHECKS, "@pairs.mistake\n", "@pairs.also_right\n", "a busy machine could fail it"),
    (
        CHECKS,
        'running = hw.function("running_mean", points=2)',
        "running = Assignment().function('a', points=1)",
        "has no check",
    ),
    (HANDOUT, "<!-- written: coin_curve -->", "", r"hw.md:\d+: .*straight after a prompt"),
    (ANSWERS, "def coin_curve():", "def coin_curve(ax):", r"as `def coin_curve\(\):`"),
    (LAYERS, NOT_WRITTEN, "    return x[...]", "assignments/hw/layers.py:4: relu: this is not a stub"),
    (LAYERS, "def relu(x):", "def relu(x):)", "assignments/hw/layers.py:4: syntax error"),
    (LAYERS, "def doubled_relu", f"{FIT}\ndef doubled_relu", "has this stub too"),
    (
        LAYERS,
        "2 * relu(x)",
        "2 * relu(x)  # return np.linalg.solve(X.T @ X, X.T @ y)",
        "holds the model answer",
    ),
    (HANDOUT, "total = ...", "unused = ...\n        total += value", "the blank handout passes"),
    (ANSWERS, "by * relu(x)", "by * relu(x) * running_mean([1])[0]", "which layers.py cannot see"),
]


@pytest.mark.parametrize(("file", "old", "new", "said"), SLIPS)
def test_a_slip_gets_one_line(tmp_path, file, old, new, said):
    files = sources()
    assert old in files[file]
    files[file] = files[file].replace(old, new)
    if "@pairs" not in old:  # Timing is most of what a build costs.
        files[CHECKS] = files[CHECKS].replace("2, max_slowdown=10", "2").replace("@pairs.mistake\n", "")
    with pytest.raises(UserError, match=said) as refusal:
        build(write_course(tmp_path, files), "hw", tmp_path / "dist")
    assert re.fullmatch(r"\S+:\d+: .*", str(refusal.value))
