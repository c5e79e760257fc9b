import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics as peer
from sklearn.calibration import calibration_curve

from nbdesk.bayes.evaluation import metrics

RANDOM = np.random.default_rng(0)
SCORES = RANDOM.random(300).round(2)  # with ties
IS_POSITIVE = RANDOM.random(300) < SCORES
TRUTH = RANDOM.choice([0, 1, 2], 200, p=[0.7, 0.2, 0.1])


@pytest.mark.parametrize(
    "predicted",
    [TRUTH, np.zeros_like(TRUTH), np.where(RANDOM.random(200) < 0.7, TRUTH, RANDOM.choice([0, 1, 4], 200))],
    ids=["perfect", "constant", "noisy"],
)
def test_figures_equal_scikit_learns(predicted):
    confusion = metrics.confusion_of(TRUTH, predicted, 5)
    assert_array_equal(confusion, peer.confusion_matrix(TRUTH, predicted, labels=range(5)))
    by_class = metrics.ByClass.of(confusion)
    ours = by_class.precision, by_class.recall, by_class.f1
    assert_allclose(ours, peer.precision_recall_fscore_support(TRUTH, predicted, labels=range(5), zero_division=0)[:3])
    means = peer.precision_recall_fscore_support(TRUTH, predicted, average="macro", zero_division=0)[:3]
    assert_allclose([metrics.macro(figure, confusion) for figure in ours], means)
    assert metrics.matthews(confusion) == pytest.approx(peer.matthews_corrcoef(TRUTH, predicted))


def test_curves_equal_scikit_learns():
    assert_allclose(metrics.roc(IS_POSITIVE, SCORES), peer.roc_curve(IS_POSITIVE, SCORES, drop_intermediate=False)[:2])
    precision, recall, _ = peer.precision_recall_curve(IS_POSITIVE, SCORES)
    assert_allclose(metrics.precision_recall(IS_POSITIVE, SCORES), [recall[-2::-1], precision[-2::-1]])
    stated, true, sizes = metrics.reliability(IS_POSITIVE, SCORES)
    assert_allclose([true, stated], calibration_curve(IS_POSITIVE, SCORES, n_bins=10))
    assert sizes.sum() == len(SCORES)


@pytest.mark.parametrize(("right", "total"), [(81, 263), (0, 20), (5, 5)])
def test_the_interval_is_wilsons(right, total):
    from scipy.stats import binomtest

    assert_allclose(
        metrics.wilson(right / total, total), binomtest(right, total).proportion_ci(method="wilson"), atol=1e-12
    )
