"""Labelled corpora for the benchmarks.

A corpora folder holds, for each corpus, either NAME.mbox.xz (mboxrd) with NAME.labels (one label a line), or
NAME.csv.xz (columns `label` and `text`).
"""

import csv
import lzma
import re
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from nbdesk.bayes.calibration import SPAM_THRESHOLD, spam_probability
from nbdesk.bayes.guards import Calibrated, Guard
from nbdesk.bayes.model import Examples
from nbdesk.bayes.options import Options
from nbdesk.bayes.tuned.pool import Pool, pool_ids
from nbdesk.mail.message import Message
from nbdesk.mail.mime.parse import parse
from nbdesk.task import Task
from nbdesk.text.block import MOST_ROWS, corpus_of
from nbdesk.text.tokenizer import tokenize


def load(folder: Path, name: str) -> list[tuple[str, bytes | Message]]:
    """Each label with its raw message, or with the message that a row of text stands for."""
    if (mbox := folder / f"{name}.mbox.xz").exists():
        entries = re.split(rb"(?m)^From .*\n", lzma.decompress(mbox.read_bytes()))[1:]
        messages = [re.sub(rb"(?m)^>(>*From )", rb"\1", entry) for entry in entries]
        return list(zip((folder / f"{name}.labels").read_text("utf-8").splitlines(), messages, strict=True))
    csv.field_size_limit(1 << 30)
    with lzma.open(folder / f"{name}.csv.xz", "rt", encoding="utf-8", newline="") as table:
        return [(row["label"], Message(text=row["text"])) for row in csv.DictReader(table) if row["text"].strip()]


def examples_of(labelled: list[tuple[str, bytes | Message]]) -> Examples:
    """Parsed and tokenized. Classes are numbered in the order of their names."""
    messages = [content if isinstance(content, Message) else parse(content) for _, content in labelled]
    names, labels = np.unique([label for label, _ in labelled], return_inverse=True)
    return Examples(
        corpus_of([tokenize(messages[first : first + MOST_ROWS]) for first in range(0, len(messages), MOST_ROWS)]),
        labels.astype(np.int16),
        np.array([xxh3_64_intdigest(repr(content).encode()) for _, content in labelled], np.uint64),
        np.array([message.date or 0 for message in messages], np.int64),
        spam_classes=tuple(np.flatnonzero(names == "spam").tolist()),
    )


def pool_of(mailbox: Examples) -> Pool:
    """The pool that a workspace of these messages draws while it has few labels."""
    return Pool.read(mailbox, pool_ids(mailbox.only(mailbox.ids[:0]), mailbox.ids), Options(), Task())


def judged(trained: Calibrated, examples: Examples, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For these messages: the predicted class, its probability, and whether the verdict is spam."""
    is_spam, parts = np.isin(trained.model.classes, examples.spam_classes), []
    for _, block in examples.corpus(ids):
        scores = trained.model.scores(block)
        probabilities = trained.calibration.probabilities(scores)
        is_free = trained.guards.raised_by(scores, is_spam) == Guard.NONE
        is_called_spam = is_free & (spam_probability(probabilities, is_spam) >= SPAM_THRESHOLD)
        parts.append((trained.model.classes[probabilities.argmax(axis=1)], probabilities.max(axis=1), is_called_spam))
    return tuple(map(np.concatenate, zip(*parts, strict=True)))
