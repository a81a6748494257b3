"""An author's code is copied into the grader with all that it needs, or the build says why not."""

import shutil

import pytest

from autograder.build.pipeline import build
from autograder.course.config import Course
from autograder.errors import UserError
from autograder.formats import load_bundle
from autograder.runtime.checker import Checker, LocalAnswers
from autograder.runtime.records import Record
from tests.support.command import ROOT, ltgrade
from tests.support.files import write_files

HANDOUT = """# Even

```python
def even_above(n):
    raise NotImplementedError
```
"""
ANSWERS = "def even_above(n):\n    return 2 * (n // 2 + 1)\n"
HEADER = "from autograder.course import Assignment, Satisfies\n\nhw = Assignment()\n"
QUESTION = """
def is_even(result):
    return result % 2 == 0

{rules}

def verify(result, expected, n):
    assert n < result <= n + 20
    for rule in RULES:
        assert rule(result)

q = hw.function("even_above", points=1, judged_by=Satisfies(verify, verify))
q.public(n=3)
{more}

@q.hidden
def pairs(rng):
    yield {{"n": 5}}
    yield {{"n": 50}}
"""
CHANGES = {
    "a method": "RULES = []\nRULES.append(is_even)",
    "an item": "RULES = [bool]\nRULES[0] = is_even",
    "an operator": "RULES = []\nRULES += [is_even]",
    "a loop": "RULES = []\nfor each in [is_even]:\n    RULES.append(each)",
    "a branch": "RULES = []\nif True:\n    RULES = [is_even]",
    "an alias": "RULES = []\nsame = RULES\nsame.append(is_even)",
    "its original": "first = []\nRULES = first\nfirst.append(is_even)",
    "a container": "BOOK = {'rules': []}\nRULES = BOOK['rules']\nBOOK['rules'].append(is_even)",
    "a function": "RULES = []\ndef add(rule):\n    RULES.append(rule)\nadd(is_even)",
    "a global statement": "RULES = []\ndef add():\n    global RULES\n    RULES = [is_even]\nadd()",
    "a decorator": "RULES = []\ndef rule(f):\n    RULES.append(f)\n@rule\ndef g(r): return is_even(r)",
    "a class": "class Book:\n    rules = []\nBook.rules.append(is_even)\nRULES = Book.rules",
    "one line": "RULES = []; RULES.append(is_even); RULES = RULES[:1]",
    "a library's setting": "import string\nstring.two = 2\nRULES = [lambda r: r % string.two == 0]",
}


def write(root, files):
    write_files(root, {"course.toml": 'seed = "1"', "assignments/hw.md": HANDOUT, **files})


def built(root, checks, answers=ANSWERS, **others):
    write(root, {"solutions/hw/answers.py": answers, "solutions/hw/checks.py": checks, **others})
    return record_of(root)


def record_of(root):
    bundle = load_bundle(build(Course.find(root), "hw", root / "dist").folder / "autograder.zip")
    return Record.from_text(bundle.record_text("even_above"))


def statuses(record):
    answers = [lambda n: n + 2 - n % 2, lambda n: n + 1 + n % 2]
    return [
        Checker({record.name: record}, LocalAnswers({record.name: f})).verdict(record.name).status
        for f in answers
    ]


@pytest.mark.parametrize("change", CHANGES)
def test_a_verifier_keeps_the_statements_that_change_its_data(tmp_path, monkeypatch, change):
    record = built(tmp_path, HEADER + QUESTION.format(rules=CHANGES[change], more=""))
    monkeypatch.delattr("string.two", raising=False)
    assert statuses(record) == ["correct", "wrong"]


def test_a_statement_that_only_reads_the_data_stays_out_of_the_kit(tmp_path):
    rules = "RULES = [is_even]\nSECRET = RULES.index(is_even)\nprint(RULES, 'SECRET')"
    assert "SECRET" not in built(tmp_path, HEADER + QUESTION.format(rules=rules, more="")).to_text()


