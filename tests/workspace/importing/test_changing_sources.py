"""Sources that are edited, half written, renamed or gone."""

import pytest

from nbdesk import Labelling, NbdeskError
from nbdesk.mail.compose import mbox_entry
from tests.workspace.invented import WORKED_EXAMPLE, ham, labels, read_table, spam, write_mbox, write_table
from tests.workspace.living import content_of


def exported_rows(workspace, tmp_path):
    workspace.export(tmp_path / "out.csv", "csv", overwrite=True)
    return [(row["nbdesk_label"], row["text"]) for row in read_table(tmp_path / "out.csv")]


def test_an_edited_table_is_followed_and_the_users_labels_stay(workspace, tmp_path):
    table = write_table(tmp_path / "t.csv", WORKED_EXAMPLE)
    workspace.import_mail(table)
    workspace.label(3, "work")
    before = exported_rows(workspace, tmp_path)
    edited = [("spam", WORKED_EXAMPLE[2][1]), ("ham", "a row that is new"), ("ham", WORKED_EXAMPLE[0][1])]
    after = [("work", WORKED_EXAMPLE[2][1]), *edited[1:]]
    write_table(table, edited)
    for _ in range(2):
        workspace.import_mail(table)
        assert exported_rows(workspace, tmp_path) == after
        assert len(workspace.state().examples.ids) == 3
        workspace.undo()
        assert sorted(exported_rows(workspace, tmp_path)) == sorted(before)


def test_a_row_that_comes_back_has_the_users_label_and_an_emptied_cell_clears_one(workspace, tmp_path):
    table = write_table(tmp_path / "t.csv", WORKED_EXAMPLE)
    workspace.import_mail(table)
    workspace.label(1, "work")
    workspace.import_mail(write_table(table, WORKED_EXAMPLE[1:]))
    workspace.import_mail(write_table(table, [*WORKED_EXAMPLE[:3], ("", WORKED_EXAMPLE[3][1])]))
    assert list(labels(workspace).values()) == ["work", "spam", "ham", None]


def test_a_row_that_another_table_holds_stays_and_is_exported_once(workspace, tmp_path):
    tables = [write_table(tmp_path / name, WORKED_EXAMPLE) for name in ("a.csv", "b.csv")]
    workspace.import_mail(tables)
    workspace.import_mail(write_table(tables[0], WORKED_EXAMPLE[1:]))
    assert exported_rows(workspace, tmp_path) == [*WORKED_EXAMPLE[1:], *WORKED_EXAMPLE]


@pytest.mark.parametrize("written", [70, 150, -20])
@pytest.mark.parametrize("look", ["update", "import"])
def test_a_half_delivered_message_gives_way_to_the_whole_one(trained, mail, written, look):
    entry = mbox_entry(spam(50))
    for piece in (entry[:written], entry[written:] + mbox_entry(spam(51))):
        with (mail / "spam.mbox").open("ab") as mbox:
            mbox.write(piece)
        trained.update() if look == "update" else trained.import_mail(mail)
        if piece == entry[:written]:
            trained.label(41, "work")
    assert len(trained.state().ids) == 42
    assert (labels(trained)["Prize 50"], labels(trained)["Prize 51"]) == ("work", "spam")


def test_a_half_written_maildir_file_gives_way_too(mailbox, days_pass):
    path = mailbox.start().deliver("Prize 50")
    path.write_bytes(content_of("Prize 50")[:-20])
    days_pass(0.01)
    half = mailbox.row("Prize 50")
    path.write_bytes(content_of("Prize 50"))
    assert len(mailbox.row("Prize 50").message.text) > len(half.message.text)


def test_an_unchanged_maildir_is_not_listed_and_nothing_is_written(mailbox, days_pass, monkeypatch):
    workspace = mailbox.start().workspace
    days_pass(0.01)
    workspace.update()
    state = workspace.state()
    monkeypatch.setattr("nbdesk.mail.sources.walk.MaildirDirectory.names", None)
    assert workspace.update().found == 0
    assert workspace.state() is state


@pytest.mark.parametrize("name", ["mail", "mail/ham.mbox"])
def test_a_renamed_source_is_said_to_have_gone_and_can_be_pointed_to(cli, workspace, mail, tmp_path, name):
    old, new = tmp_path / name, tmp_path / name.replace("mail", "post", 1).replace("post/ham", "mail/good")
    workspace.import_mail(old, Labelling("folders"))
    before = labels(workspace)
    old.rename(new)
    assert f"{old} has gone" in cli("update").out
    assert cli("sources", "--moved", old, new, "--json").lines[0]["state"] == "followed"
    write_mbox(new / "ham.mbox" if new.is_dir() else new, [ham(50)], "ab")
    assert cli("update").out.startswith("Read 1 new message.")
    assert labels(workspace) == before | {"Meeting 50": "ham"}


def test_a_source_cannot_be_pointed_to_other_mail(trained, tmp_path):
    with pytest.raises(NbdeskError, match="none of the mail"):
        trained.relocate("mail", write_mbox(tmp_path / "other.mbox", [ham(50)]))


def test_a_source_that_is_empty_as_an_unmounted_disk_is_loses_no_label(workspace, mail):
    workspace.import_mail(mail, Labelling("folders"))
    write_mbox(mail / "ham.mbox", [ham(50)], "ab")
    workspace.update()
    for mailbox in mail.iterdir():
        mailbox.unlink()
    assert workspace.update().gone == [str(mail)]
    assert labels(workspace)["Meeting 50"] == "ham"
