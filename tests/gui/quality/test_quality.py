from PySide6.QtCore import Qt
from PySide6.QtSvgWidgets import QSvgWidget


def test_models_stand_side_by_side_and_a_cell_opens_its_messages(taught, tmp_path):
    taught.select("Prize 7")
    taught.press("1")
    taught.press("Ctrl+3")
    taught.choose(taught.view.quality.split, "Test on five folds")
    results = taught.view.quality.results
    assert [name.split()[0] for name in taught.read(results.models, "Model")] == [
        *("Tuned", "Multinomial", "Bernoulli", "Complement", "Logistic", "Majority")
    ]
    assert [picture.renderer().isValid() for picture in results.findChildren(QSvgWidget) if picture.isVisible()] == [
        True
    ] * 4
    taught.click("Save report…")
    taught.choose_file(tmp_path / "report.html")
    assert "Multinomial" in (tmp_path / "report.html").read_text("utf-8")
    taught.click_cell(results.models, 1)
    taught.click_cell(results.matrix, 0, 2)
    assert taught.listed() == ["Prize 7"]


def test_results_follow_the_labels_and_are_hidden_without_two_classes(taught):
    taught.press("Ctrl+3")
    taught.menu("Classes", "spam", "Delete")
    assert not taught.view.quality.results.isVisible()
    taught.press("Ctrl+Z")
    assert taught.view.quality.results.isVisible()
    assert not taught.sees("Only ham has labels")
    taught.choose(taught.view.quality.split, "Test on five folds")
    taught.view.session.edit(lambda workspace: workspace.label(41, "ham"))
    taught.wait()
    assert taught.sees("41 labelled messages were dealt")
    taught.view.session.edit(lambda workspace: workspace.rename_class("ham", "work"))
    taught.wait()
    assert taught.read(taught.view.quality.results.matrix, "") == ["work", "spam"]


def test_a_report_is_made_from_the_labels_as_they_are_when_it_is_saved(taught, tmp_path):
    taught.press("Ctrl+3")
    taught.click("Save report…")
    taught.view.session.workspace.configure(alpha=0.25)
    taught.view.session.workspace.label(41, "ham")
    taught.choose_file(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "alpha = 0.25" in page
    assert "46, of which 41 are labelled" in page


def test_the_slider_moves_the_threshold_and_shows_both_costs(taught):
    taught.press("Ctrl+3")
    threshold = taught.view.quality.threshold
    assert "would be called spam" in threshold.cost.text()
    before = threshold.slider.value()
    taught.turn_wheel(threshold.slider)
    assert threshold.slider.value() == before
    taught.qtbot.keyClick(threshold.slider, Qt.Key.Key_End)
    assert "99.9%" in threshold.title.text()
    taught.until(lambda: taught.view.session.snapshot.catalog.settings.spam_threshold == 0.999)
    taught.press("Ctrl+Z")
    assert "99.9%" not in threshold.title.text()
