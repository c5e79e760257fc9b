"""Nothing is lost, nothing leaks, and everything can be reached."""

import subprocess
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QLineEdit, QPlainTextEdit, QWidget

from nbdesk import Workspace
from nbdesk.gui.widgets.lazy_table import Table
from tests.workspace.invented import command, message

HOSTILE = '<img src="x.png"><b>\u202egpj\x1b[31m'


def test_the_window_and_the_command_line_see_each_other(taught):
    folder = taught.view.session.workspace.folder
    subprocess.run(command(folder, "label", "urgent", 41), check=True, capture_output=True)
    taught.until(lambda: "urgent" in taught.sidebar())
    taught.select("Meeting 21")
    taught.press("3")
    listed = subprocess.run(command(folder, "list", "label:urgent", "--json"), check=True, capture_output=True)
    assert len(listed.stdout.splitlines()) == 2


def test_closing_stops_long_work_and_finishes_every_edit(taught):
    session, started = taught.view.session, threading.Event()

    def endless(_, task):
        started.set()
        while True:
            task.check()

    session.job("Working", endless)
    started.wait(30)
    for id_ in range(41, 47):
        session.edit(lambda workspace, id_=id_: workspace.label(id_, "last"))
    taught.window.close()
    assert not [thread for thread in threading.enumerate() if thread.name in ("jobs", "edits", "training")]
    with Workspace(session.workspace.folder) as workspace:
        assert len(workspace.find("label:last")) == 6


def test_a_damaged_workspace_is_left_alone_and_its_labels_are_restored(taught):
    taught.select("Prize 21")
    taught.press("1")
    database = taught.view.session.workspace.folder / "workspace.sqlite"
    taught.quit()
    database.write_bytes(damaged := b"ruin" * 5000)
    taught.start()
    assert taught.sees("The workspace is damaged")
    taught.click("Restore")
    taught.click("OK")
    assert taught.label_of("Prize 21") == "ham"
    assert database.read_bytes() == damaged


def test_an_unexpected_error_shows_details_that_hold_no_mail(taught):
    def fail(workspace):
        raise ValueError(workspace.snapshot().message(1).subject)

    taught.view.session.edit(fail)
    taught.wait()
    assert taught.sees("Something went wrong")
    taught.click("Copy details")
    assert "ValueError" in QApplication.clipboard().text()
    assert "Meeting" not in QApplication.clipboard().text()


def test_markup_and_control_characters_stay_inert_everywhere(taught, tmp_path):
    headers = f"List-Unsubscribe: <{HOSTILE}>\nX-Spam-Status: {HOSTILE}\n"
    (path := tmp_path / "one.eml").write_bytes(
        message(HOSTILE, f"{HOSTILE} cash", f'"{HOSTILE[5:]}" <a@example.com>', headers)
    )
    taught.import_(path, "Add")
    taught.go_to("one.eml")
    taught.menu("Label", "New class")
    taught.dialog.findChild(QLineEdit).setText(HOSTILE)
    taught.click("OK")
    taught.click_word("cash")
    for key in ("Ctrl+2", "Ctrl+3", "Ctrl+1"):
        taught.press(key)
    texts, tips = [], []
    for widget in taught.window.findChildren(QWidget):
        tips.append(widget.toolTip())
        if isinstance(widget, QLabel):
            assert widget.textFormat() == Qt.TextFormat.PlainText
        if isinstance(widget, QLabel | QAbstractButton):
            texts.append(widget.text())
        if isinstance(widget, QPlainTextEdit):
            texts.append(widget.toPlainText())
        if isinstance(widget, Table):
            cells = [
                widget.model().index(row, column)
                for row in widget.rows_in_view()
                for column in range(len(widget.columns))
            ]
            texts += [cell.data() for cell in cells]
            tips += [cell.data(Qt.ItemDataRole.ToolTipRole) for cell in cells]
    tips += [taught.view.sidebar.item(row).toolTip() for row in range(taught.view.sidebar.count())]
    assert sum("<img" in text for text in texts) > 4
    assert any("&lt;img" in tip for tip in tips)
    assert not [tip for tip in tips if "<img" in tip]
    assert not [text for text in texts + tips if "\u202e" in text or "\x1b" in text]


@pytest.mark.parametrize("keys", ["Ctrl+1", "Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+,", "Ctrl+E", "F1"])
def test_every_control_has_a_name_and_can_be_reached_with_tab(taught, keys):
    taught.press(keys)
    top = taught.dialog or taught.window
    top.activateWindow()
    taught.until(top.isActiveWindow)
    reached = set()
    for _ in range(60):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        reached.add(QApplication.focusWidget())
    controls = {
        widget
        for widget in top.findChildren(QWidget)
        if widget.isVisible()
        and widget.isEnabled()
        and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        and not widget.focusProxy()
    }
    assert controls <= reached
    assert [w for w in controls if not (w.accessibleName() or (isinstance(w, QAbstractButton) and w.text()))] == []


def test_help_lists_the_keys(taught):
    taught.press("F1")
    assert taught.sees("Ctrl+R")
    assert taught.sees("Accept its verdict")
