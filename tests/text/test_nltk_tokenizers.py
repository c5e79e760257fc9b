import nltk.tokenize
import pytest

from nbdesk import MultinomialNB, NbdeskError
from nbdesk.mail.message import Message
from nbdesk.text import nltk_tokenizers
from nbdesk.text.keys import Field
from nbdesk.text.nltk_tokenizers import spans_with, tokenize_with

NLTK = {
    "treebank": nltk.tokenize.TreebankWordTokenizer(),
    "tweet": nltk.tokenize.TweetTokenizer(),
    "wordpunct": nltk.tokenize.WordPunctTokenizer(),
    "whitespace": nltk.tokenize.WhitespaceTokenizer(),
}
TEXTS = [
    "Don't miss it!!!!!! Win £1,000.50 :-) #lucky @ana. We're gonna call (800) 123-4567.",
    'She said "hello", and left... Fish &amp; chips for &lt;#&gt; people',
    "",
    "naïve café 你好 🙂\n\nsecond\tline",
]


@pytest.mark.parametrize("name", NLTK)
def test_the_tokens_are_those_of_nltk(name):
    block = tokenize_with(name, [Message(text=text) for text in TEXTS])
    for row, text in enumerate(TEXTS):
        tokens = block.tokens[(block.rows == row) & (block.fields == Field.BODY)]
        assert [block.words.written[token] for token in tokens] == NLTK[name].tokenize(text)


@pytest.mark.parametrize("name", NLTK)
def test_each_token_is_found_where_it_was_written(name):
    rewritten = {("``", '"'), ("''", '"'), ("&", "&amp;"), ("<#>", "&lt;#&gt;")}
    for text in TEXTS:
        for token, (start, end) in zip(NLTK[name].tokenize(text), spans_with(name, text), strict=True):
            assert token == text[start:end] or (token, text[start:end]) in rewritten


def test_a_word_with_its_mark_is_counted_as_a_word_of_its_own():
    model = MultinomialNB(tokenizer="whitespace").fit(["win!", "win"], ["spam", "ham"])
    assert model.predict(["win!", "win"]).tolist() == ["spam", "ham"]


def test_a_text_that_nltk_gives_up_on_is_cut_at_its_spaces(monkeypatch):
    def give_up(_):
        raise TimeoutError

    monkeypatch.setattr(nltk_tokenizers, "_nltk", lambda _: give_up)
    assert spans_with("tweet", "one, two") == [(0, 4), (5, 8)]


def test_an_unknown_tokenizer_is_refused_with_the_choices():
    with pytest.raises(NbdeskError, match="Choose from standard, treebank"):
        MultinomialNB(tokenizer="punkt")
