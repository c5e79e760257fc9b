"""Sorting in Maildirs with odd names, neighbours and disks."""

import errno
import os
import shutil
from pathlib import Path

import pytest

from nbdesk import Labelling, NbdeskError
from nbdesk.mail.sources import maildir_moves
from nbdesk.mail.sources.interface import Folder, Position
from nbdesk.mail.sources.local import LocalSource
from nbdesk.mail.tables.columns import Columns
from tests.workspace.invented import files_in, spam, write_mbox

PRIZE = "Prize 50"


@pytest.fixture
def inbox(mailbox):
    """With one new spam."""
    mailbox.start().deliver(PRIZE, flags="S")
    mailbox.workspace.update()
    return mailbox


@pytest.mark.parametrize(("name", "read_as"), [("x.mbox", "x"), ("A&-B", "A&B")])
def test_no_maildir_is_made_that_would_be_read_under_another_name(inbox, name, read_as):
    inbox.workspace.set_folder("spam", name)
    (problem,) = inbox.workspace.sort().problems
    assert f"would be read as {read_as}." in problem
    assert (inbox.folders_of(PRIZE), (inbox.root / name).exists()) == (["INBOX"], False)
    inbox.workspace.set_folder("spam", read_as)
    inbox.workspace.sort()
    assert inbox.row(PRIZE).folder == read_as


def test_an_mbox_inbox_beside_a_maildir_is_not_planned_for_and_the_plan_says_why(mailbox):
    mailbox.start().deliver(PRIZE)
    shutil.rmtree(mailbox.root / "INBOX")
    write_mbox(mailbox.root / "Inbox", [spam(51)])
    mailbox.workspace.import_mail(mailbox.root, Labelling("junk"))
    mailbox.teach("Prize 51", "spam")
    plan = mailbox.workspace.plan_sort()
    assert plan.moves == []
    assert "cannot move mail in Inbox" in plan.read_only[1]


def test_a_message_in_an_mbox_is_refused_and_not_taken_for_moved(mailbox):
    write_mbox(mailbox.root / "Old", [spam(51)])
    before = files_in(mailbox.root)
    with pytest.raises(NbdeskError, match="cannot move mail in Old"):
        list(LocalSource(mailbox.root, Columns()).move([Position("file/Old", 0)], Folder("Junk", "spam")))
    assert files_in(mailbox.root) == before


def test_an_mbox_is_refused_as_the_target(inbox):
    before = write_mbox(inbox.root / "Old", [spam(51)]).read_bytes()
    inbox.workspace.set_folder("spam", "Old")
    (problem,) = inbox.workspace.sort().problems
    assert "cannot move mail in Old" in problem
    assert (inbox.folders_of(PRIZE), (inbox.root / "Old").read_bytes()) == (["INBOX"], before)


@pytest.mark.parametrize("is_made", [False, True])
def test_removing_a_source_drops_its_waiting_moves_and_their_step(inbox, is_made):
    workspace = inbox.workspace
    workspace.add_class("other")
    workspace.enter_moves(workspace.plan_sort().moves)
    if is_made:
        workspace.deliver()
    workspace.remove_source(1)
    assert (workspace.deliver().waiting, workspace.activity(), workspace.undo()) == (0, [], "Add the class other")
    assert inbox.folders_of(PRIZE) == ["Junk" if is_made else "INBOX"]


def test_removing_a_source_stops_the_delivery_that_is_under_way(inbox, monkeypatch):
    workspace, move = inbox.workspace, maildir_moves.move
    inbox.teach("Meeting 0", "Work")

    def after_the_removal(file, maildir):
        workspace.remove_source(1)
        return move(file, maildir)

    monkeypatch.setattr(maildir_moves, "move", after_the_removal)
    assert workspace.sort().problems == ["Mail has left the workspace, so no more of its mail is moved."]
    assert (inbox.folders_of("Meeting 0"), inbox.folders_of(PRIZE)) == (["Work"], ["INBOX"])


@pytest.fixture
def disks(inbox, monkeypatch):
    """Each folder lies on a file system of its own."""
    rename = Path.rename

    def within_a_folder(path, target):
        if path.parent.parent != target.parent.parent:
            raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", within_a_folder)
    return inbox


def fail_to_unlink_in_the_inbox(patch, error):
    unlink = Path.unlink

    def failing(path, missing_ok=False):
        if "INBOX" in path.parts:
            raise error
        unlink(path, missing_ok)

    patch.setattr(Path, "unlink", failing)


def test_a_move_to_another_file_system_keeps_flags_and_date_and_can_be_undone(disks):
    os.utime(disks.files(PRIZE)[0], (1_600_000_000, 1_600_000_000))
    for act, folder in ((disks.workspace.sort, "Junk"), (disks.workspace.undo, "INBOX")):
        act()
        (path,) = disks.files(PRIZE)
        assert (path.parts[-3], path.name[-3:], path.stat().st_mtime) == (folder, "2,S", 1_600_000_000)
        assert (disks.row(PRIZE).folder, disks.label(PRIZE), list(disks.root.glob("*/tmp/*"))) == (folder, None, [])


def test_such_a_move_that_is_killed_after_the_copy_is_finished_by_the_next_look(disks, monkeypatch):
    with monkeypatch.context() as patch:
        fail_to_unlink_in_the_inbox(patch, KeyboardInterrupt)
        with pytest.raises(KeyboardInterrupt):
            disks.workspace.sort()
    assert disks.folders_of(PRIZE) == ["INBOX", "Junk"]
    assert (disks.label(PRIZE), disks.folders_of(PRIZE)) == (None, ["Junk"])


def test_such_a_move_out_of_a_read_only_folder_leaves_no_copy(disks, monkeypatch):
    fail_to_unlink_in_the_inbox(monkeypatch, PermissionError(errno.EACCES, "Permission denied"))
    assert disks.workspace.sort().refused
    assert disks.folders_of(PRIZE) == ["INBOX"]
