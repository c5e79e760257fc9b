"""Learning from unlabelled mail: the model sorts it, neighbours correct one another, and the model learns from that.

The guessed classes live only within one call. They never become labels, and the next call starts from the labels again.
"""

from dataclasses import dataclass, replace

import numpy as np

from nbdesk.arrays import Floats, Indices, Mask
from nbdesk.bayes.guards import is_unfamiliar
from nbdesk.bayes.model import NO_LABEL, Examples, leads
from nbdesk.bayes.sampling import ranks_in_class
from nbdesk.bayes.tuned.features import kinds
from nbdesk.bayes.tuned.fit import Recipe, fit_tuned
from nbdesk.bayes.tuned.pool import Pool
from nbdesk.bayes.tuned.training_set import TrainingSet
from nbdesk.bayes.tuned.tuned_model import Tuned
from nbdesk.task import Task
from nbdesk.text.keys import Kind, look_up

LEAST_WEIGHT = 0.02
SPAM_GUESS_POWER = 1.5  # a guess of spam loses weight sooner, since good mail that is taken for spam costs most
# Guesses are often wrong, so a term must be common to be trusted, and close calls get no extra say.
FOR_GUESSES = Recipe(doubt=10, stress=0, bayes_say=0.6, rounds=1)


@dataclass(frozen=True)
class SelfTrained:
    model: Tuned
    scores: Floats  # of the unlabelled messages that it learned from, by class
    first_scores: Floats  # of the same, by the labels alone


def self_trained(
    from_labels: Tuned, labelled: TrainingSet, examples: Examples, pool: Pool, task: Task
) -> SelfTrained | None:
    """None where the pool holds no unlabelled mail that is like the labelled."""
    is_guessed = (examples.labels[pool.ids] == NO_LABEL) & ~_is_unfamiliar(from_labels, pool)
    if not is_guessed.any():
        return None
    first_scores = pool.scores(from_labels)
    smoothed = _smoothed(first_scores, examples, pool)
    taught = _with_guesses(examples, pool.ids[is_guessed], smoothed[is_guessed])
    from_guesses = fit_tuned(pool.training_set.with_rows_of(labelled), taught, task, FOR_GUESSES)
    model = _added(from_labels, from_guesses, pool)
    return SelfTrained(model, pool.scores(model)[is_guessed], first_scores[is_guessed])


def _is_unfamiliar(from_labels: Tuned, pool: Pool) -> Mask:
    """Headers alone would sort such mail, and its words would then pass for known."""
    keys = pool.training_set.keys
    is_word = kinds(keys) == Kind.WORD
    words, known = pool.count(is_word), pool.count(is_word & look_up(from_labels.keys, keys)[1])
    holders = from_labels.holders[kinds(from_labels.keys) == Kind.WORD]
    usual_share = holders[holders > 1].sum() / max(holders.sum(), 1)  # of a labelled message's words, known by others
    return is_unfamiliar(words, known, usual_share)


def _smoothed(scores: Floats, examples: Examples, pool: Pool) -> Floats:
    """Labelled messages pass their labels on as loudly as the surest guess, and are not swayed themselves."""
    labels = examples.labels[pool.ids]
    is_labelled = labels != NO_LABEL
    own_classes = labels[is_labelled, None] == examples.classes
    scores = scores.copy()
    scores[is_labelled] = leads(scores).max() * (own_classes - 1 / len(examples.classes))
    return pool.neighbours.smoothed(scores, is_labelled)


def _with_guesses(examples: Examples, ids: Indices, scores: Floats) -> Examples:
    """Within a guessed class, weights fall from 1 for the surest message to 0 for the least sure."""
    order = np.argsort(-leads(scores), kind="stable")
    ids, guessed = ids[order], examples.classes[scores.argmax(axis=1)][order].astype(np.int16)
    ranks, sizes = ranks_in_class(guessed)
    guess_weights = (1 - ranks / sizes) ** np.where(np.isin(guessed, examples.spam_classes), SPAM_GUESS_POWER, 1)
    is_taught = guess_weights >= LEAST_WEIGHT
    labels = examples.labels.copy()
    weights = np.ones(len(labels), np.float32) if examples.weights is None else examples.weights.copy()
    labels[ids[is_taught]], weights[ids[is_taught]] = guessed[is_taught], guess_weights[is_taught]
    return replace(examples, labels=labels, weights=weights)


def _added(from_labels: Tuned, from_guesses: Tuned, pool: Pool) -> Tuned:
    """One model that scores as the sum of both. Where guesses overrule the labels, the lead so stays small."""
    keys = np.union1d(from_labels.keys, from_guesses.keys)
    own, borrowed = from_labels.at(keys), from_guesses.at(keys)
    sizes = np.where(borrowed.sizes > 0, borrowed.sizes, own.sizes)
    # A score is divided by the message's length, which grows with the terms that are now known.
    before = pool.message_lengths(from_labels.at(pool.training_set.keys).sizes)
    after = pool.message_lengths(replace(own, sizes=sizes).at(pool.training_set.keys).sizes)
    growth = np.float32(np.median(after / before))
    return replace(
        own,
        prior=own.prior + borrowed.prior,
        sizes=sizes,
        weights=growth * own.weights + borrowed.weights,
        from_unlabelled=borrowed.weights,
    )
