"""The explain command."""

from argparse import Namespace

from msgspec import to_builtins

from nbdesk.cli.listing import row_as_json
from nbdesk.cli.output import report
from nbdesk.workspace.explain.counterfactual import NO_SMALL_CHANGE
from nbdesk.workspace.explain.reasons import Group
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
            "warnings": explanation.warnings,
            "sender_history": explanation.history.sentence,
            "label_note": explanation.label_note,
            "groups": [_group_as_json(group) for group in explanation.groups(against)],
            "opinions": explanation.opinions,
            "notes": explanation.notes(),
            "contributions": explanation.strongest(against),
        }
        if options.more:
            flip = workspace.what_would_change(explanation, against)
            similar = workspace.similar(explanation, options.id)
            found |= {"flip": flip, "similar": [row_as_json(row) | {"likeness": likeness} for row, likeness in similar]}
            lines += [
                "",
                f"What would change it: {flip or NO_SMALL_CHANGE}",
                "",
                f"Similar labelled {explanation.noun}s:",
            ]
            for row, likeness in similar:
                title = title_of(row.message)[:TITLE_LENGTH]
                lines.append(f"{row.id:7}  {percent(likeness):>4}  {row.label}: {title}")
    report(options.json, found, *lines)


def _group_as_json(group: Group) -> dict[str, object]:
    return {"group": group.topic, "by_class": group.by_class, "summary": group.summary}
