import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbdesk.mail.sources.thunderbird.mork import DamagedMork, Mork
from tests.mail.sources.thunderbird.recording import FILES

START = b"""// <!-- <mdb:mork:z v="1.4"/> -->
< <(a=c)> // (f=iso-8859-1)
  (80=msgs)(81=subject)(82=flags)(83=other)>
<(90=Hello)(91
  =Bye)>
{1:^80 {(k^83:c)(s=9)} [1(^81^90)(^82=1)] [A(^81^91)]}
"""
REAL = (FILES / "imap/12-arrive/INBOX.msf").read_bytes()
MESSAGES = "ns:msg:db:row:scope:msgs:all"
FIRST, SECOND = {"subject": b"Hello", "flags": b"1"}, {"subject": b"Bye"}


def rows(data):
    return dict(Mork(data).table("msgs", 1, ["subject", "flags"]))


def group(text, number=b"2"):
    return b"@$${%b{@\n%b\n@$$}%b}@\n" % (number, text, number)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (b"", {1: FIRST, 10: SECOND}),
        (b"[1:^80(^82=5)]", {1: FIRST | {"flags": b"5"}, 10: SECOND}),
        (b"[-1:^80(^82=5)]", {1: {"flags": b"5"}, 10: SECOND}),
        (b"[1:^80 -(^82=)]", {1: FIRST | {"flags": b""}, 10: SECOND}),
        (b"[1:m(^82=5)]", {1: FIRST, 10: SECOND}),
        (b"{1:^80 {(k^83:c)} -1 }", {10: SECOND}),
        (b"{1:^80 {(k^83:c)} -\n  [-1]}", {10: SECOND}),
        (b"{-1:^80 {(k^83:c)} A }", {10: SECOND}),
        (b"{1:^80 {(k^83:c)} A ! 0 }", {1: FIRST, 10: SECOND}),
        (b"{5:^80 {(k^83:c)5:m } [B(^81^90)]}", {1: FIRST, 10: SECOND}),
        (b"{5:^80 {(k^83:c)} [B(^81^91)]}{1:^80 B }", {1: FIRST, 10: SECOND, 11: SECOND}),
    ],
)
def test_later_changes_apply_to_rows_and_tables(change, expected):
    assert rows(START + group(change)) == expected


def test_escapes_are_undone_and_syntax_in_a_value_is_text():
    change = b"[A:^80(^83=(^82=7\\))(^81=caf$C3$A9 \\) ] } > // \\$1 \\\\ one\\\r\nline)]"
    assert rows(START + group(change))[10] == {"subject": "café ) ] } > // $1 \\ oneline".encode()}


def test_every_value_of_a_large_dictionary_is_read():
    values = b"\n".join(b"(%X=Subject %d)" % (number, number) for number in range(0x100, 0x1100))
    found = b"".join(b"[%X(^81^%X)]" % (number, number) for number in range(0x100, 0x1100))
    expected = {number: {"subject": b"Subject %d" % number} for number in range(0x100, 0x1100)}
    assert rows(START + b"<%b>{-1:^80 %b}" % (values, found)) == expected


@pytest.mark.parametrize("ending", [b"", b"@$$}", b"@$$}~~}@\n" + group(b"", b"3")])
def test_a_transaction_that_is_unfinished_or_aborted_changes_nothing(ending):
    assert rows(START + b"@$${2{@\n{-1:^80 }\n" + ending) == rows(START)


@pytest.mark.parametrize(
    "data", [b"", b"junk", START[:-3], START[:-10], *(START + end for end in (b"\0\0", b"[A:^80(^81^99)]", b"<(92=x)"))]
)
def test_damage_is_noticed(data):
    with pytest.raises(DamagedMork):
        rows(data)


def test_a_real_index_holds_what_thunderbird_showed():
    subjects = [cells["subject"] for _, cells in Mork(REAL).table(MESSAGES, 1, ["subject"])]
    assert subjects == [b"Opened", b"Junked", b"Flagged", b"Untouched", b"Rescued", b"Arrived"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(0, len(REAL)), st.integers(0, len(REAL)), st.text("()[]{}<>\\$@^-=: 1A", max_size=4))
def test_any_damage_gives_rows_or_the_one_error(start, length, noise):
    try:
        found = list(Mork(REAL[:start] + noise.encode() + REAL[start + length :]).table(MESSAGES, 1, ["subject"]))
    except DamagedMork:
        found = []
    assert all(set(cells) <= {"subject"} for _, cells in found)
