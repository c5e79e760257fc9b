"""text/enriched (RFC 1896), and text/richtext (RFC 1341) before it, as plain text."""

import re

_COMMAND = re.compile(r"(<<|</?[A-Za-z0-9-]{1,60}+>)")
_LINE_BREAKS = re.compile(r"\n++")
_UNSHOWN = ("param", "comment")
_CHARACTERS = {"<<": "<", "<lt>": "<", "<nl>": "\n", "<np>": "\n\n", "<x-tab>": "\t"}
_ON_OWN_LINES = ("center", "excerpt", "flushboth", "flushleft", "flushright", "nofill", "paragraph", "paraindent")


def read_enriched(source: str) -> str:
    shown: list[str] = []
    open_commands = dict.fromkeys([*_UNSHOWN, "nofill"], 0)
    for place, piece in enumerate(_COMMAND.split(source)):
        is_shown = not any(open_commands[name] for name in _UNSHOWN)
        if place % 2 == 0:
            if is_shown and piece:
                shown.append(piece if open_commands["nofill"] else _LINE_BREAKS.sub(_filled, piece))
            continue
        command = piece.lower()
        name = command.strip("</>")
        if name in open_commands:
            open_commands[name] = max(open_commands[name] + (-1 if command.startswith("</") else 1), 0)
        if is_shown and command in _CHARACTERS:
            shown.append(_CHARACTERS[command])
        elif name in _ON_OWN_LINES and shown and not shown[-1].endswith("\n"):
            shown.append("\n")
    return "".join(shown)


def _filled(breaks: re.Match[str]) -> str:
    """One line break is a space; of several, one is dropped."""
    return breaks[0][1:] or " "
