"""The names that each LMS gives to files."""

from datetime import datetime
from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.intake import lms
from autograder.intake.paths import safe_name
from tests.support import downloads
from tests.support.downloads import Handin

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)
PARSERS = (lms.canvas, lms.moodle, lms.blackboard, lms.brightspace)


@pytest.mark.parametrize(
    ("name", "student", "late", "file"),
    [
        (
            "johndoe_LATE_5362839_74575800_markdown-intro (1).ipynb",
            "johndoe_5362839",
            True,
            "markdown-intro (1).ipynb",
        ),
        ("doe_jo_536_745_12_34_hw.ipynb", "doe_jo_536", False, "12_34_hw.ipynb"),
        ("team_1_5362839_74575800_hw.ipynb", "team_1_5362839", False, "hw.ipynb"),
        ("doejo_7_8_01_hw.ipynb", "doejo_7", False, "01_hw.ipynb"),
        (
            "doejo_536_745_hw_2026_10_11T10_11_12_123456.zip",
            "doejo_536",
            False,
            "hw_2026_10_11T10_11_12_123456.zip",
        ),
        ("王芳_536_745_hw.ipynb", "王芳_536", False, "hw.ipynb"),
        ("doejo_LATE_536_text.html", "doejo_536", True, "text.html"),
        ("LATE_anon_aB3xZ_745_hw.ipynb", "anon_aB3xZ", True, "hw.ipynb"),
    ],
)
def test_canvas(name, student, late, file):
    label = lms.canvas(name)
    assert (label.owner.student, label.owner.marked_late, label.file) == (student, late, file)


@pytest.mark.parametrize(
    ("name", "student", "lms_id", "group"),
    [
        ("Participant_17_assignsubmission_file_", "Participant_17", "17", ""),
        ("Team 2_5_assignsubmission_onlinetext_onlinetext.html", "Team 2_5", "5", ""),
        ("Default team_assignsubmission_file", "Default team", "", "Default team"),
    ],
)
def test_moodle(name, student, lms_id, group):
    owner = lms.moodle(name).owner
    assert (owner.student, owner.lms_id, owner.group) == (student, lms_id, group)


@pytest.mark.parametrize(
    ("stamp", "hour", "minute"),
    [
        ("Sep 20, 2024 115 PM", 13, 15),
        ("Sep 20, 2024 120 AM", 1, 20),
        ("Sep 20, 2024 1205 AM", 0, 5),
        ("Sep 20, 2024 1205\u202fPM", 12, 5),
        ("September 20, 2024 10:35 PM", 22, 35),
        ("20 September 2024 2235", 22, 35),
    ],
)
def test_brightspace_times(stamp, hour, minute):
    owner = lms.brightspace(f"202020-29393 - jdoe - Jo Doe-Roe - {stamp}").owner
    assert (owner.username, owner.name) == ("jdoe", "Jo Doe-Roe")
    assert owner.submitted_at == datetime(2024, 9, 20, hour, minute)


people = st.from_regex(r"[A-Zé][a-zß'-]{1,6}[a-z] [A-Z王][a-z]{1,8}", fullmatch=True)
files = st.from_regex(r"[a-zA-Z0-9][a-zé0-9 _()-]{0,20}\.ipynb", fullmatch=True)
times = st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1)).map(
    lambda t: t.replace(second=0, microsecond=0)
)


@seeded
@given(people, st.integers(100, 10**12), files, times)
def test_a_name_gives_back_what_went_into_it(person, number, file, time):
    handins = [Handin(person, number, {file: b""}, time)]
    built = (
        downloads.canvas(handins),
        downloads.moodle(handins, "_"),
        downloads.blackboard(handins),
        downloads.brightspace(handins, " - "),
    )
    for parse, download in zip(PARSERS, built, strict=True):
        owner, own_name = parse(list(download)[-1])
        assert own_name == file
        assert owner.lms_id == str(number) or owner.username == f"u{number}"
        assert owner.submitted_at == (time if parse in (lms.blackboard, lms.brightspace) else None)


PIECES = [
    *(
        "_",
        "-",
        " - ",
        "/",
        "\\",
        "..",
        "\0",
        "\n",
        "C:",
        "٣",
        "0",
        "12",
        "99999999999999999999",
        "é",
        "a",
        "LATE_",
    ),
    *("anon_", "_assignsubmission_file", "_attempt_", "2026-13-45-99-00-00", "2026-09-20-22-35-07", ".txt"),
    *("1-2 - Jo - ", "Feb 30, 2024 ", "Sep 20, 2024 ", "9999 PM", "115 PM", "a_536_745_", "HW_jo"),
]
scrambled = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=10).map("".join)


@settings(seeded, max_examples=500)
@given(scrambled)
def test_any_name_is_parsed_or_declined_and_stays_in_its_folder(name):
    for parse in PARSERS:
        label = parse(name)
        assert label is None or label.owner.student
    path = PurePosixPath(safe_name(name))
    assert not path.is_absolute()
    assert ".." not in path.parts
    assert not set(str(path)) & set("\\\0\n")
