"""HTML as the text that a person sees, its links, and the text that is hidden from them."""

import re
from operator import attrgetter

from msgspec import Struct
from turbohtml import Document, Element, Text

from nbdesk.mail.html import text_layout
from nbdesk.mail.html.hidden_text import Styling
from nbdesk.mail.html.sections import parse_sections
from nbdesk.mail.html.style_sheets import read_rules
from nbdesk.mail.links import MAX_TARGET_CHARS, destination
from nbdesk.mail.message import Link

MAX_LINKS = 1000  # of one page; later ones are read as text only
MAX_LINK_CHARS = 200  # of a link's text
MAX_TAG_CHARS = 20  # a longer name is not listed among a page's tags

_NOT_CONTENT = frozenset(["iframe", "noembed", "noframes", "script", "style", "template", "title"])
_IMPLIED = frozenset(["html", "head", "body", "tbody"])  # The parser adds these where a page lacks them.


class Page(Struct, frozen=True, gc=False):
    text: str
    hidden_text: str
    links: list[Link]
    tags: list[str]  # distinct, in lower case


def read_html(source: str) -> Page:
    page, swallowed = _read(source)
    # Where a browser would show a blank page, mail programs are more lenient.
    if not page.text and "frameset" in page.tags:
        page, _ = _read("<body>" + source)  # Within a body, a frameset's tags count for nothing.
    elif not page.text and swallowed:
        page, _ = _read(swallowed)
    return page


def _read(source: str) -> tuple[Page, str]:
    """The page, and any markup that an unclosed element swallowed."""
    sections = list(parse_sections(source))
    tags = {tag for section in sections for tag in _written_tags(section)}
    sheets = [style for section in sections for style in section.iter_elements("style")] if "style" in tags else []
    styling = Styling([rule for sheet in sheets for rule in read_rules(sheet)], sections[0])
    shown: list[str] = []
    hidden: list[str] = []
    destinations: list[tuple[str, str]] = []
    swallowed = ""
    for section in sections:
        if not tags.isdisjoint(_NOT_CONTENT):
            swallowed = _remove_what_is_no_content(section, source)
        text_layout.clear_marks(section)
        anchors = list(section.iter_elements("a")) if "a" in tags else []
        hidden += _take_hidden_text(section, styling)
        for anchor in anchors:
            host, target = destination(anchor.attr("href") or "")
            if host and len(destinations) < MAX_LINKS:
                text_layout.mark_span(anchor, len(destinations))
                destinations.append((host, target))
        if "li" in tags:
            text_layout.mark_list_items(section)
        if "pre" in tags:
            text_layout.mark_preformatted_lines(section)
        shown.append(text_layout.marked_text(section))
    text, spans = text_layout.resolve("".join(shown))
    hidden_text, _ = text_layout.resolve(text_layout.on_lines(hidden))
    names = sorted(tag for tag in tags if len(tag) <= MAX_TAG_CHARS)
    return Page(text, hidden_text, _links(destinations, text, spans), names), swallowed


def _written_tags(section: Document) -> set[str]:
    tags = set(map(attrgetter("tag"), section.iter_elements())) - _IMPLIED
    return tags | {element.tag for element in section.iter_elements(_IMPLIED) if element.source_line is not None}


def _remove_what_is_no_content(section: Document, source: str) -> str:
    """Gives the markup in the last such element, if that is never closed."""
    elements = list(section.iter_elements(_NOT_CONTENT))
    if not elements:
        return ""
    last = elements[-1]
    _, bracket, rest = last.text.partition("<")
    for element in elements:
        element.extract()
    is_swallowed = bracket and not re.search(f"</(?i:{last.tag})", source)
    return bracket + rest if is_swallowed else ""


def _take_hidden_text(section: Document, styling: Styling) -> list[str]:
    texts = []
    for node, leaves_a_gap in list(styling.hidden_in(section)):
        if isinstance(node, Element):
            texts.append(text_layout.marked_text(node.extract()))
        else:
            texts.append(node.data)
            node.replace_with(Text(" " if leaves_a_gap else ""))
    return texts


def _links(destinations: list[tuple[str, str]], text: str, spans: text_layout.Spans) -> list[Link]:
    links = []
    for number, (host, target) in enumerate(destinations):
        start, end = spans.get(number, (0, 0))
        words = text[start : min(end, start + MAX_LINK_CHARS)].replace("\n", " ")
        links.append(Link(host, words, target[:MAX_TARGET_CHARS], start, end))
    return links
