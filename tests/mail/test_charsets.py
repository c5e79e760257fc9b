import pytest

from nbdesk.mail.charsets import decode, decode_for_identity


@pytest.mark.parametrize(
    ("text", "codec", "declared"),
    [
        ("נתראה בשעה עשר", "iso8859-8", "ISO-8859-8-I"),
        ("พบกันวันศุกร์", "cp874", "windows-874"),
        ("“Café” €5", "cp1252", "iso-8859-1"),
        ("朱镕基 會議", "gbk", "gb2312"),
        ("똠방각하", "cp949", "ks_c_5601-1987"),
        ("①弁当", "cp932", "x-sjis"),
        ("①弁当", "euc_jis_2004", "x-euc-jp"),
        ("ｶﾀｶﾅ", "iso2022_jp_ext", "csISO2022JP"),
        ("Привет", "cp1251", "win-1251"),
        ("Żółw", "iso8859-2", "iso8859_2"),
        ("für", "utf-7", "unicode-1-1-utf-7"),
        ("plain", "utf-16", "utf-16"),
        ("für", "utf-8-sig", "utf8"),
    ],
)
def test_a_declared_charset_is_read_as_mail_programs_mean_it(text, codec, declared):
    assert decode(text.encode(codec), declared) == text


@pytest.mark.parametrize("declared", [None, "", "us-ascii", "windows-1252", "gb2312", "iso-2022-jp", "default"])
def test_utf8_is_read_under_a_stale_name_or_none(declared):
    assert decode("Crème brûlée • two".encode(), declared) == "Crème brûlée • two"


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("The café’s prices rose by £2 – “too much”, they said.", "cp1252"),
        ("会议改到周五下午三点，地点不变，请大家准时参加。", "gbk"),
        ("Встреча переносится на пятницу, место то же.", "cp1251"),
        ("持ち物の連絡です", "iso2022_jp"),
        ("Saved by Notepad", "utf-16"),
        ("Saved by Notepad", "utf-8-sig"),
    ],
)
def test_an_undeclared_charset_is_detected(text, codec):
    assert decode(text.encode(codec)) == text


@pytest.mark.parametrize("declared", ["unicode-escape", "rot13", "base64", "punycode", "undefined", "a\0b"])
def test_codecs_that_are_no_charsets_are_not_used(declared):
    assert decode("\\ud800 café".encode(), declared) == "\\ud800 café"


def test_what_cannot_be_read_is_marked():
    assert decode(b"caf\xc3\xa9 \xff", "utf-8") == "café \ufffd"
    assert decode(b"+2AA-", "utf-7") == "\ufffd"


@pytest.mark.parametrize("declared", [None, "iso-2022-jp-2"])
def test_an_invalid_escape_does_not_stop_the_text(declared):
    assert decode(b"\x1b$B!!\x1b(Bstart \x1b.J\x1bN\x08 end", declared).endswith(" end")


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("José", "iso-8859-1"), ("Viel Spaß", "iso-8859-1"), ("Spaß“", "cp1252"), ("CAFÉ”", "cp1252"), ("Её", "cp1251"),
        ("谢谢", "gbk"), ("没", "gbk"), ("QQ一", "gbk"), ("치킨", "euc-kr"), ("男女", "euc-jp"), ("też", "iso-8859-2"),
    ],
)  # fmt: skip
def test_a_short_text_that_is_valid_as_declared_is_read_as_declared(text, codec):
    assert decode(text.encode(codec), codec) == text


@pytest.mark.parametrize("declared", ["iso-8859-1", "cp1251", "gbk"])
@pytest.mark.parametrize("text", ["José", "谢谢", "Привет", "it’s", "Über"])
def test_a_short_text_that_is_plainly_utf8_is_read_so(text, declared):
    assert decode(text.encode(), declared) == text


def test_an_undeclared_text_keeps_a_last_letter_that_could_start_utf8():
    assert decode("Un bon café".encode("cp1252")) == "Un bon café"


def test_text_by_which_mail_is_identified_is_read_as_it_first_was():
    assert decode_for_identity(b"Jos\xe9", "cp1252") == "Jos\ufffd"
