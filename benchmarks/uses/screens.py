"""The desk and the course server, over HTTP."""

import csv
import html
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import psutil
import requests
from table.timing import ENVIRONMENT, Cost, ltgrade

from autograder.gradebook import Gradebook
from uses.classes import ASSIGNMENTS, FIRST_ID, Classroom, Timings
from uses.commands import RULES

REPEATS = 3


class Site:
    """One visitor to a running command. `change` is what a colleague does before each timed request."""

    def __init__(self, address: str, process: psutil.Process, change: Callable[[], object]) -> None:
        self.address, self.process, self.change = address, process, change
        self.session = requests.Session()
        self.session.trust_env = False

    def ask(self, path: str, form: dict[str, object] | None = None, **options: object) -> str:
        method = "GET" if form is None else "POST"
        reply = self.session.request(method, urljoin(self.address, path), data=form, **options)
        assert reply.ok, f"{method} {path}: {reply.status_code} {reply.text[-3000:]}"
        return reply.text

    def once(self, path: str, form: dict[str, object] | None = None, **options: object) -> Cost:
        started, used = time.perf_counter(), sum(self.process.cpu_times()[:4])
        self.ask(path, form, **options)
        return Cost(time.perf_counter() - started, sum(self.process.cpu_times()[:4]) - used)

    def timed(self, path: str, form_in: Callable[[str], tuple[str, dict]] | None = None) -> Cost:
        """With `form_in`, it is the sending of a form on that page that is timed."""
        costs = []
        for _ in range(REPEATS):
            self.change()
            costs.append(self.once(*form_in(self.ask(path))) if form_in else self.once(path))
        return sorted(costs, key=lambda cost: cost.wall)[REPEATS // 2]

    def token(self, path: str) -> dict[str, object]:
        return {"csrf_token": found(r'name="csrf_token" value="([^"]+)"', self.ask(path))}


def found(pattern: str, page: str) -> str:
    return html.unescape(re.findall(pattern, page)[0])


def form_of(name: str, page: str, **typed: object) -> tuple[str, dict[str, object]]:
    """Its address, and its hidden fields with those `typed`."""
    action, inside = re.findall(rf'(?s)<form[^>]* id="{name}"[^>]* action="([^"]*)"(.*?)</form>', page)[0]
    hidden = re.findall(r'type="hidden" name="([^"]+)"(?: value="([^"]*)")?', inside)
    return html.unescape(action), {key: html.unescape(value) for key, value in hidden} | typed


@contextmanager
def running(folder: Path, *arguments: object) -> Iterator[Callable[[], Site]]:
    """`folder` has the gradebook in which the colleague marks."""
    command = ["ltgrade", *map(str, arguments), "--port", "0"]
    with ExitStack() as stack:
        book = stack.enter_context(Gradebook.open(folder))
        question = [each.name for each in book.manifest.questions if each.kind == "written"][-1]
        answers = (answer for answer in book.marking.answers(question)[::-1] if answer.readable)
        run = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, env=ENVIRONMENT))
        stack.callback(run.kill)
        address = found(r"http://[\d.:]+(?:/\S+)?", run.stdout.readline().decode())

        def mark_one() -> None:
            (answer,) = book.marking.answers(question, next(answers).seen.student)
            book.marking.mark(question, [answer.seen], 0.25, f"Marked at {time.time()}.")

        yield lambda: Site(address, psutil.Process(run.pid), mark_one)


def timings(room: Classroom) -> Timings:
    if not (room.out / "report.html").exists():
        ltgrade(*room.grade, "--roster", room.roster)
    with Gradebook.open(room.out) as book:
        row = next(row for row in book.rows() if row.status in ("graded", "needs marking"))
        written = next(each.name for each in book.manifest.questions if each.kind == "written")
    with running(room.out, "review", room.out) as visit:
        yield from _desk(visit(), row.student, row.page, written)
    yield from _server(room)


