"""Thunderbird's own layout: the folder Work is the mbox `Work`, and its subfolders lie in the directory `Work.sbd`."""

import re
from pathlib import Path, PurePosixPath

from nbdesk.files import PRIVATE_FILE
from nbdesk.mail.marks import Mark
from nbdesk.mail.mime.headers import head_end, head_start
from nbdesk.mail.sources.locations import is_housekeeping
from nbdesk.workspace.sanitise import safe_file_name

SUBFOLDERS = ".sbd"
MOST_LEVELS = 8
MOST_NAME_BYTES = 48  # Thunderbird allows 55 characters, and a name may yet get a number.

_FLAGS = {Mark.READ: 0x1, Mark.ANSWERED: 0x2, Mark.FLAGGED: 0x4}
_HIDDEN_BY_THUNDERBIRD = re.compile(r".*(~|\.(sbd|msf|snm|toc|dat|html|json|mozmsgs))", re.IGNORECASE)
_STATUS_HEADER = re.compile(rb"^X-Mozilla-Status2?:.*\n?", re.IGNORECASE | re.MULTILINE)


def path_of(class_name: str) -> str:
    """A class such as Work/Bills is a folder within a folder."""
    levels = [level for level in class_name.split("/", MOST_LEVELS - 1) if level.strip()]
    return f"{SUBFOLDERS}/".join(map(_folder_name, levels or [class_name]))


def with_status(raw: bytes, marks: int) -> bytes:
    """A message with the headers from which Thunderbird takes its marks, in place of any that it had."""
    start = head_start(raw)
    _, body = head_end(raw, start, len(raw))
    first_line_end = raw.find(b"\n", start) + 1
    line_end = b"\r\n" if raw.endswith(b"\r\n", start, first_line_end) else b"\n"
    flags = sum(flag for mark, flag in _FLAGS.items() if marks & mark)
    status = b"X-Mozilla-Status: %04x%bX-Mozilla-Status2: 00000000%b" % (flags, line_end, line_end)
    return status + _STATUS_HEADER.sub(b"", raw[start:body]) + raw[body:]


def is_bare_parent(path: Path) -> bool:
    """Whether it is an empty mbox that is only there for its subfolders."""
    is_empty = path.is_file() and not path.is_symlink() and not path.stat().st_size
    return is_empty and path.with_name(path.name + SUBFOLDERS).is_dir()


def tend_parents(out: Path, mailbox: Path) -> None:
    """Thunderbird shows subfolders only under a folder that has an mbox. One that has lost its last subfolder goes."""
    for above in PurePosixPath(mailbox.relative_to(out).as_posix()).parents:
        directory = out / above
        if above.suffix != SUBFOLDERS or not directory.is_dir():
            continue
        parent = directory.with_suffix("")
        if any(directory.iterdir()):
            if not parent.exists():
                parent.touch(PRIVATE_FILE, exist_ok=False)
            continue
        if is_bare_parent(parent):
            parent.unlink()
        directory.rmdir()


def _folder_name(level: str) -> str:
    """Thunderbird would show a folder as empty whose name is too long, or holds # or ;. It looks for another file."""
    name = safe_file_name(re.sub("[#;]", "_", level.encode()[:MOST_NAME_BYTES].decode(errors="ignore")))
    if _HIDDEN_BY_THUNDERBIRD.fullmatch(name) or is_housekeeping((), name):
        return f"_{name}_"
    return name
