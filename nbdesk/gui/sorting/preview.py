"""A plan as the preview lists it: by target folder, with a tick for each move."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from nbdesk.arrays import Mask
from nbdesk.bayes.model import NO_LABEL
from nbdesk.gui.sorting.tick_table import Tick
from nbdesk.store import messages
from nbdesk.task import Task
from nbdesk.workspace.snapshot import ROWS_AT_ONCE, Snapshot
from nbdesk.workspace.sorting.plan import Move
from nbdesk.workspace.workspace import Workspace


@dataclass(frozen=True)
class Target:
    """A folder, and the moves to it."""

    source: int
    folder: str
    is_new: bool
    moves: list[Move]
    is_ticked: Mask  # for each move

    @property
    def tick(self) -> Tick:
        if self.is_ticked.all():
            return "ticked"
        return "partly ticked" if self.is_ticked.any() else "not ticked"

    def toggle(self, rows: list[int] | slice = slice(None)) -> None:
        self.is_ticked[rows] = not self.is_ticked[rows].all()


@dataclass(frozen=True)
class Preview:
    targets: list[Target]  # the fullest first
    senders: dict[int, str]  # by message
    read_only: list[str]  # why some mail has to stay
    last_arrival: int  # the plan's

    @staticmethod
    def of(workspace: Workspace, task: Task) -> "Preview":
        plan = workspace.plan_sort(task)
        snapshot = workspace.snapshot()
        by_folder = defaultdict(list)
        for move in _least_sure_first(snapshot, plan.moves):
            by_folder[move.source, move.to_folder].append(move)
        existing = {(folder.source, folder.name) for folder in snapshot.state.folders.values() if folder.is_listed}
        targets = [
            Target(source, folder, (source, folder) not in existing, moves, np.ones(len(moves), bool))
            for (source, folder), moves in by_folder.items()
        ]
        targets.sort(key=lambda target: (-len(target.moves), target.folder))
        return Preview(targets, _senders(snapshot, plan.moves, task), list(plan.read_only.values()), plan.last_arrival)

    @property
    def ticked_count(self) -> int:
        return sum(int(target.is_ticked.sum()) for target in self.targets)

    def ticked(self) -> list[Move]:
        return [target.moves[index] for target in self.targets for index in np.flatnonzero(target.is_ticked)]


def _least_sure_first(snapshot: Snapshot, moves: list[Move]) -> list[Move]:
    """Those are the ones worth a look. A label or a rule is surer than any verdict."""
    ids = np.array([move.id for move in moves], np.intp)
    is_decided = (snapshot.state.labels[ids] != NO_LABEL) | (snapshot.ruling[ids] >= 0)
    return [moves[index] for index in np.lexsort((snapshot.guesses.confidence[ids], is_decided))]


def _senders(snapshot: Snapshot, moves: list[Move], task: Task) -> dict[int, str]:
    senders = {}
    for start in range(0, len(moves), ROWS_AT_ONCE):
        task.check()
        with snapshot.state.store.database.reading() as db:
            found = messages.read(db, {move.id for move in moves[start : start + ROWS_AT_ONCE]})
        senders.update({id_: message.sender_name or message.sender_address for id_, message in found.items()})
    return senders
