"""Training the tuned model from start to end: fitting, guarding, learning from unlabelled mail, and calibrating."""

import numpy as np

from nbdesk.bayes.calibration import Calibration
from nbdesk.bayes.guards import Calibrated
from nbdesk.bayes.holdout import HeldOut, held_out
from nbdesk.bayes.model import Examples
from nbdesk.bayes.options import Options
from nbdesk.bayes.tuned.caution import cautious
from nbdesk.bayes.tuned.fit import fit_tuned
from nbdesk.bayes.tuned.pool import Pool
from nbdesk.bayes.tuned.self_training import SelfTrained, self_trained
from nbdesk.bayes.tuned.skim import Skim
from nbdesk.bayes.tuned.working_set import MOST_FOR_A_TRIAL, sample, working_set
from nbdesk.task import Task


def train_tuned(
    examples: Examples, options: Options, pool: Pool | None, skim: Skim | None, task: Task
) -> tuple[Calibrated, HeldOut]:
    """The held-out scores are by models that learned from labels alone."""
    chosen = working_set(examples, options, task, skim)
    training_set = chosen.training_set
    held = held_out(chosen.typical, lambda rest: fit_tuned(training_set, sample(rest, MOST_FOR_A_TRIAL), task), task)
    fitted = fit_tuned(training_set, chosen.taught, task)
    model, held, guards = cautious(fitted, held, chosen.typical, training_set)
    # Labels that need a guard would have much good mail guessed to be spam. Otherwise self-training starts from the
    # model as fitted, since it has a caution of its own.
    found = self_trained(fitted, training_set, examples, pool, task) if pool and not guards.spam_guard else None
    if not found:
        return Calibrated(model, held.calibration(examples), guards), held
    error = _expected_error(found, held, examples)
    calibration = Calibration.from_error(error, found.scores, examples.is_spam, len(examples.ids))
    return Calibrated(found.model, calibration, guards), held


def _expected_error(found: SelfTrained, held: HeldOut, examples: Examples) -> float:
    """The mean of two signs of how hard the mailbox is. Neither can be flattered by the model's own guesses.

    They are how often the labels alone fail on held-out labels, and how often unlabelled mail overrules them.
    """
    overruled = np.mean(found.scores.argmax(axis=1) != found.first_scores.argmax(axis=1))
    is_wrong = held.scores.values.argmax(axis=1) != held.truth(examples)
    mistakes = is_wrong.astype(np.float64)
    if examples.is_hard is not None:  # A label that was chosen for being hard tells nothing of how often others fail.
        mistakes[examples.is_hard[held.ids]] = overruled
    failed = (mistakes.sum() + 1) / (len(mistakes) + 2)  # Laplace's rule, since there may be very few
    return float(overruled + failed) / 2
