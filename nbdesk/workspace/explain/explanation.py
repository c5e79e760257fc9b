"""Why a message got its verdict: the computation itself, row by row."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from msgspec import Struct

from nbdesk.arrays import Floats, Indices, Mask, starts_of
from nbdesk.bayes.model import Breakdown, Use
from nbdesk.bayes.terms import token_keys
from nbdesk.bayes.textbook import CountModel
from nbdesk.mail.message import Message
from nbdesk.mail.mime.headers import decode_value
from nbdesk.text.block import Block
from nbdesk.text.evidence import PROSE, describe
from nbdesk.text.keys import Field
from nbdesk.text.nltk_tokenizers import spans_with, tokenize_with
from nbdesk.text.spelling import folded
from nbdesk.workspace.explain import sentences
from nbdesk.workspace.explain.as_text import as_text
from nbdesk.workspace.explain.contribution import ABSENT, LEAN, PRIOR, Contribution, Topic, topic_of
from nbdesk.workspace.explain.deceit.checks import warnings_about
from nbdesk.workspace.explain.deceit.warning import DeceitWarning
from nbdesk.workspace.explain.phrases import filler_rows
from nbdesk.workspace.explain.reasons import Group, groups_of
from nbdesk.workspace.explain.sender_history import SenderHistory, history_of
from nbdesk.workspace.labels import provenance
from nbdesk.workspace.models.classifier import Classifier, Prediction
from nbdesk.workspace.parsing.batch import facts_of
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.unsubscribe_offer import offered_address

MIRROR_TOLERANCE = 1e-5  # Weights are kept in single precision.

# By number. These are asked for thousands of times a message, and calling an enum is slow.
_FIELDS = list(Field)
_FIELD_NAMES = [part.name.lower() for part in Field]
_USE_NAMES = [use.name.lower() for use in Use]


class Mark(Struct, frozen=True, gc=False):
    """Where a row's word stands in the subject, the body or the hidden text."""

    part: Field
    start: int
    end: int
    row: int


