"""Importing other graders' sources, and answers that are tables, formulas and fitted models."""

from pathlib import Path

import nbformat
from nbformat.v4 import new_notebook, new_raw_cell
from table.timing import ltgrade, timed

from tests.support import nbgrader, otter
from tests.support.manual_examples import write_assignment
from uses.classes import Timings

QUESTIONS, STUDENTS = 12, 10
KINDS = {
    "tables of 1,000 rows": (
        1000,
        """
import pandas as pd
def answer(df):
    return df.assign(share=df.value / df.groupby("kind").value.transform("sum"))
""",
        """
import pandas as pd
def case(rng, size):
    kinds = [f"kind {number}" for number in rng.integers(9, size=size)]
    return {"df": pd.DataFrame({"kind": kinds, "value": rng.random(size), "day": range(size)})}
""",
    ),
    "formulas of 5 terms": (
        5,
        """
import sympy as sp
def answer(f, x):
    return sp.diff(f, x)
""",
        """
import sympy as sp
def case(rng, size):
    x = sp.Symbol("x")
    return {"f": sum(int(rng.integers(2, 9)) * sp.sin(k * x) for k in range(1, size + 1)), "x": x}
""",
    ),
    "models fitted to 1,000 rows": (
        1000,
        """
from sklearn.naive_bayes import GaussianNB
def answer(X, y):
    return GaussianNB().fit(X, y)
""",
        """
def case(rng, size):
    X = rng.normal(size=(size, 4))
    return {"X": X, "y": (X.sum(axis=1) > 0).astype(int), "predict_on": rng.normal(size=(size, 4))}
""",
    ),
}
"""The usual size, the answer, and how a case is drawn."""
CHECKS = """
import numpy as np
from autograder.course import Assignment
hw = Assignment()
question = hw.function("answer", points=1)
question.public(**case(np.random.default_rng(0), 5))
@question.hidden(draws=4)
def drawn(rng):
    return case(rng, {size})
"""


def timings(folder: Path, times: int) -> Timings:
    yield from _imports(folder, [f"q{number}" for number in range(QUESTIONS * times)])
    for number, (kind, (size, answer, case)) in enumerate(KINDS.items()):
        course = folder / f"course-{number}"
        write_assignment(course, "hw", answer, case + CHECKS.format(size=size * times))
        yield f"`build`: {kind}", timed("ltgrade", "build", cwd=course)
        solution = (course / "dist/hw/solution/hw.ipynb").read_bytes()
        (course / "class").mkdir()
        for student in range(STUDENTS):
            (course / f"class/simulated-{student}.ipynb").write_bytes(solution + b"\n" * student)
        grade = "grade", course / "dist/hw/autograder.zip", course / "class", "--out", course / "out"
        yield f"`grade`, {STUDENTS} students: {kind}", ltgrade(*grade)


def _imports(folder: Path, names: list[str]) -> Timings:
    master, source = [new_raw_cell("# ASSIGNMENT CONFIG\ngenerate: true")], []
    for name in names:
        master += otter.question(name, otter.case(f"{name} > 0"), otter.case(f"{name} == 1", hidden=True))
        source.append(nbgrader.answer(name, f"{name} = 1"))
        source.append(nbgrader.checks(f"{name}_tests", f"assert {name} > 0", f"assert {name} == 1"))
    nbformat.write(new_notebook(cells=master, metadata=otter.KERNEL), folder / "master.ipynb")
    nbgrader.save(folder / "source/hw/hw.ipynb", source)
    for what, path in (("an otter master", "master.ipynb"), ("an nbgrader source", "source/hw")):
        cost = ltgrade("import", folder / path, "--out", folder / f"imported-{path[:6]}")
        yield f"`import`: {what} of {QUESTIONS} questions", cost
