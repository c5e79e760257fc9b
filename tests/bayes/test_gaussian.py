import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.naive_bayes import GaussianNB

from nbdesk.bayes.options import Options
from nbdesk.bayes.training import fit
from nbdesk.task import Task
from tests.bayes.synthetic import block_of, examples_of, rows_about

LABELS = np.random.default_rng(0).choice([0, 2, 5], 120, p=[0.6, 0.3, 0.1])
TAUGHT, TESTED = rows_about(LABELS), rows_about(LABELS[:20], seed=1)


def model_of(rows, labels=LABELS, **settings):
    return fit("gaussian", examples_of(rows, labels), Options(**settings), Task())


def assert_scores(model, rows, expected):
    assert_allclose(model.scores(block_of(rows)).values, expected, rtol=1e-12, atol=1e-9)


@pytest.mark.parametrize("uniform", [False, True])
def test_scores_equal_scikit_learns(uniform):
    peer = GaussianNB(priors=[1 / 3] * 3 if uniform else None).fit(TAUGHT, LABELS)
    assert_scores(model_of(TAUGHT, uniform_priors=uniform), TESTED, peer.predict_joint_log_proba(TESTED))


def test_a_constant_column_and_a_class_of_one_take_the_variance_floor():
    taught, labels = TAUGHT * [1, 1, 0, 1], [7, *LABELS[1:]]
    assert_scores(model_of(taught, labels), TESTED, GaussianNB().fit(taught, labels).predict_joint_log_proba(TESTED))


def test_an_ignored_column_is_left_out():
    peer = GaussianNB().fit(TAUGHT[:, [0, 2, 3]], LABELS)
    assert_scores(model_of(TAUGHT, ignored=("c1",)), TESTED, peer.predict_joint_log_proba(TESTED[:, [0, 2, 3]]))


def test_missing_values_are_skipped_in_training_and_in_scoring():
    random = np.random.default_rng(0)
    taught, tested = (np.where(random.random(rows.shape) < 0.2, np.nan, rows) for rows in (TAUGHT, TESTED))
    prior = np.log(np.bincount(LABELS)[[0, 2, 5]] / len(LABELS))
    expected = np.tile(prior, (len(tested), 1))
    for known, asked in zip(taught.T, tested.T, strict=True):
        has, wants = ~np.isnan(known), ~np.isnan(asked)
        peer = GaussianNB(var_smoothing=1e-9 * np.nanvar(taught, axis=0).max() / known[has].var())
        peer.fit(known[has, None], LABELS[has])
        expected[wants] += peer.predict_joint_log_proba(asked[wants, None]) - np.log(peer.class_prior_)
    assert_scores(model_of(taught), tested, expected)
    assert_scores(model_of(taught), [[np.nan] * 4], [prior])


def test_scores_are_finite_where_a_class_has_no_values_or_nothing_varies():
    for rows in ([[1, np.nan], [2, 3]], [[4, 4], [4, 4]], [[np.nan] * 2] * 2):
        assert np.isfinite(model_of(rows, [0, 1]).scores(block_of([[1, 2]])).values).all()


def test_scores_are_finite_for_absurd_values():
    for rows in ([[1e300], [-1e300]], [[1e-150], [2e-150]]):
        assert np.isfinite(model_of(rows, [0, 1]).scores(block_of([[1e308], [0]])).values).all()


def test_contributions_add_up_to_the_score():
    model, block = model_of(TAUGHT), block_of([[48, np.nan, 50, 60, 9]])
    parts = model.breakdown(block)
    assert_allclose(parts.prior + parts.by_token.sum(axis=0), model.scores(block).values[0])
    assert parts.by_token.any(axis=1).tolist() == [True, True, True, False]
