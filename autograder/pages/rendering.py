"""The template environment that every page shares. It escapes whatever is not already `Markup`."""

import re
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from urllib.parse import quote

import jinja2
from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from autograder.gradebook.grades_file import QUESTION_PLACES
from autograder.gradebook.points import format_points
from autograder.gradebook.rubric import signed
from autograder.pages.colouring import highlighted
from autograder.pages.plot import plot_html
from autograder.pages.prose import markdown
from autograder.pages.typesetting import with_each_glyph_once

LIBRARIES = (
    "ltgrade",
    "django-static-mathjax",
    "jinja2",
    "markdown-it-py",
    "markupsafe",
    "nh3",
    "pygments",
)
"""Two machines with the same versions of these make the same pages."""
_BACKTICKED = re.compile(r"`([^`\n]+)`")


@lru_cache(maxsize=512)
def sentence(text: str) -> Markup:
    """Plain text in which `backticks` mark code, as in the grader's notes."""
    return Markup(_BACKTICKED.sub(r"<code>\1</code>", str(escape(text))))


def counted(count: float, noun: str) -> str:
    number = f"{count:,}" if isinstance(count, int) else format_points(count)
    return f"{number} {noun}{'' if count == 1 else 's'}"


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 2) if whole else 0


class _CompiledTemplates(FileSystemBytecodeCache):
    """Kept with Python's own compiled files, and like them only if that folder can be written."""

    def __init__(self) -> None:
        here = Path(__file__)
        # Jinja notices a change of template, but not of itself or of the settings below.
        version = f"{jinja2.__version__}-{here.stat().st_mtime_ns}"
        super().__init__(str(here.with_name("__pycache__")), f"template-%s-{version}.cache")

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


environment = Environment(
    bytecode_cache=_CompiledTemplates(),
    loader=PackageLoader("autograder.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
environment.filters.update(
    code=highlighted,
    counted=counted,
    markdown=markdown,
    percent=percent,
    plot=plot_html,
    points=format_points,
    score=partial(format_points, places=QUESTION_PLACES),
    quoted=quote,
    sentence=sentence,
    signed=signed,
)


def render(template: str, **values: object) -> str:
    return with_each_glyph_once(environment.get_template(template).render(values))
