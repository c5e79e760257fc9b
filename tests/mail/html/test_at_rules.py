import tinycss2
from hypothesis import given
from hypothesis import strategies as st

from nbdesk.mail.html.at_rules import MAX_NESTED_CONDITIONS, parts_by_screens
from nbdesk.mail.html.screens import SCREENS, screens_for

NARROW = "(max-width: 480px)"
PIECES = [
    *("p{color:red}", ".a{top:0}", "i", " ", "\n", ";", f"@media {NARROW}{{", "@media print{", "@font-face{"),
    *("@import 'a';", "{", "}", "(", ")", "[", "]", "/*", "*/", '"', "'", r"\}", " url(}) ", ' url("}") '),
]


def selectors_in(css):
    rules = tinycss2.parse_stylesheet(css, skip_comments=True)
    return [outline(rule.prelude) for rule in rules if rule.type == "qualified-rule"]


def outline(tokens):
    return [token.type for token in tokens if token.type not in ("whitespace", "comment")]


def by_tinycss2(rules, screens, depth=0):
    for rule in rules:
        if rule.type == "qualified-rule":
            yield outline(rule.prelude), screens
        elif rule.type == "at-rule" and rule.lower_at_keyword == "media" and rule.content:
            inner = screens & screens_for(tinycss2.serialize(rule.prelude))
            if inner and depth < MAX_NESTED_CONDITIONS:
                yield from by_tinycss2(tinycss2.parse_rule_list(rule.content, skip_comments=True), inner, depth + 1)


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_a_sheet_is_cut_into_the_rules_that_tinycss2_finds(sheet):
    parts = parts_by_screens(sheet, SCREENS)
    found = [(selector, screens) for css, screens in parts for selector in selectors_in(css)]
    assert found == list(by_tinycss2(tinycss2.parse_stylesheet(sheet, skip_comments=True), SCREENS))


def test_a_brace_in_a_string_a_comment_or_an_address_does_not_end_a_condition():
    sheet = "@media print{a{content:'}}'} /*}*/ b{background:url(}})} i{display:none}} p{top:0}"
    assert list(parts_by_screens(sheet, SCREENS)) == [(" p{top:0}", SCREENS)]


def test_a_condition_is_found_after_an_import_and_behind_an_escape():
    sheet = f"@import 'a.css'; @m\\65 dia {NARROW} {{p{{top:0}}}}"
    assert list(parts_by_screens(sheet, SCREENS)) == [("p{top:0}", screens_for(NARROW))]
