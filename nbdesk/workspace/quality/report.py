"""An evaluation for people and for scripts: a table, a page and JSON. Class names stand by column."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

import numpy as np

from nbdesk.bayes.evaluation.evaluation import Evaluation, Result
from nbdesk.bayes.evaluation.learner import BASELINES
from nbdesk.workspace.quality.charts import curves, svg
from nbdesk.workspace.wording import reworded

MOST_CLASSES_IN_A_MATRIX = 12  # beyond that, the page lists the commonest mistakes
MOST_MISTAKES_LISTED = 15
MOST_CLASSES_SIDE_BY_SIDE = 4  # a wider matrix leaves no room for the table beside it
RIGHT_RGB, WRONG_RGB = "37 133 208", "224 106 16"  # of the matrix's cells
DEEPEST_TINT = 0.4
HIGHEST_IMPERFECT_SHARE = 0.999
ABOUT_FIGURES = (
    "Accuracy counts every message alike. Mean precision, recall and F1 are means over the classes, so a small class "
    "counts as much as a large one. MCC is 1 for no mistakes and 0 for guessing."
)

_STYLE = """
:root { color-scheme: light dark; --ink: #1d2129; --soft: #5d6572; --rule: #e1e4e9; --card: #fff; --ground: #f5f6f8 }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e6e8ec; --soft: #a2a9b5; --rule: #3a3f48; --card: #23262c; --ground: #191b1f }
}
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--ground); margin: 0 }
main { max-width: 960px; margin: 0 auto; padding: 40px 20px }
h1 { font-size: 28px; line-height: 1.2; margin: 0 0 12px; overflow-wrap: anywhere }
h2 { font-size: 19px; margin: 36px 0 12px }
h3 { font-size: 15px; margin: 0 0 8px }
p { margin: 8px 0 }
.lead { font-size: 18px }
.note, figcaption, caption { color: var(--soft); font-size: 13px }
.card { background: var(--card); border: 1px solid var(--rule); border-radius: 10px; padding: 16px; margin: 0 0 16px;
  overflow-x: auto; break-inside: avoid }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 360px), 1fr)); gap: 0 16px }
.card .pair { gap: 16px 40px; align-items: start }
svg { width: 100%; height: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
caption { caption-side: bottom; text-align: left; padding: 8px 10px }
th, td { padding: 6px 10px; text-align: right; border-bottom: 1px solid var(--rule) }
td { white-space: nowrap }
th { font-weight: 500 }
tbody th { overflow-wrap: anywhere; min-width: 5em }
caption:empty { display: none }
thead th { color: var(--soft); font-size: 13px }
th:first-child { text-align: left }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 6px 24px }
dt { color: var(--soft) }
dd { margin: 0; overflow-wrap: anywhere }
"""


def figures(evaluation: Evaluation) -> tuple[list[str], list[list[str]]]:
    """The models side by side: a header, and a row for each result."""
    header = ["Model", "Accuracy", "95% interval", "Mistakes", "Mean precision", "Mean recall", "Mean F1", "MCC"]
    return header, [
        [
            _title(result),
            _percent(result.accuracy),
            " – ".join(map(_percent, result.interval)),
            f"{_mistakes(result):,}",
            *map(_percent, (result.precision, result.recall, result.f1)),
            f"{result.mcc:z.3f}",
        ]
        for result in evaluation.results
    ]


def as_json(evaluation: Evaluation, class_names: Sequence[str]) -> dict[str, Any]:
    return {
        "split": evaluation.split,
        "method": evaluation.method,
        "tested": len(evaluation.ids),
        "classes": list(class_names),
        "models": {result.name: _result_as_json(result, class_names) for result in evaluation.results},
    }


def _result_as_json(result: Result, class_names: Sequence[str]) -> dict[str, Any]:
    return {
        "baseline": result.name in BASELINES,
        "accuracy": result.accuracy,
        "interval": list(result.interval),
        "mistakes": _mistakes(result),
        "precision": result.precision,
        "recall": result.recall,
        "f1": result.f1,
        "mcc": result.mcc,
        "by_class": {
            name: {"messages": count, "precision": precision, "recall": recall, "f1": f1}
            for name, count, precision, recall, f1 in _by_class(result, class_names)
        },
        "confusion": result.confusion.tolist(),
        "learning": [{"labels": size, "accuracy": accuracy} for size, accuracy in result.learning],
    }


def html_report(
    evaluation: Evaluation,
    class_names: Sequence[str],
    positive: int | None,
    title: str,
    facts: Mapping[str, str],
    noun: str = "message",
) -> str:
    """One page that loads nothing and runs nothing. `facts` name its data and settings."""
    note = f"{reworded(ABOUT_FIGURES, noun)} Where intervals overlap widely, the difference may be chance."
    listed_facts = "".join(f"<dt>{escape(name)}</dt><dd>{escape(text)}</dd>" for name, text in facts.items())
    charts = "".join(
        f'<figure class="card">{svg(chart, "currentColor", "#8884")}<figcaption>{chart.caption}</figcaption></figure>'
        for chart in curves(evaluation, positive, noun)
    )
    curves_section = f'<h2>Curves</h2>\n<div class="pair">{charts}</div>' if charts else ""
    details = "".join(_details(result, class_names, noun) for result in evaluation.results if result.name != "majority")
    header, rows = figures(evaluation)
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{escape(title)}</title>
<style>{_STYLE}</style>
</head>
<body><main>
<h1>{escape(title)}</h1>
<p class="lead">{_lead(evaluation, noun)}</p>
<p class="note">{escape(evaluation.method)}</p>
<h2>Side by side</h2>
<div class="card">{_table(header, rows, note)}</div>
<h2>Data and settings</h2>
<dl class="card">{listed_facts}</dl>
{curves_section}
<h2>Class by class</h2>
{details}
<p class="note">Made by nbdesk. This page holds no text of any {noun}.</p>
</main></body>
</html>
"""


