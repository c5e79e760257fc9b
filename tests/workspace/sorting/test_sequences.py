"""Sorting a Maildir while other things happen to it, and to the workspace."""

import os
import random
import shutil
from contextlib import closing, suppress
from unittest import mock

import pytest

from nbdesk import Labelling, NbdeskError, Task
from nbdesk.mail.sources import maildir_moves
from nbdesk.store import history
from nbdesk.workspace.keeper import Keeper
from tests.workspace.invented import labels
from tests.workspace.living import Mailbox

PRIZE = "Prize 50"


@pytest.fixture
def inbox(mailbox):
    """With one new spam."""
    mailbox.start().deliver(PRIZE)
    mailbox.workspace.update()
    return mailbox


def enter_without_moving(workspace):
    workspace.enter_moves(workspace.plan_sort().moves)


def test_a_message_that_was_delivered_twice_leaves_the_inbox_and_comes_back_whole(inbox):
    workspace = inbox.workspace
    inbox.deliver(PRIZE)
    workspace.sort()
    assert (inbox.folders_of(PRIZE), inbox.label(PRIZE)) == (["Junk", "Junk"], None)
    workspace.undo()
    assert (inbox.folders_of(PRIZE), inbox.label(PRIZE)) == (["INBOX", "INBOX"], None)
    workspace.redo()
    workspace.put_back(inbox.row(PRIZE).id)
    assert inbox.folders_of(PRIZE) == ["INBOX", "INBOX"]


def test_undo_leaves_the_copy_that_lay_in_the_target_before(inbox):
    earlier = inbox.deliver(PRIZE, "Junk")
    inbox.workspace.sort()
    inbox.workspace.undo()
    assert (inbox.folders_of(PRIZE), earlier.exists()) == (["INBOX", "Junk"], True)


@pytest.mark.parametrize("change", ["label", "rule"])
def test_a_waiting_move_is_withdrawn_when_its_mail_belongs_elsewhere(inbox, change):
    workspace, id_ = inbox.workspace, inbox.row(PRIZE).id
    enter_without_moving(workspace)
    if change == "label":
        workspace.label(id_, "ham")
    else:
        workspace.set_rule("domain", "example.net", "ham")
    delivery = workspace.deliver()
    assert (delivery.withdrawn, delivery.waiting, inbox.folders_of(PRIZE)) == ([id_], 0, ["INBOX"])


@pytest.mark.parametrize("is_made", [False, True])
def test_one_undo_takes_back_a_move_that_two_sortings_planned_at_once(inbox, is_made):
    workspace = inbox.workspace
    planned = workspace.plan_sort().moves
    workspace.enter_moves(planned)
    if is_made:
        workspace.deliver()
    workspace.move(planned)
    assert inbox.folders_of(PRIZE) == ["Junk"]
    workspace.undo()
    assert inbox.folders_of(PRIZE) == ["INBOX"]


def test_an_old_preview_does_not_move_mail_that_was_rescued_since(inbox):
    old = inbox.workspace.plan_sort().moves
    inbox.workspace.sort()
    inbox.move(PRIZE, "INBOX")
    inbox.workspace.move(old)
    assert inbox.folders_of(PRIZE) == ["INBOX"]


def test_the_person_teaches_by_making_a_waiting_move_themselves(inbox):
    enter_without_moving(inbox.workspace)
    inbox.move(PRIZE, "Junk")
    assert inbox.label(PRIZE) == ("spam", "moved")


def test_a_rescue_while_an_undo_waits_teaches_and_lasts(inbox):
    inbox.workspace.sort()
    inbox.workspace.travel(forward=False)
    inbox.move(PRIZE, "INBOX")
    assert (inbox.label(PRIZE), inbox.workspace.sort().moved) == (("ham", "moved"), 0)


def test_mail_that_is_rescued_before_its_move_was_confirmed_stays(inbox):
    with cut_short(after_the_rename=True), pytest.raises(KeyboardInterrupt):
        inbox.workspace.sort()
    inbox.move(PRIZE, "INBOX")
    assert (inbox.workspace.sort().moved, inbox.folders_of(PRIZE)) == (0, ["INBOX"])


def test_putting_back_twice_is_refused_and_a_put_back_that_was_undone_can_be_repeated(inbox):
    workspace, id_ = inbox.workspace, inbox.row(PRIZE).id
    workspace.sort()
    workspace.put_back(id_)
    with pytest.raises(NbdeskError):
        workspace.put_back(id_)
    workspace.undo()
    workspace.put_back(id_)
    assert (inbox.folders_of(PRIZE), inbox.row(PRIZE).label) == (["INBOX"], "ham")


