"""Every check for deceit, in the order in which their warnings are shown."""

from nbdesk.mail.message import Message
from nbdesk.workspace.explain.deceit import attachments, concealment, false_links, false_sender, imitation, lures
from nbdesk.workspace.explain.deceit.warning import DeceitWarning, Kind
from nbdesk.workspace.explain.sender_history import SenderHistory
from nbdesk.workspace.state import State


def warnings_about(message: Message, history: SenderHistory, state: State) -> list[DeceitWarning]:
    """Each check gives one sentence at most."""
    found: list[tuple[Kind, str | None]] = [
        ("attachment", attachments.dangerous_attachment(message)),
        ("authentication", false_sender.failed_check(message)),
        ("imitation", imitation.imitated_contact(message, history, state) or false_sender.borrowed_name(message)),
        ("link", false_links.misleading_link(message) or lures.lure(message)),
        ("link", false_links.nameless_link(message)),
        ("reply_to", false_sender.diverted_replies(message)),
        ("disguised_letters", concealment.disguised_letters(message)),
        ("hidden_text", concealment.much_hidden_text(message)),
    ]
    return [DeceitWarning(kind, text) for kind, text in found if text]
