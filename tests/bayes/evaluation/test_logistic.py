import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from nbdesk.bayes.evaluation.logistic import C_FOR_MEASUREMENTS, C_FOR_WORDS, Logistic
from nbdesk.bayes.options import Options
from nbdesk.bayes.sparse import Sparse
from nbdesk.task import Task
from tests.bayes.synthetic import block_of, examples_of, rows_about, texts_about


def counts_about(topics):
    return np.random.default_rng(0).poisson(0.2 + (np.arange(30) % 4 == topics[:, None]) * 0.6)


@pytest.mark.parametrize("class_count", [2, 4])
@pytest.mark.parametrize(
    ("samples_about", "scaling", "c"),
    [
        (lambda topics: [*texts_about(topics[1:], on_topic=0.2), ""], TfidfVectorizer(sublinear_tf=True), C_FOR_WORDS),
        (counts_about, TfidfTransformer(sublinear_tf=True), C_FOR_WORDS),
        (lambda topics: rows_about(topics) * [1, 1, 0, 1], StandardScaler(), C_FOR_MEASUREMENTS),
    ],
    ids=["texts", "counts", "measurements"],
)
def test_probabilities_equal_scikit_learns(samples_about, scaling, c, class_count, monkeypatch):
    monkeypatch.setattr("nbdesk.bayes.evaluation.logistic.TOLERANCE", 1e-8)
    topics = np.random.default_rng(0).integers(class_count, size=160)
    samples = samples_about(topics)
    # For two classes scikit-learn fits one column of weights, the difference of ours.
    regression = LogisticRegression(C=2 * c if class_count == 2 else c, tol=1e-8, max_iter=1000)
    expected = make_pipeline(scaling, regression).fit(samples[:120], topics[:120]).predict_proba(samples[120:])
    model = Logistic.fit(examples_of(samples[:120], topics[:120]), Options(), Task())
    assert_allclose(model.probabilities(block_of(samples[120:])), expected, atol=0.005)


def test_sparse_products_equal_dense_ones():
    random = np.random.default_rng(0)
    full = (random.normal(size=(300, 400)) * (random.random((300, 400)) < random.random((300, 1)) ** 4)).astype("f")
    sparse, factor = Sparse(*np.nonzero(full), full[full != 0], full.shape), random.random((400, 3), np.float32)
    assert_allclose(sparse @ factor, full @ factor, atol=1e-4)
    assert_allclose(sparse.transposed @ factor[:300], full.T @ factor[:300], atol=1e-4)
    assert_allclose(sparse.dense(np.array([7, 2])), full[[7, 2]].T)
