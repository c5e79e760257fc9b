"""Why a message got its verdict: the computation itself, row by row."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec import Struct

from nbdesk.arrays import Floats
from nbdesk.bayes.model import Breakdown, Use
from nbdesk.mail.message import Link, Message
from nbdesk.text.block import Block
from nbdesk.text.domains import domain
from nbdesk.text.evidence import PROSE, describe
from nbdesk.text.keys import Field
from nbdesk.text.spelling import folded
from nbdesk.text.tokenizer import spans, tokenize
from nbdesk.workspace.explain import sentences
from nbdesk.workspace.models.classifier import Classifier, Prediction
from nbdesk.workspace.parsing.batch import facts_of
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.unsubscribe_offer import offered_address
from nbdesk.workspace.wording import quoted

PRIOR, ABSENT, LEAN = "prior", "absent", "lean"  # the fields of rows that are no token's

_LINK_TEXT_SEARCHED = 300  # characters
_NAMED_HOST = re.compile(
    r"(?:https?://|www\.)([\w.-]+\.[a-z]{2,})|^\s*([\w.-]+\.[a-z]{2,6})(?:/\S*)?\s*$", re.IGNORECASE
)


class Contribution(Struct, frozen=True, omit_defaults=True):
    token: str
    field: str
    count: int
    by_class: dict[str, float]
    value: float | None = None  # of a column of numbers
    use: str = "counted"  # else why it adds nothing: "unknown", "stopword", "ignored" or "unused"

    def pull(self, toward: str | None, against: str | None) -> float:
        return self.by_class.get(toward or "", 0.0) - self.by_class.get(against or "", 0.0)

    @property
    def is_token(self) -> bool:
        return self.field not in (PRIOR, ABSENT, LEAN)

    @property
    def wording(self) -> str:
        """How a sentence names it."""
        if self.field == PRIOR:
            return "the prior"
        if self.field == ABSENT:
            return "the words that it lacks"
        if self.field == LEAN:
            return f"your lean on {quoted(self.token)}"
        if self.field == "link":
            return f"a link to {self.token}"
        return quoted(self.token)


@dataclass(frozen=True)
class Mark:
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
    opinions: dict[str, str]  # the class of highest score, by model
    needs: str | None  # why there is no prediction

    @property
    def model(self) -> str | None:
        return self.classifier.trained.name if self.classifier.trained else None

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

    @property
    def headline(self) -> str:
        return sentences.headline(self.prediction)

    def sentence(self, against: str | None = None) -> str:
        """What follows the headline."""
        return sentences.sentence(self, against)

    def notes(self) -> list[str]:
        """What a reader cannot see, and what others have said."""
        return sentences.notes(self)

    def as_text(self, against: str | None = None, most_rows: int = 15) -> str:
        return sentences.as_text(self, against, most_rows)

    @cached_property
    def marks(self) -> list[Mark]:
        row_of = {token: row for row, tokens in enumerate(self.tokens) for token in tokens}
        lengths = self.block.lengths[:, 0]  # in tokens, by field
        firsts = np.cumsum(lengths) - lengths
        marks = []
        for part, text_of in PROSE.items():
            tokens = range(firsts[part], firsts[part] + lengths[part])
            for token, (start, end) in zip(tokens, spans(text_of(self.message)), strict=False):
                marks.append(Mark(part, start, end, row_of[token]))
        return marks

    @cached_property
    def misleading_links(self) -> list[Link]:
        """Links whose text names another domain than the one they lead to, one for each pair of domains."""
        found: dict[tuple[str, str], Link] = {}
        for link in self.message.links:
            named = _NAMED_HOST.search(link.text[:_LINK_TEXT_SEARCHED])
            if link.host and named:
                found.setdefault((domain(named[1] or named[2]), domain(link.host)), link)
        return [link for (said, meant), link in found.items() if said != meant]

    def unsubscribe_address(self, label: str | None = None) -> str:
        """Empty for spam. The workspace's chosen model has its say even where another is being explained."""
        catalog = self.classifier.catalog
        class_names = [label, self.prediction.verdict, self.prediction.predicted, self.opinions.get(catalog.model())]
        return offered_address(self.message, class_names, catalog)


def explain(snapshot: Snapshot, message: Message, model_name: str | None = None) -> Explanation:
    block, classifier = tokenize([message]), snapshot.classifier_for(model_name)
    needs = snapshot.needs() or "The model is being trained."
    (prediction,) = classifier.predict(block, facts_of([message]))
    if not (classifier.trained and prediction.predicted):
        nothing = Breakdown(
            np.zeros(0), np.zeros((len(block.tokens), 0)), np.full(len(block.tokens), Use.UNUSED, np.uint8)
        )
        rows, tokens = _token_rows(block, nothing, [])
        return Explanation(message, block, classifier, prediction, rows, tokens, {}, needs)

    def row(token: str, field: str, values: Floats) -> Contribution:
        return Contribution(token, field, 1, dict(zip(classifier.names, values.tolist(), strict=True)))

    model = classifier.trained.model
    breakdown = model.breakdown(block)
    rows, tokens = _token_rows(block, breakdown, classifier.names)
    extra = [row("prior", PRIOR, breakdown.prior)]
    if breakdown.absent is not None:
        extra.append(row("absent words", ABSENT, breakdown.absent))
    for lean, pushes in classifier.leanings(block, model.scores(block)):
        extra.append(row(lean.word, LEAN, pushes[0]))
    rows += extra
    tokens += [[] for _ in extra]
    opinions = _opinions(snapshot, classifier, block)
    opinions[classifier.trained.name] = prediction.predicted
    return Explanation(message, block, classifier, prediction, rows, tokens, opinions, None)


def _opinions(snapshot: Snapshot, classifier: Classifier, block: Block) -> dict[str, str]:
    """The class of highest score, by each model that has been trained."""
    opinions = {}
    for name in snapshot.catalog.shown_models:
        if trained := snapshot.trained(name):
            best_column = trained.model.scores(block).values.argmax()
            number = int(trained.model.classes[best_column])
            opinions[name] = classifier.catalog.classes[number].name
    return opinions


def _token_rows(block: Block, breakdown: Breakdown, names: list[str]) -> tuple[list[Contribution], list[list[int]]]:
    """One row for each word in each field, however often and in whatever case it is written."""
    places = defaultdict(list)
    for place, key in enumerate(block.keys.tolist()):
        places[key].append(place)
    folded_words = folded(block.words.written)
    is_nonzero = np.asarray(breakdown.by_token.any(axis=1))
    rows = []
    for tokens in places.values():
        first = tokens[0]
        field = Field(block.fields[first])
        spellings = block.words.written if field == Field.COLUMN else folded_words
        word = spellings[block.tokens[first]]
        use = Use.COUNTED if is_nonzero[tokens].any() else Use(breakdown.uses[tokens].min())
        by_class = dict(zip(names, breakdown.by_token[tokens].sum(axis=0).tolist(), strict=True))
        value = float(block.values[first]) if len(block.values) else None
        rows.append(
            Contribution(describe(field, word), field.name.lower(), len(tokens), by_class, value, use.name.lower())
        )
    return rows, list(places.values())
