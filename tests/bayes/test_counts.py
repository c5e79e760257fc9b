from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from nbdesk.bayes.counts import Counts, recount
from nbdesk.bayes.model import NO_LABEL
from nbdesk.bayes.options import Options
from nbdesk.task import Task
from tests.bayes.synthetic import block_of, examples_of, texts_about

TEXTS = [*texts_about([0, 1, 2] * 4, length=6), "", "the"]
CORPUS = examples_of(TEXTS, [0] * len(TEXTS), rows=4).corpus
NONE = np.empty(0, np.int16)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    st.lists(st.dictionaries(st.integers(0, len(TEXTS) - 1), st.sampled_from([NO_LABEL, 0, 1, 1023])), max_size=6),
    st.booleans(),
    st.sampled_from([0, 500_000]),
)
def test_any_sequence_of_recounts_equals_a_rebuild(steps, pairs, batch):
    options, counts, before = Options(pairs=pairs), Counts(), NONE
    for changes in steps:
        after = np.full(max([len(before), *(place + 1 for place in changes)]), NO_LABEL, np.int16)
        after[: len(before)] = before
        after[list(changes)] = list(changes.values())
        with patch("nbdesk.bayes.counts.FEWEST_CELLS_TO_MERGE", batch):
            counts, before = recount(counts, CORPUS, before, after, options, Task()), after
        rebuilt = recount(Counts(), CORPUS, NONE, after, options, Task())
        for name in ("cells", "occurrences", "holders", "messages"):
            assert_array_equal(getattr(counts, name), getattr(rebuilt, name))


def test_the_table_gives_occurrences_and_holders_by_class():
    examples = examples_of(["cash cash", "cash notes", "notes"], [2, 2, 9])
    counts = recount(Counts(), examples.corpus, NONE, examples.labels, Options(), Task())
    occurrences, holders = counts.table(block_of(["cash notes unheard"]).keys[:3])
    assert occurrences.tolist() == [[3, 0], [1, 1], [0, 0]]
    assert holders.tolist() == [[2, 0], [1, 1], [0, 0]]
    assert counts.vocabulary_size == 2
