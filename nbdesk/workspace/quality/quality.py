"""An evaluation of a workspace's models on labels that stand for its mail, with its classes named."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import numpy as np
from xxhash import xxh3_64

from nbdesk.arrays import Indices
from nbdesk.bayes.evaluation.evaluation import Evaluation, evaluate
from nbdesk.bayes.evaluation.learner import BASELINES
from nbdesk.bayes.evaluation.lottery import FEWEST_FOR_A_RANGE
from nbdesk.bayes.evaluation.splits import too_few_labels
from nbdesk.errors import NbdeskError
from nbdesk.files import replacing
from nbdesk.task import Task
from nbdesk.workspace.browse import spot_checks
from nbdesk.workspace.catalog import Catalog
from nbdesk.workspace.export.overwriting import holds_mail
from nbdesk.workspace.quality import charts, report
from nbdesk.workspace.quality.estimate import Estimate, SpotTest
from nbdesk.workspace.quality.report_facts import facts_of
from nbdesk.workspace.quality.representative import representative_ids
from nbdesk.workspace.quality.threshold_costs import ThresholdCosts
from nbdesk.workspace.sanitise import one_line
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.state import State
from nbdesk.workspace.wording import counted, listing, reworded

Split = Literal["auto", "folds", "time"]


class TooFewSpotChecks(NbdeskError):
    """There are labels to learn from, but too few that stand for the mailbox."""

    _REASON = "Too few labels stand for the mailbox to compare the models. Picked ones would give a false figure."

    def __init__(self, estimate: Estimate) -> None:
        so_far = f" {estimate.headline()}. {estimate.basis()}" if estimate.unlabelled else ""
        self.reason = reworded(self._REASON, estimate.noun)
        super().__init__(self.reason + so_far)
        self.estimate = estimate


@dataclass(frozen=True)
class Quality:
    evaluation: Evaluation
    estimate: Estimate  # for the unlabelled mail
    split: Split  # as it was asked for
    catalog: Catalog
    stamp: str  # of what was evaluated
    message_count: int
    label_count: int

    @staticmethod
    def of(snapshot: Snapshot, split: Split, task: Task) -> "Quality":
        """On the labels that stand for their mail or, where those are fewer, on the spot checks."""
        state, catalog = snapshot.state, snapshot.catalog
        if not state.can_train:
            raise NbdeskError(reworded(str(too_few_labels()), catalog.item_noun))
        test, representative = SpotTest(snapshot, task), representative_ids(state)
        if test.outweighs(representative):
            evaluation = test.evaluation([*catalog.models, *BASELINES])
            estimate = test.estimate(evaluation)
        elif len(representative):
            evaluation, estimate = _evaluate_on(state, representative, split, task), test.estimate()
        else:
            raise TooFewSpotChecks(test.estimate())
        return Quality(
            evaluation, estimate, split, catalog, stamp_of(snapshot), len(state.ids), len(state.examples.ids)
        )

    def renewed(self, snapshot: Snapshot, task: Task) -> "Quality":
        """True of this snapshot. The models are tested again only if the outcome could differ."""
        if self.stamp != stamp_of(snapshot):
            return Quality.of(snapshot, self.split, task)
        estimate = replace(
            self.estimate, model=snapshot.catalog.model(), unlabelled=len(spot_checks.left_to_the_model(snapshot))
        )
        return replace(self, estimate=estimate, catalog=snapshot.catalog, message_count=len(snapshot.state.ids))

    @property
    def names(self) -> list[str]:
        """Of the classes, by column."""
        return [self.catalog.classes[number].name for number in self.evaluation.classes.tolist()]

    @property
    def spam_column(self) -> int | None:
        columns = np.flatnonzero(np.isin(self.evaluation.classes, self.catalog.spam_numbers))
        return int(columns[0]) if len(columns) else None

    @property
    def chosen(self) -> int:
        """The place among the results of the model that gives the verdicts."""
        return [result.name for result in self.evaluation.results].index(self.catalog.model())

    def threshold_costs(self) -> ThresholdCosts:
        found = self.evaluation
        is_spam_class = np.isin(found.classes, self.catalog.spam_numbers)
        return ThresholdCosts.of(found.results[self.chosen], found.truth, is_spam_class, self.catalog.item_noun)

    def figures(self) -> tuple[list[str], list[list[str]]]:
        return report.figures(self.evaluation)

    def curves(self) -> list[charts.Chart]:
        return charts.curves(self.evaluation, self.spam_column, self.catalog.item_noun)

    def messages_in(self, result: int, label: int, predicted: int) -> Indices:
        """The ids behind one cell of a result's confusion matrix."""
        found = self.evaluation
        return found.ids.compress((found.truth == label) & (found.results[result].predicted == predicted))

    def as_json(self) -> dict[str, Any]:
        return report.as_json(self.evaluation, self.names) | {"unlabelled": self.estimate.as_json()}

    def save_report(self, path: Path) -> None:
        if path.is_file() and holds_mail(path):
            raise NbdeskError(f"{path} holds mail, which would be lost. Choose another name.")
        noun = self.catalog.item_noun
        facts = facts_of(self.catalog, self.message_count, self.label_count, datetime.now())
        if self.estimate.unlabelled:
            facts[reworded("Unlabelled mail", noun)] = f"{self.estimate.headline()}. {self.estimate.basis()}"
        if self.spam_column is not None:
            costs = self.threshold_costs().sentences(self.catalog.settings.spam_threshold)
            facts["At that threshold"] = " ".join(costs)
        names = list(map(one_line, self.names))
        page = report.html_report(self.evaluation, names, self.spam_column, "How well it sorts", facts, noun)
        with replacing(path) as file:
            file.write(page.encode())


def stamp_of(snapshot: Snapshot) -> str:
    """Equal for snapshots that would be tested alike."""
    state, sample = snapshot.state, spot_checks.sample(snapshot)
    digest = xxh3_64(f"{state.stamp} {snapshot.catalog.models} {sample.unanswered} {sample.picked_share}".encode())
    digest.update(representative_ids(state).tobytes())
    digest.update(sample.ids.tobytes())
    if len(sample.ids) >= FEWEST_FOR_A_RANGE:
        digest.update(snapshot.catalog.model().encode())
    return digest.hexdigest()


def _evaluate_on(state: State, ids: Indices, split: Split, task: Task) -> Evaluation:
    catalog, examples = state.catalog, state.examples.only(ids)
    try:
        evaluation = evaluate(examples, catalog.settings.options, catalog.models, task, split)
    except NbdeskError as error:
        if type(error) is not NbdeskError:  # A cancel or a damaged workspace is no refusal to reword.
            raise
        raise NbdeskError(reworded(str(error), catalog.item_noun)) from error
    sentences = [reworded(evaluation.method, catalog.item_noun)]
    left_out = len(state.examples.ids) - len(ids)
    if left_out:
        sentences.append(f"Left out: {counted(left_out, 'label')} that would not stand for the rest.")
    if evaluation.split == "time":
        sizes = np.bincount(examples.labels[ids])[evaluation.classes]
        is_only_tested = np.bincount(evaluation.truth, minlength=len(sizes)) == sizes
        names = [catalog.classes[number].name for number in evaluation.classes[is_only_tested].tolist()]
        if names:
            missing = f"No older {catalog.item_noun} is labelled {listing(names)}"
            sentences.append(f"{missing}, so no model could predict that.")
    return replace(evaluation, method=" ".join(sentences))
