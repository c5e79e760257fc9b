"""One sign of deceit, in words."""

from typing import Literal

from msgspec import Struct

from nbdesk.workspace.sanitise import one_line

LONGEST_QUOTATION = 60  # characters

Kind = Literal["authentication", "reply_to", "imitation", "disguised_letters", "link", "hidden_text", "attachment"]


class DeceitWarning(Struct, frozen=True):
    kind: Kind
    text: str


def excerpt(text: str) -> str:
    """Some of the sender's own text, short enough for a sentence."""
    line = one_line(text[: 10 * LONGEST_QUOTATION])
    return line if len(line) <= LONGEST_QUOTATION else line[: LONGEST_QUOTATION - 1] + "…"


def ending(name: str) -> str:
    """A host or a file name. It is the end that tells what either really is."""
    line = one_line(name)
    return line if len(line) <= LONGEST_QUOTATION else "…" + line[1 - LONGEST_QUOTATION :]
