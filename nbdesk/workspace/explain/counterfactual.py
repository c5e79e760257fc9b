"""What would change a prediction: the fewest words to take out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Floats
from nbdesk.task import Task
from nbdesk.text.block import Block
from nbdesk.text.keys import Field
from nbdesk.workspace.explain.explanation import Explanation
from nbdesk.workspace.wording import counted, listing, quoted

MOST_WORDS = 200
MOST_RIVALS = 3
MOST_TOKENS_AT_ONCE = 500_000
MOST_WORDS_NAMED = 12
REMOVABLE_FIELDS = ("body", "subject", "hidden", "column")


@dataclass(frozen=True)
class Flip:
    words: list[str]
    becomes: str

    def __str__(self) -> str:
        some = [quoted(word) for word in self.words[:MOST_WORDS_NAMED]]
        if len(self.words) > MOST_WORDS_NAMED:
            some.append(f"{len(self.words) - MOST_WORDS_NAMED} more")
        return f"Without {counted(len(self.words), 'word')}, it would lean to {self.becomes}: {listing(some)}."


def _variants(block: Block, is_kept: NDArray[np.bool_]) -> Block:
    """Copies of a message, each with only the tokens that its row of `is_kept` marks."""
    rows, tokens = np.nonzero(is_kept)
    parts = np.repeat(np.arange(len(Field)), block.lengths[:, 0])[tokens]
    tokens = tokens[np.argsort(parts, kind="stable")]
    lengths = np.bincount(parts * len(is_kept) + rows, minlength=len(Field) * len(is_kept)).reshape(len(Field), -1)
    values = block.values[tokens] if len(block.values) else block.values
    return Block(block.words, block.tokens[tokens], lengths.astype(np.int32), values)


def fewest_removals(explanation: Explanation, against: str | None, task: Task) -> Flip | None:
    """Words go in order of what each alone would change, and every answer has been rescored without them.

    That is the true minimum for the count models, whose words act independently, and nearly so for `tuned`.
    """
    block, classifier = explanation.block, explanation.classifier
    predicted = explanation.prediction.predicted
    rivals = [against] if against in explanation.ranking[1:] else explanation.ranking[1 : MOST_RIVALS + 1]
    places: dict[str, list[int]] = {}
    pulls: dict[str, float] = {}
    for row, tokens in zip(explanation.rows, explanation.tokens, strict=True):
        if row.use == "counted" and row.field in REMOVABLE_FIELDS:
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
