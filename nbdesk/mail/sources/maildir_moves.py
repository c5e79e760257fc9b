"""Moving a message from one Maildir to another.

Within a file system a move is one rename, so no kill can lose or double it. To another, it is a copy and a removal.
"""

import base64
import errno
import os
import re
import shutil
import stat
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from string import ascii_lowercase

from nbdesk.errors import NbdeskError
from nbdesk.files import PRIVATE_FILE, sync_directory
from nbdesk.mail.sources.maildir import KEYWORDS_FILE, keywords

SECONDS_TO_WAIT_FOR_DOVECOT = 5
SECONDS_BETWEEN_TRIES = 0.05

_INFO = re.compile(r"([^\w.,=])2,([A-Za-z]*)$")  # the separator, which is no colon on Windows, and the flags
_SIZES = re.compile(r",[SW]=\d+")
_NOT_ASCII = re.compile(r"[^\x20-\x7e]+")


def move(file: Path, maildir: Path) -> bool:
    """False if the file is no longer there.

    It gets a new name. mbsync keeps a UID in the old one, and would delete the server's copy on meeting it elsewhere.
    """
    name = f"{int(time.time())}.R{uuid.uuid4().hex}.nbdesk" + "".join(_SIZES.findall(file.name))
    if info := _INFO.search(file.name):
        name += f"{info[1]}2,{_flags_in(maildir, info[2], file.parent.parent)}"
    try:
        _rename_or_carry(file, maildir / file.parent.name / name)
    except FileNotFoundError:
        if file.exists():
            raise
        return False
    return True


def create(maildir: Path, like: Path) -> None:
    """With the owner and the permissions of another Maildir."""
    missing = [folder for folder in (*reversed(maildir.parents), maildir) if not folder.exists()]
    for folder in (*missing, maildir / "tmp", maildir / "new", maildir / "cur"):
        if not folder.exists():
            folder.mkdir(stat.S_IMODE(like.stat().st_mode))
            _give_to_owner_of(like, folder)


def maildir_plus_name(folder: str) -> str:
    """Maildir++ spells Work/Bücher as .Work.B&APw-cher."""

    def modified_utf7(run: re.Match[str]) -> str:
        return f"&{base64.b64encode(run[0].encode('utf-16-be'), b'+,').decode().rstrip('=')}-"

    return "." + _NOT_ASCII.sub(modified_utf7, folder.replace("&", "&-")).replace("/", ".")


def _rename_or_carry(file: Path, target: Path) -> None:
    try:
        file.rename(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _carry(file, target)


def _carry(file: Path, target: Path) -> None:
    """The original goes only once the copy is safely on its disk. If it cannot go, the copy does."""
    draft = target.parent.parent / "tmp" / target.name
    try:
        draft.touch(PRIVATE_FILE, exist_ok=False)
        with file.open("rb") as original, draft.open("wb") as copy:
            shutil.copyfileobj(original, copy)
            copy.flush()
            os.fsync(copy.fileno())
        shutil.copystat(file, draft)  # The file's time is the message's arrival date.
        _give_to_owner_of(file, draft)
        draft.rename(target)
        sync_directory(target.parent)
        file.unlink(missing_ok=True)
    except OSError:
        draft.unlink(missing_ok=True)
        if file.exists():  # A network drive may report an error for a removal that it has made.
            target.unlink(missing_ok=True)
        raise


def _flags_in(maildir: Path, flags: str, old_maildir: Path) -> str:
    """Dovecot's lower-case letters stand for other keywords in each folder: kept as it is, Work could become $Junk."""
    old, new = keywords(old_maildir), keywords(maildir)
    letters = {flag for flag in flags if flag.isupper()}
    for flag in filter(str.islower, flags):
        if flag in old:
            letters.add(_letter_for(old[flag], maildir))
        elif flag not in new:
            letters.add(flag)
    return "".join(sorted(letters))


def _letter_for(keyword: str, maildir: Path) -> str:
    """It is added to the folder's keywords if need be."""
    if letter := _find(keyword, maildir):
        return letter
    with _dovecots_lock(maildir):
        known = keywords(maildir)
        letter = _find(keyword, maildir) or next((free for free in ascii_lowercase if free not in known), None)
        if letter is None:
            raise NbdeskError(f"{maildir} has no room for the keyword {keyword}, so the message has not been moved.")
        lines = [
            f"{ascii_lowercase.index(each)} {name}\n" for each, name in sorted((known | {letter: keyword}).items())
        ]
        draft = maildir / f"{KEYWORDS_FILE}.lock"
        draft.write_text("".join(lines), "utf-8")
        _give_to_owner_of(maildir, draft)
        path = maildir / KEYWORDS_FILE
        later = max(time.time(), path.stat().st_mtime + 1) if path.exists() else time.time()
        os.utime(draft, (later, later))  # Dovecot reads it again only when its time, in seconds, has changed.
        draft.replace(path)
    return letter


def _find(keyword: str, maildir: Path) -> str | None:
    return next((letter for letter, name in keywords(maildir).items() if name.lower() == keyword.lower()), None)


@contextmanager
def _dovecots_lock(maildir: Path) -> Iterator[None]:
    lock, deadline = maildir / "dovecot-uidlist.lock", time.monotonic() + SECONDS_TO_WAIT_FOR_DOVECOT
    while True:
        try:
            lock.touch(exist_ok=False)
            break
        except FileExistsError:
            if time.monotonic() > deadline:
                raise NbdeskError(f"Dovecot is busy with {maildir}. Try again.") from None
            time.sleep(SECONDS_BETWEEN_TRIES)
    try:
        yield
    finally:
        lock.unlink(missing_ok=True)


def _give_to_owner_of(model: Path, path: Path) -> None:
    """What root makes in a user's mail must not lock their mail server out."""
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        status = model.stat()
        os.chown(path, status.st_uid, status.st_gid)
