"""Whether the interval that Quality shows holds the true accuracy, for someone who follows To review from no labels.

Usage: python -m tests.benchmarks.intervals CORPORA [--seeds N] [--batch N] [--messages N] [--corpus NAME]...

Each seed draws a mailbox from the corpus, and new lots. The truth is the accuracy of the default model, trained on
all the labels given, on the rest of that mailbox.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from nbdesk.bayes.active_learning import to_review
from nbdesk.bayes.evaluation import lottery, settling
from nbdesk.bayes.evaluation.evaluation import evaluate_on_spot_checks
from nbdesk.bayes.model import Examples, score_all
from nbdesk.bayes.options import Options
from nbdesk.bayes.sampling import in_memory, scrambled
from nbdesk.bayes.training import train
from nbdesk.bayes.tuned.pool import Pool, pool_ids
from nbdesk.task import Task
from tests.benchmarks.corpora import examples_of, load

MODEL = "tuned"
CORPORA = ["spamassassin", "trec06", "enron-raw", "recent", "enron1", "enron5", "sms", "youtube", "chinese"]
LABEL_COUNTS = (20, 50, 130)
MAILBOXES_A_CORPUS = 2  # Only so many times a mailbox's size is read and tokenized, once for all seeds.
SPAM = 1  # Classes are numbered in the order of their names, and ham comes first.


@dataclass(frozen=True)
class Reading:
    labels: int
    truth: float
    accuracy: float
    interval: tuple[float, float]
    says_stop: bool

    @property
    def holds(self) -> bool:
        return self.interval[0] <= self.truth <= self.interval[1]


def mailbox_of(corpus: Examples, size: int, seed: int) -> Examples:
    ids = np.sort(np.random.default_rng(seed).permutation(corpus.ids)[:size])
    mailbox = in_memory(corpus, ids, Task())
    # Equal rows of a table are still messages of their own, each with its lot.
    fingerprints = scrambled(mailbox.fingerprints + ids.astype(np.uint64), seed)
    return replace(mailbox, fingerprints=fingerprints, spam_classes=(SPAM,))


def follow_review(mailbox: Examples, batch: int) -> Iterator[Reading]:
    """The list is made anew after each batch."""
    pool = Pool.read(mailbox, pool_ids(mailbox.only(mailbox.ids[:0]), mailbox.ids), Options(), Task())
    given, checks, is_hard = mailbox.ids[:0], mailbox.ids[:0], np.zeros(len(mailbox.ids), bool)
    predicted_after = {}
    while True:
        taught, confidence = replace(mailbox.only(given), is_hard=is_hard), None
        unlabelled = np.setdiff1d(mailbox.ids, given)
        predicted = np.full(len(mailbox.ids), taught.classes[0] if len(given) else 0)
        if len(taught.classes) > 1:
            trained, _ = train(MODEL, taught, Options(), Task(), pool=pool)
            probabilities = trained.calibration.probabilities(score_all(trained.model, mailbox.corpus, mailbox.ids))
            predicted, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1).astype(np.float32)
        predicted_after[len(given)] = predicted

        if len(given) in LABEL_COUNTS:
            sample = lottery.sample_of(mailbox.fingerprints, checks, unlabelled, int(is_hard.sum()))
            (result,) = evaluate_on_spot_checks(taught, sample, Options(), [MODEL], pool, Task()).results
            changed = np.mean((predicted != predicted_after[len(given) - settling.LATEST_LABELS])[unlabelled])
            has_figure = len(sample.ids) >= lottery.FEWEST_FOR_A_FIGURE
            truth = np.mean((predicted == mailbox.labels)[unlabelled])
            says_stop = has_figure and settling.has_settled(changed, result.accuracy)
            yield Reading(len(given), truth, result.accuracy, result.interval, says_stop)
        if len(given) >= LABEL_COUNTS[-1]:
            return

        turns = lottery.turns(len(given) - len(checks), len(checks), batch)
        drawn = lottery.draw(mailbox.fingerprints, unlabelled, sum(turns))
        others = np.setdiff1d(unlabelled, drawn)
        picks = to_review(mailbox.corpus, others, confidence, taught, Task(), batch - len(drawn))
        is_hard[picks] = confidence is not None
        given, checks = np.concatenate([given, picks, drawn]), np.append(checks, drawn)


def summary(readings: list[Reading]) -> str:
    low, high = np.mean([reading.interval for reading in readings], axis=0)
    line = (
        f"held in {sum(reading.holds for reading in readings)} of {len(readings)}; "
        f"true {np.mean([reading.truth for reading in readings]):.1%}, "
        f"estimated {np.mean([reading.accuracy for reading in readings]):.1%} ({low:.0%}–{high:.0%})"
    )
    stopped = [reading.truth for reading in readings if reading.says_stop]
    if stopped:
        line += f"; says stop in {len(stopped)}, at a true {np.mean(stopped):.1%} (worst {min(stopped):.1%})"
    return line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--batch", type=int, choices=(1, 2, 5, 10), default=10, help="labels between two rankings")
    parser.add_argument("--messages", type=int, default=2000, help="in a mailbox")
    parser.add_argument("--corpus", action="append")
    arguments = parser.parse_args()
    for name in arguments.corpus or CORPORA:
        labelled = load(arguments.corpora, name)
        kept = np.random.default_rng(0).permutation(len(labelled))[: MAILBOXES_A_CORPUS * arguments.messages]
        corpus = examples_of([labelled[place] for place in kept])
        mailboxes = (mailbox_of(corpus, arguments.messages, seed) for seed in range(arguments.seeds))
        readings = [reading for mailbox in mailboxes for reading in follow_review(mailbox, arguments.batch)]
        for count in LABEL_COUNTS:
            print(f"{name}, {count} labels: {summary([r for r in readings if r.labels == count])}", flush=True)


if __name__ == "__main__":
    main()
