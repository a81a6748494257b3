"""Make an assignment of a page's examples: the Python blocks that open with `# answers.py` or `# checks.py`.

The handout is made from the answers. A question becomes its stub, and every other statement is given code.
"""

import ast
import re

import nbformat
from markdown_it import MarkdownIt

from tests.support.command import ROOT, ltgrade
from tests.support.drafts import Graded, autograded_points
from tests.support.files import write_files
from tests.support.notebooks import read_notebook


def examples(page, name):
    blocks = MarkdownIt().parse((ROOT / "docs" / page).read_text())
    return "\n\n".join(b.content for b in blocks if b.type == "fence" and b.content.startswith(f"# {name}\n"))


def write_assignment(root, name, answers, checks):
    questions = set(re.findall(r'hw\.(?:function|value|choice)\(\s*"(\w+)"', checks))
    cells = []
    for node in ast.parse(answers).body:
        if isinstance(node, ast.FunctionDef) and node.name in questions:
            node.body = ast.parse("raise NotImplementedError").body
        elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) in questions:
            node.value = ast.Constant(...)
        cells.append(f"```python\n{ast.unparse(node)}\n```\n")
    files = {
        "course.toml": 'seed = "manual"',
        f"assignments/{name}.md": "\n".join(["# Examples\n", *cells]),
        f"solutions/{name}/answers.py": answers,
        f"solutions/{name}/checks.py": checks,
    }
    write_files(root, files)


def graded_examples(page, root, students, more_answers="", more_checks=""):
    """Build them as `hw` and grade a class. Each student maps questions to the code that replaces ours."""
    answers, checks = examples(page, "answers.py") + more_answers, examples(page, "checks.py") + more_checks
    write_assignment(root, "hw", answers, checks)
    (root / "printed.txt").write_text(ltgrade("build", "hw", cwd=root).stdout)
    (root / "class").mkdir()
    for student, own in students.items():
        notebook = read_notebook(root / "dist/hw")
        for name, code in own.items():
            defines = re.compile(rf"^(def {name}\(|{name} =)", re.MULTILINE)
            next(
                c for c in notebook.cells if c.cell_type == "code" and defines.search(c.source)
            ).source = code
        nbformat.write(notebook, root / "class" / f"{student}.ipynb")
    ltgrade("grade", "dist/hw/autograder.zip", "class", "--out", "out", cwd=root)
    return Graded(root / "out", root, autograded_points(root / "dist/hw"))
