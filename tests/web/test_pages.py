"""What a student and an instructor read, as Chromium shows it."""

import random
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from msgspec.structs import replace
from PIL import Image
from pygments.lexers.python import PythonLexer

from autograder.gradebook.schema import LatePolicy, Person, Roster
from autograder.model import Question, Result, Submission
from autograder.pages import colouring
from autograder.pages.feedback_files import write_feedback
from autograder.pages.report import write_report
from autograder.runtime.verdict import Drawing, GroupVerdict, Series
from tests.support.web import MANIFEST, WHY, gradebook, work

HOSTILE = "<img src=x onerror=alert(1)>\"'</pre></title><script>alert(2)</script>"


def mark(book, student, points, comment=""):
    book.marking.mark("why", [book.marking.answers("why", student)[0].seen], points, comment, "Sam")


@pytest.fixture
def read(new_page):
    """Opens a file and returns the page, with every folded part unfolded."""
    page = new_page()

    def read(path):
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        return page

    return read


@pytest.fixture
def feedback(read, tmp_path):
    def feedback(book, student="ann", **options):
        write_feedback(book, tmp_path / "feedback", **options)
        return read(tmp_path / "feedback" / book.row(student).page)

    return feedback


@pytest.fixture
def report(read, tmp_path):
    def report(book):
        write_report(book, tmp_path / "report.html")
        return read(tmp_path / "report.html")

    return report


def words(page, selector="body"):
    return " ".join(page.inner_text(selector).split())


def test_feedback_has_the_hint_code_plot_comment_and_late_arithmetic(tmp_path, feedback):
    drawing = Drawing([Series("line", "bound", [(1, 1), (2, 0.5)])], x_label="sample size")
    result = work(r"It is $\frac{1}{n}$.", score=1, hint="Which `log` is it?", drawing=drawing)
    book = gradebook(
        tmp_path, {"ann": result}, [Submission("ann", submitted_at=datetime(2026, 3, 3, tzinfo=UTC))]
    )
    book.configure(policy=LatePolicy(datetime(2026, 3, 1, tzinfo=UTC), percent_per_day=10))
    mark(book, "ann", 2.5, "Nearly *there*.")
    page = feedback(book)
    for shown in ["2.5 out of 5", "2 days late at 10% a day", "3.5 earned \N{MINUS SIGN} 1 = 2.5"]:
        assert shown in words(page, "#summary")
    for shown in ["Partly right 1 / 2", "Which log is it?", "Too small.", "return 1 / n", "sample size"]:
        assert shown in words(page, "#q1")
    assert "Nearly there." in words(page, "#q2")
    numerator, denominator = (part.bounding_box() for part in page.locator("#q2 .written use").all())
    assert numerator["y"] < denominator["y"]


def test_hidden_cases_and_model_answers_appear_only_when_staff_ask(tmp_path, feedback):
    book = gradebook(tmp_path, {"ann": work(score=0)})
    secrets = ["THE HIDDEN CASE", "THE MODEL ANSWER", "union bound"]
    assert [secret for secret in secrets if secret in feedback(book).content()] == []
    assert [secret for secret in secrets if secret in feedback(book, reveal_hidden=True).content()] == secrets


@pytest.mark.parametrize(
    ("result", "shown"),
    [
        (work(), "2 so far, out of the 2 points graded Still to come: up to 3 points"),
        (work(score=None), "Our grader failed worth 2"),
        (
            Result("grader error", notes=("No fork.",)),
            "That is not your fault, and it is not a zero",
        ),
        (Result("unreadable", notes=("It is a PDF.",)), "contact the course staff. It is a PDF."),
    ],
)
def test_an_unknown_score_never_looks_like_zero(tmp_path, feedback, result, shown):
    summary = words(feedback(gradebook(tmp_path, {"ann": result})), "#summary")
    assert shown in summary
    assert "0" not in summary


def test_only_the_pages_asked_for_are_written(tmp_path):
    write_feedback(gradebook(tmp_path, {"ann": work(), "bob": work()}), tmp_path / "feedback", ["bob"])
    assert [path.name for path in (tmp_path / "feedback").iterdir()] == ["bob.html"]


