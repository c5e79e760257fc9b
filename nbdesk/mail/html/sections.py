"""Parses a page, by the rules that browsers follow.

On crafted pages those rules take quadratic time, in any parser. So a huge page is parsed a section at a time, and each
section first opens again the elements that the one before left open.
"""

import re
from collections.abc import Iterator
from html import escape

import turbohtml
from turbohtml import Document, Element, Node

TAGS_A_SECTION = 8000
MAX_ATTRIBUTE_CHARS = 8000

_MOST_REOPENED_CHARS = 30_000
_LARGE_CHARS = 60_000
_REPEATED = ("a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u")
_READ_ATTRIBUTES = ("style", "class", "id", "href", "color", "bgcolor", "size", "hidden")
_SECTION = re.compile(rf"[^<]*+(?:<[^<]*+){{0,{TAGS_A_SECTION}}}+")
_EMPTY_COMMENT = "<!>"  # The parser puts it in whichever element is still open.


def parse_sections(source: str) -> Iterator[Document]:
    """Ordinary mail has one."""
    if len(source) <= TAGS_A_SECTION or source.count("<") <= TAGS_A_SECTION:
        yield _parse(source)
        return
    reopening = ""
    for found in _SECTION.finditer(source):
        if found[0]:
            is_last = found.end() == len(source)
            section = _parse(reopening + found[0] + ("" if is_last else _EMPTY_COMMENT))
            reopening = _open_tags(section)
            yield section


def _parse(source: str) -> Document:
    section = turbohtml.parse(source, allow_declarative_shadow_roots=False)
    if len(source) > _LARGE_CHARS:
        _cut_long_attributes(section)
    return section


def _cut_long_attributes(section: Document) -> None:
    """An unclosed <b> and its like are repeated in every later paragraph, and each copy's attributes would be read."""
    for element in section.iter_elements(_REPEATED):
        for name in _READ_ATTRIBUTES:
            value = element.attr(name)
            if value and len(value) > MAX_ATTRIBUTE_CHARS:
                element.attrs[name] = value[:MAX_ATTRIBUTE_CHARS]


def _open_tags(section: Document) -> str:
    """The start tags of the elements around a section's last node."""
    tags = []
    room = _MOST_REOPENED_CHARS
    node: Node = section
    while len(node):
        node = node[len(node) - 1]
        if isinstance(node, Element) and node.source_line is not None:  # The parser will imply the others again.
            attributes = "".join(f' {name}="{escape(node.attr(name) or "")}"' for name in node.attrs)
            tags.append(f"<{node.tag}{attributes}>")
            room -= len(tags[-1])
            if room < 0:
                return "".join(tags[:-1])
    return "".join(tags)
