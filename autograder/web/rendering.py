"""The template environment that every page shares. It escapes whatever is not already `Markup`."""

import re
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from autograder.gradebook.points import format_points
from autograder.web.code import highlighted
from autograder.web.plot import plot_html
from autograder.web.prose import markdown

_BACKTICKED = re.compile(r"`([^`\n]+)`")


def sentence(text: str) -> Markup:
    """Plain text in which `backticks` mark code, as in the grader's notes."""
    return Markup(_BACKTICKED.sub(r"<code>\1</code>", str(escape(text))))


def counted(count: float, noun: str) -> str:
    number = f"{count:,}" if isinstance(count, int) else format_points(count)
    return f"{number} {noun}{'' if count == 1 else 's'}"


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 2) if whole else 0


_environment = Environment(
    loader=PackageLoader("autograder.web"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters.update(
    code=highlighted,
    counted=counted,
    markdown=markdown,
    percent=percent,
    plot=plot_html,
    points=format_points,
    quoted=quote,
    sentence=sentence,
)


def render(template: str, **values: object) -> str:
    return _environment.get_template(template).render(values)
