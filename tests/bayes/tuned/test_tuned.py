from dataclasses import fields, replace

import numpy as np
import pytest
from sklearn.svm import LinearSVC

from nbdesk.bayes.model import Use
from nbdesk.bayes.options import Options
from nbdesk.bayes.training import fit, train
from nbdesk.bayes.tuned import svm, training_set, working_set
from nbdesk.bayes.tuned.features import MOST_TOKENS, kinds
from nbdesk.bayes.tuned.fit import Recipe, fit_tuned
from nbdesk.errors import Cancelled
from nbdesk.mail.message import Link, Message
from nbdesk.task import Task
from nbdesk.text.keys import Field
from tests.bayes.synthetic import DAY, block_of, examples_of, texts_about


def tuned(samples, labels, **options):
    return fit("tuned", examples_of(samples, labels), Options(**options), Task())


def fitted(examples, recipe, **options):
    return fit_tuned(training_set.TrainingSet.labelled(examples, Options(**options), Task()), examples, Task(), recipe)


def scores(model, *samples):
    return model.scores(block_of(samples)).values


def mail(topics, seed=0):
    return [
        Message(
            subject=f"T{topic}W1 news!",
            sender_address=f"desk@topic{topic}.test",
            recipients="me@home.test",
            text=f"{text}, call {10 ** (topic + 3) + number} NOW! http://topic{topic}.test/a",
            hidden_text=f"t{topic}w2",
            links=(Link(f"topic{topic}.test", ""),),
            markup=("text/html", "b")[: topic + 1],
            headers={"from": "Desk <a@b>" if topic else "a@b"},
        )
        for number, (topic, text) in enumerate(zip(topics, texts_about(topics, seed=seed), strict=True))
    ]


@pytest.fixture(scope="module", params=[2, 3, 8])
def model(request):
    topics = np.arange(80) % request.param
    return tuned(mail(topics), 2 * topics)


def test_contributions_add_up_to_the_scores_and_are_centred(model):
    messages = [*mail([0, 1], seed=1), Message(), Message(text="zzq"), Message(text="t0w1 t1w1, " * MOST_TOKENS)]
    for message, expected in zip(messages, scores(model, *messages), strict=True):
        breakdown = model.breakdown(block_of([message]))
        assert breakdown.prior + breakdown.by_token.sum(axis=0) == pytest.approx(expected, abs=1e-9)
        assert breakdown.by_token.sum(axis=1) == pytest.approx(0, abs=1e-5)


def test_the_parts_of_any_token_add_up_to_its_contribution(model):
    block = block_of(mail([1], seed=2))
    names = set()
    for token, expected in enumerate(model.breakdown(block).by_token):
        parts = dict(model.parts(block, np.array([token])))
        assert sum(parts.values(), np.zeros_like(expected)) == pytest.approx(expected, abs=1e-12)
        names |= parts.keys()
    assert len(names) == 6


@pytest.mark.parametrize("padding", ["zzq17", "Blorp QXZ", "t0w1x", "鑫", "qq-zz", "zzq " * 2 * MOST_TOKENS], ids=len)
def test_unknown_words_change_no_evidence_of_the_others_wherever_they_stand(model, padding):
    def padded(text):
        return f" {padding} ".join(["", *text.split(), ""])

    text, subject = mail([1], seed=3)[0].text, "T1W1 news!"
    model = model.at(model.keys[kinds(model.keys) != Field.MARKUP])  # padding does make a text longer
    plain, stuffed = scores(
        model, Message(subject, text=text), Message(padded(subject), text=padded(text), hidden_text=padding)
    )
    assert plain.tolist() == stuffed.tolist()


@pytest.mark.parametrize("class_count", [2, 4])
@pytest.mark.parametrize("is_large", [False, True])
def test_the_order_of_the_labels_has_no_say(class_count, is_large, request):
    if is_large:
        request.getfixturevalue("small_working_set")
    topics = np.arange(150) % class_count
    texts, order = texts_about(topics, on_topic=0.2), np.random.default_rng(0).permutation(150)
    both = examples_of(texts, topics), examples_of([texts[i] for i in order], topics[order], rows=11)
    first, second = (train("tuned", examples, Options(), Task())[0] for examples in both)
    for field in fields(first.model):
        assert np.array_equal(getattr(first.model, field.name), getattr(second.model, field.name))
    assert (first.calibration, first.guards) == (second.calibration, second.guards)
    assert np.array_equal(first.model.weights, fit("tuned", both[0], Options(), Task()).weights)


