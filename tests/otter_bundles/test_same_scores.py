"""Our scores beside those of the real `otter run`.

One run of otter costs seconds, so each notebook tries many things, one to a question.
"""

import random
import zlib

import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from tests.support.command import ltgrade
from tests.support.otter import CHECK, Assignment, case, question, read_rows, write_zip

SEED = 42
FIRST_DRAW = np.random.RandomState(SEED).rand()

# Each earns its point if the variable of its name is 1 when it is checked. `Q` stands for that name.
EARNS = {
    "overwritten_later": ["Q = 1", CHECK, "Q = 0"],
    "checked_again": ["Q = 0", CHECK, "Q = 1", CHECK],
    "never_checked": ["Q = 0", "Q = 1"],
    "checked_amid_a_cell": ["Q = 1\ngrader.check('Q')\nQ = 0"],
    "checked_by_keyword": ["grader.check(question='Q', global_env={'Q': 1})"],
    "checked_in_a_function": ["def run(name):\n    Q = 0\n    grader.check(name)", "Q = 1\nrun('Q')\nQ = 0"],
    "checked_by_metadata": [new_code_cell("Q = 1", metadata={"otter": {"tests": ["Q"]}}), "Q = 0"],
    "reads_its_result": ["Q = 1\nQ = int(grader.check('Q').passed_all)", CHECK],
    "above_an_error": "Q = 1\n1 / 0\nQ = 0",
    "above_a_stray_return": "Q = 1\nreturn Q",
    "above_sys_exit": "Q = 1\nsys.exit()\nQ = 0",
    "seeded": ["np.random.rand()", f"Q = int(np.random.rand() == {FIRST_DRAW})", CHECK],
    "seeded_in_python": f"import random\nQ = int(random.random() == {random.Random(SEED).random()})",
    "timed": "%%time\nQ = 1",
    "captured": ["%%capture said\nprint(1)", "Q = int(said.stdout)", CHECK],
    "below_magics": "%matplotlib inline\n%load_ext autoreload\n%autoreload 2\n%timeit -n1 -r1 1\nQ = 1",
    "from_the_shell": "!echo 1 > one.txt\nsaid = !cat one.txt\nQ = int(said[0])",
    "from_a_written_module": ["%%writefile mine.py\nONE = 1", "from mine import ONE as Q", CHECK],
    "from_the_last_output": ["7 - 2", "Q = list(Out.values())[-1] - 4", CHECK],
    "from_a_silenced_output": ["6", "2;", "Q = list(Out.values())[-1] - 5", CHECK],
    "from_a_shell_cell": ["%%bash\necho 1 > bash.txt", "%time Q = int(open('bash.txt').read())", CHECK],
    "from_another_folder": "%cd data\nQ = len(open('a.csv').read()) - 2\n%cd ..",
    "from_a_run_script": ["%%writefile run.py\nQ = 1", "%run run.py", CHECK],
    "below_help_and_settings": "len?\n%config InlineBackend.figure_format = 'svg'\n%precision 3\nQ = 1",
    "displayed": "display(3)\nQ = 1",
    "awaited": "import asyncio\nQ = await asyncio.sleep(0, 1)",
    "pickled": "import pickle\nclass Box: one = 1\nQ = pickle.loads(pickle.dumps(Box())).one",
    "with_source": "import inspect\ndef f(): return 'mark'\nQ = inspect.getsource(f).count('mark')",
    "with_history": ["'an earlier cell'", "Q = In[-2].count('earlier')", CHECK],
    "warned": "from warnings import *\nwith catch_warnings(record=True) as w: warn('x')\nQ = len(w)",
    "fresh_figure": [
        "import matplotlib.pyplot as plt\nplt.plot([1])",
        "Q = len(plt.plot([2])[0].axes.lines)",
        CHECK,
    ],
    "shown_figure": "plt.plot([1])\nplt.show()\nplt.plot([2])\nQ = len(plt.gca().lines)",
    "saved_figure": "import os\nplt.savefig('f.png')\nQ = int(os.path.getsize('f.png') > 0)",
    "from_support_files": "import pandas as pd\nQ = len(pd.read_csv('data/a.csv'))",
    "from_a_wide_table": "Q = int('...' not in repr(pd.DataFrame(np.ones((1, 20)))))",
    "kept_figure": [
        "%config InlineBackend.close_figures = False\nplt.plot([1])",
        "Q = len(plt.gca().lines)\n%config InlineBackend.close_figures = True",
        CHECK,
    ],
    "offscreen_figure": [
        "import matplotlib\nplt.close('all')\nmatplotlib.use('Agg')\nplt.plot([1])\nplt.show()",
        "Q = len(plt.gca().lines)",
        CHECK,
    ],
    "not_from_their_copy": "Q = int(open('top.txt').read())",
    "from_their_own_folder": "Q = int(open('data/b.txt').read())",
}
LOSES = {
    "mended_too_late": ["Q = 0", CHECK, "Q = 1"],
    "spoiled_and_checked_again": ["Q = 1", CHECK, "Q = 0", CHECK],
    "spoiled_and_never_checked": ["Q = 1", "Q = 0"],
    "check_all_does_nothing": ["Q = 1", "grader.check_all()", "Q = 0"],
    "check_is_ignored": [
        "Q = 1",
        new_code_cell("grader.check('Q')", metadata={"tags": ["otter_ignore"]}),
        "Q = 0",
    ],
    "below_an_error": "1 / 0\nQ = 1",
    "below_an_unknown_check": "grader.check('nothing')\nQ = 1",
    "below_an_unknown_magic": "%nothing\nQ = 1",
    "below_input": "input()\nQ = 1",
    "above_a_syntax_error": "Q = 1\ndef broken(:",
    "indented_below_the_seed": "  Q = 1",
    "unseeded_under_a_cell_magic": [
        "np.random.rand()",
        f"%%time\nQ = int(np.random.rand() == {FIRST_DRAW})",
        CHECK,
    ],
    "ignored_by_tag": new_code_cell("Q = 1", metadata={"tags": ["otter_ignore"]}),
    "ignored_by_metadata": new_code_cell("Q = 1", metadata={"otter": {"ignore": True}}),
    "never_executed": new_code_cell("Q = 1", metadata={"tags": ["skip-execution"]}),
    "in_markdown": new_markdown_cell("Q = 1"),
}
STEPS = [case("steps > 0"), case("steps > 1", hidden=True), case("steps > 2", hidden=True)]
DOCTESTS = [
    question("steps", *STEPS),
    question("shared", *STEPS, points=6),
    question("remainder", case("steps > 0", points=4), *STEPS[1:], points=6),
    question("listed", *STEPS, points=[1, 2, 4]),
    question("each", *STEPS, points={"each": 2}),
    question("unset", case("steps > 0", points=2), STEPS[2]),
    question("zeros", case("steps > 0", points=0), *STEPS[1:]),
    question("whole", *STEPS, points=3, all_or_nothing=True),
    question("mutated", case("mutated.append(1)\nlen(mutated)", "1"), case("len(mutated)", "1", hidden=True)),
    question("inherits", case("len(mutated)", "1")),
    question("rebound", case("rebound = 5\nrebound", "5"), case("rebound", "1", hidden=True)),
    question("prints", case("prints(2)", "2"), case("prints(3)", "4", hidden=True)),
    question("draws", case("draws()", str(FIRST_DRAW)), case("draws()", str(FIRST_DRAW), hidden=True)),
]
RIGHT = {
    "steps": "steps = 3",
    "mutated": "mutated = []",
    "rebound": "rebound = 1",
    "prints": "def prints(n):\n    print(n, end='')\n    print('x', file=sys.stderr)\n    display(n)",
    "draws": "draws = np.random.rand",
}


