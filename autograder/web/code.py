"""Students' Python as tokens: coloured for reading, or stripped for comparing."""

import builtins
import io
import keyword
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

from markupsafe import Markup, escape

MAX_CODE_CHARACTERS = 20_000
COLOURS = {tokenize.COMMENT: "comment", tokenize.STRING: "string", tokenize.NUMBER: "number"}
MEANINGFUL_NAMES = frozenset([*keyword.kwlist, *dir(builtins)])


def highlighted(source: str) -> Markup:
    """Return `source` as HTML, with a span round each keyword, string, number and comment."""
    line_starts = [0, *accumulate(map(len, io.StringIO(source)))]
    pieces, written = [], 0
    for token in _tokens(source):
        colour = "keyword" if keyword.iskeyword(token.string) else COLOURS.get(token.type)
        if colour:
            start = line_starts[token.start[0] - 1] + token.start[1]
            if start >= written and source.startswith(token.string, start):
                pieces += [escape(source[written:start]), f'<span class="{colour}">', escape(token.string)]
                pieces.append("</span>")
                written = start + len(token.string)
    return Markup("".join([*pieces, escape(source[written:])]))


def skeleton(source: str) -> list[str]:
    """Return the tokens that survive renaming variables and changing comments, strings or layout."""
    kept: list[str] = []
    for token in _tokens(source):
        if token.type == tokenize.NAME:
            is_attribute = kept[-1:] == ["."]
            kept.append(token.string if is_attribute or token.string in MEANINGFUL_NAMES else "name")
        elif token.type in (tokenize.OP, tokenize.NUMBER):
            kept.append(token.string)
    return kept


def _tokens(source: str) -> Iterator[tokenize.TokenInfo]:
    """Yield tokens up to the first error, as a submission need not be valid Python."""
    with suppress(tokenize.TokenError, SyntaxError, ValueError):
        yield from tokenize.generate_tokens(io.StringIO(source[:MAX_CODE_CHARACTERS]).readline)
