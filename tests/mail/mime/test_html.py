import pytest

from nbdesk.mail.message import Link
from nbdesk.mail.mime.html import MAX_LINKS, read_html


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("V<b>ia</b>g<!-- x -->r<junk>a", "Viagra"),
        ("<div>one</div>\n <DIV>two <br> three</DIV><p>four<p>five", "one\ntwo\nthree\n\nfour\n\nfive"),
        ("a<br><br><br><br>b", "a\n\nb"),
        ("<table><tr><td>a</td><td>b</td></tr><tr><td>c</td></tr></table>", "a b\nc"),
        ("&pound;20&nbsp; to\n\tday &#x41;&#66 &lt;b&gt; &amp;lt; R&D", "£20 to day AB <b> &lt; R&D"),
        ("<!DOCTYPE html><title>T</title><style>p>a{x:y}</style><SCRIPT>if(a<b)c</SCRIPT>text", "text"),
        ("<head><style>p{x:y}</head><body>text</body></html>after", "textafter"),
        ("<!--[if mso]><p>old</p><![endif]--><!--[if !mso]><!-->new<!--<![endif]-->", "new"),
        ("""<img alt="a > b" title='>'>text""", "text"),
        ('<font size=2">He said "hi"</font> <a href="x>there</a>', 'He said "hi" there'),
        ("1 < 2 and 3 <4", "1 < 2 and 3 <4"),
        ("<pre>a\nb</pre>c\nd", "a\nb\nc d"),
        ("no tags", "no tags"),
    ],
)
def test_html_reads_as_a_person_sees_it(source, text):
    assert read_html(source).text == text


@pytest.mark.parametrize(
    "attributes",
    [
        *("hidden", 'class="a" HIDDEN=""', "style=display:none", 'style="color:red; DISPLAY : None !important"'),
        *("style='visibility: hidden'", 'style="font-size:0"', 'style="font-size: 1px"', 'style="opacity:0.0"'),
        *('style="max-height:0;overflow:hidden"', 'style="font-size:\n  0px"', 'style="opacity:  0"'),
    ],
)
def test_hidden_text_stands_apart(attributes):
    page = read_html(f"before <div {attributes}>se<b>cr</b>et<div>more</div>still</div> after")
    assert (page.text.split(), page.hidden_text) == (["before", "after"], "secret\nmore\nstill")


@pytest.mark.parametrize(
    "source",
    [
        '<p style="font-size:0.9em; opacity:0.5; line-height:0; overflow: hidden">seen</p>',
        '<p style="font-size:10px; text-decoration:none" class="a hidden b" aria-hidden="true">seen</p>',
        '<td style="font-size:0px"><div style="font-size:13px">seen</div></td>',
        '<p style="visibility:hidden"><b style="visibility:visible">seen</b></p>',
        '<img style="display:none"><input type="hidden">seen',
        "<td><span hidden></td><td>seen",
        "<p hidden><p>seen",
    ],
)
def test_text_that_only_looks_hidden_is_seen(source):
    page = read_html(source)
    assert (page.text, page.hidden_text) == ("seen", "")


def test_hidden_filler_does_not_split_a_word():
    page = read_html("ca<i hidden>one</i>s<i hidden>two</i>h")
    assert (page.text, page.hidden_text) == ("cash", "one\ntwo")


@pytest.mark.parametrize(
    "attributes",
    [
        *('href="https://Example.com/a?b"', "class=x\nHREF = http://example.com:80 id=y", "href='//example.com'"),
        *('href="http://bank.example@example.com/"', 'href="http://%65xample&#46;com"', 'href=" http://exam\nple.com"'),
        'data-href="http://other.example" href="http://example.com#top"',
    ],
)
def test_a_link_gives_the_host_that_a_browser_would_visit(attributes):
    assert read_html(f"<a {attributes}>Pay\n<b>&pound;5</b></a> now").links == [Link("example.com", "Pay £5")]


def test_links_to_no_host_are_only_text():
    page = read_html('<a name=top>a</a> <a href="mailto:a@example.com">b</a> <a href="#top">c')
    assert (page.links, page.text) == ([], "a b c")


def test_links_are_limited_but_their_text_is_not():
    page = read_html("<a href=http://example.com>x" * (MAX_LINKS + 5))
    assert (len(page.links), len(page.text)) == (MAX_LINKS, MAX_LINKS + 5)


def test_depth_has_no_limit():
    page = read_html("<div hidden>" + "<div>" * 50_000 + "deep" + "</div>" * 50_001 + "<P>top")
    assert (page.text, page.hidden_text, page.tags) == ("top", "deep", ["div", "p"])
