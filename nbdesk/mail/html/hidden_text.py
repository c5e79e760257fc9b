"""Which text of a page is hidden, by its elements' attributes or by its style sheets.

Working out every element's look would take longer than all other reading. So the elements that might hide something are
picked out first, and only those, with what lies around and within them, are worked out.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from turbohtml import Doctype, Document, Element, Node, Text

from nbdesk.mail.html.colours import BLACK, WHITE, Colour, as_css, blends_in
from nbdesk.mail.html.style_sheets import Cascade, Rule, rules_by_screen
from nbdesk.mail.html.styles import (
    Declaration,
    Declarations,
    Look,
    Style,
    look_of_old_table,
    look_within,
    read_declarations,
    style_of,
)

MAX_STYLE_CHARS = 4000  # of one `style` attribute; the rest is not weighed

_STYLED = "[style],[color],[bgcolor]"
_MOST_TO_PICK_BY = 60  # backgrounds or selectors; with more, it is cheaper to work out every element
_TAKE_A_BACKGROUND = frozenset(["body", "table", "tbody", "thead", "tfoot", "tr", "td", "th", "marquee"])
_LINK_COLOUR = "#0000ee"

Looks = tuple[Look, ...]  # one for each screen


class Hidden(NamedTuple):
    node: Element | Text  # an element if nothing within it can be seen
    leaves_a_gap: bool  # as white text on white does


class Styling:
    """The rules of one page. Text counts as hidden only if it is so on every screen."""

    def __init__(self, rules: list[Rule], first_section: Document) -> None:
        screens = rules_by_screen(rules)
        self._cascades = [Cascade(holding) for holding in screens]
        self._looks: dict[Node, Looks] = {}
        body = first_section.select_one("body") or Element("body")
        self._link_colour = body.attr("link") or _LINK_COLOUR
        # What is hidden everywhere is hidden on the first screen, so that one is enough to pick by.
        self._keyed_styles = {(rule.key, style_of(rule.declarations)) for rule in screens[0]}
        self._keyed_styles.add(("a", _own_style((self._link_colour, None, None))))
        self._keyed_styles.add(("body", _own_style((body.attr("text"), None, None))))
        self._body = body
        self._has_doctype = any(isinstance(node, Doctype) for node in first_section)

    def hidden_in(self, section: Document) -> Iterator[Hidden]:
        """In reading order. The page must not change until the last has been given."""
        walked: set[Node] = set()
        for suspect in self._suspects(section):
            if suspect in walked or not suspect.text.strip():  # Most dark cells are only rules and spacers.
                continue
            waiting: list[Node] = [suspect]
            while waiting:
                node = waiting.pop()
                if isinstance(node, Element):
                    walked.add(node)
                    if all(look.is_removed for look in self._looks_of(node)):
                        walked.update(node.iter_elements())
                        yield Hidden(node, leaves_a_gap=False)
                    else:
                        waiting += reversed(node.children)
                elif isinstance(node, Text) and node.parent and not node.data.isspace():
                    looks = self._looks[node.parent]
                    if all(look.is_hidden for look in looks):
                        yield Hidden(node, leaves_a_gap=not looks[0].takes_no_room)
        self._looks.clear()

    def _suspects(self, section: Document) -> list[Element]:
        """The elements that set something by which text might be hidden, in reading order."""
        styled = section.select(_STYLED)
        attributes = [(element.attr("color"), element.attr("bgcolor"), element.attr("style")) for element in styled]
        own_styles = {written: _own_style(written) for written in set(attributes)}
        styles = {*own_styles.values(), *(style for _, style in self._keyed_styles)}
        backgrounds = {WHITE, *(style.background for style in styles if style.background)}
        doubtful = {style for style in styles if len(backgrounds) > _MOST_TO_PICK_BY or _may_hide(style, backgrounds)}
        keys = {key for key, style in self._keyed_styles if style in doubtful}
        if len(backgrounds) > _MOST_TO_PICK_BY or len(keys) > _MOST_TO_PICK_BY:
            return section.select("html")
        telling = {written for written, style in own_styles.items() if style in doubtful}
        suspects = [element for element, written in zip(styled, attributes, strict=True) if written in telling]
        by_key = ",".join(["[hidden]", *map(_selector_for, keys)])
        others = section.select(by_key)
        if not (others and suspects):
            return others or suspects
        picked = {*suspects, *others}
        return [element for element in section.select(f"{_STYLED},{by_key}") if element in picked]

    def _looks_of(self, element: Element) -> Looks:
        unknown = []
        outer: Node | None = element
        while isinstance(outer, Element) and outer not in self._looks:
            unknown.append(outer)
            outer = outer.parent
        looks = self._looks[outer] if isinstance(outer, Element) else (Look(),) * len(self._cascades)
        for inner in reversed(unknown):
            if inner.tag == "table" and not self._has_doctype:
                looks = tuple(map(look_of_old_table, looks, self._looks_of(self._body)))
            styles = [self._style(inner, cascade.declarations_for(inner)) for cascade in self._cascades]
            looks = self._looks[inner] = tuple(map(look_within, looks, styles))
        return looks

    def _style(self, element: Element, from_sheets: Declarations) -> Style:
        tag, attribute = element.tag, element.attr
        colour = background = None
        has_image = resets_size = False
        if tag == "font":
            colour = attribute("color")
            resets_size = bool(attribute("size"))
        elif tag == "a" and attribute("href") is not None:
            colour = self._link_colour
        elif tag in _TAKE_A_BACKGROUND:
            background = attribute("bgcolor")
            has_image = bool(attribute("background"))
            if tag == "body":
                colour = attribute("text")
        inline = attribute("style")
        is_marked_hidden = attribute("hidden") is not None
        return _cascaded(colour, background, has_image, resets_size, is_marked_hidden, from_sheets, inline)


def _own_style(written: tuple[str | None, str | None, str | None]) -> Style:
    """That of an element with these `color`, `bgcolor` and `style` attributes."""
    colour, background, inline = written
    return _cascaded(colour, background, False, False, False, (), inline)


def _may_hide(style: Style, backgrounds: set[Colour]) -> bool:
    if style.may_hide or (style.background and blends_in(BLACK, style.background)):  # Text is black unless it says.
        return True
    return style.colour is not None and any(blends_in(style.colour, background) for background in backgrounds)


def _selector_for(key: str) -> str:
    """Keys are in lower case, and must match in any."""
    if key.startswith("."):
        return f'[class~="{key[1:]}" i]'
    return f'[id="{key[1:]}" i]' if key.startswith("#") else key


@lru_cache(maxsize=4096)
def _cascaded(
    colour: str | None,
    background: str | None,
    has_image: bool,
    resets_size: bool,
    is_marked_hidden: bool,
    from_sheets: Declarations,
    inline: str | None,
) -> Style:
    """HTML's own attributes give way to style sheets, and those to the `style` attribute."""
    hints = []
    if colour:
        hints.append(Declaration("color", as_css(colour)))
    if background:
        hints.append(Declaration("background-color", as_css(background)))
    if has_image:
        hints.append(Declaration("background-image", "url()"))
    if resets_size:
        hints.append(Declaration("font-size", "medium"))
    if is_marked_hidden:
        hints.append(Declaration("display", "none"))
    return style_of((*hints, *from_sheets, *(read_declarations(inline[:MAX_STYLE_CHARS]) if inline else ())))
