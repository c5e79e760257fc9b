from contextlib import closing

import numpy as np

from nbdesk.store import ledger
from nbdesk.store.database import advance, open_workspace
from nbdesk.store.ledger import PAGE, Ledger


def test_a_refreshed_ledger_follows_writes_across_pages_and_leaves_earlier_ones_alone(tmp_path):
    random, expected, kept = np.random.default_rng(1), np.full(1, -1, np.int16), []
    found = Ledger()
    with closing(open_workspace(tmp_path)) as database:
        for growth in (5, PAGE - 6, 0, 1, 2 * PAGE, 0):
            expected = np.concatenate([expected, np.full(growth, -1, np.int16)])
            ids = np.unique([len(expected) - 1, *random.integers(1, len(expected), 3)])
            expected[ids] = random.integers(0, 9, len(ids))
            with database.writing() as db:
                advance(db, "revision")
                advance(db, "messages", growth)
                ledger.write(db, "label", ids, expected[ids])
                kept.append((found := found.refreshed(db), expected))
    for earlier, labels in kept:
        np.testing.assert_array_equal(earlier.label, labels)
        assert len(earlier.date) == len(labels)
