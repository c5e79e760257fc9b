"""The block of some rows of numbers. It is what the tokenizer makes of them, without a step for each cell."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

import numpy as np

from nbdesk.mail.message import Message
from nbdesk.mail.number_row import PLACE_TYPE, VALUE_TYPE, ColumnList, NumberRow
from nbdesk.text.block import Block
from nbdesk.text.keys import Field
from nbdesk.text.nltk_tokenizers import tokenize_with


def block_of_numbers(tokenizer: str, rows: Sequence[NumberRow]) -> Block:
    by_table = groupby(rows, attrgetter("columns"))
    blocks = [_of_one_table(_row_of_zeros(tokenizer, columns), list(some)) for columns, some in by_table]
    return blocks[0] if len(blocks) == 1 else Block.join(blocks)


@lru_cache(maxsize=1)
def _row_of_zeros(tokenizer: str, columns: ColumnList) -> Block:
    return tokenize_with(tokenizer, [Message(numbers=dict.fromkeys(columns.names, 0.0))])


def _of_one_table(zeros: Block, rows: list[NumberRow]) -> Block:
    places = np.frombuffer(b"".join([row.places for row in rows]), PLACE_TYPE)
    values = np.frombuffer(b"".join([row.values for row in rows]), VALUE_TYPE)
    table = np.zeros((len(rows), len(zeros.tokens)))
    table[np.repeat(np.arange(len(rows)), [len(row.places) // places.itemsize for row in rows]), places] = values
    tokens, lengths = np.tile(zeros.tokens, len(rows)), np.tile(zeros.lengths, len(rows))
    if not np.isnan(values).any():
        return Block(zeros.words, tokens, lengths, table.ravel())
    is_present = ~np.isnan(table)
    lengths[Field.COLUMN] = is_present.sum(axis=1)
    return Block.of(zeros.words, tokens[is_present.ravel()], lengths, table[is_present])
