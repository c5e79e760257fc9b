"""Which words mean something to a reader, and the phrases in which the strongest of them stand."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from nbdesk.arrays import Floats, Mask
from nbdesk.text.block import Block
from nbdesk.text.evidence import PROSE
from nbdesk.text.keys import Field, Keys, look_up
from nbdesk.text.language import stopword_keys, stopword_languages
from nbdesk.workspace.explain.contribution import Contribution, Topic
from nbdesk.workspace.sanitise import one_line

if TYPE_CHECKING:
    from nbdesk.workspace.explain.explanation import Explanation

MOST_PHRASES = 3
MOST_WORDS = 4  # in a phrase
MOST_WORDS_TRIED = 12  # the strongest, as the heart of a phrase
MOST_PLACES_TRIED = 3  # of each
LONGEST_PHRASE = 28  # characters
FEWEST_LETTERS = 3
FIRST_SYLLABLE_SIGN = "\u2e80"  # From here on come Chinese, Japanese and Korean, where one character can be a word.
LEAST_SHARE_OF_HEART = 0.2  # of the strongest word's pull, for a neighbour to join its phrase
USUAL_STOPWORD_SHARE = 0.25  # With so many of its tokens on the chosen lists, a text is in one of their languages.

# A quotation that runs across one of these, such as "contacts if swift", joins the halves of two thoughts.
_CLAUSE_WORDS = frozenset(
    ["because", "but", "can", "could", "he", "i", "if", "she", "should", "that", "they", "we", "when", "which", "while",
     "who", "will", "would"]
)  # fmt: skip
_WITHIN_PHRASE = re.compile(r"[ \xa0_'’-]?")
_TOUCHES_AN_ADDRESS = re.compile(r"\w[@./=]|[@./=]\w")


@dataclass(frozen=True)
class Phrase:
    text: str  # as it stands in the message
    rows: frozenset[int]  # of its telling words
    pull: float


def filler_rows(block: Block, rows: list[Contribution], tokens: list[list[int]], languages: tuple[str, ...]) -> Mask:
    """Which rows are stopwords, single letters, numbers or punctuation. They may count, but they explain nothing."""
    is_stopword = _stopwords(block, languages)[block.tokens[[places[0] for places in tokens]]].tolist()
    return np.array(
        [
            row.group in (Topic.WORDING, Topic.HIDDEN) and (is_common or not _is_word(row.token))
            for row, is_common in zip(rows, is_stopword, strict=True)
        ],
        bool,
    )


def _is_word(token: str) -> bool:
    if token.isascii():
        return len(token) >= FEWEST_LETTERS and token.replace("'", "").isalpha()
    return token[0].isalpha() and (len(token) >= FEWEST_LETTERS or token[0] >= FIRST_SYLLABLE_SIGN)


def _stopwords(block: Block, languages: tuple[str, ...]) -> Mask:
    """By word of the block. Mail comes in any language, so the one that fits the text best is added."""
    keys = block.words.keys
    text = block.tokens[: block.lengths[: Field.HIDDEN].sum()]
    counts = np.bincount(text, minlength=len(keys))
    is_stopword = look_up(stopword_keys(("english", *languages)), keys)[1]
    if counts[is_stopword].sum() >= USUAL_STOPWORD_SHARE * len(text):
        return is_stopword
    all_keys, is_in_language = _all_stopwords()
    places, is_in_any = look_up(all_keys, keys)
    in_each = is_in_language[places] & is_in_any[:, None]
    return np.asarray(is_stopword | in_each[:, (counts @ in_each).argmax()])


@cache
def _all_stopwords() -> tuple[Keys, Mask]:
    """Those of every language, and by key and language, which are whose."""
    of_each = [stopword_keys((language,)) for language in stopword_languages()]
    keys = np.unique(np.concatenate(of_each))
    return keys, np.stack([look_up(some, keys)[1] for some in of_each], axis=1)


def best_phrases(explanation: Explanation, pulls: Floats) -> list[Phrase]:
    """The visible phrases whose words have the highest `pulls`. No word is quoted twice."""
    is_wording = np.array([row.group == Topic.WORDING for row in explanation.rows], bool)
    candidates = np.flatnonzero(is_wording & ~explanation.is_filler & (pulls > 0))
    hearts = candidates[np.argsort(-pulls[candidates], kind="stable")][:MOST_WORDS_TRIED]
    found = []
    for row in hearts.tolist():
        for place in np.flatnonzero(explanation.marked_rows == row)[:MOST_PLACES_TRIED].tolist():
            found += _phrases_around(explanation, place, pulls)
    chosen: list[Phrase] = []
    quoted_words: set[str] = set()
    for phrase in sorted(found, key=lambda phrase: -phrase.pull):
        words = {explanation.rows[row].token for row in phrase.rows}
        if len(chosen) < MOST_PHRASES and quoted_words.isdisjoint(words):
            chosen.append(phrase)
            quoted_words |= words
    return chosen


def _phrases_around(explanation: Explanation, place: int, pulls: Floats) -> list[Phrase]:
    """Each run of words around a mark that begins and ends with a telling word, and holds no weak one."""
    marks, is_filler = explanation.marks, explanation.is_filler
    text = PROSE[marks[place].part](explanation.message)

    def reach(step: int) -> list[int]:
        ends = [place]
        for other in range(place + step, place + step * MOST_WORDS, step):
            if not 0 <= other < len(marks) or marks[other].part != marks[place].part:
                break
            mark, row = marks[other], explanation.rows[marks[other].row]
            left, right = sorted((other, other - step))
            is_joined = _WITHIN_PHRASE.fullmatch(text, marks[left].end, marks[right].start)
            if not (is_joined and row.group == Topic.WORDING and row.token[:1].isalnum()):
                break
            if row.token in _CLAUSE_WORDS:
                break
            if not is_filler[mark.row]:
                if pulls[mark.row] < LEAST_SHARE_OF_HEART * pulls[marks[place].row]:
                    break
                ends.append(other)
        return ends

    phrases, lasts = [], reach(+1)
    for first in reach(-1):
        for last in lasts:
            start, end = marks[first].start, marks[last].end
            if last - first < MOST_WORDS and end - start <= LONGEST_PHRASE and not _is_in_address(text, start, end):
                rows = frozenset(mark.row for mark in marks[first : last + 1] if not is_filler[mark.row])
                phrases.append(Phrase(one_line(text[start:end]), rows, sum(float(pulls[row]) for row in rows)))
    return phrases


def _is_in_address(text: str, start: int, end: int) -> bool:
    """Such as the "com" of an address, which nobody reads as a word."""
    before, after = text[max(start - 2, 0) : start], text[end : end + 2]
    return bool(_TOUCHES_AN_ADDRESS.fullmatch(before) or _TOUCHES_AN_ADDRESS.fullmatch(after))
