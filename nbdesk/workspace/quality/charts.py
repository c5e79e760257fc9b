"""An evaluation's curves, and how they are drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Floats
from nbdesk.bayes.evaluation import metrics
from nbdesk.bayes.evaluation.evaluation import Evaluation, Result
from nbdesk.workspace.wording import reworded

POINTS_A_CURVE = 300
FEWEST_IN_A_BIN = 5  # a share of fewer messages is noise
SPANS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)  # that an axis of shares may be zoomed to
TICK_STEPS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
MOST_STEPS_AN_AXIS = 6.5  # six, with room for rounding
RELIABILITY_AXIS_STARTS = (0, 0.2, 0.4, 0.5)
ACCURACY_AXIS_STARTS = (0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
LABEL_COUNT_TICKS = [digit * 10**power for power in range(7) for digit in (1, 3)]  # 1, 3, 10, 30 and so on
# An axis spans so many times the curves' distance from the ideal corner: the median distance, or the largest.
ROOM_FOR_MEDIAN_GAP, ROOM_FOR_WIDEST_GAP = 3, 1.25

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
TITLE_BASELINE = 19
X_TICKS_BASELINE, X_TITLE_BASELINE = BOTTOM + 16, BOTTOM + 34
Y_TICKS_RIGHT, Y_TITLE_BASELINE = LEFT - 6, 13
HALF_TEXT_HEIGHT = 4  # from the middle of a line of text to its baseline
LEGEND_TOP = BOTTOM + 56
LEGEND_COLUMNS = 3
LEGEND_COLUMN_WIDTH, LEGEND_ROW_HEIGHT = 114, 16
LEGEND_LINE_LENGTH, LEGEND_TEXT_INDENT = 26, 32
SOLID_LINE_WIDTH, DASHED_LINE_WIDTH = 2.2, 1.7

_FAINT = 'font-size="10" fill-opacity="0.75"'
_EDGE_DIGITS = 9
_EDGE_TOLERANCE = 1e-9  # so that a line along an edge of the plot counts as inside
_ALMOST_ZERO = 1e-30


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


def curves(evaluation: Evaluation, positive: int | None, noun: str = "message") -> list[Chart]:
    """ROC, precision-recall, reliability and learning. `positive` is the column of the spam class, if there is one."""
    if evaluation.split == "spot checks":  # A curve through a few dozen messages would be mostly noise.
        return []
    results = [result for result in evaluation.results if result.name != "majority"]
    is_member = evaluation.truth[:, None] == np.arange(len(evaluation.classes))
    if positive is not None and is_member[:, positive].any() and not is_member[:, positive].all():
        is_positive = is_member[:, positive]
        scores = {result.name: result.probabilities[:, positive] for result in results}
        false_positives, recall, precision = "Good mail called spam", "Spam caught", "Truly spam, of all called spam"
    else:
        is_positive = is_member.ravel()
        scores = {result.name: result.probabilities.ravel() for result in results}
        false_positives, recall, precision = "False positive rate, all classes pooled", "Recall", "Precision"
    return [
        _roc(is_positive, scores, reworded(false_positives, noun), recall),
        _precision_recall(is_positive, scores, recall, precision),
        _reliability(evaluation, results),
        _learning(results, noun),
    ]


def _roc(is_positive: NDArray[np.bool_], scores: dict[str, Floats], across: str, up: str) -> Chart:
    lines = []
    for name, values in scores.items():
        false_positive_rate, recall = metrics.roc(is_positive, values)
        lines.append(Series(name, false_positive_rate, recall))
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
    low = max(start for start in RELIABILITY_AXIS_STARTS if start <= lowest)
    x, y = _percent_axis("Stated confidence", low, 1), _percent_axis("Predictions that were right", low, 1)
    caption = "On the diagonal, confidence means what it says. Below it, a model is too sure of itself."
    return Chart("Reliability", caption, x, y, tuple(lines), dots=True, diagonal=True)


def _learning(results: list[Result], noun: str) -> Chart:
    lines = []
    for result in results:
        label_counts, accuracies = np.array(result.learning).T
        lines.append(Series(result.name, label_counts, accuracies))
    first = int(np.searchsorted(LABEL_COUNT_TICKS, lines[0].x[0], "right")) - 1
    last = int(np.searchsorted(LABEL_COUNT_TICKS, lines[0].x[-1]))
    last = max(last, first + 1)  # An axis needs two ends.
    ticks = LABEL_COUNT_TICKS[first : last + 1]
    x = Axis(f"Labelled {noun}s", tuple(ticks), tuple(f"{tick:,}" for tick in ticks), logarithmic=True)
    worst = min(line.y.min() for line in lines)
    low = max(start for start in ACCURACY_AXIS_STARTS if start <= worst)
    caption = "Where a line still climbs at its end, more labels will help."
    return Chart("Learning", caption, x, _percent_axis("Accuracy", low, 1), tuple(lines), dots=True)


def _zoom(gaps: list[float]) -> float:
    """A span that shows the bend of every curve, given how near each comes to the ideal corner."""
    wanted = max(ROOM_FOR_MEDIAN_GAP * float(np.median(gaps)), ROOM_FOR_WIDEST_GAP * max(gaps))
    return next((span for span in SPANS if span >= wanted), 1.0)


def _percent_axis(title: str, low: float, high: float) -> Axis:
    step = next(step for step in TICK_STEPS if (high - low) / step < MOST_STEPS_AN_AXIS)
    ticks = np.linspace(low, high, round((high - low) / step) + 1).tolist()
    return Axis(title, tuple(ticks), tuple(f"{100 * tick:.4g}%" for tick in ticks))


def _thinned(line: Series, x: Axis, y: Axis) -> Series:
    """Points at even distances along the part that is in view, and the first one out of view on each side."""
    moves = np.hypot(np.diff(x.shares(line.x).clip(0, 1)), np.diff(y.shares(line.y).clip(0, 1)))
    stage_count = POINTS_A_CURVE // 2 - 2  # Two points are kept where a stage ends, and the line's ends as well.
    stages = np.floor(np.cumsum(moves) / (moves.sum() or 1) * stage_count)
    crossings = np.flatnonzero(np.diff(stages, prepend=0))
    kept = np.unique([0, *crossings, *(crossings + 1), len(moves)])
    return Series(line.name, line.x[kept], line.y[kept])


def svg(chart: Chart, ink: str, grid: str) -> str:
    """SVG Tiny 1.2 on a transparent ground. `ink` is the colour of the text, and `grid` of the rules."""
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" version="1.2" baseProfile="tiny" width="{WIDTH}" height="{HEIGHT}" '
        f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="11" fill="{escape(ink)}">',
        f"<title>{escape(chart.title)}</title><desc>{escape(chart.caption)}</desc>",
        _text(LEFT, TITLE_BASELINE, chart.title, "start", 'font-size="13" font-weight="bold"'),
        *_frame(chart, escape(grid), escape(ink)),
    ]
    for line in reversed(chart.series):  # The first model is drawn last, on top.
        across, up = chart.x.shares(line.x), chart.y.shares(line.y)
        if path := _path(across, up):
            parts.append(f'<path d="{path}" {_stroke(line.name)}/>')
        if chart.dots:
            places = map(_place, across, up)
            parts += [f'<circle cx="{x}" cy="{y}" r="2.4" fill="{STYLES[line.name][0]}"/>' for x, y in places]
    return "\n".join([*parts, *_legend(chart), "</svg>"])


def _legend(chart: Chart) -> Iterator[str]:
    for index, line in enumerate(chart.series):
        row, column = divmod(index, LEGEND_COLUMNS)
        x = LEFT + column * LEGEND_COLUMN_WIDTH
        y = LEGEND_TOP + row * LEGEND_ROW_HEIGHT
        yield f'<path d="M{x} {y}h{LEGEND_LINE_LENGTH}" {_stroke(line.name)}/>'
        yield _text(x + LEGEND_TEXT_INDENT, y + HALF_TEXT_HEIGHT, line.name.title(), "start")


def _frame(chart: Chart, grid: str, ink: str) -> Iterator[str]:
    for share, label in zip(chart.x.shares(chart.x.ticks), chart.x.labels, strict=True):
        x, _ = _place(share, 0)
        yield f'<path d="M{x} {TOP}V{BOTTOM}" stroke="{grid}"/>' + _text(x, X_TICKS_BASELINE, label, "middle", _FAINT)
    for share, label in zip(chart.y.shares(chart.y.ticks), chart.y.labels, strict=True):
        _, y = _place(0, share)
        rule = f'<path d="M{LEFT} {y}H{RIGHT}" stroke="{grid}"/>'
        yield rule + _text(Y_TICKS_RIGHT, y + HALF_TEXT_HEIGHT, label, "end", _FAINT)
    if chart.diagonal:
        yield f'<path d="M{LEFT} {BOTTOM}L{RIGHT} {TOP}" stroke="{ink}" stroke-opacity="0.4"/>'
    yield _text((LEFT + RIGHT) / 2, X_TITLE_BASELINE, chart.x.title, "middle")
    upright = f'transform="translate({Y_TITLE_BASELINE} {(TOP + BOTTOM) / 2}) rotate(-90)"'
    yield _text(0, 0, chart.y.title, "middle", upright)


def _text(x: float, y: float, words: str, anchor: str, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" {attributes}>{escape(words)}</text>'


def _stroke(name: str) -> str:
    colour, dashes = STYLES[name]
    width = SOLID_LINE_WIDTH if dashes == "none" else DASHED_LINE_WIDTH
    return f'fill="none" stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes}" stroke-linejoin="round"'


def _place(across: float, up: float) -> tuple[float, float]:
    return round(LEFT + float(across) * (RIGHT - LEFT), 1), round(BOTTOM - float(up) * (BOTTOM - TOP), 1)


def _path(across: Floats, up: Floats) -> str:
    """The line, cut at the edges of the plot, since SVG Tiny cannot clip."""
    points = np.stack([across, up], axis=1).round(_EDGE_DIGITS)
    commands = []
    pen = None
    for start, move in zip(points[:-1], np.diff(points, axis=0), strict=True):
        enters, leaves = _part_inside(start, move)
        if enters < leaves:
            first, last = start + enters * move, start + leaves * move
            x, y = _place(first[0], first[1])
            if (x, y) != pen:
                commands.append(f"M{x} {y}")
            x, y = _place(last[0], last[1])
            commands.append(f"L{x} {y}")
            pen = (x, y)
    return "".join(commands)


def _part_inside(start: Floats, move: Floats) -> tuple[float, float]:
    """At what shares of its length a segment enters and leaves the unit square (Liang–Barsky clipping)."""
    move = np.where(move == 0, _ALMOST_ZERO, move)
    at_low_edges = (-_EDGE_TOLERANCE - start) / move
    at_high_edges = (1 + _EDGE_TOLERANCE - start) / move
    enters = np.minimum(at_low_edges, at_high_edges).max()
    leaves = np.maximum(at_low_edges, at_high_edges).min()
    return max(enters, 0), min(leaves, 1)
