"""The attributes by which an element styles itself."""

from msgspec import Struct
from turbohtml import Element

from nbdesk.mail.html.colours import as_css
from nbdesk.mail.html.styles import MAX_STYLE_CHARS, Declaration, Declarations, Style, read_declarations, style_of

_TAKE_A_BACKGROUND = frozenset(["body", "table", "tbody", "thead", "tfoot", "tr", "td", "th", "marquee"])


class Attributes(Struct, frozen=True, gc=False):
    style: str | None
    is_hidden: bool
    colour: str | None = None
    background: str | None = None
    has_background_image: bool = False
    has_size: bool = False  # Each size of a <font> can be read.


def attributes_of(element: Element, link_colour: str) -> Attributes:
    """Only those that its tag heeds."""
    tag, style, is_hidden = element.tag, element.attr("style"), element.attr("hidden") is not None
    if tag in _TAKE_A_BACKGROUND:
        colour = element.attr("text") if tag == "body" else None
        return Attributes(style, is_hidden, colour, element.attr("bgcolor"), bool(element.attr("background")))
    if tag == "font":
        return Attributes(style, is_hidden, element.attr("color"), has_size=bool(element.attr("size")))
    if tag == "a" and element.attr("href") is not None:
        return Attributes(style, is_hidden, link_colour)
    return Attributes(style, is_hidden)


def style_with(attributes: Attributes, from_sheets: Declarations) -> Style:
    """HTML's own attributes give way to style sheets, and those to the `style` attribute."""
    declarations = []
    if attributes.colour:
        declarations.append(Declaration("color", as_css(attributes.colour)))
    if attributes.background:
        declarations.append(Declaration("background-color", as_css(attributes.background)))
    if attributes.has_background_image:
        declarations.append(Declaration("background-image", "url()"))
    if attributes.has_size:
        declarations.append(Declaration("font-size", "medium"))
    if attributes.is_hidden:
        declarations.append(Declaration("display", "none"))
    declarations += from_sheets
    if attributes.style:
        declarations += read_declarations(attributes.style[:MAX_STYLE_CHARS])
    return style_of(tuple(declarations))
