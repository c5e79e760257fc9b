import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbdesk.mail.identity import examine
from nbdesk.mail.record import Record
from nbdesk.mail.stamp import stamp, unstamped

VERDICT = {"X-Nbdesk-Verdict": "spam"}
RAW = b"Subject: caf\xe9\n\nX-Nbdesk-Verdict: quoted in the body\n\n"


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("top", [b"", b"From ana@example.com Tue Mar  5 09:00:00 2024\n", b"\xef\xbb\xbf", b" stray\n"])
def test_headers_go_on_top_and_forged_ones_go_away(top, line_end):
    forged = top + b"To: a@example.com\nx-nbdesk-verdict : ham\n\tand more\nX-Nbdesk-Other: 1\n" + RAW
    expected = top + b"X-Nbdesk-Verdict: spam\nTo: a@example.com\n" + RAW
    assert stamp(forged.replace(b"\n", line_end), VERDICT) == expected.replace(b"\n", line_end)


def test_a_forgery_cannot_hide_behind_a_line_of_just_cr():
    assert b"ham" not in stamp(b"To: a@example.com\n\r\nX-Nbdesk-Verdict: ham\n\nHello", VERDICT)


@pytest.mark.parametrize(
    ("raw", "left"),
    [
        (b"To: a\rX-Nbdesk-Verdict: ham\n\nHello", b"To: a\n\nHello"),
        (b"To: a\r\n\r\nX-Nbdesk-Verdict: ham\n\nHello", b"To: a\r\n\r\n\nHello"),
        (b"X-Nbdesk-Verdict: ham\rTo: a\r\rHello\n", b"To: a\r\rHello\n"),
        (b"From a\rX-Nbdesk-Verdict: ham\nTo: a\n\n", b"From a\nTo: a\n\n"),
        (b"\n\nX-Nbdesk-Verdict: ham\nTo: a\n\n", b"\n\nTo: a\n\n"),
    ],
)
def test_a_forgery_cannot_hide_behind_odd_line_ends(raw, left):
    assert unstamped(raw) == left


@settings(derandomize=True)
@given(st.text(min_size=1, max_size=60) | st.sampled_from(["a\nBcc: b@example.com", "=?utf-8?q?a?=", "é" * 900]))
def test_any_class_name_stays_within_its_header_and_is_read_back(name):
    stamped = stamp(RAW, {"X-Nbdesk-Verdict": name})
    first, *more = stamped.removesuffix(RAW).decode("ascii").splitlines()
    assert len(first) < 998
    assert all(line.startswith(" =?") for line in more)
    filing = examine(Record(stamped))
    assert (filing.sorted_as or "").split() == name.replace("\0", "").split()
    assert filing.digest == examine(Record(RAW)).digest


@settings(derandomize=True)
@given(st.binary(max_size=60))
def test_no_other_byte_changes(raw):
    stamped = stamp(raw, VERDICT)
    assert raw in {stamped.replace(b"X-Nbdesk-Verdict: spam" + end, b"", 1) for end in (b"\n", b"\r\n", b"\r")}