def test_undo_and_redo_follow_a_folder_that_was_renamed(inbox):
    inbox.teach(PRIZE, "Work")
    inbox.workspace.sort()
    (inbox.root / "Work").rename(inbox.root / "Job")
    inbox.workspace.undo()
    assert inbox.folders_of(PRIZE) == ["INBOX"]
    inbox.workspace.redo()
    assert (inbox.folders_of(PRIZE), inbox.label(PRIZE)) == (["Job"], ("Work", "you"))


def test_a_move_to_a_namesake_of_the_target_is_the_persons(mailbox):
    for year in ("2025", "2026"):
        mailbox.create(f"{year}/Bills")
    mailbox.start(Labelling("each")).deliver(PRIZE)
    mailbox.teach(PRIZE, "2025/Bills")
    mailbox.workspace.sort()
    mailbox.move(PRIZE, "2026/Bills")
    assert mailbox.label(PRIZE) == ("2026/Bills", "moved")


def test_a_new_folder_stands_for_its_class_also_after_an_undo_but_not_for_one_of_several(inbox):
    workspace = inbox.workspace
    for number, class_name in enumerate(["Bills", "Clubs", "Lists"]):
        inbox.teach(f"Meeting {number}", class_name)
    for class_name in ("Clubs", "Lists"):
        workspace.set_folder(class_name, "Later")
    workspace.sort()
    workspace.undo()
    workspace.sort()
    assert [folder.name for folder in workspace.folders() if folder.is_unexplained] == ["Later"]


def test_a_source_that_is_not_followed_is_not_sorted(inbox):
    inbox.workspace.follow(1, False)
    assert (inbox.workspace.sort().moved, inbox.folders_of(PRIZE)) == (0, ["INBOX"])


def test_a_look_tells_of_the_waiting_moves_that_it_makes(cli, inbox):
    enter_without_moving(inbox.workspace)
    assert "Moved 1 message." in cli("sort").err
    inbox.workspace.travel(forward=False)
    with closing(Keeper(inbox.workspace)) as keeper:
        assert keeper.look(Task(), is_asked_for=True).news() == ["Moved 1 message."]


def test_a_look_tells_of_a_waiting_move_whose_mail_has_gone(cli, inbox):
    enter_without_moving(inbox.workspace)
    inbox.move(PRIZE, "Trash")
    assert "Left 1 message alone" in cli("sort").err


def test_a_move_that_fails_is_not_listed_as_made(cli, inbox, monkeypatch):
    monkeypatch.setattr(maildir_moves, "move", mock.Mock(side_effect=PermissionError(13, "Permission denied")))
    refused = cli("sort", "--apply", "--json")
    assert (refused.status, refused.out, "permission denied" in refused.err) == (1, "", True)
    assert inbox.folders_of(PRIZE) == ["INBOX"]


@pytest.mark.parametrize("folder", ["Junk", "A new folder"])
def test_a_step_whose_moves_were_all_refused_leaves_the_history(inbox, monkeypatch, folder):
    inbox.workspace.set_folder("spam", folder)
    monkeypatch.setattr(maildir_moves, "move", mock.Mock(side_effect=PermissionError(13, "Permission denied")))
    assert inbox.workspace.sort().refused
    assert inbox.workspace.undo() == "Say where spam belongs"


def test_a_refused_put_back_still_has_its_label_to_undo(inbox, monkeypatch):
    inbox.workspace.sort()
    monkeypatch.setattr(maildir_moves, "move", mock.Mock(side_effect=PermissionError(13, "Permission denied")))
    assert inbox.workspace.put_back(inbox.row(PRIZE).id).refused
    assert (inbox.workspace.undo(), inbox.label(PRIZE)) == ("Put back 1 message", None)


def test_update_tells_of_the_waiting_moves_that_it_makes_or_drops(cli, inbox):
    for subject in ("Prize 51", "Prize 52"):
        inbox.deliver(subject)
    dropped = inbox.row("Prize 52").id
    enter_without_moving(inbox.workspace)
    inbox.workspace.label(dropped, "ham")
    inbox.move("Prize 51", "Trash")
    assert cli("update").out.splitlines() == [
        "From before: Moved 1 message.",
        "From before: Left 1 message alone, which had been moved or deleted since.",
        "From before: Did not move 1 message whose label or rule had changed.",
    ]
    assert cli("update").out == "Nothing is new.\n"


def test_read_mail_that_another_filter_marked_as_junk_is_not_taken_for_kept(inbox, days_pass):
    inbox.deliver("Meeting 50", flags="Sa")
    inbox.deliver("Meeting 51", flags="S")
    inbox.workspace.update()
    days_pass(8)
    assert (inbox.label("Meeting 50"), inbox.label("Meeting 51")) == (None, ("ham", "kept"))


