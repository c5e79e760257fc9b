"""Shortening names so that they can still be told apart."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from os.path import commonprefix

from nbdesk.workspace.sanitise import one_line

LONGEST_MEASURED = 200  # characters
LETTERS_OF_SHARED_START = 2


def short_names(names: Iterable[str], width_of: Callable[[str], float], room: float) -> dict[str, str]:
    """By name. Where cutting the end would make names equal, the start that they share is cut: "pr…mid_year"."""
    lines = {name: one_line(name[:LONGEST_MEASURED]) for name in names}

    def fits(text: str) -> bool:
        return width_of(text) <= room

    short = _shortened(lines, "", fits)
    repeats, seen = Counter(short.values()), Counter[str]()
    for name, text in short.items():
        if repeats[text] > 1:  # There is no room for what differs.
            seen[text] += 1
            short[name] = _cut(text, "", f"…{seen[text]}", fits)
    return short


def _shortened(rests: dict[str, str], start: str, fits: Callable[[str], bool]) -> dict[str, str]:
    """`rests` holds what is left of each name, and `start` stands for what has been cut before that."""
    short = {}
    alike: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name, rest in rests.items():
        short[name] = start + rest if fits(start + rest) else _cut(rest, start, "…", fits)
        alike[short[name]][name] = rest
    for group in alike.values():
        shared = commonprefix(list(group.values()))  # noqa: RUF071  # These are names, not paths.
        if len(group) > 1 and shared:
            ends = {name: rest.removeprefix(shared) for name, rest in group.items()}
            short |= _shortened(ends, start or f"{shared[:LETTERS_OF_SHARED_START]}…", fits)
    return {name: short[name] for name in rests}


def _cut(text: str, start: str, end: str, fits: Callable[[str], bool]) -> str:
    """As much of the text as fits between `start` and `end`."""
    first_too_long = bisect_left(range(len(text) + 1), True, key=lambda length: not fits(start + text[:length] + end))
    kept = start + text[: max(first_too_long - 1, 0)]
    return kept.removesuffix("…") + end