def _desk(desk: Site, student: str, page: str, written: str) -> Timings:
    def settling(page: str) -> tuple[str, dict]:
        lots = re.findall(r'name="lot" value="([^"]+)"', page)
        return form_of("settle", page, lot=lots, choice="zero", reason="See the notes.")

    def marking(page: str) -> tuple[str, dict]:
        item = found(r'name="item" value="([^"]+)"', page)
        return form_of("mark", page, decides="items", item=item, start="zero", adjustment="", comment="")

    def editing(page: str) -> tuple[str, dict]:
        item, text, points = re.findall(r'data-id="([^"]+)" data-text="([^"]*)" data-points="([^"]+)"', page)[
            0
        ]
        seen = {"id": item, "seen_text": html.unescape(text), "seen_points": points}
        edit = {"text": html.unescape(text) + "!", "item_points": points}
        return form_of("item", page, **marking(page)[1], **seen, **edit)

    def commenting(page: str) -> tuple[str, dict]:
        return form_of("compose", page, spot=found(r'data-spot="([^"]+)"', page), text="Why this line?")

    yield "Desk: the first screen", desk.timed("")
    yield "Desk: search for a name", desk.timed("students?search=simulated+1017")
    yield "Desk: the groups of wrong answers", desk.timed("groups")
    groups = desk.ask("groups")
    wrong, held = (found(rf'class="{kind}" href="([^"]+)"', groups) for kind in ("mistake", "button primary"))
    yield "Desk: mark the largest group", desk.once(*settling(desk.ask(wrong)))
    yield "Desk: settle a cause of holds", desk.once(*settling(desk.ask(held)))
    answers = f"mark?question={written}"
    first = f"{answers}&answer=" + found(r"answer=(\w+)", desk.ask(f"answers?question={written}"))
    yield "Desk: save a mark and show the next", desk.timed(first, marking)
    yield "Desk: change a rubric item", desk.timed(first, editing)
    notebook = found(r'data-key="o" href="([^"]+)"', desk.ask(first))
    yield "Desk: comment on a line", desk.timed(notebook, commenting)
    yield "Desk: a student's scores", desk.timed(f"student?student={student}")
    yield "Desk: a feedback page", desk.timed(f"feedback/{page}")
    yield "Desk: the report", desk.timed("report.html")


def _server(room: Classroom) -> Timings:
    term, name = room.folder / "term", ASSIGNMENTS[0]
    if not term.exists():
        (term / name).mkdir(parents=True)
        Gradebook.copy(room.out, term / name)
        (term / "term.toml").write_text(f'{RULES}[assignments.{name}]\ndue = "2025-01-01 23:59"\n')
        ltgrade("term", term)
    yield "`invite`", ltgrade("invite", term, "--out", term / "links.csv")
    ltgrade("invite", term, "--out", term / "staff.csv", "--instructor", "Simulated")
    with running(term / name, "serve", term) as visit:
        staff, student = visit(), visit()
        for site, file in ((staff, "staff.csv"), (student, "links.csv")):
            link = urlsplit(next(csv.DictReader((term / file).read_text().splitlines()))["link"]).path
            site.ask(link, site.token(link))
        own = f"/staff/assignments/{name}"
        yield "Server: the staff's first screen", staff.timed("/staff")
        yield "Server: who has handed in", staff.timed(own)
        yield "Server: one student's attempts", staff.timed(f"{own}/student?student=u{FIRST_ID}")
        yield "Server: people", staff.timed("/staff/people")
        yield "Server: the history", staff.timed("/staff/history")
        yield "Server: the term's page", staff.timed("/staff/desk/term.html")
        yield "Server: release", staff.once(f"{own}/release", staff.token(f"{own}/release"))
        yield "Server: a student's assignments", student.timed("/assignments")
        yield "Server: a student's feedback", student.timed(f"/assignments/{name}/feedback")
