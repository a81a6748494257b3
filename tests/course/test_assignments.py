"""The shipped course as a whole."""

import shutil
from dataclasses import replace

import pytest

from autograder.build.audit import audit
from autograder.build.pipeline import open_recorder
from autograder.course.config import Course
from tests.support.command import ROOT, ltgrade
from tests.support.notebooks import execute, read_notebook, shown, students_environment

COURSE = Course.find(ROOT)
each_assignment = pytest.mark.parametrize("assignment", COURSE.assignment_ids())


@each_assignment
def test_every_function_has_hints_and_an_alternative(assignment):
    with open_recorder(COURSE, assignment) as recorder:
        checks = recorder.loaded.checks
    assert len(checks.questions) >= 7
    assert len(checks.written_questions) in (1, 2)
    functions = [question for question in checks.questions.values() if not question.is_variable]
    assert [q.name for q in functions if len(q.mistakes) < 2 or not q.alternatives] == []
    assert "ltcore" not in (ROOT / "solutions" / assignment / "answers.py").read_text()


@pytest.mark.parametrize(
    ("assignment", "name", "seed"),
    [
        ("hw03_hoeffding", "deviation_probability", "53e431fe5f1805adf7dd93042a6a86b2"),
        ("hw01_bayes", "my_prior", "trial 1"),
        ("hw06_bias_variance", "my_alpha", "trial 41"),
    ],
)
def test_a_seed_whose_random_cases_miss_a_mistake_still_builds(assignment, name, seed):
    """`init` gives each course its own seed."""
    with open_recorder(replace(COURSE, seed=seed), assignment) as recorder:
        question = recorder.loaded.checks.questions[name]
        audit(recorder, question, recorder.record(question))


@each_assignment
def test_the_solution_runs_in_a_real_kernel_and_draws_its_plots(dist, tmp_path, assignment):
    folder = shutil.copytree(dist / assignment / "solution", tmp_path / "kit")
    notebook = execute(read_notebook(dist / assignment), folder, students_environment(tmp_path / "site"))
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert any(shown(cell, "image/png") for cell in cells)
    (summary,) = [shown(cell) for cell in cells if cell.source.startswith("grader.check_all()")]
    assert "not right yet" not in summary
    assert "hidden check" in summary.lower()


@each_assignment
def test_the_blank_handout_runs_to_its_end_with_no_error_or_empty_figure(dist, tmp_path, assignment):
    folder = shutil.copytree(dist / assignment / "student", tmp_path / "kit")
    blank = read_notebook(dist / assignment, "student")
    notebook = execute(blank, folder, students_environment(tmp_path / "site"))
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [out for cell in cells for out in cell.outputs if out.output_type == "error"] == []
    waiting = [cell for cell in cells if "This cell" in shown(cell)]
    assert waiting
    assert not any("image/png" in out.get("data", {}) for cell in waiting for out in cell.outputs)
    assert "\n0 of " in shown(cells[-2])


def test_hidden_cases_reject_a_sample_of_mutants():
    summary = ltgrade("strength", "--sample", 6, cwd=ROOT).stdout.splitlines()[-1]
    assert int(summary.split()[4]) >= 40, summary
