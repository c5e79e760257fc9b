"""How many labels "To review" saves, and how well "Doubtful" finds wrong labels, with the default model.

Usage: python -m tests.benchmarks.teaching CORPORA [--seeds N] [--batch N] [--only review|doubts] [--corpus NAME]...
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from nbdesk.bayes.active_learning import doubts, to_review
from nbdesk.bayes.model import Examples
from nbdesk.bayes.options import Options
from nbdesk.bayes.sampling import in_memory, labelled_bodies, scrambled
from nbdesk.bayes.training import train
from nbdesk.bayes.tuned.pool import Pool
from nbdesk.task import Task
from tests.benchmarks.corpora import examples_of, judged, load, pool_of

MODEL = "tuned"
RANDOM_LABELS, RANDOM_DRAWS = 400, 5
FIRST_CHECKED, CHOSEN_LABELS, CHECKED_EVERY = 50, 130, 10
FLIPPED_SHARE, FIRST_SHARE = 0.02, 0.025


def mailbox_and_test(examples: Examples, seed: int) -> tuple[Examples, Examples]:
    """Two thirds to label from and a third to test on, with duplicates on one side."""
    is_tested = scrambled(labelled_bodies(examples, Task()), seed) % 3 == 0
    return tuple(in_memory(examples, np.flatnonzero(side), Task()) for side in (~is_tested, is_tested))


def figures(taught: Examples, pool: Pool, test: Examples) -> tuple[float, float, float]:
    """In percent: errors, the errors that the probabilities foretell, and good mail called spam."""
    trained, _ = train(MODEL, taught, Options(), Task(), pool=pool)
    predicted, confidence, is_called_spam = judged(trained, test, test.ids)
    is_good = ~np.isin(test.labels, test.spam_classes)
    return 100 * np.mean(predicted != test.labels), 100 * np.mean(1 - confidence), 100 * is_called_spam[is_good].mean()


def follow_review(mailbox: Examples, pool: Pool, batch: int) -> tuple[Examples, np.ndarray]:
    """The mailbox with its hard messages marked, and those that get labelled, in order. Each batch ranks them anew."""
    chosen, is_hard = np.empty(0, np.intp), np.zeros(len(mailbox.labels), bool)
    mailbox = replace(mailbox, is_hard=is_hard)
    while len(chosen) < CHOSEN_LABELS:
        taught, confidence = mailbox.only(chosen), None
        if len(taught.classes) > 1:
            trained, _ = train(MODEL, taught, Options(), Task(), pool=pool)
            confidence = judged(trained, mailbox, mailbox.ids)[1].astype(np.float32)
        picked = to_review(mailbox.corpus, np.setdiff1d(mailbox.ids, chosen), confidence, taught, Task(), batch)
        is_hard[picked] = confidence is not None
        chosen = np.append(chosen, picked)
    return mailbox, chosen


def measure_review(examples: Examples, seeds: range, batch: int) -> str:
    """Both ways of labelling learn from the unlabelled rest of the mailbox too."""
    sizes, at_random, followed = range(FIRST_CHECKED, CHOSEN_LABELS + 1, CHECKED_EVERY), [], []
    for seed in seeds:
        mailbox, test = mailbox_and_test(examples, seed)
        random, pool = np.random.default_rng(seed), pool_of(mailbox)
        for _ in range(RANDOM_DRAWS):
            at_random.append(figures(mailbox.only(random.choice(mailbox.ids, RANDOM_LABELS, False)), pool, test))
        mailbox, chosen = follow_review(mailbox, pool, batch)
        followed.append([figures(mailbox.only(chosen[:size]), pool, test) for size in sizes])
    goal, by_size = np.mean(at_random, axis=0)[0], np.mean(followed, axis=0)
    reached = [size for size, error in zip(sizes, by_size[:, 0], strict=True) if error <= goal]
    error, foretold, lost = by_size[-1]
    return (
        f"{RANDOM_LABELS} random labels give {goal:.2f} % errors; To review reaches that with "
        f"{reached[0] if reached else f'over {CHOSEN_LABELS}'} labels. With {CHOSEN_LABELS} it gives {error:.2f} %, "
        f"its probabilities foretell {foretold:.2f} %, and {lost:.2f} % of good mail is called spam"
    )


def measure_doubts(examples: Examples, seeds: range) -> str:
    found, shown, count = [], [], len(examples.ids)
    for seed in seeds:
        random, labels = np.random.default_rng(seed), examples.labels.copy()
        flipped = random.choice(count, round(FLIPPED_SHARE * count), replace=False)
        labels[flipped] += random.integers(1, len(examples.classes), len(flipped), np.int16)
        ranked = doubts(replace(examples, labels=labels % len(examples.classes)), Options(), MODEL, Task())
        is_flipped = np.isin(ranked.ids, flipped)
        found.append(is_flipped[: round(FIRST_SHARE * count)].sum() / len(flipped))
        shown.append((ranked.disputed.sum(), is_flipped[ranked.disputed].sum()))
    disputed, rightly = np.mean(shown, axis=0)
    return (
        f"{100 * np.mean(found):.1f} % of {len(flipped)} flipped labels stand in the first {100 * FIRST_SHARE} %; "
        f"{disputed:.0f} are shown as disputed, {rightly:.0f} of them flipped"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--batch", type=int, default=5, help="labels between two rankings")
    parser.add_argument("--only", choices=["review", "doubts"])
    parser.add_argument("--corpus", action="append")
    arguments = parser.parse_args()
    for name in arguments.corpus or ["spamassassin", "enron1"]:
        examples, seeds = examples_of(load(arguments.corpora, name)), range(arguments.seeds)
        if arguments.only != "doubts":
            print(f"{name}: {measure_review(examples, seeds, arguments.batch)}", flush=True)
        if arguments.only != "review":
            print(f"{name}: {measure_doubts(examples, seeds)}", flush=True)


if __name__ == "__main__":
    main()
