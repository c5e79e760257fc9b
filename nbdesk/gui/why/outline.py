"""The lines that the table of reasons shows: groups, and the rows and folds of those that are open."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Literal
from unicodedata import category

from nbdesk.gui.why.tints import Pulls
from nbdesk.workspace.explain.contribution import Contribution, Topic
from nbdesk.workspace.explain.reasons import Group

FoldKey = tuple[Topic, int]  # a group, and a fold's place in it
Opener = Topic | FoldKey

_PLACES = {"subject": "subject", "lean": "your lean"}
_NEVER_OPENED = (Topic.START, Topic.ABSENT)  # Each is one row.


@dataclass(frozen=True, slots=True)
class OutlineLine:
    kind: Literal["group", "summary", "fold", "row"]
    text: str
    rows: list[int]  # of the explanation, which it sums
    depth: int = 0
    opens: Opener | None = None
    is_open: bool = False
    is_wide: bool = False  # Its text is a whole clause, which takes the place of its bar.


def outline(pulls: Pulls, opened: Collection[Opener], ordered: Callable[[list[int]], list[int]]) -> list[OutlineLine]:
    lines = []
    for group in pulls.explanation.groups(pulls.names[1]):
        opens = None if group.topic in _NEVER_OPENED else group.topic
        is_open = opens in opened
        lines.append(OutlineLine("group", group.title, group.rows, opens=opens, is_open=is_open))
        lines.append(OutlineLine("summary", group.summary, [], opens=opens))
        if is_open:
            lines += _inside(pulls, group, opened, ordered)
    return lines


def _inside(
    pulls: Pulls, group: Group, opened: Collection[Opener], ordered: Callable[[list[int]], list[int]]
) -> Iterator[OutlineLine]:
    def row_lines(rows: list[int], depth: int) -> list[OutlineLine]:
        is_wide = group.topic in (Topic.FORMATTING, Topic.RECIPIENTS)
        return [
            OutlineLine("row", _visible(pulls.rows[row].token), [row], depth, is_wide=is_wide) for row in ordered(rows)
        ]

    yield from row_lines(group.leading, depth=0)
    for place, fold in enumerate(group.folds):
        key = group.topic, place
        yield OutlineLine("fold", fold.title, fold.rows, depth=1, opens=key, is_open=key in opened)
        if key in opened:
            yield from row_lines(fold.rows, depth=1)


def remark_on(row: Contribution) -> str:
    """How often a token stands in the message, and where; for a column of numbers, its value."""
    if row.value is not None:
        return f"{row.value:g}"
    times = f"×{row.count}" if row.count > 1 else ""
    return f"{times} {_PLACES.get(row.field, '')}".strip()


def _visible(token: str) -> str:
    is_invisible = len(token) == 1 and category(token) in ("Mn", "Cf", "Cc")
    return f"invisible U+{ord(token):04X}" if is_invisible else token
