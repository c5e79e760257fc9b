"""label, unlabel, accept, undo and redo."""

from argparse import Namespace
from collections.abc import Callable

from nbdesk.arrays import Indices
from nbdesk.cli.arguments import refuse_empty_query
from nbdesk.cli.listing import show_rows
from nbdesk.cli.output import report, say
from nbdesk.errors import NbdeskError
from nbdesk.workspace.wording import counted
from nbdesk.workspace.workspace import Workspace


def label(options: Namespace) -> None:
    _change_labels(options, lambda workspace, ids: workspace.label(ids, options.name), f"Labelled {options.name}")


def unlabel(options: Namespace) -> None:
    _change_labels(options, lambda workspace, ids: workspace.label(ids, None), "Cleared")


def accept(options: Namespace) -> None:
    _change_labels(options, Workspace.accept, "Accepted")


def _change_labels(options: Namespace, change: Callable[[Workspace, Indices], int], done: str) -> None:
    if bool(options.ids) == (options.query is not None):
        raise NbdeskError("Give either the ids of some messages, or --query.")
    refuse_empty_query(options.query, 'To change every message, write --query "confidence:>=0".')
    with Workspace(options.workspace) as workspace:
        ids = workspace.state().checked(options.ids) if options.ids else workspace.find(options.query)
        before = workspace.rescore() if options.changes else None
        count = change(workspace, ids)
        summary = f"{done}: {counted(count, 'message')}."
        if not before:
            report(options.json, {"messages": count}, summary)
            return
        after = workspace.rescore()
        changes = after.changes_since(before)
        say(f"{summary} This changed {counted(len(changes.ids), 'verdict')}.")
        if len(changes.ids):
            show_rows(after.rows(changes.ids), options.json, notes=changes.reasons)


def undo(options: Namespace) -> None:
    _undo_or_redo(options, Workspace.undo, "undo", "Undone")


def redo(options: Namespace) -> None:
    _undo_or_redo(options, Workspace.redo, "redo", "Redone")


def _undo_or_redo(options: Namespace, move: Callable[[Workspace], str | None], verb: str, done: str) -> None:
    with Workspace(options.workspace) as workspace:
        step = move(workspace)
        if not step:
            raise NbdeskError(f"There is nothing to {verb}.")
    report(options.json, {done.lower(): step}, f"{done}: {step}.")
