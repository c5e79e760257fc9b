"""An explanation's rows in groups, such as its wording or its sender. Each group is the sum of its rows."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from nbdesk.arrays import Floats
from nbdesk.workspace.explain.contribution import Contribution, Topic
from nbdesk.workspace.explain.phrases import Phrase, best_phrases
from nbdesk.workspace.sanitise import one_line
from nbdesk.workspace.wording import counted, quoted

if TYPE_CHECKING:
    from nbdesk.workspace.explain.explanation import Explanation

MOST_UNFOLDED = 10  # A group with no more rows than this shows them all.
MOST_LEADING = 6
MOST_EXAMPLES = 3
LONGEST_EXAMPLE = 40  # characters
LONGEST_ADDRESS = 60
LONGEST_SUMMARY = 52
LEAST_PULL = 0.0005  # Less would be shown as 0.000.

TITLES = {
    Topic.WORDING: "Wording",
    Topic.SENDER: "Sender",
    Topic.RECIPIENTS: "Recipients",
    Topic.LINKS: "Links",
    Topic.HIDDEN: "Hidden text",
    Topic.FORMATTING: "Formatting, headers",
    Topic.VALUES: "Values",
    Topic.ABSENT: "Words that it lacks",
    Topic.LEANS: "Your leans",
    Topic.START: "Starting point",
}
FORMATTING_OF_A_ROW = "Formatting"  # as a title, since a row has no headers
_ABOUT_ENCODING = ("has a part of type", "sent as", "written in")  # as `evidence.describe` words them
_NOTHING_KNOWN = {
    Topic.WORDING: "none of its words is known yet",
    Topic.SENDER: "nothing learned about this sender yet",
    Topic.LINKS: "nothing learned about where they lead",
}


@dataclass(frozen=True)
class Fold:
    """Small rows that are shown as one."""

    title: str
    rows: list[int]


@dataclass(frozen=True)
class Group:
    topic: Topic
    pull: float  # toward the predicted class, and away from its rival
    by_class: dict[str, float]
    rows: list[int]  # of the explanation, the strongest first
    leading: list[int]  # those that are not in a fold
    folds: list[Fold]
    phrases: list[Phrase]  # of the wording
    examples: list[str]  # that pull the way that the group does
    summary: str
    title: str


def groups_of(explanation: Explanation, rival: str) -> list[Group]:
    """From the one that does most for the prediction to the one that does most against it. Then those that do
    nothing, and last the starting point.
    """
    pulls = explanation.pulls(rival)
    members = defaultdict(list)
    for index in np.argsort(-np.abs(pulls), kind="stable").tolist():
        if _is_listed(explanation.rows[index]):
            members[explanation.rows[index].group].append(index)
    groups = [_group(explanation, topic, rows, pulls, rival) for topic, rows in members.items()]
    return sorted(groups, key=lambda group: (group.topic == Topic.START, not group.pull, -group.pull))


def _is_listed(row: Contribution) -> bool:
    """A token that adds nothing is listed only if the model reads it, and a person can see it in the message."""
    if row.use == "counted":
        return True
    return row.use != "unused" and not row.is_described


def _group(explanation: Explanation, topic: Topic, rows: list[int], pulls: Floats, rival: str) -> Group:
    pull = float(pulls[rows].sum())
    its_way = pulls if pull >= 0 else -pulls
    leading, folds = _folded(explanation, topic, rows)
    phrases = best_phrases(explanation, its_way) if topic == Topic.WORDING else []
    if topic == Topic.WORDING:
        examples = [quoted(phrase.text) for phrase in phrases]
    else:
        agreeing = [index for index in rows if its_way[index] > 0 and not explanation.is_filler[index]]
        examples = _examples([explanation.rows[index] for index in agreeing], explanation)
    if topic == Topic.START:
        summary = _starting_point(explanation, pull, rival)
    else:
        summary = _summary(explanation, topic, rows, examples)
    title = _title(topic, explanation.noun)
    return Group(topic, pull, explanation.sum_of(rows), rows, leading, folds, phrases, examples, summary, title)


def _title(topic: Topic, noun: str) -> str:
    return FORMATTING_OF_A_ROW if topic == Topic.FORMATTING and noun == "row" else TITLES[topic]


def _folded(explanation: Explanation, topic: Topic, rows: list[int]) -> tuple[list[int], list[Fold]]:
    counting = [index for index in rows if explanation.rows[index].use == "counted"]
    idle = [index for index in rows if explanation.rows[index].use != "counted"]
    if len(rows) <= MOST_UNFOLDED:
        return counting + idle, []
    if topic == Topic.FORMATTING:
        minor = [index for index in counting if _is_about_layout(explanation.rows[index])]
        minor_title, noun = counted(len(minor), "detail of layout", "details of layout"), "sign"
    else:
        minor = [index for index in counting if explanation.is_filler[index]]
        minor_title, noun = counted(len(minor), "small word or sign", "small words, signs"), _noun(topic)
    set_aside = set(minor)
    telling = [index for index in counting if index not in set_aside]
    weaker = telling[MOST_LEADING:]
    folds = [
        Fold(counted(len(weaker), f"weaker {noun}"), weaker),
        Fold(minor_title, minor),
        Fold(f"{len(idle):,} not counted", idle),
    ]
    return telling[:MOST_LEADING], [fold for fold in folds if fold.rows]


def _noun(topic: Topic) -> str:
    nouns = {Topic.LINKS: "link", Topic.VALUES: "value", Topic.SENDER: "sign", Topic.RECIPIENTS: "recipient"}
    return nouns.get(topic, "word")


def _is_about_layout(row: Contribution) -> bool:
    """An HTML tag, or how the lines of the text are set out."""
    return row.field == "markup" and not row.token.startswith(_ABOUT_ENCODING)


def _examples(rows: list[Contribution], explanation: Explanation) -> list[str]:
    named = (_example(row, explanation) for row in rows[: 4 * MOST_EXAMPLES])
    return list(dict.fromkeys(filter(None, named)))[:MOST_EXAMPLES]


def _example(row: Contribution, explanation: Explanation) -> str:
    """A row in a few plain words; nothing for one that would mean nothing to a reader."""
    token = row.token[:LONGEST_EXAMPLE]
    if row.group == Topic.FORMATTING:
        return _formatting_example(row)
    if row.group == Topic.SENDER:
        return _sender_example(row, explanation)
    if row.group == Topic.RECIPIENTS:
        return row.token.removeprefix("sent to ")[:LONGEST_ADDRESS]
    if row.group == Topic.LINKS:
        return token
    if row.value is not None:
        return f"{token} = {row.value:g}"
    return "" if row.group in (Topic.START, Topic.ABSENT) else quoted(token)


def _formatting_example(row: Contribution) -> str:
    if row.field == "route":
        return "the servers it passed"
    if row.field == "markup":
        return "its layout" if _is_about_layout(row) else "how its text is encoded"
    if row.token.startswith("has the header List-"):
        return "signs of a mailing list"
    return "technical details of its sending"


def _sender_example(row: Contribution, explanation: Explanation) -> str:
    message = explanation.message
    if row.token.startswith("@"):
        return f"an address at {row.token[1:LONGEST_EXAMPLE]}"
    if row.field == "address" and not explanation.history.from_sender.labels:
        return row.token  # Of a stranger's address, only this word is known.
    if row.field == "address" or "@" in row.token:
        return one_line(message.sender_address[:LONGEST_ADDRESS])
    return f"the name {quoted(one_line(message.sender_name[:LONGEST_EXAMPLE]))}"


def _summary(explanation: Explanation, topic: Topic, rows: list[int], examples: list[str]) -> str:
    if topic == Topic.ABSENT:
        return "a usual word also counts when it is missing"
    if topic == Topic.HIDDEN:
        return f"{counted(len(explanation.message.hidden_text.split()), 'word')} that you would not see"
    if all(explanation.rows[index].use != "counted" for index in rows):
        return _NOTHING_KNOWN.get(topic, "nothing known yet")
    if not examples:
        return "only small words, numbers and punctuation" if topic == Topic.WORDING else "nothing that stands out"
    if topic == Topic.SENDER:
        return examples[0]  # The others would name the same sender again.
    fitting = examples.copy()
    while len(fitting) > 1 and len(", ".join(fitting)) > LONGEST_SUMMARY:
        fitting.pop()
    return "to " + ", ".join(fitting) if topic in (Topic.LINKS, Topic.RECIPIENTS) else ", ".join(fitting)


def _starting_point(explanation: Explanation, pull: float, rival: str) -> str:
    """A textbook prior is each class's share of the labels. That of `tuned` is fitted, and can favour a rare class."""
    if abs(pull) < LEAST_PULL:
        return "neither class has a head start"
    ahead, behind = explanation.prediction.predicted, rival
    if pull < 0:
        ahead, behind = rival, ahead or ""
    if explanation.is_textbook:
        return f"more is labelled {ahead} than {behind}"
    if len(explanation.ranking) > 2:  # A third class may start ahead of both.
        return f"a head start for {ahead}, whatever the {explanation.noun}"
    return f"every {explanation.noun} starts out leaning to {ahead}"
