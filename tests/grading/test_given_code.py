"""Starter files, and notebooks from before a handout was corrected, through `build` and `grade`."""

import json

import pytest

from autograder.gradebook import Gradebook
from tests.support.command import ltgrade
from tests.support.downloads import code, markdown, save, zipped
from tests.support.files import write_files

HANDOUT = '''\
# Rates

```python
import layers

RATE = 3.0
STEP = 5.0


def shifted(x):
    return x - 1
```

```python
def scaled(x):
    """Return the shifted x times the rate."""
    raise NotImplementedError
```

```python
def stepped(x):
    raise NotImplementedError
```

```python
def activated(x):
    raise NotImplementedError
```

```python tags=["experiment"]
sample = 10.5
```

```python
amount = ...
```

```python
count = ...
```

<!-- written: why -->
Why is the rate what it is? Think about all that you saw in the lecture.

That was the last question, so take a well earned rest.
'''
ANSWERS = {
    "scaled": "def scaled(x):\n    return shifted(x) * RATE",
    "stepped": "def stepped(x):\n    return x + STEP",
    "activated": "def activated(x):\n"
    "    return layers.relu(x) + layers.BIAS + float(open('offset.csv').read())",
    "amount": "amount = sample * RATE",
    "count": "count = 7",
}
MODELS = """\
def scaled(x):
    return (x + 1) * 4.0
def stepped(x):
    return x + 6.0
def activated(x):
    return max(x, 0) + 2.0 + 100
amount = 20.5 * 4.0
count = 7
why = "It just is."
"""
CHECKS = """\
from autograder.course import Assignment

hw = Assignment()
for name in ("scaled", "stepped", "activated"):
    question = hw.function(name, points=1)
    question.public(x=2.5)

    @question.hidden(draws=40)
    def anywhere(rng):
        return {"x": float(rng.normal())}

hw.value("amount", points=1)
hw.value("count", points=1)
hw.written("why", points=1, rubric=["1 point: any reason."])
"""
STARTER = "BIAS = 1.0\n\n\ndef relu(x):\n    raise NotImplementedError\n"
CORRECTIONS = {
    "RATE = 3.0": "RATE = 4.0",
    "STEP = 5.0": "STRIDE = 6.0",
    "x - 1": "x + 1",
    "sample = 10.5": "sample = 20.5",
    "Return the shifted x times the rate.": "Shift x, then scale it.",
    "Why is the rate what it is? Think about all that you saw in the lecture.": "Justify this constant.",
    "That was the last question, so take a well earned rest.": "The end.",
    "BIAS = 1.0": "BIAS = 2.0",
}
FULL = dict.fromkeys(ANSWERS, 1)
REASON = "The lecture showed that any smaller rate would leave the method crawling."


def corrected(text):
    for old, new in CORRECTIONS.items():
        text = text.replace(old, new)
    return text


def completed(starter, body="return max(x, 0)"):
    return starter.replace("raise NotImplementedError", body).encode()


def release(course, change):
    write_files(
        course,
        {
            "assignments/hw.md": change(HANDOUT),
            "assignments/hw/layers.py": change(STARTER),
            "assignments/hw/offset.csv": "100",
            "solutions/hw/answers.py": MODELS,
            "solutions/hw/checks.py": CHECKS,
        },
    )
    ltgrade("build", "hw", cwd=course)
    built = course / "dist" / "hw"
    return (built / "student" / "hw.ipynb").read_bytes(), (built / "hw-student.zip").read_bytes()


