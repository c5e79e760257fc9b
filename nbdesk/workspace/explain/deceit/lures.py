"""A request to sign in or to give account details, from a place or to a place where no firm would ask for them."""

import re

from nbdesk.mail.links import destination
from nbdesk.mail.message import Link, Message
from nbdesk.text.domains import domain
from nbdesk.workspace.explain.deceit import parties
from nbdesk.workspace.explain.deceit.false_links import may_pass_on_to
from nbdesk.workspace.explain.deceit.warning import ending, excerpt
from nbdesk.workspace.wording import quoted

CHARACTERS_SEARCHED = 20_000
MOST_CHARACTERS_TO_LINK = 300  # A link further from the request is about something else.

_REQUEST = re.compile(
    r"\b(?:(?:re-?)?(?:verify|confirm|validate|activate)|update|restore|unlock|reset|change"
    r"|(?:log|sign) ?(?:in|on) ?to)"
    r"\s+your\s+(?:[\w-]+\s+){0,2}?(?:account|password|identity|billing|payment|card|mailbox|wallet)\b",
    re.IGNORECASE,
)
_WRITTEN_LINK = re.compile(r"https?://[^\s<>\"]+")


def lure(message: Message) -> str | None:
    """Honest firms ask such things too, so the request alone is no warning. People on lists only talk about them."""
    request = _REQUEST.search(message.text[:CHARACTERS_SEARCHED])
    sender = parties.sender_domain(message)
    if not (request and sender) or "list-post" in message.headers:
        return None
    asks = f"It asks you to {quoted(excerpt(request[0]))}"
    if parties.is_free_hosting(sender):
        return f"{asks}, but comes from {ending(sender)}, an address that anyone can set up."
    link = _link_beside(request, message)
    if link and _leads_astray(link, message):
        return f"{asks}, but its link leads to {ending(domain(link.host))}, not to the sender at {ending(sender)}."
    return None


def _link_beside(request: re.Match[str], message: Message) -> Link | None:
    """The link that holds the request, or else the next one."""
    start, end = request.start(), request.end() + MOST_CHARACTERS_TO_LINK
    for link in message.links:
        if link.host and link.end > start and link.start < end:
            return link
    if written := _WRITTEN_LINK.search(message.text, start, end):
        host, target = destination(written[0])
        return Link(host, written[0], target) if host else None
    return None


def _leads_astray(link: Link, message: Message) -> bool:
    sender, target = parties.sender_domain(message), domain(link.host)
    if parties.is_free_hosting(target):
        return True
    if parties.look_related(sender, target):
        return False
    return not may_pass_on_to(sender, link, message)
