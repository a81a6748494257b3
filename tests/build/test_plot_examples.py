"""Build the manual's plot questions, and grade right, differently right and wrong answers to them."""

import csv
import re

import nbformat

from tests.support.command import ROOT, ltgrade
from tests.support.files import write_files

OTHERWISE = """
def boundary(points, w, ax):
    for side in (True, False):
        ax.plot(*points[(points @ w > 0) == side].T, "o")
    ax.axline((0, 0), slope=-w[0] / w[1])
def scores(points, w, ax):
    plt.colorbar(ax.scatter(*points.T, c=points @ w, cmap="bwr"))
def products(points, w, ax):
    ax.pcolormesh(points[:3] * w)
def spread(points, w):
    plt.subplots()[1].stairs(*np.histogram(points @ w, 12))
    plt.show()
def features(points, w, axes):
    for ax, column in zip(axes, (points * w).T):
        ax.plot(column, "r:")
"""
SLIPS = {
    "levels=[0]": "levels=[0.5]",
    "c=points @ w)": "c=points[:, 0] ** 2)",
    "(points[:3] * w)": "((points[:3] * w).T)",
    "bins=8": "density=True",
    "[:, 1] * w[1]": "[:, 1]",
}
HINTS = [
    "wrong: the boundary",
    "colouring of the points",
    "is transposed",
    "should show counts",
    "In panel 2",
]


def test_the_examples_build_and_tell_right_from_wrong(tmp_path):
    section = (ROOT / "docs/authoring.md").read_text().partition("## What a plot may hold")[2]
    answers, checks = re.findall(r"```python\n(.*?)```", section, re.DOTALL)[:2]
    heads = re.findall(r"def ((\w+)\(.*)", answers)
    imports = answers.partition("\n\n")[0]
    cells = [imports, *(f"def {head}\n    raise NotImplementedError" for head, _ in heads)]
    ltgrade("init", tmp_path, "--empty")
    write_files(
        tmp_path,
        {
            "assignments/plots.md": "# Plots\n\n" + "\n".join(f"```python\n{cell}\n```\n" for cell in cells),
            "solutions/plots/answers.py": answers,
            "solutions/plots/checks.py": checks,
        },
    )
    ltgrade("build", cwd=tmp_path)

    wrong = answers
    for right, slip in SLIPS.items():
        wrong = wrong.replace(right, slip)
    (tmp_path / "class").mkdir()
    for name, code in {"right": answers, "otherwise": imports + OTHERWISE, "wrong": wrong}.items():
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
        nbformat.write(notebook, tmp_path / f"class/{name}.ipynb")
    ltgrade("grade", "dist/plots/autograder.zip", "class", "--out", "graded", cwd=tmp_path)
    with (tmp_path / "graded/grades.csv").open(encoding="utf-8-sig") as file:
        marks = {row["student"]: {row[name] for _, name in heads} for row in csv.DictReader(file)}
    assert marks == {"right": {"1"}, "otherwise": {"1"}, "wrong": {"0"}}
    (page,) = [path.read_text() for path in tmp_path.glob("graded/feedback/wrong*.html")]
    assert [hint for hint in HINTS if hint not in page] == []
    assert page.count('<figure class="plot">') == 6
