"""How many labels "To review" saves, and how well "Doubtful" finds wrong labels, with the default model.

Usage: python -m tests.benchmarks.teaching CORPORA [--seeds N] [--batch N] [--only review|doubts] [--corpus NAME]...
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from nbdesk.bayes.active_learning import doubts, to_review
from nbdesk.bayes.model import Examples, score_all
from nbdesk.bayes.options import Options
from nbdesk.bayes.sampling import in_memory, labelled_bodies, scrambled
from nbdesk.bayes.training import fit, train
from nbdesk.task import Task
from tests.benchmarks.corpora import examples_of, load

MODEL = "tuned"
RANDOM_LABELS, RANDOM_DRAWS = 400, 5
CHOSEN_LABELS, CHECKED_EVERY = 130, 10
FLIPPED_SHARE, FIRST_SHARE = 0.02, 0.025


def mailbox_and_test(examples: Examples, seed: int) -> tuple[Examples, Examples]:
    """Two thirds to label from and a third to test on, with duplicates on one side."""
    is_tested = scrambled(labelled_bodies(examples, Task()), seed) % 3 == 0
    return tuple(in_memory(examples, np.flatnonzero(side), Task()) for side in (~is_tested, is_tested))


def error_percent(taught: Examples, test: Examples) -> float:
    if len(taught.classes) < 2:
        return 100 * np.mean(test.labels != taught.classes[0])
    model = fit(MODEL, taught, Options(), Task())
    return 100 * np.mean(model.classes[score_all(model, test.corpus, test.ids).values.argmax(axis=1)] != test.labels)


def follow_review(mailbox: Examples, batch: int) -> np.ndarray:
    """The messages that get labelled, in order, when the list is ranked again after each batch."""
    chosen = np.empty(0, np.intp)
    while len(chosen) < CHOSEN_LABELS:
        taught, confidence = mailbox.only(chosen), None
        if len(taught.classes) > 1:
            model, held_out = train(MODEL, taught, Options(), Task())
            probabilities = held_out.calibration(taught).probabilities(score_all(model, mailbox.corpus, mailbox.ids))
            confidence = probabilities.max(axis=1).astype(np.float32)
        unlabelled = np.setdiff1d(mailbox.ids, chosen)
        chosen = np.append(chosen, to_review(mailbox.corpus, unlabelled, confidence, taught, Task())[:batch])
    return chosen


def measure_review(examples: Examples, seeds: range, batch: int) -> str:
    sizes, at_random, followed = range(CHECKED_EVERY, CHOSEN_LABELS + 1, CHECKED_EVERY), [], []
    for seed in seeds:
        mailbox, test = mailbox_and_test(examples, seed)
        random = np.random.default_rng(seed)
        for _ in range(RANDOM_DRAWS):
            at_random.append(error_percent(mailbox.only(random.choice(mailbox.ids, RANDOM_LABELS, False)), test))
        chosen = follow_review(mailbox, batch)
        followed.append([error_percent(mailbox.only(chosen[:size]), test) for size in sizes])
    goal, errors = np.mean(at_random), np.mean(followed, axis=0)
    needed = next((size for size, error in zip(sizes, errors, strict=True) if error <= goal), f"over {CHOSEN_LABELS}")
    return (
        f"{RANDOM_LABELS} random labels give {goal:.2f} % errors; To review reaches that with {needed} labels, "
        f"and gives {errors[-1]:.2f} % with {CHOSEN_LABELS}"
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
