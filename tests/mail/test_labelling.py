import pytest

from nbdesk.mail.labelling import Labelling, is_spam_name
from nbdesk.mail.message import Message
from nbdesk.mail.record import Filing, Record

MAIL = Record(b"", "Inbox/Bills")
ROW = Record(Message(), label="1", cells=("1", "text"))


def tagged(*tags, is_read=None):
    return Filing(b"", tags, is_read)


@pytest.mark.parametrize(
    ("labelling", "of_mail", "of_row"),
    [
        (Labelling(), None, "1"),
        (Labelling("none"), None, None),
        (Labelling("one", "spam"), "spam", "spam"),
        (Labelling("folders"), "Bills", "1"),
        (Labelling("gmail"), None, "1"),
        (Labelling("mapping", folders={"Inbox/Bills": "ham"}, values={"1": "spam"}), "ham", "spam"),
        (Labelling("mapping"), None, None),
    ],
)
def test_each_kind_labels_mail_and_rows(labelling, of_mail, of_row):
    assert labelling.label(MAIL, tagged()) == (of_mail, True)
    assert labelling.label(ROW, tagged()) == (of_row, True)


@pytest.mark.parametrize(
    ("tags", "name"),
    [
        (("Opened", "Work/Invoices", "Inbox"), "Work/Invoices"),
        (("Work", "Spam"), "Spam"),
        (("Geöffnet", "Archiviert", "Kategorie Benachrichtigungen", "IMAP_$Forwarded"), None),
    ],
)
def test_gmail_gives_spam_or_the_users_own_label(tags, name):
    assert Labelling("gmail").label(MAIL, tagged(*tags))[0] == name


@pytest.mark.parametrize(
    ("tags", "name"),
    [
        (("Inbox", "Work", "Trash", "Spam"), "spam"),
        (("Inbox", "Work", "Sent"), None),
        (("Inbox", "Category Updates", "Work"), "work"),
        (("Inbox", "Category Updates"), "updates"),
        (("Unmapped", "Inbox"), "ham"),
    ],
)
def test_mapped_tags_have_an_order_of_rank(tags, name):
    mapping = {"Inbox": "ham", "Spam": "spam", "Work": "work", "Category Updates": "updates"}
    assert Labelling("mapping", tags=mapping).label(MAIL, tagged(*tags))[0] == name


@pytest.mark.parametrize(("is_read", "is_firm"), [(True, True), (None, True), (False, False)])
def test_only_mail_known_to_be_unread_is_left_to_be_sorted(is_read, is_firm):
    labelling = Labelling("mapping", folders={MAIL.folder: "ham"}, read_only=frozenset([MAIL.folder]))
    assert labelling.label(MAIL, tagged(is_read=is_read)) == ("ham", is_firm)


def test_spam_is_known_by_its_usual_names():
    assert all(map(is_spam_name, ["SPAM", "Junk E-mail", "Bulk Mail", "Courrier indésirable", "迷惑メール"]))
    assert not any(map(is_spam_name, ["not spam", "ham", "Junkyard", ""]))
