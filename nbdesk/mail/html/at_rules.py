"""The parts of a style sheet that hold only under a condition, such as `@media (max-width: 480px)`.

turbohtml leaves those out, and tinycss2 takes thirty times as long over a sheet. So the sheet is cut at its outermost
braces here, and tinycss2 reads only the conditions.
"""

import re
from collections.abc import Iterator

import tinycss2

from nbdesk.mail.html.screens import SCREENS, SCREENS_WITH_EXTRAS, Screen, screens_for

MAX_NESTED_CONDITIONS = 5

_CONDITIONAL = re.compile(r"@(?:media|supports|layer|\w{0,8}\\)", re.I)  # An escape may spell any of those.
_UP_TO_A_BRACKET = re.compile(
    r"(?:(?i:url)\(\s*+(?![\"'])(?:[^)\\]++|\\.)*+\)?"  # an address without quotes
    r"|[^][(){}\"'/\\uU]++|\\.?"
    r"|/\*.*?(?:\*/|\Z)"  # a comment
    r"|\"(?:[^\"\\\n]++|\\.)*+\"?|'(?:[^'\\\n]++|\\.)*+'?"  # a string, which a line end breaks off
    r"|[/uU])*+"
    r"([][(){}]|\Z)",
    re.S,
)
_CLOSING = {"{": "}", "(": ")", "[": "]"}


def parts_by_screens(sheet: str, screens: frozenset[Screen], depth: int = 0) -> Iterator[tuple[str, frozenset[Screen]]]:
    """The sheet's rules as CSS, in order, with the screens on which they hold."""
    if not _CONDITIONAL.search(sheet):
        yield sheet, screens
        return
    for prelude, block in _outermost_blocks(sheet):
        if "@" not in prelude:
            yield f"{prelude}{{{block}}}", screens
            continue
        try:
            # Rules without a block, such as `@import "a.css";`, may stand first.
            rule = tinycss2.parse_stylesheet(prelude + "{}", skip_comments=True)[-1]
            condition = tinycss2.serialize(getattr(rule, "prelude", []))
        except RecursionError:  # brackets nested a thousand deep
            continue
        if rule.type == "qualified-rule":
            yield f"{condition}{{{block}}}", screens
        elif rule.type == "at-rule" and depth < MAX_NESTED_CONDITIONS:
            inner = screens & _screens_under(rule.lower_at_keyword, condition)
            if inner:
                yield from parts_by_screens(block, inner, depth + 1)


def _outermost_blocks(sheet: str) -> Iterator[tuple[str, str]]:
    """What stands before each pair of braces, and what within. The end of the sheet closes whatever is open."""
    awaited: list[str] = []
    start = opening = 0
    for found in _UP_TO_A_BRACKET.finditer(sheet):
        bracket, place = found[1], found.start(1)
        if bracket in _CLOSING:
            if not awaited:
                opening = place
            awaited.append(_CLOSING[bracket])
        elif awaited and bracket == awaited[-1]:
            awaited.pop()
            if not awaited and bracket == "}":
                yield sheet[start:opening], sheet[opening + 1 : place]
                start = place + 1
    if awaited and awaited[0] == "}":
        yield sheet[start:opening], sheet[opening + 1 :]


def _screens_under(keyword: str, condition: str) -> frozenset[Screen]:
    if keyword == "media":
        return screens_for(condition)
    if keyword == "supports":
        return SCREENS_WITH_EXTRAS
    return SCREENS if keyword == "layer" else frozenset()
