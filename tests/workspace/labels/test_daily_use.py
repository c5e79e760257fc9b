"""Mailboxes in daily use, in the layouts of real mail programs, through the command line."""

import os
import shutil
import subprocess
import sys
import zipfile
from itertools import count
from unittest import mock

import pytest

from nbdesk import Labelling
from nbdesk.mail.compose import mbox_entry
from nbdesk.workspace.labels import renames
from tests.workspace.invented import deliver, ham, labels, spam, write_mbox
from tests.workspace.living import StoppingTask, content_of

READ = "Status: RO\n"
WAYS = ["junk", "each", "folders", "one by one"]

_seconds = count(1_750_000_000)


class Mboxes:
    """A folder of mbox files, each rewritten whole at every change, as mutt does."""

    def __init__(self, root, cli):
        self.root, self.cli = root, cli
        self.held = {
            "Inbox": {f"Meeting {number}": READ for number in range(20)},
            "Spam": {f"Prize {number}": "" for number in range(20)},
            "Trash": {"Meeting 99": READ},
        }
        for folder in self.held:
            self.write(folder)

    def start(self, way):
        if way == "one by one":
            imports = [("Inbox", "--label", "ham"), ("Spam", "--label", "spam"), ("Trash",)]
        else:
            imports = [("", "--labels-from", way)]
        for name, *options in imports:
            assert self.cli("import", self.root / name, *options).status == 0
        found = self.labels()
        self.good, self.junk = found["Meeting 0"], found["Prize 0"]
        return self

    def write(self, folder):
        write_mbox(self.root / folder, [content_of(subject, headers) for subject, headers in self.held[folder].items()])

    def put(self, subject, folder, headers=""):
        self.held.setdefault(folder, {})[subject] = headers
        self.write(folder)

    def take(self, subject, folder):
        headers = self.held[folder].pop(subject)
        self.write(folder)
        return headers

    def move(self, subject, old, new):
        self.put(subject, new, self.take(subject, old))

    def labels(self):
        return labels_after_update(self.cli)


def labels_after_update(cli):
    outcome = cli("update")
    assert outcome.status == 0, outcome.err
    rows = cli("list", "--json").lines
    found = {row["subject"]: row["label"] for row in rows}
    assert len(found) == len(rows)
    return found


@pytest.fixture
def mboxes(tmp_path, cli):
    return Mboxes(tmp_path / "Mail", cli)


@pytest.mark.parametrize("way", WAYS)
def test_phishing_that_is_opened_and_deleted_never_has_a_label(mboxes, way):
    mboxes.start(way)
    for headers in ("", READ):
        mboxes.put("Prize 50", "Inbox", headers)
        assert mboxes.labels()["Prize 50"] is None
    mboxes.move("Prize 50", "Inbox", "Trash")
    assert mboxes.labels()["Prize 50"] is None


@pytest.mark.parametrize("way", WAYS)
def test_junking_and_rescuing_teach(mboxes, way):
    mboxes.start(way)
    mboxes.move("Meeting 1", "Inbox", "Spam")
    mboxes.move("Prize 1", "Spam", "Inbox")
    found = mboxes.labels()
    assert (found["Meeting 1"], found["Prize 1"]) == (mboxes.junk, mboxes.good)


@pytest.mark.parametrize("way", WAYS)
def test_emptying_spam_into_the_trash_changes_no_label(mboxes, way):
    before = mboxes.start(way).labels()
    for subject in list(mboxes.held["Spam"]):
        mboxes.move(subject, "Spam", "Trash")
    assert mboxes.labels() == before


@pytest.mark.parametrize("way", ["junk", "each", "folders"])
def test_a_backup_of_a_mailbox_gives_no_label_whatever_becomes_of_the_originals(mboxes, way, cli):
    mboxes.start(way).put("Meeting 50", "Inbox", READ + "X-Status: A\n")
    mboxes.put("Prize 50", "Inbox", READ)
    assert mboxes.labels()["Meeting 50"] == mboxes.good
    cli("label", "receipts", "--query", 'subject:"Meeting 3"')
    before = mboxes.labels()
    mboxes.put("Prize 51", "Inbox")
    for folder in ("Inbox", "Spam"):
        shutil.copy(mboxes.root / folder, mboxes.root / f"{folder}.bak")
    mboxes.take("Prize 51", "Inbox")
    assert mboxes.labels() == before | {"Prize 51": None}

    for subject in ("Meeting 2", "Meeting 3", "Meeting 50", "Prize 50"):
        mboxes.take(subject, "Inbox")
    mboxes.take("Prize 2", "Spam")
    mboxes.move("Meeting 4", "Inbox", "Spam")
    assert mboxes.labels() == before | {"Meeting 4": mboxes.junk, "Meeting 50": None, "Prize 51": None}


