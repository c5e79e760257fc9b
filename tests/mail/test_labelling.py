import pytest

from nbdesk.mail.labelling import Labelling


@pytest.mark.parametrize(
    ("labelling", "of_mail", "of_row"),
    [
        (Labelling(), None, "1"),
        (Labelling("none"), None, None),
        (Labelling("one", "spam"), "spam", "spam"),
        (Labelling("junk"), "ham", "1"),
        (Labelling("each"), "Inbox/Bills", "1"),
        (Labelling("each", folders={"Inbox/Bills": ""}), None, "1"),
        (Labelling("folders"), "Bills", "1"),
        (Labelling("gmail"), None, "1"),
        (Labelling("mapping", folders={"Inbox/Bills": "ham"}, values={"1": "spam"}), "ham", "spam"),
        (Labelling("mapping"), None, None),
    ],
)
def test_each_kind_labels_mail_and_rows(labelling, of_mail, of_row):
    assert labelling.class_of_folder("Inbox/Bills", None) == of_mail
    assert labelling.class_of_row("1") == of_row


@pytest.mark.parametrize(
    ("tags", "name"),
    [
        (("Opened", "Work/Invoices", "Inbox"), "Work/Invoices"),
        (("Work", "Spam"), "Spam"),
        (("Geöffnet", "Archiviert", "Kategorie Benachrichtigungen", "IMAP_$Forwarded"), None),
    ],
)
def test_gmail_gives_spam_or_the_users_own_label(tags, name):
    assert Labelling("gmail").class_of_tags(tags)[0] == name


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
    assert Labelling("mapping", tags=mapping).class_of_tags(tags)[0] == name
