"""Every figure on the pages, against grades.csv, for gradebooks drawn at random."""

import csv
import html
import random
import re
import statistics
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from msgspec.structs import replace

from autograder.gradebook.schema import Extension, FromTerm, Inputs, LatePolicy, Person, Roster, SlipDays
from autograder.model import Hold, Result, Submission
from autograder.pages import feedback, report
from autograder.workflows.publishing import PageSources, publish
from tests.support.web import gradebook, work

DUE = datetime(2026, 3, 1, tzinfo=UTC)
POINTS = {"bound": 2, "why": 3}
NUMBER = r"(\d+(?:\.\d+)?)"


def text(markup):
    return " ".join(html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", markup, flags=re.S)).split())


def section(page, name):
    return re.search(rf'<section class="card" id="{name}">(.*?)</section>', page, re.S)[1]


def drawn_class(folder, rng):
    results, submissions = {}, []
    for number in range(12):
        result = rng.choice(
            [
                work(),
                work("", score=0, behaviour="a"),
                work(score=2 / 3, mistake="no_root"),
                work(score=0.125, behaviour="b"),
                work(score=None, hold=Hold("environment", "No torch.")),
                Result("unreadable", notes=("It is a PDF.",)),
            ]
        )
        time = DUE + timedelta(minutes=rng.choice([-60, 10, 100, 3000, 20_000]))
        team = [f"s{number}", f"mate{number}"] if rng.random() < 0.2 else [f"s{number}"]
        for student in team:
            results[student] = result
            submissions.append(
                Submission(student, group=f"team{number}" * (len(team) > 1), submitted_at=time)
            )
    book = gradebook(folder, results, submissions)
    everyone = [*results, "absent1", "absent2", "absent3"]
    base = rng.choice(["possible", "earned"])
    book.configure(
        roster=Roster(tuple(Person(login=student) for student in everyone)),
        term=FromTerm(left=tuple(Person(login=student) for student in rng.sample(everyone, 2))),
        policy=LatePolicy(DUE, rng.choice([2.5, 7.5, 30]), grace_minutes=15, percent_of=base),
        extensions=tuple(Extension(student, excused=True) for student in rng.sample(everyone, 2)),
    )
    for student in list(book.class_list.students):
        why = book.row(student).scores["why"]
        if why.readable and why.points is None and rng.random() < 0.9:
            book.marking.mark("why", [why.seen], rng.choice([0, 1 / 3, 2.5, 3]), "", "Sam")
        for name in rng.choice([[], [], [], ["bound"], list(POINTS)]):
            seen = book.row(student).scores[name].seen
            book.marking.override(name, seen, rng.choice([0, 0.125, 4 / 3, 2]), "Looked at.")
    return book


def is_overridden(line, name):
    return bool(re.search(f"({name}|Every question) overridden", line["notes"]))


def has_left(line):
    return "Has left the roster." in line["notes"]


def check_feedback(line, page):
    summary = text(section(page, "summary"))
    for name, worth in POINTS.items():
        if any(line[each] for each in POINTS):
            shown = f"{line[name]} / {worth}" if line[name] else f"worth {worth}"
            assert re.search(rf"{name} \D+ {shown}\b", summary)
        assert (f"{name} Set by staff" in summary) == is_overridden(line, name)
    assert text(page).count("Looked at.") == line["notes"].count("Looked at.") <= 1
    assert ("no longer on the class list" in summary) == has_left(line)
    if line["status"] == "excused":
        assert summary.startswith("Excused") and "Late work" not in summary
        assert "Penalty" not in line["notes"]
    if not line["total"]:
        assert not re.match(rf"{NUMBER} out of", summary)
        return
    assert summary.startswith(f"{line['total']} out of {line['possible']}")
    earned = sum(Decimal(line[name]) for name in POINTS)
    if rounding := re.search(rf"Rounding to two places (.){NUMBER}", summary):
        earned += Decimal(rounding[2]) * (1 if rounding[1] == "+" else -1)
    penalty = re.search(rf"Penalty: {NUMBER}", line["notes"])
    assert earned - Decimal(penalty[1] if penalty else 0) == Decimal(line["total"])
    if penalty:
        shown = re.search(rf"{NUMBER} earned . {NUMBER} = {NUMBER}", summary).groups()
        assert list(map(Decimal, shown)) == [earned, Decimal(penalty[1]), Decimal(line["total"])]
        percent, base = re.search(rf"{NUMBER}% of the points (\w+)", summary).groups()
        stated = Decimal(percent) / 100 * (earned if base == "earned" else 5)
        assert abs(stated - Decimal(penalty[1])) <= Decimal("0.015") or "stops at 0" in summary
        assert "stops at 0" not in summary or line["total"] == "0"
    assert ("grace period of 15 min" in summary) == ("Submitted 2026-03" in summary)


def check_report(lines, page):
    left = re.search(r'id="left">.*?: (.*?)</p>', page)
    assert set(re.findall(r"\w+", text(left[1])) if left else ()) == {
        line["student"] for line in lines if has_left(line)
    }
    lines = [line for line in lines if not has_left(line)]
    words, counted = text(page), [line for line in lines if line["status"] != "excused"]
    assert f"Final grades {sum(line['status'] == 'graded' for line in lines)} " in words
    assert f"Handed in {sum(not line['student'].startswith('absent') for line in lines)} " in words
    late = sum("late at" in line["notes"] for line in counted)
    assert f"· {late} late" in words or not late
    totals = [float(line["bound" if "Median, autograded" in words else "total"] or "nan") for line in counted]
    totals = [total for total in totals if total >= 0]
    median, mean = map(float, re.search(rf"{NUMBER} / \d mean {NUMBER}", words).groups())
    assert (median, mean) == pytest.approx((statistics.median(totals), statistics.mean(totals)), abs=0.051)
    assert f"Scores {len(totals)} students" in words
    for name, worth in POINTS.items():
        scores = {line["student"]: float(line[name]) for line in counted if line[name]}
        if mean := re.search(rf"{name} {worth} (\d+)%", text(section(page, "questions"))):
            assert int(mean[1]) == pytest.approx(100 * statistics.mean(scores.values()) / worth, abs=0.51)
        detail = section(page, f"q-{name}")
        assert text(detail).startswith(f"{name} {sum(score == worth for score in scores.values())} of")
        listed = []
        for item in re.findall(r'<details class="item">(.*?)</details>', detail, re.S):
            students, title = re.findall(r'<a href="feedback/[^"]*" title="(\w+)"', item), text(item)
            assert title.startswith(f"{len(students)} ")
            for line in (line for line in lines if line["student"] in students):
                assert ("Set by staff" in title) == is_overridden(line, name)
                assert ("No score yet" in title) == (not line[name])
                assert "Marked" not in title or f"Marked {line[name]} out of" in title
            listed += students
        assert len(listed) == len(set(listed))
        assert {student for student, score in scores.items() if score < worth} <= set(listed)


@pytest.mark.parametrize("seed", range(12))
def test_the_pages_agree_with_grades_csv(tmp_path, seed):
    pages = {row.student: row.page for row in publish(drawn_class(tmp_path, random.Random(seed)))}
    lines = list(csv.DictReader((tmp_path / "grades.csv").read_text("utf-8-sig").splitlines()))
    for line in lines:
        if line["status"] != "missing" or any(line[name] for name in POINTS):
            check_feedback(line, (tmp_path / "feedback" / pages[line["student"]]).read_text("utf-8"))
    check_report(lines, (tmp_path / "report.html").read_text("utf-8"))


def test_a_page_that_is_written_in_part_is_the_page_that_would_be_written_whole(tmp_path, monkeypatch):
    book, read, compared = drawn_class(tmp_path, random.Random(1)), set(), []
    copied = "".join(f"x = x * {number} + np.exp({number})\n" for number in range(10))
    groups, views = report.SimilarCode.groups, feedback.question_views
    monkeypatch.setattr(report.SimilarCode, "groups", lambda *given: compared.append(1) or groups(*given))

    def noted(manifest, row, result):
        read.update([row.student] if result and result.questions else [])
        return views(manifest, row, result)

    monkeypatch.setattr(feedback, "question_views", noted)

    def published():
        """Return whose answers were read for their pages, and whether the class's code was compared."""
        read.clear(), compared.clear()
        rows, work_done = publish(book), (set(read), bool(compared))
        for row in rows:
            whole = feedback.feedback_page(book, book.manifest_as_marked(), row, book.setup.reveal_hidden)
            assert not row.page or (tmp_path / "feedback" / row.page).read_bytes() == whole
            assert PageSources(book).current_page(row) == whole
        report.write_report(book, tmp_path / "whole.html")
        assert (tmp_path / "report.html").read_bytes() == (tmp_path / "whole.html").read_bytes()
        return work_done

    published()
    one, other = [row.student for row in book.rows() if row.work and not row.submission.group][:2]
    for student in (one, other):
        book.save_result(student, Inputs("new", "checks", ""), work("As $x^2$.", code=copied))
    assert published() == ({one, other}, True)
    assert "Similar code to look at" in (tmp_path / "report.html").read_text("utf-8")
    for name in POINTS:
        book.marking.override(
            name, book.row(one).scores[name].seen, 1, "See $x$ <a title='<!--\"details\"-->'>"
        )
    assert published() == ({one}, False)
    book.configure(policy=replace(book.setup.policy, percent_per_day=1), slip_days=SlipDays(2, None, {}, {}))
    edited = tmp_path / "feedback" / book.row(other).page
    edited.write_bytes(edited.read_bytes().replace(b"Your answer", b"Edited"))
    assert published() == ({other}, False)
    assert "Slip days left" in edited.read_text("utf-8")
    edited.write_bytes(b"Edited")
    assert b"Slip days left" in PageSources(book).current_page(book.row(other))
    book.configure(reveal_hidden=True)
    assert len(published()[0]) > 2
