"""A week of staff work, on a term of its own, since it releases, regrades and edits `term.toml`."""

import base64
import csv
import html
import io
import re
import time

import pytest
from playwright.sync_api import expect

from autograder.formats.imported import unpacked
from autograder.gradebook import Gradebook
from tests.support.command import ltgrade
from tests.support.downloads import zipped
from tests.support.served import ServedTerm

TERM = """title = "Small Course"
roster = "class.csv"
timezone = "America/New_York"

[assignments.small]
due = "{due}"  # A comment that must stay.
bundle = "small.zip"
groups = "teams.csv"
[assignments.small.extensions]
s05 = 30

[assignments.unserved]
due = "2099-01-29"
"""
HOME, DESK = "/staff/assignments/small", "/staff/desk/small"
MARKUP = '<b onclick="x()">{{ 7*7 }} & "so"'


def day(offset):
    return time.strftime("%Y-%m-%d", time.gmtime(time.time() + offset * 86_400))


def words(response, status=200):
    assert response.status_code == status, response.text[-2000:]
    assert "<b onclick" not in response.text
    body = response.text.partition("<body>")[2] or response.text
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def until(client, address, done):
    for _ in range(600):
        if done(text := words(client.get(address))):
            return text
        time.sleep(0.1)
    pytest.fail(text)


class Week:
    """s02 and s03 are a pair. s05 has an extension, as has s07, whose partner s06 has none."""

    def __init__(self, served):
        self.served, self.folder, self.course = served, served.folder, served.course
        self.sam, self.ida = served.client("Sam"), served.client("Ida")
        self.students = {f"s0{n}": served.client(f"s0{n}") for n in range(1, 7)}

    def hand_in(self, who, **answers):
        files = {"files": ("small.ipynb", self.course.notebook(**answers))}
        return self.students[who].post("/assignments/small", files=files)

    def sees_results(self, who):
        return self.students[who].get("/assignments/small/feedback").ok

    def score(self, who, question):
        with Gradebook.open(self.folder / "small") as book:
            return book.row(book.class_list.find(who)[0]).scores[question]

    def ask(self, who, question, reason="Please look again."):
        """Returns the request's address."""
        words(self.students[who].post("/assignments/small/regrade", {"question": question, "reason": reason}))
        return max(re.findall(r"/staff/requests/\d+", self.sam.get("/staff/requests").text))

    def form_at(self, address):
        return {"seen": html.unescape(re.search(r'name="seen" value="(.*?)"', self.sam.get(address).text)[1])}


@pytest.fixture(scope="module")
def week(tmp_path_factory, course):
    folder = tmp_path_factory.mktemp("week")
    (folder / "teams.csv").write_text("student,group\ns02,Pair\ns03,Pair\ns06,Duo\ns07,Duo\n")
    served = ServedTerm(folder, course, term=TERM.replace("{due}", day(-3)))
    with served.running():
        week = Week(served)
        words(week.ida.post(f"{HOME}/student?student=s07", {"due": day(9), "reason": MARKUP}))
        words(week.hand_in("s01", half="x // 2", why=f"It is the inverse. {MARKUP}"))
        words(week.hand_in("s02", double="2", why="Two halves make one."))
        words(week.hand_in("s04", double="no_such_package.twice(x)", first="import no_such_package"))
        words(week.hand_in("s05"))
        words(week.hand_in("s06"))
        until(week.sam, "/staff", lambda text: "being graded" not in text)
        yield week


@pytest.fixture
def released(week):
    words(week.ida.post(f"{HOME}/release"))
    return week


