"""evaluate."""

from argparse import Namespace

from nbdesk.cli.output import progress, show, show_json, show_table
from nbdesk.workspace.exporting import check_targets
from nbdesk.workspace.workspace import Workspace


def evaluate(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace, progress() as task:
        check_targets(workspace.snapshot(), filter(None, [options.report]), options.force)
        quality = workspace.evaluate(options.split, task)
    if options.report:
        quality.save_report(options.report)
    if options.json:
        show_json([quality.as_json()])
    else:
        show_table(*quality.figures())
        show("", quality.evaluation.method)
