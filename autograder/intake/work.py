"""Pick the one notebook or script to grade from a student's files, and gather what it needs.

Each is a candidate, recognised by its content. That goes by lines and not by syntax trees, because a cell
that does not parse is still an answer.
"""

import re
from contextlib import suppress
from functools import cached_property
from posixpath import basename, dirname, join

from msgspec.structs import replace

from autograder.intake import limits, paths
from autograder.intake.companions import run_lines, with_companions
from autograder.intake.limits import Refused
from autograder.intake.notebooks import as_table, as_text, read_notebook
from autograder.intake.parts import open_parts
from autograder.intake.paths import listed, stem, suffix
from autograder.intake.prose import Writing, written_answers
from autograder.intake.scripts import modules_loaded_by, read_script
from autograder.intake.uploads import Unpacked
from autograder.model import Manifest, Upload, Work
from autograder.runtime.source import is_placeholder_line, modules_imported_in, names_bound_in, statements_in

_OTHER_FORMATS = {
    rb"\s*\Z": "empty",
    rb"\0{64}": "filled with zeros, as after a failed save",
    rb"%PDF": "a PDF",
    rb"(?i)\s*<(!doctype|html|head|body|div|p\b)": "a web page",
    rb"\x89PNG|\xff\xd8\xff": "a picture",
    rb"Rar!|7z\xbc\xaf|\x1f\x8b|BZh\d|\xfd7zXZ": "an archive other than a zip",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf": "an office document",
    rb"version https://git-lfs": "a Git LFS pointer",
}
_NOTEBOOK_KEY = re.compile(r'"(?:cell_type|nbformat|worksheets)"\s*:')
_CHECK = re.compile(r"""\.check\(\s*["']([\w.-]+)["']\s*\)""")
_TOP_LEVEL = re.compile(r"\n(?=[^\s#)\]}])")
_NOT_CODE = ("#", "%", "!", "get_ipython()")


def _code_lines(code: str) -> list[str]:
    """The lines that survive an export, and that can change what the code does."""
    return [
        line.rstrip() for line in code.split("\n") if line.strip() and not line.lstrip().startswith(_NOT_CODE)
    ]


def _functions_in(lines: list[str]) -> set[str]:
    return names_bound_in("\n".join(line for line in lines if line.startswith("def ")))


def _is_unanswered(block: str) -> bool:
    """Whether this is a stub, though perhaps worded as in an earlier release of the handout."""
    if not any(map(is_placeholder_line, block.split("\n"))):
        return False
    statements = statements_in(block)
    return bool(statements) and all(
        each.is_blank or (each.is_stub and not re.search(r"(?m)^\s+return\b", block)) for each in statements
    )


