"""Students' Python: coloured for reading, or stripped for comparing. It need not be valid."""

import builtins
import html
import io
import keyword
import re
import tokenize
from contextlib import suppress

from markupsafe import Markup

MAX_COMPARED_CHARACTERS = 20_000
MEANINGFUL_NAMES = frozenset([*keyword.kwlist, *dir(builtins)])
# Four colours do not need Pygments, which alone would take longer than the rest of a page.
COLOURED = re.compile(
    rf"""(?P<comment>\#.*)
    | (?P<string>(?P<triple>'''|\"\"\")(?s:.*?)(?:(?P=triple)|\Z)
              | (?P<quote>['"])(?:\\.|.)*?(?:(?P=quote)|$))
    | \b(?: (?P<literal>\d(?:[eE][-+]|[\w.])*) | (?P<keyword>{"|".join(keyword.kwlist)})\b )""",
    re.VERBOSE | re.MULTILINE,
)


def highlighted(source: str) -> Markup:
    escaped = html.escape(source, quote=False)
    return Markup(COLOURED.sub(lambda found: f'<span class="{found.lastgroup}">{found[0]}</span>', escaped))


def skeleton(source: str) -> list[str]:
    """Return the tokens that survive renaming variables and changing comments, strings or layout."""
    kept: list[str] = []
    with suppress(tokenize.TokenError, SyntaxError, ValueError):
        for token in tokenize.generate_tokens(io.StringIO(source[:MAX_COMPARED_CHARACTERS]).readline):
            if token.type == tokenize.NAME:
                is_attribute = kept[-1:] == ["."]
                kept.append(token.string if is_attribute or token.string in MEANINGFUL_NAMES else "name")
            elif token.type in (tokenize.OP, tokenize.NUMBER):
                kept.append(token.string)
    return kept
