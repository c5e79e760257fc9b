import tracemalloc

import pytest

from nbdesk.mail.html.page import MAX_LINKS, read_html
from nbdesk.mail.html.sections import TAGS_A_SECTION
from nbdesk.mail.message import Link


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
        ('<font size=2">He said "hi"</font> <a href="x">there</a>', 'He said "hi" there'),
        ("1 < 2 and 3 <4", "1 < 2 and 3 <4"),
        ("<pre>a\nb</pre>c\nd", "a\nb\nc d"),
        ("no tags", "no tags"),
        ("<noframes><style></noframes>seen<style>a{b:c}</style>", "seen"),
        ("<noembed><!--</noembed>seen<iframe>no</iframe><template>no</template><!-- -->", "seen"),
        ("<head><title>Never closed</head><body>text", "text"),
        ("text<style><body>never closed", "text"),
        ("<frameset><frame src=x></frameset>footer", "footer"),
        ("a&#1;b\x05c&#3;", "abc"),
        (
            "<ul><li>tea<li><p>cake<li></ul><ol><li>one<li hidden>x<li><b>two</b></ol>",
            "• tea\n\n• cake\n\n1. one\n2. two",
        ),
        ("a<blockquote><p>b<p>c<blockquote>d<br>e</blockquote></blockquote>f", "a\n\n> b\n>\n> c\n>\n>> d\n>> e\n\nf"),
    ],
)
def test_html_reads_as_a_person_sees_it(source, text):
    assert read_html(source).text == text


@pytest.mark.parametrize(
    "attributes",
    [
        *("hidden", 'class="a" HIDDEN=""', "style=display:none", 'style="color:red; DISPLAY : None !important"'),
        *("style='visibility: hidden'", 'style="font-size:0"', 'style="font-size: 1px"', 'style="opacity:0.0"'),
        *('style="color:#fff"', 'style="color: rgb(250 250 250)"', 'style="color:transparent"', 'style="font:0/0 a"'),
        *('style="color:hsla(0,0%,0%,.01)"', 'style="background:navy;color:#000082"', 'style="background:#000"'),
        *('style="position:absolute;left:-9999px"', 'style="text-indent:-999em"', 'style="font-size:.01em"'),
        *(r'style="d\69splay:/**/none"', 'style="display:none!important;display:block"', 'style="transform:scale(0)"'),
        *('style="max-height:0;overflow:hidden"', 'style="font-size:\n  0px"', 'style="opacity:  0"'),
    ],
)
def test_hidden_text_stands_apart(attributes):
    page = read_html(f"before <div {attributes}>secret<div>more</div>still</div> after")
    assert (page.text.split(), page.hidden_text) == (["before", "after"], "secret\nmore\nstill")


@pytest.mark.parametrize(
    "source",
    [
        '<p style="font-size:0.9em; opacity:0.5; line-height:0; overflow: hidden">seen</p>',
        '<p style="font-size:10px; text-decoration:none" class="a hidden b" aria-hidden="true">seen</p>',
        '<td style="font-size:0px"><div style="font-size:13px">seen</div></td>',
        '<p style="visibility:hidden"><b style="visibility:visible">seen</b></p>',
        '<img style="display:none"><input type="hidden">seen',
        "<table><td><span hidden></td><td>seen",
        '<table bgcolor="003366"><td><font color=white>seen',
        "<body bgcolor=black text=white>seen",
        "<body background=sky.png><font color=white>seen",
        '<p style="background:#fff url(sky.png);color:#fff">seen',
        '<p style="background:var(--brand);color:#fff">seen',
        '<p style="color:#bbb; height:0; left:-9999px">seen',
        "<font color=white><a href=x>seen</a></font>",
        "<font color=white><table><td>seen",
        "<style>@media (max-width:480px){p{display:none}}</style><p>seen",
        "<style>p{display:none} @media screen and (max-width:30em){p{display:block}}</style><p>seen",
        "<style>@media (max-width:480px){p{display:block!important}}</style><p style=display:none>seen",
        "<style>p{color:#fff} @media (prefers-color-scheme:dark){body{background:#000}}</style><p>seen",
        "<style media=print>p{display:none}</style><p>seen",
        "<style>#a{display:block} p.b{display:none}</style><p id=a class=b>seen",
        "<style>p{display:none}</style><p style=display:block>seen",
        "<style>p:hover, p::before, div p, .b, p[{display:none}</style><p class=a>seen",
        "<style>.button{background:green}</style><p class=button><font color=#ffffff>seen",
        "<p hidden><p>seen",
    ],
)
def test_text_that_only_looks_hidden_is_seen(source):
    page = read_html(source)
    assert (page.text, page.hidden_text) == ("seen", "")


