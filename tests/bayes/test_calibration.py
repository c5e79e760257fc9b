from dataclasses import replace

import numpy as np
import pytest

from nbdesk.bayes.calibration import SPAM_THRESHOLD, Calibration, is_sure, softmax, spam_probability
from nbdesk.bayes.holdout import MOST_HELD_OUT, folds
from nbdesk.bayes.model import Scores
from nbdesk.bayes.options import Options
from nbdesk.bayes.training import train
from nbdesk.task import Task
from tests.bayes.synthetic import DAY, block_of, examples_of, texts_about

MODELS = ["tuned", "multinomial", "bernoulli", "complement"]


def drawn(class_count, count=4000, seed=0):
    """True log odds, their messages' lengths, and labels drawn by those odds."""
    random = np.random.default_rng(seed)
    odds = 2 * random.normal(size=(count, class_count))
    return odds, np.exp(random.uniform(1, 6, count)), (odds + random.gumbel(size=odds.shape)).argmax(axis=1)


def confidence(name, examples, texts):
    trained, _ = train(name, examples, Options(), Task())
    return trained.calibration.probabilities(trained.model.scores(block_of(texts))).max(axis=1)


@pytest.mark.parametrize("class_count", [2, 10])
@pytest.mark.parametrize("scale", [1e-3, 1e4])
@pytest.mark.parametrize("growth", [0, 1])
def test_true_probabilities_are_found_from_scores_of_any_scale_and_growth_with_length(class_count, scale, growth):
    odds, lengths, truth = drawn(class_count)
    scores = Scores(odds * scale * (lengths[:, None] + 3) ** growth, lengths)
    found = Calibration.fit(scores, truth).probabilities(scores)
    assert np.abs(found - softmax(odds)).max(axis=1).mean() < 0.025


def test_probabilities_add_up_to_one_and_rank_the_classes_as_the_scores_do():
    odds, lengths, _ = drawn(6, count=200)
    found = Calibration(0.7, 0.8, 0.4, 2.0, 30.0).probabilities(Scores(odds, lengths))
    assert found.sum(axis=1) == pytest.approx(1)
    assert np.array_equal(np.argsort(found), np.argsort(odds))


def test_scores_that_tell_nothing_give_no_confidence():
    odds, lengths, _ = drawn(2)
    scores = Scores(odds, lengths)
    assert Calibration.fit(scores, drawn(2, seed=1)[2]).probabilities(scores).max(axis=1).mean() < 0.55


def test_an_absurd_score_gives_a_finite_probability():
    scores = Scores(np.array([[0, -1e300], [0.0, 0.0]]), np.array([4.0, 0.0]))
    assert Calibration(bend=3, usual_lead=1e-9).probabilities(scores).tolist() == [[1, 0], [0.5, 0.5]]


@pytest.mark.parametrize("name", MODELS)
def test_two_labels_are_too_few_to_call_anything_spam(name):
    texts = texts_about([0, 1], length=200)
    assert confidence(name, examples_of(texts, [0, 1]), texts).max() < SPAM_THRESHOLD


@pytest.mark.parametrize("name", MODELS)
def test_a_few_dozen_labels_settle_clear_cases_and_more_labels_make_surer(name):
    few, many = (
        np.median(confidence(name, examples_of(texts_about(topics), topics), texts_about([0, 1] * 20, seed=1)))
        for topics in ([0, 1] * 15, [0, 1] * 300)
    )
    assert SPAM_THRESHOLD < few < many


def test_spam_needs_more_confidence_than_other_classes():
    found = is_sure(np.array([0.8, 0.8, 0.99, 0.55]), np.array([0, 0.8, 0.99, 0]), SPAM_THRESHOLD)
    assert found.tolist() == [True, False, True, False]


@pytest.mark.parametrize("name", MODELS)
def test_near_duplicates_do_not_flatter_the_held_out_scores(name):
    random = np.random.default_rng(0)
    originals = [" ".join(f"w{word}" for word in random.integers(5000, size=40)) for _ in range(120)]
    examples = examples_of([f"{text} copy{n}" for n in range(4) for text in originals], [0, 1] * 240)
    _, held_out = train(name, examples, Options(), Task())
    assert np.mean(held_out.scores.values.argmax(axis=1) == examples.labels[held_out.ids]) < 0.7


def test_of_many_labels_the_newest_of_each_class_are_held_out():
    count = 10 * MOST_HELD_OUT
    dates = np.random.default_rng(0).permutation(count) + 1
    examples = examples_of([""] * count, dates > count // 2, dates * DAY, rows=1000)
    (held,) = folds(examples, Task())
    newest = np.arange(MOST_HELD_OUT // 2)
    assert set(dates[held]) == {*(count - newest), *(count // 2 - newest)}


def test_of_few_labels_each_is_held_out_once_unless_it_is_alone_in_its_class():
    topics = [0] * 9 + [1] * 2 + [2]
    held = folds(examples_of(texts_about(topics), topics), Task())
    assert sorted(np.concatenate(held)) == list(range(11))
    assert not any({9, 10} <= set(fold) for fold in held)


def test_spam_classes_count_together_toward_the_threshold():
    probabilities = np.array([[0.02, 0.5, 0.48], [0.2, 0.5, 0.3], [0.7, 0.2, 0.1]])
    together = spam_probability(probabilities, np.array([False, True, True]))
    assert together == pytest.approx([0.98, 0.8, 0])
    assert is_sure(probabilities.max(axis=1), together, SPAM_THRESHOLD).tolist() == [True, False, True]


def test_labels_chosen_for_being_hard_are_held_out_only_where_there_are_too_few_others():
    topics = [0, 1] * 60
    examples = examples_of(texts_about(topics), topics)
    for hard_count, held_count in ((40, 80), (100, 120)):
        held = folds(replace(examples, is_hard=np.arange(120) < hard_count), Task())
        assert sorted(np.concatenate(held)) == list(range(120 - held_count, 120))
