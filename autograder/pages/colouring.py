"""Python source as coloured HTML."""

import html
import keyword
from functools import cache, lru_cache
from itertools import groupby

from markupsafe import Markup, escape
from pygments.lexer import include, inherit
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Number, Operator, String, Text, _TokenType

MAX_COLOURED_CHARACTERS = 10_000
"""Bounds the time that one answer can take."""
_COLOURS = {
    Keyword: "keyword",
    Operator.Word: "keyword",
    String: "string",
    Number: "literal",
    Comment: "comment",
}

_KEYWORD = rf"(?:{'|'.join(keyword.kwlist)})\b"
_NAME = rf"""(?!{_KEYWORD}|(?:match|case|lazy)\b)[A-Za-z_]\w*+(?!["'])"""
_SIGN = r"[-~+/*%=<>&^|:(),;\[\]{}]|\.(?!\d)"
_PLAIN = rf"(?:\s*+(?:{_SIGN}|{_NAME}))++|\s++(?=[\d#]|{_KEYWORD})"


class _QuickLexer(PythonLexer):
    """Passes at once over names, signs and spaces, on each of which Pygments would try forty rules."""

    tokens = {"root": [(_PLAIN, Text), include("numbers"), inherit]}  # noqa: RUF012


@lru_cache(maxsize=512)
def highlighted(source: str) -> Markup:
    """Coloured Python, which need not be valid."""
    if len(source) > MAX_COLOURED_CHARACTERS:
        return escape(source)
    # Unlike `pygments.highlight`, this leaves line ends and blank lines as the student typed them.
    tokens = _QuickLexer().get_tokens_unprocessed(source)
    parts = []
    for colour, run in groupby(tokens, key=lambda token: _colour(token[1])):
        text = html.escape("".join(text for _, _, text in run), quote=False)
        parts.append(f'<span class="{colour}">{text}</span>' if colour else text)
    return Markup("".join(parts))


@cache
def _colour(kind: _TokenType) -> str:
    return next((colour for family, colour in _COLOURS.items() if family in kind.split()), "")
