"""Make assignments with the real `otter assign`, and grade them with `otter run` and with us."""

import csv
import json
import subprocess
import sys
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
import yaml
from nbformat.v4 import new_code_cell, new_notebook, new_output, new_raw_cell

from tests.support.command import ltgrade
from tests.support.files import write_files

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
CHECK = object()
"""Stands for the question's own check cell."""


def case(code, output="True", **config):
    header = f'""" # BEGIN TEST CONFIG\n{yaml.dump(config)}""" # END TEST CONFIG\n' if config else ""
    shown = [new_output("execute_result", {"text/plain": output})] if output else []
    return new_code_cell(header + code, outputs=shown)


def question(name, *cases, **config):
    return [
        new_raw_cell(f"# BEGIN QUESTION\n{yaml.dump({'name': name} | config)}"),
        new_raw_cell("# BEGIN SOLUTION"),
        new_code_cell(f"{name} = 1 # SOLUTION"),
        new_raw_cell("# END SOLUTION"),
        new_raw_cell("# BEGIN TESTS"),
        *(new_code_cell(cell.source, outputs=cell.outputs) for cell in cases),
        new_raw_cell("# END TESTS"),
        new_raw_cell("# END QUESTION"),
    ]


def otter(*arguments, cwd, python=sys.executable):
    done = subprocess.run(
        [python, "-m", "otter", *map(str, arguments)], cwd=cwd, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


@dataclass
class Assignment:
    folder: Path
    questions: list
    config: dict
    files: dict = field(default_factory=dict)
    python: str = sys.executable

    def __post_init__(self):
        write_files(self.folder, self.files)
        config = {"generate": True, "run_tests": False, "check_all_cell": True} | self.config
        cells = [
            new_raw_cell(f"# ASSIGNMENT CONFIG\n{yaml.dump(config)}"),
            new_code_cell("import numpy as np"),
        ]
        cells += [cell for question_cells in self.questions for cell in question_cells]
        nbformat.write(new_notebook(cells=cells, metadata=KERNEL), self.folder / "hw.ipynb")
        otter("assign", "hw.ipynb", "dist", cwd=self.folder, python=self.python)
        self.bundle = next(self.folder.glob("dist/autograder/*.zip"))
        self.submissions = self.folder / "submissions"
        self.submissions.mkdir()

    def hand_in(self, student, answers, files=None, name="hw.ipynb"):
        """Each answer is a cell above the question's check, or a list of cells that replaces both."""
        notebook = nbformat.read(self.folder / "dist/student/hw.ipynb", 4)
        stubs = {f"{question} = ...": question for question in answers}
        checks = {f'grader.check("{question}")' for question in answers}
        cells = []
        for cell in notebook.cells:
            if question := stubs.get(cell.source):
                parts = (
                    answers[question] if isinstance(answers[question], list) else [answers[question], CHECK]
                )
                parts = [f'grader.check("{question}")' if part is CHECK else part for part in parts]
                cells += [new_code_cell(part) if isinstance(part, str) else part for part in parts]
            elif cell.source not in checks:
                cells.append(cell)
        notebook.cells, notebook.nbformat_minor = cells, 5
        write_zip(self.submissions / f"{student}.zip", {name: nbformat.v4.writes(notebook)} | (files or {}))

    def otter_run(self, student):
        """Return each question's score, and the total."""
        submission = next(self.submissions.glob(f"{student}.*"))
        otter("run", "-a", self.bundle, submission, cwd=self.folder, python=self.python)
        results = json.loads((self.folder / "results.json").read_text())
        scores = {test["name"]: test["score"] for test in results["tests"] if "score" in test}
        return scores | {"total": results.get("score", sum(scores.values()))}

    def grade(self, *options):
        self.out = self.folder / "out"
        self.printed = ltgrade("grade", self.bundle, self.submissions, "--out", self.out, *options).stdout
        self.rows = read_rows(self.out / "grades.csv")

    def scores(self, student):
        row = self.rows[student]
        assert row["status"] == "graded", row["notes"]
        return {name: float(row[name]) for name in row.keys() - {"student", "possible", "status", "notes"}}

    def feedback(self, student):
        return (self.out / "feedback" / f"{student}.html").read_text()


def write_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def read_rows(path):
    with path.open(encoding="utf-8-sig") as file:
        return {next(iter(row.values())): row for row in csv.DictReader(file)}
