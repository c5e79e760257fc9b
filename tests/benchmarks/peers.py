"""The classifiers that nbdesk is compared with. bogofilter must be installed."""

import email
import subprocess
from email.message import Message
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.preprocessing import normalize
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import LinearSVC

from tests.benchmarks.splits import GOOD, SPAM, Item, Split, labels_of

HEADERS_THAT_NAME_THE_NEWSGROUP = {"newsgroups", "followup-to", "xref"}
GRAM_BYTES, FIRST_BYTES = 4, 3000
UNLABELLED = -1  # as LabelSpreading has it
BOGOFILTER_FAILED = 3  # lower exit codes are verdicts


class Answers(NamedTuple):
    classes: list[str]
    spam_scores: np.ndarray | None  # only where the classes are good mail and spam


def supervised_peers(split: Split) -> dict[str, Answers]:
    counter, labels = CountVectorizer(stop_words="english"), labels_of(split.taught)
    counts = counter.fit_transform(map(text_of, split.taught))
    scored_counts = counter.transform(map(text_of, split.scored))
    tf_idf = TfidfTransformer(sublinear_tf=True)
    weights, scored_weights = tf_idf.fit_transform(counts), tf_idf.transform(scored_counts)
    answers = {
        "MultinomialNB": _answers_of(MultinomialNB().fit(counts, labels), scored_counts),
        "ComplementNB": _answers_of(ComplementNB(alpha=0.1).fit(weights, labels), scored_weights),
        "LinearSVC": _answers_of(LinearSVC(random_state=0).fit(weights, labels), scored_weights),
    }
    if split.is_about_spam:
        answers |= {"4-gram SVM": byte_gram_svm(split), "bogofilter": bogofilter(split)}
    return answers


def byte_gram_svm(split: Split) -> Answers:
    """After Sculley and Wachman (2007): the set of 4-grams in the first bytes, as a vector of length 1."""
    grams = [_grams_of(item) for item in split.taught + split.scored]
    rows = np.repeat(np.arange(len(grams)), [len(some) for some in grams])
    columns = np.unique_inverse(np.concatenate(grams)).inverse_indices
    features = normalize(sparse.coo_matrix((np.ones(len(rows)), (rows, columns))).tocsr())
    svm, count = LinearSVC(C=100, class_weight="balanced", random_state=0), len(split.taught)
    return _answers_of(svm.fit(features[:count], labels_of(split.taught)), features[count:])


def bogofilter(split: Split) -> Answers:
    """With its defaults, but never unsure, since the other peers decide every message too."""
    with TemporaryDirectory() as scratch:
        _run_bogofilter(scratch, "-n", [item for item in split.taught if item.label == GOOD])
        _run_bogofilter(scratch, "-s", [item for item in split.taught if item.label == SPAM])
        lines = _run_bogofilter(scratch, "-TT", split.scored)
    return _cut_at_half(np.array([line.rpartition(" ")[2] for line in lines], float))


def label_spreading(split: Split) -> Answers:
    """The one peer that learns from the scored messages too, without their labels."""
    vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True)
    weights = vectorizer.fit_transform(map(text_of, split.taught + split.scored))
    targets, count = np.full(weights.shape[0], UNLABELLED), len(split.taught)
    targets[:count] = [item.label == SPAM for item in split.taught]
    spreading = LabelSpreading(kernel="knn", n_neighbors=10, alpha=0.8).fit(weights, targets)
    _, spam_shares = spreading.label_distributions_[count:].T
    return _cut_at_half(spam_shares)


@cache
def text_of(item: Item) -> str:
    """What scikit-learn reads of a message: the values of its headers, and its parts that are text."""
    if not item.is_mail:
        return item.content.decode()
    message = email.message_from_bytes(item.content)
    headers = [str(value) for name, value in message.items() if name.lower() not in HEADERS_THAT_NAME_THE_NEWSGROUP]
    bodies = [_decoded(part) for part in message.walk() if part.get_content_maintype() == "text"]
    return "\n".join(headers + bodies)


def _decoded(part: Message) -> str:
    body = part.get_payload(decode=True)
    try:
        return body.decode(part.get_content_charset() or "latin-1", errors="replace")
    except (LookupError, ValueError):  # Spam names charsets that do not exist.
        return body.decode("latin-1")


@cache
def _grams_of(item: Item) -> np.ndarray:
    start = np.frombuffer(item.content[:FIRST_BYTES].ljust(GRAM_BYTES), np.uint8)
    return np.unique(sliding_window_view(start, GRAM_BYTES).copy().view(np.uint32))


def _answers_of(model: LinearSVC | MultinomialNB | ComplementNB, features: sparse.csr_matrix) -> Answers:
    if list(model.classes_) != [GOOD, SPAM]:
        spam_scores = None
    elif isinstance(model, LinearSVC):
        spam_scores = model.decision_function(features)
    else:
        good, spam = model.predict_joint_log_proba(features).T
        spam_scores = spam - good
    return Answers(model.predict(features).tolist(), spam_scores)


def _cut_at_half(spam_scores: np.ndarray) -> Answers:
    return Answers(np.where(spam_scores > 0.5, SPAM, GOOD).tolist(), spam_scores)


def _run_bogofilter(database: str, action: str, items: list[Item]) -> list[str]:
    """Each message gets a file, since bogofilter does not split every mbox rightly."""
    with TemporaryDirectory() as scratch:
        names = []
        for number, item in enumerate(items):
            head = b"" if item.is_mail else b"Content-Type: text/plain; charset=utf-8\n\n"
            body = item.content.replace(b"\nFrom ", b"\n>From ")  # or it would start another message
            path = Path(scratch, str(number))
            path.write_bytes(head + body + b"\n")
            names.append(f"{path}\n")
        command = ["bogofilter", "-C", "-d", database, "-b", action]
        done = subprocess.run(command, input="".join(names), capture_output=True, text=True, errors="replace")
    if done.returncode >= BOGOFILTER_FAILED:
        raise RuntimeError(f"bogofilter failed: {done.stderr}")
    return done.stdout.splitlines()
