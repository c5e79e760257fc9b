"""A table has rows and columns."""

from tests.workspace.invented import WORKED_EXAMPLE, write_table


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


def test_a_file_that_is_only_scored_opens_within_the_screen(taught, tmp_path):
    taught.import_(write_table(tmp_path / "t.csv", WORKED_EXAMPLE), "Score only")
    (other,) = taught.window.scoring_windows
    screen, place = other.screen().availableGeometry(), other.geometry()
    assert place.bottom() <= screen.bottom()
    assert place.right() <= screen.right() or place.width() == other.minimumSizeHint().width()
