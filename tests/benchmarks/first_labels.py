"""The default model beside its peers, in a mailbox of which only a few messages are labelled.

Usage: python -m tests.benchmarks.first_labels CORPORA [--corpus NAME]... [--labels N...] [--seeds N...]

Each seed draws the labels anew. The peer to compare with is the one with the fewest errors over all the draws.
"""

import argparse
import random
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import NamedTuple

from tests.benchmarks import rates
from tests.benchmarks.peers import label_spreading, supervised_peers
from tests.benchmarks.splits import GOOD, SPAM, Item, Split, labels_of, shuffled
from tests.benchmarks.workspaces import add_unlabelled, classified, taught_with

CORPORA = ["spamassassin", "chinese", "sms", "enron1", "enron5", "trec06", "youtube"]
MAILBOX_SIZE = 3000
FEWEST_OF_A_CLASS = 3


class Result(NamedTuple):
    """Means over the draws. All but the ratio are percentages."""

    errors: float
    ratio: float
    good_lost: float
    spam_missed: float


def draw(mailbox: list[Item], label_count: int, seed: int) -> Split:
    if not 2 * FEWEST_OF_A_CLASS <= label_count < len(mailbox):
        raise ValueError(f"{label_count} labels are too few for two classes, or leave nothing to score")
    chance = random.Random(seed)
    while True:
        mixed = chance.sample(mailbox, k=len(mailbox))
        split = Split(mixed[:label_count], mixed[label_count:])
        counts = Counter(labels_of(split.taught))
        if min(counts[GOOD], counts[SPAM]) >= FEWEST_OF_A_CLASS:
            return split


def measure(corpora: Path, corpus: str, label_count: int, seeds: list[int]) -> Result:
    mailbox = shuffled(corpora, corpus)[:MAILBOX_SIZE]
    errors, good_lost, spam_missed, peer_errors = [], [], [], defaultdict(list)
    for seed in seeds:
        split = draw(mailbox, label_count, seed)
        with taught_with(split.taught) as workspace:
            add_unlabelled(workspace, split.scored)
            predictions = classified(workspace, split.scored)
        errors.append(rates.percent_wrong(split.scored, rates.predicted_classes(predictions)))
        good_lost.append(rates.percent_called(SPAM, GOOD, split.scored, predictions))
        spam_missed.append(100 - rates.percent_called(SPAM, SPAM, split.scored, predictions))
        peers = supervised_peers(split) | {"LabelSpreading": label_spreading(split)}
        for name, answers in peers.items():
            peer_errors[name].append(rates.percent_wrong(split.scored, answers.classes))
    least_peer_errors = min(map(fmean, peer_errors.values()))
    return Result(fmean(errors), fmean(errors) / least_peer_errors, fmean(good_lost), fmean(spam_missed))


def cells(results: list[Result]) -> list[str]:
    return [
        ", ".join(f"{result.errors:.1f}" for result in results),
        ", ".join(f"{result.ratio:.2f}" for result in results),
        ", ".join(f"{result.good_lost:.1f}" for result in results),
        ", ".join(f"{result.spam_missed:.0f}" for result in results),
    ]


def mean_of(results: list[Result]) -> Result:
    errors, ratios, good_lost, spam_missed = zip(*results, strict=True)
    return Result(fmean(errors), geometric_mean(ratios), fmean(good_lost), fmean(spam_missed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--corpus", action="append", choices=CORPORA)
    parser.add_argument("--labels", type=int, nargs="+", default=[20, 50, 200])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    arguments = parser.parse_args()
    rates.print_head(["corpus"], ["errors, %", "÷ peer", "good mail called spam, %", "spam not called spam, %"])
    rows = []
    for corpus in arguments.corpus or CORPORA:
        row = [measure(arguments.corpora, corpus, count, arguments.seeds) for count in arguments.labels]
        rates.print_row(corpus, *cells(row))
        rows.append(row)
    rates.print_row("**mean**", *cells([mean_of(column) for column in zip(*rows, strict=True)]))
    results = [result for row in rows for result in row]
    mean, worst = mean_of(results), max(result.good_lost for result in results)
    print(f"\nMean ratio: {mean.ratio:.2f}. Good mail called spam: {mean.good_lost:.2f} %, and {worst:.1f} % at worst.")


if __name__ == "__main__":
    main()
