"""Searching for signs such as € and $$$, which the search index leaves out."""

import re
import unicodedata

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.store import messages
from nbdesk.store.database import Database
from nbdesk.store.messages import Texts
from nbdesk.store.search import searched_texts
from nbdesk.task import Task
from nbdesk.text.spelling import with_folded_words

MESSAGES_AT_ONCE = 1000

# Accents on letters. The stroke of ≠ is a combining character too, and must stay.
_ACCENTS = re.compile(r"(?<=\w)[\u0300-\u036f]+")


def has_word(text: str) -> bool:
    return any(character.isalnum() for character in text)


def has_sign(text: str) -> bool:
    """Currency and mathematical signs, emoji and the like. Punctuation only separates words."""
    return any(unicodedata.category(character).startswith("S") or character in "%#" for character in text)


def holding(database: Database, candidates: Indices, text: str, column: str | None, task: Task) -> Indices:
    """Of these messages, those that hold the text as it is written, but for case, accents and spacing."""
    wanted = _comparable(text)
    found = []
    for start in range(0, len(candidates), MESSAGES_AT_ONCE):
        task.report("Searching", start / len(candidates))
        with database.reading() as db:
            stored = messages.read_texts(db, candidates[start : start + MESSAGES_AT_ONCE])
        found += [id_ for id_, message in stored.items() if _holds(message, wanted, column)]
    return np.array(found, np.intp)


def _holds(message: Texts, wanted: str, column: str | None) -> bool:
    texts = searched_texts(message)
    searched = [texts[column]] if column else texts.values()
    return any(wanted in _comparable(text) for text in searched)


def _comparable(text: str) -> str:
    text = " ".join(with_folded_words(text).casefold().split())
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))
