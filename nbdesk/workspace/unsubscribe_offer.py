"""When an unsubscribe address is offered. A spammer's confirms that the mailbox is read, or leads to a trap."""

from collections.abc import Iterable

from nbdesk.mail.message import Message
from nbdesk.mail.mime.unsubscribe import usable_address
from nbdesk.workspace.catalog import Catalog


def offered_address(message: Message, class_names: Iterable[str | None], catalog: Catalog) -> str:
    """`class_names` are the message's label, verdict and predicted class. If any is spam, nothing is offered."""
    spam_names = {catalog.name_of(number) for number in catalog.spam_numbers}
    if message.may_be_forged or not spam_names.isdisjoint(class_names):
        return ""
    return usable_address(message.unsubscribe)
