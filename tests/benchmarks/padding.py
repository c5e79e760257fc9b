"""Spam that is padded with the words of good mail, to get it past a filter."""

import email
import html
import random
import re
from collections.abc import Callable

from tests.benchmarks.splits import Item

PADDING_WORDS = 700
MESSAGES_A_PADDING, WORDS_OF_A_LONG_MESSAGE = 6, 120  # Six long messages always have enough words.
HEADERS_OF_THE_OLD_BODY = (b"content-type:", b"content-transfer-encoding:", b"content-length:")


def plain_text(item: Item) -> str:
    """The first part that is plain text, if there is one."""
    for part in email.message_from_bytes(item.content).walk():
        if part.get_content_type() == "text/plain":
            return part.get_payload(decode=True).decode("latin-1")
    return ""


def paddings(good_mail: list[Item], count: int) -> list[str]:
    word_lists = [plain_text(item).split() for item in good_mail]
    long_ones = [words for words in word_lists if len(words) > WORDS_OF_A_LONG_MESSAGE]
    chance, found = random.Random(0), []
    for _ in range(count):
        words = [word for some in chance.sample(long_ones, MESSAGES_A_PADDING) for word in some]
        found.append(" ".join(words[:PADDING_WORDS]))
    return found


def before(spam: Item, padding: str) -> Item:
    return _rewritten(spam, "text/plain", f"{padding}\n{plain_text(spam)}")


def after(spam: Item, padding: str) -> Item:
    return _rewritten(spam, "text/plain", f"{plain_text(spam)}\n{padding}")


def hidden_by_style(spam: Item, padding: str) -> Item:
    return _as_page(spam, f"<style>.a {{display: none}}</style><div class=a>{html.escape(padding)}</div>")


def white_on_white(spam: Item, padding: str) -> Item:
    return _as_page(spam, f'<font color="#ffffff">{html.escape(padding)}</font>')


WAYS: dict[str, Callable[[Item, str], Item]] = {
    "before it": before,
    "after it": after,
    "hidden by a style sheet": hidden_by_style,
    "in white on white": white_on_white,
}


def _as_page(spam: Item, hidden: str) -> Item:
    return _rewritten(spam, "text/html", f"<html><body>{hidden}<p>{html.escape(plain_text(spam))}</p></body></html>")


def _rewritten(spam: Item, content_type: str, body: str) -> Item:
    """The other headers stay byte for byte, which they would not if `email` wrote them."""
    head, _, _ = spam.content.replace(b"\r\n", b"\n").partition(b"\n\n")
    headers = re.split(rb"\n(?![ \t])", head)
    kept = [header for header in headers if not header.lower().startswith(HEADERS_OF_THE_OLD_BODY)]
    rest = f"Content-Type: {content_type}; charset=utf-8\n\n{body}\n\n"
    return Item(spam.label, b"\n".join([*kept, rest.encode()]))
