"""The textbook models on their own, used as scikit-learn's are."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nbdesk.arrays import Floats
from nbdesk.bayes import training
from nbdesk.bayes.calibration import softmax
from nbdesk.bayes.counts import Counts, recount
from nbdesk.bayes.model import Examples, Labels, Model, score_all
from nbdesk.bayes.model_kinds import KINDS
from nbdesk.bayes.options import Options, check
from nbdesk.errors import NbdeskError
from nbdesk.mail.message import Message
from nbdesk.task import Task
from nbdesk.text.block import MOST_ROWS, Block, corpus_of
from nbdesk.text.keys import SLOTS
from nbdesk.text.nltk_tokenizers import STANDARD, tokenize_with

Samples = Iterable[str] | ArrayLike


@dataclass(frozen=True)
class _Taught:
    """All that an estimator has been taught. Tokens are kept, because TF-IDF and variances need them again."""

    name: str
    options: Options
    width: int | None  # of the rows of numbers; None for texts
    blocks: tuple[Block, ...] = ()
    labels: Labels = field(default_factory=lambda: np.empty(0, np.int16))
    numbers: dict[Hashable, int] = field(default_factory=dict)  # of the classes, as first seen
    counts: Counts = field(default_factory=Counts)

    def plus(self, new_blocks: list[Block], new_labels: list[Hashable]) -> "_Taught":
        numbers = {label: number for number, label in enumerate(dict.fromkeys([*self.numbers, *new_labels]))}
        if len(numbers) > SLOTS:
            raise NbdeskError(f"y holds {len(numbers):,} classes, and at most {SLOTS:,} are possible.")
        blocks, counts = (*self.blocks, *new_blocks), self.counts
        added = np.array([numbers[label] for label in new_labels], np.int16)
        if KINDS[self.name].is_counted:
            counts = recount(counts, corpus_of(new_blocks), added[:0], added, self.options, Task())
        return _Taught(self.name, self.options, self.width, blocks, np.append(self.labels, added), numbers, counts)

    @cached_property
    def model(self) -> Model:
        unknown = np.zeros(len(self.labels), np.int64)
        examples = Examples(corpus_of(self.blocks), self.labels, unknown.astype(np.uint64), unknown)
        return training.fit(self.name, examples, self.options, Task(), self.counts)

    @cached_property
    def classes(self) -> NDArray[Any]:
        labels: list[Any] = list(self.numbers)
        with suppress(TypeError):  # Labels with no order stay as first seen.
            labels = sorted(labels)
        if len(set(map(type, labels))) == 1 and np.isscalar(labels[0]):
            return np.array(labels)
        return np.fromiter(labels, object)


class _Estimator:
    """`X` is a list of texts, or a 2-D array in which NaN is a missing value. `y` holds any hashable labels.

    Keywords are those of `Options`. A word or column that is 0 in all the training data is not in the vocabulary.
    """

    _name: ClassVar[str]

    def __init__(self, alpha: float = 1.0, **options: Any) -> None:
        self.options = Options(alpha, **options)
        self._taught: _Taught | None = None
        check(self.options)

    def fit(self, X: Samples, y: Iterable[Hashable]) -> Self:
        """Learn from these samples alone."""
        return self._learn(None, X, y)

    def partial_fit(self, X: Samples, y: Iterable[Hashable], classes: object = None) -> Self:
        """Learn from these samples too. New classes may come at any time, so `classes` is not needed."""
        return self._learn(self._taught, X, y)

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels that columns stand for: sorted, where they have an order."""
        return self._fitted().classes

    def predict_joint_log_proba(self, X: Samples) -> Floats:
        """The scores, by sample and class."""
        taught = self._fitted()
        blocks, _ = self._read(X, taught)
        scores = score_all(taught.model, corpus_of(blocks), np.arange(sum(map(len, blocks))))
        return scores.values[:, [taught.numbers[label] for label in taught.classes]]

    def predict_proba(self, X: Samples) -> Floats:
        """The textbook's probabilities, which are not calibrated."""
        return softmax(self.predict_joint_log_proba(X))

    def predict(self, X: Samples) -> NDArray[Any]:
        return np.asarray(self.classes_[self.predict_joint_log_proba(X).argmax(axis=1)])

    def _fitted(self) -> _Taught:
        if self._taught is None:
            raise NbdeskError(f"This {type(self).__name__} has learned nothing yet: call fit first.")
        return self._taught

    def _learn(self, taught: _Taught | None, X: Samples, y: Iterable[Hashable]) -> Self:
        blocks, width = self._read(X, taught)
        labels, count = list(y), sum(map(len, blocks))
        if len(labels) != count or not count:
            raise NbdeskError(f"X has {count} samples and y has {len(labels)} labels: give one or more, in pairs.")
        if not all(isinstance(label, Hashable) and label == label for label in labels):
            raise NbdeskError("y must hold one label for each sample, such as a string or a number, and no NaN.")
        self._taught = (taught or _Taught(self._name, self.options, width)).plus(blocks, labels)
        return self

    def _read(self, X: Samples, taught: _Taught | None) -> tuple[list[Block], int | None]:
        """The tokens of the samples, and how many columns they have."""
        samples: Any = list(X) if isinstance(X, Iterable) and not hasattr(X, "shape") else np.asarray(X)
        if isinstance(X, str | bytes) or getattr(samples, "ndim", 1) == 0:
            raise NbdeskError("X must be a list of texts or a dense 2-D array: put a single text in a list.")
        if not len(samples):
            return [], None
        table = None if all(isinstance(sample, str) for sample in samples) else self._table(samples)
        width = None if table is None else table.shape[1]
        if table is None and not KINDS[self._name].is_counted:
            raise NbdeskError(f"{type(self).__name__} takes rows of numbers: for texts, use MultinomialNB.")
        if taught and width != taught.width:
            raise NbdeskError(f"X holds {_kind(width)}, but the model learned from {_kind(taught.width)}.")
        batches = (slice(first, first + MOST_ROWS) for first in range(0, len(samples), MOST_ROWS))
        if table is None:
            return [
                tokenize_with(self.options.tokenizer, [Message(text=str(text)) for text in samples[batch]])
                for batch in batches
            ], None
        return [tokenize_with(STANDARD, [self._message(row) for row in table[batch]]) for batch in batches], width

    def _table(self, samples: ArrayLike) -> Floats:
        try:
            table = np.asarray(samples, np.float64)
        except (TypeError, ValueError) as error:
            raise NbdeskError("X must hold only texts, or only rows of numbers of one length.") from error
        if table.ndim != 2 or np.isinf(table).any():
            raise NbdeskError("X must be a 2-D array of finite numbers, with a row for each sample.")
        if KINDS[self._name].is_counted and (table < 0).any():
            raise NbdeskError(f"X has negative values, and {type(self).__name__} takes counts: use GaussianNB.")
        return table

    def _message(self, row: Floats) -> Message:
        columns = np.flatnonzero(row > 0 if KINDS[self._name].is_counted else ~np.isnan(row))
        return Message(numbers=dict(zip(map(str, columns.tolist()), row[columns].tolist(), strict=True)))


def _kind(width: int | None) -> str:
    return "texts" if width is None else f"rows of {width} numbers"


class MultinomialNB(_Estimator):
    """Weighs how often each word occurs."""

    _name = "multinomial"


class BernoulliNB(_Estimator):
    """Weighs which words are present, and which are absent."""

    _name = "bernoulli"


class ComplementNB(_Estimator):
    """Weighs each word by how rare it is in all the other classes."""

    _name = "complement"


class GaussianNB(_Estimator):
    """Fits a normal distribution to each column in each class."""

    _name = "gaussian"
