"""Reading a message: its quotations, links, tints and source."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest

from nbdesk.gui.why.quotations import quotations
from tests.gui.why.test_why import add, hover
from tests.workspace.invented import message

QUOTED = "> one casino\n> two\n> three\n> four"
OUTLOOK = "-----Original Message-----\nFrom: Bo\nSent: Monday\nTo: Ana\n\nEarlier."


def visible_lines(text):
    document = text.document()
    blocks = (document.findBlockByNumber(number) for number in range(document.blockCount()))
    return [block.text() for block in blocks if block.isVisible()]


def place_of(text, position):
    cursor = text.textCursor()
    cursor.setPosition(position)
    return text.cursorRect(cursor).center()


def between(text, start, end):
    cursor = text.textCursor()
    cursor.setPosition(start)
    cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
    return cursor.selectedText()


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        (f"Yes.\n{QUOTED}\nBye.", [QUOTED]),
        (f"Yes.\n\n{OUTLOOK}", [OUTLOOK]),
        ("> Shall we?\nYes.", []),
        (QUOTED, []),
        (OUTLOOK, []),
    ],
    ids=["marked", "outlook", "short", "nothing else", "forwarded"],
)
def test_long_quotations_in_a_reply_are_found(text, folded):
    assert [text[start:end] for start, end in quotations(text)] == folded


def test_a_quotation_is_folded_until_it_is_clicked(taught, tmp_path):
    add(taught, tmp_path, message("Re: 🎉", f"Yes.\n{QUOTED}\nBye budget."))
    text = taught.why.text
    assert visible_lines(text)[-4:] == ["Yes.", "··· 4 quoted lines", "Bye budget.", ""]
    assert "budget" in {taught.why.explanation.rows[row].token for row, _ in text.boxes()}
    QTest.mouseClick(text.viewport(), Qt.MouseButton.LeftButton, pos=place_of(text, text.page.folds[0].caption + 5))
    assert "> four" in visible_lines(text)
    taught.click("Fold")
    assert "> four" not in visible_lines(text)


def test_a_link_shows_where_it_leads_and_the_words_after_it_keep_their_tints(taught, tmp_path):
    html = '<p>🎉 <a href="https://pay.other.example/now">Claim it</a> casino jackpot</p>'
    add(taught, tmp_path, message("Look", html, headers="Content-Type: text/html\n"))
    text, rows = taught.why.text, taught.why.explanation.rows
    (link,) = text.page.links
    assert between(text, link.start, link.end) == "Claim it"
    assert "Claim it → other.example casino" in text.toPlainText()
    assert all(between(text, start, end).lower() == rows[row].token for start, end, row in text.page.marks.tolist())
    hover(text.viewport(), place_of(text, link.start + 2))
    assert "https://pay.other.example/now" in text.toolTip()


def test_only_telling_words_are_tinted_and_the_tints_can_be_switched_off(taught, tmp_path):
    add(taught, tmp_path, message("Look", "the casino, and 21 jackpot"))
    text, rows = taught.why.text, taught.why.explanation.rows
    tinted = {rows[row].token for row in text.pulls.tinted}
    assert {"casino", "jackpot"} <= tinted
    assert tinted.isdisjoint({"the", "and", "21", ","})
    before = text.grab().toImage()
    taught.click("Tints")
    assert text.grab().toImage() != before


def test_the_source_is_fetched_when_asked_for_and_falls_back_to_the_stored_headers(taught, tmp_path):
    reader = taught.view.messages.reader
    taught.select("Prize 21")
    assert reader.source.text.toPlainText() == ""
    taught.click("Source")
    assert "Subject: Prize 21\n\n" in reader.source.text.toPlainText()
    taught.select("Prize 22")
    assert reader.text.isVisible()
    (tmp_path / "new.mbox").unlink()
    taught.click("Source")
    assert reader.source.text.toPlainText().endswith("Subject: Prize 22")
    assert taught.sees("The original has moved")