@dataclass(frozen=True)
class Explanation:
    message: Message
    block: Block
    classifier: Classifier
    prediction: Prediction
    rows: list[Contribution]  # also for the tokens that add nothing
    tokens: list[list[int]]  # each row's places in the block
    warnings: list[DeceitWarning]
    history: SenderHistory
    id: int | None  # of a stored message, as is the label
    label: str | None
    label_note: str
    needs: str | None  # why there is no prediction
    opinions: dict[str, str] = field(default_factory=dict)  # the class of highest score, by model
    holders: dict[str, Floats] = field(default_factory=dict)  # by class: how many of its messages hold each token row
    _groups: dict[str, list[Group]] = field(default_factory=dict)  # by rival, as they are asked for

    @property
    def model(self) -> str | None:
        return self.classifier.trained.name if self.classifier.trained else None

    @property
    def noun(self) -> str:
        """What a sentence calls the message. A raw message may be tried in a workspace of tables."""
        return "message" if self.message.headers else self.classifier.catalog.item_noun

    @property
    def is_textbook(self) -> bool:
        """Whether its scores are those of Naive Bayes as it is taught, which a reader may want to follow in full."""
        return self.model != "tuned"

    @property
    def contributions(self) -> list[Contribution]:
        """Their `by_class`, summed, equals the scores."""
        return [row for row in self.rows if row.use == "counted"]

    @cached_property
    def ranking(self) -> list[str]:
        return sorted(self.prediction.scores, key=lambda name: -self.prediction.scores[name])

    def rival(self, against: str | None = None) -> str | None:
        """The class to compare with: the one asked for, or the runner-up."""
        others = self.ranking[1:]
        if against in others:
            return against
        return others[0] if others else None

    def strongest(self, against: str | None = None) -> list[Contribution]:
        """The contributions that most separate the predicted class from its rival, either way."""
        predicted, rival = self.prediction.predicted, self.rival(against)
        return sorted(self.contributions, key=lambda row: -abs(row.pull(predicted, rival)))

    def pulls(self, against: str | None = None) -> Floats:
        """By row: what it adds to the predicted class, less what it adds to the rival."""
        column_of = self.classifier.names.index
        return self._table[:, column_of(self.ranking[0])] - self._table[:, column_of(self.rival(against) or "")]

    def groups(self, against: str | None = None) -> list[Group]:
        """Their `by_class`, summed, equals the scores."""
        rival = self.rival(against)
        if rival is None:
            return []
        if rival not in self._groups:
            self._groups[rival] = groups_of(self, rival)
        return self._groups[rival]

    def sum_of(self, rows: list[int]) -> dict[str, float]:
        return dict(zip(self.classifier.names, self._table[rows].sum(axis=0).tolist(), strict=True))

    @cached_property
    def _table(self) -> Floats:
        """By row and class."""
        return np.array([list(row.by_class.values()) for row in self.rows])

    @cached_property
    def is_mirrored(self) -> bool:
        """Whether there are two classes, and each row takes from one what it gives to the other."""
        return len(self.ranking) == 2 and bool(np.abs(self._table.sum(axis=1)).max() < MIRROR_TOLERANCE)

    @cached_property
    def is_filler(self) -> Mask:
        """By row."""
        count = sum(row.is_token for row in self.rows)
        languages = self.classifier.catalog.settings.options.languages
        of_tokens = filler_rows(self.block, self.rows[:count], self.tokens[:count], languages)
        return np.pad(of_tokens, (0, len(self.rows) - count))

    def seen_in(self, row: int, against: str | None = None) -> str:
        """How many labelled messages of the two classes hold a row's token; nothing where that was not counted."""
        names = [self.ranking[0], self.rival(against) or ""]
        if not (self.rows[row].is_token and self.holders.keys() >= set(names)):
            return ""
        counts = {name: int(self.holders[name][row]) for name in names}
        if not any(counts.values()):
            return ""
        return "in " + ", ".join(f"{count:,} {name}" for name, count in counts.items())

    def actual_value(self, row: int) -> str:
        """The header that a row stems from, for a row that only describes it."""
        if not self.rows[row].is_token:
            return ""
        place = self.tokens[row][0]
        name = _header_behind(Field(self.block.fields[place]), self.block.words.written[self.block.tokens[place]])
        value = decode_value(self.message.headers.get(name, ""))
        return f"{name.title()}: {value}" if value else ""

    @property
    def headline(self) -> str:
        return sentences.headline(self.prediction)

    def sentence(self, against: str | None = None) -> str:
        """What follows the headline."""
        return sentences.sentence(self, against)

    def notes(self) -> list[str]:
        """A rule that was set aside, and what another filter has said."""
        return sentences.notes(self)

    def as_text(self, against: str | None = None, most_rows: int = 15) -> str:
        return as_text(self, against, most_rows)

    @cached_property
    def marks(self) -> list[Mark]:
        row_of = {token: row for row, tokens in enumerate(self.tokens) for token in tokens}
        lengths = self.block.lengths[:, 0]  # in tokens, by field
        firsts = np.cumsum(lengths) - lengths
        marks = []
        for part, text_of in PROSE.items():
            tokens = range(firsts[part], firsts[part] + lengths[part])
            spans = spans_with(self.classifier.catalog.tokenizer, text_of(self.message))
            for token, (start, end) in zip(tokens, spans, strict=False):
                marks.append(Mark(part, start, end, row_of[token]))
        return marks

    @cached_property
    def marked_rows(self) -> Indices:
        """The row of each of `marks`."""
        return np.array([mark.row for mark in self.marks], np.intp)

    def unsubscribe_address(self) -> str:
        """Empty for spam. The workspace's chosen model has its say even where another is being explained."""
        catalog = self.classifier.catalog
        prediction = self.prediction
        class_names = [self.label, prediction.verdict, prediction.predicted, self.opinions.get(catalog.model())]
        return offered_address(self.message, class_names, catalog)


def explain(snapshot: Snapshot, message: Message, model_name: str | None = None, id_: int | None = None) -> Explanation:
    """`id_` is the message's, if it is stored."""
    classifier, state = snapshot.classifier_for(model_name), snapshot.state
    block = tokenize_with(state.catalog.tokenizer, [message])
    (prediction,) = classifier.predict(block, facts_of([message]))
    history = history_of(state, message, id_)
    label = None if id_ is None else state.catalog.name_of(int(state.labels[id_]))
    origin = None if id_ is None else provenance.sentence(state, id_)
    rows, tokens = _rows(classifier, block)
    explanation = Explanation(
        message=message,
        block=block,
        classifier=classifier,
        prediction=prediction,
        rows=rows,
        tokens=tokens,
        warnings=warnings_about(message, history, state),
        history=history,
        id=id_,
        label=label,
        label_note=sentences.label_note(label, origin, prediction),
        needs=None,
    )
    if not (classifier.trained and prediction.predicted):
        return replace(explanation, needs=snapshot.needs() or "The model is being trained.")
    opinions = _opinions(snapshot, classifier, block, prediction.predicted) | {
        classifier.trained.name: prediction.predicted
    }
    return replace(explanation, opinions=opinions, holders=_holders(snapshot, block, tokens))