@pytest.mark.parametrize("way", ["junk", "folders"])
def test_a_backup_between_the_halves_of_a_move_does_not_hide_it(mboxes, way):
    mboxes.start(way).put("Meeting 1", "Spam")
    mboxes.labels()
    shutil.copy(mboxes.root / "Inbox", mboxes.root / "Inbox.bak")
    mboxes.take("Meeting 1", "Inbox")
    assert mboxes.labels()["Meeting 1"] == mboxes.junk


def test_new_mail_has_no_status_header_in_a_mailbox_whose_read_mail_has_one(mboxes):
    mboxes.put("Prize 50", "Inbox")
    assert mboxes.start("junk").labels()["Prize 50"] is None


def test_the_headers_that_mutt_adds_change_nothing(mboxes):
    before = mboxes.start("junk").labels()
    mboxes.held["Spam"] = dict.fromkeys(mboxes.held["Spam"], "Status: O\nContent-Length: 70\nLines: 1\n")
    mboxes.write("Spam")
    assert mboxes.labels() == before


@pytest.mark.skipif(not shutil.which("procmail"), reason="needs procmail")
def test_what_procmail_files_by_a_verdict_teaches_nothing(mboxes, cli, tmp_path):
    before = mboxes.start("folders").labels()
    recipe = tmp_path / "procmailrc"
    recipe.write_text(
        f"SHELL=/bin/sh\nMAILDIR={mboxes.root}\nDEFAULT={mboxes.root}/Inbox\nPYTHONPATH={os.pathsep.join(sys.path)}\n"
        f":0 fw\n| {sys.executable} -m nbdesk --workspace {tmp_path}/workspace filter\n\n"
        ":0:\n* ^X-Nbdesk-Verdict: spam$\njunk\n"
    )
    for raw in (spam(50), ham(50)):
        subprocess.run(["procmail", "-m", recipe], input=mbox_entry(raw), check=True)
    assert b"Prize 50" in (mboxes.root / "junk").read_bytes()
    assert mboxes.labels() == before | {"Prize 50": None, "Meeting 50": None}
    assert "junk" not in cli("classes").out


@pytest.mark.parametrize(
    ("inbox", "junk"),
    [(".", ".Junk"), ("INBOX", "INBOX.Junk"), (".", ".INBOX.Spam"), ("INBOX", "Courrier ind&AOk-sirable")],
)
def test_the_inbox_and_the_junk_folder_are_known_in_each_layout_of_maildirs(cli, tmp_path, inbox, junk):
    inbox, junk = tmp_path / "Maildir" / inbox, tmp_path / "Maildir" / junk
    deliver(inbox, "cur/1700000001.a!2,S", ham(1))
    deliver(inbox, "new/1700000002.a", spam(2))
    rescued = deliver(junk, "cur/1700000003.a!2,", ham(3))
    cli("import", tmp_path / "Maildir", "--labels-from", "junk")
    assert labels_after_update(cli) == {"Meeting 1": "ham", "Prize 2": None, "Meeting 3": "spam"}
    rescued.rename(inbox / "cur" / rescued.name)
    deliver(inbox, "cur/1700000004.a!2,S", spam(4))
    assert labels_after_update(cli) == {"Meeting 1": "ham", "Prize 2": None, "Meeting 3": "ham", "Prize 4": None}


def test_all_mail_in_apple_mails_store_is_an_inbox(cli, tmp_path):
    def store(folder, number, raw, flags):
        path = tmp_path / "V10" / "[Gmail].mbox" / f"{folder}.mbox" / "Data" / "Messages" / f"{number}.emlx"
        path.parent.mkdir(parents=True, exist_ok=True)
        plist = f'<?xml version="1.0"?>\n<!DOCTYPE plist><plist><key>flags</key><integer>{flags}</integer></plist>'
        path.write_bytes(b"%d\n%b%b" % (len(raw), raw, plist.encode()))
        return path

    store("All Mail", 1, ham(1), flags=1)
    store("All Mail", 2, spam(2), flags=0)
    rescued = store("Spam", 3, ham(3), flags=0)
    cli("import", tmp_path / "V10", "--labels-from", "junk")
    store("All Mail", 4, spam(4), flags=1)
    store("All Mail", 5, ham(3), flags=1)
    rescued.unlink()
    assert labels_after_update(cli) == {"Meeting 1": "ham", "Prize 2": None, "Meeting 3": "ham", "Prize 4": None}


def test_all_mail_that_is_fetched_after_the_inbox_is_no_half_of_a_move(mailbox):
    mailbox.create("All Mail")
    mailbox.start()
    for folder in ("INBOX", "All Mail"):
        mailbox.deliver("Prize 50", folder)
        assert mailbox.label("Prize 50") is None
    mailbox.delete("Prize 50", "INBOX")
    assert mailbox.label("Prize 50") is None