@pytest.mark.parametrize(("class_count", "label_count"), [(2, 50), (100, 400)])
def test_it_sorts_new_messages(class_count, label_count):
    topics = np.arange(label_count) % class_count
    model = tuned(texts_about(topics), topics)
    assert np.mean(scores(model, *texts_about(topics, seed=1)).argmax(axis=1) == topics) > 0.97


def test_one_label_a_class_is_enough():
    trained, held_out = train("tuned", examples_of(["win cash", "team meeting"], [5, 2]), Options(), Task())
    model = trained.model
    assert model.classes[scores(model, "cash", "meeting").argmax(axis=1)].tolist() == [5, 2]
    assert len(held_out.ids) == 0


def test_a_class_with_one_label_is_not_drowned_by_a_large_one():
    model = tuned(texts_about([0] * 200 + [1]), [0] * 200 + [1])
    assert np.mean(scores(model, *texts_about([1] * 20, on_topic=0.9, seed=1)).argmax(axis=1)) > 0.9


def test_close_calls_have_more_say_in_what_a_word_means():
    topics = [0, 1] * 200
    bulk = [f"{text} offer" if place < 80 and place % 2 else text for place, text in enumerate(texts_about(topics))]
    close_calls = [f"{text} offer" for text in texts_about([1] * 10, seed=1)]
    examples = examples_of(bulk + close_calls, topics + [0] * 10)
    stressed, plain = (
        fitted(examples, recipe).breakdown(block_of(["offer"])).by_token[0, 0]
        for recipe in (Recipe(), Recipe(stress=0))
    )
    assert stressed > 1.02 * plain > 0


def test_chinese_is_told_apart_by_the_order_of_its_characters():
    model = tuned(["我们在上海开会", "上海的会议", "我们在海上开会", "海上的会议"], [0, 0, 1, 1])
    assert scores(model, "去上海", "去海上").argmax(axis=1).tolist() == [0, 1]


