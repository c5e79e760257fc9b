"""Which tokens the count models read, and as what."""

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Mask
from nbdesk.bayes.matrix import Terms
from nbdesk.bayes.model import Use
from nbdesk.bayes.options import Options
from nbdesk.text.block import Block, Shape
from nbdesk.text.keys import CIRCUMSTANCES, Field, Keys, hashes, in_field, look_up, paired
from nbdesk.text.language import stemmer, stopword_keys
from nbdesk.text.spelling import folded


def ignored_keys(options: Options) -> Keys:
    return np.sort(hashes(folded(options.ignored)))


def is_ignored(block: Block, options: Options) -> Mask:
    """By word of the block."""
    return look_up(ignored_keys(options), block.words.keys)[1]


def uses(block: Block, options: Options) -> NDArray[np.uint8]:
    """What becomes of each token, before it is looked up."""
    by_field = np.zeros((len(Field), len(block.words.keys)), np.uint8)
    if options.stopwords:
        stopwords = stopword_keys(options.languages, options.added_stopwords, options.removed_stopwords)
        by_field[: Field.SENDER, look_up(stopwords, block.words.keys)[1]] = Use.STOPWORD
    by_field[:, is_ignored(block, options)] = Use.IGNORED
    by_field[: Field.SENDER, block.words.shapes == Shape.SYMBOL] = Use.UNUSED
    by_field[list(CIRCUMSTANCES)] = Use.UNUSED
    parts = np.split(block.tokens, np.cumsum(block.lengths.sum(axis=1))[:-1])
    found = np.concatenate([row.take(tokens) for row, tokens in zip(by_field, parts, strict=True)])
    if len(block.values):
        found[block.values <= 0] = Use.UNUSED
    return found


def token_keys(block: Block, options: Options) -> Keys:
    if not options.stemming:
        return block.keys
    stems = hashes(list(map(stemmer(options.stemming), folded(block.words.written))))
    return np.where(block.fields < Field.SENDER, in_field(stems.take(block.tokens), block.fields), block.keys)


def terms(block: Block, options: Options) -> Terms:
    read = np.flatnonzero(uses(block, options) == Use.COUNTED)
    keys = token_keys(block, options).take(read)
    singles = Terms(keys, read, read)
    if not options.pairs:
        return singles
    fields, rows = block.fields.take(read), block.rows.take(read)
    first = np.flatnonzero((fields[1:] == fields[:-1]) & (rows[1:] == rows[:-1]) & (fields[1:] < Field.SENDER))
    return Terms.join(singles, Terms(paired(keys[first], keys[first + 1]), read[first], read[first + 1]))
