"""label, unlabel, accept, undo and redo."""

from argparse import Namespace
from collections.abc import Callable

from nbdesk.arrays import Indices
from nbdesk.cli.arguments import refuse_empty_query
from nbdesk.cli.listing import show_rows
from nbdesk.cli.output import progress, report, say
from nbdesk.cli.passwords import ask_password
from nbdesk.errors import NbdeskError
from nbdesk.workspace.sorting.outbox import Delivery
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
    _travel(options, forward=False)


def redo(options: Namespace) -> None:
    _travel(options, forward=True)


def _travel(options: Namespace, forward: bool) -> None:
    verb, done = ("redo", "Redone") if forward else ("undo", "Undone")
    with Workspace(options.workspace) as workspace:
        step = workspace.travel(forward)
        if not step:
            raise NbdeskError(f"There is nothing to {verb}.")
        found: dict[str, object] = {done.lower(): step.description}
        delivery = Delivery()
        if step.moves_mail:
            workspace.ask_for_passwords(ask_password)
            with progress() as task:
                delivery = workspace.deliver_step(step, task)
            found |= vars(delivery)
    report(options.json, found, f"{done}: {step.description}.", *delivery.details())
    if delivery.problems:
        raise NbdeskError(" ".join(delivery.problems))
