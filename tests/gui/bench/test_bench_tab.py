import pytest
from PySide6.QtWidgets import QApplication

from nbdesk.bayes.options import Options
from tests.workspace.invented import noisy_rows, write_table


@pytest.fixture
def student(person, tmp_path):
    person.import_(write_table(tmp_path / "rows.csv", noisy_rows()))
    person.press("Ctrl+5")
    return person


def wait_for_run(person, number):
    person.until(lambda: person.view.bench.table.count == number)
    person.wait()


def test_a_change_adds_a_run_and_touches_the_workspace_only_when_it_is_used(student):
    bench, workspace = student.view.bench, student.view.session.workspace
    student.press("Down")
    wait_for_run(student, 2)
    assert student.read(bench.table, "Settings")[1] == "Treebank tokens"
    assert workspace.catalog.settings.options == Options()
    student.choose(bench.model, "Bernoulli")
    student.click("Use this model and settings")
    assert (workspace.catalog.model(), workspace.catalog.tokenizer) == ("bernoulli", "treebank")
    student.press("Ctrl+Z")
    assert (bench.form.options, bench.table.count, bench.table.currentIndex().row()) == (Options(), 2, 0)
    student.click_cell(bench.table, 1)
    assert bench.form.options.tokenizer == "treebank"
    student.click("Copy")
    assert QApplication.clipboard().text().splitlines()[2].startswith("2\tTreebank tokens\t")


def test_a_count_leads_to_its_rows_and_a_mended_label_sets_the_earlier_run_aside(student):
    bench = student.view.bench
    mistakes = bench.table.chosen.outcomes["multinomial"].confusion[0, 1]
    student.click_cell(bench.matrix, 0, 2)
    assert student.view.browser.table.count == mistakes > 0
    student.view.session.edit(lambda workspace: workspace.label(1, None))
    student.wait()
    student.press("Ctrl+5")
    wait_for_run(student, 2)
    assert student.read(bench.table, "Settings")[0] == "On earlier labels: Defaults"
    assert not student.sees("Against run")


def test_the_best_alpha_can_be_run(student):
    bench = student.view.bench
    student.click("Find the best α")
    student.click("Run the best α of bernoulli")
    assert bench.table.chosen.options.alpha == bench.alpha.search.curves["bernoulli"].best
    assert bench.model.value == "bernoulli"


def test_changed_stopwords_show_in_the_steps_of_try_it(student):
    student.click("Read or change the stopwords")
    student.type(student.dialog.entry, "Prize")
    student.press("Return")
    student.type(student.dialog.entry, "yourselves")
    student.dialog.words.setFocus()
    student.press("Space")
    student.click("OK")
    wait_for_run(student, 2)
    student.click("Use this model and settings")
    student.press("Ctrl+4")
    student.type(student.view.try_it.editor.text, "The prize, yourselves")
    steps = {step.title: step.items for step in student.view.try_it.steps.steps}
    assert (steps["Stopwords"], steps["Counts"]) == (["the", "prize"], ["yourselves × 1"])


def test_a_labelled_file_that_is_only_scored_opens_on_its_accuracy(student, tmp_path):
    rows = [*noisy_rows(4), ("Spam", "word110 word111 word112 word113"), ("promo", "word1 word2 word3")]
    student.import_(write_table(tmp_path / "test.csv", rows), "Score only")
    main, student.window = student.window, student.window.scoring_windows[0]
    student.return_to_window()
    assert student.sees("1 mistake in 5")
    assert student.sees("no class for “promo”")
    assert student.sees("trained on 4 of these rows")
    names = student.view.scorecard.card.outcome.names
    student.click_cell(student.view.scorecard.matrix, names.index("spam"), 1 + names.index("ham"))
    assert student.listed() == ["word110 word111 word112 word113"]
    student.window = main


def test_without_labels_the_bench_says_what_it_needs(person, tmp_path):
    person.import_(write_table(tmp_path / "bare.csv", [(1, "free cash"), (2, "budget meeting")], ("id", "text")))
    person.press("Ctrl+5")
    assert person.sees("Nothing is labelled yet", person.view.bench)
    assert not person.view.bench.find_alpha.isEnabled()
