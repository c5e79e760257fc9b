"""Trying the textbook models with any settings, without changing the workspace."""

from dataclasses import replace
from typing import Any

import numpy as np

from nbdesk.bayes import training
from nbdesk.bayes.model import Examples, score_all
from nbdesk.bayes.model_kinds import KINDS
from nbdesk.bayes.options import Options, with_values
from nbdesk.bayes.sampling import in_memory
from nbdesk.errors import NbdeskError
from nbdesk.task import Task
from nbdesk.text.nltk_tokenizers import STANDARD
from nbdesk.workspace.bench.alpha_search import AlphaSearch, curves_of
from nbdesk.workspace.bench.runs import Outcome, Run
from nbdesk.workspace.bench.trial_plan import TrialPlan, labels_stamp
from nbdesk.workspace.catalog import Catalog
from nbdesk.workspace.parsing import other_tokens
from nbdesk.workspace.snapshot import Snapshot


def textbook_models(catalog: Catalog) -> list[str]:
    return [name for name in catalog.models if name != "tuned"]


def smoothed_models(catalog: Catalog) -> list[str]:
    """Those that have an α."""
    return [name for name in catalog.models if KINDS[name].is_counted]


class Bench:
    """For the labels of one moment. `settings` are fields of `Options`, in place of the workspace's."""

    def __init__(self, snapshot: Snapshot, task: Task) -> None:
        self.stamp = labels_stamp(snapshot)
        self._state, self._plan = snapshot.state, TrialPlan.of(snapshot, task)

    def run(self, task: Task | None = None, **settings: Any) -> Run:
        """Test each textbook model on messages that it has not seen."""
        task, catalog, plan = task or Task(), self._state.catalog, self._plan
        options = with_values(catalog.settings.options, settings)
        sample, models = self._sample(options, task), textbook_models(catalog)
        predicted = {name: np.zeros_like(sample.labels) for name in models}
        vocabularies = []
        for done, test in enumerate(plan.tests):
            task.report("Testing", done / len(plan.tests))
            taught, step = sample.only(np.setdiff1d(sample.ids, test)), task.subtask()
            counts = training.count(taught, options, step) if smoothed_models(catalog) else None
            if counts:
                vocabularies.append(counts.frequent(options.min_frequency).vocabulary_size)
            for name in models:
                model = training.fit(name, taught, options, step, counts)
                predicted[name][test] = model.classes[score_all(model, sample.corpus, test).values.argmax(axis=1)]

        tested = np.sort(np.concatenate(plan.tests))
        names = [catalog.classes[number].name for number in sample.classes.tolist()]
        truth = np.searchsorted(sample.classes, sample.labels[tested])
        outcomes = {
            name: Outcome(names, plan.ids[tested], truth, np.searchsorted(sample.classes, answers[tested]))
            for name, answers in predicted.items()
        }
        vocabulary = round(float(np.mean(vocabularies))) if vocabularies else None
        return Run(options, outcomes, vocabulary, self.stamp, plan.method)

    def best_alpha(self, task: Task | None = None, **settings: Any) -> AlphaSearch:
        task, catalog = task or Task(), self._state.catalog
        options, models = with_values(catalog.settings.options, settings), smoothed_models(catalog)
        if not models:
            raise NbdeskError("Only the Gaussian model suits these numbers, and it has no α.")
        return AlphaSearch(
            options, curves_of(self._plan, self._sample(options, task), options, models, task), self.stamp
        )

    def _sample(self, options: Options, task: Task) -> Examples:
        if options.tokenizer == STANDARD:
            return self._plan.sample
        store, ids = self._state.store, self._plan.ids
        other_tokens.prepare(store, options.tokenizer, ids, task)
        examples = replace(self._state.examples, corpus=other_tokens.corpus(store, options.tokenizer))
        return in_memory(examples, ids, task)
