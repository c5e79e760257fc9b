import gc
import shutil

import pytest

from nbdesk import Labelling
from nbdesk.store.turns import turn
from nbdesk.task import Task
from nbdesk.workspace.importing.open_source import LOCAL_TURN
from nbdesk.workspace.models.classify_files import stamped
from tests.workspace.invented import deliver, ham, id_of, labels, spam, write_mbox

FOLDERS = Labelling("folders")
HAMS, SPAMS = list(map(ham, range(20))), list(map(spam, range(20)))


@pytest.fixture(params=["one source", "ham first", "spam first"])
def followed(request, workspace, mail):
    mailboxes = sorted(mail.iterdir(), reverse=request.param == "spam first")
    workspace.import_mail(mail if request.param == "one source" else mailboxes, FOLDERS)
    return workspace


def refile(mail, hams, spams):
    write_mbox(mail / "ham.mbox", hams)
    write_mbox(mail / "spam.mbox", spams)


def test_only_what_was_appended_is_read(trained, mail):
    assert trained.update().found == 0
    for number in (50, 51):
        write_mbox(mail / "spam.mbox", [spam(number)], "ab")
        receipt = trained.update()
        assert (receipt.found, receipt.read, labels(trained)[f"Prize {number}"]) == (1, 1, "spam")


def test_new_mail_is_found_after_a_compaction_that_left_the_file_larger(trained, mail):
    trained.label(20, "work")
    write_mbox(mail / "ham.mbox", [*HAMS[3:], *map(ham, range(50, 56))])
    assert trained.update().read == 6
    assert (len(labels(trained)), labels(trained)["Meeting 19"]) == (46, "work")


def test_a_move_relabels_both_ways(followed, mail):
    refile(mail, HAMS[1:], [*SPAMS, HAMS[0]])
    assert (followed.update().relabelled, labels(followed)["Meeting 0"]) == (1, "spam")
    refile(mail, [*HAMS[1:], HAMS[0]], SPAMS)
    assert (followed.update().relabelled, labels(followed)["Meeting 0"]) == (1, "ham")


def test_a_move_relabels_once(followed, mail):
    refile(mail, HAMS[1:], [*SPAMS, HAMS[0]])
    followed.update()
    assert followed.undo() == "Follow the moves made in your mail program"
    refile(mail, HAMS[1:], [HAMS[0], *SPAMS])
    assert (followed.update().relabelled, labels(followed)["Meeting 0"]) == (0, "ham")


def test_the_users_label_yields_to_a_later_move_but_not_to_an_unchanged_folder(followed, mail):
    followed.label(id_of(followed, "Meeting 0"), "work")
    refile(mail, HAMS[::-1], SPAMS)
    followed.update()
    assert labels(followed)["Meeting 0"] == "work"
    refile(mail, HAMS[1:], [*SPAMS, HAMS[0]])
    followed.update()
    assert labels(followed)["Meeting 0"] == "spam"


def test_the_users_label_stays_when_one_of_two_copies_is_deleted(workspace, mail):
    refile(mail, HAMS, [*SPAMS, HAMS[0]])
    workspace.import_mail(mail, FOLDERS)
    assert workspace.doubtful().reasons[1] == "Copies of it are filed as ham and as spam."
    workspace.label(1, "work")
    refile(mail, HAMS, [])
    workspace.update()
    assert labels(workspace)["Meeting 0"] == "work"


def test_a_source_that_has_gone_keeps_its_messages_and_labels(trained, mail):
    before = labels(trained)
    (mail / "ham.mbox").unlink()
    assert not trained.update().problems
    shutil.rmtree(mail)
    assert not trained.update().problems
    assert labels(trained) == before


def test_a_source_that_is_not_followed_or_still_being_written_waits(trained, mail):
    write_mbox(mail / "ham.mbox", [ham(50)], "ab")
    trained.follow(mail, False)
    assert trained.update().read == 0
    trained.follow(mail)
    (mail / "ham.mbox").touch()
    assert trained.update(seconds_quiet=600).read == 0
    assert trained.update().read == 1


def test_new_mail_is_no_step_of_history(trained, mail):
    trained.label(1, "spam")
    trained.undo()
    write_mbox(mail / "ham.mbox", [ham(50)], "ab")
    trained.update()
    assert trained.redo() == "Label 1 message spam"


def test_a_folder_finds_its_class_after_a_rename(trained, mail):
    trained.rename_class("spam", "rubbish")
    write_mbox(mail / "spam.mbox", [spam(50)], "ab")
    trained.update()
    assert labels(trained)["Prize 50"] == "rubbish"
    assert trained.catalog.class_named("rubbish").is_spam


def test_mail_of_an_undone_class_does_not_join_a_later_one(trained, mail):
    trained.add_class("work")
    write_mbox(mail / "work.mbox", [ham(50)])
    trained.update()
    trained.undo()
    trained.label(1, "spam")
    trained.add_class("holidays")
    assert labels(trained)["Meeting 50"] is None