def _lead(evaluation: Evaluation, noun: str) -> str:
    best = max(evaluation.results, key=lambda result: result.accuracy)
    low, high = map(_percent, best.interval)
    return (
        f"{_title(best)} did best, and was right on {_percent(best.accuracy)} ({low} – {high}) "
        f"of {len(evaluation.ids):,} {noun}s that it had not seen."
    )


def _details(result: Result, class_names: Sequence[str], noun: str) -> str:
    rows = [[name, f"{count:,}", *map(_percent, shares)] for name, count, *shares in _by_class(result, class_names)]
    by_class = _table(["Class", f"{noun.title()}s", "Precision", "Recall", "F1"], rows)
    if len(class_names) <= MOST_CLASSES_IN_A_MATRIX:
        confusion = _matrix(result, class_names)
        is_narrow = len(class_names) <= MOST_CLASSES_SIDE_BY_SIDE
    else:
        confusion = _commonest_mistakes(result, class_names, noun)
        is_narrow = True
    layout = ' class="pair"' if is_narrow else ""
    tables = f"<div{layout}>{confusion}{by_class}</div>"
    return f'<section class="card"><h3>{_title(result)}</h3>{tables}</section>'


def _matrix(result: Result, class_names: Sequence[str]) -> str:
    rows = []
    for label, (name, counts) in enumerate(zip(class_names, result.confusion, strict=True)):
        cells = []
        for column, count in enumerate(counts):
            colour = RIGHT_RGB if column == label else WRONG_RGB
            opacity = DEEPEST_TINT * np.sqrt(count / max(counts.sum(), 1))
            cells.append(f'<td style="background: rgb({colour} / {opacity:.2f})">{count:,}</td>')
        rows.append(_row(name, cells))
    return _framed(["Label ↓ Predicted →", *class_names], rows, "")


def _commonest_mistakes(result: Result, class_names: Sequence[str], noun: str) -> str:
    wrong = result.confusion.copy()
    np.fill_diagonal(wrong, 0)
    rows = []
    for cell in np.argsort(-wrong, axis=None, kind="stable")[:MOST_MISTAKES_LISTED].tolist():
        label, predicted = divmod(cell, len(class_names))
        if count := wrong[label, predicted]:
            rows.append([f"{class_names[label]} → {class_names[predicted]}", f"{count:,}"])
    caption = "The commonest mistakes." if rows else "No mistakes."
    return _table(["Label → Predicted", f"{noun.title()}s"], rows, caption)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], caption: str = "") -> str:
    return _framed(
        header, [_row(name, [f"<td>{escape(cell)}</td>" for cell in cells]) for name, *cells in rows], caption
    )


def _row(name: str, cells: list[str]) -> str:
    return f'<tr><th scope="row">{escape(name)}</th>{"".join(cells)}</tr>\n'


def _framed(header: Sequence[str], rows: list[str], caption: str) -> str:
    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in header)
    return f"<table><caption>{caption}</caption><thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table>"


def _by_class(result: Result, class_names: Sequence[str]) -> Iterable[tuple[str, int, float, float, float]]:
    shares = result.by_class
    counts = result.confusion.sum(axis=1).tolist()
    return zip(class_names, counts, shares.precision.tolist(), shares.recall.tolist(), shares.f1.tolist(), strict=True)


def _title(result: Result) -> str:
    return result.name.title() + (" (baseline)" if result.name in BASELINES else "")


def _mistakes(result: Result) -> int:
    return int(result.confusion.sum() - result.confusion.trace())


def _percent(share: float) -> str:
    """Only what is perfect shows as 100%."""
    if share != 1:
        share = min(share, HIGHEST_IMPERFECT_SHARE)
    return f"{share:.1%}"
