"""Whether the model learns that recent means spam, when the junk folder holds only the latest spam.

Usage: python -m tests.benchmarks.recent_spam CORPORA [--corpus NAME]...

The corpora stand in order of arrival. The first half teaches: all its good mail, and either the spam of its last tenth
or, to compare with, as much spam from all of it. The next 2,000 messages are judged.
"""

import argparse
from pathlib import Path

import numpy as np

from nbdesk.bayes.model import Examples
from nbdesk.bayes.options import Options
from nbdesk.bayes.training import train
from nbdesk.task import Task
from tests.benchmarks.corpora import examples_of, judged, load

RECENT_SHARE = 0.1
TESTED = 2000


def measure(examples: Examples, half: int) -> str:
    is_spam = np.isin(examples.labels, examples.spam_classes)
    good, spam = np.flatnonzero(~is_spam[:half]), np.flatnonzero(is_spam[:half])
    recent = spam[spam >= (1 - RECENT_SHARE) * half]
    spread = np.random.default_rng(0).choice(spam, len(recent), replace=False)
    tested, lines = examples.ids[half:], []
    for name, some_spam in (("recent", recent), ("of any age", spread)):
        trained, _ = train("tuned", examples.only(np.union1d(good, some_spam)), Options(), Task())
        predicted, _, is_called_spam = judged(trained, examples, tested)
        lines.append(
            f"  {len(some_spam)} spam, {name}: {100 * np.mean(predicted != examples.labels[tested]):.2f} % errors, "
            f"{100 * is_called_spam[~is_spam[tested]].mean():.2f} % of good mail called spam"
        )
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--corpus", action="append")
    arguments = parser.parse_args()
    for name in arguments.corpus or ["trec06", "enron1", "enron5"]:
        labelled = load(arguments.corpora, name)
        half = len(labelled) // 2
        print(f"{name}:\n{measure(examples_of(labelled[: half + TESTED]), half)}", flush=True)


if __name__ == "__main__":
    main()
