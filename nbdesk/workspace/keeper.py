"""Keeping an open workspace current: when to look at its sources, and when to retrain and to index.

Each account is watched on a thread of its own, once the keeper serves. For all else it starts no thread: the window
asks it what is due and runs that in the background. A program with no window calls `keep_up` in a loop:

    keeper = Keeper(workspace)
    keeper.serve(print)
    while True:
        keeper.keep_up(task)
        time.sleep(SECONDS_BETWEEN_POLLS)
"""

import time
from collections import deque
from collections.abc import Callable, Collection
from contextlib import ExitStack
from enum import Enum, auto

from nbdesk.errors import Cancelled
from nbdesk.store.turns import Busy, turn
from nbdesk.task import Progress, Task
from nbdesk.workspace.catalog import Source
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.sorting import arrivals
from nbdesk.workspace.watching import AccountWatcher, Look, look_at
from nbdesk.workspace.workspace import Workspace

SECONDS_BETWEEN_POLLS = 0.5  # for changes by other processes
FEWEST_SECONDS_BETWEEN_LOOKS = 1.0
MOST_SECONDS_BETWEEN_LOOKS = 60.0
REST_PER_SECOND_OF_LOOKING = 300  # so that idle looks take a third of a percent of a processor
LOOKS_COMPARED = 4  # The quickest of so many stands for an idle one.
SECONDS_TO_WAIT_FOR_WATCHERS = 1.0
SECONDS_BETWEEN_TRAININGS = 10.0  # while an account is being read
SECONDS_QUIET = 1.5  # before a file that has been written to is read

_EMPTY_INDEX = (1, 0)  # the `_index_stamp` of a new workspace; ids start at 1


class Chore(Enum):
    """Work that brings a cache up to date, in the order in which it falls due."""

    RECOUNT = auto()  # retrain the count models
    RESCORE = auto()  # train the chosen model, and score every message
    INDEX = auto()  # add new mail to the search index


