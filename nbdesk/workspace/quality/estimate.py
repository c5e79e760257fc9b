"""How often the chosen model is right on the unlabelled mail, judged by spot checks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.bayes.evaluation.evaluation import Evaluation, Result, evaluate_on_spot_checks
from nbdesk.bayes.evaluation.lottery import FEWEST_FOR_A_FIGURE, FEWEST_FOR_A_RANGE
from nbdesk.bayes.model import Examples
from nbdesk.bayes.model_kinds import KINDS
from nbdesk.bayes.tuned.pool import Pool
from nbdesk.task import Task
from nbdesk.workspace.browse import spot_checks
from nbdesk.workspace.quality.representative import accepted_ids
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.wording import counted, reworded

ROUNDS_TO_ALL = 0.995


@dataclass(frozen=True)
class Estimate:
    model: str
    noun: str  # the catalog's `item_noun`
    unlabelled: int  # the messages that it speaks of
    checks: int
    unanswered: int  # among the spot checks that were drawn before the last of those
    result: Result | None = None  # None where they are too few even for a range

    @property
    def accuracy(self) -> float | None:
        return self.result.accuracy if self.result and self.checks >= FEWEST_FOR_A_FIGURE else None

    @property
    def checks_wanted(self) -> int:
        """Further ones, for a figure."""
        return min(max(FEWEST_FOR_A_FIGURE - self.checks, 0), self.unlabelled)

    def headline(self) -> str:
        if not self.result:
            return "It is too early to say how many are right"
        low, high = self.result.interval
        lowest, highest = math.floor(100 * low), math.ceil(100 * high)
        if self.accuracy is None:
            return f"Between {lowest}% and {highest}% are right"
        share = "Nearly all" if self.accuracy >= ROUNDS_TO_ALL else f"About {self.accuracy:.0%}"
        return f"{share} are right ({lowest}–{highest}%)"

    def title(self) -> str:
        """The headline, for a place that also tells of labelled mail."""
        headline = self.headline()
        return reworded(f"Unlabelled mail: {headline[0].lower()}{headline[1:]}", self.noun)

    def basis(self) -> str:
        """What the headline rests on, and what would tell more."""
        if self.result:
            sentences = [
                f"{self.model.title()} got {self._right:,} of {self.checks:,} spot checks right, without having seen "
                "their labels. They were drawn at random, and the range is a 95% interval for the "
                f"{counted(self.unlabelled, 'unlabelled message')}."
            ]
        else:
            sentences = ["Only spot checks, which are drawn at random, can tell how the unlabelled mail is sorted."]
        if self.result and self.unanswered:
            sentences.append(f"The range allows for {counted(self.unanswered, 'spot check')} with no answer.")
        if self.checks_wanted:
            sentences.append(f"A figure takes {counted(self.checks_wanted, 'more spot check')}.")
        return reworded(" ".join(sentences), self.noun)

    def as_json(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "messages": self.unlabelled,
            "spot_checks": self.checks,
            "accuracy": self.accuracy,
            "interval": list(self.result.interval) if self.result else None,
        }

    @property
    def _right(self) -> int:
        return int(self.result.confusion.trace()) if self.result else 0


class SpotTest:
    """A workspace's spot checks, with what it takes to train models that have not seen them."""

    def __init__(self, snapshot: Snapshot, task: Task) -> None:
        self.sample = spot_checks.sample(snapshot)
        self._snapshot, self._task = snapshot, task

    @cached_property
    def examples(self) -> Examples:
        """Without accepted verdicts: they came from a model that knew the spot checks, and would give them away."""
        state = self._snapshot.state
        return state.examples.only(np.setdiff1d(state.examples.ids, accepted_ids(state), assume_unique=True))

    @cached_property
    def _pool(self) -> Pool | None:
        state = self._snapshot.state
        if not len(state.pool_ids):
            return None
        return Pool.read(state.examples, state.pool_ids, state.catalog.settings.options, self._task.subtask())

    def pool_for(self, names: Sequence[str]) -> Pool | None:
        is_used = any(KINDS[name].learns_from_unlabelled for name in names if name in KINDS)
        return self._pool if is_used else None

    def has_at_least(self, count: int) -> bool:
        return len(self.sample.ids) >= count and len(self.examples.classes) > 1

    def outweighs(self, representative: Indices) -> bool:
        """Whether models are to be tested on the spot checks, and not on these labels that stand for their mail."""
        return self.has_at_least(FEWEST_FOR_A_FIGURE) and len(self.sample.ids) > len(representative)

    def evaluation(self, names: Sequence[str]) -> Evaluation:
        options = self._snapshot.catalog.settings.options
        found = evaluate_on_spot_checks(self.examples, self.sample, options, names, self.pool_for(names), self._task)
        return replace(found, method=reworded(found.method, self._snapshot.catalog.item_noun))

    def estimate(self, evaluation: Evaluation | None = None) -> Estimate:
        """From an `evaluation` of this test, if one is at hand."""
        model, result = self._snapshot.catalog.model(), None
        if self.has_at_least(FEWEST_FOR_A_RANGE):
            results = (evaluation or self.evaluation([model])).results
            result = next(found for found in results if found.name == model)
        unlabelled = len(spot_checks.left_to_the_model(self._snapshot))
        noun = self._snapshot.catalog.item_noun
        return Estimate(model, noun, unlabelled, len(self.sample.ids), self.sample.unanswered, result)
