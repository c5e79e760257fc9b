"""A message laid out as one text, with the place of every token in it."""

import re
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from nbdesk.mail.message import Message
from nbdesk.text.keys import Field
from nbdesk.workspace.explain.explanation import Explanation
from nbdesk.workspace.sanitise import inert
from nbdesk.workspace.wording import local_time, sender_of

MOST_CHARACTERS = 60_000
_LONG_LINE = re.compile(r"[^\n]{1500}[^\n ]{0,500}")  # Qt lays out a line all at once, and freezes on a huge one.
LONGEST_SENDER = 300  # characters, as are the next three
LONGEST_RECIPIENTS = 70
LONGEST_ATTACHMENTS = 300
LONGEST_LINKS = 600
MOST_TOKENS_MARKED_IN_A_FACT = 50
LAST_SINGLE_UTF16_UNIT = 0xFFFF  # Any later character takes two.

START, END, ROW = range(3)  # the columns of `Page.marks`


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
    wide = np.flatnonzero(np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32) > LAST_SINGLE_UTF16_UNIT)
    return places + np.searchsorted(wide, places)


def _page(text: str, marks: list[tuple[int, int, int]], styles: list[tuple[int, int, str]], unsubscribe: str) -> Page:
    breaks = [line.end() for line in _LONG_LINE.finditer(text)]
    shown = with_short_lines(inert(text))

    def moved(spans: NDArray[np.intp]) -> NDArray[np.intp]:
        """Where these spans stand once the long lines are broken, as Qt counts."""
        starts, ends = spans[:, START], spans[:, END]
        shifted = [starts + np.searchsorted(breaks, starts, "right"), ends + np.searchsorted(breaks, ends)]
        return _in_utf16(shown, np.stack(shifted, axis=1))

    placed = np.array(sorted(marks), np.intp).reshape(-1, 3)
    placed[:, [START, END]] = moved(placed)
    spans = moved(np.array([(start, end) for start, end, _ in styles], np.intp).reshape(-1, 2)).tolist()
    placed_styles = [(start, end, style) for (start, end), (_, _, style) in zip(spans, styles, strict=True)]
    return Page(shown, placed, placed_styles, unsubscribe)


def typed_page(explanation: Explanation) -> Page:
    """For text that is being typed, which must stay exactly as it is."""
    marks = np.array([(mark.start, mark.end, mark.row) for mark in explanation.marks], np.intp).reshape(-1, 3)
    marks[:, [START, END]] = _in_utf16(explanation.message.text, marks[:, [START, END]])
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
        for mark in self.explanation.marks:
            if mark.part == part and mark.end <= len(shown):
                self.marks.append((at + mark.start, at + mark.end, mark.row))
        self.line(shown, style)
        if len(text) > MOST_CHARACTERS:
            self.line(f"… and {len(text) - MOST_CHARACTERS:,} more characters, which count too.", "soft")

    def facts(self, text: str, field_name: str) -> None:
        """A line in which the tokens of one field are written out."""
        rows = [(row.token, index) for index, row in enumerate(self.explanation.rows) if row.field == field_name]
        free = text  # What has been marked is blanked out, so that a shorter token is not found inside a longer one.
        for token, index in sorted(rows, key=lambda pair: -len(pair[0]))[:MOST_TOKENS_MARKED_IN_A_FACT]:
            if found := re.search(re.escape(token), free, re.IGNORECASE):
                self.marks.append((len(self.text) + found.start(), len(self.text) + found.end(), index))
                free = free[: found.start()] + "\0" * len(found[0]) + free[found.end() :]
        self.line(text, "small")


def _recipients_and_date(message: Message) -> str:
    parts = []
    if len(message.recipients) > LONGEST_RECIPIENTS:
        parts.append(f"To {message.recipients[:LONGEST_RECIPIENTS]}…")
    elif message.recipients:
        parts.append(f"To {message.recipients}")
    if message.date is not None:
        parts.append(f"{local_time(message.date):%a %d %b %Y, %H:%M}")
    return "  ·  ".join(parts)


def page_of(explanation: Explanation, label: str | None = None) -> Page:
    message, writer = explanation.message, _Writer(explanation)
    if message.subject:
        writer.prose(Field.SUBJECT, message.subject.replace("\n", " "), "subject")
    if sender := sender_of(message):
        writer.facts(sender[:LONGEST_SENDER], "sender")
    if about := _recipients_and_date(message):
        writer.line(about, "soft")
    if message.attachments:
        writer.line("Attached: " + ", ".join(message.attachments)[:LONGEST_ATTACHMENTS], "soft")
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
        hosts = ", ".join(dict.fromkeys(link.host for link in message.links if link.host))
        writer.facts(f"Links to {hosts[:LONGEST_LINKS]}", "link")
    if message.hidden_text.strip():
        writer.line("\nHidden text, which a mail program would not show:", "soft")
        writer.prose(Field.HIDDEN, message.hidden_text)
    return _page(writer.text, writer.marks, writer.styles, explanation.unsubscribe_address(label))
