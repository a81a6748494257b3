"""Each function measures one kind of work, and yields its rows of the table."""

import json
import shutil
import statistics
import sys
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from regrade import enlarge

from autograder.engine.pool import cores
from autograder.formats import load_bundle
from table.floor import floor_seconds
from table.own_code import Own, check_seconds, own_seconds
from table.timing import ltgrade, timed
from table.workshop import PLAIN, Graded, Peer, Workshop, apart

EVERYDAY = "hw03_hoeffding"
CAPSTONE = "hw11_capstone"
EXPORTED_STUDENTS = 3000
FLOOR_STUDENTS = 40
MIB = 2**20
PUBLISH = """
import pathlib, sys
from autograder.gradebook import Gradebook
from autograder.workflows.publishing import publish
with Gradebook.open(pathlib.Path(sys.argv[1])) as book:
    publish(book)
"""


class Row(NamedTuple):
    work: str
    measured: str
    target: str = ""
    met: bool | None = None


def _notebooks(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.ipynb"))


def _against(ours: Graded, peer: Peer, name: str, students: int) -> tuple[str, float]:
    ratio = peer.wall(students) / ours.cost.wall
    cpu_ratio = peer.each.cpu * students / ours.cost.cpu
    return f"{ratio:.0f}x `{name}` ({peer.each.wall:.1f} s each on one core; {cpu_ratio:.0f}x in CPU)", ratio


def otter(shop: Workshop) -> Iterator[Row]:
    ours = shop.plain_class
    peer = shop.otter_run(PLAIN, _notebooks(shop.simulated(PLAIN, shop.students))[: shop.sample * cores()])
    rows = ours.rows()
    for student, scores in peer.scores.items():
        assert all(abs(float(rows[student][name]) - score) < 0.01 for name, score in scores.items()), student
    comparison, ratio = _against(ours, peer, "otter run", shop.students)
    work = f"{shop.students} submissions of a plain otter assignment"
    yield Row(work, f"{ours.cost.wall:.1f} s: {comparison}", "100x", ratio >= 100)


def nbgrader(shop: Workshop) -> Iterator[Row]:
    work = "The same questions as an nbgrader assignment"
    if not shutil.which(shop.nbgrader):
        yield Row(work, "not measured: install nbgrader, or pass --nbgrader", "12x")
        return
    comparison, ratio = _against(
        shop.nbgrader_class(), shop.nbgrader_autograde(), "nbgrader autograde", shop.students
    )
    yield Row(work, comparison, "12x", ratio >= 12)


def _floor_beyond_own(built: Path, owns: list[Own]) -> float:
    """In milliseconds."""
    bundle, sample = load_bundle(built / "autograder.zip"), [own for own in owns if own.ends][:FLOOR_STUDENTS]
    seconds = apart(floor_seconds, [own.job for own in sample], bundle.support_files, bundle.libraries([]))
    return 1000 * (seconds - statistics.fmean(own.seconds for own in sample))


def assignments(shop: Workshop) -> Iterator[Row]:
    folders = shop.for_each_assignment(lambda name: shop.built(name) and shop.simulated(name, shop.students))
    graded = {name: shop.grade(name, folder) for name, folder in folders.items()}
    baselines = shop.for_each_assignment(
        lambda name: apart(own_seconds, shop.built(name), _notebooks(folders[name]), graded[name].waits())
    )
    ratios, overheads, floors = {}, {}, {}
    for name, ours in graded.items():
        seconds, ends, _ = zip(*baselines[name], strict=True)
        floors[name] = _floor_beyond_own(shop.built(name), baselines[name])
        own = 1000 * statistics.fmean(seconds)
        overheads[name] = 1000 * ours.cost.cpu / shop.students - own
        # `otter run` has no time limit, so it would never finish a submission that hangs.
        peer = shop.otter_run(name, list(compress(_notebooks(folders[name]), ends))[: shop.sample * cores()])
        comparison, ratio = _against(ours, peer, "otter run", shop.students)
        work = f"{shop.students} submissions of `{name}`"
        rest = f"{overheads[name]:.0f} ms (floor {floors[name]:.0f}) beyond its own {own:.0f} ms"
        measured = f"{ours.cost.wall:.1f} s: {comparison}; {rest}"
        if name == CAPSTONE and own > overheads[name]:
            yield Row(work, measured, "none, since training takes most of its time")
        else:
            ratios[name] = ratio
            yield Row(work, measured, "40x", ratio >= 40)
    if ratios:
        mean = statistics.geometric_mean(ratios.values())
        yield Row(f"Geometric mean of the {len(ratios)} with a target", f"{mean:.0f}x", "50x", mean >= 50)
    worst = max(overheads, key=overheads.__getitem__)
    measured = (
        f"median {statistics.median(overheads.values()):.0f} ms; most {overheads[worst]:.0f} ms (`{worst}`)"
    )
    yield Row("CPU for a submission beyond the student's own code", measured, "40 ms", overheads[worst] <= 40)


def cold(shop: Workshop) -> Iterator[Row]:
    notebook = _notebooks(shop.simulated(EVERYDAY, 1))[0]
    ours = statistics.median(shop.grade(EVERYDAY, notebook).cost.wall for _ in range(3))
    measured = f"{ours:.2f} s, against {shop.otter_run(EVERYDAY, [notebook]).each.wall:.1f} s for `otter run`"
    yield Row(f"One submission of `{EVERYDAY}`, cold", measured, "1.3 s", ours <= 1.3)


def rebuild(shop: Workshop) -> Iterator[Row]:
    seconds = shop.rebuild_seconds(EVERYDAY)
    yield Row(f"Rebuilding `{EVERYDAY}` after an edit", f"{seconds:.2f} s", "2 s", seconds <= 2)


def pages(shop: Workshop) -> Iterator[Row]:
    book = shop.new_folder()
    apart(enlarge, shop.grade(EVERYDAY, shop.simulated(EVERYDAY, 20)).out, book, 5 * shop.students)
    shutil.rmtree(book / "feedback")
    (book / "report.html").unlink()
    cost = timed(sys.executable, "-c", PUBLISH, book)
    busy = cost.cpu / cost.wall / cores()
    measured = f"{cost.wall:.1f} s, with the cores {busy:.0%} busy"
    yield Row(f"Pages and report for {5 * shop.students:,} students", measured, "every core", busy > 0.7)


def checks(shop: Workshop) -> Iterator[Row]:
    costs = [cost for name in shop.assignments for cost in apart(check_seconds, shop.built(name))]
    for kind, among, limit in [("value", [cost for cost in costs if cost[2]], 0.2), ("any", costs, 2)]:
        seconds, name, _ = max(among)
        median = statistics.median(cost[0] for cost in among)
        measured = f"median {median:.3f} s of {len(among)}; slowest {seconds:.2f} s (`{name}`)"
        yield Row(f"A student's `grader.check`, {kind} question", measured, f"{limit} s", seconds < limit)


def commands(shop: Workshop) -> Iterator[Row]:
    seconds = statistics.median(ltgrade("--help").wall for _ in range(5))
    yield Row("`ltgrade --help`", f"{seconds:.2f} s", "0.3 s", seconds < 0.3)

    book = shop.new_folder()
    apart(enlarge, shop.grade(EVERYDAY, shop.simulated(EVERYDAY, 20)).out, book, EXPORTED_STUDENTS)
    export = "export", book, "--format", "canvas", "--out", shop.new_folder() / "upload.csv"
    seconds = statistics.median(ltgrade(*export).wall for _ in range(3))
    yield Row(f"`ltgrade export`, {EXPORTED_STUDENTS:,} students", f"{seconds:.2f} s", "1 s", seconds < 1)


def _large_class(shop: Workshop, students: int) -> tuple[Graded, str]:
    graded = shop.grade(shop.scaled, shop.simulated(shop.scaled, students), memory=True)
    wall, cpu, peak = graded.cost.wall, graded.cost.cpu, graded.cost.peak_bytes
    return graded, f"{wall:.0f} s; {1000 * cpu / students:.0f} ms of CPU each; peak {peak // MIB} MiB"


def scale(shop: Workshop) -> Iterator[Row]:
    small, large = shop.sizes
    (few, few_text), (many, many_text) = _large_class(shop, small), _large_class(shop, large)
    growth = many.cost.wall / few.cost.wall
    met = growth <= 1.1 * large / small and many.cost.peak_bytes < 1024 * MIB
    work = f"{small:,} against {large:,} submissions of `{shop.scaled}`"
    yield Row(work, f"{few_text}, against {many_text}: {growth:.1f}x the time", "linear; 1 GiB", met)


def hangs(shop: Workshop) -> Iterator[Row]:
    folder = shutil.copytree(shop.simulated(EVERYDAY, shop.students // 2), shop.new_folder() / "class")
    notebooks = _notebooks(folder)
    for path in notebooks[::20]:
        notebook = json.loads(path.read_text())
        endless = "def poll_size(margin, confidence):\n    while True:\n        pass"
        notebook["cells"].append({"cell_type": "code", "source": endless, "metadata": {}, "outputs": []})
        path.write_text(json.dumps(notebook))
    cost = shop.grade(EVERYDAY, folder, "--question-timeout", 3).cost
    busy = cost.cpu / cost.wall / cores()
    work = f"{len(notebooks)} submissions of `{EVERYDAY}`, 5% of them stopped after 3 s in an endless loop"
    yield Row(
        work, f"{cost.wall:.0f} s, with the cores {busy:.0%} busy", "the other cores keep working", busy > 0.8
    )


def mooc(shop: Workshop) -> Iterator[Row]:
    graded, measured = _large_class(shop, shop.mooc_students)
    met = graded.cost.peak_bytes < 1024 * MIB
    yield Row(f"{shop.mooc_students:,} submissions of `{shop.scaled}`", measured, "1 GiB", met)


BY_DEFAULT = (assignments, otter, cold, rebuild, pages)
ALL = {measure.__name__: measure for measure in (*BY_DEFAULT, nbgrader, checks, commands, scale, hangs, mooc)}
