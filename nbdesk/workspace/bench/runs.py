"""What a run of the bench found, and how it differs from another."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from nbdesk.arrays import Indices, Mask
from nbdesk.bayes.evaluation import metrics
from nbdesk.bayes.options import Options
from nbdesk.text.nltk_tokenizers import TOKENIZERS
from nbdesk.workspace.wording import counted

MOST_WORDS_NAMED = 3


@dataclass(frozen=True)
class Outcome:
    """One model's answers to the tested messages. Classes are columns: places in `names`."""

    names: list[str]
    ids: Indices
    truth: Indices
    predicted: Indices

    @cached_property
    def is_right(self) -> Mask:
        return np.asarray(self.truth == self.predicted)

    @cached_property
    def confusion(self) -> Indices:
        """By label, and then by prediction."""
        return metrics.confusion_of(self.truth, self.predicted, len(self.names))

    @property
    def mistakes(self) -> int:
        return int(np.count_nonzero(~self.is_right))

    @cached_property
    def accuracy(self) -> float:
        return float(self.is_right.mean())

    @property
    def interval(self) -> tuple[float, float]:
        """Of the accuracy, 95 %."""
        return metrics.wilson(self.accuracy, len(self.truth))

    @cached_property
    def by_class(self) -> metrics.ByClass:
        return metrics.ByClass.of(self.confusion)

    def ids_in(self, label: int, predicted: int) -> Indices:
        """The messages behind one cell of the confusion matrix."""
        return self.ids.compress((self.truth == label) & (self.predicted == predicted))

    def summary(self) -> str:
        low, high = self.interval
        return (
            f"{self.accuracy:.2%} right: {counted(self.mistakes, 'mistake')} in {len(self.truth):,}. "
            f"The 95% interval is {low:.1%} to {high:.1%}."
        )


@dataclass(frozen=True)
class Difference:
    """Between two outcomes on the same messages."""

    mended: int
    broken: int

    @staticmethod
    def between(before: Outcome, after: Outcome) -> "Difference":
        mended, broken = after.is_right & ~before.is_right, before.is_right & ~after.is_right
        return Difference(int(mended.sum()), int(broken.sum()))

    @property
    def is_beyond_chance(self) -> bool:
        """McNemar's test with the continuity correction, at 5 %."""
        return abs(self.mended - self.broken) - 1 > metrics.Z_95 * sqrt(self.mended + self.broken)

    def sentence(self) -> str:
        if not (self.mended or self.broken):
            return "the same mistakes."
        judgement = "more than chance" if self.is_beyond_chance else "which could be chance"
        return f"{counted(self.mended, 'mistake')} mended and {self.broken:,} new, {judgement} (McNemar's test)."


@dataclass(frozen=True)
class Run:
    options: Options
    outcomes: dict[str, Outcome]  # by model
    vocabulary: int | None  # terms that a fold's count models know, on average
    stamp: str  # Runs with the same one sat the same test.
    method: str


def described(options: Options) -> str:
    """Where settings differ from the defaults."""
    usual, parts = Options(), []
    if options.alpha != usual.alpha:
        parts.append(f"α {options.alpha:g}")
    if options.tokenizer != usual.tokenizer:
        parts.append(f"{TOKENIZERS[options.tokenizer].title} tokens")
    parts += _stopword_changes(options)
    if options.stemming:
        parts.append(f"{options.stemming.title()} stems")
    switches = {
        "Presence": options.presence,
        "TF-IDF": options.tfidf,
        "Pairs": options.pairs,
        "Equal priors": options.uniform_priors,
    }
    parts += [name for name, is_on in switches.items() if is_on]
    if options.min_frequency != usual.min_frequency:
        parts.append(f"Min. frequency {options.min_frequency:,}")
    if options.ignored:
        parts.append(f"Ignoring {_some(options.ignored)}")
    return " · ".join(parts) or "Defaults"


def _stopword_changes(options: Options) -> list[str]:
    if not options.stopwords:
        return ["Stopwords kept"]
    parts = []
    if options.languages != Options().languages:
        parts.append(f"Stopwords of {' + '.join(options.languages).title() or 'no language'}")
    if options.added_stopwords:
        parts.append(f"Stopping {_some(options.added_stopwords)}")
    if options.removed_stopwords:
        parts.append(f"Keeping {_some(options.removed_stopwords)}")
    return parts


def _some(words: tuple[str, ...]) -> str:
    return f"“{' '.join(words)}”" if len(words) <= MOST_WORDS_NAMED else counted(len(words), "word")
