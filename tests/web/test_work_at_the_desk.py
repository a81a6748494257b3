"""A really graded class at the desk: its notebooks, its groups of wrong code, and a student's overrides."""

import base64
import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from autograder.gradebook import Gradebook
from autograder.gradebook.answer_groups import mistake_groups
from autograder.gradebook.rules import Rules
from autograder.model import Manifest, Question, QuestionResult, Result
from autograder.web.anonymity import handle_of
from autograder.web.mistake_code import NotLiftable, mistake_code
from tests.support.command import ltgrade
from tests.support.downloads import save
from tests.support.files import write_files
from tests.support.web import MANIFEST, gradebook, running_desk, work

COURSE = {
    "course.toml": 'title = "Circles"\nseed = "circles"\n',
    "assignments/hw.md": """# Circles

```python
import math

TURN = 2 * math.pi
```

```python
def area(r):
    raise NotImplementedError
```

```python
ring = ...
```

<!-- written: why -->
Why is $r$ squared?
""",
    "solutions/hw/answers.py": "from .handout import TURN\n\ndef area(r):\n    return TURN * r**2 / 2\n\n"
    'ring = area(3) - area(2)\nwhy = "It is a surface."\n',
    "solutions/hw/checks.py": """from autograder.course import Assignment

hw = Assignment()
circle = hw.function("area", points=4)
circle.public(r=3)

@circle.hidden(draws=5)
def radii(rng):
    return {"r": int(rng.integers(5, 100))}

hw.value("ring", points=2)
hw.written("why", points=2, rubric=["Says why."])
""",
}
RIGHT = "def area(r):\n    return math.pi * r**2"
ANSWERS = {
    "Max Garcia": ("def area(r):\n    return TURN * max(r, 0)", "ring = 5 * math.pi"),
    "bob": ("def area(r):\n    return TURN * r", "ring = 5 * math.pi"),
    "cy": ("def area(r):\n    return TURN * r", "ring = 5 * math.pi"),
    "di": (
        "import numpy as np\nfrom functools import cache\nSCALE = 3\n"
        "def squared(x):\n    return np.square(x)\n"
        "@cache\ndef area(r: np.int64):\n    return SCALE * squared(r)",
        "ring = 5 * math.pi",
    ),
    "ed": ("def area(r):\n    return 0 if r < 1 else 7 + area(r - 1)", "ring = 5 * math.pi"),
    "flo": (RIGHT, "outer = area(3)\nring = outer + area(2)"),
}
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
AWAY = "http://away.invalid/x"
SHOWN = [
    {"image/png": PIXEL, "text/plain": "<Figure>"},
    {
        "image/svg+xml": '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20" onload="alert(1)">'
        f'<script>alert(1)</script><style>@import "{AWAY}";</style>'
        f'<image href="{AWAY}"/><path d="M0 0H9"/></svg>'
    },
    {
        "text/html": '<style scoped>body {display: none}</style><table class="dataframe"><thead><tr><th></th>'
        "<th>r</th></tr></thead><tbody><tr><th>0</th><td>1.5</td></tr></tbody></table>"
    },
    {
        "text/html": f'<b id="alert" style="background: url({AWAY})">Bold</b>'
        f'<img src="{AWAY}" onerror="alert(1)"><img src="groups">'
        f'<iframe src="{AWAY}"></iframe><form></form><meta http-equiv="refresh" content="0">'
    },
    {"text/html": f'<div></div><script src="{AWAY}"></script>'},
    {"application/javascript": "alert(1)"},
    {"application/vnd.jupyter.widget-view+json": {}, "text/plain": "IntSlider(value=3)"},
]


def filled_in(handout, student, area, ring):
    notebook = json.loads(handout)
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        if source.startswith(("def area", "ring =")):
            cell["source"] = area if source.startswith("def") else ring
        elif "answer" in cell["metadata"].get("ltgrade", {}):
            cell["source"] = "It has two dimensions." if student == "Max Garcia" else ""
    if student == "Max Garcia":
        outputs = [{"output_type": "display_data", "data": data} for data in SHOWN]
        notebook["cells"].append({"cell_type": "code", "source": "# By GARCIA, Max", "outputs": outputs})
    return json.dumps(notebook).encode()


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("circles")
    write_files(folder, COURSE)
    ltgrade("build", "hw", "--out", "dist", cwd=folder)
    handout = (folder / "dist/hw/student/hw.ipynb").read_text()
    files = {f"{who}/{who}.ipynb": filled_in(handout, who, *code) for who, code in ANSWERS.items()}
    files["Max Garcia/garcia_tools.py"] = b"def unused():\r\n    return '<b>'\r\n"
    files |= {f"gus/{n}.ipynb": filled_in(handout, "gus", RIGHT, f"ring = {n}") for n in (11, 22)}
    files["hal/hw.py"] = f"import math\n\n{RIGHT}\n\nring = 5 * math.pi\n".encode()
    ltgrade("grade", "dist/hw/autograder.zip", save(files, folder / "download"), "--out", "out", cwd=folder)
    shutil.move(folder / "download", folder / "moved")
    return folder


