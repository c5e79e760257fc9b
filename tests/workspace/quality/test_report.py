import json
import re
from functools import cache

import numpy as np
import pytest
from lxml import etree, html
from PySide6.QtSvg import QSvgRenderer

from nbdesk.bayes.evaluation.evaluation import evaluate
from nbdesk.bayes.options import Options
from nbdesk.task import Task
from nbdesk.workspace.quality import charts
from nbdesk.workspace.quality.report import as_json, figures, html_report
from tests.bayes.synthetic import examples_of, texts_about


@cache
def evaluation_of(class_count=2, size=80, on_topic=0.15):
    topics = np.arange(size) % class_count
    return evaluate(examples_of(texts_about(topics, on_topic), topics, rows=1000), Options(), ["multinomial"], Task())


@pytest.mark.parametrize(
    ("shape", "positive"),
    [((), 1), ((), None), ((2, 4), 0), ((2, 40, 1), 1), ((2, 80, 0), 1), ((15,), None), ((15,), 3)],
    ids=["spam", "pooled", "four messages", "perfect", "guessing", "many classes", "many classes with spam"],
)
def test_qt_reads_every_chart_and_lines_stay_inside_the_plot(qapp, shape, positive):
    found = charts.curves(evaluation_of(*shape), positive)
    assert [chart.title for chart in found] == ["ROC", "Precision and recall", "Reliability", "Learning"]
    for chart in found:
        picture = charts.svg(chart, "#202020", "#e0e0e0")
        assert QSvgRenderer(picture.encode()).isValid()
        drawing = etree.fromstring(picture)
        lines = drawing.xpath("//*[@stroke-dasharray and not(contains(@d, 'h'))]/@d")
        dots = [(dot.get("cx"), dot.get("cy")) for dot in drawing.xpath("//*[local-name() = 'circle']")]
        assert len(chart.series) == 2
        assert len(lines) == sum(len(series.x) > 1 for series in chart.series)  # One point makes no line.
        assert len(dots) == (sum(len(series.x) for series in chart.series) if chart.dots else 0)
        points = np.array(re.findall(r"[ML](\S+) ([^ML]+)", "".join(lines)) + dots, float)
        assert len(points) >= 2
        assert ((points >= [charts.LEFT, charts.TOP]) & (points <= [charts.RIGHT, charts.BOTTOM])).all()


def test_long_curves_are_thinned_and_keep_their_ends():
    for line in charts.curves(evaluation_of(2, 1000), 1)[0].series:
        assert 50 < len(line.x) <= charts.POINTS_A_CURVE
        assert (line.x[0], line.y[0], line.x[-1], line.y[-1]) == (0, 0, 1, 1)


def test_axes_zoom_in_on_good_models():
    good, guessing = (charts.curves(evaluation_of(*shape), 1)[0] for shape in ((2, 40, 1), (2, 80, 0)))
    assert (good.x.labels[-1], good.y.labels[0]) == ("1%", "99%")
    assert (guessing.x.labels[-1], guessing.y.labels[0]) == ("100%", "0%")


def test_the_table_has_a_row_for_each_model_and_baseline():
    header, rows = figures(evaluation_of(2, 40, 1))
    assert [row[0] for row in rows] == ["Multinomial", "Logistic (baseline)", "Majority (baseline)"]
    assert dict(zip(header, rows[0], strict=True)) == {
        "Model": "Multinomial",
        "Accuracy": "100.0%",
        "95% interval": "91.2% – 100.0%",
        "Mistakes": "0",
        "Mean precision": "100.0%",
        "Mean recall": "100.0%",
        "Mean F1": "100.0%",
        "MCC": "1.000",
    }


def test_json_is_plain_and_names_the_classes():
    evaluation = evaluation_of()
    found = json.loads(json.dumps(as_json(evaluation, ["ham", "spam"]), allow_nan=False))
    model, result = found["models"]["multinomial"], evaluation.results[0]
    assert (found["tested"], found["split"], found["classes"]) == (80, "folds", ["ham", "spam"])
    assert (model["accuracy"], model["confusion"]) == (result.accuracy, result.confusion.tolist())
    assert model["by_class"]["spam"]["recall"] == result.confusion[1, 1] / 40


@pytest.mark.parametrize("class_count", [2, 15])
def test_the_page_stands_alone_and_names_stay_text(class_count):
    evaluation, title = evaluation_of(class_count), "</title><img src=x> & co"
    names = [f'<script src="x">{number}</script>' for number in range(class_count)]
    page = html.fromstring(html_report(evaluation, names, None, title, {"Sources": names[0]}))
    assert not page.xpath("//script | //img | //link | //*[@src or @href]")
    assert page.findtext(".//h1") == page.findtext("head/title") == title
    assert len(page.xpath("//svg")) == 4
    shown = page.xpath("//th/text() | //td/text()")
    assert set(shown) >= {*names, *figures(evaluation)[1][0]}
    assert evaluation.method in page.text_content()
