"""A trained model with the user's leans, rules and threshold: all that is needed to give a verdict."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from nbdesk.arrays import Floats, Mask, Singles
from nbdesk.bayes.calibration import Calibration, is_sure, spam_probability
from nbdesk.bayes.guards import Guard, Guards
from nbdesk.bayes.model import NO_LABEL, Labels, Model, Scores
from nbdesk.bayes.model_kinds import KINDS
from nbdesk.bayes.tuned.passages import scores_with_passages
from nbdesk.bayes.tuned.pool import is_much_the_same
from nbdesk.bayes.tuned.tuned_model import Tuned
from nbdesk.store.ledger import DOMAIN_COLUMNS
from nbdesk.text.block import Block
from nbdesk.text.keys import Keys, hashes, look_up
from nbdesk.workspace.catalog import UNSURE, Catalog, Lean, Rule
from nbdesk.workspace.parsing.batch import name_hash
from nbdesk.workspace.state import State

LEAN_ODDS = 10  # a lean multiplies the odds of its class by about this much, in a usual message

Facts = Mapping[str, NDArray[Any]]  # columns of the ledger

# From the broadest to the most particular, which wins.
_RULE_COLUMNS = (*(("domain", column) for column in DOMAIN_COLUMNS), ("list", "list"), ("sender", "sender"))


@dataclass(frozen=True)
class Trained:
    name: str
    stamp: str  # of the state that taught it
    model: Model
    calibration: Calibration | None = None
    is_calibrated: bool = False  # else the calibration is an earlier model's
    guards: Guards = field(default_factory=Guards)
    pool: Keys = field(default_factory=lambda: np.empty(0, np.uint64))  # the fingerprints of its pool's messages

    def is_current(self, state: State) -> bool:
        """Whether it knows every label, and the unlabelled mail is much as it was."""
        if self.stamp != state.stamp:
            return False
        if not KINDS[self.name].learns_from_unlabelled:
            return True
        return is_much_the_same(self.pool, state.ledger.fingerprint[state.pool_ids])


class Prediction(Struct, frozen=True, gc=False, omit_defaults=True):
    predicted: str | None  # the class of highest score; None until two classes have labels
    verdict: str  # that class or "unsure", unless a rule decides
    scores: dict[str, float]
    probabilities: dict[str, float]
    decided_by: str | None = None
    why_unsure: str | None = None  # where a guard held the verdict back: why, and what would help

    @property
    def confidence(self) -> float:
        return self.probabilities[self.predicted] if self.predicted else 0.0


@dataclass(frozen=True)
class Guesses:
    """What the model makes of some messages, before rules and threshold."""

    predicted: Labels
    runner_up: Labels
    confidence: Singles
    spam_probability: Singles  # of all the spam classes together, where one of them is predicted; else 0
    guard: NDArray[np.uint8]  # a `Guard`

    @staticmethod
    def none(count: int) -> "Guesses":
        predicted, guard = np.full(count, NO_LABEL, np.int16), np.zeros(count, np.uint8)
        return Guesses(predicted, predicted.copy(), np.zeros(count, np.float32), np.zeros(count, np.float32), guard)

    def take(self, places: Any) -> "Guesses":
        return Guesses(**{name: array[places] for name, array in vars(self).items()})

    def resized(self, count: int) -> "Guesses":
        """A copy for so many messages, with no guess at those that are new."""
        guesses, shared = Guesses.none(count), slice(min(count, len(self.predicted)))
        guesses.put(shared, self.take(shared))
        return guesses

    def put(self, places: Any, other: "Guesses") -> None:
        for name, array in vars(self).items():
            array[places] = getattr(other, name)


@dataclass(frozen=True)
class Classifier:
    catalog: Catalog
    trained: Trained | None

    @cached_property
    def classes(self) -> list[int]:
        return list(self.trained.model.classes.tolist()) if self.trained else []

    @cached_property
    def names(self) -> list[str]:
        return [self.catalog.classes[number].name for number in self.classes]

    @cached_property
    def stamp(self) -> str:
        """Equal for classifiers that guess alike."""
        if not self.trained:
            return ""
        trained, pool = self.trained, xxh3_64_hexdigest(self.trained.pool.tobytes())
        return f"{trained.name} {trained.stamp} {pool} {self.calibration} {self.is_spam.tolist()} {self.catalog.leans}"

    @cached_property
    def is_spam(self) -> Mask:
        """By place in `classes`."""
        return np.isin(self.classes, self.catalog.spam_numbers)

    @property
    def guards(self) -> Guards:
        return self.trained.guards if self.trained else Guards()

    @property
    def calibration(self) -> Calibration:
        return (self.trained and self.trained.calibration) or Calibration()

    def scores(self, block: Block) -> Scores:
        if not self.trained:
            return Scores(np.zeros((len(block), 0)), np.zeros(len(block)))
        model = self.trained.model
        if self.guards.searches_passages and isinstance(model, Tuned):
            scores = scores_with_passages(model, block, self.is_spam)
        else:
            scores = model.scores(block)
        return replace(scores, values=sum((pushes for _, pushes in self.leanings(block, scores)), scores.values))

    def leanings(self, block: Block, scores: Scores) -> list[tuple[Lean, Floats]]:
        """What each of the user's leans adds, by message and class."""
        leans = [lean for lean in self.catalog.leans if lean.class_number in self.classes]
        found = []
        for lean, key in zip(leans, hashes([lean.word for lean in leans]), strict=True):
            is_word = block.words.keys == key
            if is_word.any():
                pushes, rows = np.zeros_like(scores.values), block.rows[is_word[block.tokens]]
                pushes[rows, self.classes.index(lean.class_number)] = np.log(LEAN_ODDS) / self.calibration.sharpness
                found.append((lean, pushes))
        return found

    def guess(self, scores: Scores) -> tuple[Guesses, Floats]:
        """The guesses, and every class's probability."""
        if not self.trained:
            return Guesses.none(len(scores.known)), scores.values
        probabilities = self.calibration.probabilities(scores)
        classes, best, others = np.array(self.classes, np.int16), scores.values.argmax(axis=1), scores.values.copy()
        others[np.arange(len(best)), best] = -np.inf
        guesses = Guesses(
            classes[best],
            classes[others.argmax(axis=1)],
            probabilities.max(axis=1).astype(np.float32),
            spam_probability(probabilities, self.is_spam).astype(np.float32),
            self.guards.raised_by(scores, self.is_spam),
        )
        return guesses, probabilities

    def ruling(self, facts: Facts) -> NDArray[np.int32]:
        """For each message, the place in the catalog of the rule that decides it, or -1.

        Only a rule for spam applies to mail whose sender may be forged.
        """
        found = self._matching(facts, self.catalog.rules)
        doubted = np.flatnonzero((found >= 0) & facts["may_be_forged"])
        spam_rules = [rule for rule in self.catalog.rules if rule.class_number in self.catalog.spam_numbers]
        if len(doubted):
            found[doubted] = self._matching({column: facts[column][doubted] for _, column in _RULE_COLUMNS}, spam_rules)
        return found

    def rules_set_aside(self, facts: Facts) -> Sequence[Rule | None]:
        """For each message, the rule that would decide it if its sender could be believed."""
        matching = self._matching(facts, self.catalog.rules)
        return self.rules(np.where(matching == self.ruling(facts), -1, matching))

    def _matching(self, facts: Facts, among: Sequence[Rule]) -> NDArray[np.int32]:
        """For each message, the place in the catalog of the most particular of these rules that fits it, or -1."""
        found = np.full(len(facts["sender"]), -1, np.int32)
        place_of = {rule: place for place, rule in enumerate(self.catalog.rules)}
        for kind, column in _RULE_COLUMNS:
            rules = sorted((name_hash(rule.value), place_of[rule]) for rule in among if rule.kind == kind)
            if rules:
                places, matches = look_up(np.array([key for key, _ in rules], np.uint64), facts[column])
                found[matches] = np.array([place for _, place in rules])[places[matches]]
        return found

    def verdicts(self, guesses: Guesses, ruling: NDArray[np.int32]) -> Labels:
        """Class numbers; NO_LABEL stands for unsure."""
        sure = is_sure(guesses.confidence, guesses.spam_probability, self.catalog.settings.spam_threshold)
        sure &= guesses.guard == Guard.NONE
        ruled = np.array([*(rule.class_number for rule in self.catalog.rules), NO_LABEL], np.int16)
        return np.where(sure & (ruling < 0), guesses.predicted, ruled[ruling])

    def rules(self, ruling: NDArray[np.int32]) -> Sequence[Rule | None]:
        return [self.catalog.rules[place] if place >= 0 else None for place in ruling.tolist()]

    def predict(self, block: Block, facts: Facts) -> list[Prediction]:
        scores, ruling = self.scores(block), self.ruling(facts)
        guesses, probabilities = self.guess(scores)
        name_of = {number: found.name for number, found in self.catalog.classes.items()}.get

        def by_name(table: Floats) -> Iterator[dict[str, float]]:
            return map(dict, map(zip, repeat(self.names), table.tolist()))

        predicted = map(name_of, guesses.predicted.tolist())
        verdicts = map(name_of, self.verdicts(guesses, ruling).tolist(), repeat(UNSURE))
        rules = [str(rule) if rule else None for rule in self.rules(ruling)]
        sentences = [self.guards.sentence(guard) for guard in Guard]
        reasons = [sentences[guard] for guard in np.where(ruling < 0, guesses.guard, Guard.NONE).tolist()]
        return list(
            map(Prediction, predicted, verdicts, by_name(scores.values), by_name(probabilities), rules, reasons)
        )
