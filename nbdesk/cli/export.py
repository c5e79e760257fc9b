"""export and save-model."""

from argparse import Namespace

from nbdesk.cli.arguments import refuse_empty_query
from nbdesk.cli.listing import show_rows
from nbdesk.cli.output import progress, report, show
from nbdesk.errors import NbdeskError
from nbdesk.workspace.export.targets import Format
from nbdesk.workspace.models.model_file import CAUTION
from nbdesk.workspace.wording import counted
from nbdesk.workspace.workspace import Workspace


def export(options: Namespace) -> None:
    refuse_empty_query(options.query, "To export every message, leave --query out.")
    form: Format = options.format or ("csv" if options.out.suffix.lower() == ".csv" else "mbox")
    with Workspace(options.workspace) as workspace:
        with progress() as task:
            ids = None if options.query is None else workspace.find(options.query)
            exported = workspace.export(options.out, form, ids, options.force, task, options.include_deleted)
        lines = [exported.summary()]
        if exported.deleted and not options.include_deleted:
            lines.append("--include-deleted exports those whose originals are still there.")
        if exported.next_step and not exported.missing:
            lines.append(exported.next_step)
        report(options.json, exported, *lines)
        if exported.missing and not options.json:
            show_rows(workspace.snapshot().rows(workspace.state().checked(exported.missing)), as_json=False)
    if exported.missing:
        raise NbdeskError(f"The export is incomplete: it lacks {counted(len(exported.missing), 'message')}.")


def save_model(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace:
        workspace.save_model(options.out, options.model, options.force)
    show(f"Saved {options.out}. {CAUTION}")
