"""How a text is set out, apart from its words: people, mail programs and bulk senders each have their habits."""

from functools import lru_cache

CHARS_READ = 600
WIDTH_STEP = 8  # characters
WIDEST = 160
START_CHARS = 3
END_CHARS = 2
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
_BLANK_LINE = "blank-line"
_WIDTHS = [f"width={min(width // WIDTH_STEP * WIDTH_STEP, WIDEST)}" for width in range(CHARS_READ + 1)]


def typography(text: str) -> list[str]:
    """Tokens for the text's length, and for the width, start and end of its first lines.

    Line ends around the text are passed over: they tell only what kind of file it was kept in.
    """
    text = text.strip("\n")
    if not text:
        return []
    tokens = {f"length={1 << len(text).bit_length()}": None}
    for line in text[:CHARS_READ].split("\n"):
        if line:
            tokens[_WIDTHS[len(line)]] = None
            tokens[_start(line[:START_CHARS])] = None
            tokens[_end(line[-END_CHARS:])] = None
        else:
            tokens[_BLANK_LINE] = None
    return list(tokens)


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
