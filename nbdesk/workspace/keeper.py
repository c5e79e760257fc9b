"""Keeping an open workspace current: when to look at its sources, and when to retrain and to index.

The keeper starts no thread. The window asks it what is due and runs that in the background. A program with no window
calls `keep_up` in a loop:

    keeper = Keeper(workspace)
    while True:
        keeper.keep_up(task)
        time.sleep(SECONDS_BETWEEN_POLLS)
"""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from nbdesk.errors import Cancelled
from nbdesk.task import Task
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.wording import counted
from nbdesk.workspace.workspace import Workspace

SECONDS_BETWEEN_POLLS = 0.5  # for changes by other processes
FEWEST_SECONDS_BETWEEN_LOOKS = 3.0
MOST_SECONDS_BETWEEN_LOOKS = 60.0
REST_PER_SECOND_OF_LOOKING = 20  # so that large sources do not keep a processor busy
SECONDS_QUIET = 1.5  # before a file that has been written to is read

_EMPTY_INDEX = (1, 0)  # the `_index_stamp` of a new workspace; ids start at 1


class Chore(Enum):
    """Work that brings a cache up to date, in the order in which it falls due."""

    RECOUNT = auto()  # retrain the count models
    RESCORE = auto()  # train the chosen model, and score every message
    INDEX = auto()  # add new mail to the search index


@dataclass(frozen=True)
class Look:
    """What a look at the sources found."""

    receipt: Receipt
    missing_paths: frozenset[str]  # of the sources that have gone

    def news(self) -> list[str]:
        """A sentence for each thing worth telling."""
        sentences = []
        if self.receipt.read:
            sentences.append(f"{counted(self.receipt.read, 'new message')} arrived.")
        if self.receipt.relabelled:
            sentences.append(f"{counted(self.receipt.relabelled, 'message')} moved in your mail program.")
        return sentences + self.receipt.problems


class Keeper:
    """`look` and `do` may run on any thread. The other methods belong to the one thread that plans the work."""

    def __init__(self, workspace: Workspace, clock: Callable[[], float] = time.monotonic) -> None:
        self._workspace = workspace
        self._clock = clock
        self._next_look = clock()
        self._failed_revision: int | None = None
        self._indexed = _EMPTY_INDEX

    def is_look_due(self) -> bool:
        """A temporary workspace follows nothing."""
        return not self._workspace.is_temporary and self._clock() >= self._next_look

    def look(self, task: Task, is_asked_for: bool = False) -> Look:
        """Read what is new in the followed sources. A look that a person asked for waits for no file to fall quiet."""
        start = self._clock()
        self._next_look = start + FEWEST_SECONDS_BETWEEN_LOOKS  # A look that fails is not repeated at once either.
        receipt = self._workspace.update(task, 0 if is_asked_for else SECONDS_QUIET)
        end = self._clock()
        self._next_look = end + _seconds_of_rest(end - start)
        paths = [source.path for source in self._workspace.catalog.sources]
        return Look(receipt, frozenset(path for path in paths if not Path(path).exists()))

    def has_given_up(self, snapshot: Snapshot) -> bool:
        """Training that failed is not tried again until the messages or their labels change."""
        return snapshot.state.ledger.revision == self._failed_revision

    def due(self, snapshot: Snapshot, running: Collection[Chore] = (), is_editing: bool = False) -> list[Chore]:
        """What to start now. Training under way is left to finish, and the next run takes in what came since."""
        if self.has_given_up(snapshot):
            return []
        chores = []
        if not snapshot.is_recounted and Chore.RECOUNT not in running:
            chores.append(Chore.RECOUNT)
        # Recounting is quick and shows first, so it has the processor, unless there are no verdicts at all yet.
        is_recounting = Chore.RECOUNT in chores or Chore.RECOUNT in running
        waits_for_recount = is_recounting and snapshot.classifier.trained is not None
        if not snapshot.is_up_to_date and Chore.RESCORE not in running and not waits_for_recount:
            chores.append(Chore.RESCORE)
        is_at_rest = snapshot.is_up_to_date and snapshot.is_recounted and not is_editing
        if is_at_rest and _index_stamp(snapshot) != self._indexed:
            chores.append(Chore.INDEX)
        return chores

    def note_start(self, chore: Chore, snapshot: Snapshot) -> None:
        """Indexing is tried once for the same mail, however it ends: a search builds whatever is missing."""
        if chore is Chore.INDEX:
            self._indexed = _index_stamp(snapshot)

    def do(self, chore: Chore, task: Task) -> None:
        match chore:
            case Chore.RECOUNT:
                self._workspace.recount(task)
            case Chore.RESCORE:
                self._workspace.rescore(task)
            case Chore.INDEX:
                self._workspace.index(task)

    def note_failure(self, chore: Chore, snapshot: Snapshot) -> None:
        if chore is not Chore.INDEX:
            self._failed_revision = snapshot.state.ledger.revision

    def keep_up(self, task: Task, looked: Callable[[Look], object] | None = None) -> None:
        """Do all that is due, on this thread. An error is raised once, and the loop may go on after it."""
        if self.is_look_due():
            look = self.look(task)
            if looked:
                looked(look)
        for chore in Chore:
            snapshot = self._workspace.snapshot()
            if chore not in self.due(snapshot):
                continue
            self.note_start(chore, snapshot)
            try:
                self.do(chore, task)
            except Cancelled:
                raise
            except Exception:
                self.note_failure(chore, snapshot)
                raise


def _seconds_of_rest(seconds_looking: float) -> float:
    rest = min(REST_PER_SECOND_OF_LOOKING * seconds_looking, MOST_SECONDS_BETWEEN_LOOKS)
    return max(rest, FEWEST_SECONDS_BETWEEN_LOOKS)


def _index_stamp(snapshot: Snapshot) -> tuple[int, int]:
    """Changes whenever mail is added or purged."""
    return len(snapshot.state.labels), snapshot.state.purges
