"""What a message hides: letters in disguise, and text that cannot be seen."""

import re

from nbdesk.mail.message import Message
from nbdesk.text.disguises import INVISIBLE, is_disguised, ordinary, undisguised
from nbdesk.workspace.explain.deceit.firms import firm_spelt_with_digits
from nbdesk.workspace.explain.deceit.warning import excerpt
from nbdesk.workspace.wording import counted, quoted

CHARACTERS_SEARCHED = 20_000
FEWEST_DISGUISED_IN_TEXT = 3  # words; one or two may be a slip of the keyboard, or pasted
FEWEST_LETTERS = 3
MOST_WORDS_OF_PREVIEW = 60  # A newsletter hides a line or two, which the inbox shows beside the subject.

_WORD = re.compile(rf"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f{INVISIBLE}])*+")
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_MATHEMATICAL_WORD = re.compile("[\U0001d400-\U0001d7cb]{3,}")  # bold, italic and the like, as letters of their own
# A zero for "O" or a small "l" for "I", between capitals, and a capital "I" for "l" between small letters.
_SWAPPED_IN_ASCII = re.compile(r"\b(?:[A-Z]++[0l][A-Z]{2,}+(?:[0l][A-Z]++)*+)\b")


def disguised_letters(message: Message) -> str | None:
    places = {
        "The sender’s name": message.sender_name,
        "The sender’s address": message.sender_address,
        "The subject": message.subject,
    }
    for place, text in places.items():
        if words := _disguised_words(text):
            return _disguise_in(place, words[0])
    if styled := _MATHEMATICAL_WORD.search(f"{message.sender_name} {message.subject}"):
        return f"It spells {quoted(excerpt(ordinary(styled[0])))} in mathematical symbols that only look like letters."
    if swapped := _SWAPPED_IN_ASCII.search(message.sender_name):
        return f"The sender’s name spells {quoted(excerpt(swapped[0]))} with look-alike characters."
    text = message.text[:CHARACTERS_SEARCHED]
    if misspelt := firm_spelt_with_digits(f"{message.sender_name} {message.subject} {text}"):
        word, firm = misspelt
        return f"It spells {firm} as {quoted(word)}, with digits for letters, as spam does to get past filters."
    words = _disguised_words(text)
    return _disguise_in("The text", words[0]) if len(words) >= FEWEST_DISGUISED_IN_TEXT else None


def _disguised_words(text: str) -> list[str]:
    if text.isascii():
        return []
    return [word for word in dict.fromkeys(_WORD.findall(text)) if len(word) >= FEWEST_LETTERS and is_disguised(word)]


def _disguise_in(place: str, word: str) -> str:
    meant = quoted(excerpt(undisguised(word)))
    if _INVISIBLE.search(word):
        return f"{place} has invisible characters inside {meant}, as spam does to get past filters."
    return f"{place} spells {meant} with look-alike letters from another alphabet."


def much_hidden_text(message: Message) -> str | None:
    """A page made for both phones and desktops hides a second copy of its text, so only other words count."""
    if not message.hidden_text:
        return None
    hidden = _WORD.findall(message.hidden_text[:CHARACTERS_SEARCHED].lower())
    visible = set(_WORD.findall(message.text[:CHARACTERS_SEARCHED].lower()))
    unseen = {word for word in hidden if word not in visible}
    if len(unseen) <= MOST_WORDS_OF_PREVIEW:
        return None
    amount = counted(len(message.hidden_text.split()), "word")
    return f"It hides {amount} from you that a filter still reads. Spam does that to pass for good mail."
