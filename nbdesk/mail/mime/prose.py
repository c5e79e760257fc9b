"""Text together with its links, whose places move as parts are put together."""

import re

from msgspec import Struct, structs

from nbdesk.mail.message import Link

_PARAGRAPH_BREAK = "\n\n"
_WORD = re.compile(r"\w+")


class Prose(Struct, frozen=True, gc=False):
    text: str = ""
    links: tuple[Link, ...] = ()


NO_PROSE = Prose()


def joined(parts: list[Prose]) -> Prose:
    if len(parts) == 1:
        return parts[0]
    links: list[Link] = []
    start = 0
    for part in parts:
        links += [_moved(link, start) for link in part.links]
        if part.text:
            start += len(part.text) + len(_PARAGRAPH_BREAK)
    return Prose(_PARAGRAPH_BREAK.join(part.text for part in parts if part.text), tuple(links))


def with_alternative(shown: Prose, alternative: Prose) -> Prose:
    """An alternative is added only if most of its words are new."""
    if not shown.text or not alternative.text:
        return joined([shown, alternative])
    words = set(_WORD.findall(" ".join(word for word in alternative.text.lower().split() if "://" not in word)))
    if 2 * len(words.difference(_WORD.findall(shown.text.lower()))) <= len(words):
        return shown
    start = alternative.text.find(shown.text)
    if start < 0:
        return joined([shown, alternative])
    return Prose(alternative.text, (*(_moved(link, start) for link in shown.links), *alternative.links))


def _moved(link: Link, by: int) -> Link:
    return structs.replace(link, start=link.start + by, end=link.end + by) if by and link.end else link
