"""What would change a prediction: the fewest words to take out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbdesk.bayes.model import Floats
from nbdesk.task import Task
from nbdesk.text.block import Block
from nbdesk.text.keys import Field
from nbdesk.workspace.explain.explanation import Explanation
from nbdesk.workspace.wording import counted, listing, quoted

MOST_WORDS = 200
MOST_RIVALS = 3
MOST_TOKENS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Flip:
    words: list[str]
    becomes: str

    def __str__(self) -> str:
        some = [quoted(word) for word in self.words[:12]] + [f"{len(self.words) - 12} more"] * (len(self.words) > 12)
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
    block, classifier, predicted = explanation.block, explanation.classifier, explanation.prediction.predicted
    rivals = [against] if against in explanation.ranking[1:] else explanation.ranking[1 : MOST_RIVALS + 1]
    places: dict[str, list[int]] = {}
    pulls: dict[str, float] = {}
    for row, tokens in zip(explanation.rows, explanation.tokens, strict=True):
        if row.use == "counted" and row.field in ("body", "subject", "hidden", "column"):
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
        for some in np.array_split(is_removed, min(len(is_removed), 1 + is_removed.size // MOST_TOKENS_AT_ONCE)):
            task.check()
            parts.append(classifier.scores(_variants(block, ~some)).values)
        return np.concatenate(parts)

    alone, ours = rescored(holds), classifier.names.index(predicted)
    flips = []
    for rival in (classifier.names.index(name or "") for name in rivals):
        order = np.argsort(alone[:, ours] - alone[:, rival], kind="stable")
        winners = rescored(np.logical_or.accumulate(holds[order])).argmax(axis=1)
        if len(changed := np.flatnonzero(winners == rival if against else winners != ours)):
            flips.append(
                Flip([words[index] for index in order[: changed[0] + 1]], classifier.names[winners[changed[0]]])
            )
    return min(flips, key=lambda flip: len(flip.words), default=None)
