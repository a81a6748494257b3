"""TeX as SVG, drawn by MathJax in an embedded JavaScript engine that can reach no file and no network.

SVG carries its own glyphs, so a formula looks the same in every browser, with no font and no script.
"""

import re
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from html import escape
from importlib.resources import files
from typing import Any

import nh3

from autograder.pages.formulas import TexFormula

MAX_FORMULA_CHARACTERS = 5000
MAX_FORMULA_SECONDS, MAX_TEXT_SECONDS = 1, 3
MAX_ENGINE_BYTES, MAX_STACK_BYTES = 128 * 2**20, 400 * 2**10
MAX_SVG_CHARACTERS = 2_000_000
"""For one text."""

_COMPONENTS = ("core", "adaptors/liteDOM", "input/tex-full", "output/svg", "output/svg/fonts/tex")
_LEAVES_A_TRACE = re.compile(r"\\(?:[a-z]*(?:def|new|declare|label|tagform|toolsset)|let|unicode)", re.I)
_GLYPH = re.compile(r'<path id="(MJX-[\w-]+)" d="[^"]*"></path>')
_SHAPES = "svg g defs path use rect line polygon ellipse text"
_GEOMETRY = (
    "d x y x1 x2 y1 y2 cx cy rx ry points width height viewBox preserveAspectRatio transform fill stroke "
    "stroke-width stroke-dasharray font-size font-family font-style font-weight style class "
    "data-table data-labels data-line data-frame"
)


def _harmless(tag: str, name: str, value: str) -> str | None:
    """Commands such as \\color and \\mmlToken copy their argument into an attribute."""
    if name in ("id", "href"):
        return value if re.fullmatch(r"#?MJX-[\w-]+", value) else None
    if name == "class":
        return value if value in ("mjx-dashed", "mjx-dotted") else None
    return None if "\\" in value or "url" in value.lower() else value


_cleaner = nh3.Cleaner(
    tags=set(_SHAPES.split()),
    attributes={"*": set(_GEOMETRY.split()), "path": {"id"}, "use": {"href"}},
    attribute_filter=_harmless,
    filter_style_properties={"vertical-align", "min-width"},
)
# An engine must stay on one thread, and the desk serves from many, so they share this one's. The main thread
# has its own, since a process that has started another thread cannot safely fork.
_thread = ThreadPoolExecutor(1, "mathjax")
_threads_own = threading.local()


def typeset(formulas: Sequence[TexFormula]) -> list[str]:
    """Return safe HTML for the formulas of one text. What one of them defines holds for those after it."""
    if not formulas:
        return []
    if threading.current_thread() is threading.main_thread():
        return list(_typeset(formulas))
    return _thread.submit(lambda: list(_typeset(formulas))).result()


def with_each_glyph_once(page: str) -> str:
    seen: set[str] = set()

    def first(glyph: re.Match[str]) -> str:
        is_new = glyph[1] not in seen
        seen.add(glyph[1])
        return glyph[0] if is_new else ""

    return _GLYPH.sub(first, page).replace("<defs></defs>", "")


def _typeset(formulas: Sequence[TexFormula]) -> Iterator[str]:
    defines = any(_LEAVES_A_TRACE.search(formula.tex) for formula in formulas)
    engine = _engine()
    if defines:
        engine.eval("forgetDefinitions()")
    deadline, room = time.thread_time() + MAX_TEXT_SECONDS, MAX_SVG_CHARACTERS
    for formula in formulas:
        svg = ""
        if len(formula.tex) <= MAX_FORMULA_CHARACTERS and time.thread_time() < deadline and room > 0:
            svg = (_drawn if defines else _remembered)(formula.tex, formula.display, defines)
        room -= len(svg)
        if svg and room > 0:
            kind = "math display" if formula.display else "math"
            yield f'<span class="{kind}" role="math" aria-label="{escape(formula.tex)}">{svg}</span>'
        else:
            yield f"<code>{escape(formula.typed)}</code>"


def _drawn(tex: str, display: bool, with_definitions: bool) -> str:
    """Empty if the formula is malformed or reaches a limit."""
    from quickjs import JSException

    try:
        svg = _engine().get("typeset")(tex.replace("\0", ""), display, with_definitions)
    except (JSException, MemoryError, UnicodeError):
        _threads_own.engine = None  # It was stopped midway.
        return ""
    if len(svg) > MAX_SVG_CHARACTERS // 4:
        return ""
    return _cleaner.clean(svg.replace(" xlink:href=", " href="))


_remembered = lru_cache(maxsize=2048)(_drawn)


def _engine() -> Any:
    if getattr(_threads_own, "engine", None) is None:
        _threads_own.engine = _new_engine()
    return _threads_own.engine


def _new_engine() -> Any:
    import quickjs

    engine = quickjs.Context()
    engine.set_memory_limit(MAX_ENGINE_BYTES)
    engine.set_max_stack_size(MAX_STACK_BYTES)
    # The components look for a loader, which has nothing to do here.
    engine.eval("var global = globalThis, MathJax = {_: {}, config: {}, loader: null};")
    for component in _COMPONENTS:
        engine.eval((files("mathjax") / f"static/mathjax/es5/{component}.js").read_text(encoding="utf-8"))
        engine.eval("Object.assign(MathJax._.components, {package: {}, loader: {CONFIG: {}}});")
    engine.eval((files("autograder.pages") / "typesetting.js").read_text(encoding="utf-8"))
    engine.set_time_limit(MAX_FORMULA_SECONDS)
    return engine
