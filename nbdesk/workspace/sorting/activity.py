"""What nbdesk has moved, and why."""

from typing import Literal

from msgspec import Struct

from nbdesk.store import messages, moves
from nbdesk.store.moves import StoredMove
from nbdesk.workspace.sorting.apply import reversible
from nbdesk.workspace.state import State
from nbdesk.workspace.wording import sender_of, title_of

Status = Literal["moved", "waiting", "undone", "moved since"]


class Activity(Struct, frozen=True):
    id: int  # the message's
    time: int  # in seconds
    sender: str
    subject: str
    from_folder: str
    to_folder: str
    reason: str
    status: Status
    can_be_put_back: bool


def recent(state: State, most: int) -> list[Activity]:
    """The latest first."""
    with state.store.database.reading() as db:
        latest = moves.select(db, "true ORDER BY id DESC LIMIT ?", most)
        found = messages.read(db, {move.message for move in latest})
        to_put_back = reversible(db, found)
    return [
        Activity(
            id=move.message,
            time=move.time // 1000,
            sender=sender_of(found[move.message]),
            subject=title_of(found[move.message]),
            from_folder=move.from_folder,
            to_folder=move.to_folder,
            reason=move.reason,
            status=_status(move),
            can_be_put_back=to_put_back.get(move.message) == move,
        )
        for move in latest
    ]


def _status(move: StoredMove) -> Status:
    if move.is_void:
        return "moved since"
    if move.is_waiting:
        return "waiting"
    return "moved" if move.is_made else "undone"
