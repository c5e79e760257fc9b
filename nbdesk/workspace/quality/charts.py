"""An evaluation's curves, and how they are drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
from numpy.typing import NDArray

from nbdesk.bayes.evaluation import metrics
from nbdesk.bayes.evaluation.evaluation import Evaluation, Result
from nbdesk.bayes.model import Floats

POINTS_A_CURVE = 300
FEWEST_IN_A_BIN = 5  # a share of fewer messages is noise
SPANS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)  # that an axis of shares may be zoomed to

# After Okabe and Ito, at a lightness that shows on white and on dark grey; each with a dash pattern of its own.
STYLES = {
    "tuned": ("#2585d0", "none"),
    "gaussian": ("#2585d0", "none"),
    "multinomial": ("#e06a10", "7,3"),
    "bernoulli": ("#0fa07a", "2,2.5"),
    "complement": ("#cc6fa8", "8,2.5,2,2.5"),
    "logistic": ("#8a8f98", "4,4"),
}
WIDTH, HEIGHT = 420, 300
LEFT, RIGHT, TOP, BOTTOM = 58, 398, 32, 216  # of the plot
LEGEND_COLUMNS = 3


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: tuple[float, ...]  # the first and the last are its ends
    labels: tuple[str, ...]
    logarithmic: bool = False

    def shares(self, values: Floats | Sequence[float]) -> Floats:
        """How far along the axis each value lies: from 0 to 1, if it is on it."""
        scale = np.log if self.logarithmic else np.asarray
        low, high = scale(self.ticks[0]), scale(self.ticks[-1])
        return np.asarray((scale(values) - low) / (high - low))


@dataclass(frozen=True)
class Series:
    name: str
    x: Floats
    y: Floats


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str  # how to read it
    x: Axis
    y: Axis
    series: tuple[Series, ...]
    dots: bool = False  # each point is a measurement of its own
    diagonal: bool = False


def curves(evaluation: Evaluation, positive: int | None) -> list[Chart]:
    """ROC, precision-recall, reliability and learning. `positive` is the column of the spam class, if there is one."""
    results = [result for result in evaluation.results if result.name != "majority"]
    is_member = evaluation.truth[:, None] == np.arange(len(evaluation.classes))
    if positive is not None and is_member[:, positive].any() and not is_member[:, positive].all():
        is_positive, scores = is_member[:, positive], {r.name: r.probabilities[:, positive] for r in results}
        titles = "Good mail called spam", "Spam caught", "Truly spam, of all called spam"
    else:
        is_positive, scores = is_member.ravel(), {r.name: r.probabilities.ravel() for r in results}
        titles = "False positive rate, all classes pooled", "Recall", "Precision"
    return [
        _roc(is_positive, scores, titles[0], titles[1]),
        _precision_recall(is_positive, scores, titles[1], titles[2]),
        _reliability(evaluation, results),
        _learning(results),
    ]


def _roc(is_positive: NDArray[np.bool_], scores: dict[str, Floats], across: str, up: str) -> Chart:
    lines = [Series(name, *metrics.roc(is_positive, values)) for name, values in scores.items()]
    span = _zoom([np.maximum(line.x, 1 - line.y).min() for line in lines])
    x, y = _percent_axis(across, 0, span), _percent_axis(up, 1 - span, 1)
    caption = "What each threshold catches, and at what cost. Nearer the top left corner is better."
    return Chart("ROC", caption, x, y, tuple(_thinned(line, x, y) for line in lines))


def _precision_recall(is_positive: NDArray[np.bool_], scores: dict[str, Floats], across: str, up: str) -> Chart:
    lines = []
    for name, values in scores.items():
        recall, precision = metrics.precision_recall(is_positive, values)
        lines.append(Series(name, np.append(0, recall), np.append(precision[0], precision)))
    span = _zoom([1 - np.minimum(line.x, line.y).max() for line in lines])
    x, y = _percent_axis(across, 1 - span, 1), _percent_axis(up, 1 - span, 1)
    caption = "How pure the catch stays as more is caught. Nearer the top right corner is better."
    return Chart("Precision and recall", caption, x, y, tuple(_thinned(line, x, y) for line in lines))


def _reliability(evaluation: Evaluation, results: list[Result]) -> Chart:
    lines = []
    for result in results:
        stated, true, sizes = metrics.reliability(
            result.predicted == evaluation.truth, result.probabilities.max(axis=1)
        )
        shown = sizes >= min(FEWEST_IN_A_BIN, sizes.max())
        lines.append(Series(result.name, stated[shown], true[shown]))
    lowest = min(min(line.x.min(), line.y.min()) for line in lines)
    low = max(start for start in (0, 0.2, 0.4, 0.5) if start <= lowest)
    x, y = _percent_axis("Stated confidence", low, 1), _percent_axis("Predictions that were right", low, 1)
    caption = "On the diagonal, confidence means what it says. Below it, a model is too sure of itself."
    return Chart("Reliability", caption, x, y, tuple(lines), dots=True, diagonal=True)


def _learning(results: list[Result]) -> Chart:
    lines = [Series(result.name, *np.array(result.learning).T) for result in results]
    round_numbers = [digit * 10**power for power in range(7) for digit in (1, 3)]
    first = np.searchsorted(round_numbers, lines[0].x[0], "right") - 1
    ticks = round_numbers[first : max(np.searchsorted(round_numbers, lines[0].x[-1]), first + 1) + 1]
    x = Axis("Labelled messages", tuple(ticks), tuple(f"{tick:,}" for tick in ticks), logarithmic=True)
    worst = min(line.y.min() for line in lines)
    low = max(start for start in (0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95) if start <= worst)
    caption = "Where a line still climbs at its end, more labels will help."
    return Chart("Learning", caption, x, _percent_axis("Accuracy", low, 1), tuple(lines), dots=True)


def _zoom(gaps: list[float]) -> float:
    """A span that shows the bend of every curve, given how near each comes to the ideal corner."""
    wanted = max(3 * float(np.median(gaps)), 1.25 * max(gaps))
    return next((span for span in SPANS if span >= wanted), 1.0)


def _percent_axis(title: str, low: float, high: float) -> Axis:
    step = next(step for step in (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2) if (high - low) / step < 6.5)
    ticks = np.linspace(low, high, round((high - low) / step) + 1).tolist()
    return Axis(title, tuple(ticks), tuple(f"{100 * tick:.4g}%" for tick in ticks))


def _thinned(line: Series, x: Axis, y: Axis) -> Series:
    """Points at even distances along the part that is in view, and the first one out of view on each side."""
    moves = np.hypot(np.diff(x.shares(line.x).clip(0, 1)), np.diff(y.shares(line.y).clip(0, 1)))
    stages = np.floor(np.cumsum(moves) / (moves.sum() or 1) * (POINTS_A_CURVE // 2 - 2))
    crossings = np.flatnonzero(np.diff(stages, prepend=0))
    kept = np.unique([0, *crossings, *(crossings + 1), len(moves)])
    return Series(line.name, line.x[kept], line.y[kept])


def svg(chart: Chart, ink: str, grid: str) -> str:
    """SVG Tiny 1.2 on a transparent ground. `ink` is the colour of the text, and `grid` of the rules."""
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" version="1.2" baseProfile="tiny" width="{WIDTH}" height="{HEIGHT}" '
        f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="11" fill="{escape(ink)}">',
        f"<title>{escape(chart.title)}</title><desc>{escape(chart.caption)}</desc>",
        _text(LEFT, 19, chart.title, "start", 'font-size="13" font-weight="bold"'),
        *_frame(chart, escape(grid), escape(ink)),
    ]
    for line in reversed(chart.series):  # The first model is drawn last, on top.
        across, up = chart.x.shares(line.x), chart.y.shares(line.y)
        if path := _path(across, up):
            parts.append(f'<path d="{path}" {_stroke(line.name)}/>')
        if chart.dots:
            places = map(_place, across, up)
            parts += [f'<circle cx="{x}" cy="{y}" r="2.4" fill="{STYLES[line.name][0]}"/>' for x, y in places]
    for index, line in enumerate(chart.series):
        x, y = LEFT + index % LEGEND_COLUMNS * 114, BOTTOM + 56 + index // LEGEND_COLUMNS * 16
        parts += [f'<path d="M{x} {y}h26" {_stroke(line.name)}/>', _text(x + 32, y + 4, line.name.title(), "start")]
    return "\n".join([*parts, "</svg>"])


def _frame(chart: Chart, grid: str, ink: str) -> Iterator[str]:
    for share, label in zip(chart.x.shares(chart.x.ticks), chart.x.labels, strict=True):
        x, _ = _place(share, 0)
        yield f'<path d="M{x} {TOP}V{BOTTOM}" stroke="{grid}"/>' + _text(x, BOTTOM + 16, label, "middle", _FAINT)
    for share, label in zip(chart.y.shares(chart.y.ticks), chart.y.labels, strict=True):
        _, y = _place(0, share)
        yield f'<path d="M{LEFT} {y}H{RIGHT}" stroke="{grid}"/>' + _text(LEFT - 6, y + 4, label, "end", _FAINT)
    if chart.diagonal:
        yield f'<path d="M{LEFT} {BOTTOM}L{RIGHT} {TOP}" stroke="{ink}" stroke-opacity="0.4"/>'
    yield _text((LEFT + RIGHT) / 2, BOTTOM + 34, chart.x.title, "middle")
    yield _text(0, 0, chart.y.title, "middle", f'transform="translate(13 {(TOP + BOTTOM) / 2}) rotate(-90)"')


_FAINT = 'font-size="10" fill-opacity="0.75"'


def _text(x: float, y: float, words: str, anchor: str, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" {attributes}>{escape(words)}</text>'


def _stroke(name: str) -> str:
    colour, dashes = STYLES[name]
    width = 2.2 if dashes == "none" else 1.7
    return f'fill="none" stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}" stroke-linejoin="round"'


def _place(across: float, up: float) -> tuple[float, float]:
    return round(LEFT + float(across) * (RIGHT - LEFT), 1), round(BOTTOM - float(up) * (BOTTOM - TOP), 1)


def _path(across: Floats, up: Floats) -> str:
    """The line, cut at the edges of the plot, since SVG Tiny cannot clip."""
    points = np.stack([across, up], axis=1).round(9)
    commands, pen = [], None
    for start, move in zip(points[:-1], np.diff(points, axis=0), strict=True):
        speed = np.where(move == 0, 1e-30, move)
        edges = np.sort([(-1e-9 - start) / speed, (1 + 1e-9 - start) / speed], axis=0)
        enters, leaves = max(edges[0].max(), 0), min(edges[1].min(), 1)
        if enters < leaves:
            first, last = _place(*(start + enters * move)), _place(*(start + leaves * move))
            commands.append(("" if first == pen else f"M{first[0]} {first[1]}") + f"L{last[0]} {last[1]}")
            pen = last
    return "".join(commands)
