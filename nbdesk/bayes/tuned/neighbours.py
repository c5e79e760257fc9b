"""Which messages are most alike, and scores smoothed over them."""

from dataclasses import dataclass

import numpy as np

from nbdesk.arrays import Floats, Indices, Mask, Singles, ranges, run_sums, starts_of
from nbdesk.task import Task

NEIGHBOURS = 10
MOST_MEETINGS = 15_000_000  # of two messages in a term. The commonest terms cost most and tell least, so they go.
COMPARED_AT_ONCE = 32  # keeps the table of likenesses within the processor's cache
NEIGHBOURS_SAY = 0.95  # against a message's own score
SMOOTHING_STEPS = 25
_TINY = 1e-9  # spares a division by 0


@dataclass(frozen=True)
class Neighbours:
    """Links between messages, which are numbered from 0. Each has its nearest, and those whose nearest it is among."""

    link_counts: Indices  # by message
    others: Indices  # by link, message after message
    shares: Singles  # of a message's links, which add up to 1

    @staticmethod
    def among(terms: Indices, values: Singles, lengths: Indices, task: Task) -> "Neighbours":
        """By the cosine of the messages' terms, which lie end to end. Rare terms weigh more."""
        count = len(lengths)
        rows, holders = np.repeat(np.arange(count), lengths), np.bincount(terms)
        is_kept = (holders <= _most_holders(holders)).take(terms)
        rows, terms = rows[is_kept], terms[is_kept]
        values = values[is_kept] * np.sqrt(np.log((count + 1) / holders.take(terms))).astype(np.float32)
        values /= np.sqrt(np.bincount(rows, values**2) + _TINY).take(rows)
        nearest, likeness = _nearest(rows, terms, values, count, task)

        is_link = likeness > 0
        starts, ends, likeness = np.nonzero(is_link)[0], nearest[is_link], likeness[is_link]
        owners = np.concatenate([starts, ends])
        order = np.argsort(owners, kind="stable")
        link_counts, shares = np.bincount(owners, minlength=count), np.tile(likeness, 2)[order]
        shares /= np.repeat(run_sums(shares, link_counts, np.float32), link_counts)
        return Neighbours(link_counts, np.concatenate([ends, starts])[order], shares)

    def smoothed(self, scores: Floats, is_fixed: Mask) -> Floats:
        """Each message's scores, drawn toward those of its neighbours, and of theirs in turn (label spreading)."""
        says = np.where(is_fixed | (self.link_counts == 0), 0, NEIGHBOURS_SAY)
        columns = []
        for own in scores.T:
            column = own
            for _ in range(SMOOTHING_STEPS):
                around = run_sums(self.shares * column.take(self.others), self.link_counts, np.float64)
                column = (1 - says) * own + says * around
            columns.append(column)
        return np.stack(columns, axis=1)


def _most_holders(holders: Indices) -> int:
    """The most messages that may hold a term, if all such terms are to make no more than MOST_MEETINGS."""
    terms_by_holders = np.bincount(holders, minlength=1)
    meetings = np.cumsum(terms_by_holders * np.arange(len(terms_by_holders)) ** 2)
    return int(np.searchsorted(meetings, MOST_MEETINGS, "right")) - 1


def _nearest(rows: Indices, terms: Indices, values: Singles, count: int, task: Task) -> tuple[Indices, Singles]:
    """For each message, the nearest others and their likeness. Only messages that share a term are compared."""
    by_term = np.argsort(terms)
    holder_rows, holder_values = rows.take(by_term), values.take(by_term)
    holders = np.bincount(terms)
    first_holders, wanted = starts_of(holders), min(NEIGHBOURS, count)
    nearest, likeness = np.empty((count, wanted), np.intp), np.empty((count, wanted), np.float32)
    for first in range(0, count, COMPARED_AT_ONCE):
        task.report("Comparing messages", first / count)
        batch = np.arange(first, min(first + COMPARED_AT_ONCE, count))
        own = slice(np.searchsorted(rows, first), np.searchsorted(rows, batch[-1], "right"))
        meetings = holders.take(terms[own])
        met = ranges(first_holders.take(terms[own]), meetings)
        cells = np.repeat((rows[own] - first) * count, meetings) + holder_rows.take(met)
        products = np.repeat(values[own], meetings) * holder_values.take(met)
        table = np.bincount(cells, products, len(batch) * count).reshape(len(batch), count)
        table[batch - first, batch] = 0
        nearest[batch] = np.argpartition(-table, wanted - 1, axis=1)[:, :wanted]
        likeness[batch] = np.take_along_axis(table, nearest[batch], axis=1)
    return nearest, likeness
