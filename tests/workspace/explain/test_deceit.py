"""Each warning, with mail that should get it and mail that should not. No model is needed."""

import string
from itertools import product

import pytest

from nbdesk import Labelling
from tests.workspace.invented import message, write_mbox

HTML = "Content-Type: text/html; charset=utf-8\n"
BULK = "List-Unsubscribe: <https://leave.mailer.example/1>\n"
MANY_WORDS = " ".join("word" + "".join(pair) for pair in product(string.ascii_lowercase[:10], repeat=2))


@pytest.fixture
def kinds(workspace):
    def judge(body="Hello", sender="Shop <news@shop.example>", headers="", subject="Hello"):
        explanation = workspace.explain(text=message(subject, body, sender, headers).decode())
        return [warning.kind for warning in explanation.warnings]

    return judge


def link(target, text):
    return f'<a href="{target}">{text}</a> '


@pytest.mark.parametrize(
    ("results", "warns"),
    [
        ("spf=pass; dkim=pass; dmarc=fail", True),
        ("spf=fail; dkim=none", True),
        ("spf=softfail", True),
        ("dkim=fail", True),
        ("spf=none; dkim=none; dmarc=none", True),
        ("spf=pass; dkim=pass; dmarc=pass", False),
        ("spf=fail; dkim=pass", False),
        ("spf=pass; dkim=fail", False),
        ("dkim=none; dmarc=none", False),
        ("spf=temperror", False),
    ],
)
def test_the_receiving_servers_checks(kinds, results, warns):
    assert kinds(headers=f"Authentication-Results: mx.example; {results}\n") == (["authentication"] if warns else [])


def test_only_the_topmost_results_count_and_a_list_may_break_a_signature(kinds):
    failed, passed = (f"Authentication-Results: mx.example; dmarc={result}\n" for result in ("fail", "pass"))
    assert kinds(headers=failed + passed) == ["authentication"]
    assert kinds(headers=passed + failed) == []
    assert kinds(headers="Authentication-Results: mx.example; dkim=fail\nList-Id: <talk.example>\n") == []


@pytest.mark.parametrize(
    ("headers", "warns"),
    [
        ("Reply-To: Boss <boss@other.example>\n", True),
        ("Reply-To: news@gmail.com\n" + BULK, True),
        ("Reply-To: help@mail.shop.example\n", False),
        ("Reply-To: talk@lists.example\nList-Id: <talk.lists.example>\n", False),
        ("Reply-To: owner@client.example\n" + BULK, False),
        ("Reply-To: news@shop-help.example\n", True),
        ("Reply-To: news@shop-help.example\nAuthentication-Results: mx.example; dmarc=pass\n", False),
    ],
)
def test_replies_that_go_elsewhere(kinds, headers, warns):
    assert kinds(headers=headers) == (["reply_to"] if warns else [])


@pytest.mark.parametrize(
    ("sender", "warns"),
    [
        ("Ana Lindqvist <boss@other.example>", True),
        ("Ana Lindqvist <ana.lindqvist@gmail.com>", True),
        ("Northbank Security <x@other.example>", True),
        ("x@n0rthbank.example", True),
        ("x@nortbhank.example", True),
        ("x@northbank-login.example", True),
        ("x@northbank.example.other.example", True),
        ("Ana Lindqvist <ana@work.example>", False),
        ("Ana Lindqvist <a.l@work.example>", False),
        ("Northbank <x@mail.northbank.example>", False),
        ("Northbank <x@northbank.test>", False),
        ("Ana Other <ana@other.example>", False),
        ("Customer Service <x@other.example>", False),
        ("Prize Desk <x@prizedesc.example>", False),
    ],
)
def test_imitating_someone_who_has_sent_good_mail(workspace, kinds, tmp_path, sender, warns):
    assert kinds(sender=sender) == []
    good = ["Ana Lindqvist <ana@work.example>", "Northbank <post@northbank.example>", "Customer Service <c@a.example>"]
    write_mbox(tmp_path / "mail" / "ham", [message(f"n{n}", "hello", one) for one in good for n in range(2)])
    write_mbox(
        tmp_path / "mail" / "spam", [message(f"m{n}", "win", "Prize Desk <d@prizedesk.example>") for n in (1, 2)]
    )
    workspace.import_mail(tmp_path / "mail", Labelling("folders"))
    assert kinds(sender=sender) == (["imitation"] if warns else [])


@pytest.mark.parametrize(
    ("sender", "warns"),
    [
        ('"help@bank.example" <x@other.example>', True),
        ('"Bank.example Support" <x@other.example>', True),
        ('"IT desk of home.example" <x@other.example>', True),
        ("PayPal Service <x@other.example>", True),
        ('"help@bank.example"', True),
        ("NetflixBilling <x@other.example>", True),
        ("MyUPS <x@other.example>", True),
        ("PayPal <x@paypal-help.firebaseapp.com>", True),
        ("Microsoft account team <x@gmail.com>", True),
        ('"help@bank.example" <help@mail.bank.example>', False),
        ("PayPal <service@paypal.example>", False),
        ("Chase Miller <chase@other.example>", False),
        ('"bo@bank.example via Talk" <talk@lists.example>', False),
    ],
)
def test_a_name_that_belongs_to_another_domain(kinds, sender, warns):
    assert kinds(sender=sender, headers="To: me@home.example\n") == (["imitation"] if warns else [])