@pytest.fixture(scope="module")
def desk(course):
    with running_desk(course / "out") as address:
        yield address


def totals(folder, question):
    with Gradebook.open(folder) as book:
        return {row.student: row.scores[question].points for row in book.rows()}


def test_a_marker_opens_the_notebook_unnamed_and_comments_on_a_line(desk, new_page):
    marking = new_page()
    marking.goto(f"{desk}answers?question=why")
    expect(marking.get_by_role("link", name="Open the notebook").first).to_be_visible()
    marking.goto(f"{desk}student?student=Max Garcia")
    marking.get_by_role("link", name="Mark this answer").click()
    with marking.expect_popup() as opened:
        marking.get_by_role("link", name="Open the notebook").click()
    page = opened.value
    expect(page.locator("#sought")).to_have_text("It has two dimensions.")
    assert "garcia" not in (page.url + page.content()).lower()
    expect(page.locator("#file2")).to_contain_text("return '<b>'")
    expect(page.locator(".output table td")).to_be_visible()
    expect(page.locator(".output .absent")).to_have_count(3)
    expect(page.locator(".output", has_text="IntSlider")).to_be_visible()
    pictures = page.locator(".output img[src]").evaluate_all("all => all.map(i => [i.naturalWidth, i.src])")
    assert [width for width, _ in pictures] == [1, 30]
    drawing = base64.b64decode(pictures[1][1].partition(",")[2]).decode()
    assert "M0 0H9" in drawing and "alert" not in drawing and AWAY not in drawing
    assert (
        page.locator(".output :is(script, style, iframe, form, meta, [style], [id], [onerror])").count() == 0
    )

    page.locator(".line", has_text="def area").click()
    page.keyboard.type("Is this <b>a length</b>")
    page.locator(".line", has_text="return TURN * max(r, 0)").click()
    page.keyboard.press("Control+Enter")
    expect(page.locator(".line:has-text('max(r') + .remark")).to_contain_text("a length")
    page.get_by_role("button", name="Edit").click()
    page.get_by_role("textbox").fill("That is the *length* around it.")
    page.get_by_role("button", name="Save comment").click()
    expect(page.locator(".remark em")).to_have_text("length")

    page.get_by_role("link", name="Show names").click()
    expect(page.locator("#file2 h2")).to_have_text("garcia_tools.py")
    page.get_by_role("link", name="Max Garcia", exact=True).click()
    page.get_by_role("link", name="their feedback page").click()
    expect(page.locator("#line-comments mark")).to_have_text("return TURN * max(r, 0)")
    expect(page.locator("#line-comments .callout")).to_have_text("That is the length around it.")

    page.goto(f"{desk}work?of={handle_of('gus')}")
    expect(page.locator(".line", has_text="ring =")).to_contain_text(["ring = 11", "ring = 22"])
    page.goto(f"{desk}work?of={handle_of('hal')}")
    expect(page.locator(".line", has_text="ring =").get_by_role("button")).to_have_text("6")


