"""A small course that uses every kind of partial credit, and students who answer it."""

import nbformat

from tests.support.command import ltgrade
from tests.support.files import write_files
from tests.support.notebooks import read_notebook, with_cells

HANDOUT = """\
# Marking

```python
import math

import matplotlib.pyplot as plt
import numpy as np
```

```python
def size(epsilon):
    raise NotImplementedError
```

```python
def moments(values):
    raise NotImplementedError
```

```python
def below(values, cut):
    raise NotImplementedError
```

```python
def noisy(centre, rng):
    raise NotImplementedError
```

```python
def curves(ns, ax):
    raise NotImplementedError
```

```python
margin = ...
```

## Primes

Which of these are prime?

- **a.** $2$
- **b.** $4$
- **c.** $5$
- **d.** $9$
- **e.** $15$

```python
primes = ...
```
"""
ANSWERS = """\
import math

import numpy as np


def size(epsilon):
    return math.ceil(math.log(40) / epsilon**2)


def moments(values):
    return values.mean(), values.var()


def below(values, cut):
    return float(values[values < cut].sum())


def noisy(centre, rng):
    return centre + rng.random(400).mean()


def curves(ns, ax):
    ax.plot(ns, 1 / ns, label="Exact probability")
    ax.plot(ns, 2 / np.sqrt(ns), label="Hoeffding bound")
    ax.set_xlabel("n")
    ax.legend()


margin = math.sqrt(math.log(40) / 2000)
primes = ["a", "c"]
"""
CHECKS = '''\
import math

import numpy as np

from autograder.course import Assignment, Estimate, Plot

hw = Assignment(relations={"off by one": 0.75, "percentage": 0.8, "square": 0.5}, demand_cost=0.25)

sizes = hw.function("size", points=4, relations={"logarithm": 0.6})
sizes.public(epsilon=0.1)
sizes.public(epsilon=0.25)


@sizes.hidden(weight=3)
def small_margins(rng):
    return {"epsilon": rng.uniform(0.01, 0.1)}


@sizes.hidden
def wide_margins(rng):
    return {"epsilon": rng.uniform(0.2, 0.3)}


@sizes.mistake(credit=0.25)
def not_squared(epsilon):
    """Halving epsilon should take four times the data."""
    return math.ceil(math.log(40) / epsilon)


both = hw.function("moments", points=4, parts={"mean": 1, "variance": 3})
both.public(values=np.array([1.0, 7.0, 2.0]))
both.public(values=np.array([5.0, 0.5]))


@both.hidden
def long_samples(rng):
    return {"values": rng.normal(size=rng.integers(30, 60))}


sums = hw.function("below", points=2)
sums.public(values=np.array([1.5, 4.0, 2.0]), cut=3.0)


@sums.hidden(draws=12)
def apart(rng):
    return {"values": rng.uniform(1, 9, size=6), "cut": rng.uniform(3, 7)}


@sums.hidden(draws=6)
def on_the_cut(rng):
    values = rng.uniform(1, 9, size=rng.integers(30, 40))
    return {"values": values, "cut": values[0]}


def interval(exact, failure, centre):
    return exact - 0.15, exact + 0.15


noise = hw.function("noisy", points=4, judged_by=Estimate(interval), reference=lambda centre: centre + 0.5)
noise.public(centre=3.0)
noise.public(centre=7.0)


@noise.hidden
def other_centres(rng):
    return {"centre": rng.uniform(2, 50)}


picture = hw.function("curves", points=5, judged_by=Plot(by_series=True))
picture.public(ns=np.arange(1, 9))


@picture.hidden(draws=3)
def other_sizes(rng):
    return {"ns": np.arange(1, 9) * rng.uniform(1, 5)}


hw.value("margin", points=5)
WHY = {"a": "The only even prime.", "b": "It is $2^2$.", "c": "No divisor.", "d": "A square.", "e": "3 by 5."}
hw.choice("primes", points=6, options="abcde", several=True, partial=True, why=WHY)
'''


def write_course(root, checks=CHECKS):
    files = {
        "assignments/hw.md": HANDOUT,
        "solutions/hw/answers.py": ANSWERS,
        "solutions/hw/checks.py": checks,
    }
    write_files(root, files | {"course.toml": 'seed = "marking"'})


def build_and_grade(root, students, *options, checks=CHECKS):
    """Each student's code comes after the model answers. Return what the build printed."""
    write_course(root, checks)
    printed = ltgrade("build", cwd=root).stdout
    (root / "class").mkdir()
    for student, code in students.items():
        notebook = with_cells(read_notebook(root / "dist/hw", "solution"), code)
        nbformat.write(notebook, root / "class" / f"{student}.ipynb")
    ltgrade("grade", "dist/hw/autograder.zip", "class", "--out", "out", *options, cwd=root)
    return printed
