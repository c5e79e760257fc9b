"""Elements as plain text, with their lines, paragraphs, list markers and quotations.

Control characters are put among a page's text as marks. The parser then gives all the text in one call, and the marks
are resolved on that string, which is several times as fast as a walk through every node.
"""

import re
from collections.abc import Iterator
from itertools import repeat

from turbohtml import Element, Node, Text

MAX_QUOTE_DEPTH = 10  # Deeper quotations get no further ">".

_BREAK = "\x01"
_KEEP = "\x02"  # An empty line stays only if it holds this.
_QUOTE, _UNQUOTE = "\x03", "\x04"
_SPAN, _SPAN_TEXT, _SPAN_END = "\x05", "\x06", "\x07"  # A span's number stands between the first two.
_MARKS = _BREAK + _KEEP + _QUOTE + _UNQUOTE + _SPAN + _SPAN_TEXT + _SPAN_END
_NO_MARKS = dict.fromkeys(map(ord, _MARKS))

_NEW_LINE = _KEEP + _BREAK
_NEW_PARAGRAPH = _BREAK + _KEEP + _BREAK
_LINES = "address article aside caption center dd div dl dt fieldset figcaption figure footer form header legend li"
_MORE_LINES = "main nav option pre section summary tr"
# What stands before and after an element.
_GAPS = {
    **dict.fromkeys(f"{_LINES} {_MORE_LINES}".split(), (_BREAK, _BREAK)),
    **dict.fromkeys(["h1", "h2", "h3", "h4", "h5", "h6", "ol", "p", "ul"], (_NEW_PARAGRAPH, _NEW_PARAGRAPH)),
    **dict.fromkeys(["button", "select", "textarea"], (" ", " ")),
    "blockquote": (_NEW_PARAGRAPH + _QUOTE + _BREAK, _BREAK + _UNQUOTE + _NEW_PARAGRAPH),
}
_EMPTY_ELEMENTS = {"br": _NEW_LINE, "hr": _NEW_PARAGRAPH, "img": " ", "input": " "}  # and what stands for each
_OTHER_SPACES = "\n\t\r\f\xa0"
_SPACES = re.compile("  +")
_BLANK_LINES = re.compile(r"\n\n\n+")

Spans = dict[int, tuple[int, int]]  # where each starts and ends, by its number


def clear_marks(root: Node) -> None:
    """A page's own control characters show as nothing, and must not pass for marks."""
    text = root.text
    if any(mark in text for mark in _MARKS):
        for node in _texts(root):
            node.data = node.data.translate(_NO_MARKS)


def mark_span(element: Element, number: int) -> None:
    """Has `resolve` say where the element's text stands, if it has any."""
    texts = list(_texts(element))
    if not texts:
        return
    first, last = texts[0], texts[-1]
    _put_before_words(first, f"{_SPAN}{number}{_SPAN_TEXT}")
    words = last.data.rstrip()
    last.data = words + _SPAN_END + last.data[len(words) :]


def mark_list_items(root: Node) -> None:
    counts: dict[Node, int] = {}
    for item in root.iter_elements("li"):
        first, parent = next(_texts(item), None), item.parent
        if first is None:
            continue
        if isinstance(parent, Element) and parent.tag == "ol":
            counts[parent] = counts.get(parent, 0) + 1
            _put_before_words(first, f"{counts[parent]}. ")
        else:
            _put_before_words(first, "• ")


def mark_preformatted_lines(root: Node) -> None:
    for element in root.select("pre:not(pre pre)"):
        for node in element.descendants:
            if isinstance(node, Text):
                node.data = node.data.replace("\n", _NEW_LINE)


def marked_text(root: Node) -> str:
    """Changes the elements, so it can be called on them only once."""
    for element in root.iter_elements(_GAPS):
        before, after = _GAPS[element.tag]
        element.insert_before(Text(before))
        element.append(Text(after))
    for element in root.iter_elements(_EMPTY_ELEMENTS):
        element.text = _EMPTY_ELEMENTS[element.tag]
    for element in root.select("td + *, th + *"):
        element.insert_before(Text(" "))
    return root.text


def on_lines(marked_texts: list[str]) -> str:
    return _BREAK.join(marked_texts)


def resolve(marked: str) -> tuple[str, Spans]:
    """The text, with its white space collapsed as a browser does."""
    if not marked:
        return "", {}
    for space in _OTHER_SPACES:
        marked = marked.replace(space, " ")
    filled = filter(None, map(str.strip, marked.split(_BREAK)))
    lines = map(str.rstrip, filled, repeat(" " + _KEEP))
    text = "\n".join(_quoted(lines) if _QUOTE in marked else lines)
    return _take_spans(_BLANK_LINES.sub("\n\n", _SPACES.sub(" ", text)).strip())


def _texts(root: Node) -> Iterator[Text]:
    return (node for node in root.descendants if isinstance(node, Text) and node.data.strip())


def _put_before_words(node: Text, prefix: str) -> None:
    text = node.data
    words = text.lstrip()
    node.data = text[: len(text) - len(words)] + prefix + words


def _quoted(lines: Iterator[str]) -> Iterator[str]:
    """An empty line is quoted only as deep as the lines on both sides of it."""
    depth = shallowest = 0
    is_after_gap = False
    for line in lines:
        if line == _QUOTE:
            depth += 1
        elif line == _UNQUOTE:
            depth -= 1
            shallowest = min(shallowest, depth)
        elif not line:
            is_after_gap = True
        else:
            if is_after_gap:
                yield _quote_marks(shallowest).rstrip()
            yield _quote_marks(depth) + line
            shallowest = depth
            is_after_gap = False


def _quote_marks(depth: int) -> str:
    return ">" * min(depth, MAX_QUOTE_DEPTH) + " " if depth else ""


def _take_spans(marked: str) -> tuple[str, Spans]:
    first, *rest = marked.split(_SPAN)
    pieces, length = [first], len(first)
    spans = {}
    for piece in rest:
        number, _, piece = piece.partition(_SPAN_TEXT)
        inside, _, _ = piece.partition(_SPAN_END)  # A span that holds another ends where that one starts.
        spans[int(number)] = length, length + len(inside)
        pieces.append(piece.replace(_SPAN_END, ""))
        length += len(pieces[-1])
    return "".join(pieces), spans
