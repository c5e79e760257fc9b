"""Making the moves that are wanted, and taking back those that are no longer.

An attempt is stored before the source is asked, and confirmed after. Whatever cuts it short, the next delivery looks at
where the message is, and finishes or repeats the move. So no message is lost or doubled.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from msgspec import Struct, msgpack

from nbdesk.errors import Cancelled, DamagedWorkspace, NbdeskError
from nbdesk.mail.folder_names import use_of_folder
from nbdesk.mail.sources.imap.errors import Refused
from nbdesk.mail.sources.interface import Folder, MailSource, Position
from nbdesk.store import folders, history, ledger, moves, occurrences
from nbdesk.store.database import GIVEN, Connection, advance, listed
from nbdesk.store.moves import StoredMove
from nbdesk.store.store import Store
from nbdesk.task import Task
from nbdesk.workspace.catalog import Source
from nbdesk.workspace.importing.follow import look_at
from nbdesk.workspace.importing.open_source import at_work_on
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.labels.places import Places
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.sorting import plan
from nbdesk.workspace.sorting.target_folders import Targets
from nbdesk.workspace.wording import counted

MOVED_AT_ONCE = 500


@dataclass
class Delivery:
    moved: int = 0
    left_alone: list[int] = field(default_factory=list)  # messages that the person has moved or deleted meanwhile
    waiting: int = 0  # moves that are still in the outbox
    problems: list[str] = field(default_factory=list)
    refused: list[int] = field(default_factory=list)  # messages that their source would not move
    withdrawn: list[int] = field(default_factory=list)  # messages that belong elsewhere, by a newer label or rule

    @property
    def stayed(self) -> set[int]:
        """The messages whose moves have been given up."""
        return {*self.left_alone, *self.refused, *self.withdrawn}

    def followed_by(self, later: "Delivery") -> "Delivery":
        return Delivery(
            moved=self.moved + later.moved,
            left_alone=sorted({*self.left_alone, *later.left_alone}),
            waiting=later.waiting,
            problems=self.problems + later.problems,
            refused=self.refused + later.refused,
            withdrawn=self.withdrawn + later.withdrawn,
        )

    def details(self, verb: str = "Moved") -> list[str]:
        """All but the problems."""
        lines = [f"{verb} {counted(self.moved, 'message')}."] if self.moved else []
        if self.left_alone:
            some = counted(len(self.left_alone), "message")
            lines.append(f"Left {some} alone, which had been moved or deleted since.")
        if self.withdrawn:
            lines.append(f"Did not move {counted(len(self.withdrawn), 'message')} whose label or rule had changed.")
        if self.waiting:
            lines.append(f"{counted(self.waiting, 'move')} will be made at the next look at the mailbox.")
        return lines


class _Attempt(Struct, frozen=True, array_like=True):
    part: bytes
    place: int
    is_forward: bool  # else it takes the move back
    copies_before: int  # in the folder that it goes to

    @property
    def position(self) -> Position:
        return Position(self.part.decode(errors="surrogateescape"), self.place)


def waiting_moves(store: Store) -> set[int]:
    with store.database.reading() as db:
        return {move.id for move in moves.outbox(db)}


def overtaken(store: Store, some_moves: set[int]) -> list[int]:
    """The messages of these moves that the person has moved or deleted meanwhile."""
    if not some_moves:
        return []
    with store.database.reading() as db:
        return sorted({move.message for move in moves.select(db, f"id IN {GIVEN} AND is_void", listed(some_moves))})


def with_outcome_of(store: Store, step: int, delivery: Delivery) -> Delivery:
    """A delivery knows only what it did itself. A look, here or in another nbdesk, may have done part of a step."""
    with store.database.reading() as db:
        its_moves = moves.of_step(db, step)
    done = sum(not move.is_void and not move.is_waiting for move in its_moves)
    left_alone = {move.message for move in its_moves if move.is_void}
    return replace(delivery, moved=max(delivery.moved, done), left_alone=sorted({*left_alone, *delivery.left_alone}))


def deliver(store: Store, sources: Sequence[Source], snapshot: Callable[[], Snapshot], task: Task) -> Delivery:
    """One source's trouble does not stop the others. A source with nothing in the outbox is not even opened."""
    delivery = Delivery()
    with store.database.reading() as db:
        with_moves = {move.source for move in moves.outbox(db)}
    for source in sources:
        if source.number not in with_moves:
            continue
        try:
            with at_work_on(store, source, task) as opened:
                _Courier(store, source, opened, snapshot, task, delivery).deliver()
        except Cancelled:
            if source.key in snapshot().catalog.entries:
                raise
            delivery.problems.append(f"{source.name} has left the workspace, so no more of its mail is moved.")
        except DamagedWorkspace:
            raise
        except NbdeskError as error:
            delivery.problems.append(str(error))
        delivery.waiting += len(_outbox(store, source))
    return delivery