class Keeper:
    """`look` and `do` may run on any thread. The other methods belong to the one thread that plans the work."""

    def __init__(
        self, workspace: Workspace, clock: Callable[[], float] = time.monotonic, sorts: bool | None = None
    ) -> None:
        """`sorts` says whether new mail is sorted; by default, the workspace's setting does."""
        self.is_paused = False
        self._workspace = workspace
        self._clock = clock
        self._sorts = sorts
        self._next_look = self._next_training = clock()
        self._seconds_looking = deque([0.0], LOOKS_COMPARED)
        self._failed_revision: int | None = None
        self._indexed = _EMPTY_INDEX
        self._serving = ExitStack()
        self._tell: tuple[Callable[[Look], object], Callable[[Progress], None] | None] | None = None
        self._watchers: dict[int, AccountWatcher] = {}  # by source
        self._stopped: list[AccountWatcher] = []

    @property
    def is_serving(self) -> bool:
        return self._tell is not None

    def serve(self, looked: Callable[[Look], object], on_progress: Callable[[Progress], None] | None = None) -> bool:
        """Become the one nbdesk that watches the workspace's accounts and sorts its mail. False if another is.

        The two functions are called on the accounts' threads.
        """
        if not self.is_serving:
            try:
                self._serving.enter_context(turn(self._workspace.folder, "serving", Task(), waits=False))
            except Busy:
                return False
            self._tell = looked, on_progress
            if self._sorts:
                with self._workspace.state().store.database.writing() as db:
                    arrivals.start(db, anew=False)
            self.watch_accounts()
        return True

    def watch_accounts(self) -> None:
        """Start and stop the accounts' threads, as the followed sources have changed."""
        if not self._tell:
            return
        followed = {source.number: source for source in self._followed() if source.account}
        for number, watcher in list(self._watchers.items()):
            if number not in followed or followed[number].account != watcher.account:
                watcher.stop()
                self._stopped.append(self._watchers.pop(number))
        for number, source in followed.items():
            if source.account and number not in self._watchers:
                watcher = AccountWatcher(self._workspace, source, source.account, self._is_sorting, *self._tell)
                self._watchers[number] = watcher
                watcher.start()

    def wake_accounts(self, sources: Collection[int] | None = None) -> None:
        """Have these accounts, or all, looked at now, as after a new password, or when moves are waiting."""
        for number, watcher in self._watchers.items():
            if sources is None or number in sources:
                watcher.wake()

    def pause(self, is_paused: bool) -> None:
        """While paused, new mail is read but not moved. It is sorted once the pause ends."""
        self.is_paused = is_paused
        if not is_paused:
            self.wake_accounts()

    def close(self) -> None:
        """Waits a moment for the accounts' threads. A move that is cut short is finished by the next nbdesk."""
        watchers = [*self._stopped, *self._watchers.values()]
        self._tell, self._watchers, self._stopped = None, {}, []
        for watcher in watchers:
            watcher.stop()
        deadline = time.monotonic() + SECONDS_TO_WAIT_FOR_WATCHERS
        for watcher in watchers:
            watcher.join(max(deadline - time.monotonic(), 0))
        self._serving.close()

    def is_look_due(self) -> bool:
        """A temporary workspace follows nothing."""
        return not self._workspace.is_temporary and self._clock() >= self._next_look

    def look(self, task: Task, is_asked_for: bool = False) -> Look:
        """At the followed sources on this computer. A look that a person asked for waits for no file to fall quiet."""
        start = self._clock()
        self._next_look = start + FEWEST_SECONDS_BETWEEN_LOOKS  # A look that fails is not repeated at once either.
        if is_asked_for:
            self._workspace.stopped_imports = set()
        local = [source for source in self._followed() if not source.account]
        look = look_at(self._workspace, local, task, self._is_sorting(), 0 if is_asked_for else SECONDS_QUIET)
        end = self._clock()
        self._seconds_looking.append(end - start)
        self._next_look = end + _seconds_of_rest(min(self._seconds_looking))
        return look

    def _followed(self) -> list[Source]:
        stopped = self._workspace.stopped_imports
        return [
            source for source in self._workspace.catalog.sources if source.followed and source.number not in stopped
        ]

    def _is_sorting(self) -> bool:
        is_on = self._workspace.catalog.settings.keeps_sorting if self._sorts is None else self._sorts
        return is_on and self.is_serving and not self.is_paused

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

    def due_while_reading(self, snapshot: Snapshot, running: Collection[Chore] = ()) -> list[Chore]:
        """Reading an account can take hours. Verdicts follow it at intervals, which leaves it the processors."""
        if self.has_given_up(snapshot) or running or self._clock() < self._next_training:
            return []
        is_done = {Chore.RECOUNT: snapshot.is_recounted, Chore.RESCORE: snapshot.is_up_to_date}
        return [chore for chore in is_done if not is_done[chore]]

    def note_start(self, chore: Chore, snapshot: Snapshot) -> None:
        """Indexing is tried once for the same mail, however it ends: a search builds whatever is missing."""
        if chore is Chore.INDEX:
            self._indexed = _index_stamp(snapshot)
        else:
            self._next_training = self._clock() + SECONDS_BETWEEN_TRAININGS

    def do(self, chore: Chore, task: Task, on_trained: Callable[[], object] | None = None) -> None:
        """`on_trained` is called when the chosen model is ready, before every message is scored."""
        match chore:
            case Chore.RECOUNT:
                self._workspace.recount(task)
            case Chore.RESCORE:
                self._workspace.rescore(task, on_trained)
            case Chore.INDEX:
                self._workspace.index(task)

    def note_failure(self, chore: Chore, snapshot: Snapshot) -> None:
        if chore is not Chore.INDEX:
            self._failed_revision = snapshot.state.ledger.revision

    def keep_up(self, task: Task, looked: Callable[[Look], object] | None = None) -> None:
        """Do all that is due, on this thread. An error is raised once, and the loop may go on after it."""
        self.watch_accounts()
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
