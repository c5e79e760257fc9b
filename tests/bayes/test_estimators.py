import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import naive_bayes

from nbdesk.bayes.estimators import BernoulliNB, ComplementNB, GaussianNB, MultinomialNB
from nbdesk.errors import NbdeskError

ALL = [MultinomialNB, BernoulliNB, ComplementNB, GaussianNB]
TABLE = np.random.default_rng(0).poisson(1.0, (1100, 6))
LABELS = np.random.default_rng(1).choice(["pear", "apple", "fig"], len(TABLE))
TEXTS = ["win cash prize", "project meeting notes", "free cash bonus"]


@pytest.mark.parametrize("kind", ALL)
def test_arrays_give_what_scikit_learn_gives(kind):
    ours, peer = kind().fit(TABLE, LABELS), getattr(naive_bayes, kind.__name__)().fit(TABLE, LABELS)
    assert ours.classes_.tolist() == peer.classes_.tolist()
    assert_allclose(ours.predict_joint_log_proba(TABLE), peer.predict_joint_log_proba(TABLE), rtol=0, atol=1e-9)
    assert_allclose(ours.predict_proba(TABLE), peer.predict_proba(TABLE))
    assert ours.predict(TABLE.tolist()).tolist() == peer.predict(TABLE).tolist()


@pytest.mark.parametrize("tfidf", [False, True])
@pytest.mark.parametrize("kind", ALL)
def test_partial_fits_equal_one_fit_even_as_new_classes_come(kind, tfidf):
    stepwise = kind(tfidf=tfidf)
    for label in ("pear", "fig", "apple"):
        stepwise.partial_fit(TABLE[label == LABELS], LABELS[label == LABELS])
        assert label in stepwise.classes_
        assert stepwise.predict_proba(TABLE[:1]).sum() == pytest.approx(1)
    assert_allclose(stepwise.predict_proba(TABLE[:50]), kind(tfidf=tfidf).fit(TABLE, LABELS).predict_proba(TABLE[:50]))


@pytest.mark.parametrize("labels", [("spam", "ham"), (True, False), (("a", 1), ("b", 2)), (None, "ham"), (1, "1")])
def test_texts_take_any_hashable_labels(labels):
    model = MultinomialNB().fit(iter(TEXTS), [*labels, labels[0]])
    assert model.predict(np.array(["Cash!", "the meeting"])).tolist() == list(labels)


def test_fit_forgets_what_came_before():
    assert MultinomialNB().fit(TABLE, LABELS).fit(TEXTS, [1, 0, 1]).classes_.tolist() == [0, 1]


def test_no_samples_give_no_predictions():
    assert MultinomialNB().fit(TEXTS, [1, 0, 1]).predict([]).shape == (0,)


def test_a_fitted_model_can_be_pickled():
    model = pickle.loads(pickle.dumps(BernoulliNB(alpha=0.5).fit(TEXTS, [1, 0, 1])))
    assert model.predict(["cash", "meeting notes"]).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: MultinomialNB().predict(TEXTS), "call fit first"),
        (lambda: MultinomialNB(alpha=0), "α lies between"),
        (lambda: MultinomialNB(stemming="klingon"), "no stemmer"),
        (lambda: MultinomialNB(languages="english"), "languages"),
        (lambda: MultinomialNB().fit(TEXTS, [0, 1]), "3 samples and y has 2"),
        (lambda: MultinomialNB().fit([], []), "0 samples"),
        (lambda: MultinomialNB().fit(TEXTS, [[0], [1], [0]]), "one label for each"),
        (lambda: MultinomialNB().fit(TEXTS, [0, 1, np.nan]), "no NaN"),
        (lambda: MultinomialNB().fit(TEXTS, [0, 1, 0]).predict("cash"), "single text in a list"),
        (lambda: MultinomialNB().fit(["cash", None], [0, 1]), "only texts"),
        (lambda: MultinomialNB().fit([[1, 2], [3]], [0, 1]), "of one length"),
        (lambda: MultinomialNB().fit([1, 2], [0, 1]), "2-D"),
        (lambda: MultinomialNB().fit([[1], [-1]], [0, 1]), "negative"),
        (lambda: MultinomialNB().fit(TABLE, LABELS).predict(TEXTS), "holds texts, but the model learned from rows"),
        (lambda: MultinomialNB().fit(TABLE, range(len(TABLE))), "1,100 classes"),
        (lambda: GaussianNB().fit(TABLE, LABELS).partial_fit([[1, 2]], ["fig"]), "rows of 2 numbers"),
        (lambda: GaussianNB().fit([[1], [np.inf]], [0, 1]), "finite"),
        (lambda: GaussianNB().fit(TEXTS, [0, 1, 0]), "use MultinomialNB"),
    ],
)
def test_a_mistake_is_named(mistake, words):
    with pytest.raises(NbdeskError, match=words):
        mistake()
