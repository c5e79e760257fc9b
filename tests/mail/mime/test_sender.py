"""Who sent a message, what the receiving server found, and how to unsubscribe."""

from email import message_from_string, policy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbdesk.mail.message import Authentication
from nbdesk.mail.mime.parse import parse
from nbdesk.mail.mime.sender import read_sender
from nbdesk.mail.mime.unsubscribe import usable_address
from nbdesk.mail.tables import cells


def read(headers):
    return parse(f"{headers}\n\nHello".encode())


@pytest.mark.parametrize(
    "sender",
    [
        "x@other.example (<a@friend.example>)",
        "(a@friend.example) x@other.example",
        r"<x@other.example> (one (two) \) <a@friend.example>)",
        '"a@friend.example" <x@other.example>',
        r'"\" <a@friend.example>" <x@other.example>',
        '"<a@friend.example>"@other.example',
        "x(a@friend.example)@other.example",
        "<x@friend.example(c).other.example>",
        "=?utf-8?q?=3Ca=40friend.example=3E?= <x@other.example>",
        "=?utf-8?q?=3Ca=40friend.example=3E_=28?= <x@other.example>",
        '"a@friend.example": x@other.example;',
        "Friends: X <x@other.example>;",
        "<@friend.example:x@other.example>",
    ],
)
def test_the_address_is_the_one_that_the_standard_library_reads(sender):
    (expected,) = message_from_string(f"From: {sender}\n\n", policy=policy.default)["From"].addresses
    message = read(f"From: {sender}")
    assert (message.sender_address, message.has_ambiguous_sender) == (expected.addr_spec, False)


@pytest.mark.parametrize("sender", ['"a@friend.example"', "(a@friend.example)", "=?utf-8?q?a=40friend.example?="])
def test_a_name_alone_is_no_address(sender):
    assert read(f"From: {sender}").sender_address == ""


@pytest.mark.parametrize(
    "sender",
    [
        "a@friend.example, x@other.example",
        "All: A <a@friend.example>, X <x@other.example>;",
        "a@friend.example\nFrom: x@other.example",
        "x@other.example <a@friend.example>",
        "<x@other.example> <a@friend.example>",
        "a@friend.example (<x@other.example>",
        '"Ana <a@friend.example>',
        pytest.param("a@friend.example" + " " * 30_000 + ", x@other.example", id="padded"),
    ],
)
def test_a_sender_that_can_be_read_in_several_ways_is_ambiguous(sender):
    message = read(f"From: {sender}")
    assert (message.sender_address, message.has_ambiguous_sender) == ("a@friend.example", True)


@pytest.mark.parametrize(
    "sender", ["Ruiz, Ana <a@b.example>", "A@b.example <a@b.example>", "a@b.example\nFrom: a@b.example"]
)
def test_a_careless_header_with_one_address_is_not_ambiguous(sender):
    message = read(f"From: {sender}")
    assert (message.sender_address, message.has_ambiguous_sender) == ("a@b.example", False)


def test_an_address_in_a_comment_is_not_the_sender_of_a_tables_row():
    assert cells.sender("x@other.example (Zoë <a@friend.example>)") == ("Zoë <a@friend.example>", "x@other.example")


@settings(derandomize=True, max_examples=500)
@given(st.text('a@<>()"\\,;:. \n\1', max_size=14))
def test_any_header_gives_a_sender(value):
    assert set(read_sender(value).address) <= set(value)


@pytest.mark.parametrize(
    ("value", "results"),
    [
        ("mx.example; spf=pass smtp.mailfrom=a.example;\n dkim=fail; dkim=pass; DMARC = Fail", "pass,pass,fail"),
        ("spf=none (sender IP is 192.0.2.1); dkim=none;dmarc=fail action=none", "none,none,fail"),
        ('mx.example; spf=pass (a; dmarc=fail) smtp.mailfrom="; dmarc=fail"@a.example; dmarc=pass', "pass,,pass"),
        ("mx.example; spf=pass smtp.helo=a(b; dmarc=fail", "pass,,fail"),
        ("mx.example; dmarc=fail\nAuthentication-Results: mx.example; dmarc=pass", ",,fail"),
        ("mx.example; none\nAuthentication-Results: mx.example; dmarc=pass", ",,"),
    ],
)
def test_results_come_from_the_topmost_header(value, results):
    assert read(f"Authentication-Results: {value}").authentication == Authentication(*results.split(","))


@pytest.mark.parametrize(
    ("listed", "address"),
    [
        ("<mailto:a@b.example>, <https://b.example/u?x=1,\t 2>", "https://b.example/u?x=1,2"),
        ("mailto:a@b.example, https://b.example/long path", "https://b.example/longpath"),
        ("http://b.example/u, mailto:a@b.example?subject=off", "mailto:a@b.example?subject=off"),
        ("<javascript:alert(1)>, <file:///a>, <https://bank.example@b.example/>, <mailto:>", ""),
        ("<https://b.example/\u202eu>", ""),
    ],
)
def test_one_usable_unsubscribe_address_is_chosen(listed, address):
    assert usable_address(listed) == usable_address(address) == address
