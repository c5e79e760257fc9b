"""The preview, filing and the activity, on a Maildir."""

from PySide6.QtTest import QTest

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


def test_undo_reports_what_has_been_moved_since(owner, maildir):
    owner.click("Sort…")
    owner.click("Move 3 messages")
    maildir.move("Prize 51", "Trash")
    owner.press("Ctrl+Z")
    assert places(maildir) == ["INBOX", "Trash", "INBOX"]
    assert owner.sees("Left 1 alone")
    owner.click("Show", owner.view.status)
    assert owner.listed() == ["Prize 51"]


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