def test_home_and_the_class_list_say_what_needs_doing(week):
    home = words(week.sam.get("/staff"))
    assert "Past due, not released 7 of 60 students handed in" in home
    assert "3 to mark 1 held" in home
    assert "unserved Not handed in here 0 of 60" in home
    missing = words(week.sam.get(f"{HOME}?show=not_handed_in&search=student+0"))
    assert "Student 08" in missing
    assert "Student 03" not in missing
    assert "from Student 02" in words(week.sam.get(f"{HOME}/student?student=s03"))
    download = week.sam.get(f"{HOME}/attempt?student=s03&number=1")
    assert download.content == week.course.notebook(double="2", why="Two halves make one.")
    assert download.headers["Content-Disposition"].startswith("attachment")
    assert "no such attempt" in words(week.sam.get(f"{HOME}/attempt?student=s03&number=2"), 404)
    assert "Nothing has been graded" in words(week.sam.get("/staff/desk/unserved/"), 404)
    for link in set(re.findall(r'href="(small/[^"]+)"', week.sam.get("/staff/desk/term.html").text)):
        words(week.sam.get(f"/staff/desk/{html.unescape(link)}"))
    assert "Held, by cause" in words(week.sam.get(f"{DESK}/report.html"))


def test_release_says_what_is_open_and_reaches_nobody_who_can_hand_in(week):
    before = words(week.ida.get(f"{HOME}/release"))
    for point in ["3 students with an answer to mark", "1 student with a held", "They do not at present"]:
        assert point in before
    assert re.search("3 students who may still hand in.*Student 05 , Student 06 , Student 07", before)
    assert "53 students who could still hand in late" in before
    words(week.sam.post(f"{HOME}/release"), 403)
    assert not week.sees_results("s01")

    words(week.ida.post(f"{HOME}/release", {"reveal": "on"}))
    assert "Two times a half is one." in words(week.students["s01"].get("/assignments/small/feedback"))
    assert "closed when results were released" in words(week.hand_in("s01"), 400)
    words(week.hand_in("s05", half="x / 2.0"))
    for who, whose in [("s05", "your"), ("s06", "a teammate's")]:
        why = f"yours will show once {whose} extension ends, after "
        assert why in words(week.students[who].get("/assignments/small/feedback"), 404)
        assert why in words(week.students[who].get("/assignments/small"))

    words(week.ida.post(f"{HOME}/release/undo"))
    assert not week.sees_results("s01")
    assert "closed when results were released" in words(week.hand_in("s01"), 400)
    words(week.ida.post(f"{HOME}/release/undo", {"reopen": "on"}))
    assert "closed when" not in words(week.students["s01"].get("/assignments/small"))
    history = words(week.sam.get("/staff/history"))
    for what in ["set the reveal_hidden to true", "released the results", "undid the release", "reopened"]:
        assert f"Ida small {what}" in history


def test_an_extension_after_release_hides_the_results_until_it_ends(released):
    week, address = released, f"{HOME}/student?student=s02"
    assert "They may have read their results" in words(week.ida.get(address))
    for due, fault in [("soon", "cannot read"), (day(-9), "before the due date"), ("2999-01-01", "the year")]:
        assert fault in words(week.ida.post(address, {"due": due}), 400)
    words(week.sam.post(address, {"due": day(5)}), 403)
    words(week.ida.post(address, {"due": f"{day(5)}T12:00", "group": "on"}))
    assert f"s03 extended the deadline to {day(5)} 12:00" in words(week.sam.get("/staff/history?search=ida"))
    assert not week.sees_results("s03")
    words(week.ida.post(address, {"due": day(-3), "group": "on"}))
    assert week.sees_results("s03")
    assert MARKUP in words(week.sam.get(f"{HOME}/student?student=s07"))
    assert "# A comment that must stay." in (week.folder / "term.toml").read_text()


