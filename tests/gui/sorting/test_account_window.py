"""Accounts in the window, on Dovecot."""

import threading

from PySide6.QtTest import QTest

from nbdesk.gui.lanes import Lane
from tests.gui.person import LEFT
from tests.gui.sorting.steps import describe_account, field, switch_sorting_on
from tests.mail.sources.imap.test_thunderbird_accounts import make_profile
from tests.workspace.invented import files_in, spam

NEW = ["Prize 50", "Prize 51"]


def logins(scene):
    return len(scene.proxy.sent("AUTHENTICATE"))


def test_a_large_provider_needs_only_an_address_and_a_password(person):
    person.click("Add an account…")
    person.type(field(person, "Address"), "ana@gmail.com")
    assert person.sees("Gmail needs an app password")
    assert not field(person, "Server").isVisible()
    person.type(field(person, "Address"), "ana@outlook.com")
    assert field(person, "Command").isVisible()
    assert not field(person, "Password").isVisible()


def test_an_unknown_provider_unfolds_the_server_settings(person):
    person.click("Add an account…")
    person.type(field(person, "Address"), "ana@example.test")
    person.type(field(person, "Password"), "secret")
    person.click("Connect")
    assert person.sees("does not know the IMAP server")
    assert field(person, "Server").isVisible()


def test_thunderbirds_account_is_offered_ready_made(person, tmp_path):
    make_profile(tmp_path, [{"type": "imap", "hostname": "127.0.0.1", "userName": "ana", "port": 1143}], listed=[1])
    person.click("Add an account…")
    person.click("1@example.test")
    typed = [field(person, name).text() for name in ("Address", "Server", "Port", "User name")]
    assert typed == ["1@example.test", "127.0.0.1", "1143", "ana"]


def test_a_wrong_password_is_told_in_place_and_the_right_one_is_not_stored(served, person):
    person.click("Add an account…")
    describe_account(person, served, "wrong")
    person.choose(person.dialog.form.labelling, "A class for each folder")
    person.click("Connect")
    assert person.sees("refused the password")
    assert field(person, "Server").text() == served.server.host
    person.type(field(person, "Password"), served.server.password)
    person.click("Connect")
    assert person.sidebar()[served.server.user] == "42"
    assert person.view.session.snapshot.catalog.sources[0].labelling.kind == "each"
    assert not any(b"secret" in content for content in files_in(person.view.session.workspace.folder).values())


def test_an_account_whose_reading_was_cancelled_is_read_on_when_asked(served, person):
    is_reading, may_go_on = threading.Event(), threading.Event()
    served.proxy.before("EXAMINE", lambda: (is_reading.set(), may_go_on.wait()))
    person.click("Add an account…")
    describe_account(person, served, served.server.password)
    try:
        QTest.mouseClick(person.button("Connect"), LEFT)
        person.until(lambda: is_reading.is_set() and person.view.status.cancel.isVisible())
        person.until(lambda: person.sees("Messages appear here as they are read"))
        QTest.mouseClick(person.view.status.cancel, LEFT)
    finally:
        may_go_on.set()
    person.wait()
    assert person.sees("Stopped early")
    person.menu("Sources", served.server.user, "Read new mail")
    person.until(lambda: person.sidebar()[served.server.user] == "42")


def test_an_account_is_sorted_put_back_and_kept_sorted(served, connected):
    connected.click("Sort…")
    connected.click("Move 2 messages")
    assert served.holds("INBOX") == []
    connected.press("Ctrl+Z")
    assert sorted(served.holds("INBOX")) == NEW
    switch_sorting_on(connected)
    served.server.deliver(spam(60))
    connected.until(lambda: connected.sees("Moved 1 message"))
    assert sorted(served.holds("INBOX")) == NEW
    assert "Prize 60" in served.holds("Junk")


def test_offline_shows_quietly_and_moves_wait_for_the_server(served, connected):
    served.proxy.answer = lambda command: b"NO [UNAVAILABLE] Later"
    served.proxy.hang_up()
    connected.until(lambda: connected.sidebar()[served.server.user] == "offline")
    assert not connected.dialog
    assert not connected.view.notices.isVisible()
    connected.click("Sort…")
    assert connected.sees("cannot be reached just now")
    connected.click("Move 2 messages")
    assert connected.sees("2 moves will be made at the next look")
    served.proxy.answer = lambda command: None
    connected.menu("Sources", served.server.user, "Check now")
    connected.until(lambda: connected.sidebar()[served.server.user] == "42")
    assert served.holds("INBOX") == []


def test_a_refused_password_shows_on_the_account_and_is_not_sent_again(served, connected):
    served.proxy.answer = lambda command: b"NO Wrong" if command.startswith("AUTHENTICATE") else None
    before = logins(served)
    served.proxy.hang_up()
    connected.until(lambda: connected.sidebar()[served.server.user] == "sign in")
    assert connected.sees("refused the password")
    connected.press("F5")
    connected.until(lambda: connected.dialog)
    connected.click("Not now")
    assert logins(served) == before + 1
    served.proxy.answer = lambda command: None
    connected.click("Give the password…")
    connected.type(field(connected, "Password"), served.server.password)
    connected.click("Connect")
    connected.until(lambda: connected.sidebar()[served.server.user] == "42")


def test_with_no_keyring_each_start_asks_for_the_password(served, connected, monkeypatch):
    monkeypatch.setattr("nbdesk.mail.sources.imap.secrets._passwords_of_this_run", {})
    connected.restart()
    served.server.deliver(spam(60))
    connected.until(lambda: connected.dialog)
    connected.type(field(connected, "Password"), served.server.password)
    connected.click("Connect")
    connected.until(lambda: connected.sidebar()[served.server.user] == "43")


def test_a_server_that_hangs_holds_up_no_label_no_undo_and_no_closing(served, connected):
    is_hanging, may_go_on = threading.Event(), threading.Event()
    served.proxy.before("UID MOVE", lambda: (is_hanging.set(), may_go_on.wait()))
    session = connected.view.session
    connected.select("Prize 50")
    try:
        connected.click("Sort…")
        QTest.mouseClick(connected.button("Move 2 messages"), LEFT)
        connected.until(is_hanging.is_set)
        connected.view.messages.labeller.label("ham")
        connected.until(lambda: session.snapshot.state.to_undo == "Label 1 message ham")
        connected.window.menus.undo.trigger()
        connected.until(lambda: session.snapshot.state.to_undo == "Move 2 messages")
        assert session.lanes.is_busy(Lane.MOVING)
        connected.window.close()
        connected.until(lambda: all(thread.name != "MOVING" for thread in threading.enumerate()))
    finally:
        may_go_on.set()


def test_an_account_is_not_added_to_the_sample(person):
    person.click("Try the sample")
    person.click("Sort…")
    assert person.sees("cannot move mail in inbox.mbox")
    person.click("Add an account…")
    assert field(person, "Address").isVisible()
    assert not person.view.session.workspace.is_temporary


def test_mail_that_reaches_an_account_during_the_preview_is_sorted_at_once(served, connected, monkeypatch):
    monkeypatch.setattr("nbdesk.workspace.watching.SECONDS_BETWEEN_LOOKS", 600)
    connected.menu("Mailbox", "Keep sorting")
    connected.click_cell(connected.dialog.folders, 0)
    served.server.deliver(spam(60))
    connected.until(lambda: connected.sidebar()[served.server.user] == "43")
    connected.click("Keep sorting")
    connected.until(lambda: connected.sees("Moved 1"))
    assert [one.subject for one in connected.view.session.workspace.activity()] == ["Prize 60"]