@pytest.mark.parametrize(
    "source",
    [
        "<style>.a{display:none}</style><p class='b A'>secret</p>",
        "<p id=a>secret</p><style><!-- h1, #a {visibility:hidden} --></style>",
        "<style>div > p[title] {font-size:0}</style><div><p title=x>secret</div>",
        "<style>@media screen{p{display:none}} @media print{p{display:block}}</style><p>secret</p>",
        "<style>@media (max-width:600px){p{opacity:0}} @media (min-width:601px){p{color:#fff}}</style><p>secret</p>",
        "<style>p{display:none} @media (max-width:1px){p{display:block}}</style><p>secret</p>",
        "<style>p{display:none!important}</style><p style=display:block>secret</p>",
        "<style>.a{height:0} .b{overflow:hidden}</style><p class='a b'>secret</p>",
        "<style>.a{background:#123} b{color:#123}</style><p class=a><b>secret</b></p>",
        "<style>" + "".join(f".c{n}{{display:none}}" for n in range(500)) + "</style><p class=c499>secret</p>",
        "<font color=#FFFFFE>secret</font>",
        "<font color=fafafa>secret</font>",
        "<table><tr bgcolor=red><td><font color=#f00>secret</table>",
        "<body link=white><a href=x>secret</a>",
    ],
)
def test_style_sheets_and_colours_hide_text(source):
    page = read_html(source + "seen")
    assert (page.text, page.hidden_text) == ("seen", "secret")


def test_a_white_letter_parts_words_as_a_space_does():
    assert read_html("free<font color=white>x</font>money").text == "free money"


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
    [link] = read_html(f"<a {attributes}>Pay\n<b>&pound;5</b></a> now").links
    assert (link.host, link.text) == ("example.com", "Pay £5")


def test_a_link_knows_its_target_and_its_place_in_the_text():
    page = read_html(
        "here <a href=//a.example/1><img></a><blockquote><ul><li><a href='//b.example/2'> <div>here</div> </a></ul>"
        "</blockquote><p hidden><a href=//c.example>unseen</a>"
    )
    assert page.text == "here\n\n> • here"
    assert page.links == [
        Link("a.example", "", "//a.example/1"),
        Link("b.example", "here", "//b.example/2", 10, 14),
        Link("c.example", "", "//c.example"),
    ]


def test_links_to_no_host_are_only_text():
    page = read_html('<a name=top>a</a> <a href="mailto:a@example.com">b</a> <a href="#top">c')
    assert (page.links, page.text) == ([], "a b c")


def test_links_are_limited_but_their_text_is_not():
    page = read_html("<a href=http://example.com>x" * (MAX_LINKS + 5))
    assert (len(page.links), len(page.text)) == (MAX_LINKS, MAX_LINKS + 5)


def test_depth_has_no_limit():
    page = read_html("<div hidden>" + "<div>" * 50_000 + "deep" + "</div>" * 50_001 + "<P>top")
    assert (page.text, page.hidden_text, page.tags) == ("top", "deep", ["div", "p"])


def test_a_huge_page_keeps_its_text_and_its_style_sheet_across_sections():
    rows = "<tr><td>a<td><i>x</i>b" * TAGS_A_SECTION
    page = read_html(f"<style>i{{display:none}}</style><table>{rows}</table>")
    assert page.text.split() == ["a", "b"] * TAGS_A_SECTION


@pytest.mark.parametrize("nested", ["(", "{", "@media screen{", ":not("])
def test_a_sheet_nested_thousands_deep_costs_only_its_own_rules(nested):
    page = read_html(
        f"<style>@media all{{i{{display:none}}}} p{nested * 5000}</style><b style='\\{nested * 999}'>a<i>b"
    )
    assert (page.text, page.hidden_text) == ("a", "b")


def test_a_huge_attribute_on_an_element_that_the_parser_repeats_takes_little_memory():
    source = f'<p><b style="color:#fff;{"x" * 200_000}"></p>' + "<p>unseen</p>" * 1000
    tracemalloc.start()
    page = read_html(source)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert page.hidden_text.count("unseen") == 1000
    assert peak < 50_000_000
