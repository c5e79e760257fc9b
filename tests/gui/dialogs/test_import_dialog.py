import threading

from nbdesk.gui.dialogs.import_dialog import ImportDialog
from nbdesk.workspace.parsing import parallel
from tests.workspace.invented import WORKED_EXAMPLE, deliver, ham, spam, write_mbox, write_table


def box_for(person, name):
    return next(box for place, box in person.dialog.mapping.boxes.items() if place.name == name)


def test_an_inbox_and_a_junk_folder_train_with_one_click(person, tmp_path):
    for n in range(4):
        deliver(tmp_path / "Maildir", f"cur/{n}:2,S", ham(n))
        deliver(tmp_path / "Maildir" / ".Junk", f"cur/{n}:2,", spam(n))
    deliver(tmp_path / "Maildir", "new/9", spam(9))
    deliver(tmp_path / "Maildir" / ".Sent", "cur/8:2,S", ham(8))
    person.restart()
    (store,) = person.window.stores
    person.click(store.name)
    assert person.sees("1 unread")
    person.click("Import")
    assert [person.label_of(s) for s in ("Meeting 0", "Prize 0", "Prize 9", "Meeting 8")] == ["ham", "spam", "", ""]
    assert person.sees("models up to date")


def test_the_file_chooser_leads_to_a_preview(person, mail):
    person.click("Open mail or a table…")
    person.choose_file(mail / "spam.mbox")
    assert person.sees("Recognised as mbox: 20 messages")
    assert person.read(person.dialog.preview, "Subject")[:2] == ["Prize 0", "Prize 1"]


def test_classes_called_0_and_1_can_be_named_and_one_made_spam(person, tmp_path):
    person.drop(write_table(tmp_path / "t.csv", [(int(label == "spam"), text) for label, text in WORKED_EXAMPLE]))
    box_for(person, "0").setEditText("good")
    box_for(person, "1").setEditText("bad")
    person.choose(person.dialog.spam, "bad")
    person.click("Import")
    assert person.label_of("win cash prize today") == "bad"
    assert person.view.session.snapshot.catalog.class_named("bad").is_spam


def test_columns_can_be_chosen(person, tmp_path):
    rows = [(label, text, "north" if n % 2 else "south") for n, (label, text) in enumerate(WORKED_EXAMPLE)]
    person.drop(write_table(tmp_path / "t.csv", rows, ("label", "text", "region")))
    person.choose(person.dialog.columns["label"], "region")
    person.click("Import")
    assert set(person.listed("Label")) == {"north", "south"}


def test_one_class_for_the_whole_file(person, mail):
    person.drop(mail)
    person.click("One class for all")
    person.dialog.mapping.one_class.setEditText("old")
    person.click("Import")
    assert set(person.listed("Label")) == {"old"}


def test_a_file_that_is_no_mail_is_named_and_changes_nothing(taught, tmp_path):
    (path := tmp_path / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(200))
    before = taught.view.session.snapshot.state
    taught.drop(path)
    assert not isinstance(taught.dialog, ImportDialog)
    assert taught.sees("photo.png")
    taught.click("OK")
    assert taught.view.session.workspace.state() is before


def test_a_second_file_can_go_to_a_new_workspace_and_an_import_can_be_undone(taught, tmp_path):
    taught.press("Ctrl+Z")
    assert taught.sidebar()["All"] == "40"
    taught.import_(tmp_path / "new.mbox", "New workspace")
    assert taught.window.windowTitle().startswith("new")
    assert taught.sidebar()["All"] == "6"


def test_the_report_says_what_was_skipped(person, mail):
    (mail / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(200))
    write_mbox(mail / "spam.mbox", [spam(0)], "ab")
    person.import_(mail)
    assert person.sees("Found 42: 40 read, 1 duplicate, 1 skipped.")
    assert person.sees("photo.png")


def test_the_list_can_be_browsed_during_an_import_which_can_be_cancelled_and_continued(person, tmp_path, monkeypatch):
    path, release, parse_batch = (
        write_mbox(tmp_path / "big.mbox", map(ham, range(2500))),
        threading.Event(),
        parallel.parse_batch,
    )
    calls = []

    def stuck_on_the_second_batch(*arguments):
        calls.append(None)
        if len(calls) == 2:
            release.wait(30)
        return parse_batch(*arguments)

    monkeypatch.setattr(parallel, "parse_batch", stuck_on_the_second_batch)
    person.drop(path)
    person.button("Import").click()
    person.until(lambda: person.view.browser.messages.count and person.view.status.cancel.isVisible())
    person.until(lambda: "Meeting" in person.view.messages.reader.text.toPlainText())
    person.view.status.cancel.click()
    release.set()
    person.wait()
    assert person.sees("Stopped early")
    assert 0 < person.view.browser.messages.count < 2500
    person.import_(path, "Add")
    assert person.sidebar()["All"] == "2,500"


def test_a_table_of_numbers_is_explained_column_by_column_and_takes_no_mail(person, tmp_path, mail):
    rows = [(1 + n / 10 + 5 * big, 2.5 + n % 3, "big" if big else "small") for n in range(12) for big in (0, 1)]
    person.import_(write_table(tmp_path / "t.csv", rows, ("length", "width", "species")))
    assert person.why.explanation.model == "gaussian"
    assert person.read(person.why.contributions.table, "Reason")[2].startswith("length")
    person.click_word("length")
    assert person.sees("standard deviation")
    person.press("Ctrl+2")
    assert person.read(person.view.words.table, "Column") == ["length", "width"]
    person.press("Ctrl+4")
    assert person.view.words.isVisible()
    person.drop(mail)
    assert [answer.text() for answer in person.dialog.answers.values() if answer.isEnabled()] == ["New workspace"]


def test_where_the_columns_are_unclear_the_keys_start_at_the_choice(person, tmp_path):
    person.drop(write_table(tmp_path / "t.csv", [(text, text.upper()) for _, text in WORKED_EXAMPLE], ("a", "b")))
    assert person.sees("Choose the text column")
    assert person.dialog.focusWidget() is person.dialog.columns["text"]


def test_scrolling_the_folders_changes_no_class(person, mail):
    person.drop(mail)
    person.turn_wheel(box_for(person, "ham"))
    assert box_for(person, "ham").currentText() == "ham"


def test_undoing_the_only_import_while_its_rows_are_selected_says_so(person, mail):
    person.import_(mail)
    for key in ("Ctrl+Shift+A", "Ctrl+Z"):
        person.press(key)
    assert person.sees("Sort your mail")
    assert person.sees("Undone: Import")


def takeout(path, tags):
    messages = [f"X-Gmail-Labels: {tag}\n".encode() + ham(n) for n, tag in enumerate(tags)]
    return write_mbox(path, messages)


def test_a_takeout_without_junk_starts_unlabelled_and_leads_to_teaching(person, tmp_path):
    person.import_(takeout(tmp_path / "all.mbox", ["Inbox,Opened", "Archived,Opened"] * 3))
    assert set(person.listed("Label")) == {""}
    assert person.button("Start teaching")


def test_a_takeout_with_junk_starts_labelled(person, tmp_path):
    person.import_(takeout(tmp_path / "all.mbox", ["Inbox,Opened", "Spam"] * 3))
    assert set(person.listed("Label")) == {"ham", "spam"}


def test_tab_goes_through_the_dialog_from_the_top(person, tmp_path):
    person.drop(takeout(tmp_path / "all.mbox", ["Inbox,Opened", "Spam"] * 3))
    person.press("Tab")
    assert person.button("Junk and good mail").hasFocus()
    person.click("Cancel")
