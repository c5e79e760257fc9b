"""Why a message got its verdict: the computation itself, row by row."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec import Struct

from nbdesk.bayes.model import Breakdown, Floats, Use
from nbdesk.mail.message import Link, Message
from nbdesk.text.block import Block
from nbdesk.text.domains import domain
from nbdesk.text.evidence import PROSE, describe
from nbdesk.text.keys import Field
from nbdesk.text.spelling import folded
from nbdesk.text.tokenizer import spans, tokenize
from nbdesk.workspace.catalog import UNSURE
from nbdesk.workspace.models.classifier import Classifier, Prediction
from nbdesk.workspace.parsing.batch import facts_of
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.unsubscribe_offer import offered_address
from nbdesk.workspace.wording import listing, percent, quoted

PRIOR, ABSENT, LEAN = "prior", "absent", "lean"  # the fields of rows that are no token's

_KINDS = dict.fromkeys(("body", "subject"), "its words") | dict.fromkeys(("sender", "address"), "its sender")
_KINDS |= {"hidden": "its hidden text", "link": "its links", "markup": "its formatting", "column": "its values"}
_NAMED_FIELDS = ("body", "subject", "hidden", "link", "column")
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
        forms = {
            "link": "a link to {}",
            LEAN: "your lean on “{}”",
            PRIOR: "the prior",
            ABSENT: "the words that it lacks",
        }
        return forms.get(self.field, "“{}”").format(self.token)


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
        return against if against in self.ranking[1:] else next(iter(self.ranking[1:]), None)

    def strongest(self, against: str | None = None) -> list[Contribution]:
        """The contributions that most separate the predicted class from its rival, either way."""
        predicted, rival = self.prediction.predicted, self.rival(against)
        return sorted(self.contributions, key=lambda row: -abs(row.pull(predicted, rival)))

    def reasons(self, against: str | None = None) -> list[str]:
        """The kinds of evidence that do most for the prediction, with the strongest words by name."""
        predicted, rival = self.prediction.predicted, self.rival(against)
        pulls: defaultdict[str, float] = defaultdict(float)
        examples = defaultdict(list)
        for row in self.strongest(against):
            kind = _KINDS.get(row.field, "its headers") if row.is_token else row.wording
            pulls[kind] += (pull := row.pull(predicted, rival))
            if pull > 0 and row.field in _NAMED_FIELDS and (row.token.isalnum() or row.field in ("link", "column")):
                examples[kind].append(quoted(row.token[:30]))
        kinds = sorted(pulls, key=lambda kind: -pulls[kind])[:2]
        return [
            f"{kind} ({', '.join(list(dict.fromkeys(examples[kind]))[:3])})" if examples[kind] else kind
            for kind in kinds
            if pulls[kind] > max(0, pulls[kinds[0]] / 5)
        ]

    @property
    def headline(self) -> str:
        prediction = self.prediction
        if prediction.decided_by:
            return f"{prediction.verdict}, by a rule"
        return UNSURE if prediction.verdict == UNSURE else f"{prediction.verdict}, {percent(prediction.confidence)}"

    def sentence(self, against: str | None = None) -> str:
        """What follows the headline."""
        prediction = self.prediction
        if not prediction.predicted:
            return self.needs or ""
        share, reasons = percent(prediction.confidence), listing(self.reasons(against))
        because = f", mostly because of {reasons}" if reasons else ""
        if prediction.decided_by:
            return (
                f"That is {prediction.decided_by}. It outranks the model, which says {prediction.predicted} ({share})."
            )
        if prediction.verdict != UNSURE:
            return f"It is {prediction.predicted} rather than {self.rival(against)}{because}."
        if sum(row.is_token for row in self.contributions) < 2:
            return "Hardly any of it is known yet. Label it, or mail like it."
        return f"It leans to {prediction.predicted} ({share}){because}. That is too little to be sure."

    @cached_property
    def marks(self) -> list[Mark]:
        row_of = {token: row for row, tokens in enumerate(self.tokens) for token in tokens}
        firsts = (np.cumsum(self.block.lengths[:, 0]) - self.block.lengths[:, 0]).tolist()
        return [
            Mark(part, start, end, row_of[token])
            for part, read in PROSE.items()
            for token, (start, end) in zip(
                range(firsts[part], firsts[part] + self.block.lengths[part, 0]), spans(read(self.message)), strict=False
            )
        ]

    @cached_property
    def misleading_links(self) -> list[Link]:
        """Links whose text names another domain than the one they lead to, one for each pair of domains."""
        found: dict[tuple[str, str], Link] = {}
        for link in self.message.links:
            if link.host and (named := _NAMED_HOST.search(link.text[:300])):
                found.setdefault((domain(named[1] or named[2]), domain(link.host)), link)
        return [link for (said, meant), link in found.items() if said != meant]

    def unsubscribe_address(self, label: str | None = None) -> str:
        """Empty for spam. The workspace's chosen model has its say even where another is being explained."""
        catalog = self.classifier.catalog
        class_names = [label, self.prediction.verdict, self.prediction.predicted, self.opinions.get(catalog.model())]
        return offered_address(self.message, class_names, catalog)

    def _rule_notes(self) -> list[str]:
        (rule,) = self.classifier.rules_set_aside(facts_of([self.message]))
        if not rule:
            return []
        if self.message.fails_dmarc:
            cause = "It failed your mail server’s check of the sender (DMARC)"
        else:
            cause = "Its From header does not name one clear sender"
        return [f"{cause}, so it may be forged, and {rule} does not apply."]

    def notes(self) -> list[str]:
        """What a reader cannot see, and what others have said."""
        notes = self._rule_notes()
        notes += [
            f"A link that reads {quoted(link.text[:80])} leads to {link.host}." for link in self.misleading_links[:2]
        ]
        if hidden := " ".join(self.message.hidden_text.split()):
            notes.append(f"It holds hidden text: {quoted(hidden[:80] + '…' * (len(hidden) > 80))}")
        if self.message.other_verdict:
            notes.append(f"Another filter’s verdict, which nbdesk does not use: {self.message.other_verdict}")
        return notes

    def as_text(self, against: str | None = None, most_rows: int = 15) -> str:
        lines = [f"Verdict: {self.headline}", self.sentence(against), *self.notes()]
        if self.prediction.predicted:
            lines.append("Models: " + ", ".join(f"{model} says {name}" for model, name in self.opinions.items()))
            lines += ["", *self._table([self.prediction.predicted, self.rival(against) or ""], most_rows)]
        return "\n".join(lines)

    def _table(self, names: list[str], most_rows: int) -> list[str]:
        rows = self.strongest(names[1])
        cells = [
            (row.token[:36] + f" ×{row.count}" * (row.count > 1), row.field, [row.by_class[name] for name in names])
            for row in rows[:most_rows]
        ]
        if rest := rows[most_rows:]:
            cells.append((f"{len(rest):,} others", "", [sum(row.by_class[name] for row in rest) for name in names]))
        cells.append(("total = score", "", [self.prediction.scores[name] for name in names]))
        width = max(len(cell[0]) for cell in cells)
        return [
            f"{'':{width}}  {'':7}  {names[0][:12]:>12}  {names[1][:12]:>12}  {'pull':>10}",
            *(f"{token:{width}}  {field:7}  {a:12.3f}  {b:12.3f}  {a - b:+10.3f}" for token, field, (a, b) in cells),
        ]


