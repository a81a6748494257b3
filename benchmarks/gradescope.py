"""Build a Gradescope image with the real setup.sh, then measure each assignment's run in it.

Needs root and debootstrap. The image is a clean Debian, entered without Landlock and with only Docker's
default capabilities. From the project's folder:

    python -m benchmarks.gradescope [ID ...] [--image FOLDER]
"""

import argparse
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.support import gradescope
from tests.support.command import ROOT, ltgrade
from tests.support.container import Container

CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
ENVIRONMENT = {
    "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
    "PIP_CERT": CERTIFICATES,
    "SSL_CERT_FILE": CERTIFICATES,
}
LIMIT_MB = 768


def make_image(folder: Path, bundle: Path) -> Container:
    if not (folder / "usr").exists():
        subprocess.run(
            ["debootstrap", "--variant=minbase", "bookworm", folder], check=True, stdout=sys.stderr
        )
    box = Container(folder, landlock=False)
    if not box.path("/opt/ltgrade").exists():
        own_authorities = "/usr/local/share/ca-certificates"  # For a machine behind a proxy.
        shutil.copytree(own_authorities, box.path(own_authorities), dirs_exist_ok=True)
        gradescope.lay_out(box, bundle, {})
        setup = box.command("bash", "/autograder/source/setup.sh", cwd="/")
        subprocess.run(setup, check=True, env=ENVIRONMENT, stdout=sys.stderr)
    return box


def resident_megabytes(top: psutil.Process) -> float:
    """An upper bound: a page that several of the processes share is counted for each."""
    total = 0
    with contextlib.suppress(psutil.NoSuchProcess):
        for process in [top, *top.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
    return total / 1e6


def measure(box: Container, built: Path) -> tuple[float, float, float, float]:
    """Return the model answers' score, the points possible, the peak megabytes and the CPU seconds."""
    notebook = built / "solution" / f"{built.name}.ipynb"
    gradescope.lay_out(box, built / "autograder.zip", {notebook.name: notebook.read_bytes()})
    # The image's build leaves the grader's bytecode behind in the same way.
    box.run("/opt/ltgrade/bin/python", "-m", "compileall", "/autograder/source/grader")
    before, peak = os.times(), 0.0
    with psutil.Popen(gradescope.command(box), env=ENVIRONMENT, stdout=sys.stderr) as run:
        while run.poll() is None:
            peak = max(peak, resident_megabytes(run))
            time.sleep(0.005)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    report = gradescope.results(box)
    possible = sum(test.get("max_score", 0) for test in report["tests"])
    return sum(gradescope.scores(report).values()), possible, peak, cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("assignments", nargs="*", metavar="ID")
    parser.add_argument("--image", type=Path, help="keep the image here, or use the one that is here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        dist = Path(temporary, "dist")
        ltgrade("build", *options.assignments, "--out", dist, cwd=ROOT)
        builds = sorted(dist.iterdir())
        box = make_image(options.image or Path(temporary, "image"), builds[0] / "autograder.zip")
        print("| Assignment | Model answers | Peak memory, MB | CPU, s |\n|---|---|---|---|")
        failed = []
        for built in builds:
            score, possible, peak, cpu = measure(box, built)
            print(f"| `{built.name}` | {score:g} / {possible:g} | {peak:.0f} | {cpu:.1f} |", flush=True)
            if score < possible - 1e-6 or peak > LIMIT_MB:
                failed.append(built.name)
    if failed:
        sys.exit(f"Short of full marks, or over {LIMIT_MB} MB: {', '.join(failed)}")


if __name__ == "__main__":
    main()
