"""Time each feature through its own command or web page, at a usual size and at ten times that.

    python benchmarks/features.py [--cpu] [--keep FOLDER] [commands] [screens] [sources]

The usual size is 100 simulated `hw03_hoeffding` students, unless the row says otherwise. Their results repeat
those of 24 who are really graded, with every answer's text made distinct, so that no cache flatters a figure.
A command is timed once, whole. A request is the median of three, each just after a colleague's change.
"""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))  # For the tests' simulated Canvas and their notebooks.

from table.timing import Cost
from uses import classes, commands, screens, sources

STUDENTS = 100
PARTS = ("commands", "screens", "sources")


def measure(folder: Path, times: int, parts: list[str]) -> dict[str, Cost]:
    own, costs = folder / f"times-{times}", {}
    own.mkdir()
    timings = []
    if {"commands", "screens"} & set(parts):
        room = classes.Classroom(folder, own, STUDENTS * times)
        timings += [commands.timings(room)] * ("commands" in parts)
        timings += [screens.timings(room)] * ("screens" in parts)
    timings += [sources.timings(own, times)] * ("sources" in parts)
    for each in timings:
        for feature, cost in each:
            print(f"x{times:<3}{cost.wall:7.3f} s{cost.cpu:7.2f} s CPU  {feature}", file=sys.stderr)
            costs[feature] = cost
    return costs


def shown(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 0.9995 else f"{1000 * seconds:.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", help=f"Any of {', '.join(PARTS)}. Default: all.")
    parser.add_argument("--cpu", action="store_true", help="Give CPU time, which a busy machine upsets less.")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="A new one, to look at afterwards.")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part called {min(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch, "features")).resolve()
        folder.mkdir()
        usual, large = (measure(folder, times, arguments.parts or list(PARTS)) for times in (1, 10))
    print("| Feature | Usual size | Ten times that | Growth |\n|---|---|---|---|")
    for feature in usual:
        low, high = (each[feature].cpu if arguments.cpu else each[feature].wall for each in (usual, large))
        print(f"| {feature} | {shown(low)} | {shown(high)} | {high / max(low, 0.001):.1f}x |")


if __name__ == "__main__":
    main()
