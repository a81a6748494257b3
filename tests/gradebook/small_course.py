"""A ten-point assignment that builds and grades quickly, with a check to fix."""

import json

from tests.support.command import ltgrade
from tests.support.files import write_files

HANDOUT = """# Small homework

```python
def double(x):
    \"\"\"Return twice x.\"\"\"
    raise NotImplementedError
```

```python
def half(x):
    \"\"\"Return half of x.\"\"\"
    raise NotImplementedError
```

<!-- written: why -->
Why does halving undo doubling?
"""
ANSWERS = """
def double(x):
    return 2 * x

def half(x):
    return x / 2

why = "Two times a half is one."
"""
CHECKS = """
from autograder.course import Assignment

hw = Assignment()
double = hw.function("double", points=4)
double.public(x=1)

@double.hidden(draws=5)
def whole_numbers(rng):
    return {"x": int(rng.integers(2, 1000))}

half = hw.function("half", points=4)
half.public(x=2)

@half.hidden(draws=5)
def even_numbers(rng):
    return {"x": 2 * int(rng.integers(2, 1000))}

hw.written("why", points=2, rubric=["Says why."])
"""
ODD_NUMBERS = """
@half.hidden(draws=5)
def odd_numbers(rng):
    return {"x": 2 * int(rng.integers(2, 1000)) + 1}
"""


class SmallCourse:
    """`lenient` lets `x // 2` through, and `fixed` takes 2 points for it."""

    def __init__(self, folder):
        self.folder = folder
        self.lenient = self._build("lenient", CHECKS)
        self.fixed = self._build("fixed", CHECKS + ODD_NUMBERS)

    def _build(self, out, checks):
        sources = {
            "course.toml": 'title = "Small"\nseed = "small course"\n',
            "assignments/small.md": HANDOUT,
            "solutions/small/answers.py": ANSWERS,
            "solutions/small/checks.py": checks,
        }
        write_files(self.folder, sources)
        ltgrade("build", "small", "--out", out, cwd=self.folder)
        return self.folder / out / "small" / "autograder.zip"

    def notebook(self, double="2 * x", half="x / 2", why="", first=""):
        """The handout as a student would fill it in. `first` is code that runs before the answers."""
        notebook = json.loads((self.lenient.parent / "student" / "small.ipynb").read_text())
        for cell in notebook["cells"]:
            source = "".join(cell["source"])
            if source.startswith("def double"):
                cell["source"] = f"{first}\ndef double(x):\n    return {double}"
            elif source.startswith("def half"):
                cell["source"] = f"def half(x):\n    return {half}"
            elif why and "answer" in cell["metadata"].get("ltgrade", {}):
                cell["source"] = why
        return json.dumps(notebook).encode()
