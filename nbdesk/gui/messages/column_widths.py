"""Sharing the list's width among its columns. Widths are in letters."""

from collections.abc import Sequence

ROOM_BESIDE_LABEL = 2
ROOM_BESIDE_VERDICT = 7.5  # for its dot and its confidence
SHORTEST_CLASS_NAME = 5.5
USUAL_CLASS_NAME = 10
LONGEST_CLASS_NAME = 20


def _claims(longest_name: float, sorted_by: str) -> list[dict[str, float]]:
    """The most pressing first: the sender and the subject have their room before the names of classes."""

    def for_names(most: float) -> dict[str, float]:
        letters = min(longest_name, most)
        return {"label": letters + ROOM_BESIDE_LABEL, "verdict": letters + ROOM_BESIDE_VERDICT}

    folder = {"folder": 8.0}
    return [
        for_names(SHORTEST_CLASS_NAME) | {"subject": 18, "note": 18},
        {"from": 13},
        folder if sorted_by == "folder" else {},
        {"subject": 22},
        {"date": 10.5},
        for_names(USUAL_CLASS_NAME),
        {"from": 15, "subject": 26},
        folder,
        {"from": 16, "subject": 30},
        for_names(LONGEST_CLASS_NAME),
        {"from": 20, "subject": 44},
        {"folder": 14},
    ]


def share_out(
    keys: Sequence[str], room: float, padding: float, longest_name: float, sorted_by: str
) -> dict[str, float]:
    """By key, for the columns that there is room for. The subject also takes what is left over."""
    widths: dict[str, float] = {}
    for claim in _claims(longest_name, sorted_by):
        wider = widths | {key: max(width, widths.get(key, 0)) for key, width in claim.items() if key in keys}
        if widths and sum(wider.values()) + padding * len(wider) > room:
            break
        widths = wider
    return widths
