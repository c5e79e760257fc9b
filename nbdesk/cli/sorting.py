"""sort, watch and moves."""

import sys
import time
from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime

from msgspec import to_builtins

from nbdesk.cli.output import progress, report, say, show, show_json, show_table
from nbdesk.cli.passwords import ask_password
from nbdesk.errors import NbdeskError
from nbdesk.task import Task
from nbdesk.workspace.keeper import SECONDS_BETWEEN_POLLS, Keeper
from nbdesk.workspace.sorting.outbox import Delivery
from nbdesk.workspace.sorting.plan import Move
from nbdesk.workspace.watching import Look
from nbdesk.workspace.wording import counted, local_time, moment
from nbdesk.workspace.workspace import Workspace

SUBJECT_WIDTH = 60
MOST_IDS_SHOWN = 10


def sort(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace:
        workspace.ask_for_passwords(ask_password)
        with progress() as task:
            receipt, troubles, earlier = workspace.look_at(workspace.catalog.followed_sources, task)
            plan = workspace.plan_sort(task)
            moves = [move for move in plan.moves if not (options.apply and move.source in troubles)]
            delivery = workspace.move(moves, task, last_arrival=plan.last_arrival) if options.apply else Delivery()
            rescues = [] if options.json or options.apply else workspace.good_looking_junk(task).tolist()
    for line in earlier.details():
        say(f"From before: {line}")
    stayed = delivery.stayed
    made = [move for move in moves if move.id not in stayed]
    if made or not moves:
        _show_moves(made, options.json)
    for line in delivery.details():
        say(line)
    if moves and not options.apply:
        say(f"This is a preview. To move {counted(len(moves), 'message')}, run: nbdesk sort --apply")
    if rescues:
        ids = " ".join(map(str, rescues[:MOST_IDS_SHOWN]))
        say(f"{counted(len(rescues), 'message')} in the junk folder may be good. `nbdesk explain` shows one: {ids}")
    for path in receipt.gone:
        say(f"{path} has gone.")
    problems = list(dict.fromkeys([*receipt.problems, *delivery.problems, *plan.read_only.values()]))
    if options.apply and problems:
        raise NbdeskError(" ".join(problems))
    for problem in problems:
        say(problem)


def _show_moves(moves: Sequence[Move], as_json: bool) -> None:
    if as_json:
        show_json(map(_move_as_json, moves))
    elif not moves:
        show("There is nothing to move.")
    else:
        by_target = sorted(moves, key=lambda move: move.to_folder)
        rows = [(str(m.id), m.from_folder, m.to_folder, m.reason, m.subject[:SUBJECT_WIDTH]) for m in by_target]
        show_table(("Id", "From", "To", "Why", "Subject"), rows)


def _move_as_json(move: Move) -> dict[str, object]:
    found: dict[str, object] = to_builtins(move)
    found["class"] = found.pop("class_name")
    return found


def moves(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace:
        if options.put_back:
            workspace.ask_for_passwords(ask_password)
            with progress() as task:
                delivery = workspace.put_back(options.put_back, task)
            report(options.json, delivery, *delivery.details())
            if delivery.problems:
                raise NbdeskError(" ".join(delivery.problems))
            return
        found = workspace.activity()
    if options.json:
        show_json(to_builtins(one) | {"time": moment(one.time).isoformat()} for one in found)
        return
    rows = [
        (str(a.id), f"{local_time(a.time):%Y-%m-%d %H:%M}", a.to_folder, a.reason, a.status, a.subject[:SUBJECT_WIDTH])
        for a in found
    ]
    show_table(("Id", "When", "To", "Why", "Status", "Subject"), rows)


def watch(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace:
        workspace.ask_for_passwords(ask_password)
        if not any(source.followed for source in workspace.catalog.sources):
            raise NbdeskError("No source is followed. Import a mailbox, or connect an account, first.")
        log = _Log(options.json)
        with closing(Keeper(workspace, sorts=options.apply)) as keeper:
            if not keeper.serve(log.add):
                raise NbdeskError(f"Another nbdesk is already watching the workspace {workspace.folder}.")
            say(f"Watching{', and sorting new mail' if options.apply else ''}. Ctrl+C stops.")
            while True:
                keeper.keep_up(Task(), log.add)
                time.sleep(SECONDS_BETWEEN_POLLS)


class _Log:
    """Moves go to standard output, and other news to standard error. A trouble that lasts is told once."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._told: dict[tuple[int, ...], list[str]] = {}  # by the sources that were looked at

    def add(self, look: Look) -> None:
        now, sources = f"{datetime.now():%Y-%m-%d %H:%M:%S}", tuple(source.number for source in look.sources)
        troubles = look.receipt.problems + [f"{path} has gone." for path in look.receipt.gone]
        lines = [line for line in dict.fromkeys(look.news() + troubles) if line not in self._told.get(sources, [])]
        self._told[sources] = troubles + Delivery(waiting=look.delivery.waiting).details()
        if look.held:
            lines.append("Look at them with `nbdesk sort`. After `nbdesk sort --apply`, sorting goes on.")
        for line in lines:
            say(f"{now} {line}")
        if self._as_json:
            show_json(map(_move_as_json, look.moves))
        else:
            for move in look.moves:
                show(f"{now} {move.id} to {move.to_folder} ({move.reason}): {move.subject[:SUBJECT_WIDTH]}")
        sys.stdout.flush()