def test_a_groups_request_is_settled_once_for_all_and_a_conflict_is_refused(released):
    week = released
    address = week.ask("s03", "double", MARKUP)
    shown = words(week.sam.get(address))
    assert MARKUP in shown
    assert "A new score goes to Student 03, Student 02" in shown
    stale = week.form_at(address)
    for form, fault in [({"reply": " "}, "write a reply"), ({"reply": "Yes.", "points": "5"}, "from 0 to 4")]:
        assert fault in words(week.sam.post(address, stale | form), 400)
    with Gradebook.open(week.folder / "small") as book:
        for who in ("s02", "s03"):
            book.marking.override("double", week.score(who, "double").seen, 1, "Some of it.", "Kim")
    refused = words(week.sam.post(address, stale | {"reply": "Kept as typed.", "points": "3"}), 409)
    assert "Kim gave this 1 since you opened it" in refused
    assert "Kept as typed." in refused

    form = week.form_at(address) | {"reply": MARKUP, "points": "2,5"}
    assert "None is waiting" in words(week.sam.post(address, form))
    assert "Sam settled this" in words(week.ida.post(address, form | {"points": "4"}), 409)
    for who in ("s02", "s03"):
        override = week.score(who, "double").override
        assert (override.points, override.marker) == (2.5, "Sam")
        assert MARKUP in words(week.students[who].get("/assignments/small/feedback"))


def test_a_marker_marks_at_the_desk_and_settles_a_request_in_a_browser(released, new_page):
    week = released
    page = week.served.sign_in(new_page(), "Sam")
    page.get_by_role("link", name="3 to mark").click()
    expect(page.locator("nav")).to_contain_text("Marking as Sam")
    page.get_by_role("link", name="Mark 2 answers").click()
    for _ in range(2):
        shown = page.locator("#position").inner_text()
        page.locator("input[name=points]").fill("1")
        page.locator("#mark textarea").fill("Half of it.")
        page.keyboard.press("Control+Enter")
        expect(page.get_by_text(shown)).to_have_count(0)
    page.get_by_title("Leave the desk").click()
    expect(page.locator(".todo")).to_have_text("1 held")

    week.ask("s01", "why")
    page.get_by_role("link", name="Requests").click()
    page.get_by_role("link", name="Open").click()
    expect(page.locator("#answer")).to_contain_text("It is the inverse.")
    page.get_by_label("Reply").fill("You are right.")
    page.get_by_label("New score").fill("2")
    page.get_by_role("button", name="Settle").click()
    expect(page.locator("#settled")).to_contain_text("1 → 2")
    score = week.score("s01", "why")
    assert (score.override, score.mark.points, score.mark.marker) == (None, 2, "Sam")
    assert score.mark.comment == "Half of it.\n\nAfter a regrade request: You are right."


def test_an_uploaded_bundle_regrades_and_another_assignments_is_refused(week):
    def upload(content):
        return week.ida.post(f"{HOME}/regrade", {"upload": "1"}, files={"bundle": ("a.zip", content)})

    def edited(old, new):
        files = unpacked(week.course.fixed).items()
        return zipped({name: data.replace(old, new) if "json" in name else data for name, data in files})

    rules = (week.folder / "term.toml").read_text()
    assert "this bundle is for large" in words(upload(edited(b'"small"', b'"large"')), 400)
    assert "no kind of check named Congruent" in words(upload(edited(b'"Values"', b'"Congruent"')), 400)
    assert "That file is not an autograder.zip" in words(upload(b"x" * 2**21), 400)
    assert (week.folder / "term.toml").read_text() == rules

    words(upload(week.course.fixed.read_bytes()))
    done = until(week.ida, f"{HOME}/regrade", lambda text: "The last regrade" in text)
    assert re.search(r"Scores that moved \(1\) s01: .* \(changed checks: half 4 -> 2\)", done)
    kept = {path.read_bytes() for path in (week.folder / "small/bundles").iterdir()}
    assert kept == {week.course.lenient.read_bytes(), week.course.fixed.read_bytes()}
    assert (week.folder / "small.zip").read_bytes() == week.course.lenient.read_bytes()
    history = words(week.sam.get("/staff/history"))
    assert "Ida small set the bundle to" in history
    assert len(set(re.findall(r"set the checks to version (\w{8})\b", history))) == 2

    assert "not a package's name" in words(week.ida.post(f"{HOME}/regrade", {"with": "-e ."}), 400)
    old = re.search(r'name="kept" value="(.*?)"', week.ida.get(f"{HOME}/regrade").text)[1]
    words(week.ida.post(f"{HOME}/regrade", {"kept": old, "with": "numpy", "seconds": "99"}))
    done = until(week.ida, f"{HOME}/regrade", lambda text: "The last regrade" in text)
    assert "half 2 -> 4" in done
    assert "Do without numpy" in done
    assert 'placeholder="99"' in week.ida.get(f"{HOME}/regrade").text


