"""Links that do not lead where they seem to."""

import re
from collections import defaultdict
from ipaddress import ip_address, ip_network
from urllib.parse import unquote

from nbdesk.mail.message import Link, Message
from nbdesk.text.domains import domain
from nbdesk.workspace.explain.deceit import parties
from nbdesk.workspace.explain.deceit.warning import ending, excerpt
from nbdesk.workspace.wording import quoted

FEWEST_TRACKED_LINKS = 4  # different ones, through one domain
CHARACTERS_SEARCHED = 20_000

# Those of homes and offices (RFC 1918 and RFC 4193).
_OWN_NETWORKS = [ip_network(network) for network in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7")]
_WRITTEN_NUMBER = re.compile(r"https?://(?:[^\s/@]{1,100}+@)?(\d{1,3}(?:\.\d{1,3}){3})(?![\w-]|\.\w)")
_NUMERIC_HOST = re.compile(r"\d{8,10}|0x[\da-f]{8}|(?:(?:0x[\da-f]++|\d++)\.){3}(?:0x[\da-f]++|\d++)")
_AS_SUBDOMAIN = re.compile(r"((?:[\w-]+\.)+(?:com|net|org|gov|example))\.")
_AS_USER_NAME = re.compile(r"https?://((?:[\w-]++\.)++[a-z]{2,24})[^/\\?#@]*+@", re.IGNORECASE)
# The host names under which mailing services count clicks, such as click.example.com and url123.example.com.
_COUNTING_HOST = re.compile(r"(?:click\w*|clk|ct|links?|ablink|trk|track\w*|url\d+|redir\w*|r\d*)\.[^.]+\.")


def misleading_link(message: Message) -> str | None:
    """A link whose text names one domain, and that leads to another."""
    tracked, sender = _tracking_domains(message), parties.sender_domain(message)
    for link in message.links:
        named, real = _domain_named(link.text), domain(link.host)
        is_elsewhere = named and real and named != real
        if is_elsewhere and not _counts_clicks(message, link, named, tracked):
            return f"The link {quoted(excerpt(link.text))} really leads to {ending(real)}."
        if seeming := _false_start(link, real):
            return f"A link starts like {ending(seeming)}, but really leads to {ending(real)}."
        if _has_sender_as_folder(link, sender) and not _counts_clicks(message, link, sender, tracked):
            return f"A link has {ending(sender)} in its address, but really leads to {ending(real)}."
    return None


def _has_sender_as_folder(link: Link, sender: str) -> bool:
    """As in other.example/www.bank.example/login, where a copy of the bank's site has been put."""
    if not (sender and link.host) or parties.look_related(sender, domain(link.host)):
        return False
    folders = link.target.lower().partition(link.host)[2].partition("?")[0].split("/")[:-1]
    return any(f".{folder}".endswith(f".{sender}") for folder in folders)


def _false_start(link: Link, real: str) -> str | None:
    """The bank.com of bank.com@other.example, and of bank.com.other.example."""
    found = _AS_USER_NAME.match(link.target) or _AS_SUBDOMAIN.match(link.host.removesuffix(real))
    return found[1] if found and domain(found[1]) != real else None


def _domain_named(text: str) -> str:
    """A headline may mention a domain, so a bare one counts only as the whole text."""
    is_one_word = len(text.split()) == 1 and "@" not in text
    return parties.web_domain_in(text) or (parties.bare_domain_in(text) if is_one_word else "")


def _tracking_domains(message: Message) -> set[str]:
    """A click tracker takes all of a newsletter's links through one domain."""
    targets = defaultdict(set)
    for link in message.links:
        targets[domain(link.host)].add(link.target or link.text)
    return {name for name, found in targets.items() if len(found) >= FEWEST_TRACKED_LINKS}


def may_pass_on_to(named: str, link: Link, message: Message) -> bool:
    """Whether one link may be a click tracker that ends at this domain."""
    return _counts_clicks(message, link, named, _tracking_domains(message))


def _counts_clicks(message: Message, link: Link, named: str, tracked: set[str]) -> bool:
    """Whether the link seems to be a newsletter's click tracker, which passes the reader on to the domain named."""
    if message.may_be_forged:
        return False
    sender = parties.sender_domain(message)
    if named == sender and message.authentication.dmarc == "pass":
        return True  # The sender is who it says, and names only itself.
    if re.search(rf"(?:https?:/+|=)(?:[\w-]+\.)*{re.escape(named)}", unquote(link.target).partition(link.host)[2]):
        return True
    if domain(link.host) in tracked:
        return True
    is_mailing = parties.is_sent_in_bulk(message) or parties.is_from_a_list(message)
    _, _, unsubscribe_host = message.unsubscribe.partition("//")
    is_mailers = domain(link.host) in (sender, domain(unsubscribe_host.partition("/")[0]))
    return is_mailing and (is_mailers or bool(_COUNTING_HOST.match(link.host)))


def nameless_link(message: Message) -> str | None:
    """People on lists discuss machines, so there an address that is written out in the text does not count."""
    hosts = [link.host for link in message.links]
    if not parties.is_from_a_list(message):
        hosts += _WRITTEN_NUMBER.findall(message.text[:CHARACTERS_SEARCHED])
    for host in dict.fromkeys(hosts):
        if _is_outside_number(host):
            return f"A link leads to a bare number, {ending(host)}, and not to a site with a name."
    return None


def _is_outside_number(host: str) -> bool:
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return bool(_NUMERIC_HOST.fullmatch(host))  # Browsers also take an address as one number, or in hexadecimal.
    return not (address.is_loopback or address.is_link_local or any(address in network for network in _OWN_NETWORKS))