def test_a_group_gets_one_credit_which_can_be_undone_and_built_into_the_checks(course, desk, new_page):
    page, out = new_page(), course / "out"
    page.goto(desk)
    page.get_by_role("link", name="Mark by the group").click()
    expect(page.locator(".mistake .count")).to_have_text(["3", "1", "1", "1"])
    addresses = page.locator(".mistake").evaluate_all("all => all.map(a => a.href)")
    page.goto(addresses[0])
    expect(page.locator(".held pre")).to_contain_text(["TURN * r", "TURN * max(r, 0)"])
    assert "Garcia" not in page.content()
    page.keyboard.type("s40\n")
    page.keyboard.type('That is the "length", $2 \\pi r$.\n')
    expect(page.locator(".decision")).to_contain_text("Sam gave 3 students a score of 1.6")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_label("Percent")).to_have_value("40")
    assert totals(out, "area")["bob"] == 0
    page.get_by_label("Percent").fill("25")
    page.keyboard.press("Enter")
    expect(page.locator("#finished")).to_be_visible()
    assert [student for student, points in totals(out, "area").items() if points == 1] == [
        "bob",
        "cy",
        "Max Garcia",
    ]

    with (course / "solutions/hw/checks.py").open("a") as checks:
        for address in addresses:
            page.goto(address)
            checks.write("\n\n" + page.locator("#copied pre").last.text_content())
    ltgrade("build", "hw", "--out", "next", cwd=course)
    ltgrade("grade", "next/hw/autograder.zip", "moved", "--out", "out", cwd=course)
    with Gradebook.open(out) as book:
        assert [each.mistake[:8] for each in mistake_groups(book.rows())] == ["mistake_"] * 4
        score, verdict = book.row("bob").scores["area"], book.result("bob").questions[0].verdict
    assert (score.automatic, score.stale) == (1, False)
    assert verdict.hint == score.override.reason == 'That is the "length", $2 \\pi r$.'


def test_a_students_overrides_are_saved_together(tmp_path, new_page):
    book = gradebook(tmp_path, {"ann": work(score=0), "bob": work(score=0)})
    roster = Path(tmp_path, "roster.csv")
    roster.write_text('name,login\nAnn Lee,ann\nBob Ray,bob\n"Doe, Jo",jd')
    Rules.read(roster, None, None, None).apply(book)
    with running_desk(tmp_path) as desk:
        page = new_page()
        page.goto(f"{desk}student?student=ann")
        points = page.get_by_label("Points")
        points.first.fill("0.125")
        points.last.fill("30")
        page.get_by_label("Reason for all").fill("Agreed in office hours.")
        page.keyboard.press("Enter")
        expect(page.locator("#alert")).to_contain_text("for why, type a number from 0 to 3")
        assert book.history("ann") == []
        points.last.fill("3")
        page.keyboard.press("Enter")
        expect(page.locator("#total")).to_have_text("3.13 / 5")
        expect(points.first).to_have_value("0.125")

        page.get_by_role("link", name="Students").click()
        page.get_by_label("Search").fill("Jo Doe")
        page.keyboard.press("Enter")
        expect(page.locator("td:first-child")).to_have_text(["Doe, Jo"])
        page.get_by_role("link", name="Doe, Jo").click()
        page.get_by_label("Total").fill("4")
        page.get_by_label("Reason for all").fill("Handed in on paper.")
        page.keyboard.press("Enter")
        expect(page.locator("#total")).to_have_text("4 / 5")
        assert book.row("jd").status == "graded"

        gradebook(tmp_path, {"ann": work("Rewritten.", code="mended")}).close()
        page.goto(desk)
        page.locator("#held section", has_text="have changed since").get_by_role("link").click()
        expect(page.locator(".held")).to_contain_text("Rewritten.")
        page.wait_for_load_state()
        page.keyboard.type("g\n")
        expect(page.locator("#finished")).to_be_visible()
        assert (book.row("ann").status, book.row("ann").earned) == ("needs marking", 2)

        page.goto(f"{desk}work?of={handle_of('bob')}")
        expect(page.locator("#work")).to_contain_text("Run ltgrade grade on the download again")


def test_only_code_that_will_behave_the_same_in_the_checks_is_copied_out():
    def copied(code):
        question = Question("margin", "value", 1)
        manifest = Manifest(2, "hw", "", (*MANIFEST.questions, question), personal=True)
        result = Result("graded", (*work(score=0).questions, QuestionResult("margin", 0, answer=code)))
        return mistake_code(manifest, question, result, [], name="halved", hint="Why?", credit=0.5).text(".")

    personal = copied('student_id = "jd7"\nmy = numbers_for(student_id)\nmargin = my.budget / 2')
    assert personal.endswith('(credit=0.5)\ndef halved(my):\n    """Why?"""\n    return my.budget / 2\n')
    for code, cause in [("margin = 1)", "not valid Python"), ("margin = bound(3)", "own wrong `bound`")]:
        with pytest.raises(NotLiftable, match=cause):
            copied(code)