def explain(snapshot: Snapshot, message: Message, model_name: str | None = None) -> Explanation:
    block, classifier = tokenize([message]), snapshot.classifier_for(model_name)
    needs = snapshot.needs() or "The model is being trained."
    (prediction,) = classifier.predict(block, facts_of([message]))
    opinions = {
        name: classifier.catalog.classes[int(trained.model.classes[trained.model.scores(block).values.argmax()])].name
        for name in snapshot.catalog.shown_models
        if (trained := snapshot.trained(name))
    }
    if not (classifier.trained and prediction.predicted):
        nothing = Breakdown(
            np.zeros(0), np.zeros((len(block.tokens), 0)), np.full(len(block.tokens), Use.UNUSED, np.uint8)
        )
        return Explanation(message, block, classifier, prediction, *_token_rows(block, nothing, []), {}, needs)

    def row(token: str, field: str, values: Floats) -> Contribution:
        return Contribution(token, field, 1, dict(zip(classifier.names, values.tolist(), strict=True)))

    model = classifier.trained.model
    breakdown = model.breakdown(block)
    rows, tokens = _token_rows(block, breakdown, classifier.names)
    extra = [row("prior", PRIOR, breakdown.prior)]
    extra += [] if breakdown.absent is None else [row("absent words", ABSENT, breakdown.absent)]
    extra += [row(lean.word, LEAN, pushes[0]) for lean, pushes in classifier.leanings(block, model.scores(block))]
    opinions[classifier.trained.name] = prediction.predicted
    return Explanation(
        message, block, classifier, prediction, rows + extra, tokens + [[] for _ in extra], opinions, None
    )


def _token_rows(block: Block, breakdown: Breakdown, names: list[str]) -> tuple[list[Contribution], list[list[int]]]:
    """One row for each word in each field, however often and in whatever case it is written."""
    places = defaultdict(list)
    for place, key in enumerate(block.keys.tolist()):
        places[key].append(place)
    words, is_nonzero = folded(block.words.written), np.asarray(breakdown.by_token.any(axis=1))
    rows = []
    for tokens in places.values():
        first = tokens[0]
        field = Field(block.fields[first])
        word = (block.words.written if field == Field.COLUMN else words)[block.tokens[first]]
        use = Use.COUNTED if is_nonzero[tokens].any() else Use(breakdown.uses[tokens].min())
        by_class = dict(zip(names, breakdown.by_token[tokens].sum(axis=0).tolist(), strict=True))
        value = float(block.values[first]) if len(block.values) else None
        rows.append(
            Contribution(describe(field, word), field.name.lower(), len(tokens), by_class, value, use.name.lower())
        )
    return rows, list(places.values())
