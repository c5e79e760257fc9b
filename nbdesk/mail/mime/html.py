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
from nbdesk.mail.mime.hidden_text import hidden_places

MAX_LINKS = 1000  # of one page; later ones are read as text only
MAX_LINK_CHARS = 200  # of a link's text
MAX_TAG_CHARS = 20  # a longer name is not listed among a page's tags

_NOT_CONTENT = re.compile(
    r"<(?=[!sStT])(?:!(?=--)(?>(?:[^-]*+-(?!-!?>))*)[^-]*+(?:--!?>)?"
    r"|(?i:style\b(?>(?:[^<]*+<(?!/style|body))*)|script\b(?>(?:[^<]*+<(?!/script))*)|title\b)[^<]*+)",
    re.A,
)
# Most tags have no attributes or end in a closing quote. Only the others need the slow scan for a ">" within quotes.
_TAG = re.compile(
    r"<([a-zA-Z/!?][a-zA-Z0-9:]*+)"
    r"""((?=>)|[^>]*+(?<=[^=]")|[^>=]*+(?>(?:=(?>(?:"[^"<]*+"|'[^'<]*+')?)[^>=]*+)*))>?"""
)
_ENTITY = re.compile(r"(&#?[a-zA-Z0-9]{1,32};?)")
_HOST = re.compile(r"(?:(?:https?|ftp):[/\\]*+|//|(?=www\.))(?>(?:[^/\\?#@]*+@)*)(\[[^]/]*+]|[^/\\?#:\s]*+)", re.I)
# The host of a plain address, or else all of the address.
_HREF = re.compile(
    r"""[\s"']href\s*+=\s*+["']?\s*+(?:https?://([\w.-]++)(?![^/?"' ])|([^"' ]{0,2000}+))""", re.I | re.A
)
_BLANK_LINES = re.compile(r"\n\n\n+")
_SPACES = re.compile("  +")

# Control characters stand for line breaks while white space is collapsed. An empty line stays if it is marked.
_BREAK, _MARK = "\x01", "\x02"
_LINES = "address article aside caption center dd div dl dt fieldset figure footer form header li main nav option pre"
_GAPS = {
    edge + tag: gap
    for tags, gap in [
        (f"{_LINES} section table tr", _BREAK),
        ("blockquote h1 h2 h3 h4 h5 h6 hr ol p ul", _BREAK + _MARK + _BREAK),
        ("br", _MARK + _BREAK),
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
    # Each tag has its attributes, and the text that follows it, at its own place in these lists.
    tags, attributes, texts = pieces[1::3], pieces[2::3], pieces[3::3]
    distinct = set(tags)
    if not "".join(distinct).islower():
        tags = list(map(str.lower, tags))
        distinct = set(map(str.lower, distinct))
    if "pre" in distinct:
        for start, stop in _spans(tags, "pre"):
            texts[start:stop] = [text.replace("\n", _GAPS["br"]) for text in texts[start:stop]]
    links = _links(tags, attributes, texts) if "a" in distinct else []
    hidden: list[str] = []
    last_hidden = 0
    for place in hidden_places(tags, attributes):
        hidden += _GAPS.get(tags[place], "") if place == last_hidden + 1 else _BREAK, texts[place]
        texts[place], last_hidden = "", place
    shown = [pieces[0]] * (2 * len(tags) + 1)
    shown[1::2] = map(_GAPS.get, tags, repeat(""))
    shown[2::2] = texts
    names = sorted([tag for tag in distinct if tag >= "a" and len(tag) <= MAX_TAG_CHARS])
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
            text = _resolve_entities("".join(texts[start:stop]).strip()[:MAX_LINK_CHARS]).replace(_GAPS["br"], " ")
            links.append(Link(host[:253].lower(), " ".join(text.split())))
            if len(links) == MAX_LINKS:
                break
    return links


def _host(attributes: str) -> str:
    """Where a browser would go, whatever escapes and user names disguise it."""
    if not (href := _HREF.search(attributes)):
        return ""
    if href[1]:
        return href[1]
    found = _HOST.match("".join(_resolve_entities(href[2]).split()))
    return unquote(found[1]).replace("\0", "") if found else ""


def _resolve_entities(text: str) -> str:
    if "&" not in text:
        return text
    pieces = _ENTITY.split(text.replace("&nbsp;", " "))
    pieces[1::2] = map(_unescape, pieces[1::2])
    return "".join(pieces)


_unescape = lru_cache(maxsize=4096)(unescape)


def _tidy(text: str) -> str:
    text = _resolve_entities(text).replace("\n", " ").replace("\t", " ").replace("\xa0", " ").replace("\r", " ")
    lines = filter(None, map(str.strip, text.split(_BREAK)))
    text = "\n".join(map(str.rstrip, lines, repeat(" " + _MARK)))
    return _BLANK_LINES.sub("\n\n", _SPACES.sub(" ", text)).strip()