def test_a_model_answer_may_fill_in_its_data(tmp_path):
    answers = (
        'W = {}\nW["a"] = 2\n' + ANSWERS.replace("2 *", 'W["a"] *') + 'weights = {}\nweights["a"] = 1.5\n'
    )
    handout = {"assignments/hw.md": HANDOUT + "\n```python\nweights = ...\n```\n"}
    checks = HEADER + QUESTION.format(rules="RULES = [is_even]", more='hw.value("weights", points=1)')
    built(tmp_path, checks, answers, **handout)
    ltgrade("grade", "dist/hw/autograder.zip", "dist/hw/solution/hw.ipynb", "--out", "out", cwd=tmp_path)
    assert (tmp_path / "out/grades.csv").read_text().splitlines()[1].startswith("hw,1,1,2,2,graded")


@pytest.mark.parametrize(
    ("rules", "more", "words"),
    [
        (
            "import random\nRULES = [is_even]\nLIMIT = random.random()\nRULES.append(lambda r: r > LIMIT)",
            "",
            "LIMIT",
        ),
        ("RULES = []", "q.public(n=RULES.append(is_even) or 7)", "RULES: this comes out differently"),
        ("from . import answers\nRULES = [lambda r: bool(answers)]", "", "import each name as it is"),
    ],
)
def test_what_cannot_be_copied_is_refused(tmp_path, rules, more, words):
    with pytest.raises(UserError, match=rf"checks.py:\d+: .*{words}"):
        built(tmp_path, HEADER + QUESTION.format(rules=rules, more=more))


PACKAGE = {
    "solutions/shared.py": "RULES = []\n",
    "solutions/hw/answers.py": ANSWERS,
    "solutions/hw/checks/__init__.py": HEADER,
    "solutions/hw/checks/_helpers.py": "from ...shared import RULES\ndef add(rule): RULES.append(rule)\n",
    "solutions/hw/checks/even_above.py": "from autograder.course import Satisfies\nfrom . import hw\n"
    + QUESTION.format(rules="from ._helpers import RULES, add\nadd(is_even)", more=""),
}


def test_checks_may_be_a_package_with_helpers_of_its_own_and_of_the_course(tmp_path):
    write(tmp_path, PACKAGE)
    assert statuses(record_of(tmp_path)) == ["correct", "wrong"]


@pytest.mark.parametrize(
    ("name", "addition", "message"),
    [
        ("hw/checks/even_above.py", "1 / 0", r"solutions/hw/checks/even_above.py:\d+: .*ZeroDivisionError"),
        ("shared.py", "def broken(:", "solutions/shared.py:2: syntax error"),
        ("hw/checks.py", HEADER, "Keep one of the two"),
        ("hw/checks/even_above copy.py", "", "name this file after its question"),
        ("shared.py", "def is_even(r):\n    return True\nRULES.append(is_even)", "has another `is_even`"),
    ],
)
def test_a_slip_in_a_package_names_its_file(tmp_path, name, addition, message):
    write(tmp_path, PACKAGE | {f"solutions/{name}": PACKAGE.get(f"solutions/{name}", "") + addition})
    with pytest.raises(UserError, match=message):
        record_of(tmp_path)


NEW_KIND = """
from dataclasses import dataclass

from .base import Fault, Kind


@dataclass(frozen=True)
class Congruent(Kind):
    modulus: int

    def judge(self, got, case):
        is_right = isinstance(got, int) and (got - case.expected) % self.modulus == 0
        return None if is_right else Fault("value", "That leaves another remainder.")
"""


def test_a_new_kind_is_one_file(tmp_path):
    shutil.copytree(
        ROOT / "autograder", tmp_path / "autograder", ignore=shutil.ignore_patterns("__pycache__")
    )
    checks = QUESTION.format(rules="", more="").replace("Satisfies(verify, verify)", "Congruent(100)")
    files = {
        "solutions/hw/answers.py": ANSWERS,
        "solutions/hw/checks.py": HEADER.replace("Satisfies", "Congruent") + checks,
    }
    files["class/right.py"], files["class/wrong.py"] = (f"{ANSWERS.rstrip()} + {more}" for more in (100, 1))
    write(tmp_path, files | {"autograder/runtime/kinds/congruent.py": NEW_KIND})
    ltgrade("build", cwd=tmp_path)
    ltgrade("grade", "dist/hw/autograder.zip", "class", "--out", "out", cwd=tmp_path)
    rows = (tmp_path / "out/grades.csv").read_text().splitlines()[1:]
    assert [row.split(",")[:2] for row in rows] == [["right", "1"], ["wrong", "0"]]