def test_no_undo_leaves_two_classes_of_one_name(trained, mail):
    trained.delete_class("spam")
    write_mbox(mail / "spam.mbox", [spam(50)], "ab")
    trained.update()
    while trained.undo():
        assert [found.name for found in trained.catalog.classes.values()].count("spam") <= 1


def test_a_maildir_is_followed_through_delivery_reading_and_moving(workspace, tmp_path):
    inbox, junk = tmp_path / "Maildir", tmp_path / "Maildir" / ".Junk"
    deliver(inbox, "cur/1700000001.a!2,S", ham(1))
    deliver(junk, "cur/1700000002.a!2,", spam(2))
    classes = {"Maildir": "ham", "Junk": "spam"}
    workspace.import_mail(inbox, Labelling("mapping", folders=classes, read_only=frozenset(["Maildir"])))
    path = deliver(inbox, "new/1700000003.a", ham(3))
    assert (workspace.update().read, labels(workspace)["Meeting 3"]) == (1, None)
    for place, label in ((inbox, None), (junk, "spam"), (inbox, "ham")):
        path = path.rename(place / "cur" / "1700000003.a!2,S")
        assert (workspace.update().read, labels(workspace)["Meeting 3"]) == (0, label)


def test_mail_that_filter_filed_teaches_nothing_until_it_is_moved(followed, mail):
    filed = stamped(spam(50), followed.classifier())
    assert filed.startswith(b"X-Nbdesk-Verdict: spam\n")
    write_mbox(mail / "spam.mbox", [filed], "ab")
    assert (followed.update().unconfirmed, labels(followed)["Prize 50"]) == (1, None)
    refile(mail, HAMS, [filed, *SPAMS])
    followed.update()
    assert labels(followed)["Prize 50"] is None
    for hams, spams, label in (([*HAMS, filed], SPAMS, "ham"), (HAMS, [*SPAMS, filed], "spam")):
        refile(mail, hams, spams)
        followed.update()
        assert labels(followed)["Prize 50"] == label


def test_mail_that_an_export_filed_teaches_nothing_until_it_is_accepted(trained, tmp_path):
    trained.import_mail(write_mbox(tmp_path / "new.mbox", [spam(50), ham(50)]))
    assert trained.export(tmp_path / "out").counts == {"ham.mbox": 21, "spam.mbox": 21}
    trained.import_mail(tmp_path / "out", FOLDERS)
    assert trained.find("label:none").tolist() == [41, 42]
    assert trained.accept([1, 41]) == 1
    assert labels(trained)["Prize 50"] == "spam"


@pytest.mark.parametrize("form", ["mbox", "maildir"])
def test_an_export_that_is_read_back_changes_no_label(trained, tmp_path, form):
    trained.rename_class("ham", "Work/Invoices")
    trained.label(1, "spam")
    before = labels(trained)
    trained.export(tmp_path / "out", form)
    trained.import_mail(tmp_path / "out", FOLDERS)
    assert labels(trained) == before


def test_an_unread_copy_beside_a_spam_copy_in_one_takeout_is_no_move(workspace, tmp_path):
    copies = [spam(1, f"X-Gmail-Labels: {tags}\n") for tags in ("Spam,Unread", "Inbox,Unread")]
    labelling = Labelling("mapping", tags={"Spam": "spam", "Inbox": "ham"}, read_only=frozenset(["Inbox"]))
    workspace.import_mail(write_mbox(tmp_path / "All mail.mbox", copies), labelling)
    assert labels(workspace) == {"Prize 1": "spam"}


def test_unchanged_files_are_passed_over_without_a_turn_and_the_others_are_still_read(workspace, tmp_path):
    same, grown, gone = (write_mbox(tmp_path / f"{number}.mbox", [ham(number)]) for number in range(3))
    workspace.import_mail([same, grown, gone])
    task = Task(lambda _: task.cancel())  # as soon as it has to wait
    with turn(workspace.folder, LOCAL_TURN, Task()):
        assert not workspace.update(task).cancelled

    write_mbox(grown, [ham(5)], "ab")
    gone.unlink()
    receipt = workspace.update()
    assert (receipt.read, receipt.gone) == (1, [str(gone)])


def test_reading_a_maildir_leaves_no_garbage_for_each_message(workspace, tmp_path):
    """The window collects garbage on its own thread, and draws nothing meanwhile."""
    inbox, count = tmp_path / "box", 200
    deliver(inbox, "new/first", ham(count))
    workspace.import_mail(inbox)
    for number in range(count):
        deliver(inbox, f"new/{number}", ham(number))
    gc.collect()
    gc.disable()
    try:
        assert workspace.update().read == count
        assert gc.collect() < count
    finally:
        gc.enable()