def filled(blank, *, edits=(), keeps_ids=True, above=(), why=REASON, **answers):
    made = json.loads(blank)
    for cell in made["cells"]:
        source = "".join(cell["source"])
        for name, answer in (ANSWERS | answers).items():
            if source.startswith((f"def {name}(", f"{name} = ")):
                source = answer
        for old, new in edits:
            source = source.replace(old, new)
        cell["source"] = why if "answer" in cell["metadata"].get("ltgrade", {}) else source
        if not keeps_ids:
            del cell["id"]
    made["cells"][3:3] = above
    return json.dumps(made).encode()


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    course = tmp_path_factory.mktemp("given") / "course"
    ltgrade("init", course)
    old, old_kit = release(course, str)
    new, _ = release(course, corrected)
    right = filled(new, stepped="def stepped(x):\n    return x + STRIDE")
    mine, old_mine = completed(corrected(STARTER)), completed(STARTER)
    students = {
        "starter": {"hw.ipynb": right, "layers.py": mine},
        "renamed": {"hw.ipynb": right, "layers-1.py": mine},
        "beside the blank": {"hw.ipynb": right, "layers.py": STARTER.encode(), "layers (1).py": mine},
        "stale data": {"hw.ipynb": right, "layers.py": mine, "offset.csv": b"5"},
        "old": {"hw.ipynb": filled(old), "layers.py": old_mine},
        "old without ids": {"hw.ipynb": filled(old, keeps_ids=False), "layers.py": old_mine},
        "old with its kit": {"hw.ipynb": filled(old), "layers.py": old_mine, "hw-student.zip": old_kit},
        "old with the blank": {
            "a.zip": zipped({"a.ipynb": old, "b.ipynb": filled(old), "layers.py": old_mine})
        },
        "on purpose": {
            "hw.ipynb": filled(
                new,
                edits=[("RATE = 4.0", "RATE = 2.0")],
                scaled="def scaled(x):\n    return shifted(x) * RATE * 2",
                stepped="def stepped(x):\n    return x + STRIDE",
                amount="amount = sample * RATE * 2",
            ),
            "layers.py": mine,
        },
        "old, misplaced": {"hw.ipynb": filled(old, above=[markdown(REASON)], why="")},
        "no starter": {"hw.ipynb": right},
        "wrong starter": {"hw.ipynb": right, "layers.py": completed(STARTER, "return abs(x)")},
        "own data": {
            "hw.ipynb": right,
            "layers.py": completed(corrected(STARTER), "return max(x, 0) + 100"),
            "offset.csv": b"0",
        },
        "wrong": {
            "hw.ipynb": filled(
                old, scaled="def scaled(x):\n    return x * RATE", amount="amount = sample + RATE"
            ),
            "layers.py": old_mine,
        },
        "own wrong helper": {
            "hw.ipynb": filled(old, above=[code("def shifted(x):\n    return x")]),
            "layers.py": old_mine,
        },
        "two guesses": {
            "hw.ipynb": filled(old, count="count = 6 if RATE == 3 else 7"),
            "layers.py": old_mine,
        },
    }
    files = {f"{student}/{name}": data for student, own in students.items() for name, data in own.items()}
    bundle = course / "dist" / "hw" / "autograder.zip"
    ltgrade("grade", bundle, save(files, course / "class"), "--out", course / "out")
    return course / "out"


def results(out, student):
    with Gradebook.open(out) as book:
        return {each.name: each for each in book.result(student).questions}


@pytest.mark.parametrize(
    ("student", "lost"),
    [
        *(
            (student, {})
            for student in ("starter", "renamed", "beside the blank", "stale data", "on purpose")
        ),
        *((f"old{how}", {}) for how in ("", " without ids", " with its kit", " with the blank")),
        *((student, {"activated": 0}) for student in ("no starter", "wrong starter", "own data")),
        ("wrong", {"scaled": 0, "amount": 0}),
        ("own wrong helper", {"scaled": 0}),
        ("two guesses", {"count": None}),
    ],
)
def test_scores(out, student, lost):
    found = results(out, student)
    assert {name: found[name].score for name in FULL} == FULL | lost


def test_the_student_is_told_when_the_current_code_was_used(out):
    assert "we used the current one" in (out / "feedback" / "old.html").read_text()
    assert "we used the current one" not in (out / "feedback" / "on purpose.html").read_text()


def test_a_reworded_prompt_changes_no_answer_and_so_no_mark(out):
    assert results(out, "old")["why"].answer == REASON
    with Gradebook.open(out) as book:
        digests = {answer.seen.student: answer.seen.digest for answer in book.marking.answers("why")}
    assert digests["old"] == digests["starter"]


def test_old_wording_hides_no_misplaced_answer(out):
    why = results(out, "old, misplaced")["why"]
    assert why.score is None
    assert ("Cell 4", REASON) in [(found.place, found.text) for found in why.elsewhere]