def test_a_large_class_gets_the_same_pages_from_several_processes(tmp_path):
    book = gradebook(tmp_path / "book", {f"s{number}": work(f"Since $x^{number}$.") for number in range(5)})
    write_feedback(book, tmp_path / "alone")
    # Apart, because a process with threads does not fork.
    script = """
import os, pathlib, sys
from autograder.gradebook import Gradebook
from autograder.pages import feedback_files as feedback
feedback.PAGES_AT_ONCE, feedback.PAGES_WORTH_A_PROCESS, feedback.cores = 2, 2, lambda: 2
os.register_at_fork(after_in_parent=lambda: print("forked", flush=True))
feedback.write_feedback(Gradebook.open(pathlib.Path(sys.argv[1])), pathlib.Path(sys.argv[2]))
"""
    command = [sys.executable, "-c", script, book.folder, tmp_path / "spread"]
    assert subprocess.check_output(command, text=True).split() == ["forked"] * 2
    alone, spread = ({p.name: p.read_bytes() for p in (tmp_path / f).iterdir()} for f in ("alone", "spread"))
    assert len(spread) == 5
    assert spread == alone


def test_code_is_coloured_as_pygments_colours_it(monkeypatch):
    words = 'x if1 in a.is match case _ r"a" f"{x}" .5 1e3 a1 != @x # """ é def import : ( ) True'
    pieces = [*words.split(), "\\", "\n"]
    rng = random.Random(0)
    sources = ["".join(rng.choices(pieces + [" "] * 9, k=12)) for _ in range(500)]
    sources.append(Path(colouring.__file__).read_text())
    quick = list(map(colouring.highlighted.__wrapped__, sources))
    monkeypatch.setattr(colouring, "_QuickLexer", PythonLexer)
    assert quick == list(map(colouring.highlighted.__wrapped__, sources))


def test_students_text_stays_text(tmp_path, feedback, report):
    drawing = Drawing([Series("line", HOSTILE, [(1, 1)])], HOSTILE, HOSTILE, title=HOSTILE, has_legend=True)
    result = work(HOSTILE, score=0, code=HOSTILE, typed_id=HOSTILE, behaviour="same", drawing=drawing)
    book = gradebook(tmp_path, {HOSTILE: result, "a#b?c": result})
    page = feedback(book, HOSTILE)
    assert page.locator("img, script").count() == 0
    assert HOSTILE in page.title() and HOSTILE in words(page, "#q1 details")
    assert "</title><script>alert(2)</script>" in words(page, "#q2")
    page = report(book)
    assert page.locator("img, script").count() == 0
    page.locator("#q-bound").get_by_role("link", name=HOSTILE).click()
    assert HOSTILE in words(page, "header")


def test_the_report_counts_mistakes_and_groups_unnamed_ones(tmp_path, report):
    results = [
        *[work()] * 4,
        *[work(score=1, mistake="forgot_the_two", hint="Both tails?")] * 3,
        *[work(score=0, behaviour="a", code="def bound(n): return 'alike'")] * 5,
        work(score=0, behaviour="b"),
        work(score=None),
    ]
    page = report(gradebook(tmp_path, {f"s{number}": result for number, result in enumerate(results)}))
    items = [" ".join(text.split()) for text in page.locator("#q-bound summary").all_inner_texts()]
    assert items == [
        "3 Forgot the two",
        "5 Unnamed group 1",
        "1 Wrong in a way of their own",
        "1 No score yet",
    ]
    assert "THE HIDDEN CASE def bound(n): return 'alike'" in words(page, "#q-bound")
    assert "5 students gave the same outputs" in words(page, "#people")
    # 11 of 26 points: the one that we failed to grade is left out, not counted as 0.
    assert "bound 2 42%" in words(page, "#questions")
    assert page.locator(".histogram span").all_inner_texts() == ["6", "3", "4"]


def test_the_report_lists_who_needs_a_person(tmp_path, report):
    code = "".join(f"x = x * {number} + np.exp({number})\n" for number in range(10))
    results = {
        "ann": work(code=code, typed_id="77"),
        "bob": work(code=code.replace("x ", "y "), typed_id="77"),
        "cat": work(score=0, hard_coded=True),
        "dan": Result("unreadable", notes=("It is a PDF.",)),
        **dict.fromkeys(["eve", "fay"], work(code=code.replace("+", "-").replace("*", "/"), typed_id="5")),
    }
    book = gradebook(tmp_path, results, [Submission(name, group="team") for name in ["eve", "fay"]])
    book.configure(roster=Roster(tuple(Person(login=name) for name in [*results, "gus"])))
    page = report(book)
    people = words(page, "#people")
    for shown in ["dan It is a PDF.", "gus On the roster", "cat bound", "77 ann · bob", "1 Cases of"]:
        assert shown in people
    assert "eve" not in people
    assert "ann · bob like each other" in words(page) and "100% of the shorter one" in words(page)


