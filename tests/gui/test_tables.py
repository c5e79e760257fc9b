"""A table has rows and columns."""

import re

import pytest
from PySide6.QtWidgets import QLabel

from tests.workspace.invented import WORKED_EXAMPLE, noisy_rows, write_table


def words_shown(person):
    tabs = person.view.tabs
    return tabs.tabText(0), tabs.tabText(1), person.view.browser.messages.columns[-1].title


def test_a_table_of_text_has_rows(person, tmp_path):
    person.import_(write_table(tmp_path / "t.csv", WORKED_EXAMPLE))
    assert words_shown(person) == ("Rows", "Words", "Text")
    assert person.sees("4 rows · 4 labelled")
    assert person.sees("Read 4 rows.")


def test_a_table_of_numbers_has_columns(person, tmp_path):
    rows = [(1.5 + n + 5 * big, 2.5 + n % 3, "big" if big else "small") for n in range(12) for big in (0, 1)]
    person.import_(write_table(tmp_path / "t.csv", rows, ("length", "width", "species")))
    assert words_shown(person) == ("Rows", "Columns", "Values")
    person.press("Ctrl+2")
    assert person.view.words.search.placeholderText() == "Find a column"


def test_a_file_that_is_only_scored_opens_within_the_screen(taught, tmp_path):
    taught.import_(write_table(tmp_path / "t.csv", WORKED_EXAMPLE), "Score only")
    (other,) = taught.window.scoring_windows
    screen, place = other.screen().availableGeometry(), other.geometry()
    assert place.bottom() <= screen.bottom()
    assert place.right() <= screen.right() or place.width() == other.minimumSizeHint().width()


def test_undo_and_export_speak_of_rows(person, tmp_path):
    person.import_(write_table(tmp_path / "t.csv", WORKED_EXAMPLE))
    person.select("win cash prize today")
    person.press("0")
    person.press("Ctrl+Z")
    assert person.sees("Undone: Clear the label of 1 row.")
    person.press("Ctrl+E")
    person.click("Choose where…")
    person.choose_file(tmp_path / "out.csv")
    assert person.sees("Exported 4 rows")
    person.click("OK")


def test_a_second_table_is_shown_once_added_and_is_what_export_offers(person, tmp_path):
    person.import_(write_table(tmp_path / "t.csv", WORKED_EXAMPLE))
    texts = ["win a cash prize now", "see you at lunch today"]
    person.drop(write_table(tmp_path / "second.csv", [(text,) for text in texts], ("text",)))
    assert person.sees("from what you have taught it")
    person.click("Add")
    assert person.listed() == texts
    person.press("Ctrl+E")
    assert person.dialog.scope.currentText() == "The current view: 2 rows"
    person.click("Cancel")


def test_a_long_class_name_is_whole_in_the_tip_of_a_model_button(person, tmp_path):
    start = "questions from customers about "
    person.import_(write_table(tmp_path / "t.csv", [(start + label, text) for label, text in WORKED_EXAMPLE]))
    person.select("win cash prize today")
    button = person.why.model_buttons["multinomial"]
    _, shown = button.text().splitlines()
    assert start + "spam" in button.toolTip()
    assert "…" in shown
    assert button.fontMetrics().horizontalAdvance(shown) < button.width()


def speaks_of_mail(text):
    return re.findall(r"(?i)[^.]*\b(?:messages?|mail|mailbox|headers)\b[^.]*", text.replace("raw message", ""))


def test_no_tab_speaks_of_mail_with_a_table_loaded(person, tmp_path):
    rows = [*noisy_rows(), *(("", f"word{number} you") for number in range(30))]
    person.import_(write_table(tmp_path / "t.csv", rows))
    person.click_cell(person.view.browser.messages, 0)
    for tab in range(1, 6):
        person.press(f"Ctrl+{tab}")
        for widget in person.window.findChildren(QLabel):
            assert not (widget.isVisible() and speaks_of_mail(widget.text())), widget.text()
    assert person.view.quality.results.quality
    person.press("Ctrl+T")
    assert person.sees("ham")
    assert not person.sees("mail")
    person.click("Close")


@pytest.mark.parametrize("key", ["Down", "Return"])
def test_a_key_leads_from_a_search_box_to_what_it_found(person, tmp_path, key):
    person.import_(write_table(tmp_path / "t.csv", WORKED_EXAMPLE))
    person.search("cash")
    person.press(key)
    assert person.view.browser.table.hasFocus()
    person.press("Ctrl+2")
    person.type(person.view.words.search, "cash")
    person.press(key)
    assert person.view.words.table.hasFocus()
    assert person.view.words.card.detail.title == "cash"
