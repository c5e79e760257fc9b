import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import TfidfVectorizer

from nbdesk.bayes import active_learning
from nbdesk.bayes.active_learning import doubts, similar, to_review
from nbdesk.bayes.model import NO_LABEL
from nbdesk.bayes.options import Options
from nbdesk.errors import Cancelled
from nbdesk.task import Task
from tests.bayes.synthetic import block_of, examples_of, rows_about, texts_about

TOPICS = np.repeat([0, 1, 2, 3], [80, 40, 25, 15])
TEXTS = texts_about(TOPICS, on_topic=0.7)
ROWS = rows_about(TOPICS)
NONE = np.full(len(TOPICS), NO_LABEL)
BOTH_KINDS = pytest.mark.parametrize("samples", [TEXTS, ROWS], ids=["texts", "numbers"])


def reviewed(samples, labels, confidence=None, count=50):
    examples = examples_of(samples, labels)
    return to_review(examples.corpus, np.flatnonzero(examples.labels == NO_LABEL), confidence, examples, Task(), count)


def doubted(samples, labels, model="tuned"):
    return doubts(examples_of(samples, labels), Options(), model, Task())


@BOTH_KINDS
def test_with_no_labels_review_starts_with_one_message_of_each_group(samples):
    assert sorted(TOPICS[reviewed(samples, NONE, count=4)]) == [0, 1, 2, 3]


@BOTH_KINDS
def test_with_one_class_review_turns_to_what_is_unlike_it(samples):
    labels = np.where(np.arange(len(TOPICS)) < 3, 0, NO_LABEL)
    assert sorted(TOPICS[reviewed(samples, labels, count=3)]) == [1, 2, 3]


def test_review_puts_the_uncertain_first_and_only_one_of_their_copies():
    samples, confidence = [*TEXTS, *[TEXTS[150]] * 5], np.full(165, 0.999, np.float32)
    confidence[[100, 130, 150, *range(160, 165)]] = 0.55
    first = reviewed(samples, [0, *[NO_LABEL] * 164], confidence, count=3)
    assert {samples[i] for i in first} == {TEXTS[100], TEXTS[130], TEXTS[150]}


def test_review_lists_each_unlabelled_message_once_even_if_empty():
    assert sorted(reviewed(["", "", "cash", "cash", "notes"], [NO_LABEL] * 4 + [0])) == [0, 1, 2, 3]
    assert sorted(reviewed(["", ""], [NO_LABEL] * 2)) == [0, 1]
    assert not len(reviewed(["cash"], [0]))


def test_review_of_a_sample_owes_nothing_to_the_order_of_import(monkeypatch):
    monkeypatch.setattr(active_learning, "MOST_CANDIDATES", 70)
    assert_array_equal(reviewed(TEXTS, NONE), len(TEXTS) - 1 - reviewed(TEXTS[::-1], NONE))


@pytest.mark.parametrize("most_taught", [100, 10_000])
@pytest.mark.parametrize(("samples", "model"), [(TEXTS, "tuned"), (TEXTS, "multinomial"), (ROWS, "gaussian")])
def test_wrong_labels_come_first_with_the_right_class_as_rival(samples, model, most_taught, monkeypatch):
    monkeypatch.setattr(active_learning, "MOST_TO_TEACH_JUDGES", most_taught)
    labels = TOPICS * 2
    labels[[5, 90, 150, 7]] = 2, 4, 0, NO_LABEL
    found = doubted(samples, labels, model)
    assert dict(zip(found.ids[:3], found.rivals[:3], strict=True)) == {5: 0, 90: 2, 150: 6}
    assert found.disputed.tolist() == [True] * 3 + [False] * 156
    assert_array_equal(np.sort(found.ids), np.flatnonzero(labels != NO_LABEL))
    assert (np.diff([1, *found.doubt, 0]) <= 0).all()


def test_copies_do_not_vouch_for_each_others_wrong_label():
    found = doubted([*TEXTS, *texts_about([0], seed=9) * 3], [*TOPICS, 1, 1, 1])
    assert set(found.ids[:3]) == {160, 161, 162}


def test_a_class_that_is_just_begun_is_not_disputed():
    assert not doubted(TEXTS, [9, 9, *TOPICS[2:]]).disputed.any()


@pytest.mark.parametrize("labels", [[NO_LABEL] * 2, [0, 0], [0, 1]])
def test_next_to_no_labels_raise_no_doubt(labels):
    found = doubted(["cash", "notes"], labels)
    assert len(found.ids) == 2 - labels.count(NO_LABEL)
    assert not found.disputed.any()


def test_similarity_is_the_cosine_of_tf_idf_among_labelled_messages():
    asked = texts_about([2], seed=9)
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform([*asked, *TEXTS]).toarray()
    cosines = vectors[1:] @ vectors[0]
    ids, likeness = similar(examples_of([*TEXTS, *asked], [*TOPICS, NO_LABEL]), block_of(asked), Task())
    assert_array_equal(ids, np.argsort(-cosines)[:5])
    assert_allclose(likeness, cosines[ids], atol=1e-6)


@BOTH_KINDS
def test_every_labelled_message_is_compared_though_rarity_is_sampled(samples, monkeypatch):
    monkeypatch.setattr(active_learning, "MOST_FOR_RARITY", 20)
    ids, likeness = similar(examples_of(samples, TOPICS), block_of([samples[130]]), Task())
    assert (ids[0], likeness[0]) == (130, pytest.approx(1, abs=1e-5))
    assert TOPICS[ids].tolist() == [2] * 5


def test_nothing_is_similar_without_a_shared_word_or_a_label():
    for asked, labels in (("unheard", TOPICS), ("", TOPICS), (TEXTS[0], NONE)):
        assert not len(similar(examples_of(TEXTS, labels), block_of([asked]), Task())[0])


def test_all_three_can_be_cancelled():
    examples, task = examples_of(TEXTS, TOPICS), Task()
    task.cancel()
    with pytest.raises(Cancelled):
        to_review(examples.corpus, examples.ids, None, examples, task)
    with pytest.raises(Cancelled):
        doubts(examples, Options(), "tuned", task)
    with pytest.raises(Cancelled):
        similar(examples, block_of(TEXTS[:1]), task)
