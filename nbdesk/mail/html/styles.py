"""What an element's declarations mean for whether its text can be seen."""

import re
from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter

import tinycss2
from msgspec import Struct
from turbohtml.cssom import StyleDeclaration

from nbdesk.mail.html.colours import BLACK, UNKNOWN, WHITE, Colour, blends_in, css_colour

MAX_STYLE_CHARS = 4000  # of one rule or `style` attribute; the rest is not weighed
MAX_VALUE_CHARS = 300  # of one declaration; what a data: address holds past that tells nothing

_USUAL_SIZE = 16.0  # All sizes are in pixels.
_LARGEST_UNREADABLE = 2.0
_THINNEST_BOX = 1.0
_OFF_THE_PAGE = -900.0
_FAINTEST = 0.1  # opacity
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 37.8, "mm": 3.78, "rem": _USUAL_SIZE}
_TIMES_THE_FONT = {"em": 1, "%": 0.01, "ex": 0.5, "ch": 0.5}

_SIZES = ("height", "max-height", "width", "max-width")
_OFFSETS = ("left", "top", "margin-left", "margin-top", "text-indent")
_OF_THE_BOX = frozenset(["display", "opacity", "overflow", "position", "clip", "transform", *_SIZES, *_OFFSETS])
_WEIGHED = _OF_THE_BOX | {"visibility", "font-size", "color", "background-color", "background-image"}
_ESCAPED_LETTER = re.compile(r"\\\w")
_LENGTH = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+))([a-z%]*)")
_FONT_SIZE = re.compile(r"(?<!\S)(?:[\d.]++[a-z%]++|0++(?![\d.]))")  # within `font`, where a bare 700 is a weight
_COMPONENT = re.compile(r"[\w#-]++(?:\([^)]*+\)?)?")  # a word, or a function with its arguments
_CLIPPED_AWAY = re.compile(r"rect\((?:[01](?:px)?[ ,]*){4}\)")
_SCALED_AWAY = re.compile(r"scale[xy]?\(0+(?:\.0+)?[,)]")


class Declaration(Struct, frozen=True, gc=False, cache_hash=True):
    name: str
    value: str  # in lower case
    is_important: bool = False


Declarations = tuple[Declaration, ...]  # Of two for one property, the later wins unless only the earlier is important.


class Style(Struct, frozen=True, gc=False, cache_hash=True):
    """What an element sets itself. None is inherited."""

    is_removed: bool = False  # Nothing inside the element can undo this.
    may_remove: bool = False  # together with another rule, as `height: 0` does with `overflow: hidden`
    is_invisible: bool | None = None
    size: float | None = None
    scale: float = 1  # of the inherited size
    colour: Colour | None = None
    background: Colour | None = None

    @property
    def may_hide(self) -> bool:
        """Whatever the colours are."""
        is_tiny = self.size is not None and self.size <= _LARGEST_UNREADABLE
        # Smaller steps, as of small print, would take many levels to add up to nothing.
        shrinks_fast = self.scale < 0.5
        return self.is_removed or self.may_remove or bool(self.is_invisible) or is_tiny or shrinks_fast


class Look(Struct, frozen=True, gc=False, cache_hash=True):
    """How an element's text appears, given all the elements around it."""

    is_removed: bool = False
    is_invisible: bool = False
    size: float = _USUAL_SIZE
    colour: Colour = BLACK
    background: Colour = WHITE

    @property
    def takes_no_room(self) -> bool:
        return self.is_removed or self.size <= _LARGEST_UNREADABLE

    @property
    def is_hidden(self) -> bool:
        return self.takes_no_room or self.is_invisible or blends_in(self.colour, self.background)


def look_within(outer: Look, style: Style) -> Look:
    return Look(
        outer.is_removed or style.is_removed,
        outer.is_invisible if style.is_invisible is None else style.is_invisible,
        outer.size * style.scale if style.size is None else style.size,
        style.colour or outer.colour,
        style.background or outer.background,
    )


def look_of_old_table(outer: Look, body: Look) -> Look:
    """In a page with no doctype (quirks mode), a table's text starts afresh in size and colour."""
    return Look(outer.is_removed, outer.is_invisible, _USUAL_SIZE, body.colour, outer.background)


@lru_cache(maxsize=4096)
def read_declarations(css: str) -> Declarations:
    """Those of a `style` attribute, or of a rule, that may bear on what is seen. Shorthands are spelled out."""
    block = StyleDeclaration.parse(_unescaped(css) if _ESCAPED_LETTER.search(css) else css)
    return tuple(
        Declaration(name, value, block.important(written))
        for written in block
        if written in _WEIGHED or written in ("font", "background")
        for name, value in _longhands(written, block[written][:MAX_VALUE_CHARS].lower())
    )


