"""import, update, sources and restore."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from nbdesk.cli.folders import remarks
from nbdesk.cli.output import progress, report, show_json, show_table
from nbdesk.cli.passwords import ask_password
from nbdesk.errors import NbdeskError
from nbdesk.mail.labelling import Labelling
from nbdesk.mail.tables.columns import Columns
from nbdesk.store.backup_files import latest_checkpoint
from nbdesk.workspace.catalog import Source
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.wording import counted, quoted
from nbdesk.workspace.workspace import Workspace

MOST_CLASSES_NAMED = 12


def columns_of(options: Namespace) -> Columns | None:
    label = getattr(options, "label_column", None)
    columns = Columns(text=tuple(options.text_column), subject=options.subject_column, label=label)
    return None if columns == Columns() else columns


def import_(options: Namespace) -> None:
    labelling = Labelling(options.labels_from) if options.labels_from else None
    if options.label is not None:
        labelling = Labelling("one", options.label)
    with Workspace(options.workspace) as workspace, progress() as task:
        receipt = workspace.import_mail(options.paths, labelling, columns_of(options), task)
        report_import(workspace, receipt, options.json)


def report_import(workspace: Workspace, receipt: Receipt, as_json: bool) -> None:
    snapshot = workspace.snapshot()
    has_remarks = any(folder.note or folder.first_seen for folder in snapshot.state.folders.values())
    summary = f"{receipt.summary()} The workspace holds {_holdings(snapshot)}. {snapshot.needs() or ''}".strip()
    report(as_json, receipt, summary, *receipt.details(), *remarks(workspace.folders() if has_remarks else []))


def _holdings(snapshot: Snapshot) -> str:
    tally = snapshot.tally(snapshot.state.labels)
    if len(tally) > MOST_CLASSES_NAMED:
        return counted(len(snapshot.state.examples.classes), "class", "classes")
    parts = []
    for number, count in tally.items():
        name = snapshot.catalog.name_of(number) or "unlabelled"
        parts.append(f"{count:,} {name if name.isalpha() else quoted(name)}")
    return ", ".join(parts) or "nothing"


def update(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace, progress() as task:
        workspace.ask_for_passwords(ask_password)
        filings = workspace.state().filings
        receipt, _, earlier = workspace.look_at(workspace.catalog.followed_sources, task)
        lines = remarks(workspace.folders()) if workspace.state().filings != filings else []
    lines += replace(receipt, duplicates=0, relabelled=0, problems=[]).details()
    lines += [
        f'{path} has gone. If it has moved, run: nbdesk sources --moved "{path}" NEW_PATH' for path in receipt.gone
    ]
    lines += [f"From before: {line}" for line in earlier.details()]
    if receipt.relabelled:
        lines.insert(0, f"{counted(receipt.relabelled, 'message')} took a new label from your mail program.")
    if receipt.read:
        lines.insert(0, f"Read {counted(receipt.read, 'new message')}.")
    report(options.json, receipt, *lines or ["Nothing is new."])
    if receipt.problems:
        raise NbdeskError(" ".join(receipt.problems))


def sources(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace:
        if options.remove is not None:
            count = workspace.remove_source(options.remove)
            report(
                options.json,
                {"removed": count},
                f"Removed {counted(count, 'message')}. The source is untouched.",
                f'To get its mail and labels back, run: nbdesk restore "{latest_checkpoint(workspace.folder)}"',
            )
            return
        if options.moved:
            workspace.relocate(*options.moved)
        if name := options.follow or options.unfollow:
            workspace.follow(name, bool(options.follow))
        rows = [(source.number, _state_of(source), source.path) for source in workspace.catalog.sources]
    if options.json:
        show_json(dict(zip(("number", "state", "path"), row, strict=True)) for row in rows)
    else:
        show_table(("Number", "State", "Path"), rows)


def _state_of(source: Source) -> str:
    if not (source.account or Path(source.path).exists()):
        return "gone"
    return "followed" if source.followed else "read"


def restore(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace, progress() as task:
        workspace.ask_for_passwords(ask_password)
        restored = workspace.restore(options.place, task)
    report(options.json, restored, restored.summary())
