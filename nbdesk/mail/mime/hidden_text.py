"""Which text of a page its tags' attributes hide. Style sheets and colours are not weighed."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

MAX_ATTRIBUTE_CHARS = 4000  # of one tag's attributes; styles past this are not weighed

_ATTRIBUTE = re.compile(r"""([^\s=/"']++)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|(\S*+)))?""")
# Each starts with a literal, which makes the search fast. They find candidates; `_restyle` has the last word.
_HIDING_STYLE = re.compile(
    r":(?<=[yet\s]:)(?:(?<=[y\s]:)\s*+(?:none|hidden|collapse|[0.])"
    r"|(?<=size:)\s*+(?:[0.]|1p)|(?<=height:)(?<!line-height:)\s*+0|(?<=\s:)\s*+1p)"
)
_HIDDEN_ATTRIBUTE = re.compile(r"hidden(?<=[\s\"']hidden)(?![;\"'-])")
_DECLARATION = re.compile(
    r"(?<![\w-])(display|visibility|opacity|font-size|(?:max-)?height|overflow)\s*+:\s*+([^;!]*+)"
)
_ZERO = re.compile(r"(?:0++\.?0*+|\.0++)(?![\d.])")
_TINY = re.compile(r"(?:1|0?\.\d++)p[xt]")
_RELATIVE = re.compile(r"[\d.]++(?:em|%)|inherit")

_VOID = frozenset(["!", "?", "/", "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "wbr"])
_ENDED_BY_SIBLING = frozenset(["a", "dd", "dt", "li", "option", "p", "td", "th", "tr"])
_CONTAINERS = frozenset(["blockquote", "body", "center", "div", "html", "li", "ol", "p", "table", "td", "tr", "ul"])

# Why text is not seen. An inner element can undo the last two, but not the first.
_REMOVED, _INVISIBLE, _UNREADABLE = 1, 2, 4


def hidden_places(tags: list[str], attributes: list[str]) -> Iterator[int]:
    """The places of the tags whose following text is not seen, in order."""
    done = 0
    for start in _candidates(attributes):
        if start >= done and tags[start] not in _VOID and tags[start][0] != "/" and _restyle(0, attributes[start]):
            for done, hiding in _walk_element(tags, attributes, start):
                if hiding:
                    yield done
            done += 1


def _candidates(attributes: list[str]) -> Iterator[int]:
    joined = "\0".join(attributes).lower()
    offsets = [found.start() for found in _HIDING_STYLE.finditer(joined)]
    if "hidden" in joined:
        offsets = sorted(offsets + [found.start() for found in _HIDDEN_ATTRIBUTE.finditer(joined)])
    place = counted = 0
    for offset in offsets:
        passed = joined.count("\0", counted, offset)
        if passed or not counted:
            place += passed
            yield place
        counted = offset or 1


def _walk_element(tags: list[str], attributes: list[str], start: int) -> Iterator[tuple[int, int]]:
    """Each place within the element at `start`, and why the text there is hidden."""
    stack = [(tags[start], _restyle(0, attributes[start]))]
    open_tags = Counter([tags[start]])
    yield start, stack[0][1]
    for place in range(start + 1, len(tags)):
        tag = tags[place]
        name = tag.removeprefix("/")
        is_end = name != tag
        if open_tags.get(name) if is_end else (name in _ENDED_BY_SIBLING and name == stack[-1][0]):
            closed = None
            while closed != name:
                closed = stack.pop()[0]
                open_tags[closed] -= 1
            if not stack:
                return
        elif is_end and name in _CONTAINERS:  # the end of an element around this one
            return
        if not is_end and name not in _VOID:
            stack.append((name, _restyle(stack[-1][1], attributes[place])))
            open_tags[name] += 1
        yield place, stack[-1][1]


def _restyle(hiding: int, source: str) -> int:
    """Why an element's text is hidden, given why its parent's is."""
    return hiding if not source or hiding & _REMOVED else _apply_attributes(hiding, source[:MAX_ATTRIBUTE_CHARS])


@lru_cache(maxsize=1024)
def _apply_attributes(hiding: int, source: str) -> int:
    attributes = {name: a or b or c for name, a, b, c in reversed(_ATTRIBUTE.findall(source.lower()))}
    style = {name: value.strip() for name, value in _DECLARATION.findall(attributes.get("style", ""))}
    is_flat = _ZERO.match(style.get("max-height") or style.get("height", "")) and style.get("overflow") == "hidden"
    display = style.get("display", "none" if "hidden" in attributes else "")
    if display == "none" or is_flat or _ZERO.match(style.get("opacity", "")):
        return _REMOVED
    if visibility := style.get("visibility"):
        hiding = hiding | _INVISIBLE if visibility in ("hidden", "collapse") else hiding & ~_INVISIBLE
    # Newsletters set a size of zero on their layout boxes, and a true size on the text within.
    if size := style.get("font-size"):
        if _ZERO.match(size) or _TINY.match(size):
            return hiding | _UNREADABLE
        return hiding if _RELATIVE.match(size) else hiding & ~_UNREADABLE
    return hiding & ~_UNREADABLE if "size" in attributes or "class" in attributes else hiding
