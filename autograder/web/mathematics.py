"""TeX to MathML, which browsers typeset with no script and no network."""

import html
import re
import unicodedata
from functools import lru_cache
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

MAX_FORMULA_CHARACTERS = 2000
# A few nested macros expand to millions of nodes.
DEFINES_MACRO = re.compile(r"\\(def|(re)?newcommand|newenvironment|DeclareMathOperator)(?![A-Za-z])")
ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|align|eqnarray\*?)\}")
SPACING_ACCENTS = {"^": "\N{MODIFIER LETTER CIRCUMFLEX ACCENT}", "~": "\N{SMALL TILDE}"}


@lru_cache(maxsize=4096)
def formula_html(tex: str, display: bool) -> str:
    """Return MathML that still needs sanitising, or the source as code if it cannot be typeset."""
    as_typed = f"<code>{html.escape(tex)}</code>"
    if len(tex) > MAX_FORMULA_CHARACTERS or DEFINES_MACRO.search(tex):
        return as_typed
    try:
        math = convert_to_element(ALIGNED.sub(r"\1{align*}", tex), display="block" if display else "inline")
        for element in math.iter():
            _adapt_to_browsers(element)
        return tostring(math, encoding="unicode", short_empty_elements=False)
    except Exception:  # The converter's errors share no base class, and include StopIteration.
        return as_typed


def _adapt_to_browsers(element: Element) -> None:
    """Browsers implement MathML Core, which is less than the converter writes."""
    # The converter leaves character references in the text, and its own serialiser escapes nothing.
    text = html.unescape(element.text or "")
    variant = element.get("mathvariant", "normal")
    if variant != "normal":
        text = "".join(_styled(letter, variant) for letter in text)
    elif element.tag == "mi" and len(text) > 1 and text.isalpha():
        element.set("class", "operator")
    elif element.tag == "mo" and text in ("|", "/"):
        element.attrib.update(lspace="0", rspace="0")
    if element.tag == "mover" and len(element) == 2:
        accent = element[1]
        accent.text = SPACING_ACCENTS.get(html.unescape(accent.text or ""), accent.text)
    element.text = text


def _styled(letter: str, variant: str) -> str:
    """Return Unicode's own character for a letter in a style, such as a script H."""
    plain = re.fullmatch(r"(?:LATIN|GREEK) (CAPITAL|SMALL) LETTER (\w+)", unicodedata.name(letter, ""))
    if plain:
        name = f"{variant.replace('bold-', 'bold ')} {plain[1]} {plain[2]}"
        # The commonest letters were encoded first, without the prefix.
        for candidate in (f"MATHEMATICAL {name}", name):
            try:
                return unicodedata.lookup(candidate)
            except KeyError:
                continue
    return letter