def test_an_export_has_the_commands_file_and_notes(week, tmp_path):
    def export(query, **form):
        response = week.ida.post(f"/staff/export{query}", form)
        links = re.findall(r'href="(/staff/export/[^"]+)"', response.text)
        return words(response), [week.ida.get(link).content for link in links]

    shown, (file,) = export("?assignment=small", format="otter")
    printed = ltgrade(
        "export", week.folder / "small", "--format", "otter", "--out", tmp_path / "a.csv"
    ).stdout
    assert file == (tmp_path / "a.csv").read_bytes()
    assert (notes := [line.replace("`", "").split() for line in printed.splitlines() if line[:2] == "  "])
    assert all("".join(line) in shown.replace(" ", "") for line in notes)
    running = r"An extension is still running for s05 \(until .+?\), s06 \(until .+?\), s07 \(until"
    assert re.search(running, shown)
    assert re.search(running, " ".join(printed.split()))
    shown, (file,) = export("", format="moodle", missing_as_zero="on")
    assert re.search(f"(?i)small: {running}", shown)
    assert b"s08@example.edu" in file
    assert "Left out of small" in shown
    assert export("", format="term.csv")[1] == [(week.folder / "term.csv").read_bytes()]
    refused = week.ida.post("/staff/export?assignment=small", {"format": "otter", "out_of": "many"})
    assert "must be a number" in words(refused, 400)


def test_a_student_who_keeps_only_an_override_is_held_with_its_reason(week):
    with Gradebook.open(week.folder / "small") as book:
        book.marking.override("half", week.score("s07", "half").seen, 3, "Most of it.", "Kim")
    (week.folder / "teams.csv").write_text("student,group\ns02,Pair\ns03,Pair\ns06,Duo\n")
    assert re.search("Student 07 [^/]* missing 3 so far", words(week.sam.get(f"{HOME}?show=held")))
    shown = words(week.sam.get(f"{HOME}/student?student=s07"))
    assert "missing 3 so far" in shown
    assert "the override of 3 was for" in shown


def test_an_instructor_invites_reissues_and_revokes(week):
    def link_in(response):
        (address,) = re.findall(r'href="(data:text/csv[^"]+)"', response.text)
        (row,) = csv.DictReader(io.StringIO(base64.b64decode(address.partition(",")[2]).decode("utf-8-sig")))
        return row["link"]

    link = link_in(week.ida.post("/staff/people", {"name": "Kim <i>O'Neil", "role": "marker"}))
    kim = week.served.client().sign_in(link)
    assert "Kim <i>O'Neil" in words(kim.get(f"{DESK}/"))
    words(kim.post("/staff/people", {"name": "Kim", "role": "instructor"}), 403)
    words(week.ida.post("/staff/people", {"revoke": "Kim <i>O'Neil"}))
    words(kim.get("/staff"), 401)
    link = link_in(week.ida.post("/staff/people", {"reissue": "s04"}))
    words(week.students["s04"].get("/assignments/small"), 401)
    words(week.served.client().sign_in(link).get("/assignments/small"))
    assert "lock you out" in words(week.ida.post("/staff/people", {"name": "Ida", "role": "marker"}), 400)
    history = week.ida.get("/staff/history")
    assert "Ida reissued the link of s04" in words(history)
    assert link.rpartition("/")[2] not in history.text
