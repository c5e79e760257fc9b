"""Signs, in its own headers, that a message is not from whom it says."""

from nbdesk.mail.message import Message
from nbdesk.workspace.explain.deceit import firms, parties
from nbdesk.workspace.explain.deceit.warning import ending, excerpt
from nbdesk.workspace.wording import quoted

_PASSED = ("pass", "bestguesspass")  # The second is Microsoft's, for a domain with no DMARC policy that would pass one.
_SPF_REFUSALS = ("fail", "softfail")
_SPF_SILENCES = ("none", "neutral", "permerror")


def failed_check(message: Message) -> str | None:
    """Forwarding breaks SPF and a list breaks DKIM, so either counts only where the other does not vouch for it."""
    spf, dkim, dmarc = message.authentication.spf, message.authentication.dkim, message.authentication.dmarc
    claimed = ending(parties.sender_domain(message)) or "its sender"
    if dmarc == "fail":
        return f"It may be forged: your mail server could not confirm that {claimed} sent it (DMARC failed)."
    if message.has_ambiguous_sender:
        return "It may be forged: its From line does not name one clear sender."
    if dmarc in _PASSED or "pass" in (spf, dkim):
        return None
    if spf in _SPF_REFUSALS:
        return "It may be forged: it came from a server that is not allowed to send for its domain (SPF failed)."
    if parties.is_from_a_list(message) and not spf:
        return None
    if dkim == "fail":
        return "It may be forged or altered: its sender’s signature does not match (DKIM failed)."
    if spf in _SPF_SILENCES:
        return f"Nothing confirms that {claimed} sent it: it passed neither of your mail server’s checks (SPF, DKIM)."
    return None


def diverted_replies(message: Message) -> str | None:
    sender = parties.sender_domain(message)
    replies = parties.addresses_in(message.headers.get("reply-to", ""))
    if not (sender and replies) or any(target == sender for _, target in replies):
        return None
    address, target = replies[0]
    if parties.is_from_a_list(message) or address in message.recipients.lower():
        return None  # A list sends replies to itself.
    if _is_reply_to_a_firm(message, sender, target):
        return None
    return f"A reply would go to {ending(address)}, not to the sender at {ending(sender)}."


def _is_reply_to_a_firm(message: Message, sender: str, target: str) -> bool:
    """A mailing service sends for a firm, which takes the replies. A firm may also have a second domain."""
    if parties.is_free_mail(target):
        return False
    is_confirmed = message.authentication.dmarc in _PASSED
    is_its_own = parties.look_related(sender, target) or _links_to(message, target)
    return parties.is_sent_in_bulk(message) or (is_confirmed and is_its_own)


def _links_to(message: Message, target: str) -> bool:
    return any(link.host == target or link.host.endswith(f".{target}") for link in message.links)


def borrowed_name(message: Message) -> str | None:
    """Mail programs show the name and hide the address, so a name that is another's passes for that other."""
    name, sender = message.sender_name, parties.sender_domain(message)
    if not sender:
        is_mail = "from" in message.headers  # and no row of a table
        if is_mail and parties.addresses_in(name):
            return f"The sender calls itself {quoted(excerpt(name))}, but that is only a name: it gives no address."
        return None
    if " via " in name or "list-post" in message.headers:  # A list sends under its members' names.
        return None
    if _names_another_firm(name, sender) or _names_another_domain(message, sender):
        return f"The sender calls itself {quoted(excerpt(name))}, but writes from {ending(sender)}."
    return None


def _names_another_firm(name: str, sender: str) -> bool:
    firm = firms.firm_named(name)
    is_anyones = parties.is_free_mail(sender) or parties.is_free_hosting(sender)
    return firm is not None and (is_anyones or not firms.may_own(firm, parties.brand(sender)))


def _names_another_domain(message: Message, sender: str) -> bool:
    name = message.sender_name
    if addresses := parties.addresses_in(name):
        return not any(parties.look_related(sender, named) for _, named in addresses)
    named = parties.bare_domain_in(name)
    if not named or parties.look_related(sender, named):
        return False
    if any(named == own for _, own in parties.addresses_in(message.recipients)):
        return True  # It poses as the reader's own provider or employer.
    # A site's newsletter may come from a mailing service, but it links to the site.
    return name.lower().removeprefix("www.").startswith(named) and not _links_to(message, named)
