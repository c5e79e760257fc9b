"""What a mail program shows of a calendar invitation (RFC 5545)."""

from icalendar.parser import Contentlines

_ENTRIES = ("VEVENT", "VTODO", "VJOURNAL")
_SHOWN = ("SUMMARY", "LOCATION", "DESCRIPTION", "COMMENT")


def read_invitation(source: str) -> str:
    """It is read line by line: icalendar's `Calendar` works out time zones, and gives up at a line that it dislikes."""
    texts = []
    open_components: list[str] = []
    for line in filter(None, Contentlines.from_ical(source)):  # type: ignore[no-untyped-call]
        try:
            name, _, value = line.parts()
        except ValueError:
            continue
        name = name.upper()
        if name == "BEGIN":
            open_components.append(value.strip().upper())
        elif name == "END" and open_components:
            open_components.pop()
        elif name in _SHOWN and open_components and open_components[-1] in _ENTRIES:  # and so not of an alarm
            texts.append(value.strip())
    # Each occurrence of a series repeats the same texts.
    return "\n\n".join(dict.fromkeys(filter(None, texts)))
