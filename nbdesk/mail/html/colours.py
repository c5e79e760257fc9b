"""Colours as CSS and HTML's attributes spell them, and whether text in one can be read on another."""

import re
from functools import lru_cache

from msgspec import Struct
from tinycss2.color4 import Color, parse_color

# In the channel that differs most, of 1. #eee on white cannot be read; #ddd on white can, with an effort.
_LEAST_DIFFERENCE = 0.09
_NEARLY_CLEAR, _NEARLY_OPAQUE = 0.1, 0.9
_MAX_CHARS = 128  # of a colour; HTML cuts there too
_SCREEN_SPACES = ("srgb", "hsl", "hwb")  # tinycss2 cannot convert the others
_BARE_HEX = re.compile(r"[0-9a-f]{3}|[0-9a-f]{6}")
_FULL_HEX = re.compile(r"#[0-9a-f]{6}")
_NOT_HEX = re.compile(r"[^0-9a-f]")


class Colour(Struct, frozen=True, gc=False, cache_hash=True):
    """Each from 0 to 1."""

    red: float
    green: float
    blue: float
    alpha: float = 1

    @property
    def is_clear(self) -> bool:
        return self.alpha < _NEARLY_CLEAR

    @property
    def is_opaque(self) -> bool:
        return self.alpha > _NEARLY_OPAQUE


BLACK, WHITE = Colour(0, 0, 0), Colour(1, 1, 1)
UNKNOWN = Colour(-1, -1, -1)  # an image, a variable or a colour of the system; it is taken to hide nothing


@lru_cache(maxsize=4096)
def blends_in(text: Colour, background: Colour) -> bool:
    if text.is_clear:
        return True
    if UNKNOWN in (text, background):
        return False
    difference = max(
        abs(text.red - background.red), abs(text.green - background.green), abs(text.blue - background.blue)
    )
    return difference * text.alpha < _LEAST_DIFFERENCE


@lru_cache(maxsize=4096)
def css_colour(value: str) -> Colour:
    """`value` is in lower case. Browsers let old pages leave out the "#"."""
    if _FULL_HEX.fullmatch(value):  # Most colours are written so, and spam makes up thousands.
        red_byte, green_byte, blue_byte = bytes.fromhex(value[1:])
        return Colour(red_byte / 255, green_byte / 255, blue_byte / 255)
    found = parse_color(f"#{value}" if _BARE_HEX.fullmatch(value) else value[:_MAX_CHARS])
    if not isinstance(found, Color) or found.space not in _SCREEN_SPACES:
        return UNKNOWN
    red, green, blue = (min(max(channel or 0, 0), 1) for channel in found.to("srgb").coordinates)
    return Colour(red, green, blue, found.alpha)


def as_css(attribute: str) -> str:
    """An attribute such as `bgcolor` in CSS. Any text is some colour, by HTML's "rules for parsing a legacy colour"."""
    value = attribute.strip().lower()[:_MAX_CHARS]
    if _FULL_HEX.fullmatch(value):
        return value
    is_name = value.isalpha() and not _BARE_HEX.fullmatch(value)
    if (is_name or (value.startswith("#") and len(value) == len("#fff"))) and css_colour(value) != UNKNOWN:
        return value
    digits = _NOT_HEX.sub("0", value.removeprefix("#"))
    width = max((len(digits) + 2) // 3, 1)
    digits = digits.ljust(3 * width, "0")
    channels = [digits[start : start + width][-8:] for start in (0, width, 2 * width)]
    while len(channels[0]) > 2 and all(channel.startswith("0") for channel in channels):
        channels = [channel[1:] for channel in channels]
    return "#" + "".join(channel[:2].zfill(2) for channel in channels)
