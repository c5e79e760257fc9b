"""Folders in the window: the tree, the Inbox, what folders mean, and inferred labels."""

import shutil
import threading

import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest

from nbdesk import Workspace
from nbdesk.mail.labelling import Labelling
from nbdesk.workspace import paths
from nbdesk.workspace.upgrade import renewal
from tests.gui.person import LEFT
from tests.mail.sources.thunderbird.recording import Recording
from tests.workspace.invented import ham, spam, write_mbox
from tests.workspace.living import Mailbox


@pytest.fixture
def account(home, tmp_path):
    with Workspace(paths.default_workspace()) as workspace:
        return Mailbox(tmp_path / "Mail", workspace).start()


@pytest.fixture
def owner(account, request):
    return request.getfixturevalue("person")


def box_for(person, name):
    return next(box for place, box in person.dialog.mapping.boxes.items() if place.name == name)


def test_a_folder_lists_its_messages_and_is_there_after_a_restart(owner):
    assert [owner.sidebar()[name] for name in ("Mail", "INBOX", "Archive", "Junk")] == ["40", "5", "10", "20"]
    owner.go_to("Work")
    owner.restart()
    assert sorted(owner.listed()) == [f"Meeting {number}" for number in range(15, 20)]


def test_the_list_sorts_by_folder(owner):
    owner.window.resize(1600, 900)  # so that the column has room in a wide font too
    owner.wait()
    owner.click_heading(owner.view.browser.messages, "Folder")
    assert list(dict.fromkeys(owner.listed("Folder"))) == ["Archive", "INBOX", "Junk", "Work"]


def test_a_tree_folds_by_its_arrow_and_by_the_keys(owner):
    arrow = QPoint(10, owner.place_in_sidebar("Mail").y())
    QTest.mouseClick(owner.view.sidebar.viewport(), LEFT, pos=arrow)
    assert "Junk" not in owner.sidebar()
    owner.go_to("Mail")
    owner.view.sidebar.setFocus()
    owner.press("Right")
    owner.press("Down")
    assert owner.view.browser.title.text() == "INBOX"


def test_nested_folders_of_one_name_stay_apart(person, tmp_path):
    write_mbox(tmp_path / "Local" / "Home.sbd" / "Bills", map(ham, range(3)))
    write_mbox(tmp_path / "Local" / "Work.sbd" / "Bills", map(ham, range(3, 5)))
    person.import_(tmp_path / "Local")
    rows = [(entry.text, entry.depth, entry.count) for entry in person.view.sidebar.entries[-4:]]
    assert rows == [("Home", 1, ""), ("Bills", 2, "3"), ("Work", 1, ""), ("Bills", 2, "2")]
    assert set(person.listed("Label")) == {"Home/Bills", "Work/Bills"}


def test_gmail_labels_are_folders(person, tmp_path):
    mail = [ham(1, "X-Gmail-Labels: Inbox,Bills\n"), ham(2, "X-Gmail-Labels: Bills paid\n")]
    person.import_(write_mbox(tmp_path / "All.mbox", [*mail, spam(3, "X-Gmail-Labels: Spam\n")]))
    person.go_to("Bills")
    assert person.listed() == ["Meeting 1"]


def test_many_files_fold_into_one_entry(person, tmp_path):
    for number in range(12):
        (tmp_path / f"{number}.eml").write_bytes(ham(number))
    person.window.open_flow.open_paths(sorted(tmp_path.glob("*.eml")))
    person.wait()
    assert person.sees("Found 12 messages, each in a file of its own.")
    person.click("Import")
    assert "3.eml" not in person.sidebar()
    person.go_to("12 files")
    person.go_to("3.eml")
    assert person.listed() == ["Meeting 3"]


def test_the_inbox_lists_what_is_new(owner, account):
    account.deliver("Prize 50")
    owner.press("F5")
    owner.go_to("Inbox")
    assert (owner.listed(), owner.sidebar()["Inbox"]) == (["Prize 50"], "1")


