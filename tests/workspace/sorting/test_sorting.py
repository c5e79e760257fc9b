"""Sorting a Maildir in place."""

import os
from contextlib import closing

import pytest

from nbdesk import Labelling, NbdeskError, Task
from nbdesk.mail.sources import maildir_moves
from nbdesk.store import moves
from nbdesk.workspace.keeper import Keeper
from nbdesk.workspace.sorting import arrivals
from tests.workspace.invented import deliver, files_in, ham, spam


@pytest.fixture
def inbox(mailbox):
    """With two new spams and a new good message."""
    mailbox.start()
    for subject, flags in (("Prize 50", ""), ("Prize 51", "S"), ("Meeting 50", "")):
        mailbox.deliver(subject, flags=flags)
    mailbox.workspace.update()
    return mailbox


def planned(workspace):
    return [(move.subject, move.from_folder, move.to_folder) for move in workspace.plan_sort().moves]


def test_a_plan_moves_nothing(inbox):
    before = files_in(inbox.root)
    assert planned(inbox.workspace) == [("Prize 50", "INBOX", "Junk"), ("Prize 51", "INBOX", "Junk")]
    assert files_in(inbox.root) == before


def test_sorting_is_one_step_that_keeps_flags_and_dates_and_teaches_nothing(inbox):
    os.utime(inbox.files("Prize 51")[0], (1_600_000_000, 1_600_000_000))
    assert inbox.workspace.sort().moved == 2
    for step, folder in ((None, "Junk"), (inbox.workspace.undo, "INBOX"), (inbox.workspace.redo, "Junk")):
        assert step is None or step() == "Move 2 messages"
        (path,) = inbox.files("Prize 51")
        assert (inbox.folders_of("Prize 50"), inbox.row("Prize 51").folder) == ([folder], folder)
        assert (path.name[-3:], path.stat().st_mtime) == ("2,S", 1_600_000_000)
        assert inbox.label("Prize 50") is inbox.label("Prize 51") is None


def test_undo_leaves_alone_what_the_person_has_moved_since(cli, inbox):
    inbox.workspace.sort()
    inbox.move("Prize 50", "Trash")
    (undone,) = cli("undo", "--json").lines
    assert (undone["moved"], undone["left_alone"]) == (1, [inbox.row("Prize 50").id])
    assert inbox.folders_of("Prize 50") + inbox.folders_of("Prize 51") == ["Trash", "INBOX"]
    inbox.workspace.redo()
    assert inbox.folders_of("Prize 50") + inbox.folders_of("Prize 51") == ["Trash", "Junk"]


def test_a_rescue_teaches_and_the_message_is_never_moved_again(inbox):
    inbox.workspace.sort()
    inbox.move("Prize 50", "INBOX")
    assert inbox.label("Prize 50") == ("ham", "moved")
    inbox.teach("Prize 50", None)
    inbox.workspace.set_rule("domain", "example.net", "spam")
    assert planned(inbox.workspace) == []
    inbox.teach("Prize 50", "spam")
    assert planned(inbox.workspace) == [("Prize 50", "INBOX", "Junk")]


def test_put_back_is_a_rescue_that_can_be_undone(inbox):
    workspace, id_ = inbox.workspace, inbox.row("Prize 50").id
    workspace.sort()
    assert workspace.put_back(id_).moved == 1
    assert (inbox.folders_of("Prize 50"), inbox.row("Prize 50").label, planned(workspace)) == (["INBOX"], "ham", [])
    assert [(one.subject, one.can_be_put_back) for one in workspace.activity()] == [
        ("Prize 50", False),
        ("Prize 51", True),
        ("Prize 50", False),
    ]
    for folder in ("Junk", "INBOX"):
        workspace.undo()
        assert (inbox.folders_of("Prize 50"), inbox.label("Prize 50")) == ([folder], None)


def test_a_class_of_the_users_own_gets_a_folder_when_first_needed(inbox):
    inbox.teach("Meeting 50", "Bills/2026")
    inbox.workspace.sort()
    assert (inbox.folders_of("Meeting 50"), inbox.label("Meeting 50")) == (["Bills/2026"], ("Bills/2026", "you"))
    assert not any(folder.is_unexplained for folder in inbox.workspace.folders())


def test_a_class_goes_where_the_person_says_but_never_to_the_trash(inbox):
    workspace = inbox.workspace
    workspace.set_folder("spam", "work")
    assert {target for *_, target in planned(workspace)} == {"Work"}
    workspace.set_folder("spam", "INBOX")
    assert planned(workspace) == []
    for name in ("Trash", "__MACOSX", "../x", "a\nb"):
        with pytest.raises(NbdeskError):
            workspace.set_folder("spam", name)


def test_a_label_files_good_mail_out_of_junk(inbox):
    inbox.teach("Prize 0", "ham")
    plan = inbox.workspace.plan_filing(inbox.row("Prize 0").id)
    inbox.workspace.move(plan.moves, is_whole_plan=False)
    assert inbox.folders_of("Prize 0") == ["INBOX"]


def test_good_mail_in_junk_is_pointed_out(mailbox):
    mailbox.deliver("Meeting 50", "Junk")
    assert mailbox.start().workspace.good_looking_junk().tolist() == [mailbox.row("Meeting 50").id]


