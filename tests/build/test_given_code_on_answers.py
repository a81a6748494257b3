"""The recipe in docs/data-science.md whose given cells use an answer, with more such cells after it."""

import json
import re
import subprocess
import sys
import zipfile

import nbformat
import pytest
from markdown_it import MarkdownIt

from autograder.build.pipeline import build
from autograder.course.config import Course
from autograder.errors import UserError
from autograder.runtime.checker import Checker, LocalAnswers
from autograder.runtime.records import Record
from tests.support.command import ROOT, ltgrade
from tests.support.drafts import Graded, autograded_points
from tests.support.files import write_files
from tests.support.manual_examples import examples
from tests.support.notebooks import execute, read_notebook, shown, students_environment

MORE_CELLS = [
    "sizes = ...",
    "pivot = ...",
    "first_rows = ...",
    "columns = ...",
    "X_train = X_train[columns] * 10\nflowers['petal'] *= 10",
    "ridge = ...",
    "ridge.fit(X_train, y_train)",
    "optional = ...",
    "def fit_score(estimator, X, y):\n    raise NotImplementedError",
]
MORE_ANSWERS = """
from sklearn.base import clone
from sklearn.linear_model import Ridge
from .handout import flowers

sizes = flowers.groupby("species").petal.agg(least="min", usual="mean")
pivot = flowers.assign(long=flowers.length > 5.5).pivot_table("petal", "species", "long")
first_rows = X_train.head(9)
columns = ["length"]
ridge = Ridge(30)
optional = flowers.width.mean()

def fit_score(estimator, X, y):
    return clone(estimator).fit(X, y).score(X, y)
"""
MORE_CHECKS = """
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

for name in ("sizes", "pivot", "first_rows", "columns"):
    hw.value(name, points=1, relations={"names": 0.5, "transposed": 0.25})
hw.value("optional", points=0)
line = hw.value("ridge", points=1)
line.public(predict_on=raw[["length"]].head())
score = hw.function("fit_score", points=1)
score.public(estimator=make_pipeline(Ridge()), X=raw.values[45:65, :2] / 7, y=raw.values[45:65, 4])

@line.hidden
def lengths(rng):
    return {"predict_on": raw[["length"]] * 10}

@score.hidden(draws=2)
def noise(rng):
    return {"estimator": Ridge(), "X": rng.normal(size=(9, 2)), "y": rng.normal(size=9)}
"""
RIDGE = "from sklearn.linear_model import Ridge\n"
STUDENTS = {
    "right": {},
    "reordered": {
        "clean": "def clean(df): return df[df.width <= 4].drop_duplicates()[::-1].reset_index(drop=True)"
    },
    "slipped": {"clean": "def clean(df): return df[df.width <= 3.5]", "columns": "columns = ['width']"},
    "unwritten": {"clean": "def clean(df):\n    raise NotImplementedError"},
    "untidy": {
        "model": "flowers.head()\nridge = LogisticRegression()\nridge.fit(X_train, y_train)\nmodel = ridge\n"
        "def accuracy(n): return model.score(X_test[:n], y_test[:n])",
        "pivot": "sizes['more'] = 1\nsizes = sizes.assign(most=2)\n"
        "pivot = flowers.assign(long=flowers.length > 5.5).groupby(['species', 'long'])"
        "[['petal']].mean().unstack()",
        # Right only when it is run alone, which would hold a question with points.
        "optional": "optional = 2.5 if 'later' in globals() else flowers.width.mean()",
        "columns": "later = []\nlater.append(1)\ncolumns = ['length']",
    },
    "wrong": {
        "sizes": "sizes = flowers.groupby('species').petal.agg(['min', 'mean'])",
        "pivot": "pivot = flowers.assign(long=flowers.length > 5.5).pivot_table('petal', 'long', 'species')",
        "first_rows": "first_rows = X_train.head(9).assign(more=1)",
        "ridge": RIDGE + "class Narrow(Ridge):\n    def predict(self, X): return [0, 1, 2, 3, 4] + X.length\n"
        "ridge = Narrow()",
        "fit_score": "def fit_score(estimator, X, y): return estimator.fit(X, y).score(X, y)",
    },
}


