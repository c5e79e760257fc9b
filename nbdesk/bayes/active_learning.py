"""Which messages to label next, which labels to look at again, and which labelled messages are alike."""

from dataclasses import dataclass

import numpy as np

from nbdesk.arrays import Floats, Indices, Mask, Singles
from nbdesk.bayes.evaluation.splits import FOLDS, folds_of
from nbdesk.bayes.holdout import HeldOut
from nbdesk.bayes.model import Examples, Model, Scores
from nbdesk.bayes.options import Options
from nbdesk.bayes.sampling import in_memory, labelled_bodies, read, scrambled, stratified
from nbdesk.bayes.training import fit
from nbdesk.bayes.vectors import Space
from nbdesk.task import Task
from nbdesk.text.block import Block, Corpus
from nbdesk.text.keys import Keys

MOST_CANDIDATES = 800  # the least certain messages, or a sample where there is no model
LEAST_DOUBT = 0.001  # so that messages that the model is sure of still have an order
MOST_LABELLED_COMPARED = 400
COMPARED_AT_ONCE = 64
MOST_TO_TEACH_JUDGES = 10_000
MOST_TO_CALIBRATE = 2000
FEWEST_TO_JUDGE_A_CLASS = 5  # with fewer labels, a model cannot know the class well enough to dispute one
DISPUTED_FROM = 0.8
MOST_FOR_RARITY = 1000  # labelled messages from which to tell how rare each word is


def to_review(
    corpus: Corpus,
    unlabelled: Indices,
    confidence: Singles | None,
    examples: Examples,
    task: Task,
    count: int = 50,
) -> Indices:
    """The messages whose labels would teach most, best first. `confidence` is by id, and None with no model."""
    if not len(unlabelled):
        return unlabelled
    doubt = np.full(len(unlabelled), 1 + LEAST_DOUBT)
    if confidence is not None:
        doubt -= confidence[unlabelled]
    chosen = np.sort(np.lexsort((scrambled(examples.fingerprints[unlabelled]), -doubt))[: max(MOST_CANDIDATES, count)])
    candidates = unlabelled[chosen]
    blocks = read(corpus, candidates, task) + read(examples.corpus, stratified(examples, MOST_LABELLED_COMPARED), task)
    space, vectors = Space.fit(blocks, Options())
    batches = np.split(np.arange(len(candidates)), range(COMPARED_AT_ONCE, len(candidates), COMPARED_AT_ONCE))
    likeness = np.hstack([space.likeness(vectors, vectors.dense(batch)) for batch in batches])
    task.check()
    return candidates[_most_telling(likeness, doubt[chosen], examples.fingerprints[candidates], count)]


def _most_telling(likeness: Singles, doubt: Floats, fingerprints: Keys, count: int) -> list[int]:
    """Each pick is the doubtful candidate that best stands for doubtful others, beyond what already stands for them.

    `likeness` has a column for each candidate, and a row for each candidate and then for each labelled message.
    """
    among, covered = likeness[: len(doubt)], likeness[len(doubt) :].max(axis=0, initial=0)
    picks: list[int] = []
    for _ in range(min(count, len(doubt))):
        gains = doubt * ((among - covered).clip(0) @ doubt)
        gains[picks] = -1
        best = np.flatnonzero(gains >= gains.max() * (1 - 1e-4))  # equal but for rounding
        picks.append(int(best[fingerprints[best].argmin()]))
        covered = np.maximum(covered, among[picks[-1]])
    return picks


@dataclass(frozen=True)
class Doubts:
    """Every labelled message, the most doubtful first."""

    ids: Indices
    doubt: Floats  # from 0 to 1; above ½, the rival is likelier than the label
    rivals: Indices  # the number of the likeliest other class
    disputed: Mask  # worth showing


