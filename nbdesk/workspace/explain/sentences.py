"""An explanation in words: its headline, its sentence, its notes, and the whole as plain text."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from nbdesk.workspace.catalog import UNSURE
from nbdesk.workspace.models.classifier import Prediction
from nbdesk.workspace.parsing.batch import facts_of
from nbdesk.workspace.wording import listing, percent, quoted

if TYPE_CHECKING:
    from nbdesk.workspace.explain.explanation import Contribution, Explanation

MOST_REASONS = 2
MOST_EXAMPLES = 3  # for each reason
MOST_TIMES_WEAKER = 5  # than the first reason, for another to be worth naming
FEWEST_KNOWN_TOKENS = 2  # to give reasons for an unsure verdict
MOST_LINKS_NOTED = 2

# In characters
EXAMPLE_LENGTH = 30
QUOTATION_LENGTH = 80
TOKEN_WIDTH = 36
FIELD_WIDTH = 7
SCORE_WIDTH = 12
PULL_WIDTH = 10

_KIND_BY_FIELD = {
    "body": "its words",
    "subject": "its words",
    "sender": "its sender",
    "address": "its sender",
    "hidden": "its hidden text",
    "link": "its links",
    "markup": "its formatting",
    "column": "its values",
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
    share = percent(prediction.confidence)
    if prediction.decided_by:
        return f"That is {prediction.decided_by}. It outranks the model, which says {prediction.predicted} ({share})."
    reasons = _reasons(explanation, against)
    because = f", mostly because of {listing(reasons)}" if reasons else ""
    if prediction.verdict != UNSURE:
        return f"It is {prediction.predicted} rather than {explanation.rival(against)}{because}."
    if sum(row.is_token for row in explanation.contributions) < FEWEST_KNOWN_TOKENS:
        return "Hardly any of it is known yet. Label it, or mail like it."
    return f"It leans to {prediction.predicted} ({share}){because}. That is too little to be sure."


def _reasons(explanation: Explanation, against: str | None) -> list[str]:
    """The kinds of evidence that do most for the prediction, with the strongest words by name."""
    predicted, rival = explanation.prediction.predicted, explanation.rival(against)
    pulls: defaultdict[str, float] = defaultdict(float)
    examples = defaultdict(list)
    for row in explanation.strongest(against):
        kind = _KIND_BY_FIELD.get(row.field, "its headers") if row.is_token else row.wording
        pull = row.pull(predicted, rival)
        pulls[kind] += pull
        if pull > 0 and _is_quotable(row):
            examples[kind].append(quoted(row.token[:EXAMPLE_LENGTH]))
    kinds = sorted(pulls, key=lambda kind: -pulls[kind])[:MOST_REASONS]
    reasons = []
    for kind in kinds:
        if pulls[kind] > max(0, pulls[kinds[0]] / MOST_TIMES_WEAKER):
            distinct = list(dict.fromkeys(examples[kind]))[:MOST_EXAMPLES]
            reasons.append(f"{kind} ({', '.join(distinct)})" if distinct else kind)
    return reasons


def _is_quotable(row: Contribution) -> bool:
    """Whether a reader would recognise the token from the message."""
    if row.field in ("body", "subject", "hidden"):
        return row.token.isalnum()
    return row.field in ("link", "column")


def notes(explanation: Explanation) -> list[str]:
    message = explanation.message
    found = _rule_notes(explanation)
    for link in explanation.misleading_links[:MOST_LINKS_NOTED]:
        found.append(f"A link that reads {quoted(link.text[:QUOTATION_LENGTH])} leads to {link.host}.")
    hidden = " ".join(message.hidden_text.split())
    if len(hidden) > QUOTATION_LENGTH:
        hidden = hidden[:QUOTATION_LENGTH] + "…"
    if hidden:
        found.append(f"It holds hidden text: {quoted(hidden)}")
    if message.other_verdict:
        found.append(f"Another filter’s verdict, which nbdesk does not use: {message.other_verdict}")
    return found


def _rule_notes(explanation: Explanation) -> list[str]:
    (rule,) = explanation.classifier.rules_set_aside(facts_of([explanation.message]))
    if not rule:
        return []
    if explanation.message.fails_dmarc:
        cause = "It failed your mail server’s check of the sender (DMARC)"
    else:
        cause = "Its From header does not name one clear sender"
    return [f"{cause}, so it may be forged, and {rule} does not apply."]


def as_text(explanation: Explanation, against: str | None, most_rows: int) -> str:
    prediction = explanation.prediction
    lines = [f"Verdict: {headline(prediction)}", sentence(explanation, against), *notes(explanation)]
    if prediction.predicted:
        lines.append("Models: " + ", ".join(f"{model} says {name}" for model, name in explanation.opinions.items()))
        lines.append("")
        lines += _table(explanation, prediction.predicted, explanation.rival(against) or "", most_rows)
    return "\n".join(lines)


def _table(explanation: Explanation, predicted: str, rival: str, most_rows: int) -> list[str]:
    """What each token adds to the scores of the two classes, and the difference."""
    rows = explanation.strongest(rival)
    entries = []
    for row in rows[:most_rows]:
        times = f" ×{row.count}" if row.count > 1 else ""
        entries.append((row.token[:TOKEN_WIDTH] + times, row.field, row.by_class[predicted], row.by_class[rival]))
    if rest := rows[most_rows:]:
        ours = sum(row.by_class[predicted] for row in rest)
        theirs = sum(row.by_class[rival] for row in rest)
        entries.append((f"{len(rest):,} others", "", ours, theirs))
    scores = explanation.prediction.scores
    entries.append(("total = score", "", scores[predicted], scores[rival]))
    width = max(len(token) for token, *_ in entries)

    def line(token: str, field: str, ours: str, theirs: str, pull: str) -> str:
        figures = f"{ours:>{SCORE_WIDTH}}  {theirs:>{SCORE_WIDTH}}  {pull:>{PULL_WIDTH}}"
        return f"{token:{width}}  {field:{FIELD_WIDTH}}  {figures}"

    lines = [line("", "", predicted[:SCORE_WIDTH], rival[:SCORE_WIDTH], "pull")]
    for token, field, ours, theirs in entries:
        lines.append(line(token, field, f"{ours:.3f}", f"{theirs:.3f}", f"{ours - theirs:+.3f}"))
    return lines
