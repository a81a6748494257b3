"""Any words will do in a label, unless they plainly belong to something else."""

import itertools
import re

_STEM = re.compile(r"\b[^\W\d_]{4}")
_COULD_NAME_ANY_CURVE = {"erro", "risk", "loss", "prob", "chan", "rate", "valu", "curv", "line"}


def swapped_labels(labels: list[tuple[str, str]]) -> str:
    """Any wording will do, unless two series each carry all the other's words and none of their own."""
    stems = [[_stems(text) for text in pair] for pair in labels]
    for (got_a, a), (got_b, b) in itertools.combinations(stems, 2):
        if a - b and b - a and got_a & (a ^ b) == b - a and got_b & (a ^ b) == a - b:
            return "The data are right, but two labels in the legend are on each other's series."
    return ""


def swapped_names(names: list[tuple[str, str]]) -> bool:
    """Whether two series each carry a telling word of the other's, and none of their own."""
    stems = [[_telling_stems(text) for text in pair] for pair in names]
    return any(
        got_a & (b - a) and got_b & (a - b) and not got_a & (a - b) and not got_b & (b - a)
        for (got_a, a), (got_b, b) in itertools.combinations(stems, 2)
    )


def stray_name(names: list[tuple[str, str]]) -> bool:
    """Whether one series lacks its name, while another that needs none has all the words of it."""
    lost = [_stems(ours) for got, ours in names if not got and len(_stems(ours)) > 1]
    return any(stems <= _stems(got) for got, ours in names if not ours for stems in lost)


def shifted_names(names: list[tuple[str, str]]) -> bool:
    """Whether two labels are each on another's series, as when `legend([...])` follows a guide line."""
    stems = [[_telling_stems(text) for text in pair] for pair in names]
    wanted = {ours for _, ours in stems if ours}
    return len({got for got, ours in stems if not got & ours} & wanted) > 1


def _telling_stems(text: str) -> frozenset[str]:
    return frozenset(_stems(text) - _COULD_NAME_ANY_CURVE)


def _stems(text: str) -> set[str]:
    return set(_STEM.findall(text[:200].lower()))


def words_in(text: str) -> set[str]:
    """Numbers count too, as in the title "k = 5"."""
    return _stems(text) | set(re.findall(r"\d+(?:\.\d+)?", text[:200]))
