"""Whether one correction cures its kind, with unlabelled mail in play.

Usage: python -m tests.benchmarks.correction CORPORA [--corpus NAME] [--seeds N]

A kind is the good mail from one domain. None of it is labelled at first, but it lies in the mailbox. Where the model
takes several of a kind for spam, one of those is labelled as good, and the rest of the kind is judged again.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from nbdesk.bayes.model import Examples
from nbdesk.bayes.options import Options
from nbdesk.bayes.training import train
from nbdesk.bayes.tuned.pool import Pool
from nbdesk.mail.mime.parse import parse
from nbdesk.task import Task
from nbdesk.text.domains import domain
from tests.benchmarks.corpora import examples_of, judged, load, pool_of

LABEL_COUNTS = (50, 200, 800)
SMALLEST_KIND = 20
FEWEST_FLAGGED = 5


def measure(mailbox: Examples, pool: Pool, kinds: list[np.ndarray], label_count: int, seeds: range) -> str:
    def flagged(taught: np.ndarray, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those that are predicted to be spam, and those whose verdict is spam."""
        trained, _ = train("tuned", mailbox.only(taught), Options(), Task(), pool=pool)
        predicted, _, is_called_spam = judged(trained, mailbox, ids)
        return ids[np.isin(predicted, mailbox.spam_classes)], ids[is_called_spam]

    totals = np.zeros(5, int)
    for seed in seeds:
        random = np.random.default_rng(seed)
        drawn = random.choice(mailbox.ids, label_count, replace=False)
        suspects, _ = flagged(drawn, np.sort(np.concatenate(kinds)))
        for kind in kinds:
            if not np.isin(kind, suspects).any():
                continue
            taught = np.setdiff1d(drawn, kind)
            predicted, called = flagged(taught, kind)
            if len(predicted) >= FEWEST_FLAGGED:
                corrected = random.choice(predicted)
                predicted_after, called_after = flagged(np.append(taught, corrected), kind[kind != corrected])
                totals += len(kind), len(predicted), len(predicted_after), len(called), len(called_after)
    size, predicted, predicted_after, called, called_after = totals
    return (
        f"{label_count} labels: of {size} messages, {predicted} → {predicted_after} are predicted to be spam, "
        f"and {called} → {called_after} are called spam"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--corpus", default="spamassassin", help="of raw mail")
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    labelled = [(label, parse(raw)) for label, raw in load(arguments.corpora, arguments.corpus)]
    by_domain = defaultdict(list)
    for id_, (label, message) in enumerate(labelled):
        if label != "spam":
            by_domain[domain(message.sender_address.rpartition("@")[2])].append(id_)
    kinds = [np.array(ids) for ids in by_domain.values() if len(ids) >= SMALLEST_KIND]
    mailbox = examples_of(labelled)
    pool = pool_of(mailbox)
    for label_count in LABEL_COUNTS:
        print(measure(mailbox, pool, kinds, label_count, range(arguments.seeds)), flush=True)


if __name__ == "__main__":
    main()
