"""With dozens of classes, each is still a key or two away."""

from itertools import product

import pytest
from PySide6.QtTest import QTest

from nbdesk import Workspace
from nbdesk.gui import theme
from nbdesk.gui.widgets.short_names import short_names
from nbdesk.mail.labelling import Labelling
from nbdesk.workspace import paths
from nbdesk.workspace.edits import COLOURS
from tests.workspace.invented import message, write_mbox

TOPICS = [
    "apple",
    "birch",
    "cedar",
    "daisy",
    "elder",
    "fern",
    "gorse",
    "hazel",
    "iris",
    "larch",
    "maple",
    "oak",
    "pine",
    "rowan",
]


@pytest.fixture
def filer(home, tmp_path, request):
    """Someone with fourteen folders, and two messages that are in none."""
    for topic in TOPICS:
        mail = [message(f"{topic} {n}", f"{topic} {topic}wood {topic}leaf") for n in range(3)]
        write_mbox(tmp_path / "Folders" / f"garden project {topic}", mail)
    new = [message(f"New {topic}", f"{topic} {topic}wood {topic}leaf", day=2) for topic in ("pine", "rowan")]
    with Workspace(paths.default_workspace()) as workspace:
        workspace.import_mail(tmp_path / "Folders", Labelling("each"))
        workspace.import_mail(write_mbox(tmp_path / "new.mbox", new))
    return request.getfixturevalue("person")


def offered(person):
    return [made.accessibleName().removeprefix("Label as ") for made in person.view.messages.label_bar.buttons]


def test_the_three_likeliest_classes_have_keys_of_their_own(filer):
    filer.select("New rowan")
    assert offered(filer) == filer.why.explanation.ranking[:3]
    filer.press("Q")
    filer.select("New pine")
    second = offered(filer)[1]
    filer.press("W")
    assert [filer.label_of("New rowan"), filer.label_of("New pine")] == ["garden project rowan", second]


def test_a_key_that_comes_too_soon_never_gives_the_last_message_s_class(filer):
    filer.select("New rowan")
    filer.press_quickly("Down", "Q")
    assert filer.view.browser.messages.cell_at(1, 3).text == "New pine"
    assert filer.label_of("New pine") == ""


@pytest.mark.parametrize(("typed", "label"), [("MAP gard", "garden project maple"), ("bills", "bills")])
def test_typing_finds_any_class_or_makes_one(filer, typed, label):
    filer.select("New pine")
    filer.press("L")
    filer.type(filer.dialog.field, typed)
    QTest.keyClick(filer.dialog.field, "\r")
    filer.return_to_window()
    assert filer.label_of("New pine") == label


def test_going_to_a_class_unfolds_it_in_the_sidebar(filer):
    assert "5 more classes" in filer.sidebar()
    filer.press("Ctrl+K")
    filer.type(filer.dialog.field, "oak")
    filer.click("Choose")
    sidebar = filer.view.sidebar
    assert sidebar.entries[sidebar.currentRow()].pile == filer.view.browser.pile
    assert sorted(filer.listed()) == ["oak 0", "oak 1", "oak 2"]


def test_a_digit_can_go_to_another_class(filer):
    filer.menu("Classes", "garden project rowan", "Digit", "1")
    filer.select("New rowan")
    filer.press("1")
    assert filer.label_of("New rowan") == "garden project rowan"


def test_in_a_narrow_window_sender_and_subject_keep_their_room_and_names_stay_distinct(filer):
    filer.window.resize(1024, 720)
    table = filer.view.browser.messages
    filer.listed()
    widths = {column.title: table.columnWidth(index) for index, column in enumerate(table.columns)}
    assert widths["Subject"] > max(widths["Verdict"], widths["Label"])
    assert widths["From"] > widths["Label"] > 0
    assert len({table.cell_at(row, 0).short for row in range(table.count)} - {""}) == len(TOPICS)


@pytest.mark.parametrize("room", [5, 8, 12])
def test_shortened_names_fit_and_differ(room):
    names = ["prc", "prc_2000_assoc_mid_year", "prc_2000_year_end", "Home/Bills/2025", "Home/Bills/2026", "Home/Bills"]
    short = short_names(names, len, room)
    assert len(set(short.values())) == len(names)
    assert max(map(len, short.values())) <= room
    assert short["prc"] == "prc"


def test_neighbours_never_share_a_colour():
    for first, second in product(COLOURS, repeat=2):
        kept, other = theme.told_apart(first, second)
        assert kept == first != other
    assert theme.told_apart("#2f86d6", "#e0601c") == ("#2f86d6", "#e0601c")