def named(name, answer):
    if isinstance(answer, list):
        return [named(name, part) for part in answer]
    if isinstance(answer, dict):
        metadata = (
            {"otter": {"tests": [name]}} if "tests" in answer.metadata.get("otter", {}) else answer.metadata
        )
        return type(answer)(answer, source=named(name, answer.source), metadata=metadata)
    return answer if answer is CHECK else answer.replace("Q", name)


@pytest.fixture(scope="module")
def doctests(tmp_path_factory):
    probes = {name: named(name, answer) for name, answer in (EARNS | LOSES).items()}
    made = Assignment(
        tmp_path_factory.mktemp("doctests"),
        [*DOCTESTS, *(question(name, case(name, "1")) for name in probes)],
        {"name": "hw", "files": ["top.txt", "data"], "generate": {"seed": SEED, "points_possible": 50}},
        {"top.txt": "1", "data/a.csv": "x\n1", "data/b.txt": "0"},
    )
    theirs = {"top.txt": "0", "data/a.csv": "x\n1", "data/b.txt": "1"}
    made.hand_in("adventurous", RIGHT | probes, theirs)
    made.hand_in("halfway", {"steps": "steps = 2", "mutated": "mutated = [0]", "prints": "prints = print"})
    made.hand_in(
        "renamed", {name: probes[name] for name in ("overwritten_later", "mended_too_late")}, name="a.ipynb"
    )
    script = ["import numpy as np", "np.random.rand()", f"seeded = int(np.random.rand() != {FIRST_DRAW})"]
    (made.submissions / "scripted.py").write_text("\n\n".join([*script, "1 / 0", "rebound = 1"]))
    made.grade()
    return made


def assert_same(assignment, student):
    ours, theirs = assignment.scores(student), assignment.otter_run(student)
    our_total, their_total = ours.pop("total"), theirs.pop("total")
    assert ours == pytest.approx(theirs, abs=1e-4)
    assert our_total == pytest.approx(their_total, abs=0.005)
    return ours


