"""Keeps models and guesses up to date. All of it is a cache, stamped with what it was made from."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from msgspec import Struct, json

from nbdesk.bayes import training
from nbdesk.bayes.calibration import Calibration
from nbdesk.bayes.counts import Counts, recount
from nbdesk.bayes.guards import Guards
from nbdesk.bayes.model import NO_LABEL, Labels, padded
from nbdesk.bayes.model_kinds import KINDS, arrays_of
from nbdesk.bayes.options import Options
from nbdesk.bayes.tuned.pool import Pool, is_much_the_same
from nbdesk.bayes.tuned.tuned_model import Tuned
from nbdesk.store.store import Store
from nbdesk.task import Task
from nbdesk.text.keys import Keys
from nbdesk.text.tokenizer import VERSION
from nbdesk.threads import in_parallel
from nbdesk.workspace.models import stored_skim
from nbdesk.workspace.models.classifier import Classifier, Guesses, Trained
from nbdesk.workspace.state import State

MOST_LABELS_BEHIND = 200  # The counts on disk may lag by so many, since catching up is quicker than saving.


class _ModelNote(Struct):
    stamp: str
    calibration: Calibration
    guards: Guards


@dataclass(frozen=True)
class _Pooled:
    recipe: tuple[int, str, tuple[str, ...]]  # the number of purges, the tokenizer, and the ignored words
    fingerprints: Keys
    pool: Pool


@dataclass(frozen=True)
class _Counted:
    recipe: str
    labels: Labels
    counts: Counts


@dataclass(frozen=True)
class Rescored:
    """Guesses for every message, by id."""

    stamp: str  # the classifier's
    guesses: Guesses


class Trainer:
    """Safe to use from several threads: each model trains under its own lock."""

    def __init__(self, store: Store) -> None:
        self.models: Mapping[str, Trained] = {}  # replaced, never altered, so that snapshots can share it
        self.rescored: Rescored | None = None
        self._store = store
        self._counted: _Counted | None = None
        self._pooled: _Pooled | None = None
        self._unsaved = 0
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def recall(self, name: str) -> None:
        """Take up what the cache holds of a model, up to date or not."""
        if KINDS[name].is_counted or name in self.models:
            return
        if found := self._store.recall(name, _ModelNote):
            note, arrays = found
            with suppress(TypeError, KeyError):  # another version's arrays
                pool = arrays.pop("pool")
                model = KINDS[name].from_arrays(arrays, Options())
                self._keep(Trained(name, note.stamp, model, note.calibration, True, note.guards, pool))

    def recall_guesses(self) -> None:
        if not self.rescored and (found := self._store.recall("guesses", str)):
            stamp, arrays = found
            with suppress(TypeError):  # another version's arrays
                self.rescored = Rescored(stamp, Guesses(**arrays))

    def counts(self, state: State, task: Task) -> Counts:
        """Labels that changed since the last time are subtracted and added; nothing else is read."""
        options = state.catalog.settings.options
        stopwords = options.stopwords and (options.languages, options.added_stopwords, options.removed_stopwords)
        recipe = json.encode(
            [VERSION, state.purges, options.tokenizer, stopwords, options.stemming, options.pairs, options.ignored]
        ).decode()
        with self._locks["counts"]:
            last = self._counted
            if not last and (found := self._store.recall("counts", str)):
                last = _Counted(found[0], found[1].pop("labels"), Counts(**found[1]))
            if not last or last.recipe != recipe:
                last = _Counted(recipe, state.labels[:0], Counts())
            size = max(len(last.labels), len(state.labels))
            before, after = padded(last.labels, size), padded(state.labels, size)
            counts = recount(last.counts, state.corpus, before, after, options, task)
            self._counted = _Counted(recipe, after, counts)
            self._unsaved += int(np.count_nonzero(before != after))
            if self._unsaved > MOST_LABELS_BEHIND:
                self._store.remember("counts", recipe, {"labels": after, **arrays_of(counts)})
                self._unsaved = 0
            return counts

    def refresh(self, state: State, names: Iterable[str], task: Task) -> None:
        """Retrain count models, which is quick. They keep their calibration until `train` renews it."""
        stale = [name for name in names if KINDS[name].is_counted and not self._is_current(name, state)]
        if not (stale and state.can_train):
            return
        state.prepare_tokens(state.examples.ids, task)
        counts, options, fresh = self.counts(state, task), state.catalog.settings.options, []
        for name in stale:
            model = training.fit(name, state.examples, options, task, counts)
            earlier = self.models.get(name) or ((found := self._store.recall(name, _ModelNote)) and found[0])
            # Another thread may just have refreshed it too, which gives the same stamp and no calibration.
            awaits_calibration = isinstance(earlier, Trained) and not earlier.is_calibrated
            is_calibrated = bool(earlier and earlier.stamp == state.stamp) and not awaits_calibration
            fresh.append(Trained(name, state.stamp, model, earlier.calibration if earlier else None, is_calibrated))
        self._keep(*fresh)

    def train(self, state: State, name: str, task: Task) -> Trained | None:
        """A model that is up to date and calibrated; None until two classes have labels."""
        if not state.can_train:
            return None
        with self._locks[name]:
            self.recall(name)
            self.refresh(state, [name], task)
            before = self.models.get(name)
            if before and before.is_current(state) and before.is_calibrated:
                return before
            state.prepare_tokens(state.ids if KINDS[name].learns_from_unlabelled else state.examples.ids, task)
            counts = self.counts(state, task) if KINDS[name].is_counted else None
            pooled = self._pool(state, task) if KINDS[name].learns_from_unlabelled else None
            options, pool = state.catalog.settings.options, pooled.pool if pooled else None
            skim = stored_skim.up_to_date(state, task) if KINDS[name].model_class is Tuned else None
            found, _ = training.train(name, state.examples, options, task, counts, pool, skim)
            trained = Trained(name, state.stamp, found.model, found.calibration, True, found.guards)
            if pooled:
                trained = replace(trained, pool=pooled.fingerprints)
            meanwhile = self.models.get(name)
            if meanwhile and meanwhile is not before:  # a count model that knows later labels
                self._keep(replace(meanwhile, calibration=found.calibration))
            else:
                self._keep(trained)
            arrays = {} if counts else {"pool": trained.pool, **arrays_of(found.model)}
            self._store.remember(name, _ModelNote(state.stamp, found.calibration, found.guards), arrays)
            return trained

    def rescore(self, state: State, classifier: Classifier, task: Task) -> Rescored:
        """Guess at every message; only at new ones, where the classifier is the same as last time."""
        with self._locks["guesses"]:
            self.recall_guesses()
            guesses, last = Guesses.none(len(state.labels)), self.rescored
            if last and last.stamp == classifier.stamp:
                guesses = last.guesses.resized(len(state.labels))
            missing = state.ids[guesses.predicted[state.ids] == NO_LABEL] if classifier.trained else state.ids[:0]
            state.prepare_tokens(missing, task)
            for ids, scores in in_parallel(classifier.scores, state.corpus(missing)):
                task.report("Updating verdicts", float(np.searchsorted(missing, ids[0]) / len(missing)))
                guesses.put(ids, classifier.guess(scores)[0])
            self.rescored = Rescored(classifier.stamp, guesses)
            if len(missing):
                self._store.remember("guesses", classifier.stamp, arrays_of(guesses))
            return self.rescored

    def _pool(self, state: State, task: Task) -> _Pooled | None:
        """The last pool while it stands for the mailbox, since finding neighbours takes longer than a fit."""
        options, fingerprints = state.catalog.settings.options, state.ledger.fingerprint[state.pool_ids]
        if not len(fingerprints):
            return None
        last, recipe = self._pooled, (state.purges, options.tokenizer, options.ignored)
        is_reusable = (
            last is not None
            and last.recipe == recipe
            and last.pool.ids.max() < len(state.visible)
            and state.visible[last.pool.ids].all()
            and is_much_the_same(last.fingerprints, fingerprints)
        )
        if not is_reusable:
            self._pooled = _Pooled(recipe, fingerprints, Pool.read(state.examples, state.pool_ids, options, task))
        return self._pooled

    def _keep(self, *trained: Trained) -> None:
        with self._locks["models"]:
            self.models = {**self.models, **{each.name: each for each in trained}}

    def _is_current(self, name: str, state: State) -> bool:
        return name in self.models and self.models[name].stamp == state.stamp
