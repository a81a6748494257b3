"""Follow the manual's pages as a reader would: save the files that they show and run their commands."""

import csv
import re
import shlex
import tomllib
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt

from tests.support.command import ROOT, ltgrade

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def follow(page, folder):
    tokens = MarkdownIt().parse((ROOT / "docs" / page).read_text())
    for index, token in enumerate(tokens):
        if token.type != "fence":
            continue
        if saved := re.search(r"Save (?:it )?as `(.*)`:$", tokens[index - 2].content):
            (folder / saved[1]).write_text(token.content)
        for command, *arguments in map(shlex.split, token.content.splitlines() if token.info == "sh" else []):
            if command == "cd":
                folder /= arguments[0]
            else:
                assert command == "ltgrade"
                ltgrade(*arguments, cwd=folder)
    return folder


def anchors(page):
    """Its headings, as GitHub names them."""
    tokens = MarkdownIt().parse(page.read_text())
    headings = [text.content for start, text in pairwise(tokens) if start.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_tutorial_builds_and_grades_another_subject(tmp_path):
    with (follow("tutorial.md", tmp_path) / "trial/grades.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert (row["ph"], row["diluted_ph"], row["very_dilute"]) == ("1", "2", "")


def test_an_instructor_gets_a_private_copy_of_the_course(tmp_path):
    course = follow("instructors.md", tmp_path)
    assert len(list(course.glob("assignments/*.md"))) == 11
    assert (course / "dist/hw03_hoeffding/hw03_hoeffding-student.zip").is_file()
    seeds = {tomllib.loads((root / "course.toml").read_text())["seed"] for root in (course, ROOT)}
    assert len(seeds) == 2


def test_the_demo_grades_a_simulated_class(demo):
    assert "report.html" in (demo / "printed.txt").read_text()
    assert len(list(demo.glob("ltgrade-demo/feedback/simulated-*.html"))) == 3


@pytest.mark.parametrize(
    "command", ["demo", "init", "new", "build", "strength", "import", "grade", "review", "export", "restore"]
)
def test_help_has_an_example(command):
    assert f"Example: ltgrade {command}" in ltgrade(command, "--help").stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]+`", "code", page.read_text())  # Markdown makes no link inside backticks.
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
