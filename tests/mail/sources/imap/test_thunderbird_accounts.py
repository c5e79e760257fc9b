import json

from nbdesk.mail.sources.account import Account
from nbdesk.mail.sources.imap.thunderbird_accounts import ThunderbirdAccount, find_accounts


def make_profile(home, servers, listed):
    profile = home / ".thunderbird" / "abc.default"
    (profile / "ImapMail" / "one").mkdir(parents=True)
    (profile / "ImapMail" / "one" / "INBOX.msf").touch()
    preferences = {"mail.accountmanager.accounts": ",".join(f"account{number}" for number in listed)}
    for number, server in enumerate(servers, 1):
        preferences[f"mail.account.account{number}.server"] = f"server{number}"
        preferences[f"mail.account.account{number}.identities"] = f"id{number},id99"
        preferences[f"mail.identity.id{number}.useremail"] = f"{number}@example.test"
        preferences |= {f"mail.server.server{number}.{name}": value for name, value in server.items()}
    lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items()]
    (profile / "prefs.js").write_text("// Mozilla User Preferences\n" + "".join(lines))
    return profile


def test_imap_accounts_come_with_the_directory_that_holds_the_same_mail(tmp_path):
    directories = {"directory": "/stale", "directory-rel": "[ProfD]ImapMail/one"}
    servers = [
        {"type": "imap", "hostname": "one.test", "userName": "CORP\\jörg", "socketType": 3} | directories,
        {"type": "imap", "hostname": "old.test", "realhostname": "two.test", "userName": "b", "port": 1143},
    ]
    profile = make_profile(tmp_path, servers, listed=[1, 2])
    assert find_accounts(tmp_path) == [
        ThunderbirdAccount(Account("1@example.test", "one.test", 993, "CORP\\jörg"), profile / "ImapMail" / "one"),
        ThunderbirdAccount(Account("2@example.test", "two.test", 1143, "b", starttls=True), None),
    ]


def test_pop_removed_and_damaged_accounts_are_left_out(tmp_path):
    servers = [
        {"type": "pop3", "hostname": "pop.test"},
        {"type": "imap", "hostname": "removed.test"},
        {"type": "imap", "hostname": "damaged.test", "port": "many"},
        {"type": "imap"},
    ]
    profile = make_profile(tmp_path, servers, listed=[1, 3, 4, 5])
    assert find_accounts(tmp_path) == []
    (profile / "prefs.js").unlink()
    assert find_accounts(tmp_path) == []
