"""The preview, filing and the activity, on a Maildir."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from nbdesk import Workspace

PRIZES = ["Prize 50", "Prize 51", "Prize 52"]


def places(maildir, subjects=PRIZES):
    return [folder for subject in subjects for folder in maildir.folders_of(subject)]


def test_the_preview_gives_reasons_and_moves_nothing(owner, maildir):
    owner.click("Sort…")
    assert owner.read(owner.dialog.folders, "To the folder") == ["Junk"]
    assert sorted(owner.read(owner.dialog.moves, "Subject")) == PRIZES
    assert all(reason.startswith("spam, ") for reason in owner.read(owner.dialog.moves, "Why"))
    owner.click("Cancel")
    assert places(maildir) == ["INBOX"] * 3


def test_one_click_moves_what_is_ticked_and_one_undo_puts_it_back(owner, maildir):
    owner.click("Sort…")
    owner.click_cell(owner.dialog.moves, owner.read(owner.dialog.moves, "Subject").index("Prize 51"))
    assert owner.read(owner.dialog.folders, "Moves") == ["2 of 3"]
    owner.click("Move 2 messages")
    assert places(maildir) == ["Junk", "INBOX", "Junk"]
    owner.press("Ctrl+Z")
    assert places(maildir) == ["INBOX"] * 3
    owner.menu("Edit", "Redo")
    assert places(maildir) == ["Junk", "INBOX", "Junk"]


def test_the_space_bar_unticks_the_selection(owner):
    owner.click("Sort…")
    owner.dialog.moves.selectAll()
    QTest.keyClick(owner.dialog.moves, " ")
    assert owner.read(owner.dialog.moves, "Why") == ["stays"] * 3
    assert not owner.button("Move").isEnabled()


@pytest.mark.parametrize("way", ["a click", "a double click", "Alt+W"])
def test_the_preview_leads_to_the_full_reasons_and_keeps_its_ticks(owner, way):
    owner.click("Sort…")
    preview = owner.dialog
    subject = owner.read(preview.moves, "Subject")[1]
    owner.click_cell(preview.moves, 0)
    owner.click_cell(preview.moves, 1, 3 if way == "a click" else 2)
    if way == "a double click":
        place = preview.moves.visualRect(preview.moves.currentIndex()).center()
        QTest.mouseDClick(preview.moves.viewport(), Qt.MouseButton.LeftButton, pos=place)
    elif way == "Alt+W":
        owner.press("Alt+W")
    owner.until(lambda: owner.dialog is not preview and owner.dialog.why.explanation)
    assert owner.dialog.why.explanation.message.subject == subject
    assert owner.sees("Why it would move to Junk")
    owner.click("Close")
    assert owner.button("Move 2 messages")


def test_an_example_opens_above_the_preview_and_leaves_the_list_alone(owner):
    listed = owner.listed()
    owner.click("Sort…")
    preview = owner.dialog
    owner.click("Show &why")
    owner.until(lambda: owner.dialog is not preview and owner.dialog.why.explanation)
    why = owner.dialog.why
    why.text.chosen.emit(next(row for row, found in enumerate(why.explanation.rows) if found.field == "subject"))
    owner.until(lambda: owner.sees("Taught by"))
    assert not why.card.show_all.isVisible()
    link = next(found for found in why.card.findChildren(QPushButton) if found.text() == "Open")
    title = link.accessibleName()
    link.click()
    owner.until(lambda: f"Open {why.explanation.message.subject}" == title)
    owner.click("Close")
    owner.click("Cancel")
    assert owner.listed() == listed


def test_alt_k_in_the_preview_ticks_keep_sorting(owner):
    owner.click("Sort…")
    owner.press("Alt+K")
    owner.until(owner.dialog.keep_sorting.isChecked)


def undo_after_throwing_one_away(owner, maildir):
    maildir.move("Prize 51", "Trash")
    owner.press("Ctrl+Z")
    assert places(maildir) == ["INBOX", "Trash", "INBOX"]


def shown_as_left_alone(owner):
    assert owner.sees("Left 1 message alone")
    owner.click("Show", owner.view.status)
    return owner.listed()


@pytest.fixture
def sorter(owner):
    """Someone who has sorted the inbox."""
    owner.click("Sort…")
    owner.click("Move 3 messages")
    return owner


def test_undo_reports_what_has_been_moved_since(sorter, maildir):
    undo_after_throwing_one_away(sorter, maildir)
    assert shown_as_left_alone(sorter) == ["Prize 51"]


def test_undo_reports_the_same_when_a_look_has_made_its_moves_first(sorter, maildir, monkeypatch):
    deliver = Workspace.deliver

    def after_a_look(workspace, task):
        workspace.update()
        return deliver(workspace, task)

    monkeypatch.setattr(Workspace, "deliver", after_a_look)
    monkeypatch.setattr(sorter.view.session.keeper, "is_look_due", lambda: False)
    undo_after_throwing_one_away(sorter, maildir)
    assert sorter.sees("Put back 2 messages.")
    assert shown_as_left_alone(sorter) == ["Prize 51"]


@pytest.mark.parametrize("is_seen_before_the_undo", [False, True])
def test_a_look_offers_to_show_what_it_left_alone(sorter, maildir, monkeypatch, is_seen_before_the_undo):
    session = sorter.view.session
    monkeypatch.setattr(session.keeper, "is_look_due", lambda: False)
    sorter.wait()
    maildir.move("Prize 51", "Trash")
    if is_seen_before_the_undo:
        session.workspace.update()
    session.workspace.travel(forward=False)
    session.look_at_sources()
    sorter.wait()
    assert shown_as_left_alone(sorter) == ["Prize 51"]


def test_late_news_of_verdicts_does_not_take_the_link_away(sorter, maildir):
    undo_after_throwing_one_away(sorter, maildir)
    session = sorter.view.session
    session.taught.emit(session.snapshot.changes_since(session.snapshot))
    assert shown_as_left_alone(sorter) == ["Prize 51"]


def test_a_move_that_a_newer_rule_contradicts_is_dropped_and_shown(owner, maildir):
    owner.click("Sort…")
    owner.view.session.workspace.set_rule("domain", "example.net", "ham")
    owner.click("Move 3 messages")
    assert owner.sees("Did not move 3 messages whose label or rule had changed.")
    owner.click("Show", owner.view.status)
    assert (sorted(owner.listed()), places(maildir)) == (PRIZES, ["INBOX"] * 3)


def test_labels_add_up_to_an_offer_to_file_them(owner, maildir):
    owner.go_to("Inbox")
    spam_key = str(owner.view.session.snapshot.catalog.class_named("spam").digit)
    for subject in ("Prize 50", "Meeting 50"):
        owner.select(subject)
        owner.press(spam_key)
    assert owner.view.browser.table.hasFocus()
    assert places(maildir, ["Prize 50", "Meeting 50"]) == ["INBOX"] * 2
    owner.click("File 2 messages in Junk (F)")
    assert places(maildir, ["Prize 50", "Meeting 50", "Prize 51"]) == ["Junk", "Junk", "INBOX"]


def test_the_key_files_at_once_and_an_undone_label_is_not_offered(owner, maildir):
    owner.go_to("Inbox")
    spam_key = str(owner.view.session.snapshot.catalog.class_named("spam").digit)
    owner.select("Prize 51")
    owner.press(spam_key)
    owner.press("Ctrl+Z")
    owner.select("Prize 50")
    owner.press_quickly(spam_key, "F")
    assert places(maildir) == ["Junk", "INBOX", "INBOX"]


def test_a_class_gets_the_folder_that_is_named_but_never_the_trash(owner, maildir):
    owner.menu("Classes", "spam", "Folder…")
    assert owner.button("In its usual place: Junk").isChecked()
    owner.type(owner.dialog.folder.lineEdit(), "Trash")
    owner.click("OK")
    assert owner.sees("does not sort mail into Trash")
    owner.type(owner.dialog.folder.lineEdit(), "Quarantine")
    owner.click("OK")
    owner.click("Sort…")
    assert owner.read(owner.dialog.folders, "To the folder") == ["Quarantine new"]
    owner.click("Move 3 messages")
    assert places(maildir) == ["Quarantine"] * 3


def test_the_activity_puts_one_message_back(owner, maildir):
    owner.click("Sort…")
    owner.click("Move 3 messages")
    owner.menu("Mailbox", "Activity")
    table = owner.dialog.table
    assert owner.read(table, "") == ["Put back"] * 3
    owner.click_cell(table, owner.read(table, "Subject").index("Prize 52"), len(table.columns) - 1)
    assert places(maildir) == ["Junk", "Junk", "INBOX"]
    assert owner.read(table, "Why")[0] == "you put it back"
    assert owner.read(table, "").count("Put back") == 2


def test_good_mail_in_junk_is_pointed_out_and_can_be_rescued(maildir, request):
    maildir.deliver("Meeting 60", "Junk")
    maildir.workspace.update()
    maildir.workspace.close()
    person = request.getfixturevalue("person")
    person.until(lambda: person.sees("1 message in the junk folder may be good"))
    person.wait()
    person.click("Show", person.view.notices)
    person.select("Meeting 60")
    person.press(str(person.view.session.snapshot.catalog.class_named("ham").digit))
    person.click("File 1 message in INBOX (F)")
    assert maildir.folders_of("Meeting 60") == ["INBOX"]


def test_mail_that_cannot_be_moved_says_why_and_offers_an_export(taught):
    taught.click("Sort…")
    assert taught.sees("an IMAP account or a Maildir")
    assert taught.button("Add an account…")
    taught.click("Export…")
    assert taught.dialog.heading.text() == "Export"


def test_enter_in_the_activity_explains_the_latest_move(owner):
    owner.click("Sort…")
    owner.click("Move 3 messages")
    owner.menu("Mailbox", "Activity")
    latest = owner.read(owner.dialog.table, "Subject")[0]
    QTest.keyClick(owner.dialog.table, "\r")
    owner.return_to_window()
    assert owner.listed() == [latest]
    assert owner.why.explanation.prediction.verdict == "spam"
