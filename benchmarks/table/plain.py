"""One light assignment, written out both for otter and for nbgrader, and a simulated class for each."""

import random
import shutil
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_raw_cell

from table.timing import timed

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
WRONG_SHARE = 0.2
IMPORTS = "import math\nimport matplotlib.pyplot as plt\nimport numpy as np\nfrom scipy import stats"
PLOTS = (
    "ns = np.arange(10, 500, 10)\nplt.semilogy(ns, [bound(n, 0.1) for n in ns])\nplt.xlabel('n');",
    "plt.hist(np.random.default_rng(0).binomial(100, 0.4, 1000) / 100, bins=20)\nplt.title('Samples');",
)


@dataclass(frozen=True)
class Question:
    signature: str
    right: str
    wrong: str
    inputs: tuple[str, ...]
    """One public case, then the hidden ones."""

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0]

    def source(self, expression: str) -> str:
        return f"def {self.signature}:\n    return {expression}"

    def checks(self) -> list[str]:
        namespace: dict[str, object] = {}
        exec(f"{IMPORTS}\n{self.source(self.right)}", namespace)
        calls = [f"{self.name}({arguments})" for arguments in self.inputs]
        return [f"math.isclose({call}, {float(eval(call, namespace))!r}, rel_tol=1e-6)" for call in calls]


QUESTIONS = (
    Question(
        "bound(n, e)",
        "2 * math.exp(-2 * e**2 * n)",
        "math.exp(-2 * e**2 * n)",
        ("100, 0.1", "9, 0.2", "800, 0.03"),
    ),
    Question(
        "bar(n, d)",
        "np.sqrt(np.log(2 / d) / (2 * n))",
        "np.log(2 / d) / (2 * n)",
        ("100, 0.1", "9, 0.2", "800, 0.03"),
    ),
    Question(
        "size(e, d)",
        "math.ceil(math.log(2 / d) / 2 / e**2)",
        "math.log(1 / d) // e**2",
        ("0.1, 0.1", "0.2, 0.01", "0.03, 0.05"),
    ),
    Question(
        "tail(n, p, k)",
        "stats.binom.sf(k, n, p)",
        "stats.binom.cdf(k, n, p)",
        ("10, 0.5, 6", "90, 0.3, 30", "500, 0.1, 60"),
    ),
    Question("normal_tail(z)", "2 * stats.norm.sf(z)", "stats.norm.sf(z)", ("1", "1.96", "3")),
    Question(
        "risk(a, b)",
        "np.mean(np.array(a) != b)",
        "np.mean(np.array(a) == b)",
        ("[1, -1, 1], 1", "[1] * 9 + [-1], -1", "[-1] * 7, 1"),
    ),
    Question(
        "spread(n, p)", "math.sqrt(p * (1 - p) / n)", "p * (1 - p) / n", ("100, 0.5", "9, 0.2", "800, 0.03")
    ),
    Question(
        "growth(n, d)", "sum(math.comb(n, i) for i in range(d + 1))", "n**d", ("5, 2", "10, 3", "40, 7")
    ),
)


def otter_bundle(folder: Path) -> Path:
    """Make the bundle and the handout with the real `otter assign`."""
    settings = (
        "generate: true\nexport_cell: false\nrun_tests: false\nsolutions_pdf: false\ntemplate_pdf: false"
    )
    cells = [new_raw_cell(f"# ASSIGNMENT CONFIG\n{settings}"), new_code_cell(IMPORTS)]
    for question in QUESTIONS:
        cells += [new_raw_cell(f"# BEGIN QUESTION\nname: {question.name}"), new_raw_cell("# BEGIN SOLUTION")]
        cells += [
            new_code_cell(question.source(f"{question.right}  # SOLUTION")),
            new_raw_cell("# END SOLUTION"),
        ]
        cells.append(new_raw_cell("# BEGIN TESTS"))
        for number, check in enumerate(question.checks()):
            shown = nbformat.v4.new_output("execute_result", {"text/plain": "True"})
            cells.append(new_code_cell(("# HIDDEN\n" if number else "") + check, outputs=[shown]))
        cells += [new_raw_cell("# END TESTS"), new_raw_cell("# END QUESTION")]
    folder.mkdir(parents=True)
    nbformat.write(
        new_notebook(cells=[*cells, *map(new_code_cell, PLOTS)], metadata=KERNEL), folder / "hw.ipynb"
    )
    timed("otter", "assign", "hw.ipynb", "dist", cwd=folder)
    return Path(shutil.copy(next(folder.glob("dist/autograder/*.zip")), folder / "autograder.zip"))


def nbgrader_course(folder: Path, nbgrader: str) -> Path:
    """Make the course with the real `nbgrader generate_assignment`, and return the handout."""

    def marked(source: str, name: str, **role: object) -> nbformat.NotebookNode:
        roles = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
        return new_code_cell(source, metadata={"nbgrader": roles | {"grade_id": name} | role})

    cells = [new_code_cell(IMPORTS)]
    for question in QUESTIONS:
        body = f"    ### BEGIN SOLUTION\n    return {question.right}\n    ### END SOLUTION"
        public, *hidden = (f"assert {check}" for check in question.checks())
        tests = "\n".join([public, "### BEGIN HIDDEN TESTS", *hidden, "### END HIDDEN TESTS"])
        cells.append(marked(f"def {question.signature}:\n{body}", question.name, solution=True))
        cells.append(marked(tests, f"{question.name}_tests", grade=True, locked=True, points=1))
    (source := folder / "source" / "hw").mkdir(parents=True)
    nbformat.write(
        new_notebook(cells=[*cells, *map(new_code_cell, PLOTS)], metadata=KERNEL), source / "hw.ipynb"
    )
    timed(nbgrader, "generate_assignment", "hw", cwd=folder)
    return folder / "release" / "hw" / "hw.ipynb"


def hand_in(handout: Path, target: Path, student: int) -> None:
    """Write one simulated student's notebook. No two are alike."""
    rng = random.Random(student)
    notebook = nbformat.reader.reads(handout.read_text())
    for question in QUESTIONS:
        cell = next(cell for cell in notebook.cells if cell.source.startswith(f"def {question.signature}"))
        expression = question.wrong if rng.random() < WRONG_SHARE else question.right
        result = f"result_{rng.randrange(10**6)}"
        cell.source = f"def {question.signature}:\n    {result} = {expression}\n    return {result}"
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(nbformat.v4.writes(notebook))
