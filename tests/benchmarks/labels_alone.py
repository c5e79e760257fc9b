"""The default model beside its peers, when every message that it has seen is labelled.

Usage: python -m tests.benchmarks.labels_alone CORPORA [--task NAME]...

The first part of a corpus teaches, and what follows is scored, but for messages of a class that was never taught.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, geometric_mean

from tests.benchmarks import rates
from tests.benchmarks.peers import supervised_peers
from tests.benchmarks.splits import GOOD, SPAM, Item, Split, in_order, labels_of, shuffled
from tests.benchmarks.workspaces import classified, taught_with


@dataclass(frozen=True)
class Cut:
    corpus: str
    order: Callable[[Path, str], list[Item]]
    taught: int
    most_scored: int | None = None

    def split(self, corpora: Path) -> Split:
        items = self.order(corpora, self.corpus)
        classes = set(labels_of(items[: self.taught]))
        later = [item for item in items[self.taught :] if item.label in classes]
        return Split(items[: self.taught], later[: self.most_scored])


TASKS = {
    "spamassassin-time": Cut("spamassassin", in_order, 3023),
    "spamassassin-shuffled": Cut("spamassassin", shuffled, 3023),
    "spamassassin-few": Cut("spamassassin", shuffled, 50),
    "chinese-shuffled": Cut("chinese", shuffled, 1000),
    "sms-first-30-percent": Cut("sms", in_order, 1674),
    "enron1-time": Cut("enron1", in_order, 2586),
    "enron5-time": Cut("enron5", in_order, 2587),
    "trec06-time": Cut("trec06", in_order, 5000, most_scored=10_000),
    "trec06-few": Cut("trec06", shuffled, 50, most_scored=5000),
    "youtube-shuffled": Cut("youtube", shuffled, 600),
    "newsgroups-by-date": Cut("newsgroups", in_order, 11_314),
    "folders-farmer-d-time": Cut("folders-farmer-d", in_order, 1834),
    "folders-beck-s-time": Cut("folders-beck-s", in_order, 983),
}
# The headings of the figures.
ERRORS, ERROR_RATIO, RANKING_RATIO = "errors, %", "÷ peer", "ranking loss ÷ peer"
GOOD_LOST, SPAM_MISSED, GAP = "good mail called spam, %", "spam not called spam, %", "calibration gap, points"
DECIMALS = {ERRORS: 2, ERROR_RATIO: 2, RANKING_RATIO: 2, GOOD_LOST: 2, SPAM_MISSED: 1, GAP: 1}
MEANS = {ERROR_RATIO: geometric_mean, RANKING_RATIO: geometric_mean, GOOD_LOST: fmean, SPAM_MISSED: fmean, GAP: fmean}


def measure(corpora: Path, task: str) -> tuple[str, dict[str, float]]:
    """The peer with the fewest errors, and the figures by their headings."""
    split = TASKS[task].split(corpora)
    scored, peers = split.scored, supervised_peers(split)
    with taught_with(split.taught) as workspace:
        predictions = classified(workspace, scored)
    errors = rates.percent_wrong(scored, rates.predicted_classes(predictions))
    peer_errors = {name: rates.percent_wrong(scored, answers.classes) for name, answers in peers.items()}
    best = min(peer_errors, key=peer_errors.get)
    figures = {ERRORS: errors, ERROR_RATIO: errors / peer_errors[best], GAP: rates.calibration_gap(scored, predictions)}
    if split.is_about_spam:
        loss = rates.ranking_loss(scored, [one.scores[SPAM] - one.scores[GOOD] for one in predictions])
        least_peer_loss = min(rates.ranking_loss(scored, answers.spam_scores) for answers in peers.values())
        figures[RANKING_RATIO] = loss / least_peer_loss
        figures[GOOD_LOST] = rates.percent_called(SPAM, GOOD, scored, predictions)
        figures[SPAM_MISSED] = 100 - rates.percent_called(SPAM, SPAM, scored, predictions)
    return best, figures


def cells(figures: dict[str, float]) -> list[str]:
    return [f"{figures[heading]:.{places}f}" if heading in figures else "" for heading, places in DECIMALS.items()]


def print_means(name: str, results: list[dict[str, float]]) -> None:
    if results:
        headings = MEANS.keys() & results[0].keys()
        means = {heading: MEANS[heading]([figures[heading] for figures in results]) for heading in headings}
        rates.print_row(f"**{name}**", "", "", *cells(means))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--task", action="append", choices=TASKS)
    arguments = parser.parse_args()
    rates.print_head(["task", "peer with the fewest errors"], ["labels", *DECIMALS])
    results = []
    for task in arguments.task or TASKS:
        peer, figures = measure(arguments.corpora, task)
        rates.print_row(task, peer, f"{TASKS[task].taught:,}", *cells(figures))
        results.append(figures)
    print_means("mean of the spam tasks", [figures for figures in results if SPAM_MISSED in figures])
    print_means("mean of the others", [figures for figures in results if SPAM_MISSED not in figures])


if __name__ == "__main__":
    main()
