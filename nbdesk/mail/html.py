"""HTML as the text that a person sees, its links, and the text that is hidden from them.

One split cuts a page into tags and the text between them; the rest works on those lists, in time linear in the page.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from html import unescape
from itertools import repeat
from urllib.parse import unquote

from msgspec import Struct

from nbdesk.mail.message import Link
from nbdesk.mail.styles import attributes_of, hidden_places

MAX_LINKS = 1000  # of one page; later ones are read as text only
MAX_LINK_CHARS = 200  # of a link's text

_NOT_CONTENT = re.compile(
    r"<(?:!--(?:-?>|.*?(?:--!?>|\Z))"
    r"|[sS](?i:tyle\b.*?(?=</style|<body|\Z)|cript\b.*?(?=</script|\Z))"
    r"|[tT](?i:itle\b)[^<]*+)",
    re.S | re.A,
)
_TAG = re.compile(
    r"""<(/?[a-zA-Z][a-zA-Z0-9:]*+|[!?/])([^>=]*+(?:=(?:"[^"<]*+"|'[^'<]*+')?+[^>=]*+)*+)>?""",
)
_ENTITY = re.compile(r"(&#?[a-zA-Z0-9]{1,32};?)")
_HOST = re.compile(r"(?:(?:https?|ftp):[/\\]*+|//|(?=www\.))(?:[^/\\?#@]*+@)*+(\[[^]/]*+]|[^/\\?#:\s]*+)", re.I)
_PLAIN_HREF = re.compile(r""" href="https?://([\w.-]++)["/?]""", re.A)
_BLANK_LINES = re.compile(r"\n\n\n+")

# Breaks stand as control characters while white space is collapsed. Soft breaks in a row make one line break.
_SOFT, _HARD = "\x01", "\x02"
_LINES = "address article aside caption center dd div dl dt fieldset figure footer form header li main nav option pre"
_BREAKS = {
    edge + tag: gap
    for tags, gap in [
        (f"{_LINES} section table tr", _SOFT),
        ("blockquote h1 h2 h3 h4 h5 h6 hr ol p ul", _HARD * 2),
        ("br", _HARD),
        ("button img input select td textarea th", " "),
    ]
    for tag in tags.split()
    for edge in ("", "/")
}


class Page(Struct, frozen=True, gc=False):
    text: str
    hidden_text: str
    links: list[Link]
    tags: list[str]  # distinct, in lower case


def read_html(source: str) -> Page:
    """`source` holds no NUL."""
    pieces = _TAG.split(_NOT_CONTENT.sub("", source))
    if len(pieces) == 1:
        return Page(_tidy(pieces[0]), "", [], [])
    # Each tag has its attributes, and the text that follows it, at its own place in these lists.
    tags = "\0".join(pieces[1::3]).lower().split("\0")
    attributes, texts = pieces[2::3], pieces[3::3]
    distinct = dict.fromkeys(tags)
    if "pre" in distinct:
        for start, stop in _spans(tags, "pre"):
            texts[start:stop] = [text.replace("\n", _HARD) for text in texts[start:stop]]
    links = _links(tags, attributes, texts) if "a" in distinct else []
    hidden = []
    for place in hidden_places(tags, attributes):
        hidden += _BREAKS.get(tags[place], " " if texts[place - 1] else ""), texts[place]
        texts[place] = ""
    shown = [pieces[0]] * (2 * len(tags) + 1)
    shown[1::2] = map(_BREAKS.get, tags, repeat(""))
    shown[2::2] = texts
    names = [tag for tag in distinct if "a" <= tag < "{" and len(tag) <= 20]
    return Page(_tidy("".join(shown)), _tidy("".join(hidden)) if hidden else "", links, names)


def _spans(tags: list[str], name: str) -> Iterator[tuple[int, int]]:
    """From each `name` tag to its end tag, or to the next of its name."""
    edges = (name, "/" + name)
    start = stop = 0
    try:
        while True:
            start = tags.index(name, stop)
            stop = start + 1
            while stop < len(tags) and tags[stop] not in edges:
                stop += 1
            yield start, stop
    except ValueError:
        return


def _links(tags: list[str], attributes: list[str], texts: list[str]) -> list[Link]:
    links = []
    for start, stop in _spans(tags, "a"):
        if host := _host(attributes[start]):
            text = _resolve_entities("".join(texts[start:stop]).strip()[:MAX_LINK_CHARS]).replace(_HARD, " ")
            links.append(Link(host[:253].lower(), " ".join(text.split())))
            if len(links) == MAX_LINKS:
                break
    return links


def _host(attributes: str) -> str:
    """Where a browser would go, whatever escapes and user names disguise it."""
    if plain := _PLAIN_HREF.match(attributes):
        return plain[1]
    address = _resolve_entities(attributes_of(attributes).get("href", "")[:2000])
    found = _HOST.match("".join(address.split()))
    return unquote(found[1]).replace("\0", "") if found else ""


def _resolve_entities(text: str) -> str:
    if "&" not in text:
        return text
    pieces = _ENTITY.split(text.replace("&nbsp;", " "))
    pieces[1::2] = map(_unescape, pieces[1::2])
    return "".join(pieces)


_unescape = lru_cache(maxsize=4096)(unescape)


def _tidy(text: str) -> str:
    text = " ".join(_resolve_entities(text).split())
    text = _HARD.join(map(str.strip, text.split(_HARD)))
    text = _SOFT.join(filter(None, map(str.strip, text.split(_SOFT))))
    text = text.replace(_HARD + _SOFT, "\n").replace(_HARD, "\n").replace(_SOFT, "\n")
    return _BLANK_LINES.sub("\n\n", text).strip()
