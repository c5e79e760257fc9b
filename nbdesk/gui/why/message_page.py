"""A message laid out as one text, with the place of every token, link and fold in it."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Indices
from nbdesk.gui.why.quotations import quotations
from nbdesk.mail.message import Link, Message
from nbdesk.text.domains import domain
from nbdesk.text.evidence import HIDDEN_CHARS
from nbdesk.text.keys import Field
from nbdesk.workspace.explain.explanation import Explanation
from nbdesk.workspace.sanitise import inert
from nbdesk.workspace.wording import counted, local_time, sender_of

MOST_CHARACTERS = 60_000
_LONG_LINE = re.compile(r"[^\n]{1500}[^\n ]{0,500}")  # Qt lays out a line all at once, and freezes on a huge one.
LONGEST_SENDER = 300  # characters, as are the next three
LONGEST_RECIPIENTS = 70
LONGEST_ATTACHMENTS = 300
LONGEST_LINKS = 600
MOST_TOKENS_MARKED_IN_A_FACT = 50
MOST_FOLDS = 50
LAST_SINGLE_UTF16_UNIT = 0xFFFF  # Any later character takes two.

START, END, ROW = range(3)  # the columns of `Page.marks`

Style = Literal["subject", "small", "soft", "link", "aside", "quotation", "caption"]


class Styled(NamedTuple):
    start: int
    end: int
    style: Style


class PlacedLink(NamedTuple):
    start: int
    end: int
    target: str


class Fold(NamedTuple):
    """Lines that are hidden at first. The line above them, from `caption` on, shows and hides them."""

    caption: int
    start: int
    end: int


@dataclass(frozen=True)
class Page:
    """Places are counted in UTF-16, as Qt does."""

    text: str
    marks: NDArray[np.intp]  # start, end and row of the explanation, in order
    styles: list[Styled] = field(default_factory=list)
    links: list[PlacedLink] = field(default_factory=list)
    folds: list[Fold] = field(default_factory=list)
    unsubscribe: str = ""
    message: Message | None = None  # whose source can be shown
    id: int | None = None  # of that message, if it is stored


NO_PAGE = Page("", np.empty((0, 3), np.intp))


def with_short_lines(text: str) -> str:
    return _LONG_LINE.sub(lambda line: line[0] + "\n", text)


def _in_utf16(text: str, places: NDArray[np.intp]) -> NDArray[np.intp]:
    wide = np.flatnonzero(np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32) > LAST_SINGLE_UTF16_UNIT)
    return places + np.searchsorted(wide, places)


def typed_page(explanation: Explanation) -> Page:
    """For text that is being typed, which must stay exactly as it is."""
    marks = np.array([(mark.start, mark.end, mark.row) for mark in explanation.marks], np.intp).reshape(-1, 3)
    marks[:, [START, END]] = _in_utf16(explanation.message.text, marks[:, [START, END]])
    return Page(explanation.message.text, marks)


class _Insertions:
    """Remarks to put into a text, and where the text's own places then stand on the page."""

    def __init__(self, offset: int, remarks: list[tuple[int, str]]) -> None:
        self._offset, self._remarks = offset, sorted(remarks, key=lambda remark: remark[0])
        self._places = np.array([place for place, _ in self._remarks], np.intp)
        self._added = np.cumsum([0, *(len(remark) for _, remark in self._remarks)])

    def into(self, text: str) -> str:
        pieces, done = [], 0
        for place, remark in self._remarks:
            pieces += [text[done:place], remark]
            done = place
        return "".join(pieces) + text[done:]

    def starts(self, places: Indices) -> list[int]:
        """Of what starts there, and so follows any remark at that place."""
        return list((self._offset + places + self._added[np.searchsorted(self._places, places, "right")]).tolist())

    def ends(self, places: Indices) -> list[int]:
        return list((self._offset + places + self._added[np.searchsorted(self._places, places)]).tolist())

    def start(self, place: int) -> int:
        return self.starts(np.array([place]))[0]

    def end(self, place: int) -> int:
        return self.ends(np.array([place]))[0]