def test_a_number_never_seen_counts_by_its_length():
    model = tuned([f"call {number}" for number in (12, 45, 78, 5550100123, 5550100456, 5550100789)], [0, 0, 0, 1, 1, 1])
    assert scores(model, "call 99", "call 5550100999").argmax(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize("texts", [["", "", "", ""], ["", "cash", "", "team"], ["same"] * 4])
def test_empty_or_equal_messages_give_finite_scores(texts):
    examples = examples_of(texts, [0, 0, 1, 1])
    trained, _ = train("tuned", examples, Options(), Task())
    model = trained.model
    found = model.scores(block_of(["", "cash same 12"]))
    assert np.isfinite(trained.calibration.probabilities(found)).all()
    assert found.values[0].tolist() == model.prior.tolist()


def test_headers_and_punctuation_alone_are_thin_evidence(model):
    bare = Message(text="zzq, qqz!", headers={"from": "a@b"}, markup=("text/html",))
    assert model.scores(block_of([bare, "t0w1"])).known.tolist() == [0, 1]


def test_ignored_words_are_as_if_they_had_never_been_written():
    thorough = Recipe(rounds=40)  # other words make for another order of visits
    texts = ["win CASH 100 now", "cash prize", "team meeting 250"]
    ignoring = fitted(examples_of(texts, [1, 1, 0]), thorough, ignored=("Cash", "100"))
    without = fitted(examples_of(["win now", "prize", "team meeting 250"], [1, 1, 0]), thorough)
    block = block_of(["win cash 100 now zzq"])
    assert ignoring.scores(block).values == pytest.approx(scores(without, "win now"), abs=1e-4)
    assert ignoring.breakdown(block).uses.tolist()[:5] == [
        Use.COUNTED,
        Use.IGNORED,
        Use.IGNORED,
        Use.COUNTED,
        Use.UNKNOWN,
    ]


def test_a_word_never_seen_counts_by_its_first_letters():
    model = tuned(["winnings await", "claim winnings", "meeting notes", "team meeting"], [1, 1, 0, 0])
    block = block_of(["Winning"])
    assert scores(model, "Winning", "meetings").argmax(axis=1).tolist() == [1, 0]
    assert [name for name, _ in model.parts(block, np.array([0]))] == ["its first letters"]


def test_years_and_months_are_not_learned():
    model = tuned(["notes March 2019", "plan March 2019", "cash June 2026", "prize June 2026"], [0, 0, 1, 1])
    assert scores(model, "notes June 2026").tolist() == scores(model, "notes March 2019").tolist()
    assert model.breakdown(block_of(["June 2026"])).uses.tolist()[:2] == [Use.UNUSED, Use.UNUSED]


def test_a_label_of_less_weight_gives_way():
    texts = ["newsletter one", "newsletter two", "cash prize", "team notes"]
    for weights, expected in (([1, 0.3, 1, 1], 0), ([0.3, 1, 1, 1], 1)):
        examples = replace(examples_of(texts, [0, 1, 1, 0]), weights=np.array(weights, np.float32))
        assert scores(fitted(examples, Recipe()), "newsletter").argmax() == expected


def test_where_terms_are_too_many_the_rarest_go(monkeypatch):
    monkeypatch.setattr(training_set, "MOST_TERMS", 100)
    topics = np.arange(100) % 2
    model = tuned(texts_about(topics), topics)
    assert 24 <= len(model.keys) <= 100
    assert np.mean(scores(model, *texts_about(topics, seed=1)).argmax(axis=1) == topics) > 0.97


@pytest.fixture
def small_working_set(monkeypatch):
    for name, most in {"MOST_TAUGHT_WHOLE": 100, "MOST_TYPICAL": 60, "MOST_FOR_A_TRIAL": 40}.items():
        monkeypatch.setattr(working_set, name, most)
    for name in ("MOST_CLOSE_CALLS", "MOST_SURPRISES"):
        monkeypatch.setattr(working_set, name, 5)


@pytest.mark.usefixtures("small_working_set")
def test_a_correction_and_a_tiny_class_are_learned_among_too_many_labels():
    topics = [0, 1] * 500 + [2]
    correction = "t0w1 t0w2 t0w3 allotment society newsletter"
    examples = examples_of([*texts_about(topics), correction], [*topics, 1], np.arange(1, 1003) * DAY, rows=500)
    model = fit("tuned", examples, Options(), Task())
    assert model.holders.max() <= 70
    assert scores(model, correction, texts_about(topics)[-1]).argmax(axis=1).tolist() == [1, 2]


def test_training_can_be_cancelled():
    (task := Task()).cancel()
    with pytest.raises(Cancelled):
        train("tuned", examples_of(["a", "b"], [0, 1]), Options(), task)


def test_the_machine_approaches_the_weights_that_liblinear_finds():
    random = np.random.default_rng(0)
    table = (random.random((60, 90)) * (random.random((60, 90)) < 0.2) / 2).astype(np.float32)
    truth, costs = np.arange(60) % 3, random.uniform(1, 4, 60)
    signs = np.where(truth[:, None] == np.arange(3), 1, -1).astype(np.float32)
    rows = [(np.flatnonzero(row), row[row > 0]) for row in table]
    problem = svm.Problem(rows, np.arange(len(table), dtype=np.uint64), costs, term_count=90, rounds=40)
    weights, bias, is_close = svm.solve_several(problem, signs, Task())
    assert svm.solve(problem, signs[:, 0], Task())[0] == pytest.approx(weights[:, 0], abs=1e-3)
    expected = LinearSVC(intercept_scaling=svm.BIAS**0.5, dual=False, tol=1e-8).fit(table, truth, sample_weight=costs)
    assert weights == pytest.approx(expected.coef_.T, abs=1e-3)
    assert bias == pytest.approx(expected.intercept_, abs=1e-3)
    assert is_close.tolist() == (signs * expected.decision_function(table) < 1).any(axis=1).tolist()
