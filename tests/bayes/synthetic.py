"""Made-up messages whose classes are known."""

import numpy as np
from xxhash import xxh3_64_intdigest

from nbdesk.bayes.model import Examples
from nbdesk.mail.message import Message
from nbdesk.text.block import corpus_of
from nbdesk.text.tokenizer import tokenize

DAY = 86_400


def message_of(sample):
    """From a text, or from a row of numbers in which NaN is missing."""
    if isinstance(sample, Message):
        return sample
    if isinstance(sample, str):
        return Message(text=sample)
    return Message(numbers={f"c{column}": float(value) for column, value in enumerate(sample) if not np.isnan(value)})


def block_of(samples):
    return tokenize([message_of(sample) for sample in samples])


def examples_of(samples, labels, dates=None, rows=37, spam_classes=()):
    """In several blocks, as a workspace holds them."""
    return Examples(
        corpus_of([block_of(samples[first : first + rows]) for first in range(0, len(samples), rows)]),
        np.array(labels, np.int16),
        np.array([xxh3_64_intdigest(repr(message_of(sample)).encode()) for sample in samples], np.uint64),
        np.array([0] * len(samples) if dates is None else dates, np.int64),
        spam_classes=spam_classes,
    )


def texts_about(topics, on_topic=0.5, length=16, seed=0):
    """A text for each topic number: some words of that topic, among words that all topics share."""
    random = np.random.default_rng(seed)

    def word(topic):
        if random.random() < on_topic:
            return f"t{topic}w{random.integers(12)}"
        return f"common{random.integers(200)}"

    return [" ".join(word(topic) for _ in range(length)) for topic in topics]


def rows_about(topics, seed=0):
    """A row of four measurements for each topic number, on very different scales."""
    centres = 7 * (np.asarray(topics)[:, None] >> np.arange(4) & 1) + 7 * np.eye(4)[np.asarray(topics) % 4]
    return (centres + np.random.default_rng(seed).normal(size=(len(topics), 4))) * [1, 1000, 0.01, 5] + 50
