"""Which columns get room."""

from nbdesk.gui.messages.column_widths import share_out

KEYS = ("label", "verdict", "from", "subject", "folder", "date")


def test_the_folder_shows_only_once_sender_and_subject_can_be_read():
    layouts = [share_out(KEYS, room, padding=2, longest_name=10, sorted_by="date") for room in range(60, 140)]
    with_folder = [widths for widths in layouts if "folder" in widths]
    assert 0 < len(with_folder) < len(layouts)
    assert all(widths["from"] >= 15 and widths["subject"] >= 26 for widths in with_folder)
