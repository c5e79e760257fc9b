"""Works the window as a person does: by clicking, typing and dropping, and by reading what is shown."""

import time

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLabel, QLineEdit

from nbdesk.gui.nouns import nouns_of
from nbdesk.gui.widgets.focus import give_keys
from nbdesk.gui.window import Window
from nbdesk.gui.window_state import WindowState

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
SECONDS_OF_PATIENCE = 60


class Person:
    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.start()

    def start(self, folder=None):
        self.window = Window(WindowState.load())
        self.window.start(folder)
        self.window.resize(1280, 720)
        self.window.show()
        self.return_to_window()

    def quit(self):
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def restart(self):
        self.quit()
        self.start()

    @property
    def view(self):
        return self.window.view

    @property
    def why(self):
        return (self.view.try_it if self.view.try_it.isVisible() else self.view.messages).why

    @property
    def dialog(self):
        return QApplication.activeModalWidget()

    def until(self, condition):
        deadline = time.monotonic() + SECONDS_OF_PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            self.qtbot.wait(1)

    def wait(self):
        """Until all background work has ended, and what it changed has been drawn."""
        for _ in range(2):
            self.qtbot.wait(1)
            self.until(lambda: not self.view.session.lanes.jobs)

    def return_to_window(self):
        self.wait()
        if not self.dialog:
            self.window.activateWindow()
            self.until(self.window.isActiveWindow)

    def button(self, text, within=None):
        found = (within or self.dialog or self.window).findChildren(QAbstractButton)
        (button,) = [b for b in found if b.isVisible() and text in (b.text(), b.accessibleName())]
        return button

    def click(self, text, within=None):
        QTest.mouseClick(self.button(text, within), LEFT)
        self.return_to_window()

    def press(self, keys):
        QTest.keySequence(QApplication.focusWidget(), QKeySequence(keys))
        self.wait()

    def press_quickly(self, *presses):
        """All before the window hears from any background lane."""
        for keys in presses:
            combination = QKeySequence(keys)[0]
            QTest.keyClick(QApplication.focusWidget(), combination.key(), combination.keyboardModifiers())
        self.wait()

    def type(self, widget, text):
        widget.setFocus()
        widget.selectAll()
        QTest.keyClick(widget, Qt.Key.Key_Delete)
        QTest.keyClicks(widget, text)
        self.wait()

    def answer(self, text):
        self.type(self.dialog.findChild(QLineEdit), text)
        self.click("OK")

    def choose(self, box, text):
        box.setCurrentIndex(index := [box.itemText(i) for i in range(box.count())].index(text))
        box.activated.emit(index)
        self.wait()

    def choose_file(self, path):
        dialog = self.dialog
        assert isinstance(dialog, QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.return_to_window()

    def menu(self, *path, start=None):
        """Follow the entries that begin with these words."""
        menu = start or self.window.menuBar()
        for words in path:
            if hasattr(menu, "aboutToShow"):
                menu.aboutToShow.emit()
            action = next(a for a in menu.actions() if a.text().replace("&", "").startswith(words))
            assert action.isEnabled(), words
            menu = action.menu()
        if popup := QApplication.activePopupWidget():
            popup.hide()
        action.trigger()
        self.return_to_window()

    def drop(self, data, widget=None, at=None):
        if not isinstance(data, QMimeData):
            path, data = data, QMimeData()
            data.setUrls([QUrl.fromLocalFile(str(path))])
        at, widget, copy = at or QPoint(5, 5), widget or self.window, Qt.DropAction.CopyAction
        QApplication.sendEvent(widget, QDragEnterEvent(QPointF(at), copy, data, LEFT, PLAIN))
        QApplication.sendEvent(widget, QDropEvent(QPointF(at), copy, data, LEFT, PLAIN))
        self.wait()

    def import_(self, path, answer="Import"):
        self.drop(path)
        self.click(answer)

    def search(self, text):
        self.type(self.view.search, text)
        self.until(lambda: self.view.browser.text == text)
        self.wait()

    def place_in_sidebar(self, text):
        sidebar = self.view.sidebar
        return sidebar.visualItemRect(sidebar.item([entry.text for entry in sidebar.entries].index(text))).center()

    def go_to(self, text):
        QTest.mouseClick(self.view.sidebar.viewport(), LEFT, pos=self.place_in_sidebar(text))
        self.wait()
        give_keys(self.view.browser)

    def sidebar(self):
        return {entry.text: entry.count for entry in self.view.sidebar.entries}

    def click_cell(self, table, row, column=0, modifier=PLAIN):
        table.scrollTo(index := table.model().index(row, column))
        QTest.mouseClick(table.viewport(), LEFT, modifier, table.visualRect(index).center())
        self.wait()

    def click_heading(self, table, title):
        header, section = table.horizontalHeader(), [column.title for column in table.columns].index(title)
        QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(section) + 12, 8))
        self.wait()

    def read(self, table, title):
        """A column, scrolling through it."""
        model, column = table.model(), [column.title for column in table.columns].index(title)
        top, texts = table.verticalScrollBar().value(), []
        while len(texts) < table.count:
            table.verticalScrollBar().setValue(len(texts))
            model.index(len(texts), len(table.columns) - 1).data()
            self.wait()
            texts += [model.index(row, column).data() for row in range(len(texts), table.rows_in_view().stop)]
        table.verticalScrollBar().setValue(top)
        return texts

    def listed(self, title=None):
        """By default the subjects, or what a table has in their place."""
        return self.read(self.view.browser.table, title or nouns_of(self.view.session.snapshot.catalog).title_column)

    def select(self, subject, modifier=PLAIN):
        self.click_cell(self.view.browser.messages, self.listed().index(subject), 1, modifier)

    def label_of(self, subject):
        return self.listed("Label")[self.listed().index(subject)]

    def place_of_word(self, word):
        text, rows = self.why.text, self.why.explanation.rows
        return next(box.center().toPoint() for row, box in text.boxes() if rows[row].token == word)

    def click_word(self, word):
        QTest.mouseClick(self.why.text.viewport(), LEFT, pos=self.place_of_word(word))
        self.wait()

    def turn_wheel(self, widget):
        at, none = QPointF(5, 5), Qt.MouseButton.NoButton
        event = QWheelEvent(at, at, QPoint(), QPoint(0, -120), none, PLAIN, Qt.ScrollPhase.NoScrollPhase, False)
        QApplication.sendEvent(widget, event)

    def sees(self, words, within=None):
        labels = (within or self.dialog or self.window).findChildren(QLabel)
        return any(label.isVisible() and words in label.text() for label in labels)
