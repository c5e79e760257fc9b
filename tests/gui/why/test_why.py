"""From a verdict to its cause, and to its cure."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QTextCursor
from PySide6.QtWidgets import QApplication, QPushButton

from nbdesk.bayes.tuned.tuned_model import FROM_UNLABELLED
from nbdesk.gui.lanes import Lane
from nbdesk.gui.why.word_card import Context
from tests.workspace.invented import message, spam


def hover(widget, place):
    nothing = Qt.MouseButton.NoButton
    event = QMouseEvent(
        QEvent.Type.MouseMove, QPointF(place), QPointF(place), nothing, nothing, Qt.KeyboardModifier.NoModifier
    )
    QApplication.sendEvent(widget, event)


def try_text(person, text):
    person.press("Ctrl+4")
    person.type(person.view.try_it.editor.text, text)


def add(person, tmp_path, raw):
    (path := tmp_path / "one.eml").write_bytes(raw)
    person.import_(path, "Add")
    person.go_to("one.eml")


def reasons(person):
    return [line.text for line in person.why.contributions.table.lines]


def open_line(person, text):
    person.click_cell(person.why.contributions.table, next(n for n, one in enumerate(reasons(person)) if text in one))


def number(text):
    return float(text.replace("−", "-"))


@pytest.mark.parametrize("model", ["tuned", "multinomial", "bernoulli"])
def test_the_groups_shown_add_up_to_the_score(taught, model):
    taught.select("Prize 21")
    taught.click(taught.why.model_buttons[model].text())
    explanation, view = taught.why.explanation, taught.why.contributions
    if model == "tuned":
        taught.click("Scores by class")
    figures = zip(view.table.lines, taught.read(view.table, "spam"), strict=True)
    shown = [number(text) for line, text in figures if line.kind == "group"]
    score = explanation.prediction.scores["spam"]
    assert explanation.model == model
    assert sum(shown) == pytest.approx(score, abs=0.006 * len(shown))
    assert number(taught.read(view.total, "spam")[0]) == pytest.approx(score, abs=0.006)
    assert ("Words that it lacks" in reasons(taught)) == (model == "bernoulli")
    assert ("prize" in reasons(taught)) == (model != "tuned")


def test_tuned_starts_with_closed_groups_and_one_column_of_figures(taught):
    taught.select("Prize 21")
    table = taught.why.contributions.table
    assert {line.kind for line in table.lines} == {"group", "summary"}
    assert [column.is_number for column in table.columns] == [False, False, True]


def test_a_group_opens_by_click_or_key_and_stays_open_for_the_next_message(taught):
    taught.select("Prize 21")
    open_line(taught, "Wording")
    assert "casino in 18 spam, 0 ham" in taught.read(taught.why.contributions.table, "Reason")
    taught.press("Left")
    assert "prize" not in reasons(taught)
    taught.press("Right")
    taught.select("Prize 22")
    assert "prize" in reasons(taught)


def test_no_bar_runs_past_its_column(taught):
    for text in ("casino", "budget meeting agenda casino", "unheard"):
        try_text(taught, text)
        table = taught.why.contributions.table
        ends = [table.cell_at(place, 1).span[1] for place, line in enumerate(table.lines) if line.kind == "group"]
        assert all(-1e-9 <= end <= 1 + 1e-9 for end in ends)


def test_a_row_about_a_header_opens_to_its_counts_and_the_headers_value(taught):
    taught.select("Prize 21")
    open_line(taught, "Formatting")
    open_line(taught, "the form of its Date header")
    assert taught.sees("Date: 22 Mar 2026 12:00:00 +0000")
    assert taught.sees("of 20 messages")


def test_a_words_card_says_what_came_from_labels_and_what_from_unlabelled_mail(taught):
    taught.select("Prize 21")
    taught.click_word("prize")
    card = taught.why.card
    assert taught.sees("From your labels: ")
    parts = [*card.detail.parts, (FROM_UNLABELLED, {"spam": 0.25, "ham": -0.25})]
    card.look_up(
        taught.view.session.snapshot, lambda _: replace(card.detail, parts=parts), Context("", ("spam", "ham"))
    )
    taught.wait()
    assert taught.sees("From similar mail that has no label: 0.500 toward spam.")


def test_the_steps_from_score_to_probability_are_one_click_away(taught):
    taught.select("Prize 21")
    taught.click("How this becomes a probability")
    assert taught.sees("a lead of")
    taught.click("Back to the reasons")
    assert not taught.sees("a lead of")


def test_pointing_at_a_word_in_one_view_marks_it_in_the_other(taught):
    taught.select("Prize 21")
    text, table = taught.why.text, taught.why.contributions.table
    hover(text.viewport(), taught.place_of_word("prize"))
    assert reasons(taught)[table.pointed_row] == "Wording"
    hover(text.viewport(), QPointF(-5, -5))
    open_line(taught, "Wording")
    hover(text.viewport(), taught.place_of_word("prize"))
    assert reasons(taught)[table.pointed_row] == "prize"
    hover(text.viewport(), QPointF(-5, -5))
    hover(table.viewport(), table.visualRect(table.model().index(3, 0)).center())
    assert reasons(taught)[3] == taught.why.explanation.rows[text.pointed_row].token


def test_a_warning_shows_before_anything_is_labelled(person, tmp_path):
    html = '<a href="http://other.example/x">www.bank.example</a>'
    (path := tmp_path / "one.eml").write_bytes(message("Look", html, headers="Content-Type: text/html\n"))
    person.import_(path)
    assert person.sees("No verdict yet")
    assert person.sees("The link “www.bank.example” really leads to other.example.")
    assert person.sees("You have no other mail from anyone at example.com")


def test_a_label_is_shown_with_where_it_came_from(taught):
    taught.select("Prize 7")
    assert taught.sees("Labelled “spam”. It lay in spam when you imported it")


def test_tints_keep_their_places_past_emoji_and_very_long_lines(taught, tmp_path):
    add(taught, tmp_path, message("🎉🎉 jackpot", "🎉 cash\r\n" + "x" * 4100 + " 🎉 lottery " + "budget " * 500))
    text, rows = taught.why.text, taught.why.explanation.rows
    for start, end, row in text.page.marks.tolist():
        cursor = text.textCursor()
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        assert cursor.selectedText().replace("\u2029", "").lower() == rows[row].token
    assert len(text.page.marks) > 500
    assert max(map(len, text.toPlainText().split("\n"))) <= 2000


def test_the_verdict_follows_typing_and_names_stopwords_and_unknown_words(taught):
    taught.choose(taught.view.model, "Multinomial")
    try_text(taught, "the budget meeting")
    assert taught.why.explanation.prediction.predicted == "ham"
    try_text(taught, "the casino jackpot quokka")
    assert taught.why.explanation.prediction.predicted == "spam"
    table = taught.why.contributions.table
    assert {"the stopword", "quokka unknown"} <= set(taught.read(table, "Reason"))
    taught.click_heading(table, "Reason")
    assert reasons(taught)[2:6] == ["casino", "jackpot", "quokka", "the"]


def test_a_token_that_cannot_be_seen_is_named_by_its_code(taught):
    taught.press("Ctrl+4")
    taught.view.try_it.editor.text.setPlainText("cash \u0301 prize")
    taught.wait()
    open_line(taught, "Wording")
    assert "invisible U+0301" in reasons(taught)


def test_a_raw_message_can_be_pasted_or_dropped(taught, tmp_path):
    taught.press("Ctrl+4")
    QApplication.clipboard().setText(spam(40).decode())
    taught.press("Ctrl+V")
    assert taught.why.explanation.message.subject == "Prize 40"
    (path := tmp_path / "one.eml").write_bytes(spam(41))
    taught.drop(path, taught.view.try_it)
    assert taught.view.try_it.reader.text.toPlainText().startswith("Prize 41")
    assert taught.sidebar()["All"] == "46"


def test_a_word_leads_to_the_message_that_taught_it_and_to_its_relabelling(taught, tmp_path):
    add(taught, tmp_path, message("Stray", "quokka jackpot casino lottery"))
    taught.press("1")
    taught.click(taught.why.model_buttons["multinomial"].text())
    taught.click_word("quokka")
    assert taught.sees("once, in 1 of 21 messages")
    assert taught.sees("(1 + 1) ÷")
    assert taught.sees("Taught by 1 message")
    taught.menu("spam", start=taught.button("ham", taught.why.card).menu())
    assert taught.label_of("Stray") == "spam"


def test_a_word_is_leaned_and_ignored_from_its_card_and_both_are_undone(taught):
    taught.select("Prize 21")
    taught.click_word("prize")
    taught.menu("ham", start=taught.why.card.lean.menu())
    assert "Your leans" in reasons(taught)
    taught.click("Ignore")
    assert {row.use for row in taught.why.explanation.rows if row.token == "prize" and row.is_token} == {"ignored"}
    taught.press("Ctrl+Z")
    taught.press("Ctrl+Z")
    assert taught.view.session.snapshot.catalog.instructions() == []


def test_why_not_compares_with_any_class(person):
    person.click("Try the sample")
    last = person.why.explanation.ranking[-1]
    person.choose(person.why.rival, f"Why not {last}?")
    assert person.why.contributions.table.axis_names[1] == last
    person.click("Scores by class")
    assert person.why.contributions.table.columns[3].title == last
    assert person.why.text.pulls.names[1] == last


def test_what_would_change_it_and_similar_messages(taught):
    taught.choose(taught.view.model, "Multinomial")
    try_text(taught, "casino jackpot lottery budget meeting")
    taught.why.views.setCurrentIndex(1)
    taught.wait()
    assert taught.sees("it would lean to “ham”")
    try_text(taught, "casino jackpot lottery")
    taught.why.views.setCurrentIndex(2)
    taught.wait()
    labels = [
        button.text() for button in taught.why.similar.findChildren(QPushButton) if button.menu() and button.isVisible()
    ]
    assert labels == ["spam"] * 5


def test_hidden_evidence_and_another_filters_verdict_are_shown_and_copied(taught, tmp_path):
    html = '<p>Hi <a href="http://other.example/x">www.example.com</a></p><div style="display:none">budget agenda</div>'
    html += '<a href="http://other.example/y">http://www.example.com</a>'
    add(taught, tmp_path, message("Look", html, headers="Content-Type: text/html\nX-Spam-Status: Yes, score=9.1\n"))
    assert [warning.kind for warning in taught.why.warnings.shown] == ["link"]
    assert taught.sees("Another filter’s verdict")
    assert "budget agenda" in taught.why.text.toPlainText()
    taught.click("Copy the explanation")
    assert "Warning: The link" in QApplication.clipboard().text()


def test_long_hidden_text_is_shown_as_far_as_it_counts(taught, tmp_path):
    html = f'<p>Hi</p><div style="display:none">{"pad " * 1100}last</div>'
    add(taught, tmp_path, message("Look", html, headers="Content-Type: text/html\n"))
    shown = taught.why.text.toPlainText()
    assert "404 more characters, which do not count." in shown
    assert "last" not in shown


def test_a_rule_outranks_the_model_and_says_so(taught):
    taught.select("Prize 21")
    taught.menu("Label", "Always sort mail from mail.example.net", "ham")
    assert taught.sees("ham, by a rule")
    assert taught.sees("your rule for the domain mail.example.net")
    taught.press("Ctrl+2")
    taught.click_cell(taught.view.words.rules.table, 0)
    taught.click("Remove")
    taught.press("Ctrl+1")
    assert taught.why.explanation.prediction.verdict == "spam"


def test_the_words_tab_searches_sorts_and_charts(taught):
    taught.press("Ctrl+2")
    words = taught.view.words
    assert [{word.favours for word in chart.words} for chart in words.top_words.charts] == [{"ham"}, {"spam"}]
    taught.type(words.search, "ot")
    taught.click_heading(words.table, "Word")
    assert taught.read(words.table, "Word") == ["jackpot", "lottery", "notes"]
    taught.click_cell(words.table, 0)
    taught.click("Show all")
    assert set(taught.listed("Label")) == {"spam"}


def test_a_correction_lists_the_verdicts_that_it_changed(taught):
    taught.choose(taught.view.model, "Multinomial")
    taught.search("subject:meeting -subject:20 -subject:21 -subject:22")
    taught.press("Ctrl+Shift+A")
    before = taught.view.session.snapshot.verdicts
    taught.menu("Label", "New class")
    taught.answer("work")
    after = taught.view.session.snapshot.verdicts
    taught.click("Show")
    assert taught.view.browser.messages.ids.tolist() == np.flatnonzero(before != after).tolist()
    assert taught.sees(f"That changed {len(taught.listed())} verdicts")
    assert taught.listed("Note")[taught.listed().index("Meeting 21")] == "ham → work"


def test_to_review_moves_on_after_each_key(taught):
    taught.go_to("To review")
    seen = []
    for _ in range(6):
        seen.append(subject := taught.why.explanation.message.subject)
        taught.press("2" if "Prize" in subject else "1")
    assert len(set(seen)) == 6
    assert taught.sidebar()["To review"] == "0"


def test_a_message_whose_label_is_still_being_written_does_not_come_back_for_review(taught):
    taught.go_to("To review")
    session, table, release = taught.view.session, taught.view.browser.messages, threading.Event()
    first = table.current_id
    session.edit(lambda _: release.wait(60))
    taught.qtbot.keyClick(table, "1")
    session.workspace.recolour_class("ham", "#008080")
    taught.until(lambda: session.snapshot.catalog.colour_of("ham") == "#008080")
    taught.until(lambda: not session.lanes.is_busy(Lane.SEARCHING))
    ahead = table.ids[table.currentIndex().row() :]
    release.set()
    assert first not in ahead


def test_the_words_tab_keeps_its_place_when_the_models_retrain(taught):
    taught.press("Ctrl+2")
    table = taught.view.words.table
    taught.click_cell(table, 3)
    word = table.currentIndex().data()
    taught.view.session.edit(lambda workspace: workspace.label(41, "spam"))
    taught.wait()
    assert table.currentIndex().data() == word


def test_doubtful_finds_a_wrong_label(taught):
    taught.select("Prize 7")
    taught.press("1")
    taught.go_to("Doubtful")
    assert taught.listed()[0] == "Prize 7"
    assert "Looks like spam" in taught.listed("Note")[0]
