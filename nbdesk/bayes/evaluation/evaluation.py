"""Models side by side, on messages that they have not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from nbdesk.arrays import Floats, Indices, Mask, divided_up
from nbdesk.bayes.evaluation import metrics
from nbdesk.bayes.evaluation.learner import BASELINES, Answers, Learner
from nbdesk.bayes.evaluation.lottery import Sample
from nbdesk.bayes.evaluation.splits import FOLDS, split_of, too_few_labels
from nbdesk.bayes.model import Examples
from nbdesk.bayes.options import Options
from nbdesk.bayes.sampling import in_memory, stratified
from nbdesk.bayes.tuned.pool import Pool
from nbdesk.task import Task

MOST_MESSAGES = 20_000
LEARNING_SHARES = (1 / 243, 1 / 81, 1 / 27, 1 / 9, 1 / 3)  # of the training messages; all of them is the last point
FEWEST_TO_LEARN_FROM = 4
ENOUGH_FOR_A_CURVE = 1000  # tested messages; the learning curve takes no more folds than give so many


@dataclass(frozen=True)
class Result:
    """One model's answers, by tested message, and its figures. Precision, recall and F1 are means over the classes."""

    name: str
    predicted: Indices  # columns
    probabilities: Floats  # by message and column
    is_held_back: Mask  # by a guard
    accuracy: float
    interval: tuple[float, float]  # of the accuracy, 95 %
    precision: float
    recall: float
    f1: float
    mcc: float
    by_class: metrics.ByClass
    confusion: Indices  # by label and prediction
    learning: tuple[tuple[int, float], ...]  # how many labels, and the accuracy that they give


@dataclass(frozen=True)
class Evaluation:
    split: Literal["folds", "time", "spot checks"]
    method: str  # what was done, in plain words
    classes: Indices  # the class numbers that columns stand for
    ids: Indices  # the tested messages, ascending
    truth: Indices  # their columns
    results: tuple[Result, ...]  # the models that were asked for, then the baselines


def evaluate(
    examples: Examples,
    options: Options,
    models: Sequence[str],
    task: Task,
    split: Literal["auto", "folds", "time"] = "auto",
    seed: int = 0,
) -> Evaluation:
    if len(examples.classes) < 2:
        raise too_few_labels()
    ids = stratified(examples, MOST_MESSAGES, seed)
    sample = in_memory(examples, ids, task)
    plan = split_of(sample, split, seed)
    trials = [_Trial(sample.only(np.setdiff1d(sample.ids, test)), test) for test in plan.tests]
    for_curve = trials[: divided_up(ENOUGH_FOR_A_CURVE, len(plan.tests[0]))]
    fewest = min(len(trial.taught.ids) for trial in for_curve)
    sizes = [round(fewest * share) for share in LEARNING_SHARES]
    sizes = [size for size in sizes if size >= max(FEWEST_TO_LEARN_FROM, len(sample.classes))]
    smaller = {size: [trial.smaller(size, seed) for trial in for_curve] for size in sizes}

    names = list(dict.fromkeys([*models, *BASELINES]))
    _run([*trials, *(trial for row in smaller.values() for trial in row)], names, sample.classes, options, task)

    tested = np.concatenate(plan.tests)
    order, columns = np.argsort(tested), np.searchsorted(sample.classes, sample.labels)
    truth, results = columns[tested[order]], []
    for name in names:
        curve = tuple((size, _accuracy(row, name, columns)) for size, row in (smaller | {fewest: for_curve}).items())
        answers = Answers.joined([trial.answers[name] for trial in trials]).take(order)
        results.append(_result(name, answers, truth, curve))
    method = plan.method
    if len(ids) < len(examples.ids):
        method = f"A sample of {len(ids):,} was drawn from the {len(examples.ids):,} labelled messages. {method}"
    return Evaluation(plan.kind, method, sample.classes, ids[tested[order]], truth, tuple(results))


def evaluate_on_spot_checks(
    examples: Examples, sample: Sample, options: Options, names: Sequence[str], pool: Pool | None, task: Task
) -> Evaluation:
    """All labels teach, and only the spot checks are tested. `names` are of models, or of baselines.

    A held-out check is to its model what unlabelled mail is to the real one: it may lie in the pool, and a duplicate
    of it may have a label.
    """
    teaching = np.union1d(stratified(examples, MOST_MESSAGES), sample.ids)
    tests = [np.sort(sample.ids[fold::FOLDS]) for fold in range(min(FOLDS, len(sample.ids)))]
    trials = [_Trial(examples.only(np.setdiff1d(teaching, test)), test, pool) for test in tests]
    _run(trials, names, examples.classes, options, task)

    ids, order = np.sort(sample.ids), np.argsort(np.concatenate(tests))
    truth, results = np.searchsorted(examples.classes, examples.labels[ids]), []
    for name in names:
        result = _result(name, Answers.joined([trial.answers[name] for trial in trials]).take(order), truth, ())
        interval = sample.interval(right=int(result.confusion.trace()))
        results.append(replace(result, interval=interval, learning=((len(trials[0].taught.ids), result.accuracy),)))
    method = (
        f"{len(ids):,} spot checks, drawn at random from the unlabelled mail, were dealt into {len(tests)} folds, "
        "and each fold was scored by models trained on the other labels."
    )
    return Evaluation("spot checks", method, examples.classes, ids, truth, tuple(results))


@dataclass(frozen=True)
class _Trial:
    taught: Examples
    tested: Indices
    pool: Pool | None = None
    answers: dict[str, Answers] = field(default_factory=dict)  # by model

    def smaller(self, size: int, seed: int) -> "_Trial":
        return _Trial(self.taught.only(stratified(self.taught, size, seed)), self.tested)


def _run(trials: list[_Trial], names: Sequence[str], classes: Indices, options: Options, task: Task) -> None:
    done, work = 0, len(names) * sum(len(trial.taught.ids) for trial in trials)
    for trial in trials:
        learner = Learner(trial.taught, options, task, trial.pool)
        blocks = [block for _, block in trial.taught.corpus(trial.tested)]
        for name in names:
            task.report(f"Testing {name}", done / work)
            trial.answers[name] = Answers.joined(list(map(learner.predictor(name, classes), blocks)))
            done += len(trial.taught.ids)


def _accuracy(trials: list[_Trial], name: str, columns: Indices) -> float:
    are_right = [trial.answers[name].probabilities.argmax(axis=1) == columns[trial.tested] for trial in trials]
    return float(np.concatenate(are_right).mean())


def _result(name: str, answers: Answers, truth: Indices, learning: tuple[tuple[int, float], ...]) -> Result:
    probabilities = answers.probabilities
    predicted = probabilities.argmax(axis=1)
    confusion = metrics.confusion_of(truth, predicted, probabilities.shape[1])
    by_class, accuracy = metrics.ByClass.of(confusion), float(np.mean(predicted == truth))
    return Result(
        name=name,
        predicted=predicted,
        probabilities=probabilities,
        is_held_back=answers.is_held_back,
        accuracy=accuracy,
        interval=metrics.wilson(accuracy, len(truth)),
        precision=metrics.macro(by_class.precision, confusion),
        recall=metrics.macro(by_class.recall, confusion),
        f1=metrics.macro(by_class.f1, confusion),
        mcc=metrics.matthews(confusion),
        by_class=by_class,
        confusion=confusion,
        learning=learning,
    )
