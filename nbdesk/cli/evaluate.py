"""The evaluate command."""

from argparse import Namespace

from nbdesk.cli.output import progress, show, show_json, show_table
from nbdesk.workspace.export.overwriting import check_file_target
from nbdesk.workspace.workspace import Workspace


def evaluate(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace, progress() as task:
        if options.report:
            check_file_target(workspace.snapshot(), options.report, options.force)
        quality = workspace.evaluate(options.split, task)
    if options.report:
        quality.save_report(options.report)
    if options.json:
        show_json([quality.as_json()])
    else:
        header, rows = quality.figures()
        show_table(header, rows)
        show("", quality.evaluation.method)