class _Writer:
    def __init__(self, explanation: Explanation) -> None:
        self.explanation = explanation
        self.text = ""
        self.marks: list[tuple[int, int, int]] = []
        self.styles: list[Styled] = []
        self.links: list[PlacedLink] = []
        self.folds: list[Fold] = []

    def line(self, text: str, style: Style | None = None) -> None:
        if style:
            self.styles.append(Styled(len(self.text), len(self.text) + len(text), style))
        self.text += text + "\n"

    def subject(self, text: str) -> None:
        self._mark(Field.SUBJECT, text[:MOST_CHARACTERS], _Insertions(len(self.text), []))
        self.line(text[:MOST_CHARACTERS].replace("\n", " "), "subject")

    def body(self, message: Message) -> None:
        shown = message.text[:MOST_CHARACTERS].rstrip()
        links = [link for link in message.links if link.start < link.end <= len(shown)]
        asides = _destinations(links)
        quoted = quotations(shown)[:MOST_FOLDS]
        captions = [(start, _caption(shown[start:end])) for start, end in quoted]
        placed = _Insertions(len(self.text), asides + captions)
        self._mark(Field.BODY, shown, placed)
        for (start, end), (_, caption) in zip(quoted, captions, strict=True):
            fold = Fold(placed.start(start) - len(caption), placed.start(start), placed.start(end))
            self.folds.append(fold)
            self.styles += [Styled(fold.caption, fold.start, "caption"), Styled(fold.start, fold.end, "quotation")]
        for link in links:
            start, end = placed.start(link.start), placed.end(link.end)
            self.links.append(PlacedLink(start, end, link.target or link.host))
            self.styles.append(Styled(start, end, "link"))
        for place, aside in asides:
            start = placed.end(place)
            self.styles.append(Styled(start, start + len(aside), "aside"))
        self.line(placed.into(shown))
        self._note_cut(message.text)

    def hidden(self, text: str) -> None:
        caption, shown = len(self.text), text[:HIDDEN_CHARS].rstrip()
        self.line(f"··· {counted(len(text.split()), 'hidden word')}, which a mail program would not show", "caption")
        start = len(self.text)
        self._mark(Field.HIDDEN, shown, _Insertions(start, []))
        self.line(shown, "quotation")
        if len(text) > HIDDEN_CHARS:
            self.line(f"… and {len(text) - HIDDEN_CHARS:,} more characters, which do not count.", "soft")
        self.folds.append(Fold(caption, start, len(self.text) - 1))

    def facts(self, text: str, field_name: str) -> None:
        """A line in which the tokens of one field are written out."""
        rows = [(row.token, index) for index, row in enumerate(self.explanation.rows) if row.field == field_name]
        free = text  # What has been marked is blanked out, so that a shorter token is not found inside a longer one.
        for token, index in sorted(rows, key=lambda pair: -len(pair[0]))[:MOST_TOKENS_MARKED_IN_A_FACT]:
            if found := re.search(re.escape(token), free, re.IGNORECASE):
                self.marks.append((len(self.text) + found.start(), len(self.text) + found.end(), index))
                free = free[: found.start()] + "\0" * len(found[0]) + free[found.end() :]
        self.line(text, "small")

    def page(self) -> Page:
        breaks = [line.end() for line in _LONG_LINE.finditer(self.text)]
        shown = with_short_lines(inert(self.text))

        def moved(spans: list[tuple[int, int]]) -> list[list[int]]:
            """Where these spans stand once the long lines are broken, as Qt counts."""
            starts, ends = np.array(spans, np.intp).reshape(-1, 2).T
            shifted = [starts + np.searchsorted(breaks, starts, "right"), ends + np.searchsorted(breaks, ends)]
            return list(_in_utf16(shown, np.stack(shifted, axis=1)).tolist())

        marks = np.array(sorted(self.marks), np.intp).reshape(-1, 3)
        if len(marks):
            marks[:, [START, END]] = moved(marks[:, [START, END]].tolist())
        styles = zip(moved([(one.start, one.end) for one in self.styles]), self.styles, strict=True)
        links = zip(moved([(one.start, one.end) for one in self.links]), self.links, strict=True)
        captions = moved([(one.caption, one.start) for one in self.folds])
        folds = zip(captions, moved([(one.start, one.end) for one in self.folds]), strict=True)
        return Page(
            shown,
            marks,
            [Styled(start, end, one.style) for (start, end), one in styles],
            [PlacedLink(start, end, one.target) for (start, end), one in links],
            [Fold(caption, start, end) for (caption, _), (start, end) in folds],
            self.explanation.unsubscribe_address(),
            self.explanation.message if self.explanation.message.headers else None,
            self.explanation.id,
        )

    def _mark(self, part: Field, shown: str, placed: _Insertions) -> None:
        marks = [mark for mark in self.explanation.marks if mark.part == part and mark.end <= len(shown)]
        starts, ends, rows = np.array([(mark.start, mark.end, mark.row) for mark in marks], np.intp).reshape(-1, 3).T
        self.marks += zip(placed.starts(starts), placed.ends(ends), rows.tolist(), strict=True)

    def _note_cut(self, text: str) -> None:
        if len(text) > MOST_CHARACTERS:
            self.line(f"… and {len(text) - MOST_CHARACTERS:,} more characters, which count too.", "soft")


