from nbdesk.mail.sources.installed import find_stores
from tests.mail.making import write


def test_stores_are_found_where_mail_programs_keep_them(tmp_path):
    contents = {
        ".thunderbird/profiles.ini": f"[Profile0]\r\nPath={tmp_path / 'moved'}\r\n",
        "moved/Mail/Local Folders/Inbox": "",
        "AppData/Roaming/Thunderbird/Profiles/x.default/ImapMail/imap.example.com/INBOX": "",
        ".var/app/net.thunderbird.Thunderbird/.thunderbird/y.default/Mail/pop.example.com/Inbox": "",
        "Library/Mail/V9/a": "",
        "Library/Mail/V10/a": "",
        "Mail/work/INBOX/cur/a": "",
        ".mail/notes": "",
    }
    assert [(store.name, store.path.name) for store in find_stores(write(tmp_path, contents))] == [
        ("Thunderbird: Local Folders", "Local Folders"),
        ("Thunderbird: pop.example.com", "pop.example.com"),
        ("Thunderbird: imap.example.com", "imap.example.com"),
        ("Apple Mail", "V10"),
        ("Maildir: ~/Mail", "Mail"),
    ]
