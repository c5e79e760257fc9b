import nltk.tokenize
import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from nbdesk import NbdeskError, SavedModel
from nbdesk.workspace.models.classify_files import stamped
from nbdesk.workspace.parsing import parallel
from tests.workspace.invented import write_table

ROWS = [
    *(("spam", f"Win! Don't wait, you can't lose, prize {word}") for word in ("today", "cash", "gold", "now")),
    *(("ham", f"We didn't win, the match isn't over {word}") for word in ("yet", "sadly", "Ana", "though")),
]
TEXT = "Don't wait, win! We can't"


@pytest.fixture
def taught(workspace, tmp_path):
    workspace.import_mail(write_table(tmp_path / "rows.csv", ROWS))
    workspace.configure(model="multinomial", stopwords=False)
    return workspace


def scores(workspace):
    return workspace.explain(text=TEXT).prediction.scores


def by_nltk_and_scikit_learn(tokenizer, rows):
    def words(text):
        return [token.lower() for token in tokenizer.tokenize(text) if any(map(str.isalnum, token))]

    vectorizer = CountVectorizer(analyzer=words)
    labels, texts = zip(*rows, strict=True)
    model = MultinomialNB().fit(vectorizer.fit_transform(texts), labels)
    return dict(zip(model.classes_, model.predict_joint_log_proba(vectorizer.transform([TEXT]))[0], strict=True))


@pytest.mark.parametrize(
    ("name", "tokenizer"),
    [("treebank", nltk.tokenize.TreebankWordTokenizer()), ("whitespace", nltk.tokenize.WhitespaceTokenizer())],
)
def test_a_workspace_scores_as_nltk_and_scikit_learn_do_also_after_a_further_import(taught, tmp_path, name, tokenizer):
    taught.configure(tokenizer=name)
    assert scores(taught) == pytest.approx(by_nltk_and_scikit_learn(tokenizer, ROWS))
    more = [("spam", "You won't wait, will you"), ("ham", "I can't come to the match")] * 2
    taught.import_mail(write_table(tmp_path / "more.csv", more))
    assert scores(taught) == pytest.approx(by_nltk_and_scikit_learn(tokenizer, ROWS + more))


def test_undo_brings_the_earlier_tokenizer_back(taught):
    before = scores(taught)
    taught.configure(tokenizer="wordpunct")
    assert scores(taught) != before
    taught.undo()
    assert scores(taught) == before


def test_workers_files_the_filter_and_a_saved_model_use_the_chosen_tokenizer(taught, tmp_path, monkeypatch):
    taught.configure(tokenizer="treebank")
    monkeypatch.setattr(parallel, "FEW_BYTES", 0)
    expected = taught.explain(text=TEXT).prediction
    path = write_table(tmp_path / "new.csv", [("spam", TEXT), ("ham", "something else to read")])
    assert [found.scores for found in taught.classify(path)][:1] == [pytest.approx(expected.scores)]
    monkeypatch.undo()
    filtered = stamped(b"MIME-Version: 1.0\n\n" + TEXT.encode(), taught.classifier())
    assert f"Probability: {expected.confidence:.4f}".encode() in filtered
    taught.save_model(tmp_path / "saved.nbdesk")
    assert SavedModel(tmp_path / "saved.nbdesk").classifier.catalog.tokenizer == "treebank"


@pytest.mark.parametrize("model", ["multinomial", "tuned"])
def test_an_explanation_tints_the_chosen_tokens_and_adds_up(taught, model):
    taught.configure(tokenizer="treebank", model=model)
    explanation = taught.explain(text=TEXT)
    assert [TEXT[mark.start : mark.end] for mark in explanation.marks][:3] == ["Do", "n't", "wait"]
    total = np.sum([row.by_class["spam"] for row in explanation.rows])
    assert total == pytest.approx(explanation.prediction.scores["spam"], abs=1e-4)


def test_removing_a_source_leaves_none_of_its_other_tokens(taught):
    taught.configure(tokenizer="tweet")
    taught.rescore()
    assert list(taught.folder.glob("cache/tokens-*"))
    taught.remove_source("rows.csv")
    assert not list(taught.folder.glob("cache/tokens-*"))


def test_stopwords_can_be_added_and_taken_away(taught):
    def counted_words():
        rows = taught.explain(text="the prize").rows
        return {row.token for row in rows if row.is_token and row.by_class["spam"]}

    taught.configure(stopwords=True)
    assert counted_words() == {"prize"}
    taught.configure(added_stopwords=["Prize"], removed_stopwords=["the"])
    assert counted_words() == {"the"}
    with pytest.raises(NbdeskError, match="one word"):
        taught.configure(added_stopwords=["two words"])
