"""Where a reply quotes earlier mail."""

import re

FEWEST_LINES = 4  # A shorter quotation is usually what the next line answers.
FEWEST_OWN_CHARACTERS = 2

_MARKED_LINES = re.compile(r"^ ?>.*(?:\n{1,2} ?>.*)*+", re.MULTILINE)
# Outlook and Lotus Notes mark no lines. They put the earlier message last, under a rule or a few of its headers.
_EARLIER_MESSAGE = re.compile(
    r"^[ \t]*+(?:-{2,}+ ?Original Message ?-{2,}|From: .+\n+[ \t]*+(?:Sent|Date): .+\n+[ \t]*+(?:To|Subject|Cc): )",
    re.MULTILINE | re.IGNORECASE,
)


def quotations(text: str) -> list[tuple[int, int]]:
    """The start and end of each long quotation, in whole lines. A message that is nothing else has none."""
    earlier = _EARLIER_MESSAGE.search(text)
    own_end = earlier.start() if earlier else len(text)
    spans = [found.span() for found in _MARKED_LINES.finditer(text, 0, own_end)]
    if earlier:
        spans.append((own_end, len(text)))
    spans = [(start, end) for start, end in spans if text.count("\n", start, end) + 1 >= FEWEST_LINES]
    quoted = sum(len(text[start:end].strip()) for start, end in spans)
    return spans if len(text.strip()) - quoted >= FEWEST_OWN_CHARACTERS else []
