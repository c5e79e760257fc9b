import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import f1_score, matthews_corrcoef

from nbdesk.bayes.evaluation import evaluation
from nbdesk.bayes.evaluation.evaluation import evaluate
from nbdesk.bayes.evaluation.splits import split_of
from nbdesk.bayes.model import NO_LABEL
from nbdesk.bayes.options import Options
from nbdesk.errors import Cancelled, NbdeskError
from nbdesk.mail.message import Message
from nbdesk.task import Task
from tests.bayes.synthetic import DAY, examples_of, rows_about, texts_about

TOPICS = np.tile([0, 0, 0, 2, 5], 30)
TEXTS = texts_about(TOPICS, on_topic=0.3)
DATES = DAY * np.arange(1, len(TOPICS) + 1)


def evaluated(samples, labels, dates=None, models=("multinomial",), **choices):
    return evaluate(examples_of(samples, labels, dates), Options(), models, Task(), **choices)


def test_models_stand_beside_the_baselines_with_figures_that_match_their_predictions():
    found = evaluated(TEXTS, TOPICS, models=["tuned", "multinomial", "bernoulli", "complement"])
    assert [r.name for r in found.results] == [
        "tuned",
        "multinomial",
        "bernoulli",
        "complement",
        "logistic",
        "majority",
    ]
    assert (found.split, found.ids.tolist()) == ("folds", list(range(150)))
    assert_array_equal(found.classes[found.truth], TOPICS)
    for result in found.results:
        assert result.accuracy == 0.6 if result.name == "majority" else result.accuracy > 0.85
        assert result.interval[0] < result.accuracy <= result.interval[1]
        assert result.f1 == pytest.approx(f1_score(found.truth, result.predicted, average="macro"))
        assert result.mcc == pytest.approx(matthews_corrcoef(found.truth, result.predicted))
        assert_allclose(result.probabilities.sum(axis=1), 1)
        assert [size for size, _ in result.learning] == [4, 13, 40, 120]
        assert result.learning[-1][1] == result.accuracy >= result.learning[0][1]


def test_nothing_is_scored_by_a_model_that_saw_it_or_its_duplicate():
    """The labels are random, so only a leak could beat chance."""
    labels = np.random.default_rng(0).integers(2, size=100)
    bodies = texts_about(range(100))
    messages = [Message(subject=subject, text=body) for subject in ("one", "two", "three") for body in bodies]
    for split in ("folds", "time"):
        dates = DAY * np.r_[1:101, 2:102, 30:130]
        found = evaluated(messages, np.tile(labels, 3), dates, ["tuned", "multinomial"], split=split)
        assert max(result.accuracy for result in found.results) < 0.7


def test_folds_hold_like_shares_of_each_class_and_follow_the_seed():
    examples = examples_of(TEXTS, TOPICS)
    tests = split_of(examples, "folds", 0).tests
    assert [np.bincount(TOPICS[test])[[0, 2, 5]].tolist() for test in tests] == [[18, 6, 6]] * 5
    assert_array_equal(tests, split_of(examples, "folds", 0).tests)
    assert not np.array_equal(tests, split_of(examples, "folds", 1).tests)


def test_messages_without_a_body_are_duplicates_only_if_all_else_is_equal():
    subjects = [Message(subject=text) for text in TEXTS[:20]]
    for test in split_of(examples_of(subjects * 2, [*TOPICS[:20]] * 2), "folds", 0).tests:
        assert_array_equal(test[:4] + 20, test[4:])


def test_the_order_of_import_changes_nothing():
    order = np.random.default_rng(0).permutation(len(TEXTS))
    first, second = evaluated(TEXTS, TOPICS), evaluated([TEXTS[i] for i in order], TOPICS[order])
    assert_allclose(first.results[0].probabilities[order], second.results[0].probabilities)
    assert first.results[0].learning == second.results[0].learning


def test_dated_mail_is_trained_on_the_older_and_tested_on_the_newer():
    found = evaluated(TEXTS, TOPICS, DATES[::-1])
    assert (found.split, found.ids.tolist()) == ("time", list(range(45)))
    assert "105 older" in found.method
    assert "45 newer ones, from 1970-04-17 on" in found.method


@pytest.mark.parametrize(
    "dates",
    [DATES * (np.arange(150) % 3 == 0), DAY + TOPICS * DAY * 1000 + DATES, np.full(150, DAY)],
    ids=["most have no date", "classes come one after another", "one date for all"],
)
def test_folds_are_the_default_where_time_would_mislead(dates):
    assert evaluated(TEXTS, TOPICS, dates).split == "folds"


def test_a_split_by_time_that_cannot_be_made_is_refused():
    with pytest.raises(NbdeskError, match="different dates"):
        evaluated(TEXTS, TOPICS, split="time")
    with pytest.raises(NbdeskError, match="same label"):
        evaluated(TEXTS, [0] * 140 + [1] * 10, DATES, split="time")


def test_a_class_of_one_message_is_never_predicted_for_it():
    found = evaluated([*TEXTS, "all alone"], [*TOPICS, 1], models=["tuned", "bernoulli"])
    assert found.classes.tolist() == [0, 1, 2, 5]
    assert [result.probabilities[-1, 1] for result in found.results] == [0] * 4


def test_two_messages_in_each_of_two_classes_are_enough():
    found = evaluated(["cash now", "cash prize", "notes", "more notes", "x"], [1, 1, 0, 0, NO_LABEL], models=["tuned"])
    assert found.ids.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("labels", [[NO_LABEL] * 4, [0, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 1]])
def test_too_few_labels_are_refused_with_what_is_needed(labels):
    with pytest.raises(NbdeskError, match="at least two different messages"):
        evaluated(["cash", "prize", "notes", "notes"], labels)


def test_rows_of_numbers_are_evaluated_despite_gaps_and_absurd_values():
    rows = rows_about(TOPICS)
    rows[::7, 1], rows[3, 0] = np.nan, 1e300
    assert all(np.isfinite(r.probabilities).all() for r in evaluated(rows, TOPICS, models=["gaussian"]).results)
    gaussian, logistic, _ = evaluated(rows[4:], TOPICS[4:], models=["gaussian"]).results
    assert min(gaussian.accuracy, logistic.accuracy) > 0.95


def test_a_large_workspace_is_sampled_with_every_class_and_says_so(monkeypatch):
    monkeypatch.setattr(evaluation, "MOST_MESSAGES", 51)
    found = evaluated([*TEXTS, "all alone"], [*TOPICS, 9])
    assert np.bincount(found.truth).tolist() == [30, 10, 10, 1]
    assert_array_equal(found.classes[found.truth], np.append(TOPICS, 9)[found.ids])
    assert "sample of 51 was drawn from the 151" in found.method


def test_progress_rises_and_cancelling_stops_the_work(monkeypatch):
    monkeypatch.setattr("nbdesk.task.SECONDS_BETWEEN_REPORTS", -1)
    shares = []

    def cancel_halfway(progress):
        if progress.doing.startswith("Testing"):
            shares.append(progress.share)
            if progress.share > 0.5:
                task.cancel()

    task = Task(cancel_halfway)
    with pytest.raises(Cancelled):
        evaluate(examples_of(TEXTS, TOPICS), Options(), ["multinomial"], task)
    assert shares == sorted(shares)
    assert shares[-2] <= 0.5 < shares[-1]
