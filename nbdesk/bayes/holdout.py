"""Which labelled messages to hold out, so that their scores are like those of mail that is yet to come."""

import numpy as np

from nbdesk.arrays import Indices, divided_up, starts_of
from nbdesk.bayes.model import Examples
from nbdesk.bayes.sampling import ranks_in_class
from nbdesk.task import Task
from nbdesk.text.block import Block
from nbdesk.text.keys import Field, Keys, combined
from nbdesk.text.string_array import mixed

FOLDS = 5
ENOUGH_HELD_OUT = 500
MOST_HELD_OUT = 2000


def folds(examples: Examples, task: Task) -> list[Indices]:
    """The ids of the newest part of each class and, while those are few, of the parts before it.

    Undated messages stand next to their near-duplicates. A class's only message is never held out.
    """
    ids = examples.ids
    kin, undated = np.zeros(len(examples.labels), np.uint64), ids[examples.dates[ids] == 0]
    for inside, block in examples.corpus(undated):
        task.check()
        kin[inside] = _kin(block)
    ids = ids[np.lexsort((examples.fingerprints[ids], kin[ids], -examples.dates[ids]))]
    ranks, sizes = ranks_in_class(examples.labels[ids])
    count = max(FOLDS, divided_up(len(ids), MOST_HELD_OUT))
    parts = np.where(sizes > 1, (2 * ranks + 1) * count // (2 * sizes), -1)
    wanted = min(FOLDS, divided_up(ENOUGH_HELD_OUT * count, len(ids)))
    return [np.sort(ids[parts == part]) for part in range(wanted) if part in parts]


def _kin(block: Block) -> Keys:
    """A hash that near-duplicates are likely to share: that of the least of the body's runs of three tokens."""
    lengths = block.lengths[Field.BODY]
    keys = block.words.keys.take(block.tokens[: lengths.sum()])
    triples = combined(keys[:-2] ^ (keys[1:-1] >> np.uint64(1)), keys[2:])
    long = np.flatnonzero(lengths >= 3)
    bounds = np.stack([starts_of(lengths)[long], np.cumsum(lengths)[long] - 2], axis=1).ravel()
    found = np.zeros(len(block), np.uint64)
    found[long] = np.minimum.reduceat(np.append(triples, np.uint64(0)), bounds)[::2]
    return np.where(lengths >= 3, mixed(found), np.uint64(2**63))