@lru_cache(maxsize=4096)
def style_of(declarations: Declarations) -> Style:
    values = {one.name: one.value for one in sorted(declarations, key=attrgetter("is_important"))}
    is_removed, may_remove = _removal(values)
    size, scale = _font_size(values.get("font-size", "inherit"))
    colour = values.get("color", "inherit")
    return Style(
        is_removed=is_removed,
        may_remove=may_remove,
        is_invisible={"hidden": True, "collapse": True, "visible": False}.get(values.get("visibility", "")),
        size=size,
        scale=scale,
        colour=None if colour in ("inherit", "unset", "currentcolor") else css_colour(colour),
        background=_background(values.get("background-color", "transparent"), values.get("background-image", "none")),
    )


def _removal(values: dict[str, str]) -> tuple[bool, bool]:
    """A style's `is_removed` and `may_remove`."""
    if _OF_THE_BOX.isdisjoint(values):
        return False, False
    is_flat = any(_pixels(values[name]) <= _THINNEST_BOX for name in values.keys() & _SIZES)
    far_off = {name for name in values.keys() & _OFFSETS if _pixels(values[name]) <= _OFF_THE_PAGE}
    is_clipped = bool(_CLIPPED_AWAY.fullmatch(values.get("clip", "")))
    is_positioned = values.get("position") in ("absolute", "fixed", "relative")
    is_removed = (
        values.get("display") == "none"
        or _opacity(values.get("opacity", "")) < _FAINTEST
        or bool(_SCALED_AWAY.match(values.get("transform", "")))
        or (is_flat and values.get("overflow") in ("hidden", "clip"))
        or (is_positioned and (is_clipped or bool(far_off)))
        or bool(far_off - {"left", "top"})  # These two move only an element that is positioned.
    )
    return is_removed, is_flat or is_clipped or bool(far_off)


def _unescaped(css: str) -> str:
    r"""turbohtml leaves escapes as they are, so `d\69splay` would pass for another property."""
    try:
        return str(tinycss2.serialize(tinycss2.parse_component_value_list(css)))
    except RecursionError:  # brackets nested a thousand deep
        return css


def _longhands(name: str, value: str) -> Iterator[tuple[str, str]]:
    if name == "font":
        size = _FONT_SIZE.search(value)
        yield "font-size", size[0] if size else "medium"
    elif name == "background":
        components = _COMPONENT.findall(value)
        colours = [one for one in components if not one.isdigit() and css_colour(one) != UNKNOWN]
        others = [one for one in components if "(" in one and one not in colours]  # images, gradients and variables
        yield "background-color", colours[-1] if colours else "transparent"
        yield "background-image", others[0] if others else "none"
    else:
        yield name, value


def _background(colour_name: str, image: str) -> Colour | None:
    if image != "none":
        return UNKNOWN
    if colour_name in ("inherit", "initial", "unset", "none"):
        return None
    colour = css_colour(colour_name)
    if colour.is_clear:
        return None
    return colour if colour.is_opaque else UNKNOWN


@lru_cache(maxsize=256)
def _font_size(value: str) -> tuple[float | None, float]:
    """A size, or else by how much the inherited one is scaled. A keyword such as "small" is some readable size."""
    if value in ("inherit", "unset", "smaller", "larger"):
        return None, 1
    length = _LENGTH.fullmatch(value)
    if not length or float(length[1]) < 0:
        return _USUAL_SIZE, 1
    if length[2] in _TIMES_THE_FONT:
        return None, float(length[1]) * _TIMES_THE_FONT[length[2]]
    # Only old pages may leave out the unit, and "font-size: 2" there is meant as <font size=2>.
    return (_USUAL_SIZE if not length[2] and float(length[1]) else _pixels(value)), 1


@lru_cache(maxsize=1024)
def _pixels(value: str) -> float:
    """A length whose size is not known, such as "auto" or "50%", counts as an ordinary one."""
    length = _LENGTH.fullmatch(value)
    if not length:
        return _USUAL_SIZE
    return float(length[1]) * _PIXELS.get(length[2], _USUAL_SIZE)


def _opacity(value: str) -> float:
    number = _LENGTH.fullmatch(value)
    if not number:
        return 1
    return float(number[1]) / 100 if number[2] == "%" else float(number[1])
