"""The forms in which two spellings of one name or id meet."""

import re
import unicodedata
from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import TypeVar

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


@lru_cache(maxsize=2**16)
def fold(identifier: str) -> str:
    """Without case, or the leading zeros that a spreadsheet drops from a number."""
    text = unicodedata.normalize("NFKC", identifier).strip().casefold()
    return text.lstrip("0") or text if text.isdigit() else text


def words(name: str) -> list[str]:
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    return re.findall(r"[^\W_]+", unaccented)


def squashed(name: str) -> str:
    """What is left of a name in any LMS's file names."""
    return "".join(words(name))


def spellings(name: str) -> list[str]:
    """Keys under which `Doe, Jo`, `Jo Doe`, `jo_doe` and Canvas's `doejo` meet."""
    parts = words(name)
    return ["".join(parts[i:] + parts[:i]) for i in range(len(parts))]


def spellings_in_files(name: str) -> list[str]:
    """Canvas's quizzes drop every letter that is not ASCII."""
    return spellings(name) + spellings(name.encode("ascii", "ignore").decode())


def is_spelling(written: str, name: str) -> bool:
    return squashed(written) in spellings_in_files(name)


def share_a_word(one: str, other: str) -> bool:
    return not set(words(one)).isdisjoint(words(other))


def index(keyed: Iterable[tuple[Item, Iterable[Key]]]) -> dict[Key, list[Item]]:
    """The items that have each key."""
    found: dict[Key, list[Item]] = {}
    for item, keys in keyed:
        for key in set(keys):
            found.setdefault(key, []).append(item)
    return found
