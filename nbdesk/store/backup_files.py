"""The files in a workspace's backups folder: their names, and how many are kept."""

from datetime import date, datetime
from pathlib import Path

from nbdesk.files import writing_to
from nbdesk.store import array_file
from nbdesk.store.array_file import Arrays

DAYS_KEPT = 7
CHECKPOINTS_KEPT = 20

_DAILY = "????-??-??.labels"
_CHECKPOINTS = "before-*.labels"


def daily(workspace: Path) -> list[Path]:
    """The newest first."""
    return _newest_first(workspace, _DAILY)


def latest_checkpoint(workspace: Path) -> Path:
    return _newest_first(workspace, _CHECKPOINTS)[0]


def write_daily(workspace: Path, note: object, arrays: Arrays) -> None:
    _write(workspace, f"{date.today()}.labels", note, arrays)
    _keep_newest(workspace, _DAILY, DAYS_KEPT)


def write_checkpoint(workspace: Path, step: str, note: object, arrays: Arrays) -> None:
    """A backup from before a step that cannot be undone. No later one overwrites it, and a failure stops the step."""
    _write(workspace, f"before-{datetime.now():%Y-%m-%d-%H%M%S-%f}-{step}.labels", note, arrays)
    _keep_newest(workspace, _CHECKPOINTS, CHECKPOINTS_KEPT)


def _newest_first(workspace: Path, pattern: str) -> list[Path]:
    return sorted((workspace / "backups").glob(pattern), reverse=True)


def _write(workspace: Path, name: str, note: object, arrays: Arrays) -> None:
    with writing_to(workspace):
        (workspace / "backups").mkdir(0o700, exist_ok=True)
    array_file.save(workspace / "backups" / name, note, arrays)


def _keep_newest(workspace: Path, pattern: str, count: int) -> None:
    with writing_to(workspace):
        for old in _newest_first(workspace, pattern)[count:]:
            old.unlink(missing_ok=True)
