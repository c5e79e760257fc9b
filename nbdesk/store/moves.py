"""The moves that nbdesk makes in a source. Each is written here before it is made, and confirmed after."""

from collections.abc import Iterable

from msgspec import Struct

from nbdesk.arrays import Indices
from nbdesk.store.database import GIVEN, Connection, listed

_COLUMNS = "id, step, message, source, from_folder, to_folder, reason, time, is_wanted, is_made, is_void, attempt"


class StoredMove(Struct, frozen=True, gc=False):
    id: int
    step: int
    message: int
    source: int
    from_folder: str
    to_folder: str
    reason: str
    time: int
    is_wanted: bool  # false while its step is undone
    is_made: bool
    is_void: bool  # the person has moved the message since, or a later move has
    attempt: bytes | None

    def explains_arrival_in(self, folder: str) -> bool:
        """Whether it is nbdesk's doing that the message appears there. Another source may show the same account."""
        name = _last_part(folder)
        is_bound_for_target = self.is_wanted or self.is_made or self.attempt is not None
        is_bound_for_origin = not self.is_wanted or self.attempt is not None
        return (is_bound_for_target and name == _last_part(self.to_folder)) or (
            is_bound_for_origin and name == _last_part(self.from_folder)
        )


def _last_part(folder: str) -> str:
    return folder.rpartition("/")[2].casefold()


def select(db: Connection, condition: str, *parameters: object) -> list[StoredMove]:
    return [StoredMove(*row) for row in db.execute(f"SELECT {_COLUMNS} FROM moves WHERE {condition}", parameters)]


def in_force(db: Connection, ids: Iterable[int] | Indices) -> dict[int, StoredMove]:
    """Each message's move, unless the message has been moved since."""
    return {move.message: move for move in select(db, f"message IN {GIVEN} AND NOT is_void", listed(ids))}


def make_void(db: Connection, ids: Iterable[int] | Indices) -> None:
    db.execute(f"UPDATE moves SET is_void = 1 WHERE message IN {GIVEN}", (listed(ids),))


def follow_step(db: Connection, step: int, stands: bool) -> None:
    db.execute("UPDATE moves SET is_wanted = ? WHERE step = ?", (stands, step))


def are_in_step(db: Connection, step: int) -> bool:
    return db.execute("SELECT 1 FROM moves WHERE step = ?", (step,)).fetchone() is not None
