import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbdesk.mail.message import Link, Message
from nbdesk.text import tokenizer
from nbdesk.text.block import Block, Shape
from nbdesk.text.evidence import HIDDEN_CHARS, describe
from nbdesk.text.keys import Field, hashes
from nbdesk.text.spelling import folded
from nbdesk.text.tokenizer import spans, tokenize
from nbdesk.text.typography import typography


def written(block, field=Field.BODY, row=0):
    first = block.lengths.ravel()[: field * len(block) + row].sum()
    return [block.words.written[token] for token in block.tokens[first : first + block.lengths[field, row]]]


def body_keys(block):
    return block.keys[: block.lengths[Field.BODY].sum()].tolist()


def words(text):
    return written(tokenize([Message(text=text)]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't pay $5, OK?!", ["Don't", "pay", "$", "5", ",", "OK", "?", "!"]),
        ("e-mail a.b -- so...", ["e", "mail", "a", "b", "--", "so", "..."]),
        ("see https://user@Shop.Example.co.uk/a?b=c now", ["see", "example.co.uk", "now"]),
        ("免费QQ号码。", ["免", "费", "QQ", "号", "码", "。"]),
        ("नमस्ते café\u00a0naïve", ["नमस्ते", "café", "naïve"]),
        (" \t\n\0", []),
    ],
)
def test_text_is_cut_into_words_signs_and_punctuation(text, expected):
    assert words(text) == expected


PIECES = [*"abZ09 \n\t.,:;?!)(-'’$@/_\0\x1f\x7f\x85\u00a0\u00ad\u200b\u0301é字。😀", "www.", "http://", "longishword"]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text(), min_size=1, max_size=4))
def test_a_batch_gives_the_tokens_that_nltk_finds_in_each_whole_text(texts):
    block = tokenize([Message(text=text) for text in texts])
    links = {word for word, shape in zip(block.words.written, block.words.shapes, strict=True) if shape == Shape.LINK}
    for row, text in enumerate(texts):
        for word, (start, end) in zip(written(block, row=row), spans(text), strict=True):
            assert word == text[start:end] or word in links


def test_case_width_and_invisible_characters_do_not_make_another_word():
    block = tokenize([Message(text="free FREE ｆｒｅｅ 𝐟𝐫𝐞𝐞 fr\u200bee fr\u00adee")])
    assert body_keys(block) == hashes(folded(["Free"])).tolist() * 6


def test_keys_stay_the_same_from_release_to_release():
    """Stored tokens and saved models depend on them: with new keys, raise VERSION."""
    assert hashes(["free", "a word of more than sixteen bytes"]).tolist() == [1025439967136949248, 355224633159718912]


def test_many_alike_words_all_get_their_own_keys_and_spellings():
    many = [f"{'x' * (number % 20)}{number}{'y' * (number % 11)}" for number in range(60_000)]
    for some in (many[:40_000], many[20_000:]):
        block = tokenize([Message(text=" ".join(some))])
        assert written(block) == some
        assert len(set(body_keys(block))) == len(some)


def test_tokens_are_the_same_when_the_tokenizer_forgets_and_when_nltk_gets_small_portions(monkeypatch):
    text = "(one) two-fold «three» 四五 (one) six!!"
    expected = words(text)
    monkeypatch.setattr(tokenizer, "MOST_REMEMBERED", 0)
    monkeypatch.setattr(tokenizer, "MOST_BYTES_A_CALL", 4)
    assert words(text) == words(text) == expected


MAIL = Message(
    subject="[SPAM] Hello",
    sender_name="Ana Ruiz",
    sender_address="ana.r@mail.example.com",
    recipients='"Doe, Jo" <jo@example.org>, sam@example.net',
    text="Body",
    hidden_text="unseen",
    links=(Link("a.shop.test", "here"), Link("b.shop.test", "there")),
    markup=("text/html", "font"),
    headers={"from": "Ana Ruiz <ana.r@mail.example.com>", "received": "from mx.relay.test ([10.0.0.1]) by box"},
)


