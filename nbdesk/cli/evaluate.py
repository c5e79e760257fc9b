"""The evaluate command."""

from argparse import Namespace

from nbdesk.cli.output import progress, show, show_json, show_table
from nbdesk.errors import NbdeskError
from nbdesk.workspace.export.overwriting import check_file_target
from nbdesk.workspace.quality.quality import TooFewSpotChecks
from nbdesk.workspace.quality.report import ABOUT_FIGURES
from nbdesk.workspace.wording import reworded
from nbdesk.workspace.workspace import Workspace

HOW_TO_CHECK = "`nbdesk review --spot-check` lists some to label."


def evaluate(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace, progress() as task:
        if options.report:
            check_file_target(workspace.snapshot(), options.report, options.force)
        try:
            quality = workspace.evaluate(options.split, task)
        except TooFewSpotChecks as refusal:
            if not refusal.estimate.unlabelled:
                raise
            raise NbdeskError(f"{refusal} {HOW_TO_CHECK}") from None
    if options.report:
        quality.save_report(options.report)
    if options.json:
        show_json([quality.as_json()])
        return
    header, rows = quality.figures()
    show_table(header, rows)
    show("", quality.evaluation.method, reworded(ABOUT_FIGURES, quality.catalog.item_noun))
    estimate = quality.estimate
    if estimate.unlabelled:
        show("", f"{estimate.title()}. {estimate.basis()}")
    if estimate.checks_wanted:
        show(HOW_TO_CHECK)
