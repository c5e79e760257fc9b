"""One word, in full: its counts, its arithmetic, and the messages that taught it."""

from dataclasses import dataclass

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.bayes.gaussian import Gaussian
from nbdesk.bayes.model_kinds import KINDS
from nbdesk.bayes.terms import token_keys
from nbdesk.bayes.textbook import CountModel
from nbdesk.task import Task
from nbdesk.text.evidence import describe
from nbdesk.text.keys import Field, Keys, hashes, in_field, look_up
from nbdesk.text.language import stemmer
from nbdesk.text.spelling import folded
from nbdesk.workspace.explain.explanation import Explanation
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.wording import counted


@dataclass(frozen=True)
class InClass:
    name: str
    figures: str  # its counts, or a column's mean and spread
    probability: float | None
    arithmetic: str


@dataclass(frozen=True)
class WordDetail:
    word: str
    field: Field
    model: str  # whose arithmetic this is
    classes: list[InClass]
    parts: list[tuple[str, dict[str, float]]]  # what it adds under `tuned`, in the message that was explained
    taught_by: Indices  # the labelled messages that hold it

    @property
    def title(self) -> str:
        return describe(self.field, self.word)


def word_in(snapshot: Snapshot, explanation: Explanation, row: int, task: Task) -> WordDetail:
    """The word of one row of an explanation."""
    block, tokens = explanation.block, np.array(explanation.tokens[row])
    word, field = block.words.written[block.tokens[tokens[0]]], Field(block.fields[tokens[0]])
    found = word_detail(snapshot, word, field, explanation.model, task, explanation.rows[row].value)
    if trained := explanation.classifier.trained:
        for name, values in trained.model.parts(block, tokens):
            found.parts.append((name, dict(zip(explanation.classifier.names, values.tolist(), strict=True))))
    return found


def word_detail(
    snapshot: Snapshot, word: str, field: Field, model: str | None, task: Task, value: float | None = None
) -> WordDetail:
    """`tuned` has no counts of its own to show, so it shows the multinomial's."""
    options, name = snapshot.catalog.settings.options, KINDS[snapshot.catalog.model(model)].figures_from
    (spelling,) = folded([" ".join(word.split())])
    stem = stemmer(options.stemming)(spelling) if options.stemming and field < Field.SENDER else spelling
    key, trained = in_field(hashes([stem]), field), snapshot.trained(name)
    names = [snapshot.catalog.classes[number].name for number in trained.model.classes.tolist()] if trained else []
    shown = word if field == Field.COLUMN else spelling
    if trained and isinstance(trained.model, Gaussian):
        return WordDetail(
            shown, field, name, _spreads(trained.model, hashes([stem]), names, value), [], np.empty(0, np.intp)
        )
    taught_by = [np.empty(0, np.intp)]
    for ids, block in snapshot.state.corpus(snapshot.state.examples.ids):
        task.check()
        is_word = token_keys(block, options) == key[0]
        taught_by.append(ids[np.unique(block.rows[is_word & (block.values > 0) if len(block.values) else is_word])])
    holders = np.concatenate(taught_by)
    classes = (
        _counts(snapshot, trained.model, key, holders) if trained and isinstance(trained.model, CountModel) else []
    )
    return WordDetail(shown, field, name, classes, [], holders)


def _counts(snapshot: Snapshot, model: CountModel, key: Keys, taught_by: Indices) -> list[InClass]:
    occurrences, holders = model.counts.table(key)
    (above,), below = model.fraction(occurrences, holders)
    (theta,), alpha = model.theta(occurrences, holders), f"{model.alpha:g}"
    tally = snapshot.tally(snapshot.state.labels, taught_by)
    found = []
    for c, number in enumerate(model.classes.tolist()):
        in_class = counted(model.counts.messages[number], snapshot.catalog.item_noun)
        share = f"in {int(holders[0, c]) or tally.get(number, 0):,} of {in_class}"
        name = snapshot.catalog.classes[number].name
        if not holders.any():
            found.append(InClass(name, share, None, ""))
            continue
        fraction = f"({_figure(above[c])} + {alpha}) ÷ ({_figure(below[c])} + {alpha} × {model.outcomes:,})"
        arithmetic = f"{fraction} = {theta[c]:.3g};  log = {np.log(theta[c]):.3f}"
        times = "once" if occurrences[0, c] == 1 else f"{_figure(occurrences[0, c])} times"
        found.append(InClass(name, f"{times}, {share}", float(theta[c]), arithmetic))
    return found


def _spreads(model: Gaussian, key: Keys, names: list[str], value: float | None) -> list[InClass]:
    (column,), (is_known,) = look_up(model.keys, key)
    found = []
    for name, mean, variance in (
        zip(names, model.means[column], model.variances[column], strict=True) if is_known else ()
    ):
        x = "x" if value is None else f"{value:g}"
        arithmetic = f"−½ log(2π × {variance:.4g}) − ({x} − {mean:.4g})² ÷ (2 × {variance:.4g})"
        found.append(InClass(name, f"mean {mean:.4g}, standard deviation {np.sqrt(variance):.3g}", None, arithmetic))
    return found


def _figure(number: float) -> str:
    return f"{number:,.0f}" if number == round(number) else f"{number:,.2f}"
