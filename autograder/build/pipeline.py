"""Build assignments: record, audit, and only then replace the last good build."""

import json
import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from functools import partial
from io import StringIO
from pathlib import Path

from autograder.build.bundle import bundle_files
from autograder.build.diagrams import draw_diagrams
from autograder.build.exhibits import model_cells, model_markdown
from autograder.build.kit import Files, contents_file, personal_numbers_file, test_files, unzipped, zipped
from autograder.build.ledger import KEPT, LEDGER, write_own
from autograder.build.notebooks import filled_files, filled_in, notebook_bytes, student_cells
from autograder.build.proving import proven
from autograder.build.recorder import Recorder, public_part
from autograder.course.config import Course
from autograder.course.loader import LoadedAssignment, load_assignment
from autograder.course.location import in_one_line
from autograder.engine.bundle import FORESEEN, SOLUTION
from autograder.engine.pool import cores
from autograder.errors import UserError
from autograder.intake.paths import listed
from autograder.model import HandoutCell
from autograder.runtime.progress import POINTS
from autograder.runtime.records import Record

_BUNDLE = "autograder.zip"


@dataclass(frozen=True)
class Built:
    folder: Path
    questions: int
    points: float
    hidden_cases: int
    mistakes: int
    alternatives: int
    notes: list[str]
    remarks: list[str]
    """What the audit found that is worth knowing, and stops no build."""


@contextmanager
def open_recorder(course: Course, assignment: str) -> Iterator[Recorder]:
    os.environ["MPLBACKEND"] = "agg"
    with redirect_stdout(StringIO()), load_assignment(course, assignment) as loaded:
        yield Recorder(loaded)


def build(course: Course, assignment: str, out: Path, jobs: int = 1) -> Built:
    folder = out.resolve() / assignment
    with open_recorder(course, assignment) as recorder:
        (records, kit, files), remarks = proven(recorder, partial(_package, recorder), jobs)
    notes = write_own(
        folder, files.items(), kept=folder / KEPT, ledger_in=folder, unlisted=_unlisted_build(folder)
    )
    coded, written = recorder.loaded.questions, recorder.loaded.checks.written_questions.values()
    return Built(
        folder,
        questions=len(coded) + len(written),
        points=sum(question.points for question in coded) + sum(question.points for question in written),
        hidden_cases=sum(len(group.cases) for record in records for group in record.groups[1:]),
        mistakes=sum(len(question.mistakes) for question in coded),
        alternatives=sum(len(question.alternatives) for question in coded),
        notes=notes + _strays(folder, kit),
        remarks=remarks,
    )


def _package(recorder: Recorder, records: list[Record]) -> tuple[list[Record], Files, Files]:
    """Return the records, the kit's files, and all the files of the build."""
    loaded, assignment = recorder.loaded, recorder.loaded.id
    numbers = personal_numbers_file(recorder.pool)
    support = loaded.data_files | numbers
    points = {question.name: question.points for question in loaded.questions}
    checks, cells = numbers | test_files(map(public_part, records), points), student_cells(loaded)
    checks |= _points_file(loaded, cells)
    diagrams = draw_diagrams(loaded)
    beside = support | checks | contents_file(checks, loaded.data_files, cells, loaded.handout.answer_files)
    kit = beside | {f"{assignment}.ipynb": notebook_bytes(assignment, cells, diagrams)}
    solve = partial(filled_in, loaded, recorder.models, model_cells(loaded), student_id="solution")
    solution = beside | filled_files(loaded, recorder.models)
    solution[f"{assignment}.ipynb"] = notebook_bytes(assignment, solve(with_files=True), diagrams)
    bundled = bundle_files(loaded, records, support, solve(), model_markdown(recorder))
    bundle = zipped(bundled | _for_comparison(recorder))
    zips = {f"{assignment}-student.zip": zipped(kit), _BUNDLE: bundle}
    return records, kit, _unpacked(kit, solution) | zips


def build_all(course: Course, assignments: list[str], out: Path) -> Iterator[Built | UserError]:
    attempt = partial(_build_or_explain, course, out)
    if len(assignments) == 1:
        yield attempt(assignments[0], cores())
        return
    done = 0
    with suppress(BrokenProcessPool), ProcessPoolExecutor(min(len(assignments), cores())) as pool:
        for result in pool.map(attempt, assignments):
            done += 1
            yield result
    # One crash ends the whole pool, so each of the rest gets a process of its own.
    for assignment in assignments[done:]:
        try:
            with ProcessPoolExecutor(1) as alone:
                yield alone.submit(attempt, assignment).result()
        except BrokenProcessPool:
            yield UserError(f"{assignment}: Python crashed, or ran out of memory, while running its code.")


def _build_or_explain(course: Course, out: Path, assignment: str, jobs: int = 1) -> Built | UserError:
    try:
        return build(course, assignment, out, jobs)
    except UserError as error:
        return error
    except Exception as error:
        return UserError(f"{assignment} could not be built: {in_one_line(error)}")


def _for_comparison(recorder: Recorder) -> Files:
    """What the report needs, besides the solution notebook, to tell how unusual an answer is."""
    files = {SOLUTION + name: data for name, data in filled_files(recorder.loaded, recorder.models).items()}
    for question in recorder.loaded.questions:
        for number, answer in enumerate([*recorder.alternatives(question), *recorder.mistakes(question)]):
            files[f"{FORESEEN}{question.name}-{number}.py"] = "\n".join(answer.parts).encode()
    return files


def _points_file(loaded: LoadedAssignment, cells: list[HandoutCell]) -> Files:
    questions = loaded.checks.questions | loaded.checks.written_questions
    points = {name: questions[name].points for cell in cells for name in cell.questions}
    return {POINTS: json.dumps(points).encode("ascii")}


def _unpacked(kit: Files, solution: Files) -> Files:
    folders = {"student": kit, "solution": solution}
    return {f"{folder}/{name}": data for folder, files in folders.items() for name, data in files.items()}


def _unlisted_build(folder: Path) -> Files:
    """What a build by 0.1, which kept no ledger, wrote here. Its two zips say."""
    if (folder / LEDGER).exists() or not any(folder.glob("[!.]*")):
        return {}
    if not (folder / _BUNDLE).exists():
        raise UserError(f"{folder} is not an earlier build, so it was left alone. Choose another --out.")
    notebook, kit_name = f"{folder.name}.ipynb", f"{folder.name}-student.zip"
    zips = {name: unzipped(folder / name) for name in (kit_name, _BUNDLE)}
    solution = zips[kit_name] | {notebook: zips[_BUNDLE].get(f"solution/{notebook}", b"")}
    untouched = {name: (folder / name).read_bytes() for name, files in zips.items() if files}
    return _unpacked(zips[kit_name], solution) | untouched


def _strays(folder: Path, kit: Files) -> list[str]:
    """Whoever hands out `student/` would hand out these too, such as a solved copy's checkpoint."""
    student = folder / "student"
    names = {path.relative_to(student).as_posix() for path in student.rglob("*") if not path.is_dir()}
    strays = {
        name for name in names - kit.keys() if not (name.startswith("tests/") and name.endswith(".pyc"))
    }
    if not strays:
        return []
    return [
        f"Do not hand out {os.path.relpath(student)}: it has files of yours, which may hold answers "
        f"({listed(strays)}). {folder.name}-student.zip has none of them."
    ]
