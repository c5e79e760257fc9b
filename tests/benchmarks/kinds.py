"""The whole job on other input: tables beside scikit-learn, modern mail, Chinese, 100 classes, attachments."""

import argparse
import csv
import lzma
import shutil
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from nbdesk.mail.mime.parse import parse
from tests.benchmarks import mailboxes
from tests.benchmarks.corpora import load
from tests.benchmarks.measuring import Run, nbdesk, options, run

SCIKIT_LEARN = """
import csv, sys
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
csv.field_size_limit(1 << 30)
train, test = (list(csv.DictReader(open(name, encoding="utf-8", newline=""))) for name in sys.argv[1:])
words = CountVectorizer(stop_words="english")
model = MultinomialNB().fit(words.fit_transform(row["text"] for row in train), [row["label"] for row in train])
for shares in model.predict_proba(words.transform(row["text"] for row in test)):
    print(*shares)
"""
PANDAS = """
import sys
import pandas
from sklearn.naive_bayes import MultinomialNB
train, test = (pandas.read_csv(name, index_col=0) for name in sys.argv[1:])
model = MultinomialNB().fit(train.iloc[:, :-1], train.iloc[:, -1])
for shares in model.predict_proba(test.iloc[:, :-1]):
    print(*shares)
"""


def halves(
    scratch: Path, name: str, rows: Sequence[Sequence[str]], header: Sequence[str] = ("label", "text")
) -> tuple[Path, Path]:
    paths = scratch / f"{name}-train.csv", scratch / f"{name}-test.csv"
    for path, half in zip(paths, (rows[::2], rows[1::2]), strict=True):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *half])
    return paths


def whole_job(scratch: Path, train: Path, test: Path, *model: str) -> Run:
    shutil.rmtree(workspace := scratch / "job", ignore_errors=True)
    runs = (
        nbdesk(workspace, "import", train, "--labels-from", "folders"),
        nbdesk(workspace, "classify", test, "--json", *model),
    )
    return Run(sum(each.seconds for each in runs), max(each.gigabytes for each in runs))


def beside_peer(scratch: Path, title: str, script: str, train: Path, test: Path) -> None:
    pairs = [
        (whole_job(scratch, train, test, "--model", "multinomial"), run("-c", script, train, test, is_peer=True))
        for _ in range(3)
    ]
    ours, theirs = (median(each.seconds for each in side) for side in zip(*pairs, strict=True))
    print(f"{title}, multinomial: {ours:.1f} s, scikit-learn {theirs:.1f} s, {theirs / ours:.2f}×")


def beside_scikit_learn(scratch: Path, name: str, rows: list[tuple[str, str]]) -> None:
    beside_peer(scratch, f"{len(rows):,} rows of {name}", SCIKIT_LEARN, *halves(scratch, name, rows))


def beside_pandas(scratch: Path, table: Path) -> None:
    with lzma.open(table, "rt", encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    title = f"{len(rows):,} rows of {len(header) - 2:,} word counts"
    beside_peer(scratch, title, PANDAS, *halves(scratch, "counts", rows, header))


def main() -> None:
    more = argparse.ArgumentParser(add_help=False)
    more.add_argument(
        "--word-counts",
        type=Path,
        help="time only this .csv.xz, with an id, counts and a label in each row. It needs pandas.",
    )
    chosen = options(__doc__, [100_000], more)
    corpora, scratch, (size,) = chosen.corpora, chosen.scratch, chosen.sizes
    scratch.mkdir(exist_ok=True)
    if chosen.word_counts:  # apart from the rest, since scikit-learn starts more slowly where pandas is installed
        beside_pandas(scratch, chosen.word_counts)
        return
    beside_scikit_learn(
        scratch, "mail", [(label, parse(raw).text or "-") for label, raw in mailboxes.varied(corpora, size)]
    )
    texts = enumerate(islice(cycle(load(corpora, "sms")), size))
    beside_scikit_learn(scratch, "SMS", [(label, f"{message.text} ref{n // 4}") for n, (label, message) in texts])

    chinese = [(label, message.text) for label, message in load(corpora, "chinese")]
    modern = mailboxes.write_classes(scratch / "modern", mailboxes.varied(corpora, 10_000, ("recent",)))
    news = ((f"{label}-{len(raw) % 5}", raw) for label, raw in load(corpora, "newsgroups"))
    many = mailboxes.write_classes(scratch / "many", news)
    heavy = mailboxes.write_classes(scratch / "heavy", mailboxes.with_attachments(1000, 5))
    for name, train, test in (
        (f"{len(chinese):,} Chinese texts, half learned and half scored", *halves(scratch, "chinese", chinese)),
        ("10,000 modern messages, learned and scored", modern, modern),
        ("newsgroups as 100 classes, learned and scored", many, many),
        ("5 GB of attachments, learned and scored", heavy, heavy),
    ):
        found = whole_job(scratch, train, test)
        print(f"{name}: {found.seconds:.1f} s, {found.gigabytes:.2f} GB")


if __name__ == "__main__":
    main()
