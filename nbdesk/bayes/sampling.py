"""Choosing messages by their content, so that the order of import has no say."""

from collections.abc import Iterator

import numpy as np

from nbdesk.arrays import Indices, starts_of
from nbdesk.bayes.model import Examples, Labels
from nbdesk.task import Task
from nbdesk.text.block import MOST_ROWS, Block, Corpus, corpus_of
from nbdesk.text.keys import Field, Keys
from nbdesk.text.string_array import GOLDEN_RATIO, mixed


def scrambled(hashes: Keys, seed: int = 0) -> Keys:
    """Other hashes, in an order that looks unrelated for each seed."""
    return mixed(hashes + np.uint64((seed + 1) * int(GOLDEN_RATIO) % 2**64))


def ranks_in_class(labels: Labels) -> tuple[Indices, Indices]:
    """For each label, how many of its class come before it, and how many there are in all."""
    sizes, ranks = np.bincount(labels), np.empty(len(labels), np.intp)
    ranks[np.argsort(labels, kind="stable")] = np.arange(len(labels)) - np.repeat(starts_of(sizes), sizes)
    return ranks, sizes[labels]


def stratified(examples: Examples, most: int, seed: int = 0) -> Indices:
    """At most so many labelled messages: one of each class, then in proportion. Smaller samples lie within larger."""
    ids = examples.ids
    if len(ids) <= most:
        return ids
    lots = scrambled(examples.fingerprints[ids], seed)
    order = np.lexsort((lots, examples.labels[ids]))
    ranks, sizes = ranks_in_class(examples.labels[ids[order]])
    turns = ranks / sizes
    return np.sort(ids[order[np.lexsort((lots[order], turns))[:most]]])


def read(corpus: Corpus, ids: Indices, task: Task) -> list[Block]:
    """These messages in few blocks, however scattered they were."""
    blocks: list[Block] = []
    waiting: list[Block] = []
    for block in _reported(corpus, ids, task):
        if sum(map(len, waiting)) + len(block) > MOST_ROWS:
            blocks.append(_joined(waiting))
            waiting = []
        waiting.append(block)
    return [*blocks, _joined(waiting)] if waiting else blocks


def _reported(corpus: Corpus, ids: Indices, task: Task) -> Iterator[Block]:
    for inside, block in corpus(ids):
        task.report("Reading messages", float(np.searchsorted(ids, inside[0]) / len(ids)))
        yield block


def _joined(blocks: list[Block]) -> Block:
    return blocks[0] if len(blocks) == 1 else Block.join(blocks)


def at_hand(corpus: Corpus, ids: Indices, task: Task) -> Corpus:
    """These messages under their own ids, gathered from among all the others into a few blocks in memory."""
    gathered = corpus_of(read(corpus, ids, task))

    def select(wanted: Indices) -> Iterator[tuple[Indices, Block]]:
        return ((ids[rows], block) for rows, block in gathered(np.searchsorted(ids, wanted)))

    return select


def in_memory(examples: Examples, ids: Indices, task: Task) -> Examples:
    """These messages alone, numbered from 0, to be read many times."""
    return Examples(
        corpus_of(read(examples.corpus, ids, task)),
        examples.labels[ids],
        examples.fingerprints[ids],
        examples.dates[ids],
        weights=None if examples.weights is None else examples.weights[ids],
        is_hard=None if examples.is_hard is None else examples.is_hard[ids],
        spam_classes=examples.spam_classes,
    )


def labelled_bodies(examples: Examples, task: Task) -> Keys:
    return np.concatenate([bodies(block) for block in _reported(examples.corpus, examples.ids, task)])


def bodies(block: Block) -> Keys:
    """A hash that duplicates share: of each message's body tokens or, where it has none, of all that it has."""
    lengths = block.lengths[Field.BODY]
    counted = (lengths == 0).take(block.rows)
    counted[: lengths.sum()] = True
    hashes = scrambled(block.words.keys).take(block.tokens[counted])
    if len(block.values):
        hashes = scrambled(hashes ^ block.values.view(np.uint64))
    sums = np.zeros(len(block), np.uint64)
    np.add.at(sums, block.rows[counted], hashes)
    return sums