@pytest.mark.parametrize(
    ("subject", "warns"),
    [
        ("Your p\u0430ssword", True),
        ("Your pass\u200bword", True),
        ("\U0001d416\U0001d422\U0001d427 now", True),
        ("Привет, Ana", False),
        ("Größe: 5 μm, TNFα", False),
        ("Family \U0001f468\u200d\U0001f469\u200d\U0001f467", False),
    ],
)
def test_look_alike_and_invisible_letters(kinds, subject, warns):
    assert kinds(subject=subject) == (["disguised_letters"] if warns else [])


def test_one_odd_word_in_the_text_is_no_disguise_but_several_are(kinds):
    assert kinds("p\u0430ssword", headers=HTML) == []
    assert kinds("p\u0430ssword acc\u043eunt v\u0435rify", headers=HTML) == ["disguised_letters"]


@pytest.mark.parametrize(
    ("body", "headers", "warns"),
    [
        (link("https://other.example/x", "https://bank.example/login"), "", True),
        (link("https://other.example/bank.example/x", "bank.example"), "", True),
        (link("https://other.example/x", "www.bank.example"), BULK, True),
        (link("https://bank.example@other.example/", "Sign in"), "", True),
        (link("https://www.bank.example.other.example/", "Sign in"), "", True),
        (link("http://203.0.113.7/x", "Sign in"), "", True),
        ("Sign in at http://203.0.113.7/x", "", True),
        ("My server is http://203.0.113.7/x", "List-Id: <talk.example>\n", False),
        ("Sign in at http://bank@203.0.113.7/x", "", True),
        (link("https://other.example/www.shop.example/login", "Sign in"), "", True),
        (link("https://reviews.example/about/shop.example", "Our reviews"), "", False),
        (link("https://click.tracker.example/shop.example/1", "Sale"), BULK, False),
        (link("http://1572395042/x", "Sign in"), "", True),
        (link("https://login.bank.example/x", "www.bank.example"), "", False),
        (link("https://other.example/x", "report.pdf"), "", False),
        (link("https://other.example/x", "Why Bank.com failed"), "", False),
        (link("http://192.168.1.1/", "the router"), "", False),
        (link("https://click.tracker.example/1", "www.bank.example"), BULK, False),
        (link("https://go.mailer.example/1", "www.bank.example"), BULK, False),
        (link("https://t.example/?to=https%3A%2F%2Fbank.example", "www.bank.example"), "", False),
        ("".join(link(f"https://t.example/{n}", f"www.site{n}.example") for n in range(4)), "", False),
    ],
)
def test_links_that_mislead_as_against_click_trackers(kinds, body, headers, warns):
    assert kinds(body, headers=HTML + headers) == (["link"] if warns else [])


CONFIRMED = "Authentication-Results: mx.example; dmarc=pass\n"


@pytest.mark.parametrize(
    ("body", "headers", "warns"),
    [
        (link("https://other.example/x", "Verify your account"), "", True),
        ("Please update your billing details: https://other.example/x", "", True),
        (link("https://shop.pages.dev/x", "Verify your account"), CONFIRMED, True),
        (link("https://login.shop.example/x", "Verify your account"), "", False),
        (link("https://other.example/x", "Verify your account"), CONFIRMED, False),
        (link("https://click.tracker.example/1", "Update your account"), BULK, False),
        (link("https://shop.pages.dev/x", "Read our blog"), "", False),
        (f"Reset your password at the desk. {MANY_WORDS} https://other.example/x", "", False),
        ("Reset your password: https://other.example/x", "List-Post: <mailto:talk@lists.example>\n", False),
    ],
)
def test_a_request_for_account_details_whose_link_leads_away_from_the_sender(kinds, body, headers, warns):
    assert kinds(body, headers=HTML + headers) == (["link"] if warns else [])


def test_a_request_for_account_details_from_free_hosting(kinds):
    assert kinds("Confirm your identity today", sender="x@shop.firebaseapp.com") == ["link"]
    assert kinds("Thanks for playing", sender="x@shop.firebaseapp.com") == []


@pytest.mark.parametrize(
    ("body", "warns"),
    [("Your PayPa1 bill", True), ("MICR0S0FT.", True), ("Your PayPal bill", False), ("Ask app1e@x.example", False)],
)
def test_a_firms_name_with_digits_for_letters(kinds, body, warns):
    assert kinds(body) == (["disguised_letters"] if warns else [])


def test_much_hidden_text_as_against_a_preview_line_or_a_copy_for_phones(kinds):
    def page(shown, hidden):
        return kinds(f'<p>{shown}</p><div style="display:none">{hidden}</div>', headers=HTML)

    assert page("Hello", MANY_WORDS) == ["hidden_text"]
    assert page("Hello", "This week: three new recipes " + "&zwnj;&nbsp;" * 200) == []
    assert page(MANY_WORDS, MANY_WORDS) == []


@pytest.mark.parametrize(
    ("name", "warns"),
    [
        ("setup.EXE", True),
        ("bill.pdf.zip", True),
        ("bill.pdf   .js", True),
        ("bill\u202efdp.bin", True),
        ("sums.xlsm", True),
        ("login.html", True),
        ("bill.pdf", False),
        ("notes.v2.docx", False),
        ("code.tar.gz", False),
        ("exe", False),
    ],
)
def test_attachments_that_run_or_have_two_extensions(kinds, name, warns):
    headers = f'Content-Type: application/octet-stream\nContent-Disposition: attachment; filename="{name}"\n'
    assert kinds(headers=headers) == (["attachment"] if warns else [])


def test_another_filters_verdict_is_no_warning(kinds):
    assert kinds(headers="X-Spam-Status: Yes, score=9\n") == []