def write_course(root, handout, answers, checks):
    files = {
        "assignments/hw.md": handout,
        "solutions/hw/answers.py": answers,
        "solutions/hw/checks.py": checks,
    }
    write_files(root, files | {"course.toml": 'seed = "manual"'})
    return build(Course.find(root), "hw", root / "dist")


def fenced(cells):
    return "".join(f"\n```python\n{cell}\n```\n" for cell in cells)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root, page = tmp_path_factory.mktemp("given"), "data-science.md"
    blocks = MarkdownIt().parse((ROOT / "docs" / page).read_text())
    (handout,) = [block.content for block in blocks if block.info == "markdown"]
    answers, checks = (examples(page, f"solutions/flowers/{name}.py") for name in ("answers", "checks"))
    handout += "\nGive the `least` and the `usual` petal of each species.\n" + fenced(MORE_CELLS)
    write_course(root, handout, answers + MORE_ANSWERS, checks + MORE_CHECKS)
    (root / "class").mkdir()
    for student, own in STUDENTS.items():
        notebook = read_notebook(root / "dist/hw")
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        cells = {n: next(c for c in code if re.search(rf"(?m)^(def {n}\(|{n} =)", c.source)) for n in own}
        for name, cell in cells.items():
            cell.source = own[name]
        nbformat.write(notebook, root / "class" / f"{student}.ipynb")
    ltgrade("grade", "dist/hw/autograder.zip", "class", "--out", "out", cwd=root)
    return Graded(root / "out", root, autograded_points(root / "dist/hw"))


@pytest.mark.parametrize("student", ["right", "reordered", "untidy"])
def test_right_answers_earn_everything_and_are_not_held(graded, student):
    assert graded.scores(student) == graded.points
    assert graded.row(student)["status"] == "graded"


def test_a_doubt_about_a_question_without_points_holds_nothing(graded):
    doubted = graded.question("untidy", "optional")
    assert (doubted.score, doubted.verdict, doubted.hold) == (0, None, None)


def test_a_slip_costs_only_its_own_question(graded):
    assert graded.scores("slipped") == graded.points | {"clean": 0, "columns": 0}
    assert graded.scores("unwritten") == graded.points | {"clean": 0}
    assert graded.question("slipped", "accuracy").verdict.replaced == ["clean"]


