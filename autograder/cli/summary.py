"""What `grade` and `export` tell the person who ran them."""

import shlex
import statistics
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from autograder.gradebook import Row, format_points
from autograder.gradebook.regrading import NEW, Move

if TYPE_CHECKING:
    from autograder.cli.pipeline import Run

_SOUND = ("graded", "needs marking")
_MOST_NAMES = 8
_MOST_LINES = 15


def say(line: str) -> None:
    """Students choose their file names, so nothing in one may steer the terminal."""
    shown = "".join(character if character.isprintable() else "?" for character in line)
    print(shown.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))


def print_run(run: "Run") -> None:
    reasons = Counter(run.reasons.values())
    why = ", ".join(f"{reason}: {count}" for reason, count in reasons.most_common())
    why = f" ({why})" if reasons.keys() - {NEW} else ""
    unchanged = f", {run.unchanged} unchanged" if run.unchanged else ""
    say(f"{run.title}: {len(run.reasons)} graded{why}{unchanged}, in {run.seconds:.1f} s.")
    _print_scores(run.rows)
    moved = "would move" if run.dry else "moved"
    print_moves(run.moves, moved)
    if reasons.keys() - {NEW} and not run.moves:
        say(f"No score {moved}.")
    held = [
        (row, " ".join(row.attention)) for row in run.rows if row.attention and row.status != "needs marking"
    ]
    held += [(row, "Not on the roster.") for row in run.rows if row.off_roster and row.status in _SOUND]
    lines = grouped(held, _MOST_NAMES)
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = ["... and more: see the status and notes columns of grades.csv."]
    _section(f"Needs a person ({len(held)})", lines)
    print_remarks(run.remarks)
    print()
    if run.dry:
        say("This was a dry run. Nothing was saved.")
        return
    say(f"Wrote grades.csv, report.html and feedback/ in {run.out}")
    folder = shlex.quote(str(run.out))
    if unmarked := sum(row.status == "needs marking" for row in run.rows):
        say(f"Next, mark the written answers of {unmarked} of them: ltgrade review {folder}")
    else:
        say(f"Next: ltgrade export {folder} --format canvas|moodle|brightspace|otter --out FILE")


def print_moves(moves: list[Move], moved: str) -> None:
    _section(f"Scores that {moved} ({len(moves)})", map(str, moves))


def print_left_out(left_out: list[tuple[Row, str]]) -> None:
    _section(f"Left out ({len(left_out)})", grouped(left_out, len(left_out)))


def print_remarks(remarks: Sequence[str]) -> None:
    _section("Notes", remarks)


def grouped(held: Iterable[tuple[Row, str]], most: int) -> list[str]:
    """One line for each cause, with the students whom it concerns."""
    students: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row, cause in held:
        students[row.status, cause].append(row.student)
    lines = []
    for (status, cause), keys in sorted(students.items()):
        more = f" and {len(keys) - most} more" if len(keys) > most else ""
        lines.append(f"{', '.join(keys[:most])}{more} [{status}] {cause}")
    return lines


def _print_scores(rows: list[Row]) -> None:
    sound = [row for row in rows if row.status in _SOUND]
    if sound:
        scores = [float(row.unrounded_total) for row in sound]
        mean, median = format_points(statistics.fmean(scores)), format_points(statistics.median(scores))
        some = f" for {len(sound)} of {len(rows)} students" if len(sound) < len(rows) else ""
        so_far = ", before written marks still to come" if any(row.total is None for row in sound) else ""
        say(f"Mean {mean} and median {median} out of {format_points(sound[0].possible)}{some}{so_far}.")


def _section(title: str, lines: Iterable[str]) -> None:
    if lines := list(lines):
        print(f"\n{title}:")
        for line in lines:
            say(f"  {line}")