class _Candidate:
    """A notebook or script that may be the one to grade."""

    def __init__(self, work: Work, manifest: Manifest, *, is_script: bool) -> None:
        self.work = work
        self.name = work.file_name
        self.is_script = is_script
        self.code = work.code
        self.helper_code = ""
        self._manifest = manifest
        self._questions = {q.name for q in manifest.questions if q.kind in ("function", "value")}
        self.defined = self._questions & names_bound_in(self.code)

        # The notebook's metadata and its check cells may name this assignment, or another.
        ours, otters = (as_table(work.metadata.get(key)) for key in ("ltgrade", "otter"))
        self._label = str(ours.get("assignment") or otters.get("assignment_name") or "")
        checked = {*_CHECK.findall(self.code), *as_table(otters.get("tests"))}
        checkable = {question.test_file or question.name for question in manifest.questions}
        self.is_labelled = self._label == manifest.assignment or bool(checked & checkable)
        if self._label and manifest.assignment:
            self.is_foreign = self._label != manifest.assignment
        else:
            self.is_foreign = len(checked - checkable) > len(checked & checkable)

    @cached_property
    def lines(self) -> list[str]:
        return _code_lines(self.code)

    @cached_property
    def filled_lines(self) -> set[str]:
        """Without the blanks to fill in. A plain otter bundle has no handout to compare with."""
        return {line for line in self.lines if not is_placeholder_line(line)}

    @property
    def has_blanks(self) -> bool:
        return not self.filled_lines.issuperset(self.lines)

    @cached_property
    def handout_share(self) -> float:
        """The share of the handout's cells that are here unchanged."""
        sources = {cell.source.strip() for cell in self.work.cells}
        handout = {cell.source.strip() for cell in self._manifest.cells}
        return len(handout & sources) / len(handout) if handout else 0

    @cached_property
    def answered(self) -> set[str]:
        return self.answered_here | self._answered_in(self.helper_code)

    @cached_property
    def answered_here(self) -> set[str]:
        return self._answered_in(self.code)

    def _answered_in(self, code: str) -> set[str]:
        """The questions whose definition has a line that the handout lacks."""
        given = {line for cell in self._manifest.cells if cell.is_code for line in _code_lines(cell.source)}
        changed = [block for block in _TOP_LEVEL.split(code) if not given.issuperset(_code_lines(block))]
        return self._questions & names_bound_in("\n".join(b for b in changed if not _is_unanswered(b)))

    def leads(self, module: "_Candidate") -> bool:
        """Whether this is the submission and the module that it imports a helper, and not a test of it."""
        return len(self.defined) >= len(module.defined) or self.is_labelled or self.handout_share > 0

    def looks_finished(self) -> bool:
        if self._manifest.cells:
            return self.answered == self._questions
        return not paths.is_untitled(self.name) and not self.has_blanks

    def objection(self) -> str | None:
        """Why this is not the assignment, if it is not."""
        manifest = self._manifest
        defined = self.defined | (self._questions & names_bound_in(self.helper_code))
        # Content outranks labels: a student may have started from a copy of last week's notebook.
        if 2 * len(defined) > len(self._questions) and not (self.is_foreign and not self.answered):
            return None
        if self.is_foreign:
            other = f" ({self._label[:80]})" if self._label not in ("", manifest.assignment) else ""
            return f"{self.name} is another assignment{other}, not {manifest.assignment or 'this one'}."
        if not manifest.cells and not self._questions:
            return None if self.lines else f"{self.name} has no code."
        unrelated = _functions_in(self.lines) - defined
        if self.handout_share >= 1 / 3 or (
            defined and (self.is_labelled or len(unrelated) <= 3 * len(defined))
        ):
            return None
        if not self._questions and (self.is_labelled or self.handout_share):
            return None
        if not self.lines:
            return f"{self.name} has no code."
        missing = listed(self._questions - defined, most=3) or "its questions"
        return f"{self.name} looks like another assignment, not {manifest.assignment}: it lacks {missing}."


def open_work(upload: Upload, manifest: Manifest) -> Work:
    """Find the assignment among a student's files. Raises `Refused` unless exactly one version counts."""
    unpacked = Unpacked(upload)
    candidates, damaged = _read_all(unpacked, manifest)
    if manifest.notebooks and candidates:
        return open_parts([each.work for each in candidates], damaged, unpacked, manifest)
    candidates = _without_helpers(candidates)
    objections = {each.name: cause for each in candidates if (cause := each.objection())}
    fitting = [each for each in candidates if each.name not in objections]
    if not fitting:
        causes = [*damaged.values(), *objections.values()] or _what_instead(unpacked)
        raise Refused("unreadable", " ".join([*causes[:5], *unpacked.notes[:5]]))
    chosen = _choose(fitting, unpacked, manifest) if len(fitting) > 1 else fitting[0]
    lost = [cause for name, cause in damaged.items() if not paths.is_untitled(name)]
    if lost and not chosen.looks_finished():
        # The missing answers may be in the file that cannot be read, so they earn no zero.
        raise Refused("unreadable", " ".join([*lost[:5], f"{chosen.name} can be read, but lacks answers."]))
    if unpacked.autosaves and (autosave := _autosave_with_the_work(chosen, unpacked, manifest)):
        raise Refused("ambiguous", f"{chosen.name} has no answers, but the editor's copy {autosave} has.")

    notes = [*unpacked.notes[:5], *list(damaged.values())[:5]]
    passed_over = [
        each.name for each in candidates if each is not chosen and (not each.is_script or each in fitting)
    ]
    # A printout of the notebook is no news, but any other document may hold answers.
    passed_over += [
        n for n in unpacked.files if suffix(n) in paths.PRINTOUTS and stem(n) != stem(chosen.name)
    ]
    if passed_over:
        notes.append(f"Graded {chosen.name}, and not {listed(passed_over)}.")
    unrelated = {each.name for each in candidates if each.is_foreign and each.name in objections}
    others = {
        name: data
        for name, data in (unpacked.files | unpacked.autosaves).items()
        if name != chosen.name and name not in unrelated
    }
    return with_companions(replace(chosen.work, notes=tuple(notes), others=others), unpacked)


