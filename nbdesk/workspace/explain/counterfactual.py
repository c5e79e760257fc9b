"""What would change a prediction: a few words to take out, or a whole group."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Floats
from nbdesk.task import Task
from nbdesk.text.block import Block
from nbdesk.text.keys import Field
from nbdesk.workspace.explain.contribution import Topic
from nbdesk.workspace.explain.explanation import Explanation
from nbdesk.workspace.explain.sentences import NOUNS
from nbdesk.workspace.wording import listing, quoted

MOST_WORDS = 200
MOST_RIVALS = 3
MOST_TOKENS_AT_ONCE = 500_000
MOST_WORDS_NAMED = 6  # More is no small change.
REMOVABLE_FIELDS = ("body", "subject", "hidden", "column")
# The least change first.
REMOVABLE_GROUPS = (Topic.LINKS, Topic.SENDER, Topic.RECIPIENTS, Topic.HIDDEN, Topic.FORMATTING, Topic.WORDING)
NO_SMALL_CHANGE = "No small change would. Neither a few words nor any one group of reasons decides it alone."


@dataclass(frozen=True)
class Flip:
    words: list[str]  # the fewest without which it `becomes` another class; empty if words cannot do that
    becomes: str
    group: Topic | None = None  # where it takes many words: a group without which it does

    @property
    def is_few_words(self) -> bool:
        return 0 < len(self.words) <= MOST_WORDS_NAMED

    def __str__(self) -> str:
        outcome = f"it would lean to {quoted(self.becomes)}"
        if self.is_few_words:
            return f"Without {listing([quoted(word) for word in self.words])}, {outcome}."
        if self.group:
            return f"No few words decide it. But leaving aside {NOUNS[self.group]}, {outcome}."
        return NO_SMALL_CHANGE


def smallest_change(explanation: Explanation, against: str | None, task: Task) -> Flip | None:
    """Every answer has been scored again without what it names."""
    if not explanation.prediction.predicted:
        return None
    by_words = _fewest_words(explanation, against, task)
    if by_words and by_words.is_few_words:
        return by_words
    by_group = _one_group(explanation, against)
    if by_words and by_group and by_words.becomes == by_group.becomes:
        return replace(by_words, group=by_group.group)
    return by_group or by_words


def _one_group(explanation: Explanation, against: str | None) -> Flip | None:
    block, classifier = explanation.block, explanation.classifier
    is_kept = np.ones((len(REMOVABLE_GROUPS), len(block.tokens)), bool)
    for row, tokens in zip(explanation.rows, explanation.tokens, strict=True):
        if row.group in REMOVABLE_GROUPS:
            is_kept[REMOVABLE_GROUPS.index(row.group), tokens] = False
    scores = classifier.scores(_variants(block, is_kept))
    wanted = [against] if against in explanation.ranking[1:] else explanation.ranking[1:]
    for topic, winner, known in zip(REMOVABLE_GROUPS, scores.values.argmax(axis=1), scores.known, strict=True):
        if classifier.names[winner] in wanted and known:  # With nothing left to judge, a lean would mean nothing.
            return Flip([], classifier.names[winner], topic)
    return None


def _variants(block: Block, is_kept: NDArray[np.bool_]) -> Block:
    """Copies of a message, each with only the tokens that its row of `is_kept` marks."""
    rows, tokens = np.nonzero(is_kept)
    parts = np.repeat(np.arange(len(Field)), block.lengths[:, 0])[tokens]
    tokens = tokens[np.argsort(parts, kind="stable")]
    lengths = np.bincount(parts * len(is_kept) + rows, minlength=len(Field) * len(is_kept)).reshape(len(Field), -1)
    values = block.values[tokens] if len(block.values) else block.values
    return Block(block.words, block.tokens[tokens], lengths.astype(np.int32), values)


def _fewest_words(explanation: Explanation, against: str | None, task: Task) -> Flip | None:
    """Words go in order of what each alone would change. Stopwords and the like stay.

    That is the true minimum for the count models, whose words act independently, and nearly so for `tuned`.
    """
    block, classifier = explanation.block, explanation.classifier
    predicted = explanation.prediction.predicted
    rivals = [against] if against in explanation.ranking[1:] else explanation.ranking[1 : MOST_RIVALS + 1]
    places: dict[str, list[int]] = {}
    pulls: dict[str, float] = {}
    for row, tokens, is_filler in zip(explanation.rows, explanation.tokens, explanation.is_filler, strict=True):
        if row.use == "counted" and row.field in REMOVABLE_FIELDS and not is_filler:
            places.setdefault(row.token, []).extend(tokens)
            pulls[row.token] = pulls.get(row.token, 0) + max(row.pull(predicted, rival) for rival in rivals)
    words = sorted(places, key=lambda word: -pulls[word])[:MOST_WORDS]
    if not (words and predicted):
        return None
    holds = np.zeros((len(words), len(block.tokens)), bool)
    for index, word in enumerate(words):
        holds[index, places[word]] = True

    def rescored(is_removed: NDArray[np.bool_]) -> Floats:
        parts = []
        part_count = min(len(is_removed), 1 + is_removed.size // MOST_TOKENS_AT_ONCE)
        for some in np.array_split(is_removed, part_count):
            task.check()
            parts.append(classifier.scores(_variants(block, ~some)).values)
        return np.concatenate(parts)

    without_each = rescored(holds)
    ours = classifier.names.index(predicted)
    flips = []
    for rival_name in rivals:
        rival = classifier.names.index(rival_name or "")
        order = np.argsort(without_each[:, ours] - without_each[:, rival], kind="stable")
        # Row n lacks the first n + 1 words of that order.
        winners = rescored(np.logical_or.accumulate(holds[order])).argmax(axis=1)
        has_flipped = winners == rival if against else winners != ours
        if has_flipped.any():
            first = int(has_flipped.argmax())
            removed = [words[index] for index in order[: first + 1]]
            flips.append(Flip(removed, classifier.names[winners[first]]))
    return min(flips, key=lambda flip: len(flip.words), default=None)
