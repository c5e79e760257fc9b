"""An explanation in words: its headline, its sentence and its notes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nbdesk.workspace.catalog import UNSURE, Catalog, plain
from nbdesk.workspace.explain.contribution import Topic
from nbdesk.workspace.explain.reasons import FORMATTING_OF_A_ROW, Group
from nbdesk.workspace.models.classifier import Prediction
from nbdesk.workspace.parsing.batch import facts_of
from nbdesk.workspace.wording import listing, percent, quoted, reworded

if TYPE_CHECKING:
    from nbdesk.workspace.explain.explanation import Explanation

MOST_REASONS = 3
MOST_OF_IT = 0.5  # Above this share of all that speaks for the prediction, a group is what "mostly" does.
LEAST_SHARE_NAMED = 0.15
LEAST_SHARE_AGAINST = 0.25
FEWEST_KNOWN_TOKENS = 2  # to give reasons for an unsure verdict

NOUNS = {
    Topic.WORDING: "its wording",
    Topic.SENDER: "its sender",
    Topic.RECIPIENTS: "who it is sent to",
    Topic.LINKS: "its links",
    Topic.HIDDEN: "its hidden text",
    Topic.FORMATTING: "its technical details",
    Topic.VALUES: "its values",
    Topic.ABSENT: "the words that it lacks",
    Topic.LEANS: "the words that you lean on",
    Topic.START: "the starting point",
}
_EXAMPLES_NAMED = {
    Topic.WORDING: 2,
    Topic.SENDER: 1,
    Topic.LINKS: 1,
    Topic.VALUES: 2,
    Topic.LEANS: 2,
}


def headline(prediction: Prediction) -> str:
    if prediction.decided_by:
        return f"{prediction.verdict}, by a rule"
    if prediction.verdict == UNSURE:
        return UNSURE
    return f"{prediction.verdict}, {percent(prediction.confidence)}"


def sentence(explanation: Explanation, against: str | None) -> str:
    prediction = explanation.prediction
    if not prediction.predicted:
        return explanation.needs or ""
    name, share = quoted(prediction.predicted), percent(prediction.confidence)
    if prediction.decided_by:
        return f"That is {prediction.decided_by}. It outranks the model, which says {name} ({share})."
    if prediction.verdict != UNSURE:
        return _reasons(explanation, against)
    if prediction.why_unsure:
        why_unsure = reworded(prediction.why_unsure, explanation.classifier.catalog.item_noun)
        return f"{why_unsure} By its score alone it leans to {name} ({share})."
    if sum(row.is_token for row in explanation.contributions) < FEWEST_KNOWN_TOKENS:
        return reworded("Hardly any of it is known yet. Label it, or mail like it.", explanation.noun)
    return f"It leans to {name} ({share}), too little to be sure. {_reasons(explanation, against)}"


def _reasons(explanation: Explanation, against: str | None) -> str:
    catalog, groups = explanation.classifier.catalog, explanation.groups(against)
    predicted, rival = explanation.prediction.predicted or "", explanation.rival(against) or ""
    ours, theirs = _mail_of(catalog, predicted), _mail_of(catalog, rival)
    in_favour = sum(group.pull for group in groups if group.pull > 0)
    evidence = [group for group in groups if group.topic != Topic.START and group.pull]
    head_start = sum(group.pull for group in groups if group.topic == Topic.START)
    if not in_favour:
        return f"Nothing in it tells {ours} from {theirs}."
    if not evidence:
        return f"Nothing in it is known, so the starting point decides, and that favours {quoted(predicted)}."
    if sum(group.pull for group in evidence) <= 0:
        return (
            f"Every {explanation.noun} starts out nearer to {quoted(predicted)} than to {quoted(rival)}. "
            f"This one is a little more like {theirs}, but not enough to outweigh that."
        )

    first, *others = evidence
    others = [group for group in others if group.pull >= LEAST_SHARE_NAMED * in_favour][: MOST_REASONS - 1]
    is_compared = len(explanation.ranking) > 2 and against == rival
    likeness = f"It is more like {ours} than {theirs}" if is_compared else f"It looks like {ours}"
    if head_start > MOST_OF_IT * in_favour:
        said = (
            f"It is a little like {ours} in {_reason(first)}, "
            f"but it is mostly the starting point that favours {quoted(predicted)}."
        )
    elif first.pull > MOST_OF_IT * in_favour:
        lesser = [_reason(group) if group.topic == Topic.WORDING else _noun_for(group) for group in others]
        also = f", and also {listing(lesser)}" if others else ""
        said = f"{likeness}, mostly because of {_reason(first)}{also}."
    else:
        said = f"{likeness} because of {listing([_reason(group) for group in (first, *others)])}."
    contrary = evidence[-1]
    if -contrary.pull >= LEAST_SHARE_AGAINST * in_favour:
        return f"{said} Going only by {_noun_for(contrary)}, it is more like {theirs}."
    if len(explanation.ranking) > 2 and not is_compared:
        return f"{said} The next best fit is {quoted(rival)}."
    return said


def _mail_of(catalog: Catalog, name: str) -> str:
    """A class's name may be any word, or one of the trade's, so a sentence cannot use it bare."""
    if catalog.item_noun == "row":
        return f"the rows labelled {quoted(name)}"
    if plain(name) in ("spam", "junk"):
        return f"your {name}"
    if plain(name) == "ham":
        return f"your good mail ({quoted(name)})"
    return f"your {quoted(name)} mail"


def _noun_for(group: Group) -> str:
    return "its formatting" if group.title == FORMATTING_OF_A_ROW else NOUNS[group.topic]


def _reason(group: Group) -> str:
    examples = group.examples[: _EXAMPLES_NAMED.get(group.topic, 0)]
    return f"{_noun_for(group)} ({', '.join(examples)})" if examples else _noun_for(group)


def notes(explanation: Explanation) -> list[str]:
    found = _rule_notes(explanation)
    if explanation.message.other_verdict:
        found.append(f"Another filter’s verdict, which nbdesk does not use: {explanation.message.other_verdict}")
    return found


def _rule_notes(explanation: Explanation) -> list[str]:
    (rule,) = explanation.classifier.rules_set_aside(facts_of([explanation.message]))
    return [f"The sender may be forged, so {rule} does not apply."] if rule else []


def label_note(label: str | None, origin: str | None, prediction: Prediction) -> str:
    """The label of a stored message, and where it came from."""
    if label is None:
        return ""
    is_overruling = prediction.predicted is not None and label != prediction.verdict
    said = f"Labelled {quoted(label)}, which outranks the verdict." if is_overruling else f"Labelled {quoted(label)}."
    return f"{said} {origin}" if origin else said
