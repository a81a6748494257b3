"""Find a student's written answers by their prompts, wherever they typed them."""

import re
from collections import Counter
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple
from urllib.parse import unquote

from autograder.bundle import HandoutCell, Manifest
from autograder.intake.model import Cell, Work
from autograder.intake.notebooks import as_table
from autograder.intake.recognition import defined_names

_WORD = re.compile(r"[^\W_]+")
_RESEMBLANCE = 0.6
"""An edited cell is still the handout's while it keeps this share of its pairs of words."""
_STRAY_WORDS = 20
"""Text of this length, under no prompt, may be an answer in the wrong place."""
_LONGEST_EDIT = 50_000


class _Piece(NamedTuple):
    role: Literal["prompt", "placeholder", "handout", "typed", "code"]
    cell: Cell
    text: str = ""
    question: str = ""


def written_answers(work: Work, manifest: Manifest) -> dict[str, str | None]:
    """Each written answer as Markdown: "" if untouched, and None if a person must look for it."""
    names = [question.name for question in manifest.questions if question.kind == "written"]
    if not names:
        return {}
    handout = _Handout(manifest, work)
    pieces = [piece for cell in work.cells for piece in handout.split(cell)]
    tag_counts = Counter(_tag(cell, "answer") for cell in work.cells)
    found: dict[str, list[_Piece]] = {}
    strays = []
    under = ""
    for piece in pieces:
        if piece.role in ("prompt", "handout"):
            under = piece.question
            found.setdefault(under, [])
            continue
        # An answer cell may have been moved. A copy of one belongs to the prompt that it was pasted under.
        tag = _tag(piece.cell, "answer")
        owner = tag if tag in names and (tag_counts[tag] == 1 or not under) else under
        if owner:
            found.setdefault(owner, []).append(piece)
        elif piece.role == "typed":
            strays.append(piece.text)
    longest_stray = max((len(text.split()) for text in strays), default=0)
    return {name: _answer(found[name], longest_stray) if name in found else None for name in names}


def _answer(pieces: list[_Piece], longest_stray: int) -> str | None:
    if any(piece.role == "typed" for piece in pieces):
        return "\n\n".join(dict.fromkeys(_with_images(piece) for piece in pieces if piece.text))
    left_in_place = any(piece.role == "placeholder" for piece in pieces)
    if left_in_place:
        return "" if longest_stray < _STRAY_WORDS else None
    if pieces:  # Only code, where the placeholder was.
        return "\n\n".join(piece.text for piece in pieces)
    return None if longest_stray else ""


def _with_images(piece: _Piece) -> str:
    """Inline pasted pictures, or two photographed proofs would both read `![](attachment:image.png)`."""
    unused = dict(piece.cell.images)
    return re.sub(r"attachment:([^)\"'\n]+)", lambda link: unused.pop(unquote(link[1]), link[0]), piece.text)


def _tag(cell: Cell, key: str) -> str:
    return str(as_table(cell.metadata.get("ltgrade")).get(key, ""))


def _words(text: str) -> list[str]:
    return _WORD.findall(text[:_LONGEST_EDIT].lower())


@lru_cache(maxsize=1024)
def _handout_pairs(source: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(["", *_words(source)]))


