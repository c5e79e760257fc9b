"""Scores, and the rows and groups that add up to them."""

import pytest

from nbdesk import Labelling, SavedModel
from tests.workspace.invented import ham, message, spam, write_mbox, write_table

TEXT_MODELS = ["tuned", "multinomial", "bernoulli", "complement"]
MIXED = "free cash prize prize bonus and the meeting agenda lunch unheard"


def assert_adds_up(explanation):
    scores = explanation.prediction.scores
    sums = {name: sum(row.by_class[name] for row in explanation.contributions) for name in scores}
    assert len(scores) > 1
    assert sums == pytest.approx(scores, abs=1e-6)
    for rival in explanation.ranking[1:]:
        groups = explanation.groups(rival)
        assert {name: sum(group.by_class[name] for group in groups) for name in scores} == pytest.approx(scores)
        assert sum(group.pull for group in groups) == pytest.approx(scores[explanation.ranking[0]] - scores[rival])
        for group in groups:
            assert sorted(group.leading + [row for fold in group.folds for row in fold.rows]) == sorted(group.rows)
            assert {explanation.rows[row].group for row in group.rows} == {group.topic}


def use_of(explanation, token):
    return next(row.use for row in explanation.rows if row.token == token)


@pytest.mark.parametrize(
    "settings", [{}, {"stemming": "english", "pairs": True, "alpha": 0.1}, {"tfidf": True, "min_frequency": 3}]
)
def test_rows_and_groups_sum_to_the_scores_leans_included(trained, tmp_path, settings):
    trained.label([1, 2, 3], "work")
    trained.lean("unheard", "work")
    trained.lean("prize", "ham")
    trained.configure(**settings)
    (file := tmp_path / "one.eml").write_bytes(message("Free lunch", MIXED))
    for model in TEXT_MODELS:
        assert_adds_up(explanation := trained.explain(file=file, model=model))
        assert {row.token for row in explanation.contributions if row.field == "lean"} == {"unheard", "prize"}
        assert list(trained.classify(file, model)) == [explanation.prediction]


def test_a_listed_verdict_is_the_explained_one(trained):
    trained.rescore()
    trained.label(range(1, 8), "spam")
    trained.lean("agenda", "spam")
    for row in list(trained.messages())[::5]:
        prediction = trained.explain(row.id).prediction
        assert (row.verdict, row.confidence) == (prediction.verdict, pytest.approx(prediction.confidence, abs=1e-6))


def test_before_two_classes_have_labels_everything_is_unsure(workspace, mail):
    for _ in range(2):
        explanation = workspace.explain(text=MIXED)
        assert (explanation.prediction.predicted, explanation.prediction.verdict) == (None, "unsure")
        assert "Label a message" in explanation.sentence()
        assert workspace.what_would_change(explanation) is None
        workspace.import_mail(mail, Labelling("one", "ham"))


@pytest.mark.parametrize("model", TEXT_MODELS)
def test_verdicts_of_other_filters_change_no_score(workspace, tmp_path, model):
    verdicts = "X-Spam-Status: Yes, score=9\nX-Gmail-Labels: Spam\nX-Bogosity: Spam\nStatus: O\nX-Folder: Junk\n"

    def marked(raw):
        return verdicts.encode() + raw.replace(b"Subject: ", b"Subject: [SPAM] ")

    write_mbox(tmp_path / "mail" / "ham", map(ham, range(10)))
    write_mbox(tmp_path / "mail" / "spam", map(marked, map(spam, range(10))))
    workspace.import_mail(tmp_path / "mail", Labelling("folders"))
    probes = write_mbox(tmp_path / "probes", [ham(50), b"X-Nbdesk-Verdict: spam\n" + marked(ham(50))])
    plain, tagged = workspace.classify(probes, model)
    assert tagged.scores == pytest.approx(plain.scores, abs=1e-9)


@pytest.mark.parametrize("model", TEXT_MODELS)
def test_an_ignored_word_adds_nothing(trained, model):
    trained.ignore("PRIZE")
    assert use_of(trained.explain(text=MIXED, model=model), "prize") != "counted"
    trained.ignore("prize", False)
    assert use_of(trained.explain(text=MIXED, model=model), "prize") == "counted"


def test_the_most_particular_rule_outranks_the_model(trained):
    trained.add_class("work")
    trained.set_rule("domain", "@Example.NET", "ham")
    assert len(trained.find("verdict:ham")) == 40
    trained.set_rule("sender", "desk@mail.example.net", "work")
    prediction = trained.explain(21).prediction
    assert (prediction.predicted, prediction.verdict) == ("spam", "work")
    assert prediction.decided_by == "your rule for the sender desk@mail.example.net"


@pytest.mark.parametrize("model", TEXT_MODELS)
def test_what_would_change_it_does_change_it(trained, model):
    words = ["free", "cash", "prize", "bonus", "casino", "meeting", "agenda"]

    def without(removed):
        return trained.explain(text=" ".join(word for word in words if word not in removed), model=model)

    flip = trained.what_would_change(without([]))
    assert without(flip.words).prediction.predicted == flip.becomes == "ham"
    assert without(flip.words[:-1]).prediction.predicted == "spam"


def test_a_word_shows_the_messages_that_taught_it(trained):
    holders = [21 + n for n in range(20) if b"casino" in spam(n)]
    detail = trained.word("Casino")
    assert detail.taught_by.tolist() == holders
    assert detail.classes[1].figures.endswith(f"in {len(holders)} of 20 messages")
    vocabulary = trained.vocabulary()
    (word,) = vocabulary.words(vocabulary.find("asin"))
    assert (word.word, word.favours, word.by_class) == ("casino", "spam", {"ham": 0, "spam": len(holders)})


@pytest.mark.parametrize(
    ("rows", "model"),
    [
        ([(1.5 + n % 2 * 9 + n / 50, 2 + n / 7, n % 3) for n in range(30)], "gaussian"),
        ([(-1.5 + n % 2 * 9 + n / 50, "" if n == 3 else n / 7, n % 3) for n in range(30)], "gaussian"),
        ([(n % 2 * (n + 2), (1 - n % 2) * (n + 2), 0) for n in range(30)], "multinomial"),
    ],
)
def test_a_table_of_numbers_gets_the_model_that_suits_it(workspace, tmp_path, rows, model):
    labelled = [(*row, "ab"[n % 2]) for n, row in enumerate(rows)]
    table = write_table(tmp_path / "n.csv", labelled, ("Petal width", "height", "depth", "label"))
    workspace.import_mail(table)
    assert workspace.catalog.model() == model
    assert [found.predicted for found in workspace.classify(table)] == list("ab" * 15)
    for name in workspace.catalog.models:
        assert_adds_up(workspace.explain(4, model=name))
    assert workspace.word("Petal width").classes[0].arithmetic
    vocabulary = workspace.vocabulary()
    assert [word.word for word in vocabulary.words(vocabulary.find("petal"))] == ["petal width"]
    workspace.save_model(tmp_path / "model")
    assert [found.predicted for found in SavedModel(tmp_path / "model").classify(table)] == list("ab" * 15)
    workspace.export(tmp_path / "out.csv", "csv")


def test_a_vocabulary_that_is_weighed_in_parts_is_the_same(trained, monkeypatch):
    whole = trained.vocabulary()
    monkeypatch.setattr("nbdesk.workspace.explain.vocabulary.AT_ONCE", 3)
    in_parts = trained.vocabulary()
    assert len(whole) > 6
    assert in_parts.words(in_parts.find()) == whole.words(whole.find())
