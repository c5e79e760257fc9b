"""How a text is set out, apart from its words: people, mail programs and bulk senders each have their habits."""

from functools import lru_cache
from operator import itemgetter
from string import ascii_lowercase, ascii_uppercase, digits

CHARS_READ = 600
WIDTH_STEP = 8  # characters
WIDEST = 160
_FIRST_CHARS = itemgetter(slice(3))  # of a line
_LAST_CHARS = itemgetter(slice(-2, None))
_PATTERNS_REMEMBERED = 20_000

# Keys are blind to case, so a capital cannot stand for capitals.
_CAPITAL, _SMALL, _DIGIT, _CASELESS, _SPACE, _OTHER = "x", "a", "n", "w", "_", "u"
_IN_WORDS = {
    _CAPITAL: "capital",
    _SMALL: "letter",
    _DIGIT: "digit",
    _CASELESS: "character",
    _SPACE: "space",
    _OTHER: "sign",
}
# With one letter or digit for all of its kind, lines start and end in few ways, and those are remembered.
_ONE_OF_EACH_KIND = bytes.maketrans(
    f"{ascii_uppercase}{ascii_lowercase}{digits}".encode(), b"A" * 26 + b"a" * 26 + b"0" * 10
)
_BLANK_LINE = "blank-line"
_WIDTHS = [f"width={min(width // WIDTH_STEP * WIDTH_STEP, WIDEST)}" for width in range(CHARS_READ + 1)]


def typography(text: str) -> list[str]:
    """Tokens for the text's length, and for the width, start and end of its first lines.

    Line ends around the text are passed over: they tell only what kind of file it was kept in.
    """
    text = text.strip("\n")
    if not text:
        return []
    lines = text[:CHARS_READ].encode().translate(_ONE_OF_EACH_KIND).decode().split("\n")
    filled = list(filter(None, lines))
    # This runs for every message that is imported, so `map` keeps the loops out of Python.
    tokens = [
        f"length={1 << len(text).bit_length()}",
        *map(_WIDTHS.__getitem__, map(len, filled)),
        *map(_start, map(_FIRST_CHARS, filled)),
        *map(_end, map(_LAST_CHARS, filled)),
    ]
    if len(filled) < len(lines):
        tokens.append(_BLANK_LINE)
    return list(dict.fromkeys(tokens))


def describe_typography(token: str) -> str | None:
    """None for any other token."""
    if token == _BLANK_LINE:
        return "a blank line"
    kind, _, value = token.partition("=")
    if kind in ("starts", "ends"):
        return f"a line that {kind}: {', '.join(_IN_WORDS.get(mark, f'“{mark}”') for mark in value)}"
    if not value.isdecimal():
        return None
    if kind == "length":
        return f"a text of {int(value) // 2:,} to {int(value) - 1:,} characters"
    if kind == "width" and int(value) == WIDEST:
        return f"a line of {WIDEST} characters or more"
    if kind == "width":
        return f"a line of {value} to {int(value) + WIDTH_STEP - 1} characters"
    return None


@lru_cache(_PATTERNS_REMEMBERED)
def _start(chars: str) -> str:
    return "starts=" + "".join(map(_kind_of, chars))


@lru_cache(_PATTERNS_REMEMBERED)
def _end(chars: str) -> str:
    return "ends=" + "".join(map(_kind_of, chars))


@lru_cache(_PATTERNS_REMEMBERED)
def _kind_of(char: str) -> str:
    if char.isupper():
        return _CAPITAL
    if char.islower():
        return _SMALL
    if char.isdigit():
        return _DIGIT
    if char.isalpha():
        return _CASELESS
    if char in " \t":
        return _SPACE
    return char if char.isascii() and char.isprintable() and char != _SPACE else _OTHER