def test_each_part_of_a_message_has_its_own_field():
    block = tokenize([Message(text="other"), MAIL])
    assert {field.name: written(block, field, 1) for field in Field} == {
        "BODY": ["Body"],
        "SUBJECT": ["Hello"],
        "HIDDEN": ["unseen"],
        "SENDER": ["Ana", "Ruiz", "ana.r@mail.example.com", "@example.com"],
        "LINK": ["shop.test"],
        "RECIPIENT": ["jo@example.org", "sam@example.net"],
        "ADDRESS": ["ana", "r", "mail", "example", "com"],
        "ROUTE": ["relay.test", "10.0.0.1", "from", "relay", "test", "box"],
        "HEADER": ["from", "received"],
        "LAYOUT": ["from:  <@>", "received=other"],
        "MARKUP": ["text/html", "font", "length=8", "width=0", "starts=xaa", "ends=aa", "web-address"],
        "COLUMN": [],
    }


def test_a_column_name_may_be_empty_or_hold_a_line_break():
    block = tokenize([Message(numbers={"petal\nwidth": 1.5, "": 2.0, "age": 3.0})])
    assert written(block, Field.COLUMN) == ["petal width", "", "age"]
    assert block.values.tolist() == [1.5, 2.0, 3.0]


def test_blocks_keep_their_tokens_when_joined_cut_and_stored():
    block = Block.join([tokenize([Message(text="one two"), MAIL]), tokenize([Message(), Message(text="two 3")])])
    block = Block.from_arrays(block.without(np.array([1])).take(np.array([0, 1, 3])).arrays())
    assert [written(block, row=row) for row in range(3)] == [["one", "two"], [], ["two", "3"]]
    assert set(block.words.written) == {"one", "two", "3", *typography("one two"), *typography("two 3")}


@pytest.mark.parametrize(
    ("field", "word", "expected"),
    [
        (Field.BODY, "prize", "prize"),
        (Field.RECIPIENT, "jo@example.org", "sent to jo@example.org"),
        (Field.ROUTE, "relay.test", "came by way of relay.test"),
        (Field.HEADER, "list-id", "has the header List-Id"),
        (Field.LAYOUT, 'from:"" <@>', "the form of its From header"),
        (Field.MARKUP, "h1", "uses the HTML tag <h1>"),
        (Field.MARKUP, "koi8-r", "written in the character set koi8-r"),
        (Field.MARKUP, "base64", "sent as base64"),
        (Field.MARKUP, "image/png", "has a part of type image/png"),
    ],
)
def test_evidence_is_named_in_plain_words(field, word, expected):
    assert describe(field, word) == expected


def test_a_disguised_word_is_one_token_and_has_the_plain_words_key():
    disguises = ["ver\u2062ify", "ve\u200c\u200crify", "veri\u034ffy", "vеrіfy", "ᴠᴇʀɪꜰʏ", "ⓥⓔⓡⓘⓕⓨ", "v̶e̶r̶i̶f̶y̶"]
    block = tokenize([Message(text=" \u034f\u200c ".join(disguises))])
    assert written(block) == disguises
    assert body_keys(block) == hashes(["verify"]).tolist() * len(disguises)


def test_a_domain_with_a_look_alike_letter_does_not_share_the_real_ones_key():
    assert len(set(body_keys(tokenize([Message(text="https://bank.example https://bаnk.example")])))) == 2


def test_a_wrapped_address_in_plain_text_stands_as_the_domain_that_it_leads_to():
    text = "https://www.google.com/url?q=https%3A%2F%2Fshop.example.net%2F www.google.com"
    assert words(text) == ["example.net", "google.com"]


def test_only_the_start_of_hidden_text_is_read():
    padding = "pad " * (HIDDEN_CHARS // 4)
    block = tokenize([Message(text=padding + "late", hidden_text=padding + "late")])
    assert written(block)[-1] == "late"
    assert set(written(block, Field.HIDDEN)) == {"pad"}
