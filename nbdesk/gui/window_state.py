"""How the window was left. It holds no mail: only paths, sizes and ids."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import DecodeError, Struct, json

from nbdesk.errors import NbdeskError
from nbdesk.files import replacing
from nbdesk.workspace import paths

MOST_RECENT = 8


class Position(Struct):
    """Where the person was in one workspace."""

    tab: int = 0
    pile: tuple[Any, int] = ("all", 0)
    order: tuple[str, bool] = ("date", True)
    message: int | None = None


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
            _path().parent.mkdir(0o700, parents=True, exist_ok=True)
            with replacing(_path(), durable=False) as file:
                file.write(json.encode(self))

    def note(self, folder: Path, position: Position) -> None:
        others = [pair for pair in self.recent.items() if pair[0] != str(folder)]
        self.recent = dict([*others, (str(folder), position)][-MOST_RECENT:])

    def workspaces(self) -> list[Path]:
        """The latest first."""
        return [Path(folder) for folder in reversed(self.recent) if Path(folder).is_dir()]


def _path() -> Path:
    return paths.data_folder() / "window.json"
