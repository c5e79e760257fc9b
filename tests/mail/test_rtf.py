import pytest

from nbdesk.mail.rtf import read_rtf


@pytest.mark.parametrize(
    ("rtf", "text"),
    [
        (rb"{\fonttbl{\f0 Arial;}}{\*\generator Word;}One {\b two}\par caf\'e9 \{\rquote\}", "One two\ncafé {’}"),
        (rb"\ansicpg932 \'93\'fa\'96\{", "日本"),
        (rb"{\fonttbl{\f0 A;}{\f1\fcharset204 B;}}{\f1 \'e4\'e0} \'e9", "да é"),
        (rb"\u8364?5 \uc2\u26085\'93\'fa \uc0\u-10179\u-8704 \u-10179 x", "€5 日 😀\ufffdx"),
        (rb'{\field{\*\fldinst{HYPERLINK "http://example.com/"}}{\fldrslt Pay}}', "<http://example.com/> Pay"),
        (rb"}}}unbalanced{{{", "unbalanced"),
    ],
)
def test_rtf_gives_its_text(rtf, text):
    assert read_rtf(rb"{\rtf1\ansi " + rtf + b"}") == (text, "plain")


def test_wrapped_html_is_unwrapped():
    rtf = rb"{\rtf1\fromhtml1 {\*\htmltag64 <p class=a>}\htmlrtf {\b x\htmlrtf0 Hi\htmlrtf }{\*\htmltag72 </p>}}"
    assert read_rtf(rtf) == ("<p class=a>Hi</p>", "html")
