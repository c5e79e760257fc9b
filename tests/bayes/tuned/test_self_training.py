from dataclasses import replace

import numpy as np
import pytest

from nbdesk.bayes.guards import Guard
from nbdesk.bayes.model import NO_LABEL
from nbdesk.bayes.options import Options
from nbdesk.bayes.training import train
from nbdesk.bayes.tuned import neighbours
from nbdesk.bayes.tuned.neighbours import Neighbours
from nbdesk.bayes.tuned.pool import MOST_LABELS, Pool, pool_ids
from nbdesk.bayes.tuned.tuned_model import FROM_UNLABELLED
from nbdesk.task import Task
from tests.bayes.synthetic import block_of, examples_of, texts_about


def mailbox(class_count=2, extra=()):
    """400 texts, of which two of each class are labelled."""
    topics = np.arange(400) % class_count
    texts = [*texts_about(topics, on_topic=0.3), *extra]
    labels = np.full(len(texts), NO_LABEL)
    labels[: 2 * class_count] = topics[: 2 * class_count]
    return texts, labels


def trained(texts, labels, name="tuned", has_pool=True):
    examples = examples_of(texts, labels)
    ids = pool_ids(examples, np.arange(len(texts)))
    pool = Pool.read(examples, ids, Options(), Task()) if has_pool else None
    return train(name, examples, Options(), Task(), pool=pool)[0]


@pytest.mark.parametrize("class_count", [2, 4])
def test_unlabelled_mail_at_least_halves_the_errors_of_a_few_labels(class_count):
    topics = np.arange(400) % class_count
    new = block_of(texts_about(topics, on_topic=0.3, seed=1))
    alone, helped = (
        np.mean(trained(*mailbox(class_count), has_pool=has_pool).model.scores(new).values.argmax(axis=1) != topics)
        for has_pool in (False, True)
    )
    assert helped < alone / 2


def test_the_textbook_models_learn_from_labels_alone():
    block = block_of(["t0w1 t1w2 t1w3"])
    alone, beside = (trained(*mailbox(), "multinomial", has_pool).model.scores(block) for has_pool in (False, True))
    assert alone.values.tolist() == beside.values.tolist()


def test_the_order_of_the_mail_has_no_say():
    texts, labels = mailbox()
    order = np.random.default_rng(0).permutation(len(texts))
    first, second = trained(texts, labels), trained([texts[place] for place in order], labels[order])
    assert first.model.weights == pytest.approx(second.model.weights, abs=1e-4)


def test_a_word_s_parts_say_what_came_from_unlabelled_mail_and_add_up():
    texts, labels = mailbox()
    model = trained(texts, labels).model
    labelled_words = set(" ".join(texts[:4]).split())
    unseen = next(word for word in (f"t1w{number}" for number in range(10)) if word not in labelled_words)
    seen = next(word for word in sorted(labelled_words) if word.startswith("t1w"))
    block = block_of([f"{seen} {unseen}"])
    breakdown = model.breakdown(block)
    of_seen, of_unseen = (dict(model.parts(block, np.array([token]))) for token in (0, 1))
    assert {"the word itself", FROM_UNLABELLED} <= of_seen.keys()
    assert "the word itself" not in of_unseen
    assert of_unseen[FROM_UNLABELLED][1] > 0
    assert sum(of_seen.values()) == pytest.approx(breakdown.by_token[0], abs=1e-6)
    assert breakdown.prior + breakdown.by_token.sum(axis=0) == pytest.approx(model.scores(block).values[0])


def test_unlabelled_mail_in_another_language_is_not_guessed_at():
    random = np.random.default_rng(0)
    foreign = [" ".join(f"ord{word}" for word in random.integers(60, size=40)) for _ in range(100)]
    texts, labels = mailbox(extra=foreign)
    labels[:40] = np.arange(40) % 2
    found = trained(texts, labels)
    raised = found.guards.raised_by(found.model.scores(block_of([f"t0w1 {foreign[0]}"])), np.array([False, True]))
    assert raised.tolist() == [Guard.UNFAMILIAR]


@pytest.mark.parametrize("text", ["", "the very same words"])
def test_a_mailbox_of_empty_or_equal_messages_gives_finite_probabilities(text):
    found = trained(["cash prize", "team notes", *[text] * 120], [1, 0, *[NO_LABEL] * 120])
    assert np.isfinite(found.calibration.probabilities(found.model.scores(block_of(["cash", text])))).all()


def test_there_is_no_pool_with_little_unlabelled_mail_or_many_labels():
    count = 3 * MOST_LABELS
    examples = examples_of([f"text {number}" for number in range(count)], [NO_LABEL] * count, rows=1000)

    def size(label_count, mailbox_size):
        labels = np.where(np.arange(count) < label_count, np.arange(count) % 2, NO_LABEL).astype(np.int16)
        return len(pool_ids(replace(examples, labels=labels), np.arange(mailbox_size)))

    assert [size(10, 50), size(10, 500), size(400, 500), size(MOST_LABELS + 1, count)] == [0, 500, 0, 0]


def test_neighbours_are_the_messages_of_highest_cosine(monkeypatch):
    monkeypatch.setattr(neighbours, "NEIGHBOURS", 1)
    rows = [[0, 1, 2], [3, 4], [], [0, 1, 5], [3, 4, 5]]
    terms, lengths = np.concatenate(rows).astype(np.intp), np.array(list(map(len, rows)))
    found = Neighbours.among(terms, np.ones(len(terms), np.float32), lengths, Task())
    linked = [set(some.tolist()) for some in np.split(found.others, np.cumsum(found.link_counts)[:-1])]
    assert linked == [{3}, {4}, set(), {0}, {1}]
