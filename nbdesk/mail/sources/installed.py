"""The mail stores of Thunderbird, Apple Mail and Maildir programs on this computer."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from nbdesk.mail.sources.locations import legible

_THUNDERBIRD = (
    ".thunderbird",
    ".config/thunderbird",
    ".mozilla-thunderbird",
    "snap/thunderbird/common/.thunderbird",
    ".var/app/org.mozilla.Thunderbird/.thunderbird",
    ".var/app/org.mozilla.thunderbird_esr/.thunderbird",
    ".var/app/net.thunderbird.Thunderbird/.thunderbird",  # Fedora's Flatpak
    "AppData/Roaming/Thunderbird",
    "Library/Thunderbird",
)
_MAILDIRS = (
    "Maildir",
    ".maildir",
    "Mail",
    "mail",
    ".mail",
    ".local/share/mail",
    ".local/share/local-mail",
    ".local/share/evolution/mail/local",
)
_MAILDIR_DEPTH = 2  # such as ~/Mail/account/INBOX
_MOST_LOOKED_INTO = 50  # of the entries of one directory
_PROFILE_PATH = re.compile(rb"^Path=([^\r\n\0]+)", re.MULTILINE)


class InstalledMail(Struct, frozen=True):
    name: str
    path: Path


def find_stores(home: Path | None = None) -> list[InstalledMail]:
    """Looks only in the places that these programs use. One that may not be read is left out."""
    home = home or Path.home()
    stores: dict[tuple[int, int], InstalledMail] = {}
    for store in (*_thunderbird(home), *_apple_mail(home), *_maildirs(home)):
        status = store.path.stat()  # Two paths may lead to one place, by a link or by letter case.
        stores.setdefault((status.st_dev, status.st_ino), store)
    return list(stores.values())


def _thunderbird(home: Path) -> Iterator[InstalledMail]:
    for root in (home / place for place in _THUNDERBIRD):
        for profile in (*_listed_profiles(root), *_inside(root), *_inside(root / "Profiles")):
            for account in (*_inside(profile / "ImapMail"), *_inside(profile / "Mail")):
                if account.name not in ("smart mailboxes", "Feeds") and _inside(account):
                    yield InstalledMail(f"Thunderbird: {legible(account.name)}", account)


def _listed_profiles(root: Path) -> list[Path]:
    """A profile may have been moved anywhere; profiles.ini says where."""
    try:
        listing = (root / "profiles.ini").read_bytes()
    except OSError:
        return []
    return [root / path.decode(errors="replace") for path in _PROFILE_PATH.findall(listing)]


def _apple_mail(home: Path) -> Iterator[InstalledMail]:
    versions = [path for path in _inside(home / "Library/Mail") if re.fullmatch(r"V\d+", path.name)]
    if versions:
        yield InstalledMail("Apple Mail", max(versions, key=lambda path: int(path.name[1:])))


def _maildirs(home: Path) -> Iterator[InstalledMail]:
    for place in _MAILDIRS:
        if _holds_maildir(home / place, _MAILDIR_DEPTH):
            yield InstalledMail(f"Maildir: ~/{place}", home / place)


def _holds_maildir(directory: Path, depth: int) -> bool:
    inside = _inside(directory)
    if directory / "cur" in inside:
        return True
    return depth > 0 and any(_holds_maildir(path, depth - 1) for path in inside[:_MOST_LOOKED_INTO])


def _inside(directory: Path) -> list[Path]:
    try:
        return sorted(directory.iterdir())
    except OSError:
        return []
