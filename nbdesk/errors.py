"""What can go wrong in the user's situation. Any other exception is a bug of ours."""

from pathlib import Path


class NbdeskError(Exception):
    """A refusal. Its text is a sentence for the user that names the thing and the cause."""


class Cancelled(NbdeskError):
    """The user stopped a long task."""


class DamagedWorkspace(NbdeskError):
    def __init__(self, folder: Path) -> None:
        super().__init__(
            f"The workspace {folder} is damaged, and has been left as it is. "
            f'To get your labels back from its backup, run: nbdesk --workspace NEW_FOLDER restore "{folder}"'
        )
        self.folder = folder


class AlreadyExists(NbdeskError):
    """Going on would overwrite something."""
