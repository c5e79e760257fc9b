"""What every model is trained on, and what it answers."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Floats, Indices, Mask, Singles
from nbdesk.text.block import Block, Corpus
from nbdesk.text.keys import Keys

Labels = NDArray[np.int16]

NO_LABEL = -1


def padded(labels: Labels, size: int) -> Labels:
    """These labels, and none for the further messages."""
    return np.pad(labels, (0, size - len(labels)), constant_values=NO_LABEL)


@dataclass(frozen=True)
class Examples:
    """Messages and their labels. Every array is indexed by message id."""

    corpus: Corpus
    labels: Labels  # class numbers below 1024, or NO_LABEL
    fingerprints: Keys  # a hash of each message's content: an order that owes nothing to the order of import
    dates: NDArray[np.int64]  # 0 where unknown
    by_user: Mask | None = None  # which labels the user gave, as against a folder or a column
    may_pair_words: bool = True  # False for a model that will be shared: pairs can be chained into sentences
    weights: Singles | None = None  # how much each label counts for the tuned model, where not all count 1
    is_hard: Mask | None = None  # which messages were put forward for being hard, so that they are not typical
    spam_classes: tuple[int, ...] = ()

    @cached_property
    def ids(self) -> Indices:
        """The labelled messages."""
        return np.flatnonzero(self.labels != NO_LABEL)

    @cached_property
    def classes(self) -> Indices:
        return np.flatnonzero(np.bincount(self.labels[self.ids]))

    @cached_property
    def is_spam(self) -> Mask:
        """By place in `classes`."""
        return np.isin(self.classes, self.spam_classes)

    @cached_property
    def good_and_spam(self) -> tuple[int, int]:
        """How many labels there are of each."""
        spam = int(np.count_nonzero(np.isin(self.labels[self.ids], self.spam_classes)))
        return len(self.ids) - spam, spam

    def only(self, ids: Indices) -> "Examples":
        """The same messages, with all labels but these withheld."""
        labels = np.full_like(self.labels, NO_LABEL)
        labels[ids] = self.labels[ids]
        return replace(self, labels=labels)


@dataclass(frozen=True)
class Scores:
    values: Floats  # by message and class
    known: Floats  # how many distinct tokens of each message the model knows
    # Only the tuned model gives these, for its guards.
    words: Floats | None = None  # in the body and the subject
    known_words: Floats | None = None
    passage_leads: Floats | None = None  # of spam, in the passage that is most like it


def leads(scores: Floats) -> Floats:
    """By message: how far the best class is ahead of the next."""
    ranked = np.sort(scores, axis=1)
    return ranked[:, -1] - ranked[:, -2]


def spam_leads(scores: NDArray[Any], is_spam: Mask) -> Floats:
    """By row: how far the best spam class is ahead of the best other class."""
    by_class = scores.T
    return np.asarray(by_class[is_spam].max(axis=0) - by_class[~is_spam].max(axis=0), np.float64)


class Use(IntEnum):
    """What a model made of a token."""

    COUNTED = 0
    UNKNOWN = 1
    STOPWORD = 2
    IGNORED = 3  # at the user's wish
    UNUSED = 4  # of a kind that this model does not read


@dataclass(frozen=True)
class Breakdown:
    """A message's scores, taken apart: prior + absent + the sum of by_token."""

    prior: Floats
    by_token: Floats  # by token of the block, and class
    uses: NDArray[np.uint8]
    absent: Floats | None = None


class Model(Protocol):
    @property
    def classes(self) -> Indices:
        """The class numbers, ascending, that the columns of scores stand for."""

    def scores(self, block: Block) -> Scores: ...

    def breakdown(self, block: Block) -> Breakdown:
        """For a block of several messages, only `by_token` has a meaning."""

    def pulls(self, block: Block, favoured: Indices, rivals: Indices) -> Floats:
        """By token: how much more it gives to one class than to another. Both are columns, by message.

        That is the difference of two columns of `breakdown`, without the work for all the other classes.
        """

    def parts(self, block: Block, tokens: Indices) -> list[tuple[str, Floats]]:
        """What these tokens of one message contribute, by the way in which they do; nothing if there is one way."""


def score_all(model: Model, corpus: Corpus, ids: Indices) -> Scores:
    parts = [model.scores(block) for _, block in corpus(ids)]
    values = [np.empty((0, len(model.classes))), *(part.values for part in parts)]
    return Scores(np.concatenate(values), np.concatenate([np.empty(0), *(part.known for part in parts)]))
