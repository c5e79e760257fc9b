"""Keeping on sorting: the switch, the tray, and one nbdesk to a workspace."""

import subprocess
import sys
from contextlib import closing

import pytest

from nbdesk import Workspace
from nbdesk.gui.sorting import second_start, tray
from nbdesk.workspace import paths
from nbdesk.workspace.keeper import Keeper
from tests.gui.sorting.steps import click_close_button, switch_sorting_on

# The offscreen platform has no tray.
pytestmark = pytest.mark.qt_log_ignore(".*systemTrayWindowChanged", extend=True)


@pytest.fixture
def with_tray(monkeypatch):
    monkeypatch.setattr(tray, "has_tray", lambda: True)


def wait_until_read(person, count):
    person.until(lambda: len(person.view.session.snapshot.state.ids) == count)
    person.wait()


def test_nothing_moves_until_the_preview_has_switched_sorting_on(owner, maildir):
    owner.menu("Mailbox", "Keep sorting")
    owner.click("Cancel")
    maildir.deliver("Prize 60")
    wait_until_read(owner, 45)
    switch_sorting_on(owner)
    assert owner.button("Sorting new mail")
    maildir.deliver("Prize 61")
    owner.until(lambda: owner.sees("Moved 1"))
    assert [maildir.folders_of(subject) for subject in ("Prize 60", "Prize 61")] == [["INBOX"], ["Junk"]]


def test_mail_that_arrives_during_the_preview_is_sorted_and_unticked_mail_stays(owner, maildir):
    owner.menu("Mailbox", "Keep sorting")
    owner.click_cell(owner.dialog.moves, owner.read(owner.dialog.moves, "Subject").index("Prize 51"))
    maildir.deliver("Prize 60")
    wait_until_read(owner, 45)
    owner.click("Move 2 messages")
    owner.until(lambda: len(owner.view.session.workspace.activity()) > 2)
    owner.wait()
    assert [maildir.folders_of(f"Prize {number}") for number in (50, 51, 60)] == [["Junk"], ["INBOX"], ["Junk"]]


def test_far_more_moves_than_usual_wait_for_an_answer(owner, maildir):
    switch_sorting_on(owner)
    for number in range(100, 130):
        maildir.deliver(f"Prize {number}")
    owner.until(lambda: owner.sees("about to move far more"))
    owner.wait()
    assert maildir.folders_of("Prize 100") == ["INBOX"]
    owner.click("Look at the moves…")
    owner.click("Move 33 messages")
    assert maildir.folders_of("Prize 100") == ["Junk"]
    assert not owner.sees("about to move far more")


def test_the_close_button_ends_nbdesk_while_it_is_not_sorting(owner, with_tray):
    click_close_button(owner)
    assert owner.window.is_closed


def test_without_a_tray_the_person_chooses_to_stay_or_to_quit(owner):
    switch_sorting_on(owner)
    click_close_button(owner)
    assert owner.sees("no tray")
    owner.click("Keep it open")
    assert owner.window.isVisible()
    click_close_button(owner)
    owner.button("Quit").click()
    assert owner.window.is_closed


def test_the_tray_pauses_opens_the_window_and_quits(owner, maildir, with_tray):
    switch_sorting_on(owner)
    click_close_button(owner)
    assert not owner.window.isVisible()
    actions = owner.window.tray.icon.contextMenu().actions()

    def choose(text):
        next(action for action in actions if action.text().replace("&", "") == text).trigger()

    choose("Pause sorting")
    maildir.deliver("Prize 60")
    wait_until_read(owner, 45)
    assert maildir.folders_of("Prize 60") == ["INBOX"]
    choose("Go on sorting")
    owner.until(lambda: "Moved 1" in owner.view.status.notice.text())
    assert maildir.folders_of("Prize 60") == ["Junk"]
    choose("Open nbdesk")
    assert owner.window.isVisible()
    click_close_button(owner)
    choose("Quit")
    assert owner.window.is_closed


def test_a_second_start_raises_the_window_and_hands_over_its_files(owner, mail, with_tray):
    switch_sorting_on(owner)
    click_close_button(owner)
    command = [sys.executable, "-m", "nbdesk", "--workspace", paths.default_workspace(), "open", mail / "ham.mbox"]
    with subprocess.Popen(command) as second:
        try:
            owner.until(lambda: second.poll() is not None)
        finally:
            second.kill()
    assert second.returncode == 0
    owner.wait()
    assert owner.window.isVisible()
    assert owner.sees("ham.mbox")


def test_a_window_that_does_not_answer_is_not_waited_for(owner, monkeypatch):
    monkeypatch.setattr(second_start, "SECONDS_TO_WAIT", 0)
    assert not second_start.hand_over(paths.default_workspace(), [])
    assert not list(paths.default_workspace().glob("locks/*.start"))


def test_beside_another_watcher_the_window_says_so_and_takes_over_later(maildir, request):
    with Workspace(paths.default_workspace()) as other, closing(Keeper(other)) as keeper:
        assert keeper.serve(print)
        person = request.getfixturevalue("person")
        assert person.sees("Another nbdesk")
        person.click("Sort…")
        person.click("Move 3 messages")
        assert maildir.folders_of("Prize 50") == ["Junk"]
    person.until(lambda: not person.sees("Another nbdesk"))
    assert person.view.session.keeper.is_serving
