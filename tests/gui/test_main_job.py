"""Open, explain, relabel, retrain, undo, restart."""

import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QDrag
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from nbdesk import Workspace
from nbdesk.bayes import training
from tests.workspace.invented import ham, message, spam, write_mbox

ODD = "Gazebo flamingo"


def test_the_main_job_from_an_empty_window_to_a_restart(person, mail):
    odd = [
        message(f"{ODD} {n}", "gazebo flamingo trombone marzipan quokka meeting", f"x{n}@example.org") for n in (1, 2)
    ]
    assert person.sees("Sort your mail")
    person.import_(mail)
    person.import_(write_mbox(mail.parent / "new.mbox", odd), "Add")
    person.choose(person.view.model, "Multinomial")

    person.select(f"{ODD} 2")
    assert person.why.explanation.prediction.predicted == "ham"
    person.select(f"{ODD} 1")
    person.press("2")
    assert person.label_of(f"{ODD} 1") == "spam"
    assert person.sees("models up to date")
    person.select(f"{ODD} 2")
    assert person.why.explanation.prediction.predicted == "spam"

    person.restart()
    assert person.why.explanation.message.subject == f"{ODD} 2"
    assert person.label_of(f"{ODD} 1") == "spam"
    person.press("Ctrl+Z")
    assert person.label_of(f"{ODD} 1") == ""
    assert person.why.explanation.prediction.predicted == "ham"

    person.restart()
    person.menu("Edit", "Redo")
    assert person.label_of(f"{ODD} 1") == "spam"


def test_a_label_shows_while_the_models_still_train_on_another_thread(taught, monkeypatch):
    taught.select("Prize 21")
    threads, release, train = [], threading.Event(), training.train

    def slow_train(*arguments):
        threads.append(threading.current_thread())
        release.wait(30)
        return train(*arguments)

    monkeypatch.setattr(training, "train", slow_train)
    table = taught.view.browser.messages
    taught.qtbot.keyClick(table, "1")
    taught.until(lambda: threads and table.model().index(table.currentIndex().row(), 0).data() == "ham")
    taught.until(lambda: "refitting" in taught.why.model_buttons["tuned"].text())
    taught.until(lambda: "refitting" not in taught.why.model_buttons["bernoulli"].text())
    assert taught.sees("refitting tuned")
    assert threading.main_thread() not in threads
    release.set()
    taught.wait()
    assert taught.sees("models up to date")


def test_retraining_keeps_the_selection_and_the_scroll_position(taught):
    table = taught.view.browser.messages
    taught.go_to("spam")
    taught.select("Prize 3")
    taught.select("Prize 2", Qt.KeyboardModifier.ControlModifier)
    before = table.selected_ids().tolist(), table.ids[table.rowAt(0)]
    taught.press("1")
    assert (table.selected_ids().tolist(), table.ids[table.rowAt(0)]) == before
    assert table.rowAt(0) > 0
    assert taught.label_of("Prize 2") == taught.label_of("Prize 3") == "ham"


def test_buttons_and_the_context_menu_label(taught):
    table = taught.view.browser.messages
    taught.select("Meeting 20")
    taught.click("Label as spam")
    assert taught.label_of("Meeting 20") == "spam"

    QApplication.sendEvent(
        table.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(9, 9), QPoint(9, 9))
    )
    taught.menu("Clear label", start=QApplication.activePopupWidget())
    assert taught.label_of("Meeting 20") == ""


@pytest.mark.parametrize(("grouping", "labelled"), [("Not grouped", 41), ("By sender", 43)])
def test_a_message_or_a_group_is_dragged_onto_a_class(taught, monkeypatch, grouping, labelled):
    def carry(drag, _):
        taught.drop(drag.mimeData(), taught.view.sidebar.viewport(), taught.place_in_sidebar("ham"))

    monkeypatch.setattr(QDrag, "exec", carry)  # which would wait for a real pointer
    taught.go_to("new.mbox")
    taught.choose(taught.view.browser.grouping, grouping)
    rows = taught.view.browser.table.viewport()
    QTest.mousePress(rows, Qt.MouseButton.LeftButton, pos=QPoint(200, 9))
    QTest.mouseMove(rows, QPoint(100, 40))
    QTest.mouseRelease(rows, Qt.MouseButton.LeftButton, pos=QPoint(100, 40))
    assert taught.sees(f"{labelled} labelled")


def test_the_explanation_follows_the_current_row_when_the_selection_stays(taught):
    taught.press("Ctrl+Down")
    assert taught.why.explanation.message.subject == taught.listed()[1]


