"""A stranger whose name or domain passes for that of someone from whom the user has good mail."""

from nbdesk.mail.message import Message
from nbdesk.text.disguises import skeleton
from nbdesk.workspace.explain.deceit import parties
from nbdesk.workspace.explain.deceit.contacts import Contact, contacts_of
from nbdesk.workspace.explain.deceit.firms import telling_words
from nbdesk.workspace.explain.deceit.warning import ending, excerpt
from nbdesk.workspace.explain.sender_history import SenderHistory
from nbdesk.workspace.state import State
from nbdesk.workspace.wording import quoted

FEWEST_LETTERS_MISSPELT = 6  # Shorter names often differ by one letter, and by chance.


def imitated_contact(message: Message, history: SenderHistory, state: State) -> str | None:
    sender = parties.sender_domain(message)
    if not sender or history.from_sender.good:
        return None
    contacts = contacts_of(state)
    if not history.from_domain.good and (known := _imitated_domain(message, contacts)):
        _, _, host = message.sender_address.rpartition("@")
        return f"It comes from {ending(host)}, which only looks like {known.domain}, where you have good mail from."
    # Lists and services such as bug trackers send under their members' names.
    is_relayed = parties.is_from_a_list(message) or (history.from_domain.good and not parties.is_free_mail(sender))
    if not is_relayed and (known := _imitated_name(message, contacts)):
        return (
            f"It uses the name {quoted(excerpt(message.sender_name))}, but comes from {ending(message.sender_address)}."
            f" Your good mail from {excerpt(known.name)} comes from {ending(known.address)}."
        )
    return None


def _imitated_domain(message: Message, contacts: list[Contact]) -> Contact | None:
    """The same name under another ending, such as example.de beside example.com, is usually the same firm."""
    _, _, host = message.sender_address.rpartition("@")
    brand = parties.brand(parties.sender_domain(message))
    look = skeleton(brand)
    for contact in contacts:
        if brand == parties.brand(contact.domain):
            continue
        is_prefixed = f".{contact.domain}." in f".{host}"  # bank.example.other.example
        is_padded = contact.is_firm and contact.brand_skeleton in look.split("-")  # bank-login.example
        if look == contact.brand_skeleton or is_prefixed or is_padded or _is_misspelling(look, contact.brand_skeleton):
            return contact
    return None


def _is_misspelling(word: str, original: str) -> bool:
    """By one letter added, dropped or changed, or by two that have changed places."""
    if len(original) < FEWEST_LETTERS_MISSPELT or abs(len(word) - len(original)) > 1:
        return False
    shared = 0
    while shared < len(word) and word[shared : shared + 1] == original[shared : shared + 1]:
        shared += 1
    ours, theirs = word[shared:], original[shared:]
    is_swapped = ours[:2] == theirs[:2][::-1] and ours[2:] == theirs[2:]
    return is_swapped or ours[1:] == theirs[1:] or ours[1:] == theirs or ours == theirs[1:]


def _imitated_name(message: Message, contacts: list[Contact]) -> Contact | None:
    """A firm's name is one word, with any job added. A person's takes two words to tell."""
    sender, words = parties.sender_domain(message), telling_words(message.sender_name)
    for contact in contacts:
        is_telling = len(words) > 1 or contact.is_firm
        is_namesake = is_telling and "".join(words) == "".join(contact.name_words)
        if is_namesake and (parties.is_free_mail(sender) or not parties.look_related(sender, contact.domain)):
            return contact
    return None
