import pytest

from nbdesk.text.disguises import is_disguised, skeleton, undisguised
from tests.mail.making import mail, write

DISGUISED = [
    ("wаllеt", "wallet"),
    ("Раураl", "Paypal"),
    ("ВІТСОІN", "BITCOIN"),
    ("Ιnvοice", "Invoice"),
    ("accounт", "account"),
    ("Ꭺpple", "Apple"),
    ("cкидкa", "скидка"),
    ("pass\u2060word", "password"),
    ("pa\u00ad\u00adss", "pass"),
]
HONEST = ["сор", "роса", "ТАКСИ", "καλημέρα", "ΚΑΙ", "μg", "TNFα", "SMSки", "naïve", "ılık", "免费QQ", "Việt", "Հայ"]


@pytest.mark.parametrize(("word", "plain"), DISGUISED)
def test_a_disguise_is_noticed_and_taken_off(word, plain):
    assert is_disguised(word)
    assert undisguised(word) == plain


@pytest.mark.parametrize("word", HONEST)
def test_real_words_of_any_script_stay_as_they_are(word):
    assert not is_disguised(word)
    assert undisguised(word) == word


@pytest.mark.parametrize("word", ["Zu\u00adkunft", "می\u200cخواهم", "𝐟𝐫𝐞𝐞", "ғʀᴇᴇ", "end\u200b"])
def test_hyphenation_joiners_and_ornament_are_no_disguise(word):
    assert not is_disguised(word)


@pytest.mark.parametrize(
    "name", ["PayPaI.com", "paypa1.corn", "раураӏ.com", "xn--pypal-4ve.com", "páypal.com", "pay\u200bpal.c0m"]
)
def test_names_that_can_pass_for_each_other_have_one_skeleton(name):
    assert skeleton(name) == skeleton("paypal.com") != skeleton("paypol.com")


@pytest.mark.parametrize("query", ["verify", "wallet", "vеrify", "free", "brand", "скидка", '"your wallet"', "strasse"])
def test_search_finds_a_word_as_it_looks(tmp_path, workspace, query):
    text = "𝐯𝐞𝐫𝐢𝐟𝐲 your wаl\u00adlet, ғʀᴇᴇ Brand™ cкидкa Straße"
    workspace.import_mail(write(tmp_path / "in", {"a.eml": mail("a", text), "b.eml": mail("b")}))
    assert len(workspace.find(query)) == 1
