from nbdesk.text.typography import describe_typography, typography


def test_a_text_gives_its_length_and_the_width_start_and_end_of_its_lines():
    assert set(map(describe_typography, typography("Hi Jo,\n\n> 12 boxes are left"))) == {
        "a text of 16 to 31 characters",
        "a line of 0 to 7 characters",
        "a line that starts: capital, letter, space",
        "a line that ends: letter, “,”",
        "a blank line",
        "a line of 16 to 23 characters",
        "a line that starts: “>”, space, digit",
        "a line that ends: letter, letter",
    }


def test_line_ends_around_a_text_tell_nothing():
    assert typography("\nSee you\n\n") == typography("See you")
    assert typography("\n") == []


def test_other_markup_is_not_taken_for_typography():
    assert [describe_typography(token) for token in ("font", "width=wide", "text/html")] == [None] * 3
