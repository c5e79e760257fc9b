"""Finding the best α by nested cross-validation: no tested message has a say in the α that it is scored with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from nbdesk.arrays import Floats, Indices
from nbdesk.bayes import training
from nbdesk.bayes.counts import matrix_of
from nbdesk.bayes.evaluation.splits import folds_of
from nbdesk.bayes.model import Examples
from nbdesk.bayes.model_kinds import KINDS
from nbdesk.bayes.options import Options
from nbdesk.bayes.textbook import CountModel, weighed
from nbdesk.errors import NbdeskError
from nbdesk.task import Task
from nbdesk.workspace.bench.trial_plan import TrialPlan
from nbdesk.workspace.quality.charts import SPANS, Axis, Chart, Series

ALPHAS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
AXIS_TICKS = (0.001, 0.01, 0.1, 1.0, 10.0)
ACCURACY_TICKS = 6
USUAL_ALPHA = Options().alpha
ROOM_BELOW_THE_BEST = 3  # The axis spans so many times the error of the weakest model at its best.


@dataclass(frozen=True)
class AlphaCurve:
    accuracies: Floats  # for each of ALPHAS, within the training folds
    best: float
    accuracy: float  # on the tested messages, each fold with the α that its own training folds chose


@dataclass(frozen=True)
class AlphaSearch:
    options: Options
    curves: dict[str, AlphaCurve]  # by model
    stamp: str

    @property
    def other_options(self) -> Options:
        return replace(self.options, alpha=USUAL_ALPHA)

    def chart(self) -> Chart:
        widest_error = max(1 - curve.accuracies.max() for curve in self.curves.values())
        span = next((span for span in SPANS if span >= ROOM_BELOW_THE_BEST * widest_error), 1.0)
        across = Axis("α", AXIS_TICKS, tuple(f"{tick:g}" for tick in AXIS_TICKS), logarithmic=True)
        shares = np.linspace(1 - span, 1, ACCURACY_TICKS).tolist()
        up = Axis("Accuracy", tuple(shares), tuple(f"{100 * share:.4g}%" for share in shares))
        lines = tuple(Series(name, np.array(ALPHAS), curve.accuracies) for name, curve in self.curves.items())
        caption = (
            "The curves come from the training folds alone. “Tested” scores each fold with the α that the others "
            "chose, so it is the figure to report: a run with the best α can flatter a little."
        )
        return Chart("Accuracy on the training folds", caption, across, up, lines)


def curves_of(
    plan: TrialPlan, sample: Examples, options: Options, models: Sequence[str], task: Task
) -> dict[str, AlphaCurve]:
    """`sample` is the plan's, in the tokens that the options ask for."""
    inner_right = np.zeros((len(models), len(ALPHAS)))
    tested_right, inner_count = np.zeros(len(models)), 0
    for done, test in enumerate(plan.tests):
        taught = np.setdiff1d(sample.ids, test)
        folds = folds_of(sample.labels[taught], plan.bodies[taught], seed=0)
        right, numbers = np.zeros_like(inner_right), np.unique(folds)
        if len(numbers) < 2:
            raise NbdeskError("There are too few labels to search for α.")
        for inner_done, fold in enumerate(numbers):
            task.report("Trying each α", (done + inner_done / len(numbers)) / len(plan.tests))
            rest, held = sample.only(taught[folds != fold]), taught[folds == fold]
            right += _right_answers(rest, held, sample, options, models, task.subtask())
        on_test = _right_answers(sample.only(taught), test, sample, options, models, task.subtask())
        tested_right += [on_test[row, _best_place(right[row])] for row in range(len(models))]
        inner_right += right
        inner_count += len(taught)
    tested_count = sum(map(len, plan.tests))
    return {
        name: AlphaCurve(right / inner_count, ALPHAS[_best_place(right)], float(tested / tested_count))
        for name, right, tested in zip(models, inner_right, tested_right, strict=True)
    }


def _best_place(right: Floats) -> int:
    """Among equals, the α nearest to the usual one."""
    best = np.flatnonzero(right == right.max())
    return int(best[np.abs(np.log(np.take(ALPHAS, best) / USUAL_ALPHA)).argmin()])


def _right_answers(
    taught: Examples, held: Indices, sample: Examples, options: Options, models: Sequence[str], task: Task
) -> Floats:
    """By model and α. Counts do not depend on α, so they are made and looked up once."""
    counts = weighed(training.count(taught, options, task), taught, options, task)
    trials: list[list[CountModel]] = []
    for name in models:
        model_class = KINDS[name].model_class
        assert issubclass(model_class, CountModel)
        trials.append([model_class(counts, replace(options, alpha=alpha)) for alpha in ALPHAS])
    right = np.zeros((len(models), len(ALPHAS)))
    for ids, block in sample.corpus(held):
        matrix = matrix_of(block, options)
        occurrences, holders = counts.table(matrix.keys)
        for row, by_alpha in enumerate(trials):
            task.check()
            values = by_alpha[0].values(matrix, holders)
            for column, model in enumerate(by_alpha):
                scores = model.sums(matrix, values, model.theta(occurrences, holders))
                right[row, column] += np.count_nonzero(counts.classes[scores.argmax(axis=1)] == sample.labels[ids])
    return right
