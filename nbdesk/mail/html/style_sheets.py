"""The rules of a page's style sheets, and which of them apply to an element."""

import re
from collections.abc import Iterable
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from turbohtml import Element
from turbohtml.cssom import StyleSheet

from nbdesk.mail.html.at_rules import parts_by_screens
from nbdesk.mail.html.screens import SCREENS, Screen, screens_for
from nbdesk.mail.html.styles import MAX_STYLE_CHARS, Declaration, Declarations, Style, read_declarations, style_of

MAX_SELECTOR_CHARS = 200  # A longer selector is ignored.
MAX_TRIALS = 100_000  # of compound selectors against a page's elements; after that only simple ones apply
MAX_CLASS_CHARS = 300  # of a `class` attribute; later names are not weighed

_LARGEST_REMEMBERED_SHEET = 30_000
_SELECTOR = re.compile(r"(?:[^,(\[]++|\([^)]*+\)?|\[[^]]*+]?)++")  # one of a list; commas in brackets part nothing
_BRACKETED = re.compile(r"\([^)]*+\)?|(?<=\[)[^]]*+")
_NAME = re.compile(r"[.#:\[]?[\w\\-]++|\[")
_SIMPLE = re.compile(r"[.#]?[^\W\d][\w-]*+|\*")
# Each trial of these may look at the whole page, and few mail programs know them.
_COSTLY = re.compile(r":has\(|:nth-|-of-type|~(?!=)", re.I)

Rank = tuple[int, int, int, int]  # a selector's ids, classes and tags, then the rule's place; the highest wins


class Rule(NamedTuple):
    selector: str
    key: str  # what an element must have to match: "#id", ".class", "tag" or "*", in lower case
    specificity: tuple[int, int, int]
    declarations: Declarations
    style: Style  # what those declarations come to
    screens: frozenset[Screen]


class Cascade:
    """The rules that hold on one screen, indexed by key as browsers do, so that the work grows only with the page."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        # A selector that stands many times over is tried once, and keeps only the declarations that can win.
        self._index: dict[str, dict[str, dict[tuple[str, bool], tuple[Rank, Declaration]]]] = {}
        self._trials_left = MAX_TRIALS
        for place, rule in enumerate(rules):
            ranked = self._index.setdefault(rule.key, {}).setdefault(rule.selector, {})
            for declaration in rule.declarations:
                ranked[declaration.name, declaration.is_important] = (*rule.specificity, place), declaration

    def declarations_for(self, element: Element) -> Declarations:
        """From the weakest to the strongest."""
        if not self._index:
            return ()
        found: list[tuple[Rank, Declaration]] = []
        for key in self._index.keys() & _keys_of(element):
            selectors = self._index[key]
            if self._trials_left < len(selectors):
                found += selectors.get(key, {}).values()
                continue
            for selector, ranked in selectors.items():
                if selector == key or self._matches(element, selector):
                    found += ranked.values()
        return tuple(declaration for _, declaration in sorted(found, key=itemgetter(0))) if found else ()

    def _matches(self, element: Element, selector: str) -> bool:
        self._trials_left -= 1
        try:
            return element.matches(selector)
        except ValueError:  # not valid, or for a part of an element, as "::before" is
            return False


def read_rules(style: Element) -> tuple[Rule, ...]:
    """Those of a <style> element that may bear on what is seen."""
    sheet, media = style.text, style.attr("media") or ""
    read = _remembered_rules if len(sheet) <= _LARGEST_REMEMBERED_SHEET else _rules
    return read(sheet, media)


def rules_by_screen(rules: list[Rule]) -> list[list[Rule]]:
    """The rules that hold on each screen, less the screens that are styled like another."""
    conditions = list({rule.screens for rule in rules} - {SCREENS})
    if not conditions:
        return [rules]
    distinct = {tuple(screen in condition for condition in conditions): screen for screen in sorted(SCREENS)}
    return [[rule for rule in rules if screen in rule.screens] for screen in sorted(distinct.values())]


def is_simple(selector: str) -> bool:
    return bool(_SIMPLE.fullmatch(selector))


def _rules(sheet: str, media: str) -> tuple[Rule, ...]:
    sheet = sheet.replace("<!--", " ").replace("-->", " ")  # Old pages hide their sheets from older browsers so.
    rules = []
    for css, screens in parts_by_screens(sheet, screens_for(media)):
        for written in StyleSheet(css).rules:
            declarations = read_declarations(written.style.text[:MAX_STYLE_CHARS])
            if declarations and screens:
                selectors = map(str.strip, _SELECTOR.findall(written.selector_text))
                rules += [_rule(selector, declarations, screens) for selector in selectors if _is_weighed(selector)]
    return tuple(rules)


_remembered_rules = lru_cache(maxsize=512)(_rules)  # A sender uses one sheet for all its mail.


def _is_weighed(selector: str) -> bool:
    return 0 < len(selector) <= MAX_SELECTOR_CHARS and not _COSTLY.search(selector)


def _rule(selector: str, declarations: Declarations, screens: frozenset[Screen]) -> Rule:
    outline = _BRACKETED.sub("", selector).lower()
    names = _NAME.findall(outline)
    ids = sum(name.startswith("#") for name in names)
    classes = sum(name.startswith((".", ":", "[")) for name in names)
    subject = re.split(r"[\s>+]", outline)[-1]  # "p.b" in "div > p.b"
    keys = [name for name in _NAME.findall(subject) if is_simple(name)]
    key = keys[-1] if keys and "\\" not in subject else "*"
    # Most mail is read in quirks mode, where classes and ids are blind to case, as tags always are.
    selector = key if is_simple(selector) else selector
    return Rule(
        selector, key, (ids, classes, len(names) - ids - classes), declarations, style_of(declarations), screens
    )


def _keys_of(element: Element) -> list[str]:
    keys = ["*", element.tag]
    if classes := element.attr("class"):
        keys += ["." + name for name in classes[:MAX_CLASS_CHARS].lower().split()]
    if name := element.attr("id"):
        keys.append("#" + name.lower())
    return keys
