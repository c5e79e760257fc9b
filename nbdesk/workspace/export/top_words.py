"""The words that most favour each message's predicted class over the runner-up."""

from functools import partial

import numpy as np

from nbdesk.arrays import Indices, ranges, runs, starts_of
from nbdesk.bayes.model import Model
from nbdesk.task import Task
from nbdesk.text.block import Block, Shape
from nbdesk.text.keys import SLOT_BITS, Field
from nbdesk.text.spelling import folded
from nbdesk.threads import in_parallel
from nbdesk.workspace.models.classifier import Guesses
from nbdesk.workspace.snapshot import Snapshot

TOP_WORDS = 5

# By field. Tokens of the others mean nothing without an explanation.
_IS_SEEN = np.isin(list(Field), (Field.BODY, Field.SUBJECT, Field.HIDDEN, Field.SENDER, Field.LINK, Field.COLUMN))


def top_words(snapshot: Snapshot, ids: Indices, task: Task) -> list[str]:
    """By id: the words, parted by commas. It is empty for other messages than these, and for those with no guess."""
    found = [""] * len(snapshot.state.labels)
    if not snapshot.classifier.trained:
        return found
    model, guesses = snapshot.classifier.trained.model, snapshot.guesses
    ids = ids[np.isin(guesses.predicted[ids], model.classes) & np.isin(guesses.runner_up[ids], model.classes)]
    blocks = ((some, (block, guesses.take(some))) for some, block in snapshot.state.corpus(ids))
    for some, texts in in_parallel(partial(_of_block, model), blocks):
        task.report("Finding the top words", float(np.searchsorted(ids, some[0]) / len(ids)))
        for id_, text in zip(some.tolist(), texts, strict=True):
            found[id_] = text
    return found


def _of_block(model: Model, guessed: tuple[Block, Guesses]) -> list[str]:
    block, guesses = guessed
    predicted, runner_up = np.searchsorted(model.classes, [guesses.predicted, guesses.runner_up])
    pulls = model.pulls(block, predicted, runner_up)
    is_word = (block.words.shapes != Shape.SYMBOL).take(block.tokens)
    places = np.flatnonzero((pulls != 0) & is_word & _IS_SEEN.take(block.fields))
    words = block.tokens.take(places).astype(np.intp)

    # A word's key leaves its low bits free for the row, so one number stands for a word in a message.
    cells = block.words.keys.take(words) | block.rows.take(places)
    order = np.argsort(cells)
    starts, repeats = runs(cells.take(order))
    cell_of = np.empty_like(order)
    cell_of[order] = np.repeat(np.arange(len(starts)), repeats)
    totals = np.bincount(cell_of, pulls.take(places))
    favouring = np.flatnonzero(totals > 0)
    firsts = order.take(starts.take(favouring))
    rows = (cells.take(firsts) & SLOT_BITS).astype(np.uint16)

    ranked = firsts.take(np.lexsort((-totals.take(favouring), rows)))  # by message, and the strongest first
    counts = np.bincount(rows, minlength=len(block))
    shown = np.minimum(counts, TOP_WORDS)
    spelled = folded(block.words.take(words[ranked[ranges(starts_of(counts), shown)]]).written)
    return [
        ", ".join(spelled[start : start + count])
        for start, count in zip(starts_of(shown).tolist(), shown.tolist(), strict=True)
    ]