def test_a_failure_with_no_hidden_detail_is_quoted_by_its_message(tmp_path, report):
    result = work(score=0, behaviour="a")
    result.questions[0].verdict.groups[0].staff_detail = ""
    assert "Too small." in words(report(gradebook(tmp_path, {"ann": result, "bob": result})), "#q-bound")


def test_a_class_with_nothing_readable_still_gets_a_report(tmp_path, report):
    page = report(gradebook(tmp_path, {"ann": Result("unreadable", notes=("It is empty.",))}))
    assert "1 Could not be read" in words(page, "#people")
    assert page.locator(".histogram").count() == 0


def test_the_report_details_every_outcome_and_prints_every_name(tmp_path, report):
    slow, broken = work(score=0, behaviour="x"), work("", score=0, behaviour="x")
    slow.questions[0].verdict.groups[0].stopped = True
    broken.questions[0].verdict.groups[0].message = "There is a syntax error in cell 3, line 1:"
    results = {f"s{number}": work(score=0, mistake="no_root") for number in range(31)}
    book = gradebook(tmp_path, results | {"slow": slow, "broken": broken})
    book.marking.override("bound", book.row("s0").scores["bound"].seen, 2, "Right after all.")
    mark(book, "s1", 2.5)
    page = report(book)
    bound = ["30 No root", "1 Syntax error", "1 Ran out of time", "1 Set by staff s0 Right after all. 2"]
    assert [shown for shown in bound if shown not in words(page, "#q-bound")] == []
    why = ["1 Marked 2.5 out of 3 s1", "1 Not attempted broken", "31 No score yet"]
    assert [shown for shown in why if shown not in words(page, "#q-why")] == []
    page.reload()
    page.emulate_media(media="print")
    names = page.locator("#q-bound a")
    assert names.evaluate_all("names => names.filter(name => name.checkVisibility()).length") == 33


def test_an_otter_report_claims_no_search_for_hard_coding(tmp_path):
    manifest = replace(MANIFEST, questions=(Question("bound", "otter", 2), WHY))
    write_report(gradebook(tmp_path, {"ann": work()}, manifest=manifest), tmp_path / "report.html")
    assert "hard-coded" not in (tmp_path / "report.html").read_text()


def test_a_check_that_did_not_run_says_so_and_an_override_ends_talk_of_credit(tmp_path, feedback):
    result = work(score=1, credit_note="With this mistake, the answer earns 50% of the points.")
    result.questions[0].verdict.groups.append(
        GroupVerdict("b", "Edges", True, False, stopped=True, not_run=True)
    )
    book = gradebook(tmp_path, {"ann": result})
    book.marking.override("bound", book.row("ann").scores["bound"].seen, 2, "Fine.")
    page = feedback(book)
    assert "Edges · not run, since your code was stopped earlier" in words(page, "#q1")
    assert page.get_by_label("Failed").count() == page.get_by_label("Not run").count() == 1
    assert "50%" not in words(page)


def test_prose_is_legible_in_the_dark_and_fits_a_phone(tmp_path, feedback):
    picture = (
        '<img src="data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==" width="200">'
    )
    text = rf"{picture} <font color=black>So</font> $$\boxed{{{'x+' * 60}1}}\tag{{1}}$$ $\overline{{1}}$"
    page = feedback(gradebook(tmp_path, {"ann": work(text)}))
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.locator("img").bounding_box()["width"] == 200
    for part in ("img", ".paper"):
        assert (
            page.locator(part).evaluate("part => getComputedStyle(part).backgroundColor")
            == "rgb(255, 255, 255)"
        )
    assert page.locator(".written rect").first.bounding_box()["width"] > 380
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_firefox_draws_formulas_too(tmp_path):
    firefox = shutil.which("firefox-esr") or pytest.skip("There is no firefox-esr on PATH.")
    answer = r"$$\color{#f00}{\boxed{\Huge x}}\color{#00f}{\Huge x}\tag{\(\color{#0f0}{\blacksquare}\)}$$"
    write_feedback(gradebook(tmp_path / "book", {"ann": work(answer)}), tmp_path)
    shot, page = tmp_path / "shot.png", (tmp_path / "ann.html").as_uri()
    command = [firefox, "--headless", "--profile", tmp_path, "--screenshot", shot, page]
    subprocess.run(command, check=True, capture_output=True)
    colours = {colour for _, colour in Image.open(shot).convert("RGB").getcolors(2**24)}
    assert {(255, 0, 0), (0, 255, 0), (0, 0, 255)} <= colours