def test_cells_and_checks_behave_as_in_otters_kernel(doctests):
    ours = assert_same(doctests, "adventurous")
    assert {name: ours[name] for name in EARNS | LOSES} == dict.fromkeys(EARNS, 1) | dict.fromkeys(LOSES, 0)
    assert [ours[name] for name in ("mutated", "inherits", "rebound", "prints", "draws")] == [
        1,
        1,
        1,
        0.5,
        0.5,
    ]


def test_points_are_shared_as_otter_shares_them(doctests):
    ours = assert_same(doctests, "halfway")
    expected = {"shared": 4, "remainder": 5, "listed": 3, "each": 4, "unset": 2, "zeros": 0.5, "whole": 0}
    assert {name: ours[name] for name in expected} == expected


def test_a_script_is_one_cell(doctests):
    ours = assert_same(doctests, "scripted")
    assert (ours["seeded"], ours["rebound"]) == (1, 0.5)


def test_a_renamed_notebook_loses_nothing_by_otters_failure_to_find_it(doctests):
    ours, theirs = doctests.scores("renamed"), doctests.otter_run("renamed")
    assert (theirs["overwritten_later"], theirs["mended_too_late"]) == (0, 1)
    assert (ours["overwritten_later"], ours["mended_too_late"]) == (1, 1)


def test_points_possible_reaches_feedback_and_exports(doctests):
    total = doctests.rows["halfway"]["total"]
    assert doctests.rows["halfway"]["possible"] == "50"
    assert f"{total} <small>out of 50</small>" in doctests.feedback("halfway")
    assert "which is scaled to a total out of 50" in doctests.feedback("halfway")
    ltgrade("export", doctests.out, "--format", "canvas", "--out", doctests.folder / "canvas.csv")
    exported = read_rows(doctests.folder / "canvas.csv")
    assert (exported["    Points Possible"]["hw"], exported["halfway"]["hw"]) == ("50", total)


def function(parameters, body, **config):
    name = f"test_{zlib.crc32(body.encode())}"
    return case(f"def {name}({parameters}):\n    {body}", "", **config)


def after_an_emoji():
    generator = random.Random(1)
    generator.choice(range(8))
    return generator.random()


FUNCTIONS = [
    question(
        "double",
        function("double", "assert double(1) == 2", failure_message="Try 1."),
        function("double, np", "assert np.all(double(np.arange(3)) == [0, 2, 4])", hidden=True),
        function("env", "assert env['double'](-7) == -14", hidden=True),
        points=3,
    ),
    question(
        "strict",
        function("strict", "assert strict > 0"),
        function("strict", "assert strict > 1", hidden=True),
        all_or_nothing=True,
        points=2,
    ),
    question("sample", function("sample, np", f"assert sample == np.random.default_rng({SEED}).random()")),
    question("planted", function("env", "env['left_by_a_test'] = env['planted'] + 0")),
    question("finds", function("finds", "assert finds == 1")),
    question("emoji", function("emoji", f"assert emoji == {after_an_emoji()}")),
    question("helped", function("helped", "import helper; assert helped == helper.ONE")),
]
ANSWERS = {
    "double": "def double(x):\n    return 2 * x",
    "strict": "strict = 2",
    "sample": ["rng_seed = 7", "sample = np.random.default_rng(rng_seed).random()", CHECK],
    "planted": "planted = 1",
    "finds": "finds = left_by_a_test\nimport random\nrandom.seed(1)",
    "emoji": "emoji = random.random()",
    "helped": ["3 - 2", "helped = _", CHECK],
}


@pytest.fixture(scope="module")
def functions(tmp_path_factory):
    generate = {"seed": SEED, "seed_variable": "rng_seed", "score_threshold": 0.8, "pdf": False}
    config = {
        "tests": {"ok_format": False, "files": True},
        "autograder_files": ["helper.py"],
        "generate": generate,
    }
    made = Assignment(tmp_path_factory.mktemp("functions"), FUNCTIONS, config, {"helper.py": "ONE = 1"})
    made.hand_in("at_the_threshold", ANSWERS | {"strict": "strict = 1"})
    easy = "OK_FORMAT = False\nname = 'double'"
    made.hand_in(
        "below",
        ANSWERS | {"double": "double = lambda x: 2", "helped": "helped = 0"},
        {"tests/double.py": easy},
    )
    write_zip(made.submissions / "nested.zip", {"work/hw.zip": (made.submissions / "below.zip").read_bytes()})
    made.grade()
    return made


def test_exception_tests_at_the_threshold(functions):
    ours = assert_same(functions, "at_the_threshold")
    assert ours == dict.fromkeys(ANSWERS, 1) | {"double": 3, "strict": 0}
    assert functions.rows["at_the_threshold"]["total"] == "10"


def test_exception_tests_below_the_threshold_with_tests_of_their_own(functions):
    assert assert_same(functions, "below")["double"] == 1
    assert functions.rows["below"]["total"] == "0"
    assert "add up to 7 out of 10. At least 80% earns the full 10" in functions.feedback("below")


def test_our_intake_finds_what_otter_would_not(functions):
    assert functions.scores("nested") == functions.scores("below")
