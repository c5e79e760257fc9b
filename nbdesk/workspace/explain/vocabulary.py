"""Every word of the labelled messages, and what it tells."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from nbdesk.arrays import AT_ONCE, Floats, Indices, run_starts, runs
from nbdesk.bayes.counts import Counts
from nbdesk.bayes.gaussian import Gaussian
from nbdesk.bayes.model_kinds import KINDS
from nbdesk.bayes.terms import token_keys
from nbdesk.bayes.textbook import CountModel
from nbdesk.bayes.tuned.date_words import date_keys
from nbdesk.bayes.tuned.tuned_model import Tuned
from nbdesk.task import Task
from nbdesk.text.block import Block, Words
from nbdesk.text.keys import CIRCUMSTANCES, FIELD_SHIFT, HASH_BITS, SLOT_BITS, Field, Keys, Kind, in_field, look_up
from nbdesk.text.spelling import folded
from nbdesk.text.string_array import mixed
from nbdesk.threads import in_parallel
from nbdesk.workspace.snapshot import Snapshot

SORT_COLUMNS = ("word", "field", "messages", "class", "strength")
BYTES_SORTED_BY = 16
KEYS_REMEMBERED = 1 << 20
PRIOR_MESSAGES = 2  # smoothing, so that a word seen once does not look decisive


class Word(Struct, frozen=True):
    word: str
    field: str
    messages: int  # how many labelled messages hold it
    favours: str
    strength: float  # how much it tells about that class
    by_class: dict[str, float]  # the messages that hold it; for a column of numbers, its mean


@dataclass(frozen=True)
class Vocabulary:
    snapshot: Snapshot
    source: Counts | Gaussian
    keys: Keys
    spelling: bytes  # a line a word
    lines: Indices  # each key's line there
    messages: NDArray[np.int64]
    favours: Indices  # class numbers
    strength: Floats

    @staticmethod
    def of(snapshot: Snapshot, task: Task) -> "Vocabulary":
        trained = snapshot.trained(KINDS[snapshot.catalog.model()].figures_from)
        model = trained.model if trained else None
        source: Counts | Gaussian
        if isinstance(model, Gaussian):
            source, keys = model, in_field(model.keys, Field.COLUMN)
            messages = np.full(len(keys), len(snapshot.model_source.examples.ids))
            favours, strength = _most_distinct(model)
        else:
            counts = model.counts if isinstance(model, CountModel) else Counts()
            source = counts.where(counts.cells >> FIELD_SHIFT != Kind.PAIR)
            starts, _ = runs(source.cells & ~SLOT_BITS)
            keys = source.cells[starts] & ~SLOT_BITS
            messages = np.add.reduceat(source.holders.astype(np.int64), starts)
            favours, strength = _most_telling(source)
            if KINDS[snapshot.catalog.model()].model_class is Tuned:  # which does not learn them
                strength[look_up(date_keys(), keys & HASH_BITS)[1]] = 0
        spelling, lines = _spell(snapshot, keys, task)
        return Vocabulary(snapshot, source, keys, spelling, lines, messages, favours, strength)

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, text: str = "", favours: str | None = None) -> Indices:
        """The words that hold some text."""
        found = np.arange(len(self))
        if text := folded([" ".join(text.split())])[0]:
            hits = np.fromiter(
                (hit.start() for hit in re.finditer(re.escape(text.encode()) + b".*", self.spelling)), np.intp
            )
            is_hit = np.zeros(len(self._ends), bool)
            is_hit[np.searchsorted(self._ends, hits)] = True
            found = np.flatnonzero(is_hit[self.lines])
        return (
            found
            if favours is None
            else found[self.favours[found] == self.snapshot.catalog.class_named(favours).number]
        )

    def sort(self, places: Indices, column: str, descending: bool = False) -> Indices:
        if column == "word":
            letters = np.frombuffer(self.spelling + bytes(BYTES_SORTED_BY), np.uint8)
            beginnings = np.lib.stride_tricks.sliding_window_view(letters, BYTES_SORTED_BY)
            keys = beginnings[self._starts[self.lines[places]]].view(f"S{BYTES_SORTED_BY}").ravel()
        else:
            columns = {"field": self.keys, "messages": self.messages, "class": self.favours, "strength": self.strength}
            keys = columns[column][places]
        return places[np.argsort(keys, kind="stable")][:: -1 if descending else 1]

    def most_telling(self, class_name: str, count: int) -> list[Word]:
        places = self.find(favours=class_name)
        if len(places) > count:
            places = places[np.argpartition(-self.strength[places], count)[:count]]
        return self.words(self.sort(places, "strength", descending=True))

    def words(self, places: Indices) -> list[Word]:
        source, name_of = self.source, self.snapshot.catalog.classes
        table = source.means[places] if isinstance(source, Gaussian) else source.table(self.keys[places])[1]
        names = [name_of[number].name for number in source.classes.tolist()]
        return [
            Word(
                self.spelling[self._starts[self.lines[place]] : self._ends[self.lines[place]]].decode(),
                Field(self.keys[place] >> FIELD_SHIFT).name.lower(),
                int(self.messages[place]),
                name_of[int(self.favours[place])].name,
                float(self.strength[place]),
                dict(zip(names, figures, strict=True)),
            )
            for place, figures in zip(places.tolist(), table.tolist(), strict=True)
        ]

    @cached_property
    def _ends(self) -> Indices:
        return np.flatnonzero(np.frombuffer(self.spelling, np.uint8) == ord("\n"))

    @cached_property
    def _starts(self) -> Indices:
        return np.concatenate([[0], self._ends[:-1] + 1])


def _most_telling(counts: Counts) -> tuple[Indices, Floats]:
    """By term, the class that it tells most about, and its strength."""
    cuts = run_starts(counts.cells & ~SLOT_BITS)[AT_ONCE::AT_ONCE].tolist()
    parts = [_most_telling_of_some(counts.where(slice(start, end))) for start, end in pairwise([0, *cuts, None])]
    return np.concatenate([classes for classes, _ in parts]), np.concatenate([strengths for _, strengths in parts])


def _most_telling_of_some(counts: Counts) -> tuple[Indices, Floats]:
    """Strength is how common a word is in a class, times the log of how much commoner than in the others."""
    starts, lengths = runs(counts.cells & ~SLOT_BITS)
    everywhere, total = np.repeat(np.add.reduceat(counts.holders, starts), lengths), max(counts.messages.sum(), 1)
    size, usual = counts.messages[counts.cell_classes()], PRIOR_MESSAGES * everywhere / total
    inside = (counts.holders + usual) / (size + PRIOR_MESSAGES)
    outside = (everywhere - counts.holders + usual + 1) / (total - size + PRIOR_MESSAGES)
    strength = inside * np.log(inside / outside)
    best = np.flatnonzero(strength == np.repeat(np.maximum.reduceat(strength, starts), lengths))
    best = best[np.searchsorted(best, starts)]
    return counts.cell_classes()[best], np.maximum(strength[best], 0)


def _most_distinct(model: Gaussian) -> tuple[Indices, Floats]:
    """Strength is how many standard deviations a class's mean lies from the mean of all classes."""
    distances = np.abs(model.means - model.means.mean(axis=1, keepdims=True))
    distances /= np.sqrt(model.variances.mean(axis=1, keepdims=True))
    ranks = distances + 1e-9 * distances * (model.means > model.means.mean(axis=1, keepdims=True))
    return model.classes[ranks.argmax(axis=1)], distances.max(axis=1)