def _outbox(store: Store, source: Source) -> list[StoredMove]:
    with store.database.reading() as db:
        return [move for move in moves.outbox(db) if move.source == source.number]


def _drop_unmade(db: Connection, some: list[StoredMove]) -> list[int]:
    """Gives the messages of the moves that were dropped."""
    dropped = moves.drop_unmade(db, [move.id for move in some])
    history.forget_if_moveless(db, {move.step for move in dropped})
    advance(db, "revision")
    return sorted({move.message for move in dropped})


def _route(move: StoredMove, is_forward: bool, targets: Targets) -> tuple[str, str]:
    """The folder that the message leaves and the one that it goes to, under the names that they have now."""
    origin, target = targets.current_name(move.from_folder), targets.current_name(move.to_folder)
    return (origin, target) if is_forward else (target, origin)


@dataclass(frozen=True)
class _Courier:
    store: Store
    source: Source
    opened: MailSource
    snapshot: Callable[[], Snapshot]  # gives the present one
    task: Task
    delivery: Delivery
    _misses: Counter[int] = field(default_factory=Counter)  # by move
    _refused: set[int] = field(default_factory=set)

    def deliver(self) -> None:
        """Each round ends with a look, which finds the moved mail in its new places."""
        waiting = _outbox(self.store, self.source)
        if not waiting:  # Another delivery has made them, while this one waited for its turn.
            return
        try:
            self._look_and_recover()
            self._withdraw_outdated()
            while due := self._next_round():
                for (start, target), its_moves in due.items():
                    self._move_all(its_moves, start, target)
                self._look_and_recover()
        finally:
            self.delivery.left_alone += overtaken(self.store, self._with_rest_of_their_steps(waiting))

    def _with_rest_of_their_steps(self, waiting: list[StoredMove]) -> set[int]:
        """Whoever delivers an undo tells all that it leaves alone, also what had been moved before it was asked for."""
        steps = {move.step for move in waiting} - {history.NO_STEP}
        with self.store.database.reading() as db:
            rest = [move for step in steps for move in moves.of_step(db, step) if move.is_wanted != move.is_made]
        return {move.id for move in waiting + rest if move.source == self.source.number}

    def _targets(self) -> Targets:
        catalog = self.snapshot().catalog
        with self.store.database.reading() as db:
            return Targets(Places(db, catalog), self.source.number)

    def _withdraw_outdated(self) -> None:
        waiting = _outbox(self.store, self.source)
        if outdated := plan.outdated(self.snapshot(), self._targets(), waiting):
            self.delivery.withdrawn += self._give_up(outdated)

    def _move_all(self, its_moves: list[StoredMove], start: str, target: str) -> None:
        try:
            for first in range(0, len(its_moves), MOVED_AT_ONCE):
                self.task.report(f"Moving mail to {target}", first / len(its_moves))
                self._move(its_moves[first : first + MOVED_AT_ONCE], start, target)
        except NbdeskError as error:
            if not self._is_refusal(error):
                raise
            self.delivery.problems.append(str(error))
            self._refused.update(move.id for move in its_moves)
            self._look_and_recover()
            self.delivery.refused += self._give_up(its_moves)

    def _is_refusal(self, error: NbdeskError) -> bool:
        """As against a connection that is down, after which the moves wait."""
        if self.source.account:
            return isinstance(error, Refused)
        return not isinstance(error, Cancelled | DamagedWorkspace)

    def _next_round(self) -> dict[tuple[str, str], list[StoredMove]]:
        """By route, at most one move of each message. Moves are taken back first, and the latest first of all."""
        waiting = [move for move in _outbox(self.store, self.source) if move.id not in self._refused]
        back = [move for move in reversed(waiting) if not move.is_wanted]
        firsts: dict[int, StoredMove] = {}
        for move in back + [move for move in waiting if move.is_wanted]:
            firsts.setdefault(move.message, move)
        by_route, targets = defaultdict(list), self._targets()
        for move in firsts.values():
            by_route[_route(move, bool(move.is_wanted), targets)].append(move)
        return by_route

    def _move(self, some: list[StoredMove], start: str, target: str) -> None:
        attempts: dict[Position, tuple[StoredMove, _Attempt]] = {}
        with self.store.database.writing() as db:
            found = self._whereabouts(db, some)
            for move in some:
                if not found[move.message, start]:
                    if found[move.message, target] and not move.is_made:  # Another sorting was quicker.
                        _drop_unmade(db, [move])
                    else:
                        moves.make_void(db, [move.message])
                    continue
                position = found[move.message, start][-1]
                part = position.part.encode(errors="surrogateescape")
                attempt = _Attempt(part, position.place, bool(move.is_wanted), len(found[move.message, target]))
                moves.note_attempt(db, move.id, msgpack.encode(attempt), time.time_ns() // 1_000_000)
                attempts[position] = move, attempt
        for moved in self.opened.move(list(attempts), Folder(target, use_of_folder(target))):
            with self.store.database.writing() as db:
                for position in moved:
                    move, attempt = attempts.pop(position)
                    self._confirm(db, move, attempt, target, has_been_seen=False)
        with self.store.database.writing() as db:
            for move, _ in attempts.values():
                self._note_miss(db, move)

    def _note_miss(self, db: Connection, move: StoredMove) -> None:
        """It had left its position. A Maildir's file is renamed when it is read, so one more try is worth it."""
        self._misses[move.id] += 1
        moves.note_outcome(db, move.id, bool(move.is_made))
        if self._misses[move.id] > 1:
            moves.make_void(db, [move.message])

    def _look_and_recover(self) -> None:
        """Finish the attempts that were cut short after the copy was made, and forget the others."""
        receipt = Receipt()
        with self.store.database.reading() as db:
            cut_short = [move for move in moves.attempted(db) if move.source == self.source.number]
        look_at(self.store, self.source, self.opened, self.task, receipt)
        if receipt.cancelled:
            raise Cancelled("Cancelled.")
        if not cut_short:
            return
        with self.store.database.reading() as db:
            found = self._whereabouts(db, cut_short)
        targets = self._targets()
        copied, untried, overtaken, put_back = [], [], [], []
        for move in cut_short:
            attempt = msgpack.decode(move.attempt or b"", type=_Attempt)
            start, target = _route(move, attempt.is_forward, targets)
            if len(found[move.message, target]) > attempt.copies_before:
                copied.append((move, attempt, target))
            elif attempt.position in found[move.message, start]:
                untried.append(move)
            else:  # It may have been moved, and put back by the person before this look.
                overtaken.append(move.message)
                if attempt.is_forward and found[move.message, start]:
                    put_back.append(move.message)
        self.opened.finish_move([attempt.position for _, attempt, _ in copied])
        with self.store.database.writing() as db:
            for move, attempt, target in copied:
                self._confirm(db, move, attempt, target, has_been_seen=True)
            advance(db, "revision")
            moves.make_void(db, overtaken)
            ledger.write(db, "put_back_at", np.unique(put_back).astype(np.intp), time.time_ns() // 1_000_000)
            for move in untried:
                moves.note_outcome(db, move.id, bool(move.is_made))
        if copied:
            look_at(self.store, self.source, self.opened, self.task, receipt)

    def _confirm(self, db: Connection, move: StoredMove, attempt: _Attempt, target: str, has_been_seen: bool) -> None:
        """From now on the message is known to lie in its new folder, so even an immediate move back is the person's."""
        now = advance(db, "readings")
        folder = folders.enrol(db, self.source.number, target, now)
        moves.note_own_arrival(db, self.source.number, move.message, attempt.position, folder, now, has_been_seen)
        moves.note_outcome(db, move.id, attempt.is_forward)
        advance(db, "revision")
        self.delivery.moved += 1

    def _give_up(self, some: list[StoredMove]) -> list[int]:
        """Drop those that are not made, and give their messages. An undo keeps waiting: the person asked for it."""
        with self.store.database.writing() as db:
            return _drop_unmade(db, some)

    def _whereabouts(self, db: Connection, some: list[StoredMove]) -> defaultdict[tuple[int, str], list[Position]]:
        """The positions of their messages, by message and folder. A server may ignore a new name's case."""
        stored = [folder for folder in folders.read(db).values() if folder.source == self.source.number]
        names, listed_names = {f.id: f.name for f in stored}, {f.name for f in stored if f.is_listed}
        respelled = {move.to_folder.casefold(): move.to_folder for move in some if move.to_folder not in listed_names}
        found = defaultdict(list)
        for id_, folder, position in occurrences.positions(db, self.source.number, {move.message for move in some}):
            found[id_, respelled.get(names[folder].casefold(), names[folder])].append(position)
        return found
