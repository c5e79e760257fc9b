"""Links that do not lead where they seem to."""

import re
from collections import defaultdict
from ipaddress import ip_address
from urllib.parse import unquote

from nbdesk.mail.message import Link, Message
from nbdesk.text.domains import domain
from nbdesk.workspace.explain.deceit import parties
from nbdesk.workspace.explain.deceit.warning import ending, excerpt
from nbdesk.workspace.wording import quoted

FEWEST_TRACKED_LINKS = 4  # different ones, through one domain

_NUMERIC_HOST = re.compile(r"\d{8,10}|0x[\da-f]{8}|(?:(?:0x[\da-f]++|\d++)\.){3}(?:0x[\da-f]++|\d++)")
_FALSE_HOST = re.compile(r"https?://((?:[\w-]++\.)++[a-z]{2,24})[^/\\?#@]*+@", re.IGNORECASE)
# The host names under which mailing services count clicks, such as click.example.com and url123.example.com.
_COUNTING_HOST = re.compile(r"(?:click\w*|clk|ct|links?|ablink|trk|track\w*|url\d+|redir\w*|r\d*)\.[^.]+\.")


def misleading_link(message: Message) -> str | None:
    """A link whose text names one domain, and that leads to another."""
    targets = defaultdict(set)
    for link in message.links:
        targets[domain(link.host)].add(link.target or link.text)
    for link in message.links:
        named, real = _domain_named(link.text), domain(link.host)
        is_elsewhere = named and real and named != real
        if is_elsewhere and not _counts_clicks(message, link, named, len(targets[real])):
            return f"The link {quoted(excerpt(link.text))} really leads to {ending(real)}."
        false_host = _FALSE_HOST.match(link.target)
        if false_host and domain(false_host[1]) != real:
            return f"A link starts like {ending(false_host[1])}, but really leads to {ending(real)}."
    return None


def _domain_named(text: str) -> str:
    """A headline may mention a domain, so a bare one counts only as the whole text."""
    is_one_word = len(text.split()) == 1 and "@" not in text
    return parties.web_domain_in(text) or (parties.bare_domain_in(text) if is_one_word else "")


def _counts_clicks(message: Message, link: Link, named: str, links_to_it: int) -> bool:
    """Whether the link seems to be a newsletter's click tracker, which passes the reader on to the domain named."""
    if message.may_be_forged:
        return False
    sender = parties.sender_domain(message)
    if named == sender and message.authentication.dmarc == "pass":
        return True  # The sender is who it says, and names only itself.
    if re.search(rf"(?:https?:/+|=)(?:[\w-]+\.)*{re.escape(named)}", unquote(link.target).partition(link.host)[2]):
        return True
    if links_to_it >= FEWEST_TRACKED_LINKS:
        return True
    is_mailing = parties.is_sent_in_bulk(message) or parties.is_from_a_list(message)
    _, _, unsubscribe_host = message.unsubscribe.partition("//")
    is_mailers = domain(link.host) in (sender, domain(unsubscribe_host.partition("/")[0]))
    return is_mailing and (is_mailers or bool(_COUNTING_HOST.match(link.host)))


def nameless_link(message: Message) -> str | None:
    """People who discuss machines write out their addresses, so only a link that hides one behind its text counts."""
    for link in message.links:
        if link.host not in link.text and _is_public_number(link.host):
            return f"A link leads to a bare number, {ending(link.host)}, and not to a site with a name."
    return None


def _is_public_number(host: str) -> bool:
    try:
        return not ip_address(host.strip("[]")).is_private
    except ValueError:
        return bool(_NUMERIC_HOST.fullmatch(host))  # Browsers also take an address as one number, or in hexadecimal.
