"""A message laid out as one text, with the place of every token in it."""

import re
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from nbdesk.text.keys import Field
from nbdesk.workspace.explain.explanation import Explanation
from nbdesk.workspace.sanitise import inert
from nbdesk.workspace.wording import local_time, sender_of

MOST_CHARACTERS = 60_000
_LONG_LINE = re.compile(r"[^\n]{1500}[^\n ]{0,500}")  # Qt lays out a line all at once, and freezes on a huge one.


@dataclass(frozen=True)
class Page:
    text: str
    marks: NDArray[np.intp]  # start, end and row of the explanation, in order; counted in UTF-16, as Qt does
    styles: list[tuple[int, int, str]] = field(default_factory=list)  # "subject", "small" or "soft"
    unsubscribe: str = ""


NO_PAGE = Page("", np.empty((0, 3), np.intp))


def with_short_lines(text: str) -> str:
    return _LONG_LINE.sub(lambda line: line[0] + "\n", text)


def _in_utf16(text: str, places: NDArray[np.intp]) -> NDArray[np.intp]:
    wide = np.flatnonzero(np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32) > 0xFFFF)
    return places + np.searchsorted(wide, places)


def _page(text: str, marks: list[tuple[int, int, int]], styles: list[tuple[int, int, str]], unsubscribe: str) -> Page:
    breaks = [line.end() for line in _LONG_LINE.finditer(text)]
    shown = with_short_lines(inert(text))

    def moved(spans: NDArray[np.intp]) -> NDArray[np.intp]:
        starts, ends = spans[:, 0], spans[:, 1]
        shifted = [starts + np.searchsorted(breaks, starts, "right"), ends + np.searchsorted(breaks, ends)]
        return _in_utf16(shown, np.stack(shifted, axis=1))

    placed = np.array(sorted(marks), np.intp).reshape(-1, 3)
    placed[:, :2] = moved(placed)
    spans = moved(np.array([style[:2] for style in styles], np.intp).reshape(-1, 2)).tolist()
    return Page(
        shown, placed, [(start, end, style[2]) for (start, end), style in zip(spans, styles, strict=True)], unsubscribe
    )


def typed_page(explanation: Explanation) -> Page:
    """For text that is being typed, which must stay exactly as it is."""
    marks = np.array([(mark.start, mark.end, mark.row) for mark in explanation.marks], np.intp).reshape(-1, 3)
    marks[:, :2] = _in_utf16(explanation.message.text, marks[:, :2])
    return Page(explanation.message.text, marks)


class _Writer:
    def __init__(self, explanation: Explanation) -> None:
        self.explanation = explanation
        self.text = ""
        self.marks: list[tuple[int, int, int]] = []
        self.styles: list[tuple[int, int, str]] = []

    def line(self, text: str, style: str = "") -> None:
        if style:
            self.styles.append((len(self.text), len(self.text) + len(text), style))
        self.text += text + "\n"

    def prose(self, part: Field, text: str, style: str = "") -> None:
        at, shown = len(self.text), text[:MOST_CHARACTERS].rstrip()
        self.marks += [
            (at + m.start, at + m.end, m.row) for m in self.explanation.marks if m.part == part and m.end <= len(shown)
        ]
        self.line(shown, style)
        if len(text) > MOST_CHARACTERS:
            self.line(f"… and {len(text) - MOST_CHARACTERS:,} more characters, which count too.", "soft")

    def facts(self, text: str, field_name: str) -> None:
        """A line in which the tokens of one field are written out."""
        rows = [(row.token, index) for index, row in enumerate(self.explanation.rows) if row.field == field_name]
        free = text
        for token, index in sorted(rows, key=lambda pair: -len(pair[0]))[:50]:
            if found := re.search(re.escape(token), free, re.IGNORECASE):
                self.marks.append((len(self.text) + found.start(), len(self.text) + found.end(), index))
                free = free[: found.start()] + "\0" * len(found[0]) + free[found.end() :]
        self.line(text, "small")


def page_of(explanation: Explanation, label: str | None = None) -> Page:
    message, writer = explanation.message, _Writer(explanation)
    if message.subject:
        writer.prose(Field.SUBJECT, message.subject.replace("\n", " "), "subject")
    if sender := sender_of(message):
        writer.facts(sender[:300], "sender")
    date = "" if message.date is None else f"{local_time(message.date):%a %d %b %Y, %H:%M}"
    recipients = message.recipients[:70] + "…" * (len(message.recipients) > 70)
    if about := "  ·  ".join(filter(None, [recipients and f"To {recipients}", date])):
        writer.line(about, "soft")
    if message.attachments:
        writer.line("Attached: " + ", ".join(message.attachments)[:300], "soft")
    if writer.text:
        writer.line("")
    if message.text:
        writer.prose(Field.BODY, message.text)
    for index, row in enumerate(explanation.rows):
        if row.value is not None and (row.value or row.use == "counted"):
            writer.marks.append((len(writer.text), len(writer.text) + len(row.token), index))
            writer.line(f"{row.token}   {row.value:g}")
    if message.links:
        writer.line("")
        writer.facts(
            "Links to " + ", ".join(dict.fromkeys(link.host for link in message.links if link.host))[:600], "link"
        )
    if message.hidden_text.strip():
        writer.line("\nHidden text, which a mail program would not show:", "soft")
        writer.prose(Field.HIDDEN, message.hidden_text)
    return _page(writer.text, writer.marks, writer.styles, explanation.unsubscribe_address(label))
