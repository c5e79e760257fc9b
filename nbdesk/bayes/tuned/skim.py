"""A trial model's quick look at every labelled message, which tells the hard ones from the rest."""

from dataclasses import dataclass

import numpy as np
from xxhash import xxh3_64

from nbdesk.arrays import Floats, Indices
from nbdesk.bayes.model import Examples, Labels, padded
from nbdesk.bayes.options import Options
from nbdesk.bayes.tuned.fit import fit_tuned
from nbdesk.bayes.tuned.training_set import TrainingSet
from nbdesk.bayes.tuned.tuned_model import Tuned
from nbdesk.task import Task
from nbdesk.threads import in_parallel

TOKENS_SKIMMED = 32


@dataclass(frozen=True)
class Skim:
    """One more label seldom changes the few that teach the trial model, so most of a skim serves again."""

    stamp: str  # of those few
    trial: Tuned
    labels: Labels  # by id
    leads: Floats  # by id, where there is a label: how far its class is ahead of the best other

    @staticmethod
    def of(examples: Examples, few: Examples, options: Options, task: Task, last: "Skim | None" = None) -> "Skim":
        """The result is the same with or without `last`, a skim of the same corpus with the same options."""
        stamp, size = _stamp_of(few), len(examples.labels)
        if not last or last.stamp != stamp or len(last.labels) > size:
            trial = fit_tuned(TrainingSet.labelled(few, options, task), few, task)
            last = Skim(stamp, trial, examples.labels[:0], np.empty(0))
        changed = examples.ids[(examples.labels != padded(last.labels, size))[examples.ids]]
        leads = np.pad(last.leads, (0, size - len(last.leads)))
        leads[changed] = _leads(last.trial, examples, changed, task)
        return Skim(stamp, last.trial, examples.labels, leads)


def _stamp_of(few: Examples) -> str:
    digest = xxh3_64()
    for array in (few.fingerprints, few.labels, few.weights):
        if array is not None:
            digest.update(array[few.ids].data)
    return digest.hexdigest()


def _leads(trial: Tuned, examples: Examples, wanted: Indices, task: Task) -> Floats:
    leads = np.empty(len(wanted))
    for ids, scores in in_parallel(lambda block: trial.scores(block, TOKENS_SKIMMED).values, examples.corpus(wanted)):
        places = np.searchsorted(wanted, ids)
        task.report("Looking for hard messages", float(places[0] / len(wanted)))
        own = np.arange(len(ids)), np.searchsorted(trial.classes, examples.labels[ids])
        leads[places] = scores[own]
        scores[own] = -np.inf
        leads[places] -= scores.max(axis=1)
    return leads