def _rows(classifier: Classifier, block: Block) -> tuple[list[Contribution], list[list[int]]]:
    """The rows of the tokens, and then the others."""
    if not classifier.trained:
        count = len(block.tokens)
        nothing = Breakdown(np.zeros(0), np.zeros((count, 0)), np.full(count, Use.UNUSED, np.uint8))
        return _token_rows(block, nothing, [])

    def row(token: str, field_name: str, topic: Topic, values: Floats) -> Contribution:
        return Contribution(token, field_name, 1, dict(zip(classifier.names, values.tolist(), strict=True)), topic)

    model = classifier.trained.model
    breakdown = model.breakdown(block)
    rows, tokens = _token_rows(block, breakdown, classifier.names)
    extra = [row("prior", PRIOR, Topic.START, breakdown.prior)]
    if breakdown.absent is not None:
        extra.append(row("absent words", ABSENT, Topic.ABSENT, breakdown.absent))
    if classifier.catalog.leans:
        for lean, pushes in classifier.leanings(block, model.scores(block)):
            extra.append(row(lean.word, LEAN, Topic.LEANS, pushes[0]))
    return rows + extra, tokens + [[] for _ in extra]


def _holders(snapshot: Snapshot, block: Block, tokens: list[list[int]]) -> dict[str, Floats]:
    trained = snapshot.trained("multinomial")
    if not (trained and isinstance(trained.model, CountModel) and snapshot.catalog.content == "text"):
        return {}
    keys = token_keys(block, trained.model.options)[[places[0] for places in tokens if places]]
    distinct, places = np.unique(keys, return_inverse=True)
    _, holders = trained.model.counts.table(distinct)
    names = [snapshot.catalog.classes[number].name for number in trained.model.classes.tolist()]
    return dict(zip(names, holders[places].T, strict=True))


def _header_behind(part: Field, word: str) -> str:
    match part:
        case Field.HEADER | Field.LAYOUT:
            return re.split("[:=]", word)[0]
        case Field.ROUTE:
            return "received"
        case Field.ADDRESS:
            return "from"
    return ""


def _opinions(snapshot: Snapshot, classifier: Classifier, block: Block, predicted: str) -> dict[str, str]:
    """The class of highest score, by each model that has been trained. The explained one has been asked already."""
    opinions = {}
    for name in snapshot.catalog.shown_models:
        trained = snapshot.trained(name)
        if trained is classifier.trained:
            opinions[name] = predicted
        elif trained:
            best_column = trained.model.scores(block).values.argmax()
            number = int(trained.model.classes[best_column])
            opinions[name] = classifier.catalog.classes[number].name
    return opinions


def _token_rows(block: Block, breakdown: Breakdown, names: list[str]) -> tuple[list[Contribution], list[list[int]]]:
    """One row for each word in each field, however often and in whatever case it is written."""
    places = defaultdict(list)
    for place, key in enumerate(block.keys.tolist()):
        places[key].append(place)
    if not places:
        return [], []
    tokens = list(places.values())
    in_rows = np.concatenate(tokens)
    starts = starts_of(np.array([len(some) for some in tokens]))
    sums = np.add.reduceat(breakdown.by_token[in_rows], starts).tolist()
    is_nonzero = np.logical_or.reduceat(np.asarray(breakdown.by_token.any(axis=1))[in_rows], starts)
    uses = np.where(is_nonzero, Use.COUNTED, np.minimum.reduceat(breakdown.uses[in_rows], starts)).tolist()
    firsts = in_rows[starts]
    words = block.tokens[firsts].tolist()
    parts = [_FIELDS[number] for number in block.fields[firsts].tolist()]
    values = block.values[firsts].tolist() if len(block.values) else [None] * len(tokens)
    written, shapes = block.words.written, block.words.shapes.tolist()
    folded_words = folded(written)
    rows = [
        Contribution(
            token=describe(part, written[word] if part == Field.COLUMN else folded_words[word]),
            field=_FIELD_NAMES[part],
            count=len(some),
            by_class=dict(zip(names, by_class, strict=True)),
            group=topic_of(part, shapes[word]),
            value=value,
            use=_USE_NAMES[use],
        )
        for some, word, part, by_class, value, use in zip(tokens, words, parts, sums, values, uses, strict=True)
    ]
    return rows, tokens