def test_stock_otter_gives_the_same_scores(graded, tmp_path):
    notebook = nbformat.read(graded.temporary / "class/slipped.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell("sizes['more'] = 1"))
    nbformat.write(notebook, tmp_path / "hw.ipynb")
    bundle = graded.temporary / "dist/hw/autograder.zip"
    command = [sys.executable, "-m", "otter", "run", "-a", bundle, "hw.ipynb"]
    subprocess.run(command, cwd=tmp_path, env=students_environment(tmp_path / "site"), check=True)
    tests = json.loads((tmp_path / "results.json").read_text())["tests"]
    assert {test["name"]: test["score"] for test in tests if "score" in test} == graded.scores("slipped")


def test_a_blank_notebook_waits_in_one_line_and_holds_no_answer(graded, tmp_path):
    kit = graded.temporary / "dist/hw/student"
    for path in (path for path in kit.rglob("*") if path.is_file()):
        assert not re.search(rb"drop_duplicates|Ridge\(30|X_test\[:n", path.read_bytes())
    notebook = read_notebook(kit.parent, "student")
    notebook.cells.pop()
    execute(notebook, kit, students_environment(tmp_path / "site"))
    said = {cell.source[:9]: shown(cell) for cell in notebook.cells if cell.cell_type == "code"}
    assert said["flowers ="].startswith("This cell is waiting for clean,")
    assert said["X_train ="] == "This cell needs `X_train`, from an earlier cell that was waiting for clean."


def test_wrong_tables_are_named_and_credited(graded):
    lost = {"sizes": 0.5, "pivot": 0.25, "first_rows": 0, "ridge": 0}
    assert graded.scores("wrong") == graded.points | lost
    verdicts = {name: graded.question("wrong", name).verdict for name in lost}
    assert "under other column names" in verdicts["sizes"].hint
    assert verdicts["sizes"].groups[0].message == "The question asks for columns named ['least', 'usual']."
    assert "each `long` should be a column" in verdicts["pivot"].groups[0].message
    assert "the right table with more columns" in verdicts["first_rows"].hint
    assert verdicts["first_rows"].groups[0].passed, "The question does not name these columns."
    assert "works on the public rows, and raises an error on the hidden ones" in verdicts["ridge"].hint


def test_the_code_shown_is_what_made_the_answer(graded):
    lines = graded.question("untidy", "model").answer.split("\n\n")
    assert lines == ["ridge = LogisticRegression()", "ridge.fit(X_train, y_train)", "model = ridge"]


def test_fitting_the_callers_estimator_is_noticed(graded):
    (breach,) = graded.question("wrong", "fit_score").verdict.breaches
    assert "It fits or changes `estimator`" in breach
    assert graded.question("right", "fit_score").verdict.breaches == []


def test_a_long_call_comes_after_its_diagnosis(graded):
    with zipfile.ZipFile(graded.temporary / "dist/hw/hw-student.zip") as kit:
        record = Record.from_text(kit.read("tests/lib/records/fit_score.json").decode())
    checker = Checker({"fit_score": record}, LocalAnswers({"fit_score": lambda estimator, X, y: 7}))
    assert checker.verdict("fit_score").groups[0].message.startswith("Yours:    7\nExpected: ")
    page = graded.page("slipped")
    assert page.index("Some rows are missing") < page.index("Paste this into your notebook")


CHECKS = "from autograder.course import Assignment\nhw = Assignment()\nhw.value('rate', points=1)\n"


def test_the_model_answers_may_be_in_any_order(tmp_path):
    handout = "# T\n" + fenced(["base = 1.5", "rate = ...", "twice = 2 * rate", "cost = ..."])
    answers = "from .handout import base, twice\ncost = twice + 0.1\nrate = base / 7\n"
    assert write_course(tmp_path, handout, answers, CHECKS + "hw.value('cost', points=1)").questions == 2


def test_given_code_may_call_an_answer_in_a_module(tmp_path):
    (tmp_path / "assignments/hw").mkdir(parents=True)
    (tmp_path / "assignments/hw/tools.py").write_text("def third(x):\n    raise NotImplementedError\n")
    cells = ["import tools\nfrom tools import third", "base = third(1) + tools.third(1)", "rate = ..."]
    answers = "from .handout import base\ndef third(x): return x / 3\nrate = base / 7\n"
    checks = (
        "q = hw.function('third', points=1)\nq.public(x=1)\n"
        "@q.hidden(draws=2)\ndef some(rng): return {'x': rng.random()}"
    )
    folder = write_course(tmp_path, "# T\n" + fenced(cells), answers, CHECKS + checks).folder
    with zipfile.ZipFile(folder / "autograder.zip") as bundle:
        record = Record.from_text(bundle.read("tests/lib/records/rate.json").decode())
    assert (record.groups[1].cases[0].expected, record.uses) == (pytest.approx(2 / 21), ["third"])


def test_an_answer_that_needs_later_given_code_is_refused(tmp_path):
    handout = "# T\n" + fenced(["rate = ...", "twice = 2 * rate"])
    with pytest.raises(UserError, match=r"answers.py:2: rate: line 8 .* `twice` from further down"):
        write_course(tmp_path, handout, "from .handout import twice\nrate = twice / 7\n", CHECKS)