@pytest.mark.parametrize("second", ["takeout.zip", "takeout-2.zip"])
def test_a_second_takeout_brings_what_was_junked_and_rescued_since(cli, tmp_path, second):
    def take_out(name, tags):
        entries = [mbox_entry(content_of(subject, f"X-Gmail-Labels: {its}\n")) for subject, its in tags.items()]
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            archive.writestr("Takeout/Mail/All mail Including Spam and Trash.mbox", b"".join(entries))
        assert cli("import", tmp_path / name, "--labels-from", "junk").status == 0

    first = {"Prize 1": "Inbox,Opened", "Meeting 2": "Spam", "Meeting 3": "Inbox,Opened", "Prize 4": "Spam"}
    take_out("takeout.zip", first)
    cli("label", "receipts", "--query", 'subject:"Meeting 3"')
    changes = {"Prize 1": "Spam,Opened", "Meeting 2": "Inbox,Opened", "Prize 4": "Trash", "Prize 5": "Inbox,Unread"}
    take_out(second, first | changes)
    expected = {"Prize 1": "spam", "Meeting 2": "ham", "Meeting 3": "receipts", "Prize 4": "spam", "Prize 5": None}
    assert labels_after_update(cli) == expected


@pytest.mark.parametrize(("look", "step"), [("update", 1), ("import", 25)])
def test_a_delivery_that_is_seen_at_any_byte_leaves_one_message_and_harms_no_other(trained, mail, look, step):
    path = mail / "spam.mbox"
    trained.label(40, "ham")
    before = trained.state()
    entry = mbox_entry(spam(50, "X-Nbdesk-Verdict: spam\n", length=2))
    for start in range(0, len(entry), step):
        with path.open("ab") as file:
            file.write(entry[start : start + step])
        os.utime(path, (now := next(_seconds), now))
        assert not (trained.update() if look == "update" else trained.import_mail(mail)).problems
    after = trained.state()
    assert after.ids[:-1].tolist() == before.ids.tolist()
    assert after.labels[after.ids].tolist() == [*before.labels[before.ids], -1]
    assert after.ledger.labelled_at[40] == before.ledger.labelled_at[40]


def test_a_junk_folder_that_appears_in_a_mailbox_of_good_mail_is_spam(cli, tmp_path):
    path = deliver(tmp_path / "Maildir", "cur/1700000001.a!2,S", spam(1))
    cli("import", tmp_path / "Maildir", "--label", "ham")
    deliver(tmp_path / "Maildir" / ".Junk", f"cur/{path.name}", spam(1))
    path.unlink()
    assert labels_after_update(cli) == {"Prize 1": "spam"}


def test_a_renamed_folder_changes_no_label_though_the_look_at_it_is_cancelled(mailbox, monkeypatch):
    mailbox.start(Labelling("each")).teach("Meeting 15", "receipts")
    before = labels(mailbox.workspace)
    (mailbox.root / "Work").rename(mailbox.root / "Office")
    monkeypatch.setattr("nbdesk.workspace.parsing.parallel.MOST_ROWS", 2)
    monkeypatch.setattr("nbdesk.mail.sources.file_changes.RECORDS_BETWEEN_REPORTS", 1)
    assert mailbox.workspace.update(StoppingTask(reports=3)).cancelled
    mailbox.workspace.update()
    assert labels(mailbox.workspace) == before


def test_a_rename_is_still_known_after_a_crash_just_before_it_was_followed(mailbox, days_pass):
    before = labels(mailbox.start(Labelling("each")).workspace)
    (mailbox.root / "Work").rename(mailbox.root / "Office")
    with mock.patch.object(renames, "follow_renames", side_effect=MemoryError), pytest.raises(MemoryError):
        mailbox.workspace.update()
    days_pass(5)
    mailbox.workspace.update()
    assert labels(mailbox.workspace) == before


def test_a_move_counts_into_a_folder_from_which_a_copy_was_once_deleted(mailbox, days_pass):
    mailbox.start().deliver("Meeting 1", "Junk")
    assert mailbox.label("Meeting 1") == ("ham", "folder")
    mailbox.delete("Meeting 1", "Junk")
    assert mailbox.label("Meeting 1") == ("ham", "folder")
    days_pass(3)
    mailbox.move("Meeting 1", "Junk")
    assert mailbox.label("Meeting 1") == ("spam", "moved")


def test_a_folder_may_be_renamed_in_two_steps(mailbox):
    mailbox.start(Labelling("each")).teach("Meeting 15", "receipts")
    before = labels(mailbox.workspace)
    shutil.copytree(mailbox.root / "Work", mailbox.root / "Office")
    mailbox.workspace.update()
    shutil.rmtree(mailbox.root / "Work")
    mailbox.workspace.update()
    assert labels(mailbox.workspace) == before
