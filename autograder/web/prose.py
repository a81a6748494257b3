"""Anyone's Markdown as HTML that runs nothing and fetches nothing."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.web.mathematics import formula_html

MAX_RENDERED_CHARACTERS = 20_000
EMBEDDED_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")
TEXT_TAGS = "a blockquote br code div em h1 h2 h3 h4 h5 h6 hr img li ol p pre s span strong ul"
TABLE_TAGS = "table tbody td th thead tr"
MATH_TAGS = (
    "math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub msubsup msup "
    "mtable mtd mtext mtr munder munderover"
)
MATH_ATTRIBUTES = "accent columnalign display displaystyle linethickness mathvariant"


def _formula(tex: str, options: dict[str, Any]) -> str:
    return formula_html(tex, options["display_mode"])


def _image(renderer: object, tokens: Sequence[Token], index: int, options: object, env: object) -> str:
    """Fetching an image would tell its host who is marking, so only embedded ones are shown."""
    image = tokens[index]
    source = str(image.attrs["src"])
    if EMBEDDED_IMAGE.fullmatch(source):
        return f'<img src="{source}" alt="{escape(image.content)}">'
    return f'<span class="absent">Image not shown: {escape(source[:200])}</span>'


_parser = (
    MarkdownIt("commonmark", {"html": False})
    .enable(["table", "strikethrough"])
    .use(dollarmath_plugin, allow_labels=False, double_inline=True, renderer=_formula)
    .use(amsmath_plugin, renderer=lambda tex: formula_html(tex, True))
)
_parser.add_render_rule("image", _image)

_cleaner = nh3.Cleaner(
    tags=set(f"{TEXT_TAGS} {TABLE_TAGS} {MATH_TAGS}".split()),
    attributes={
        **{tag: set(MATH_ATTRIBUTES.split()) for tag in MATH_TAGS.split()},
        "mo": {"fence", "form", "lspace", "rspace", "stretchy"},
        "mspace": {"width"},
        "a": {"href"},
        "img": {"src", "alt"},
        "ol": {"start"},
    },
    allowed_classes={"span": {"absent"}, "div": {"math"}, "mi": {"operator"}},
    url_schemes={"http", "https", "mailto", "data"},
)


def markdown(text: str) -> Markup:
    """Render Markdown with TeX mathematics. HTML in it stays text, and a very long text is shown as typed."""
    if len(text) <= MAX_RENDERED_CHARACTERS:
        return _remembered(text)
    if len(EMBEDDED_IMAGE.sub("", text)) <= MAX_RENDERED_CHARACTERS:
        return _render(text)
    return Markup("<pre>{}</pre>").format(text)


def _render(text: str) -> Markup:
    return Markup(_cleaner.clean(_parser.render(text)))


# Prompts, hints and saved comments recur on every student's page.
_remembered = lru_cache(maxsize=512)(_render)