def test_a_long_class_name_leaves_room_for_the_verdict(taught):
    for name in ("ham", "spam", "bills"):
        taught.view.session.edit(lambda workspace, name=name: workspace.label(41, name))
        taught.view.session.edit(lambda workspace, name=name: workspace.rename_class(name, f"{name} of the year " * 4))
    taught.wait()
    assert taught.why.rival.isVisible()
    assert taught.why.headline.width() > taught.why.rival.width()


def test_a_narrow_window_keeps_room_for_the_subject(taught):
    table = taught.view.browser.messages
    subject, date = ([column.title for column in table.columns].index(title) for title in ("Subject", "Date"))
    taught.window.resize(900, 520)
    taught.wait()
    assert table.isColumnHidden(date)
    assert table.columnWidth(subject) > table.fontMetrics().horizontalAdvance("0" * 15)
    taught.window.resize(1600, 720)
    taught.wait()
    assert not table.isColumnHidden(date)


def test_labelling_everything_is_one_step(taught):
    before = taught.listed("Label")
    taught.press("Ctrl+Shift+A")
    assert taught.sees("Label all 46 as")
    taught.press("1")
    assert set(taught.listed("Label")) == {"ham"}
    taught.press("Ctrl+Z")
    assert taught.listed("Label") == before


def test_the_window_says_what_it_needs_until_two_classes_have_labels(person, tmp_path):
    person.import_(write_mbox(tmp_path / "export.mbox", [ham(1), spam(2), spam(3)]))
    assert person.sees("Nothing is labelled yet")
    person.select("Meeting 1")
    person.press("1")
    assert person.sees("Only ham has labels")
    person.select("Prize 2")
    person.press("2")
    person.select("Prize 3")
    assert person.why.explanation.prediction.predicted == "spam"


def test_classes_are_added_renamed_recoloured_merged_and_deleted(taught):
    taught.menu("Classes", "Add class")
    taught.answer("bills")
    taught.select("Meeting 20")
    taught.press("3")
    taught.menu("Classes", "bills", "Rename")
    taught.answer("R&D")
    assert taught.label_of("Meeting 20") == "R&D"

    taught.menu("Classes", "RD", "Colour")
    taught.dialog.setCurrentColor(Qt.GlobalColor.darkCyan)
    taught.dialog.accept()
    taught.return_to_window()
    assert taught.view.session.snapshot.catalog.colour_of("R&D") == "#008080"

    taught.menu("Classes", "RD", "Merge into", "spam")
    assert taught.label_of("Meeting 20") == "spam"
    taught.go_to("spam")
    taught.menu("Classes", "spam", "Delete")
    assert [entry.text for entry in taught.view.sidebar.entries if entry.pile and entry.pile.kind == "class"] == ["ham"]
    assert set(taught.listed("Label")) == {"ham", ""}


def test_the_sample_opens_in_a_workspace_that_is_thrown_away(person):
    person.click("Try the sample")
    folder = person.view.session.workspace.folder
    assert person.sees("model-written and model-labelled")
    assert int(person.sidebar()["All"]) >= 150
    assert person.why.explanation.prediction.predicted
    person.restart()
    assert not folder.exists()
    assert person.sees("Sort your mail")


def test_new_and_recent_workspaces(taught):
    taught.menu("File", "New workspace")
    taught.answer("Work")
    assert taught.window.windowTitle().startswith("Work")
    assert taught.sees("Sort your mail")
    taught.menu("File", "Recent workspaces", "My mail")
    assert taught.sidebar()["All"] == "46"


def test_the_window_reopens_on_the_same_tab_pile_and_order(taught):
    taught.go_to("spam")
    taught.click_heading(taught.view.browser.messages, "Subject")
    before = taught.listed()
    assert before == sorted(before)
    taught.press("Ctrl+2")
    taught.restart()
    assert taught.view.words.isVisible()
    taught.press("Ctrl+1")
    assert taught.listed() == before


def test_settings_retrain_the_textbook_models(taught):
    taught.choose(taught.view.model, "Multinomial")
    before = taught.why.explanation.prediction.scores
    taught.menu("Edit", "Settings")
    taught.dialog.form.alpha.setValue(0.25)
    taught.choose(taught.dialog.form.stemming, "English")
    taught.click("Apply")
    with Workspace(taught.view.session.workspace.folder) as workspace:
        assert (workspace.catalog.settings.options.alpha, workspace.catalog.settings.options.stemming) == (
            0.25,
            "english",
        )
        expected = workspace.explain(taught.view.browser.messages.current_id).prediction.scores
    assert taught.why.explanation.prediction.scores == expected != before


def test_every_tab_has_room_after_a_switch_of_workspace(taught, mail):
    taught.menu("File", "New workspace")
    taught.answer("Work")
    taught.import_(mail)
    boxes = [taught.view.tabs.tabRect(index) for index in range(4)]
    assert all(box.width() > 30 and box.right() <= taught.view.tabs.width() for box in boxes)
