"""The explain command."""

from argparse import Namespace

from msgspec import to_builtins

from nbdesk.cli.listing import row_as_json
from nbdesk.cli.output import report
from nbdesk.workspace.wording import percent, title_of
from nbdesk.workspace.workspace import Workspace

TITLE_LENGTH = 80


def explain(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace:
        against = workspace.catalog.class_named(options.why_not).name if options.why_not else None
        explanation = workspace.explain(options.id, file=options.file, text=options.text, model=options.model)
        lines = [explanation.as_text(against)]
        found = to_builtins(explanation.prediction) | {
            "model": explanation.model,
            "sentence": explanation.sentence(against),
            "opinions": explanation.opinions,
            "notes": explanation.notes(),
            "contributions": explanation.strongest(against),
        }
        if options.more:
            flip = workspace.what_would_change(explanation, against)
            similar = workspace.similar(explanation, options.id)
            found |= {"flip": flip, "similar": [row_as_json(row) | {"likeness": likeness} for row, likeness in similar]}
            lines += ["", str(flip or "Taking words out would not change it."), "", "Similar labelled messages:"]
            for row, likeness in similar:
                title = title_of(row.message)[:TITLE_LENGTH]
                lines.append(f"{row.id:7}  {percent(likeness):>4}  {row.label}: {title}")
    report(options.json, found, *lines)