def _autosave_with_the_work(chosen: _Candidate, unpacked: Unpacked, manifest: Manifest) -> str | None:
    if not manifest.cells or chosen.answered:
        return None
    for name, data in unpacked.autosaves.items():
        with suppress(Refused):
            if (copy := _read(name, data, manifest)) and copy.answered:
                return name
    return None


def read_cells(name: str, data: bytes, manifest: Manifest) -> Work | None:
    """The file as a notebook or script, if it is one. Raises `Refused` if it should be one and is not."""
    candidate = _read(name, data, manifest)
    return candidate.work if candidate else None


def _read_all(unpacked: Unpacked, manifest: Manifest) -> tuple[list[_Candidate], dict[str, str]]:
    """Every notebook and script, and the cause for each file that should be one and is not."""
    candidates, damaged = [], dict(unpacked.damaged)
    for name, data in unpacked.files.items():
        try:
            if candidate := _read(name, data, manifest):
                candidates.append(candidate)
        except Refused as refusal:
            damaged[name] = refusal.cause
    return candidates, damaged


def _read(name: str, data: bytes, manifest: Manifest) -> _Candidate | None:
    """The content decides between notebook and script, since students rename one to the other."""
    named_as_work = paths.is_notebook(name) or paths.is_script(name) or suffix(name) == ".zip"
    if not named_as_work and not _NOTEBOOK_KEY.search(as_text(data[:4096])):
        return None
    if (other := _other_format(data)) and not (other == "empty" and paths.is_script(name)):
        if not named_as_work:
            return None
        raise Refused("unreadable", f"{name} is {other}, not a notebook.")
    limits.enforce(len(data), limits.NOTEBOOK_BYTES, name, "bytes")
    text = as_text(data)
    if re.match(r'\s*(?:\{\s*(?:"|\}?\s*\Z|<{7})|<{7})', text):
        return _Candidate(read_notebook(name, text), manifest, is_script=False)
    if paths.is_script(name) or (named_as_work and _looks_like_python(text)):
        return _Candidate(read_script(name, data), manifest, is_script=True)
    if named_as_work:
        raise Refused(
            "unreadable", f"{name} is not a notebook: it holds neither a notebook's JSON nor Python."
        )
    return None


def _looks_like_python(text: str) -> bool:
    # Only lines at the margin count, since a damaged notebook has code in its strings.
    lines = [line for line in text.split("\n") if line[:1].isalpha()]
    return bool(_functions_in(lines) or modules_imported_in("\n".join(lines)))


def _other_format(data: bytes) -> str | None:
    return next((kind for start, kind in _OTHER_FORMATS.items() if re.match(start, data)), None)


def _what_instead(unpacked: Unpacked) -> list[str]:
    found = [
        f"{name} is {_other_format(data) or 'neither'}." for name, data in list(unpacked.files.items())[:4]
    ]
    return [
        "No notebook or Python script was handed in.",
        *(found or [f"{name} holds none." for name in unpacked.zips]),
    ]


