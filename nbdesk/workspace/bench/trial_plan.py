"""Which messages teach and which are tested. It owes nothing to the settings, so all runs sit the same test."""

from dataclasses import dataclass, replace

import numpy as np
from xxhash import xxh3_64

from nbdesk.arrays import Indices
from nbdesk.bayes.evaluation.evaluation import MOST_MESSAGES
from nbdesk.bayes.evaluation.lottery import FEWEST_FOR_A_FIGURE
from nbdesk.bayes.evaluation.splits import FOLDS, split_of, too_few_labels
from nbdesk.bayes.model import Examples
from nbdesk.bayes.sampling import in_memory, labelled_bodies, stratified
from nbdesk.errors import NbdeskError
from nbdesk.task import Task
from nbdesk.text.keys import Keys
from nbdesk.workspace.browse import spot_checks
from nbdesk.workspace.quality.estimate import SpotTest
from nbdesk.workspace.quality.representative import representative_ids
from nbdesk.workspace.snapshot import Snapshot


@dataclass(frozen=True)
class TrialPlan:
    ids: Indices  # of the messages that take part, ascending
    sample: Examples  # the same in memory, numbered from 0, in the standard tokens
    tests: list[Indices]  # places in `ids`; each is scored by models that learned from all the others
    bodies: Keys  # by place; duplicates share one
    method: str

    @staticmethod
    def of(snapshot: Snapshot, task: Task) -> "TrialPlan":
        """As in Quality: the labels that stand for their mail are tested or, where those are fewer, the spot checks."""
        state = snapshot.state
        if not state.can_train:
            raise too_few_labels()
        examples = replace(state.examples, corpus=state.store.corpus)
        test, representative = SpotTest(snapshot, task), representative_ids(state)
        checks = test.sample.ids
        if test.outweighs(representative):
            return _on_spot_checks(examples.only(test.examples.ids), checks, task)
        if len(representative):
            return _on_split(examples.only(representative), task)
        raise NbdeskError(
            "Labels that were picked for being hard, accepted or inferred would give a false figure. "
            f"The bench needs {FEWEST_FOR_A_FIGURE} spot checks, which Quality offers, and has {len(checks)}."
        )


def labels_stamp(snapshot: Snapshot) -> str:
    """Equal for snapshots with the same plan."""
    state = snapshot.state
    digest = xxh3_64(
        f"{state.purges} {[(found.name, found.is_spam) for found in state.catalog.classes.values()]}".encode()
    )
    labelled = state.examples.ids
    for array in (labelled, state.labels[labelled], representative_ids(state), spot_checks.sample(snapshot).ids):
        digest.update(array.tobytes())
    return digest.hexdigest()


def _on_split(examples: Examples, task: Task) -> TrialPlan:
    ids = stratified(examples, MOST_MESSAGES)
    sample = in_memory(examples, ids, task)
    split = split_of(sample, "auto", seed=0)
    method = split.method
    if len(ids) < len(examples.ids):
        method = f"A sample of {len(ids):,} was drawn from the {len(examples.ids):,} labelled messages. {method}"
    return TrialPlan(ids, sample, split.tests, labelled_bodies(sample, task), method)


def _on_spot_checks(examples: Examples, checks: Indices, task: Task) -> TrialPlan:
    ids = np.union1d(stratified(examples, MOST_MESSAGES), checks)
    sample = in_memory(examples, ids, task)
    tests = [np.searchsorted(ids, np.sort(checks[fold::FOLDS])) for fold in range(FOLDS)]
    method = f"{len(checks):,} spot checks were tested in {FOLDS} folds, each by models trained on the other labels."
    return TrialPlan(ids, sample, tests, labelled_bodies(sample, task), method)
