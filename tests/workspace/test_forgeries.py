"""Rules and unsubscribe addresses, where a sender lies."""

import pytest

from tests.workspace.invented import ham, id_of, message, spam, write_mbox

FAILED = "Authentication-Results: mx.example; dmarc=fail\n"
LEAVE = "List-Id: <news.example.org>\nList-Unsubscribe: <mailto:off@example.org>, <https://example.org/\n off>\n"


@pytest.fixture
def judge(trained, tmp_path):
    """Imports a message of spam words. Its row and its explanation must agree on the rule."""

    def run(sender, headers=""):
        raw = message("Judged", "win cash prize free lottery bonus", sender, headers)
        trained.import_mail(write_mbox(tmp_path / "new.mbox", [raw]))
        (row,) = trained.messages("subject:Judged")
        explanation = trained.explain(row.id)
        assert row.decided_by == explanation.prediction.decided_by
        return explanation

    return run


@pytest.mark.parametrize(
    ("rule", "sender", "applies"),
    [
        ("gmx.de", "a@mail.gmx.de", True),
        ("example.co.uk", "a@a.b.c.d.e.f.example.co.uk", True),
        ("news.example.com", "a@a.b.c.d.e.news.example.com", True),
        ("news.example.com", "a@example.com", False),
        ("friend.example", "a@unfriend.example", False),
        ("friend.example", "x@other.example (<a@friend.example>)", False),
        ("friend.example", "<friend.example>", False),
        ("friend.example", "a@friend.example, x@other.example", False),
        ("friend.example", "x@other.example@friend.example", False),
    ],
)
def test_a_domain_rule_covers_its_subdomains_and_nobody_else(trained, judge, rule, sender, applies):
    trained.set_rule("domain", rule, "ham")
    assert bool(judge(sender).prediction.decided_by) == applies


def test_a_name_that_reads_like_an_address_matches_no_rule(trained, judge):
    trained.set_rule("sender", "a@friend.example", "ham")
    assert judge('"a@friend.example"').prediction.decided_by is None


@pytest.mark.parametrize(
    "rule", [("sender", "a@friend.example"), ("domain", "friend.example"), ("list", "news.example.org")]
)
def test_mail_that_fails_dmarc_goes_to_the_model_and_the_explanation_says_why(trained, judge, rule):
    trained.set_rule(*rule, "ham")
    explanation = judge("a@friend.example", FAILED + LEAVE)
    assert (explanation.prediction.decided_by, explanation.prediction.predicted) == (None, "spam")
    assert "DMARC" in explanation.as_text()
    assert f"{rule[1]} does not apply" in explanation.as_text()


def test_a_rule_for_spam_still_applies_to_mail_that_fails_dmarc(trained, judge):
    trained.set_rule("sender", "a@friend.example", "ham")
    trained.set_rule("domain", "friend.example", "spam")
    assert judge("a@friend.example", FAILED).headline == "spam, by a rule"


def test_an_honest_link_to_a_short_domain_gets_no_warning(trained):
    def misleads(href, text):
        raw = f'From: a@b.example\nSubject: x\nContent-Type: text/html\n\n<a href="https://{href}/">{text}</a>'
        return bool(trained.explain(text=raw).warnings)

    assert not misleads("nolp.dhl.de", "www.dhl.de")
    assert misleads("thief.github.io", "bank.github.io")


@pytest.mark.parametrize(
    ("raw", "label", "rule", "address"),
    [
        (ham(50, LEAVE), None, None, "https://example.org/off"),
        (ham(50, LEAVE), "spam", None, ""),
        (ham(50, LEAVE), None, "spam", ""),
        (ham(50, FAILED + LEAVE), None, None, ""),
        (spam(50, LEAVE), None, None, ""),
        (spam(50, LEAVE), None, "ham", ""),
    ],
    ids=["good", "labelled", "ruled", "forged", "spam", "leaning"],
)
def test_no_unsubscribe_address_is_offered_for_spam(trained, tmp_path, raw, label, rule, address):
    trained.import_mail(write_mbox(tmp_path / "new.mbox", [raw]))
    id_ = id_of(trained, "50")
    if label:
        trained.label([id_], label)
    if rule:
        trained.set_rule("list", "news.example.org", rule)
    assert [group.unsubscribe for group in trained.groups("list")] == [address]
    assert trained.explain(id_).unsubscribe_address() == address