def test_the_import_stores_the_choice_and_only_the_exceptions(person, tmp_path):
    mailbox = Mailbox(tmp_path / "Mail", None)
    for number, folder in enumerate(("INBOX", "Junk", "Work", "Archive")):
        mailbox.deliver(f"Meeting {number}", folder, "S")
    person.drop(mailbox.root)
    assert box_for(person, "Work").currentText() == "ham"
    person.click("A class for each folder")
    person.type(box_for(person, "Archive").lineEdit(), "")
    shown = {place.name: box.currentText() for place, box in person.dialog.mapping.boxes.items()}
    person.click("Import")
    assert shown == dict(zip(person.listed("Folder"), person.listed("Label"), strict=True))
    (source,) = person.view.session.snapshot.catalog.sources
    assert source.labelling == Labelling("each", folders={"Archive": ""})


def test_importing_a_source_again_keeps_what_its_folders_mean(owner, account):
    owner.view.session.workspace.map_folder("Work", "job")
    owner.press("F5")
    owner.import_(account.root, "Add")
    assert owner.label_of("Meeting 15") == "job"


def test_the_meaning_changes_later_in_one_step(owner):
    owner.menu("Sources", "Mail", "What its folders mean")
    owner.click("A class for each folder")
    owner.type(box_for(owner, "Archive").lineEdit(), "old")
    owner.click("Change")
    assert [owner.label_of("Meeting 15"), owner.label_of("Meeting 5")] == ["Work", "old"]
    owner.press("Ctrl+Z")
    assert [owner.label_of("Meeting 15"), owner.label_of("Meeting 5")] == ["ham", "ham"]


@pytest.mark.parametrize(
    ("answer", "label"), [("Good mail", "ham"), ("Junk", "spam"), ("A class of its own", "Bills"), ("No label", "")]
)
def test_a_new_folder_is_asked_about_without_interrupting(owner, account, answer, label):
    account.create("Bills")
    account.deliver("Meeting 50", "Bills", "S")
    owner.press("F5")
    assert owner.sees("has a new folder, “Bills”")
    assert owner.view.browser.messages.hasFocus()
    owner.click(answer)
    assert owner.label_of("Meeting 50") == label
    assert not owner.sees("has a new folder")


def test_a_source_that_has_moved_can_be_found(owner, account, tmp_path):
    shutil.move(account.root, tmp_path / "Post")
    owner.press("F5")
    assert owner.sees("is no longer there")
    owner.click("Find the folder…")
    owner.choose_file(tmp_path / "Post")
    assert owner.sidebar()["Post"] == "40"
    assert not owner.sees("is no longer there")


def test_a_folder_that_cannot_be_read_says_what_to_do_before_and_after_the_import(person, tmp_path):
    person.drop(Recording("imap", tmp_path).skip_to("start").root)
    assert person.sees("Junk: Thunderbird does not keep this folder")
    person.click("Import")
    person.go_to("Junk")
    assert person.sees("press Download Now")


def test_inferred_labels_look_different_say_why_and_can_be_cleared(owner, account):
    account.deliver("Prize 50", "Junk")
    owner.press("F5")
    table = owner.view.browser.messages
    assert table.cell_at(owner.listed().index("Prize 1"), 0).look == "chip"
    owner.go_to("Inferred")
    assert owner.listed() == ["Prize 50"]
    assert table.cell_at(0, 0).look == "dashed chip"
    assert "Inferred: it arrived in Junk" in table.model().index(0, 0).data(Qt.ItemDataRole.ToolTipRole)
    owner.click("Clear them all")
    owner.go_to("All")
    assert [owner.label_of("Prize 50"), owner.label_of("Prize 1")] == ["", "spam"]
    assert "Inferred" not in owner.sidebar()


@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_slow_opening_shows_its_progress_and_can_be_stopped(person, tmp_path, monkeypatch, is_stopped):
    seen = threading.Event()

    def slowly(_, task):
        task.report("Reading old.mbox again")
        seen.wait(30)
        task.check()

    def look():
        if person.sees("Reading old.mbox again"):
            if is_stopped:
                person.button("Stop").click()
            timer.stop()
            seen.set()

    monkeypatch.setattr(renewal, "renew", slowly)
    timer = QTimer(interval=10)
    timer.timeout.connect(look)
    timer.start()
    person.window.open_workspace(tmp_path / "old")
    assert seen.is_set()
    assert person.window.windowTitle().startswith("old") != is_stopped