@pytest.fixture
def mirror(inbox, tmp_path):
    """A second source with the same mail. The tests do what a sync would."""
    shutil.copytree(inbox.root, tmp_path / "Mirror")
    inbox.workspace.import_mail(tmp_path / "Mirror", Labelling("junk"))
    inbox.workspace.label(inbox.row(PRIZE).id, None)
    return Mailbox(tmp_path / "Mirror", inbox.workspace)


def test_mail_is_not_moved_again_in_a_mirror_that_lags(inbox, mirror):
    assert [inbox.workspace.sort().moved for _ in range(2)] == [1, 0]
    assert (inbox.folders_of(PRIZE), mirror.folders_of(PRIZE)) == (["Junk"], ["INBOX"])


def test_the_persons_move_in_a_mirror_is_not_repeated_in_the_other_source(inbox, mirror):
    mirror.move(PRIZE, "Junk")
    assert (inbox.workspace.sort().moved, inbox.label(PRIZE)) == (0, ("spam", "moved"))


def test_a_mirror_that_shows_a_move_after_its_undo_teaches_nothing(inbox, mirror):
    inbox.workspace.sort()
    inbox.workspace.undo()
    for folder in ("Junk", "INBOX"):
        mirror.move(PRIZE, folder)
        assert inbox.label(PRIZE) is None


def test_a_mirror_that_shows_a_move_after_a_rescue_does_not_overrule_it(inbox, mirror):
    inbox.workspace.sort()
    inbox.move(PRIZE, "INBOX")
    inbox.workspace.update()
    mirror.move(PRIZE, "Junk")
    assert inbox.label(PRIZE) == ("ham", "moved")


@pytest.mark.parametrize("is_removed_first", [False, True])
def test_a_rescue_in_a_mirror_teaches_once_it_is_synced(inbox, mirror, is_removed_first):
    inbox.workspace.sort()
    for folder in ("Junk", "INBOX"):
        mirror.move(PRIZE, folder)
        inbox.workspace.update()
    inbox.delete(PRIZE)
    if is_removed_first:
        inbox.workspace.update()
    inbox.deliver(PRIZE)
    assert (inbox.label(PRIZE), inbox.workspace.sort().moved) == (("ham", "moved"), 0)


def cut_short(after_the_rename):
    move = maildir_moves.move

    def die(*arguments):
        if after_the_rename:
            move(*arguments)
        raise KeyboardInterrupt

    return mock.patch.object(maildir_moves, "move", die)


def next_step(workspace, undone):
    with workspace.state().store.database.reading() as db:
        step = history.next_step(db, undone)
    return step[1] if step else ""


@pytest.mark.parametrize("seed", range(int(os.environ.get("LIVES", "4"))))
def test_in_any_order_nothing_is_lost_or_doubled_or_learned_from_nbdesks_own_moves(mailbox, seed):
    chance, workspace = random.Random(seed), mailbox.start().workspace
    subjects = [f"Prize {number}" for number in range(50, 56)]
    untouched, rescued, deleted = set(subjects), set(), set()
    for subject in subjects:
        mailbox.deliver(subject)

    def travel(forward):
        if next_step(workspace, undone=forward).startswith("Move"):
            workspace.travel(forward)

    def act_as_the_person():
        subject, folder = chance.choice(subjects[:4]), chance.choice(["INBOX", "INBOX", "Junk", "Work", None])
        if subject in rescued | deleted or mailbox.folders_of(subject) == [folder]:
            return
        untouched.discard(subject)
        if folder is None:
            mailbox.delete(subject)
            deleted.add(subject)
            return
        mailbox.move(subject, folder)
        if folder == "INBOX":
            rescued.add(subject)
        else:
            workspace.update()

    def be_killed():
        with cut_short(after_the_rename=chance.random() < 0.5), suppress(KeyboardInterrupt):
            workspace.deliver()

    actions = {
        "plan": lambda: enter_without_moving(workspace),
        "sort": workspace.sort,
        "undo": lambda: travel(forward=False),
        "redo": lambda: travel(forward=True),
        "look": workspace.update,
        "deliver": workspace.deliver,
        "kill": be_killed,
        "person": act_as_the_person,
    }
    workspace.update()
    done = []
    for name in chance.choices(list(actions), [2, 1, 3, 2, 1, 1, 3, 2], k=30):
        done.append(name)
        actions[name]()
        now = labels(workspace)
        assert [subject for subject in untouched if now[subject]] == [], done
        for subject in subjects:
            folders = mailbox.folders_of(subject)
            assert len(folders) == (0 if subject in deleted else 1), done
            assert subject not in rescued or folders == ["INBOX"], done
    while not next_step(workspace, undone=False).startswith("Import"):
        workspace.undo()
    workspace.update()
    assert {subject: mailbox.folders_of(subject) for subject in untouched} == {s: ["INBOX"] for s in untouched}, done
