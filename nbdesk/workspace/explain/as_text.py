"""A whole explanation as plain text, for a terminal or the clipboard."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from nbdesk.workspace.explain import probability
from nbdesk.workspace.explain.contribution import Contribution, Topic
from nbdesk.workspace.explain.reasons import Group

if TYPE_CHECKING:
    from nbdesk.workspace.explain.explanation import Explanation

# In characters
TOKEN_WIDTH = 56
SCORE_WIDTH = 12

_ONE_ROW_TOPICS = (Topic.START, Topic.ABSENT)


class _Entry(NamedTuple):
    name: str
    by_class: dict[str, float]
    remark: str = ""


def as_text(explanation: Explanation, against: str | None, most_rows: int) -> str:
    lines = [f"Verdict: {explanation.headline}", explanation.sentence(against), explanation.history.sentence]
    lines += [f"Warning: {warning.text}" for warning in explanation.warnings]
    lines = list(filter(None, [*lines, explanation.label_note, *explanation.notes()]))
    if explanation.prediction.predicted:
        lines += ["", *_table(explanation, explanation.rival(against) or "", most_rows)]
        lines += ["", *probability.steps(explanation)]
        lines.append("Models: " + ", ".join(f"{model} says {name}" for model, name in explanation.opinions.items()))
    return "\n".join(lines)


def _table(explanation: Explanation, rival: str, most_rows: int) -> list[str]:
    """What each group and its strongest rows add to the scores of the two classes, and the difference."""
    predicted, groups, pulls = explanation.ranking[0], explanation.groups(rival), explanation.pulls(rival)
    telling = [index for group in groups if group.topic not in _ONE_ROW_TOPICS for index in group.leading]
    telling = [index for index in telling if explanation.rows[index].use == "counted"]
    shown = set(sorted(telling, key=lambda index: -abs(pulls[index]))[:most_rows])
    entries = [entry for group in groups for entry in _entries(explanation, group, shown, rival)]
    entries.append(
        _Entry("total = lead" if explanation.is_mirrored else "total = score", explanation.prediction.scores)
    )
    width = max(len(entry.name) for entry in entries)
    names = [] if explanation.is_mirrored else [predicted, rival]

    def line(name: str, figures: list[str], remark: str) -> str:
        columns = "".join(f"{text[:SCORE_WIDTH]:>{SCORE_WIDTH + 1}}" for text in figures)
        return f"{name:{width}}{columns}  {remark}".rstrip()

    lines = [line("", [*names, "pull"], f"+ toward {predicted}, - toward {rival}")]
    for name, by_class, remark in entries:
        figures = [f"{by_class[each]:.3f}" for each in names]
        lines.append(line(name, [*figures, f"{by_class[predicted] - by_class[rival]:+z.3f}"], remark))
    return lines


def _entries(explanation: Explanation, group: Group, shown: set[int], rival: str) -> list[_Entry]:
    entries = [_Entry(group.title, group.by_class, group.summary)]
    for index in group.rows:
        if index in shown:
            row = explanation.rows[index]
            entries.append(_Entry(f"  {_name(row)}", row.by_class, explanation.seen_in(index, rival)))
    rest = [index for index in group.rows if index not in shown and explanation.rows[index].use == "counted"]
    if rest and len(entries) > 1:
        entries.append(_Entry(f"  {len(rest):,} more", explanation.sum_of(rest)))
    return entries


def _name(row: Contribution) -> str:
    name = row.token[:TOKEN_WIDTH]
    if row.field == "subject":
        name += " (subject)"
    return f"{name} ×{row.count}" if row.count > 1 else name
