import math

import numpy as np
import pytest

from nbdesk.mail.message import Message
from nbdesk.mail.number_row import ColumnList, NumberRow
from nbdesk.text.nltk_tokenizers import STANDARD, tokenize_with
from nbdesk.text.number_block import block_of_numbers

FLOWERS, WORDS = ColumnList(("Petal width", "sepal", "www.example.org")), ColumnList(("free", "sepal"))
FULL = [NumberRow.of(Message("a"), FLOWERS, [2, 0], [1.5, -2]), NumberRow.of(Message("b"), FLOWERS, [], [])]
WITH_A_GAP = NumberRow.of(Message("c"), FLOWERS, [0, 1], [math.nan, 4])
OF_ANOTHER_TABLE = NumberRow.of(Message("d"), WORDS, [0], [3])


@pytest.mark.parametrize("rows", [FULL, [WITH_A_GAP], [*FULL, OF_ANOTHER_TABLE, WITH_A_GAP]])
def test_rows_of_numbers_give_the_block_that_their_messages_give(rows):
    found, expected = block_of_numbers(STANDARD, rows), tokenize_with(STANDARD, [row.as_message() for row in rows])
    for name in ("keys", "lengths", "values"):
        assert np.array_equal(getattr(found, name), getattr(expected, name))
    assert set(found.words.written) == set(expected.words.written)
