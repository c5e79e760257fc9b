"""One look at some sources, with the sorting of what is new, and the threads that keep looking at accounts."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from nbdesk.errors import Cancelled, NbdeskError
from nbdesk.mail.sources.account import Account
from nbdesk.mail.sources.imap.errors import PasswordNeeded, PasswordRefused, UntrustedServer
from nbdesk.store.history import NO_STEP
from nbdesk.store.turns import turn
from nbdesk.task import Progress, Task
from nbdesk.threads import give_way
from nbdesk.workspace.catalog import Source
from nbdesk.workspace.edits import editing
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.sorting import apply, arrivals, outbox, plan
from nbdesk.workspace.sorting.outbox import Delivery
from nbdesk.workspace.sorting.plan import Move
from nbdesk.workspace.wording import counted
from nbdesk.workspace.workspace import Workspace

SECONDS_BETWEEN_LOOKS = 60  # at all of an account's folders. The server itself reports changes to the inbox.
FIRST_SECONDS_OF_BACK_OFF = 2.0
MOST_SECONDS_OF_BACK_OFF = 300.0

NEEDS_THE_PERSON = (PasswordNeeded, PasswordRefused, UntrustedServer)  # so nothing is tried again unasked


@dataclass(frozen=True)
class Look:
    """What a look at some sources found, and did."""

    sources: Sequence[Source]
    receipt: Receipt = field(default_factory=Receipt)
    troubles: dict[int, NbdeskError] = field(default_factory=dict)  # by the source's number
    moves: list[Move] = field(default_factory=list)  # of new mail, unasked
    delivery: Delivery = field(default_factory=Delivery)
    held: int = 0  # how many moves were far more than usual, so that sorting has stopped to ask

    @property
    def missing_paths(self) -> frozenset[str]:
        return frozenset(self.receipt.gone)

    def news(self) -> list[str]:
        """A sentence for each thing worth telling."""
        sentences = []
        if self.receipt.read:
            sentences.append(f"{counted(self.receipt.read, 'new message')} arrived.")
        if self.receipt.relabelled:
            sentences.append(f"{counted(self.receipt.relabelled, 'message')} moved in your mail program.")
        if self.held:
            sentences.append(f"Sorting has stopped: {self.held:,} moves at once are far more than usual.")
        return sentences + self.delivery.details() + self.receipt.problems + self.delivery.problems


def look_at(workspace: Workspace, sources: Sequence[Source], task: Task, sorts: bool, seconds_quiet: float = 0) -> Look:
    receipt, troubles, earlier = workspace.look_at(sources, task, seconds_quiet)
    look = Look(sources, receipt, troubles, delivery=earlier)
    if not (sorts and len(arrivals.unconsidered(workspace.state()))) or receipt.cancelled:
        return look
    store = workspace.state().store
    with turn(store.folder, "sorting", task):
        with store.database.reading() as db:
            if arrivals.is_held(db):
                return look
        snapshot = workspace.rescore(task)
        new = arrivals.unconsidered(snapshot.state)
        moves = plan.for_inboxes(snapshot, new).moves
        with editing(store, "Sort new mail", NO_STEP) as editor:
            if arrivals.is_surge(editor.change.db, len(moves)):
                arrivals.hold(editor.change.db)
                return replace(look, held=len(moves))
            apply.enter(editor, moves)
            arrivals.note_considered(editor.change.db, new)
    reached = [source for source in sources if source.number not in troubles]
    delivery = outbox.deliver(store, reached, workspace.snapshot, task)
    stayed = delivery.stayed
    made = [move for move in moves if move.id not in stayed]
    return replace(look, moves=made, delivery=earlier.followed_by(delivery))


class AccountWatcher(threading.Thread):
    """Follows one account until it is stopped. `looked` and `on_progress` are called on this thread."""

    def __init__(
        self,
        workspace: Workspace,
        source: Source,
        account: Account,
        sorts: Callable[[], bool],
        looked: Callable[[Look], object],
        on_progress: Callable[[Progress], None] | None = None,
    ) -> None:
        super().__init__(name=f"account {source.number}", daemon=True)
        self.account = account
        self._workspace, self._source, self._sorts, self._looked = workspace, source, sorts, looked
        self._task = Task(on_progress)
        self._woken = threading.Event()

    def wake(self) -> None:
        """Look now, also after a refused password: the person has asked for it."""
        self._woken.set()

    def stop(self) -> None:
        self._task.cancel()
        self._woken.set()

    def run(self) -> None:
        give_way()
        connections = self._workspace.state().store.connections
        back_off = FIRST_SECONDS_OF_BACK_OFF
        try:
            while not self._task.cancelled:
                trouble = self._look_and_wait()
                if trouble is None:
                    back_off = FIRST_SECONDS_OF_BACK_OFF
                elif isinstance(trouble, NEEDS_THE_PERSON):
                    self._woken.wait()
                else:
                    self._woken.wait(back_off)
                    back_off = min(2 * back_off, MOST_SECONDS_OF_BACK_OFF)
        except Cancelled:
            pass
        finally:
            connections.release(self.account)

    def _look_and_wait(self) -> NbdeskError | None:
        self._woken.clear()
        self._task.check()
        try:
            look = look_at(self._workspace, [self._source], self._task, self._sorts())
            self._task.check()
            self._looked(look)
            if look.troubles:
                return look.troubles[self._source.number]
            opened = self._workspace.state().store.connections.to(self.account)
            opened.wait(SECONDS_BETWEEN_LOOKS, self._woken.is_set)
        except Cancelled:
            raise
        except Exception as error:  # Even a fault of ours is told, and the account is not silently given up.
            trouble = error if isinstance(error, NbdeskError) else self._as_trouble(error)
            self._looked(Look([self._source], Receipt(problems=[str(trouble)]), {self._source.number: trouble}))
            return trouble
        return None

    def _as_trouble(self, error: Exception) -> NbdeskError:
        """Its text is left out, since it might hold mail or a secret."""
        self._workspace.state().store.connections.release(self.account)
        return NbdeskError(f"Looking at {self._source.name} failed with {type(error).__name__}. nbdesk will try again.")
