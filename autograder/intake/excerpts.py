"""Decide each written question: 0 if nothing handed in could be its answer, or else what to mark."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from posixpath import basename

from msgspec.structs import replace

from autograder.intake import limits, paths
from autograder.intake.comments import Remark, remarks_in
from autograder.intake.documents import read_document, text_excerpt
from autograder.intake.exhibits import cells_as_answer, fenced, shows_picture
from autograder.intake.limits import Refused
from autograder.intake.prose import Writing
from autograder.intake.scripts import script_text
from autograder.intake.words import has_other_script, words_of
from autograder.intake.work import read_cells
from autograder.model import Cell, Excerpt, Hold, Manifest, Question, QuestionResult, Work
from autograder.runtime.source import modules_imported_in, names_bound_in

_BRIEF_WORDS = 20
"""An answer of fewer words may be only a part of what the student wrote."""
_LONG_REMARK_WORDS = 12
"""A comment or string of this length may be an answer, whatever it is about."""
_LONG_INDENTED_WORDS = 16
_SENTENCE_WORDS = 6
_SHORT_REMARK_WORDS = 4
_MOST_EXCERPTS = 40
_POINTS_ELSEWHERE = re.compile(
    r"\b(see|above|below|attach\w*|pdf|photo|picture|image|scan|file|cell|previous|next|same)\b",
    re.IGNORECASE,
)
_EXPLAINS = re.compile(r"\b(because|therefore|hence|answer\s*[:=]|written|q\d)", re.IGNORECASE)
_NUMBERS_ANSWERS = re.compile(
    r"\b(q ?\d|(question|answer) \d|(first|second|other|last|next|both) (question|answer))", re.I
)
_SHOWS_PICTURE = re.compile(r"\b(Image|IFrame|SVG)\(")
_COMMON = re.compile(
    "about|after|also|been|before|does|each|even|every|from|give|have|into|more|much|must|only|over|same"
    "|should|some|such|than|that|their|them|then|there|these|they|this|using|very|were|what|when|where"
    "|which|while|will|with|would|your"
)
_TOP_LEVEL = re.compile(r"\n(?=[^\s)\]}])")
_NOT_UNDER_PROMPT = "No answer was found under this question's prompt."


def written_results(work: Work, manifest: Manifest, support: dict[str, bytes]) -> dict[str, QuestionResult]:
    """`support` holds the files that came with the handout."""
    search = _Search(work, manifest, support)
    shelf = _ExcerptShelf()
    results = {}
    for question in search.questions:
        answer = search.writing.answers[question.name]
        found = shelf.keep(search.beside(question, answer) if answer else search.in_place_of(question))
        if answer == "" and not found:
            results[question.name] = QuestionResult(question.name, 0)
        else:
            hold = Hold("awaits a mark", "" if answer else _NOT_UNDER_PROMPT)
            results[question.name] = QuestionResult(
                question.name, None, answer=answer or "", hold=hold, elsewhere=found
            )
    return results


class _Search:
    """Everything in one submission that is not under the right prompt."""

    def __init__(self, work: Work, manifest: Manifest, support: dict[str, bytes]) -> None:
        self._work, self._manifest = work, manifest
        self._support = {basename(name): data for name, data in support.items()}
        self.questions = [question for question in manifest.questions if question.kind == "written"]
        self.writing = Writing(work, manifest)
        self._figures_room = 2 * limits.FIGURE_BYTES
        self._files: dict[str, Excerpt | tuple[Work, Writing] | None] = {}

    def in_place_of(self, question: Question) -> Iterator[Excerpt]:
        yield from self._in_notebook(self._work, self.writing, question)
        yield from self._own_code(self._work, question)
        yield from self._under_other_prompts(self.writing, question)
        yield from self._in_other_files(question, everything=True)

    def beside(self, question: Question, answer: str) -> Iterator[Excerpt]:
        """A full answer in its place is joined only by other files and by what was typed into its prompt."""
        has_figure = question.name in self.writing.in_code and "![" in answer
        is_brief = len(answer.split()) < _BRIEF_WORDS and not has_figure
        is_pointer = not self.writing.is_in_own_cell(question.name) or (
            is_brief and bool(_POINTS_ELSEWHERE.search(answer))
        )
        may_go_on = is_brief or not self.writing.replaces_placeholder(question.name)
        for passage in self.writing.passages:
            if passage.question == question.name and not may_go_on:
                yield Excerpt(_place(passage.cell, "", True), "", passage.text)
        if may_go_on:
            yield from self._in_notebook(self._work, self.writing, question, all_counts=is_pointer)
        if is_pointer or not has_figure:
            yield from self._own_code(self._work, question, answer, only_figures=not is_pointer)
        if is_pointer:
            yield from self._under_other_prompts(self.writing, question)
        yield from self._in_other_files(question, everything=is_pointer)

    def _in_notebook(
        self, work: Work, writing: Writing, question: Question, all_counts: bool = True
    ) -> Iterator[Excerpt]:
        file = "" if work is self._work else work.file_name
        for passage in writing.passages:
            if passage.cell.kind != "code" and passage.question in ("", question.name):
                found = text_excerpt(_place(passage.cell, file, passage.in_handout_cell), passage.text)
                yield found if all_counts or not passage.in_handout_cell else replace(found, digest="")
        shown = writing.answer_cells | {
            each.cell.number for each in writing.passages if each.cell.kind != "code"
        }
        given = self._given(work.file_name)
        for cell in work.cells:
            is_code = cell.kind == "code" or cell.source.lstrip().startswith("def ")
            if is_code and cell.number not in shown and (text := _prose_in_code(cell, given, question)):
                yield text_excerpt(f"{_place(cell, file, False)}, in code", fenced(text))

    def _own_code(
        self, work: Work, question: Question, answer: str = "", only_figures: bool = False
    ) -> Iterator[Excerpt]:
        """Where code is asked for, it may be any that neither came with the handout nor is autograded."""
        if question.name not in self.writing.in_code:
            return
        given, file = self._given(work.file_name), "" if work is self._work else work.file_name
        lines = {line.strip() for source in given for line in source.split("\n")}
        coded = {each.name for each in self._manifest.questions if each.kind != "written"}
        for cell in work.cells:
            if cell.kind != "code" or cell.source in given or fenced(cell.source.strip("\n")) in answer:
                continue
            blocks = (block for block in _TOP_LEVEL.split(cell.source) if not coded & names_bound_in(block))
            added = {line.strip() for block in blocks for line in block.split("\n")} - lines
            is_own = any(line and line[0] != "#" and not modules_imported_in(line) for line in added)
            if shows_picture(cell) or (is_own and not only_figures):
                self._figures_room -= len(shown := cells_as_answer([cell]))
                yield text_excerpt(
                    _place(cell, file, False), shown if self._figures_room > 0 else fenced(cell.source)
                )

    def _under_other_prompts(self, writing: Writing, question: Question, file: str = "") -> Iterator[Excerpt]:
        for other in self.questions:
            text = writing.prose_under(other.name)
            if other is not question and text and _may_answer_too(text, other, question):
                under = f"{file}, under" if file else "Under"
                yield text_excerpt(f"{under} the prompt of {other.name}", text)

    def _in_other_files(self, question: Question, everything: bool) -> Iterator[Excerpt]:
        """Printouts, editors' copies and helpers' comments mostly repeat the notebook or explain code."""
        own_stem = paths.original_stem(self._work.file_name)
        for name in self._work.others:
            is_printout = paths.suffix(name) in paths.PRINTOUTS and paths.original_stem(name) == own_stem
            if not everything and (is_printout or paths.is_autosave(name) or paths.is_script(name)):
                continue
            is_drawn = re.search(rf"(?:savefig|imsave)\(.*{re.escape(basename(name))}", self._work.code)
            if is_drawn and question.name not in self.writing.in_code:
                continue
            match self._read(name):
                case Excerpt() as document:
                    yield document
                case (other, writing):
                    answer = writing.answers[question.name]
                    is_new = answer and answer != self.writing.answers[question.name]
                    if answer and is_new and (everything or writing.is_in_own_cell(question.name)):
                        yield text_excerpt(f"{name}, under this prompt", answer)
                    if everything:
                        yield from self._in_notebook(other, writing, question)
                        yield from self._own_code(other, question, self.writing.answers[question.name] or "")
                        yield from self._under_other_prompts(writing, question, name)

    def _read(self, name: str) -> Excerpt | tuple[Work, Writing] | None:
        if name not in self._files:
            self._files[name] = self._first_read(name, self._work.others[name])
        return self._files[name]

    def _first_read(self, name: str, data: bytes) -> Excerpt | tuple[Work, Writing] | None:
        original = self._original(name)
        is_numbers = paths.original_stem(name) == "my_numbers"
        if is_numbers or data == original:
            return None
        try:
            if other := read_cells(name, data, self._manifest):
                return other, Writing(other, self._manifest)
        except Refused:
            if paths.is_autosave(name):
                return None
        return read_document(name, data, original)

    def _original(self, name: str) -> bytes | None:
        return self._support.get(basename(name)) or self._support.get(
            paths.original_stem(name) + paths.suffix(name)
        )

    def _given(self, name: str) -> tuple[str, ...]:
        original = self._original(name)
        return (
            *(cell.source for cell in self._manifest.cells),
            *([script_text(original)] if original else []),
        )


def _place(cell: Cell, file: str, in_handout_cell: bool) -> str:
    place = f"{file}, cell {cell.number}" if file else f"Cell {cell.number}"
    return f"{place}, where it differs from the current handout" if in_handout_cell else place


def _prose_in_code(cell: Cell, given: tuple[str, ...], question: Question) -> str:
    if cell.source in given:
        return ""
    names_it = re.search(rf"(?m)^[ \t#]*(?:def )?{re.escape(question.name)}\w*\s*[=:(]", cell.source)
    if names_it or _SHOWS_PICTURE.search(cell.source):
        return cell.source
    remarks = list(remarks_in(cell.source, given))
    # A comment that stands alone in its cell explains no code.
    stands_alone = len(remarks) == 1 and remarks[0].text.strip() == cell.source.strip()
    return "\n…\n".join(each.text for each in remarks if _may_answer(each, question, stands_alone))


def _may_answer(remark: Remark, question: Question, stands_alone: bool) -> bool:
    if remark.new_words and has_other_script(remark.text):
        return True
    if remark.new_words < _SHORT_REMARK_WORDS:
        return False
    # An indented comment is likely to be about the code around it, which shares the question's subject.
    needed, long = (3, _LONG_INDENTED_WORDS) if remark.text[:1].isspace() else (2, _LONG_REMARK_WORDS)
    is_on_topic = (
        len(_terms(remark.text) & _topic(question)) >= needed and remark.new_words >= _SENTENCE_WORDS
    )
    explains = bool(_EXPLAINS.search(remark.text))
    return stands_alone or is_on_topic or explains or remark.new_words >= long


def _may_answer_too(text: str, own: Question, other: Question) -> bool:
    """Whether the answer to `own` has the shape or the words of an answer to `other` as well."""
    model = own.model_answer
    return (
        text.count("\n\n") > model.count("\n\n")
        or len(text.split()) > max(_BRIEF_WORDS, 1.5 * len(model.split()))
        or other.name in text
        or has_other_script(text)
        or "![" in text
        or bool(_NUMBERS_ANSWERS.search(text))
        or len(_terms(text) & (_topic(other) - _topic(own))) >= 2
    )


@lru_cache(maxsize=256)
def _topic(question: Question) -> frozenset[str]:
    return frozenset(_terms(" ".join([question.prompt, question.model_answer, *question.rubric])))


def _terms(text: str) -> set[str]:
    """The words that carry meaning, cut short so that their endings do not matter."""
    return {word[:5] for word in words_of(text) if len(word) > 3 and not _COMMON.fullmatch(word)}


class _ExcerptShelf:
    """Keeps each of a student's files once, and no more of them than the limit."""

    def __init__(self) -> None:
        self._kept: set[str] = set()
        self._room = limits.KEPT_BYTES

    def keep(self, excerpts: Iterable[Excerpt]) -> tuple[Excerpt, ...]:
        distinct: dict[str, Excerpt] = {}
        for excerpt in excerpts:
            distinct.setdefault(excerpt.digest or excerpt.text, excerpt)
        found = list(distinct.values())
        shown = [self._stored(excerpt) for excerpt in found[:_MOST_EXCERPTS]]
        if rest := found[_MOST_EXCERPTS:]:
            digest = text_excerpt("", " ".join(each.digest for each in rest)).digest
            places = paths.listed((each.place for each in rest), most=_MOST_EXCERPTS)
            shown.append(Excerpt(f"{len(rest):,} more, to read in the submission", digest, fenced(places)))
        return tuple(shown)

    def _stored(self, excerpt: Excerpt) -> Excerpt:
        if excerpt.digest in self._kept or len(excerpt.content) > self._room:
            return replace(excerpt, content=b"")
        self._kept.add(excerpt.digest)
        self._room -= len(excerpt.content)
        return excerpt
