"""Spam that hides among good text: finding the passage of a long message that is most like spam."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Floats, Indices, Mask, ranges, starts_of
from nbdesk.bayes.model import Scores, spam_leads
from nbdesk.bayes.tuned.tuned_model import KnownWords, Tuned
from nbdesk.text.block import Block
from nbdesk.text.keys import Field

STRIDE = 40  # tokens from the start of one passage to that of the next
STRIDES_A_PASSAGE = 2
SHORTEST_SEARCHED = 200  # tokens; a shorter text cannot bury a passage


def scores_with_passages(model: Tuned, block: Block, is_spam: Mask) -> Scores:
    """The scores and, for long messages that seem good, their `passage_leads`. `is_spam` goes by class."""
    known = model.known_words(block)
    scores = model.scores(block, known=known)
    if is_spam.all() or not is_spam.any():
        return scores
    seems_good = spam_leads(scores.values, is_spam) <= 0
    return replace(scores, passage_leads=_passage_leads(model, block, known, seems_good, is_spam))


def _passage_leads(model: Tuned, block: Block, known: KnownWords, is_searched: Mask, is_spam: Mask) -> Floats:
    """By message: how far spam would lead if its most spam-like passage were all of its text. -inf if not searched.

    Passages are compared by their single words, which is quick. Only one that leans to spam is scored in full.
    """
    found = np.full(len(block), -np.inf)
    lengths = block.lengths[Field.BODY]
    rows = np.flatnonzero(is_searched & (lengths >= SHORTEST_SEARCHED))
    if not len(rows) or not known.is_term.any():
        return found
    by_word = np.where(known.is_term, spam_leads(model.weights.take(known.places, axis=0), is_spam), 0)
    offsets, sums = _best_passages(by_word, block.tokens, starts_of(lengths)[rows], lengths[rows])
    rows, offsets = rows[sums > 0], offsets[sums > 0]
    if len(rows):
        passages = block.with_bodies_cut(rows, offsets, STRIDES_A_PASSAGE * STRIDE)
        found[rows] = spam_leads(model.scores(passages, known=known).values, is_spam)
    return found


def _best_passages(by_word: Floats, tokens: NDArray[Any], starts: Indices, lengths: Indices) -> tuple[Indices, Floats]:
    """For each text, where its passage of the highest sum starts, and that sum."""
    running = np.concatenate([[0], np.cumsum(by_word.take(tokens.take(ranges(starts, lengths))))])
    width = STRIDES_A_PASSAGE * STRIDE
    counts = (lengths - width + STRIDE - 1) // STRIDE + 1  # the last passage ends with the text
    offsets = np.minimum(STRIDE * ranges(np.zeros_like(counts), counts), np.repeat(lengths - width, counts))
    firsts = offsets + np.repeat(starts_of(lengths), counts)
    sums = running[firsts + width] - running[firsts]
    best = np.lexsort((-sums, np.repeat(np.arange(len(counts)), counts)))[starts_of(counts)]
    return offsets[best], sums[best]