def doubts(examples: Examples, options: Options, model: str, task: Task) -> Doubts:
    """Each label is judged by a model that saw neither its message nor a duplicate."""
    ids = examples.ids
    labels = examples.labels[ids].astype(np.intp)
    if len(examples.classes) < 2:
        return Doubts(ids, np.zeros(len(ids)), labels, np.zeros(len(ids), bool))
    hashes = labelled_bodies(examples, task)
    doubt, rivals = _judged(examples, folds_of(examples.labels[ids], hashes, 0), options, model, task)
    doubt[np.bincount(labels)[labels] < FEWEST_TO_JUDGE_A_CLASS] = 0
    order = np.lexsort((examples.fingerprints[ids], -doubt))
    return Doubts(ids[order], doubt[order], rivals[order], doubt[order] >= DISPUTED_FROM)


def _judged(examples: Examples, folds: Indices, options: Options, model: str, task: Task) -> tuple[Floats, Indices]:
    """The doubt about each label, and its rival. One calibration serves all folds, so that their doubts compare."""
    ids, classes = examples.ids, examples.classes
    drawn = stratified(examples, MOST_TO_TEACH_JUDGES)
    sample, sample_folds = in_memory(examples, drawn, task), folds[np.searchsorted(ids, drawn)]
    jury = _Jury.fit(sample, sample_folds, options, model, task)
    held = stratified(sample, MOST_TO_CALIBRATE)
    parts = [jury.scores(block, sample_folds[inside]) for inside, block in sample.corpus(held)]
    scores = Scores(np.concatenate([part.values for part in parts]), np.concatenate([part.known for part in parts]))
    calibration = HeldOut(held, scores).calibration(sample)

    doubt, rivals = np.zeros(len(ids)), np.zeros(len(ids), np.intp)
    for inside, block in examples.corpus(ids):
        places = np.searchsorted(ids, inside)
        task.report("Checking labels", places[0] / len(ids))
        chances = calibration.probabilities(jury.scores(block, folds[places]))
        labelled = np.arange(len(block)), np.searchsorted(classes, examples.labels[inside])
        own, chances[labelled] = chances[labelled], -1
        doubt[places], rivals[places] = (1 + chances.max(axis=1) - own) / 2, classes[chances.argmax(axis=1)]
    return doubt, rivals


@dataclass(frozen=True)
class _Jury:
    """For each fold, a model that learned from the others, if they held two classes."""

    classes: Indices
    judges: dict[int, Model]

    @staticmethod
    def fit(sample: Examples, folds: Indices, options: Options, model: str, task: Task) -> "_Jury":
        judges = {}
        for fold in range(FOLDS):
            task.report("Training models to check labels", fold / FOLDS)
            taught = sample.only(np.flatnonzero(folds != fold))
            if len(taught.classes) > 1:
                judges[fold] = fit(model, taught, options, task.subtask())
        return _Jury(sample.classes, judges)

    def scores(self, block: Block, folds: Indices) -> Scores:
        """A class that a judge was not taught scores as low as its lowest."""
        values, known = np.zeros((len(block), len(self.classes))), np.zeros(len(block))
        for fold, judge in self.judges.items():
            if len(rows := np.flatnonzero(folds == fold)):
                scores = judge.scores(block.take(rows))
                values[rows], known[rows] = scores.values.min(axis=1, keepdims=True), scores.known
                values[np.ix_(rows, np.searchsorted(self.classes, judge.classes))] = scores.values
        return Scores(values, known)


def similar(examples: Examples, block: Block, task: Task, count: int = 5) -> tuple[Indices, Floats]:
    """The labelled messages most like a block's one message, and how like, from 0 to 1."""
    ids = examples.ids
    space, vectors = Space.fit([block, *read(examples.corpus, stratified(examples, MOST_FOR_RARITY), task)], Options())
    wanted, likeness = vectors.dense(np.array([0])), np.zeros(len(ids))
    for inside, labelled in examples.corpus(ids):
        places = np.searchsorted(ids, inside)
        task.report("Comparing messages", places[0] / len(ids))
        likeness[places] = space.likeness(space.vectors(labelled, whole=True), wanted)[:, 0]
    best = np.lexsort((examples.fingerprints[ids], -likeness))[:count]
    best = best[likeness[best] > 0]
    return ids[best], likeness[best]