def test_a_maildir_plus_gets_folders_of_its_own_kind_and_keywords_keep_their_meaning(workspace, tmp_path):
    root = tmp_path / "Maildir"
    deliver(root, "cur/1700000001.a,U=7,S=100!2,Sa", ham(1))
    deliver(root / ".Junk", "cur/1700000002.a!2,", spam(2))
    (root / "dovecot-keywords").write_text("0 Work\n")
    (root / ".Junk" / "dovecot-keywords").write_text("0 $Junk\n")
    workspace.import_mail(root, Labelling("junk"))
    for class_name, folder, flags in (("spam", ".Junk", "Sb"), ("Bücher & Co.", ".B&APw-cher &- Co", "Sa")):
        workspace.label(workspace.find("subject:meeting"), class_name)
        workspace.move(workspace.plan_filing(workspace.find("subject:meeting")).moves)
        (moved,) = (root / folder / "cur").glob("*,S=100!*")
        assert (moved.name.partition("!2,")[2], ",U=" in moved.name) == (flags, False)
    assert (root / ".Junk" / "dovecot-keywords").read_text() == "0 $Junk\n1 Work\n"


def test_an_mbox_is_never_written_to(cli, workspace, mail):
    (mail / "ham.mbox").rename(mail / "Inbox")
    workspace.import_mail(mail, Labelling("junk"))
    workspace.label(1, "spam")
    before, refused = files_in(mail), cli("sort", "--apply")
    assert (refused.status, "cannot move mail" in refused.err, files_in(mail)) == (1, True, before)


@pytest.mark.parametrize("moment", ["before the rename", "after the rename", "before the confirmation"])
def test_a_sorting_that_is_cut_short_is_finished_and_known_as_nbdesks_own(inbox, monkeypatch, moment):
    move = maildir_moves.move

    def die(*arguments):
        if moment == "after the rename":
            move(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(*((moves, "note_own_arrival") if "confirm" in moment else (maildir_moves, "move")), die)
        with pytest.raises(KeyboardInterrupt):
            inbox.workspace.sort()
    assert inbox.label("Prize 50") is inbox.label("Prize 51") is None
    assert inbox.folders_of("Prize 50") == inbox.folders_of("Prize 51") == ["Junk"]
    inbox.workspace.undo()
    assert inbox.folders_of("Prize 50") == inbox.folders_of("Prize 51") == ["INBOX"]


def test_keeping_sorted_is_off_until_switched_on_and_then_moves_only_new_mail(inbox):
    with closing(Keeper(inbox.workspace)) as keeper, closing(Keeper(inbox.workspace)) as second:
        assert (keeper.serve(print), second.serve(print)) == (True, False)
        inbox.deliver("Prize 52")
        assert keeper.look(Task()).moves == []
        inbox.workspace.keep_sorting()
        inbox.deliver("Prize 53")
        assert [move.subject for move in keeper.look(Task()).moves] == ["Prize 53"]
        inbox.workspace.put_back(inbox.row("Prize 53").id)
        assert keeper.look(Task()).moves == []
    assert inbox.folders_of("Prize 52") == inbox.folders_of("Prize 53") == ["INBOX"]


@pytest.mark.parametrize("folder", ["Junk", "A new folder"])
def test_undo_and_redo_pass_over_an_automatic_sort(inbox, folder):
    workspace = inbox.workspace
    workspace.set_folder("spam", folder)
    with closing(Keeper(workspace, sorts=True)) as keeper:
        keeper.serve(print)
        inbox.teach("Meeting 50", "ham")
        for subject, travel in (("Prize 52", workspace.undo), ("Prize 53", workspace.redo)):
            inbox.deliver(subject)
            keeper.look(Task())
            assert (travel(), inbox.folders_of(subject)) == ("Label 1 message ham", [folder])
    assert not any(one.is_unexplained for one in workspace.folders())


def test_far_more_moves_than_usual_wait_for_a_preview(inbox):
    with closing(Keeper(inbox.workspace, sorts=True)) as keeper:
        keeper.serve(print)
        for number in range(100, 101 + arrivals.ALWAYS_ALLOWED):
            inbox.deliver(f"Prize {number}")
        assert keeper.look(Task()).held > arrivals.ALWAYS_ALLOWED
        inbox.deliver("Prize 60")
        assert keeper.look(Task()).moves == []
        inbox.workspace.move([])
        inbox.deliver("Prize 61")
        assert [move.subject for move in keeper.look(Task()).moves] == ["Prize 61"]


def test_mail_that_comes_after_the_preview_of_a_held_sorting_is_still_new(inbox):
    workspace = inbox.workspace
    with closing(Keeper(workspace, sorts=True)) as keeper:
        keeper.serve(print)
        for number in range(100, 101 + arrivals.ALWAYS_ALLOWED):
            inbox.deliver(f"Prize {number}")
        keeper.look(Task())
        plan = workspace.plan_sort()
        inbox.deliver("Prize 60")
        keeper.look(Task())
        workspace.move([], last_arrival=plan.last_arrival)
        assert [move.subject for move in keeper.look(Task()).moves] == ["Prize 60"]
