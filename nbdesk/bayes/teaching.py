"""Which messages to label next, which labels to look at again, and which labelled messages are alike."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbdesk.bayes import training
from nbdesk.bayes.calibration import Calibration
from nbdesk.bayes.model import Examples, Floats, Scores, score_all
from nbdesk.bayes.options import Options
from nbdesk.bayes.sampling import bodies, read, scrambled, stratified
from nbdesk.bayes.splits import folds_of
from nbdesk.bayes.vectors import Space
from nbdesk.task import Task
from nbdesk.text.block import Block, Corpus
from nbdesk.text.runs import Indices

MOST_CANDIDATES = 800
MOST_LABELLED_COMPARED = 400
MOST_FOR_RARITY = 1000  # labelled messages from which to tell how rare each word is


def to_review(
    corpus: Corpus,
    unlabelled: Indices,
    confidence: NDArray[np.float32] | None,
    examples: Examples,
    task: Task,
    count: int = 50,
) -> Indices:
    """The messages whose labels would teach most, best first."""
    if not len(unlabelled):
        return unlabelled
    doubt = np.ones(len(unlabelled)) if confidence is None else 1.001 - confidence[unlabelled]
    chosen = np.lexsort((scrambled(examples.prints[unlabelled]), -doubt))[: max(MOST_CANDIDATES, count)]
    chosen = chosen[np.argsort(unlabelled[chosen])]
    candidates, doubt = unlabelled[chosen], doubt[chosen]
    blocks = read(corpus, candidates, task) + read(examples.corpus, stratified(examples, MOST_LABELLED_COMPARED), task)
    space, vectors = Space.fit(blocks, Options())
    likeness = space.likeness(vectors, vectors.dense(np.arange(len(candidates))))
    covered, likeness = likeness[len(candidates) :].max(axis=0, initial=0), likeness[: len(candidates)]
    picks: list[int] = []
    for _ in range(min(count, len(candidates))):
        task.check()
        gains = (likeness - covered).clip(0) @ doubt * doubt
        gains[picks] = -1
        picks.append(int(gains.argmax()))
        covered = np.maximum(covered, likeness[picks[-1]])
    return candidates[picks]


@dataclass(frozen=True)
class Doubts:
    """Every labelled message, the most doubtful first."""

    ids: Indices
    doubt: Floats  # from 0 to 1: the probability of the rival, as against the label
    rivals: Indices  # the likeliest other class's number
    disputed: NDArray[np.bool_]  # worth showing


def doubts(examples: Examples, options: Options, model: str, task: Task) -> Doubts:
    ids, classes = examples.ids, examples.classes
    if len(classes) < 2:
        return Doubts(ids, np.zeros(len(ids)), examples.labels[ids].astype(np.intp), np.zeros(len(ids), bool))
    folds = folds_of(examples.labels[ids], np.concatenate([bodies(block) for _, block in examples.corpus(ids)]), 0)
    truth = np.searchsorted(classes, examples.labels[ids])
    values = np.zeros((len(ids), len(classes)))
    for fold in np.unique(folds):
        taught = examples.only(ids[folds != fold])
        if len(taught.classes) == len(classes):
            fitted = training.fit(model, taught, options, task)
            values[folds == fold] = score_all(fitted, examples.corpus, ids[folds == fold]).values
    scores = Scores(values, np.ones(len(ids)))
    chances = Calibration.fit(scores, truth).probabilities(scores) + 1e-300
    own = chances[np.arange(len(ids)), truth]
    chances[np.arange(len(ids)), truth] = 0
    doubt = chances.max(axis=1) / (chances.max(axis=1) + own)
    order = np.argsort(-doubt)
    return Doubts(ids[order], doubt[order], classes[chances.argmax(axis=1)][order], doubt[order] > 0.75)


def similar(examples: Examples, block: Block, task: Task, count: int = 5) -> tuple[Indices, Floats]:
    """The labelled messages most like a block's one message, and how like, from 0 to 1."""
    ids = examples.ids
    space, vectors = Space.fit([block, *read(examples.corpus, stratified(examples, MOST_FOR_RARITY), task)], Options())
    wanted, likeness = vectors.dense(np.array([0])), np.zeros(len(ids))
    for inside, labelled in examples.corpus(ids):
        places = np.searchsorted(ids, inside)
        task.report("Comparing messages", places[0] / len(ids))
        likeness[places] = space.likeness(space.vectors(labelled, whole=True), wanted)[:, 0]
    best = np.lexsort((examples.prints[ids], -likeness))[:count]
    best = best[likeness[best] > 0]
    return ids[best], likeness[best]
