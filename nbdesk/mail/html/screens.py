"""The screens on which a message may be read, and which of them a `@media` rule applies to."""

import re
from typing import NamedTuple

_PIXELS_AN_EM = 16
_WIDTH = re.compile(r"\(\s*+(min|max)-(?:device-)?width\s*+:\s*+(\d++(?:\.\d++)?)(px|r?em)?\s*+\)")
_SCREEN_WORDS = frozenset(["only", "and", "all", "screen"])


class Screen(NamedTuple):
    width: int  # in pixels
    has_extras: bool  # whether it has every feature that is not weighed, such as a dark mode


SCREENS = frozenset(
    Screen(width, has_extras) for width in (320, 400, 500, 620, 768, 1280, 1920) for has_extras in (False, True)
)
SCREENS_WITH_EXTRAS = frozenset(screen for screen in SCREENS if screen.has_extras)


def screens_for(media: str) -> frozenset[Screen]:
    """`media` is a list of queries, such as "print, screen and (max-width: 480px)"."""
    found: set[Screen] = set()
    for query in media.lower().split(","):
        query = query.strip()
        matching = _matching(query.removeprefix("not "))
        found |= SCREENS - matching if query.startswith("not ") else matching
    return frozenset(found)


def _matching(query: str) -> frozenset[Screen]:
    others = set(_WIDTH.sub(" ", query).split()) - _SCREEN_WORDS
    if "print" in others or "speech" in others:
        return frozenset()
    screens = SCREENS_WITH_EXTRAS if others else SCREENS
    for bound, number, unit in _WIDTH.findall(query):
        limit = float(number) * _PIXELS_AN_EM if unit.endswith("em") else float(number)
        if bound == "min":
            screens = frozenset(screen for screen in screens if screen.width >= limit)
        else:
            screens = frozenset(screen for screen in screens if screen.width <= limit)
    return screens