def _destinations(links: list[Link]) -> list[tuple[int, str]]:
    """A remark after each link that says where it leads, but not after a run of links to one domain."""
    remarks, last = [], ""
    for link in links:
        leads_to = domain(link.host)
        is_plain_to_see = link.text.lower().removeprefix("https://").removeprefix("http://").split("/")[0] == link.host
        looks_like_an_address = "." in link.text.rstrip(".") and " " not in link.text
        if not is_plain_to_see and (leads_to != last or looks_like_an_address):
            remarks.append((link.end, f" →\u00a0{leads_to}"))
        last = leads_to
    return remarks


def _caption(quotation: str) -> str:
    return f"··· {counted(len(quotation.splitlines()), 'quoted line')}\n"


def _recipients_and_date(message: Message) -> str:
    parts = []
    if len(message.recipients) > LONGEST_RECIPIENTS:
        parts.append(f"To {message.recipients[:LONGEST_RECIPIENTS]}…")
    elif message.recipients:
        parts.append(f"To {message.recipients}")
    if message.date is not None:
        parts.append(f"{local_time(message.date):%a %d %b %Y, %H:%M}")
    return "  ·  ".join(parts)


def page_of(explanation: Explanation) -> Page:
    explanation.groups()  # Worked out here, so that the window's thread need not.
    message, writer = explanation.message, _Writer(explanation)
    if message.subject:
        writer.subject(message.subject)
    if sender := sender_of(message):
        writer.facts(sender[:LONGEST_SENDER], "sender")
    if about := _recipients_and_date(message):
        writer.line(about, "soft")
    if message.attachments:
        writer.line("Attached: " + ", ".join(message.attachments)[:LONGEST_ATTACHMENTS], "soft")
    if writer.text:
        writer.line("")
    if message.text:
        writer.body(message)
    for index, row in enumerate(explanation.rows):
        if row.value is not None and (row.value or row.use == "counted"):
            writer.marks.append((len(writer.text), len(writer.text) + len(row.token), index))
            writer.line(f"{row.token}   {row.value:g}")
    if message.links:
        writer.line("")
        hosts = ", ".join(dict.fromkeys(link.host for link in message.links if link.host))
        writer.facts(f"Links to {hosts[:LONGEST_LINKS]}", "link")
    if message.hidden_text.strip():
        writer.line("")
        writer.hidden(message.hidden_text)
    return writer.page()
