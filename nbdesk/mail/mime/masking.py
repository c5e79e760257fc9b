"""Comments and quoted strings in a header's value (RFC 5322), whose text must not be taken for its structure."""

import re

COMMENT = "\0"
QUOTED = "\1"

_MARK = re.compile(r'\\.|["()]', re.DOTALL)


def masked(value: str) -> tuple[str, bool]:
    """The value with COMMENT or QUOTED for each character of those, and whether the last of them is closed."""
    pieces = []
    done = depth = 0
    in_quotes = False
    for found in _MARK.finditer(value):
        mark = found[0]
        if in_quotes:
            if mark == '"':
                in_quotes = False
                pieces.append(QUOTED * (found.end() - done))
                done = found.end()
        elif depth:
            if mark == "(":
                depth += 1
            elif mark == ")":
                depth -= 1
            if not depth:
                pieces.append(COMMENT * (found.end() - done))
                done = found.end()
        elif mark in ('"', "("):
            pieces.append(value[done : found.start()])
            done = found.start()
            if mark == '"':
                in_quotes = True
            else:
                depth = 1
    if in_quotes or depth:
        return "".join(pieces) + COMMENT * (len(value) - done), False
    return "".join(pieces) + value[done:], True
