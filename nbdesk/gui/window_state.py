"""How the window was left. It holds no mail: only paths, sizes and ids."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import DecodeError, Struct, json

from nbdesk.errors import NbdeskError
from nbdesk.files import replacing
from nbdesk.workspace import paths

MOST_RECENT = 8
OWNER_ONLY = 0o700


class Position(Struct):
    """Where the person was in one workspace."""

    tab: int = 0
    pile: tuple[Any, int] = ("all", 0)  # its kind and number
    order: tuple[str, bool] = ("date", True)  # the column, and whether descending
    message: int | None = None
    folder: str = ""  # where the pile is one


class WindowState(Struct):
    geometry: bytes = b""
    splitters: dict[str, list[int]] = {}
    appearance: str = "system"
    recent: dict[str, Position] = {}  # by folder, the latest last

    @staticmethod
    def load() -> "WindowState":
        try:
            return json.decode(_path().read_bytes(), type=WindowState)
        except (OSError, DecodeError):
            return WindowState()

    def save(self) -> None:
        with suppress(OSError, NbdeskError, UnicodeError):
            _path().parent.mkdir(OWNER_ONLY, parents=True, exist_ok=True)
            with replacing(_path(), durable=False) as file:
                file.write(json.encode(self))

    def note(self, folder: Path, position: Position) -> None:
        self.recent.pop(str(folder), None)  # so that it goes to the end
        self.recent[str(folder)] = position
        self.recent = dict(list(self.recent.items())[-MOST_RECENT:])

    def last_workspace(self) -> Path:
        recent = self.workspaces()
        return recent[0] if recent else paths.default_workspace()

    def workspaces(self) -> list[Path]:
        """The latest first."""
        return [Path(folder) for folder in reversed(self.recent) if Path(folder).is_dir()]


def _path() -> Path:
    return paths.data_folder() / "window.json"
