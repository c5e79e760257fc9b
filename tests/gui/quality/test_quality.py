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


def test_results_are_marked_while_they_are_out_of_date_and_hidden_without_two_classes(taught):
    taught.press("Ctrl+3")
    taught.menu("Classes", "spam", "Delete")
    assert not taught.view.quality.results.isVisible()
    taught.press("Ctrl+Z")
    assert taught.view.quality.results.isVisible()
    assert not taught.sees("Only ham has labels")
    taught.view.session.edit(lambda workspace: workspace.label(41, "ham"))
    taught.wait()
    assert taught.sees("have changed since this test")


def test_the_slider_moves_the_threshold_and_shows_both_costs(taught):
    taught.press("Ctrl+3")
    threshold = taught.view.quality.threshold
    assert "good messages would be called spam" in threshold.cost.text()
    before = threshold.slider.value()
    taught.turn_wheel(threshold.slider)
    assert threshold.slider.value() == before
    taught.qtbot.keyClick(threshold.slider, Qt.Key.Key_End)
    assert "99.9%" in threshold.title.text()
    taught.until(lambda: taught.view.session.snapshot.catalog.settings.spam_threshold == 0.999)
    taught.press("Ctrl+Z")
    assert "99.9%" not in threshold.title.text()
