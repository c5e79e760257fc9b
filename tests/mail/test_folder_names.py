import pytest

from nbdesk.mail.folder_names import is_spam_name, use_of_folder


def test_spam_is_known_by_its_usual_names():
    assert all(map(is_spam_name, ["SPAM", "Junk E-mail", "Bulk Mail", "Courrier indésirable", "迷惑メール"]))
    assert not any(map(is_spam_name, ["not spam", "ham", "Junkyard", ""]))


@pytest.mark.parametrize(
    ("use", "paths"),
    [
        ("spam", ["INBOX.Junk", "[Gmail]/Spam", "Søppelpost", "Nevyžádaná pošta", "Junk-E-Mail", "Junk/Old"]),
        ("trash", ["INBOX.Trash", "Gelöschte Objekte", "Itens Excluídos", "Cestino", "Koš", "Trash/Work"]),
        ("inbox", ["INBOX", "Innboks", "Doručená pošta"]),
        ("all", ["[Gmail]/All Mail", "[Google Mail].Alle Nachrichten", "Tutti i messaggi"]),
        ("archive", ["Archives/2023"]),
        ("aside", ["Sent 2019", "Inbox.bak"]),
        (None, ["Inbox/Bills", "INBOX.Bills", "Archives/Taxes", "Important"]),
    ],
)
def test_special_folders_are_known_by_their_paths(use, paths):
    assert {path: use_of_folder(path) for path in paths} == dict.fromkeys(paths, use)
