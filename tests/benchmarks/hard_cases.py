"""Verdicts with lopsided labels, on unfamiliar mail, and on padded spam.

Usage: python -m tests.benchmarks.hard_cases CORPORA [--task lopsided|model-file|usual]...

Labels come from the first half of trec06, and the scored mail from its second half, unless a row names another corpus.
"""

import argparse
import random
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from nbdesk import SavedModel, Workspace
from tests.benchmarks import padding, rates
from tests.benchmarks.splits import GOOD, SPAM, Item, in_order
from tests.benchmarks.workspaces import classified, model_file_of, taught_with

USUAL_LABELS, MODEL_FILE_LABELS, SCORED = 1500, 10, 800  # of each class
FEW_GOOD_LABELS, SEEDS = (5, 20), (0, 1, 2)
CHINESE_SCORED, PADDING_SOURCES = 400, 1500
FEWEST_WORDS_OF_SPAM = 30
SUBJECT_CHARACTERS = 12
# The name of such a charset, or a run of bytes outside ASCII.
ASIAN_SCRIPT_OR_UTF_8 = re.compile(rb"big5|euc-|gb2312|gbk|ks_c|shift.jis|2022-jp|utf-8|[\x80-\xff]{6}", re.IGNORECASE)

Row = tuple[str, str, float]  # the labels, what is scored, and the percentage


def halves(corpora: Path) -> tuple[list[Item], list[Item]]:
    mail = in_order(corpora, "trec06")
    middle = len(mail) // 2
    return mail[:middle], mail[middle:]


def drawn(items: list[Item], label: str, most: int, seed: int = 0) -> list[Item]:
    candidates = [item for item in items if item.label == label]
    return random.Random(seed).sample(candidates, min(most, len(candidates)))


def in_western_script(items: list[Item]) -> list[Item]:
    return [item for item in items if not ASIAN_SCRIPT_OR_UTF_8.search(item.content)]


def as_mail(row: Item, number: int) -> Item:
    """The Chinese corpus has text alone, so each row gets a sender of its own, and its start as a subject."""
    text = row.content.decode()
    lines = [
        f"From: li{number}@mail.example",
        "To: me@home.example",
        f"Subject: {text.split()[0][:SUBJECT_CHARACTERS]}",
        f"Message-ID: <{number}@mail.example>",
        "Content-Type: text/plain; charset=utf-8",
        f"\n{text}\n\n",
    ]
    return Item(row.label, "\n".join(lines).encode())


def called(verdict: str, model: Workspace | SavedModel, items: list[Item]) -> float:
    """In percent, of items that are all of one class."""
    return rates.percent_called(verdict, items[0].label, items, classified(model, items))


def lopsided(corpora: Path) -> Iterator[Row]:
    earlier, later = halves(corpora)
    spam, scored = drawn(earlier, SPAM, USUAL_LABELS), drawn(later, GOOD, SCORED)
    scored_spam = drawn(later, SPAM, SCORED)
    cases = {
        f"{count} good and {len(spam):,} spam, {len(SEEDS)} draws": [drawn(earlier, GOOD, count, s) for s in SEEDS]
        for count in FEW_GOOD_LABELS
    }
    other_account = [Item(GOOD, item.content) for item in in_order(corpora, "folders-beck-s")]
    cases["the good ones from another account (folders-beck-s)"] = [other_account]
    for name, draws in cases.items():
        lost, caught = [], []
        for good in draws:
            with taught_with(good + spam) as workspace:
                lost.append(called(SPAM, workspace, scored))
                caught.append(called(SPAM, workspace, scored_spam))
        yield name, "good mail called spam", fmean(lost)
        yield "the same", "spam not called spam", 100 - fmean(caught)


def model_file(corpora: Path) -> Iterator[Row]:
    earlier, later = halves(corpora)
    taught = drawn(earlier, GOOD, MODEL_FILE_LABELS) + drawn(earlier, SPAM, MODEL_FILE_LABELS)
    with taught_with(taught) as workspace, model_file_of(workspace) as saved:
        lost = called(SPAM, saved, drawn(later, GOOD, SCORED))
    yield f"{MODEL_FILE_LABELS} of each, saved to a model file", "good mail called spam", lost


def usual(corpora: Path) -> Iterator[Row]:
    earlier, later = halves(corpora)
    familiar = in_western_script(earlier)
    good = in_western_script(drawn(later, GOOD, SCORED))
    any_spam = in_western_script(drawn(later, SPAM, SCORED))
    spam = [item for item in any_spam if len(padding.plain_text(item).split()) >= FEWEST_WORDS_OF_SPAM]
    chinese_rows = drawn(in_order(corpora, "chinese"), GOOD, CHINESE_SCORED)
    chinese = [as_mail(row, number) for number, row in enumerate(chinese_rows)]
    other_account = drawn(in_order(corpora, "spamassassin"), GOOD, SCORED + PADDING_SOURCES)
    foreign, paddings = other_account[:SCORED], padding.paddings(other_account[SCORED:], len(spam))
    with taught_with(drawn(familiar, GOOD, USUAL_LABELS) + drawn(familiar, SPAM, USUAL_LABELS)) as workspace:
        yield "usual", "good mail not called good", 100 - called(GOOD, workspace, good)
        yield "usual", "spam not called spam", 100 - called(SPAM, workspace, spam)
        yield "usual", "good Chinese mail called spam", called(SPAM, workspace, chinese)
        yield "usual", "good mail of another account (spamassassin) called spam", called(SPAM, workspace, foreign)
        for way, pad in padding.WAYS.items():
            padded = [pad(item, words) for item, words in zip(spam, paddings, strict=True)]
            yield "usual", f"spam called good, with padding {way}", called(GOOD, workspace, padded)


TASKS = {"lopsided": lopsided, "model-file": model_file, "usual": usual}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--task", action="append", choices=TASKS)
    arguments = parser.parse_args()
    rates.print_head(["labels", "scored"], ["%"])
    for task in arguments.task or TASKS:
        for labels, scored, percent in TASKS[task](arguments.corpora):
            rates.print_row(labels, scored, f"{percent:.1f}")


if __name__ == "__main__":
    main()
