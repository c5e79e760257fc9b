"""The window on its screen."""

from nbdesk.gui.window import Window
from nbdesk.gui.window_state import WindowState


def test_the_first_window_leaves_room_for_its_title_bar(qtbot, themed, home):
    window = Window(WindowState())
    qtbot.addWidget(window)
    assert window.height() <= window.screen().availableSize().height() - 30
