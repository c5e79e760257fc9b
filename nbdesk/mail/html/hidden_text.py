"""Which text of a page is hidden, by its elements' attributes or by its style sheets.

styles.py says which styles hide text.

Working out every element's look would take longer than all other reading. So the elements that might hide something are
picked out first, and only those, with what lies around and within them, are worked out.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from turbohtml import Doctype, Document, Element, Node, Text

from nbdesk.mail.html.attributes import Attributes, attributes_of, style_with
from nbdesk.mail.html.colours import BLACK, WHITE, Colour, blends_in
from nbdesk.mail.html.style_sheets import Cascade, Rule, rules_by_screen
from nbdesk.mail.html.styles import Declarations, Look, Style, look_of_old_table, look_within

_STYLED = "[style],[color],[bgcolor],[hidden]"
_MOST_TO_PICK_BY = 60  # backgrounds or selectors; with more, it is cheaper to work out every element
_LINK_COLOUR = "#0000ee"
_PLAIN_LOOK = Look()

Looks = tuple[Look, ...]  # one for each screen


class Hidden(NamedTuple):
    node: Element | Text  # an element if nothing within it can be seen
    leaves_a_gap: bool  # as white text on white does


class Styling:
    """The rules of one page. Text counts as hidden only if it is so on every screen."""

    def __init__(self, rules: list[Rule], first_section: Document) -> None:
        self._rules_by_screen = rules_by_screen(rules)
        self._outermost = (_PLAIN_LOOK,) * len(self._rules_by_screen)
        self._first_section = first_section
        self._looks: dict[Node, Looks] = {}
        self._body = next(first_section.iter_elements("body"), None) or Element("body")
        self._link_colour = self._body.attr("link") or _LINK_COLOUR
        # What is hidden everywhere is hidden on the first screen, so that one is enough to pick by.
        self._keyed_styles = {(rule.key, rule.style) for rule in self._rules_by_screen[0]}
        self._keyed_styles.add(("a", _own_style(self._link_colour)))
        self._keyed_styles.add(("body", _own_style(self._body.attr("text"))))

    @cached_property
    def _cascades(self) -> list[Cascade]:
        return [Cascade(holding) for holding in self._rules_by_screen] if any(self._rules_by_screen) else []

    @cached_property
    def _has_doctype(self) -> bool:
        return any(isinstance(node, Doctype) for node in self._first_section)

    def hidden_in(self, section: Document) -> Iterator[Hidden]:
        """In reading order. The page must not change until the last has been given."""
        walked: set[Node] = set()
        for suspect in self._suspects(section):
            if suspect not in walked and suspect.text.strip():  # Most dark cells are only rules and spacers.
                yield from self._walk(suspect, walked)
        self._looks.clear()

    def _suspects(self, section: Document) -> list[Element]:
        """The elements that set something by which text might be hidden, in reading order."""
        styled = section.select(_STYLED)
        attributes = [(one.attr("color"), one.attr("bgcolor"), one.attr("style"), one.attr("hidden")) for one in styled]
        own_styles = {written: _own_style(*written) for written in set(attributes)}
        styles = {*own_styles.values(), *(style for _, style in self._keyed_styles)}
        backgrounds = frozenset([WHITE, *(style.background for style in styles if style.background)])
        if len(backgrounds) > _MOST_TO_PICK_BY:
            return section.select("html")
        doubtful = {style for style in styles if _may_hide(style, backgrounds)}
        if not doubtful:
            return []
        telling = {written for written, style in own_styles.items() if style in doubtful}
        suspects = [element for element, written in zip(styled, attributes, strict=True) if written in telling]
        keys = {key for key, style in self._keyed_styles if style in doubtful}
        if not keys:
            return suspects
        if len(keys) > _MOST_TO_PICK_BY:
            return section.select("html")
        by_key = ",".join(map(_selector_for, keys))
        picked = {*suspects, *section.select(by_key)}
        return [element for element in section.select(f"{_STYLED},{by_key}") if element in picked]

    def _walk(self, top: Element, walked: set[Node]) -> Iterator[Hidden]:
        looks = self._looks_of(top.parent)
        waiting: list[tuple[Looks, Iterator[Node]]] = [(looks, iter([top]))]  # each open element's looks and children
        while waiting:
            outer, children = waiting[-1]
            for node in children:
                if isinstance(node, Element):
                    walked.add(node)
                    looks = self._looks_inside(node, outer)
                    if not (looks[0].is_removed and all(look.is_removed for look in looks)):
                        waiting.append((looks, iter(node)))
                        break
                    walked.update(node.iter_elements())
                    yield Hidden(node, leaves_a_gap=False)
                elif isinstance(node, Text) and _are_hidden(outer) and not node.data.isspace():
                    yield Hidden(node, leaves_a_gap=not outer[0].takes_no_room)
            else:
                waiting.pop()

    def _looks_of(self, element: Node | None) -> Looks:
        unknown = []
        outer = element
        while isinstance(outer, Element) and outer not in self._looks:
            unknown.append(outer)
            outer = outer.parent
        looks = self._looks[outer] if isinstance(outer, Element) else self._outermost
        for inner in reversed(unknown):
            looks = self._looks[inner] = self._looks_inside(inner, looks)
        return looks

    def _looks_inside(self, element: Element, outer: Looks) -> Looks:
        if element.tag == "table" and not self._has_doctype:
            outer = tuple(map(look_of_old_table, outer, self._looks_of(self._body)))
        from_sheets: tuple[Declarations, ...] = ((),)
        if self._cascades:
            from_sheets = tuple([cascade.declarations_for(element) for cascade in self._cascades])
        elif not element.attrs:
            return outer
        return _looks_within(outer, attributes_of(element, self._link_colour), from_sheets)


@lru_cache(maxsize=4096)
def _are_hidden(looks: Looks) -> bool:
    return all(look.is_hidden for look in looks)


@lru_cache(maxsize=4096)
def _looks_within(outer: Looks, attributes: Attributes, from_sheets: tuple[Declarations, ...]) -> Looks:
    pairs = zip(outer, from_sheets, strict=True)
    return tuple([look_within(look, style_with(attributes, declarations)) for look, declarations in pairs])


@lru_cache(maxsize=4096)
def _own_style(
    colour: str | None, background: str | None = None, inline: str | None = None, hidden: str | None = None
) -> Style:
    return style_with(Attributes(inline, hidden is not None, colour, background), ())


@lru_cache(maxsize=4096)
def _may_hide(style: Style, backgrounds: frozenset[Colour]) -> bool:
    if style.may_hide or (style.background and blends_in(BLACK, style.background)):  # Text is black unless it says.
        return True
    return style.colour is not None and any(blends_in(style.colour, background) for background in backgrounds)


def _selector_for(key: str) -> str:
    """Keys are in lower case, and must match in any."""
    if key.startswith("."):
        return f'[class~="{key[1:]}" i]'
    return f'[id="{key[1:]}" i]' if key.startswith("#") else key
