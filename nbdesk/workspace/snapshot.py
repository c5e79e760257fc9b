"""A workspace and its models at one moment. It never changes, so whatever is drawn from it agrees."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from nbdesk.arrays import Indices
from nbdesk.bayes.model import NO_LABEL, Labels
from nbdesk.bayes.model_kinds import KINDS
from nbdesk.mail.message import Message
from nbdesk.store import messages
from nbdesk.workspace.catalog import UNSURE, Catalog
from nbdesk.workspace.labels import provenance
from nbdesk.workspace.models.classifier import Classifier, Guesses, Trained
from nbdesk.workspace.models.trainer import Rescored
from nbdesk.workspace.state import State

ROWS_AT_ONCE = 1000


class Row(Struct, frozen=True):
    """A stored message, and how it stands."""

    id: int
    message: Message
    folder: str
    tags: tuple[str, ...]
    label: str | None
    predicted: str | None
    verdict: str
    confidence: float  # the probability of `predicted`
    decided_by: str | None
    origin: str | None = None  # of the label, as `origin:` names it
    labelled_at: int | None = None  # in seconds


@dataclass(frozen=True)
class Changes:
    """The messages whose verdict changed."""

    ids: Indices
    before: Labels  # the verdicts, for each of `ids`
    after: Labels
    catalog: Catalog

    @cached_property
    def reasons(self) -> dict[int, str]:
        return {id_: self.reason(id_) for id_ in self.ids.tolist()}

    def reason(self, id_: int) -> str:
        place = np.searchsorted(self.ids, id_)
        if place == len(self.ids) or self.ids[place] != id_:
            return ""
        return " → ".join(self.catalog.name_of(int(side[place])) or UNSURE for side in (self.before, self.after))


@dataclass(frozen=True)
class Snapshot:
    state: State
    models: Mapping[str, Trained]  # the latest, which may lag behind the labels
    rescored: Rescored | None
    model_source: State  # whose labels the models are meant to know: `state`, unless files are only being scored

    @property
    def catalog(self) -> Catalog:
        return self.state.catalog

    def trained(self, name: str) -> Trained | None:
        """A model, unless it knows a class that has gone."""
        found = self.models.get(name)
        is_usable = (
            found and self.model_source.can_train and self.catalog.classes.keys() >= set(found.model.classes.tolist())
        )
        return found if is_usable else None

    def classifier_for(self, name: str | None) -> Classifier:
        trained = self.trained(self.catalog.model(name))
        return Classifier(self.catalog, trained if trained and trained.calibration else None)

    @cached_property
    def classifier(self) -> Classifier:
        return self.classifier_for(None)

    def is_trained(self, name: str) -> bool:
        """Whether a model knows every label."""
        if not self.model_source.can_train:
            return True
        found = self.trained(name)
        return found is not None and found.is_current(self.model_source)

    @cached_property
    def is_rescored(self) -> bool:
        """Whether `guesses` are all by `classifier`."""
        if not self.classifier.trained:
            return True
        is_same = self.rescored is not None and self.rescored.stamp == self.classifier.stamp
        return is_same and bool((self.guesses.predicted[self.state.ids] != NO_LABEL).all())

    @property
    def is_recounted(self) -> bool:
        return all(self.is_trained(name) for name in self.catalog.models if KINDS[name].is_counted)

    @property
    def is_up_to_date(self) -> bool:
        is_calibrated = (
            self.classifier.trained.is_calibrated if self.classifier.trained else not self.model_source.can_train
        )
        return is_calibrated and self.is_trained(self.catalog.model()) and self.is_rescored

    @cached_property
    def guesses(self) -> Guesses:
        """By id, as last worked out."""
        if not (self.rescored and self.model_source.can_train):
            return Guesses.none(len(self.state.labels))
        guesses = self.rescored.guesses.resized(len(self.state.labels))
        guesses.predicted[~np.isin(guesses.predicted, list(self.catalog.classes))] = NO_LABEL
        return guesses

    @cached_property
    def ruling(self) -> NDArray[np.int32]:
        return self.classifier.ruling(vars(self.state.ledger))

    @cached_property
    def verdicts(self) -> Labels:
        return self.classifier.verdicts(self.guesses, self.ruling)

    @cached_property
    def classes(self) -> Labels:
        """Where each message belongs: by its label, else by its verdict."""
        return np.where(self.state.labels != NO_LABEL, self.state.labels, self.verdicts)

    @cached_property
    def class_sizes(self) -> dict[int, int]:
        return self.tally(self.classes)

    @cached_property
    def label_sizes(self) -> dict[int, int]:
        return self.tally(self.state.labels)

    @cached_property
    def has_senders(self) -> bool:
        return bool(self.state.ledger.sender.any())

    @cached_property
    def has_dates(self) -> bool:
        return bool(self.state.ledger.date.any())

    def prepared(self) -> "Snapshot":
        """With everything that reads all messages worked out, so that the window's thread need not."""
        _ = (
            self.class_sizes,
            self.label_sizes,
            self.has_senders,
            self.has_dates,
            self.is_up_to_date,
            self.model_source.stamp,
        )
        return self

    def tally(self, by_id: Labels, ids: Indices | None = None) -> dict[int, int]:
        """How many messages have each class number, or NO_LABEL."""
        counts = np.bincount(by_id[self.state.ids if ids is None else ids] + 1)
        return {int(place) - 1: int(counts[place]) for place in np.flatnonzero(counts)}

    def changes_since(self, earlier: "Snapshot") -> Changes:
        shared = min(len(self.verdicts), len(earlier.verdicts))
        ids = np.flatnonzero(self.state.visible[:shared] & earlier.state.visible[:shared])
        ids = ids[self.verdicts[ids] != earlier.verdicts[ids]]
        return Changes(
            ids, earlier.verdicts[ids], self.verdicts[ids], Catalog({**earlier.catalog.entries, **self.catalog.entries})
        )

    def needs(self) -> str | None:
        """What the models lack before they can sort anything."""
        if self.model_source.can_train:
            return None
        noun = self.catalog.item_noun
        if classes := self.model_source.examples.classes.tolist():
            return f"Only {self.catalog.name_of(classes[0])} has labels. Label a {noun} of another class too."
        return f"Nothing is labelled yet. Label a {noun} of each of two classes, and sorting starts."

    def verdicts_for(self, ids: Indices) -> Labels:
        """Where `verdicts` lag, these messages are scored afresh, so each verdict agrees with its explanation."""
        return self._judged(ids)[1]

    def rows(self, ids: Indices) -> Iterator[Row]:
        """With the verdicts of `verdicts_for`."""
        name_of = self.catalog.name_of
        for start in range(0, len(ids), ROWS_AT_ONCE):
            some = ids[start : start + ROWS_AT_ONCE]
            with self.state.store.database.reading() as db:
                found, homes = messages.read(db, some), messages.homes(db, some)
            guesses, verdicts = self._judged(some)
            columns = some, self.state.labels[some], guesses.predicted, verdicts, guesses.confidence
            for id_, label, predicted, verdict, confidence, rule in zip(
                *(column.tolist() for column in columns), self.classifier.rules(self.ruling[some]), strict=True
            ):
                if home := homes.get(id_):  # unless it has just been purged
                    yield Row(
                        id=id_,
                        message=found[id_],
                        folder=home.folder,
                        tags=tuple(filter(None, home.tags.split("\n"))),
                        label=name_of(label),
                        predicted=name_of(predicted),
                        verdict=name_of(verdict) or UNSURE,
                        confidence=confidence,
                        decided_by=str(rule) if rule else None,
                        origin=provenance.origin_name(self.state, id_),
                        labelled_at=provenance.labelled_at(self.state, id_),
                    )

    def message(self, id_: int) -> Message:
        with self.state.store.database.reading() as db:
            return messages.read(db, self.state.checked(id_)).get(id_, Message())

    def _judged(self, ids: Indices) -> tuple[Guesses, Labels]:
        guesses = self._guesses_for(ids)
        return guesses, self.classifier.verdicts(guesses, self.ruling[ids])

    def _guesses_for(self, ids: Indices) -> Guesses:
        if self.is_rescored and self.classifier.trained:
            return self.guesses.take(ids)
        guesses, order = Guesses.none(len(ids)), np.argsort(ids)
        if self.classifier.trained:
            for some, block in self.state.corpus(ids[order]):
                places = order[np.searchsorted(ids[order], some)]
                guesses.put(places, self.classifier.guess(self.classifier.scores(block))[0])
        return guesses
