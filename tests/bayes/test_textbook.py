from itertools import pairwise, product

import numpy as np
import pytest
from nltk.stem.snowball import SnowballStemmer
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB

from nbdesk.bayes.model import NO_LABEL, Use
from nbdesk.bayes.options import Options
from nbdesk.bayes.training import fit
from nbdesk.mail.message import Message
from nbdesk.task import Task
from tests.bayes.synthetic import block_of, examples_of

PEERS = {"multinomial": MultinomialNB, "bernoulli": BernoulliNB, "complement": ComplementNB}
STOPWORDS = {"english": {"the", "and", "of"}, "german": {"und", "der"}}
WORDS = "cash Cash the run running runs and meeting meetings und prize of der notes".split()  # noqa: SIM905
WORDS += [f"rare{number}x" for number in range(60)]
SETTINGS = [
    {"alpha": 1e-6},
    {"alpha": 7.5},
    {"stopwords": False},
    {"languages": ("english", "german")},
    {"stemming": "english"},
    {"uniform_priors": True},
    {"ignored": ("CASH", "running")},
    {"ignored": ("running",), "stemming": "english", "pairs": True, "alpha": 0.1},
    *(
        {"presence": presence, "tfidf": tfidf, "pairs": pairs, "min_frequency": fewest}
        for presence, tfidf, pairs, fewest in product([False, True], [False, True], [False, True], [1, 3])
    ),
]


def random_messages(count, seed):
    random, shares = np.random.default_rng(seed), 1 / np.arange(2, len(WORDS) + 2)

    def text(longest):
        return " ".join(random.choice(WORDS, random.integers(longest), p=shares / shares.sum()))

    return [Message(subject=text(4), text=text(20)) for _ in range(count)]


TAUGHT, TESTED = random_messages(90, 0), [*random_messages(20, 1), Message(), Message(text="unheard cash words")]
LABELS = np.random.default_rng(2).choice([0, 3, 1023], len(TAUGHT), p=[0.6, 0.3, 0.1])


def terms_by_hand(message, options):
    dropped = {word.lower() for word in options.ignored}
    if options.stopwords:
        dropped = dropped.union(*(STOPWORDS[language] for language in options.languages))
    stem = SnowballStemmer(options.stemming).stem if options.stemming else str
    for field, text in (("subject", message.subject), ("body", message.text)):
        words = [f"{field}:{stem(word)}" for word in text.lower().split() if word not in dropped]
        yield from words
        if options.pairs:
            yield from map(" ".join, pairwise(words))


def peer_scores(name, options, taught, labels, tested):
    """From matrices of counts."""
    kept = (taught > 0).sum(axis=0) >= options.min_frequency
    taught, tested = taught[:, kept], tested[:, kept]
    if options.presence:
        taught, tested = np.sign(taught), np.sign(tested)
    if options.tfidf:
        scaling = TfidfTransformer().fit(taught)
        taught, tested = scaling.transform(taught), scaling.transform(tested)
    peer = PEERS[name](alpha=options.alpha, fit_prior=not options.uniform_priors)
    return peer.fit(taught, labels).predict_joint_log_proba(tested)


def assert_contributions_add_up(model, samples):
    for sample, scores in zip(samples, model.scores(block_of(samples)).values, strict=True):
        parts = model.breakdown(block_of([sample]))
        absent = 0 if parts.absent is None else parts.absent
        assert_allclose(parts.prior + absent + parts.by_token.sum(axis=0), scores, rtol=0, atol=1e-9)


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
@pytest.mark.parametrize("name", PEERS)
def test_scores_equal_scikit_learns_and_contributions_add_up_to_them(name, settings):
    options = Options(**settings)
    counter = CountVectorizer(analyzer=lambda message: list(terms_by_hand(message, options))).fit(TAUGHT)
    taught, tested = counter.transform(TAUGHT).toarray(), counter.transform(TESTED).toarray()
    model = fit(name, examples_of(TAUGHT, LABELS), options, Task())
    assert model.classes.tolist() == [0, 3, 1023]
    expected = peer_scores(name, options, taught, LABELS, tested)
    assert_allclose(model.scores(block_of(TESTED)).values, expected, rtol=0, atol=1e-9)
    assert_contributions_add_up(model, TESTED[-5:])


@pytest.mark.parametrize(
    "settings", [{}, {"presence": True}, {"tfidf": True}, {"min_frequency": 25}, {"pairs": True}], ids=str
)
@pytest.mark.parametrize("name", PEERS)
def test_columns_of_counts_score_as_in_scikit_learn_and_missing_counts_are_zero(name, settings):
    random, options = np.random.default_rng(0), Options(**settings)
    table = random.poisson(np.linspace(0.1, 2, 12), (100, 12)) * random.choice([1, 0.5, np.nan], (100, 12))
    table[:, 3] = 0
    labels = random.integers(9, size=80)
    model = fit(name, examples_of(table[:80], labels), options, Task())
    expected = peer_scores(name, options, np.nan_to_num(table[:80]), labels, np.nan_to_num(table[80:]))
    assert_allclose(model.scores(block_of(table[80:])).values, expected, rtol=0, atol=1e-9)
    assert_contributions_add_up(model, table[80:85])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("multinomial", [-8.867662, -8.174515]),
        ("bernoulli", [-9.350711, -8.252099]),
        ("complement", [7.481368, 8.174515]),
    ],
)
def test_the_worked_example(name, expected):
    spam = ["win cash prize today", "free lottery cash bonus"]
    ham = ["project review meeting notes", "quarterly budget schedule meeting"]
    model = fit(name, examples_of(spam + ham, [1, 1, 0, 0]), Options(), Task())
    assert_allclose(model.scores(block_of(["free meeting cash"])).values, [expected], rtol=0, atol=1e-6)


@pytest.mark.parametrize("name", PEERS)
def test_unlabelled_messages_teach_nothing(name):
    options = Options(tfidf=True)
    alone = fit(name, examples_of(TAUGHT, LABELS), options, Task())
    among_others = fit(name, examples_of(TESTED + TAUGHT, [*[NO_LABEL] * len(TESTED), *LABELS]), options, Task())
    assert_allclose(among_others.scores(block_of(TESTED)).values, alone.scores(block_of(TESTED)).values)


@pytest.mark.parametrize("settings", [{}, {"tfidf": True, "pairs": True, "min_frequency": 2}], ids=str)
@pytest.mark.parametrize("name", PEERS)
def test_scores_are_finite_with_no_vocabulary(name, settings):
    model = fit(name, examples_of(["the", ""], [0, 1]), Options(**settings), Task())
    scores = model.scores(block_of(["cash", ""]))
    assert np.isfinite(scores.values).all()
    assert scores.known.tolist() == [0, 0]
    assert_contributions_add_up(model, ["cash", ""])


@pytest.mark.parametrize("name", PEERS)
def test_a_breakdown_says_what_became_of_each_token(name):
    model = fit(name, examples_of(["cash prize", "notes"], [0, 1]), Options(ignored=("prize",)), Task())
    parts = model.breakdown(block_of(["cash the prize unheard $"]))
    assert parts.uses.tolist()[:5] == [Use.COUNTED, Use.STOPWORD, Use.IGNORED, Use.UNKNOWN, Use.UNUSED]
    assert parts.by_token[0].all()
    assert not parts.by_token[1:].any()