def _spell(snapshot: Snapshot, keys: Keys, task: Task) -> tuple[bytes, Indices]:
    """Models know only keys. Each is spelled as in the first labelled message that holds it; line 0 is for none."""
    met = np.zeros(KEYS_REMEMBERED, np.uint64)  # each in its slot; far sooner searched than a large vocabulary

    def known_words(block: Block) -> tuple[Words, Indices, Indices]:
        """The block's words and, for those in the vocabulary, their places there and in the block."""
        samples = np.full(len(block.words.keys) * len(Field), -1)
        samples[block.tokens.astype(np.intp) * len(Field) + block.fields] = np.arange(len(block.tokens))
        samples.reshape(-1, len(Field))[:, CIRCUMSTANCES] = -1  # which no count model reads
        samples = samples[samples >= 0]
        sampled = token_keys(block, snapshot.catalog.settings.options)[samples]
        is_unmet = met.take(_slots(sampled)) != sampled
        samples = samples[is_unmet]
        distinct, firsts = np.unique(sampled[is_unmet], return_index=True)
        places, found = look_up(keys, distinct)
        return block.words, places[found], block.tokens[samples[firsts[found]]].astype(np.intp)

    model_source, lines, parts, count = snapshot.model_source, np.zeros(len(keys), np.intp), [b"?\n"], 1
    for _, (words, places, own) in in_parallel(known_words, model_source.corpus(model_source.examples.ids)):
        task.report("Gathering words", count / (len(keys) + 1))
        met[_slots(keys[places])] = keys[places]
        is_new = lines[places] == 0
        lines[places[is_new]] = count + np.arange(is_new.sum())
        count += int(is_new.sum())
        parts.append(Words.spell(folded(words.take(own[is_new]).written)).tobytes())
    return b"".join(parts), lines


def _slots(keys: Keys) -> Indices:
    return (mixed(keys) % np.uint64(KEYS_REMEMBERED)).view(np.intp)