class _Handout:
    """Splits a student's cells into what the handout said and what the student added."""

    def __init__(self, manifest: Manifest, work: Work) -> None:
        self._by_source = {cell.source.strip(): cell for cell in manifest.cells}
        self._prompts = {name: c for c in manifest.cells if c.role == "prompt" for name in c.questions}
        self._placeholders = {cell.source.strip() for cell in manifest.cells if cell.role == "placeholder"}
        self._questions = {question.name for question in manifest.questions}
        present = {cell.source.strip() for cell in work.cells}
        self._changed = {
            source: cell
            for source, cell in self._by_source.items()
            if source not in present and cell.role != "placeholder"
        }
        # Prompts with the same words are told apart by their metadata, or else by their order.
        self._repeats: dict[str, list[str]] = {}
        for name, prompt in self._prompts.items():
            self._repeats.setdefault(prompt.source, []).append(name)
        self._seen: Counter[str] = Counter()

    def split(self, cell: Cell) -> list[_Piece]:
        text = cell.source.strip()
        if cell.kind != "code" or not text or text in self._by_source:
            return self._split_text(cell, text)
        if not _tag(cell, "answer") and self._is_given_or_answer(cell, text):
            return [_Piece("handout", cell)]
        return self._typed_as_code(cell, text)

    def _split_text(self, cell: Cell, text: str) -> list[_Piece]:
        if not text:
            return []
        if known := self._by_source.get(text):
            return [self._known(cell, known)]
        for source, known in self._changed.items():
            # Cells were merged, or the student typed in one of the handout's.
            if not known.is_code and (whole := _find_block(source, text, cell, known)) >= 0:
                before, after = text[:whole].strip(), text[whole + len(source) :].strip()
                self._changed = {other: c for other, c in self._changed.items() if other != source}
                leading = self._split_text(cell, before)
                own = [self._known(cell, known)]
                if known.role == "prompt" and all(piece.role == "typed" for piece in leading):
                    leading, own = own, leading
                return leading + own + self._split_text(cell, after)
        known = self._closest(text, code=False) or self._prompts.get(_tag(cell, "prompt"))
        if known is None or (_tag(cell, "answer") and known.role != "prompt"):
            return self._typed(cell, text)
        return [self._known(cell, known), *self._typed(cell, _added(known.source, text))]

    def _known(self, cell: Cell, known: HandoutCell) -> _Piece:
        if known.role != "prompt":
            return _Piece("placeholder" if known.role == "placeholder" else "handout", cell)
        names, tag = self._repeats[known.source], _tag(cell, "prompt")
        in_order = names[self._seen[known.source] % len(names)]
        self._seen[known.source] += 1
        return _Piece("prompt", cell, question=tag if tag in names else in_order)

    def _closest(self, text: str, *, code: bool) -> HandoutCell | None:
        options = [
            known for known in self._changed.values() if known.is_code == code and known.role != "stub"
        ]
        if not options:
            return None
        pairs = set(pairwise(["", *_words(text)]))

        def share(known: HandoutCell) -> float:
            return len(_handout_pairs(known.source) & pairs) / max(1, len(_handout_pairs(known.source)))

        best = max(options, key=share)
        return best if share(best) >= _RESEMBLANCE else None

    def _is_given_or_answer(self, cell: Cell, text: str) -> bool:
        return (
            "otter_ignore" in cell.tags
            or (not self._questions.isdisjoint(defined_names(text)) and not self._is_written_only(text))
            or any(
                text in source for source, known in self._changed.items() if known.is_code and len(text) > 12
            )
            or self._closest(text, code=True) is not None
        )

    def _is_written_only(self, text: str) -> bool:
        """As in `why_wider = "Because..."`, where a written question is answered like a coded one."""
        return text.partition("=")[0].strip() in self._prompts

    def _typed(self, cell: Cell, text: str) -> list[_Piece]:
        rest = text
        for placeholder in self._placeholders:
            if _words(rest) == _words(placeholder):
                return [_Piece("placeholder", cell)]
            rest = rest.replace(placeholder, "").strip()
        if not rest:
            return [_Piece("placeholder", cell)] if text else []
        return [_Piece("typed", cell, rest)]

    def _typed_as_code(self, cell: Cell, text: str) -> list[_Piece]:
        if all(line.startswith("#") for line in text.split("\n") if line.strip()):
            return self._split_text(cell, re.sub(r"(?m)^#+ ?", "", text).strip())
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        # Four words in a row are a sentence, whether in a comment, in a string or bare.
        is_prose = _tag(cell, "answer") or re.search(r"(?:\b[^\W\d_]++,? ){4}", _without_keywords(text))
        return [_Piece("typed" if is_prose else "code", cell, f"{fence}\n{text}\n{fence}")]


def _without_keywords(code: str) -> str:
    return re.sub(r"(?m)^[ \t]*+(?:import|from|for|if|while|return)\b[^#'\"\n]*", "", code)


def _find_block(source: str, text: str, cell: Cell, known: HandoutCell) -> int:
    """Where a handout cell starts inside this text. A short one, like a heading, must be a whole line."""
    if len(source) > 40 or known.role == "prompt":
        return text.find(source)
    return f"\n{text}\n".find(f"\n{source}\n")


def _added(original: str, edited: str) -> str:
    """What a student typed into one of the handout's cells, leaving out small corrections."""
    words = list(_WORD.finditer(edited[:_LONGEST_EDIT]))
    matcher = SequenceMatcher(None, _words(original), [word[0].lower() for word in words], autojunk=False)
    additions = []
    for _, start, end, first, last in matcher.get_opcodes():
        gained = (last - first) - (end - start)
        if gained <= 0:
            continue
        gap_start = words[first - 1].end() if first else 0
        before = edited[gap_start : words[first].start()]
        if gained >= 3 or "\n" in before or (start == end and last == len(words)):
            stop = words[last].start() if last < len(words) else len(edited)
            added = re.sub(r"^\S*", "", edited[gap_start:stop]) if first else edited[:stop]
            additions.append(added.strip())
    return "\n\n".join(additions)
