"""Whether to go on teaching."""

from dataclasses import dataclass

import numpy as np

from nbdesk.bayes.evaluation import lottery, settling
from nbdesk.bayes.evaluation.settling import LATEST_LABELS
from nbdesk.bayes.model import NO_LABEL
from nbdesk.task import Task
from nbdesk.workspace.browse import spot_checks
from nbdesk.workspace.browse.spot_checks import FIRST_ROUND, Reviewed
from nbdesk.workspace.quality.estimate import Estimate, SpotTest
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.wording import percent

MOST_COMPARED = 3000  # unlabelled messages


@dataclass(frozen=True)
class Advice:
    estimate: Estimate
    changed: float | None  # the share of predictions that the latest labels changed; None until there is a figure

    @property
    def may_stop(self) -> bool:
        if not self.estimate.unlabelled:
            return True
        accuracy = self.estimate.accuracy
        return accuracy is not None and self.changed is not None and settling.has_settled(self.changed, accuracy)

    def sentence(self) -> str:
        headline = self.estimate.headline()
        if not self.estimate.unlabelled:
            return f"Every {self.estimate.noun} has a label or a rule, so there is nothing left to teach."
        if self.may_stop:
            return f"{headline}, and more labels would change little."
        if self.changed is None:
            return f"{headline}. More labels will tell."
        if self.changed < settling.SETTLED_UNDER:
            return f"{headline}. The spot checks still find mistakes, so more labels should help."
        return (
            f"{headline}. The last {LATEST_LABELS} labels changed {percent(self.changed)} of the predictions, "
            "so more should help."
        )


def advise(snapshot: Snapshot, task: Task) -> Advice:
    """The snapshot is up to date."""
    test = SpotTest(snapshot, task)
    estimate = test.estimate()
    if estimate.accuracy is None or not estimate.unlabelled:
        return Advice(estimate, None)
    state, model = snapshot.state, snapshot.catalog.model()
    labelled = state.examples.ids
    by_age = labelled[np.argsort(state.ledger.labelled_at[labelled], kind="stable")]
    earlier = state.examples.only(by_age[:-LATEST_LABELS])
    ids = np.sort(lottery.draw(state.ledger.fingerprint, spot_checks.left_to_the_model(snapshot), MOST_COMPARED))
    options, pool, predicted = state.catalog.settings.options, test.pool_for([model]), snapshot.guesses.predicted[ids]
    return Advice(estimate, settling.share_changed(earlier, model, options, pool, ids, predicted, task))


def needs_teaching(snapshot: Snapshot) -> bool:
    """Whether nothing can be trained yet, or most mail has no label and too little has been taught."""
    unlabelled = snapshot.label_sizes.get(NO_LABEL, 0)
    labelled = len(snapshot.state.ids) - unlabelled
    if not snapshot.state.can_train:
        return unlabelled > 0
    if unlabelled <= labelled:
        return False
    reviewed = Reviewed.of(snapshot.state)
    has_begun = reviewed.count > 0
    return reviewed.left_in_first_round > 0 and (has_begun or labelled < FIRST_ROUND)
