"""Thunderbird's layout, envelope dates, and mail that the person has deleted."""

import pytest

from nbdesk import Labelling, NbdeskError
from nbdesk.mail.compose import mbox_entry
from nbdesk.mail.marks import Mark
from nbdesk.workspace.export.thunderbird_layout import path_of, with_status
from tests.mail.sources.thunderbird.recording import Recording
from tests.workspace.invented import ham, id_of, labels, spam, write_mbox


def names_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*"))


@pytest.fixture
def two_deleted(mailbox):
    """Meeting 5 lies in the trash, and Meeting 6 nowhere."""
    mailbox.start()
    mailbox.move("Meeting 5", "Trash")
    mailbox.delete("Meeting 6")
    mailbox.workspace.update()
    return mailbox


def test_nested_classes_become_nested_folders(trained, tmp_path):
    trained.label([1, 2], "Work/Bills/2026")
    trained.label(3, "Work")
    exported = trained.export(tmp_path / "out", "thunderbird")
    assert exported.counts == {"ham": 17, "spam": 20, "Work": 1, "Work.sbd/Bills.sbd/2026": 2}
    assert (tmp_path / "out/Work.sbd/Bills").read_bytes() == b""
    assert "Local Folders" in exported.next_step


def test_a_forced_export_follows_renamed_classes(trained, tmp_path):
    out = tmp_path / "out"
    trained.label(1, "Work/Bills")
    trained.export(out, "thunderbird")
    trained.label(2, "Work")
    assert trained.export(out, "thunderbird", overwrite=True).counts["Work"] == 1
    trained.rename_class("Work", "Office")
    assert trained.export(out, "thunderbird", overwrite=True).removed == ["Work"]
    assert names_in(out) == ["Office", "Work", "Work.sbd", "Work.sbd/Bills", "ham", "spam"]
    trained.rename_class("Work/Bills", "Bills")
    exported = trained.export(out, "thunderbird", overwrite=True)
    assert (names_in(out), exported.kept) == (["Bills", "Office", "ham", "spam"], {})


def test_mail_that_was_put_in_a_parent_folder_is_never_replaced(trained, tmp_path):
    trained.label(1, "Work/Bills")
    trained.export(tmp_path / "out", "thunderbird")
    own = write_mbox(tmp_path / "out/Work", [ham(99)])
    trained.export(tmp_path / "out", "thunderbird", overwrite=True)
    trained.label(2, "Work")
    with pytest.raises(NbdeskError, match="stays"):
        trained.export(tmp_path / "out", "thunderbird", overwrite=True)
    assert own.read_bytes() == mbox_entry(ham(99))


@pytest.mark.parametrize(("first", "second"), [("maildir", "thunderbird"), ("thunderbird", "maildir")])
def test_one_layout_can_replace_the_other(trained, tmp_path, first, second):
    trained.export(tmp_path / "out", first)
    assert trained.export(tmp_path / "out", second, overwrite=True).counts == {"ham": 20, "spam": 20}
    assert (tmp_path / "out/ham").is_file() == (second == "thunderbird")


@pytest.mark.parametrize(
    ("name", "path"), [("../../x", "_.sbd/_.sbd/x"), ("/", "_"), ("a.msf", "_a.msf_"), ("#1/b.sbd", "_1.sbd/_b.sbd_")]
)
def test_a_class_name_neither_escapes_nor_hides(name, path):
    assert path_of(name) == path


def test_status_headers_are_replaced_and_nothing_else():
    raw = b"A: 1\r\nX-Mozilla-Status: 0001\r\nX-Mozilla-Status2: 00010000\r\n\r\nX-Mozilla-Status: 9\r\n"
    assert with_status(raw, Mark.UNREAD | Mark.FLAGGED) == (
        b"X-Mozilla-Status: 0004\r\nX-Mozilla-Status2: 00000000\r\nA: 1\r\n\r\nX-Mozilla-Status: 9\r\n"
    )


def test_the_read_state_is_that_of_thunderbirds_index(workspace, tmp_path):
    Recording("imap", tmp_path, workspace).start_at("flag")
    for subject, status in {"Opened": b"0001", "Untouched": b"0000", "Flagged": b"0005"}.items():
        [name] = workspace.export(tmp_path / subject, "thunderbird", [id_of(workspace, subject)]).counts
        assert (tmp_path / subject / name).read_bytes().splitlines()[1] == b"X-Mozilla-Status: " + status


def test_an_envelope_line_has_the_date_of_its_message(trained, tmp_path):
    trained.export(tmp_path / "out", ids=[3])
    assert (tmp_path / "out/ham.mbox").read_bytes() == b"From MAILER-DAEMON Tue Mar  3 12:00:00 2026\n" + ham(2) + b"\n"


@pytest.mark.parametrize(("form", "suffix"), [("mbox", ".mbox"), ("thunderbird", "")])
def test_an_export_teaches_nothing_but_a_move_out_of_it_does(trained, tmp_path, form, suffix):
    trained.import_mail(write_mbox(tmp_path / "new.mbox", [spam(50), spam(51)]))
    trained.export(tmp_path / "out", form)
    trained.import_mail(tmp_path / "out", Labelling("folders"))
    assert (len(labels(trained)), labels(trained)["Prize 50"]) == (42, None)
    write_mbox(tmp_path / f"out/spam{suffix}", map(spam, [*range(20), 51]))
    write_mbox(tmp_path / f"out/ham{suffix}", [spam(50)], "ab")
    trained.update()
    assert (labels(trained)["Prize 50"], labels(trained)["Prize 51"]) == ("ham", None)


@pytest.mark.parametrize("form", ["mbox", "maildir", "thunderbird", "csv"])
def test_deleted_mail_is_left_out_and_counted(two_deleted, workspace, tmp_path, form):
    exported = workspace.export(tmp_path / "out", form)
    assert (sum(exported.counts.values()), exported.deleted, exported.missing) == (38, 2, [])
    assert "Left out 2 messages" in exported.summary()
    assert exported.next_step


def test_deleted_mail_is_exported_when_it_alone_is_named(two_deleted, workspace, tmp_path):
    exported = workspace.export(tmp_path / "out", ids=[id_of(workspace, "Meeting 5")])
    assert (exported.counts, exported.deleted) == ({"ham.mbox": 1}, 0)


def test_only_mail_that_went_unseen_fails_an_export(two_deleted, cli, tmp_path):
    [exported] = cli("export", tmp_path / "a", "--format", "thunderbird", "--include-deleted", "--json").lines
    assert (sum(exported["counts"].values()), exported["deleted"]) == (39, 1)
    two_deleted.delete("Meeting 7")
    assert cli("export", tmp_path / "b").status == 1


@pytest.mark.parametrize("form", ["mbox", "thunderbird"])
@pytest.mark.parametrize("include_deleted", [False, True])
def test_a_forced_export_keeps_the_last_copy_of_deleted_mail(mailbox, workspace, tmp_path, form, include_deleted):
    mailbox.start()
    workspace.export(tmp_path / "out", form)
    mailbox.delete("Meeting 6")
    workspace.update()
    with pytest.raises(NbdeskError, match="Nothing was replaced"):
        workspace.export(tmp_path / "out", form, overwrite=True, include_deleted=include_deleted)