def _without_helpers(candidates: list[_Candidate]) -> list[_Candidate]:
    """A script that another file imports is part of that file's answer, not a rival to it."""
    if len(candidates) == 1:
        return candidates
    modules: dict[str, list[_Candidate]] = {}
    for script in (each for each in candidates if each.is_script):
        is_package = basename(script.name) == "__init__.py"
        name = basename(dirname(script.name)) if is_package else paths.original_stem(script.name)
        modules.setdefault(name, []).append(script)
    notebooks = [each for each in candidates if not each.is_script]
    helpers: set[_Candidate] = set()
    for candidate in sorted(candidates, key=lambda each: each.is_script):
        loaded = modules_loaded_by(candidate.code)
        imported = [module for name in loaded for module in modules.get(name, [])[:3]]
        if run := run_lines(candidate.code):
            imported += [each for each in notebooks if basename(each.name) in run]
        own = [module for module in imported if module is not candidate and candidate.leads(module)]
        # Two scripts may import each other, and one of them must remain.
        if own and len(helpers.union(own)) < len(candidates):
            candidate.helper_code = "\n".join(module.code for module in own)
            helpers.update(own)
    return [each for each in candidates if each not in helpers]


def _with_answers(rivals: list[_Candidate], manifest: Manifest) -> list[_Candidate]:
    """Prose alone makes no rival to code, since the marker is shown it whichever file is graded."""
    return (
        [each for each in rivals if each.answered_here or (each.answered and not each.has_blanks)]
        or [each for each in rivals if Writing(each.work, manifest).has_answer_cell]
        or [each for each in rivals if each.answered or any(written_answers(each.work, manifest).values())]
    )


def _choose(candidates: list[_Candidate], unpacked: Unpacked, manifest: Manifest) -> _Candidate:
    # Of identical copies, the first stays: a notebook before its export, and the least buried.
    rivals = sorted(
        candidates, key=lambda each: (each.is_script, each.name.count("/"), len(each.name), each.name)
    )
    if manifest.cells:
        rivals = _with_answers(rivals, manifest) or rivals[:1]
        fullest = max(rivals, key=lambda each: len(each.answered))
        rivals = [each for each in rivals if not _is_scratch_beside(each, fullest)]
    else:
        rivals = [each for each in rivals if each.is_labelled] or rivals
        rivals = [each for each in rivals if not paths.is_untitled(each.name)] or rivals
        rivals = [each for each in rivals if not each.is_script] or rivals
        fullest = max(rivals, key=lambda each: len(each.filled_lines))
        rivals = [
            each for each in rivals if not (each.has_blanks and each.filled_lines < fullest.filled_lines)
        ]
    exports = [paths.EXPORT_TIME.findall(each.name) for each in rivals]
    if all(exports):
        latest = max(times[-1] for times in exports)
        rivals = [each for each, times in zip(rivals, exports, strict=True) if times[-1] == latest]
    first = rivals[0]
    if different := [each.name for each in rivals[1:] if not _is_same(first, each, unpacked, manifest)]:
        names = listed([first.name, *different])
        raise Refused("ambiguous", f"There are different attempts and nothing to order them by: {names}.")
    return first


def _is_scratch_beside(candidate: _Candidate, fullest: _Candidate) -> bool:
    """A draft of a few answers, in a file that is plainly not the one meant for handing in."""
    is_loose = paths.is_untitled(candidate.name) or (
        fullest.handout_share > 0 and not candidate.handout_share
    )
    return is_loose and candidate.answered < fullest.answered


def _is_same(first: _Candidate, other: _Candidate, unpacked: Unpacked, manifest: Manifest) -> bool:
    """Outputs, comments and metadata may differ. An export need not have kept the written answers."""
    for module in modules_loaded_by(first.code):
        versions = {unpacked.files.get(join(dirname(each.name), f"{module}.py")) for each in (first, other)}
        if len(versions - {None}) > 1:
            return False
    return first.lines == other.lines and (
        other.is_script or written_answers(first.work, manifest) == written_answers(other.work, manifest)
    )
