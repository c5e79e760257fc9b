"""Where workspaces live."""

from itertools import count
from pathlib import Path

from nbdesk.data_files import RESOURCES
from nbdesk.store.database import FILE_NAME
from nbdesk.workspace.sanitise import safe_file_name


def data_folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path("nbdesk", appauthor=False)


def default_workspace() -> Path:
    return data_folder() / "workspaces" / "My mail"


def unused_workspace(name: str) -> Path:
    """A folder for a new workspace, named as nearly as can be."""
    stem = safe_file_name(name)
    folders = (default_workspace().with_name(f"{stem} {copy}" if copy > 1 else stem) for copy in count(1))
    return next(folder for folder in folders if not folder.exists())


def is_workspace(folder: Path) -> bool:
    return (folder / FILE_NAME).exists()


def sample_folder() -> Path:
    return RESOURCES / "sample"
