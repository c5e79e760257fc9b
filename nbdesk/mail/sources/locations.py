"""How mail programs lay out their files: which ones hold no mail, and which folder the others stand for."""

import re
import unicodedata
from collections.abc import Container

from msgspec import Struct

from nbdesk.mail.sources.modified_utf7 import decoded_name

_OWN_DIRECTORIES = re.compile(
    r"__MACOSX|__pycache__|.*\.(mozmsgs|noindex)|MailData|courierimapkeywords|courierimaphieracl"
    r"|\.(git|hg|svn|notmuch|imap|ipynb_checkpoints|Trashes|Spotlight-V100|fseventsd)"
)
_OWN_FILES = re.compile(
    r"\..*|~\$.*|.*\.(msf|plist|emlxpart|toc|lock|cmeta|ev-summary(-meta)?|ibex\.index(\.data)?|sqlite(-\w+)?)"
    r"|(msgFilterRules|popstate|rules|virtualFolders|hostinfo)\.dat|(filterlog|junklog|archive_browser)\.html"
    r"|table_of_contents|maildirfolder|maildirsize|subscriptions|dovecot[-.].*|courier(imap|pop3).*"
    r"|.*\.metadata\.json|labels\.json|folders\.db|feed(s|items)\.json|Thumbs\.db|desktop\.ini",
    re.IGNORECASE,
)
_MAILDIR_NAME = re.compile(r"\d{9,}[._]")  # It starts with the time of delivery, in seconds.
# As in "…:2,FS". Windows allows no ":" in names, so programs there write another mark.
_MAILDIR_FLAGS = re.compile(r"[^\w.,=]2,([A-Za-z]*)(?:\.eml)?$|_2,([A-Z]*)$")
_MAILBOX_SUFFIX = re.compile(r"(?<=.)\.(mbox|mbx|mbs|mmdf|imapmbox|sbd)$", re.IGNORECASE)
_OTHER_SUFFIX = re.compile(r"(?<=.)\.(txt|eml|pst|ost|zip|tar|tgz|txz|tzst|tbz2?)$", re.IGNORECASE)
_COMPRESSED_SUFFIX = re.compile(r"(?<=.)\.(gz|xz|bz2|zst)$", re.IGNORECASE)
_CONTAINER_SUFFIX = re.compile(r"\.(mbox|mbx|mbs|mmdf|pst|ost|zip|tar|t[gx]z|tzst|tbz2?)(\.|$)", re.IGNORECASE)
_MESSAGE_NAME = re.compile(r"^\d|\d{3}|\.(emlx?|txt|msg)$", re.IGNORECASE)
_UUID_CHARS = 36
_HASH_BUCKET = re.compile(r"[0-9a-f]{2}")
_DOTTED_PATH = re.compile(r"\.|(?:INBOX|\[Gmail]|\[Google Mail])\.", re.IGNORECASE)


class Location(Struct, frozen=True):
    """Where a file stands in its source, be that a directory tree or an archive."""

    directories: tuple[str, ...]  # below the source's top
    name: str
    top: str  # the folder that the source's top stands for
    in_maildir: bool = False

    @property
    def path(self) -> str:
        return "/".join((*self.directories, self.name))

    @property
    def suffix(self) -> str:
        _, dot, suffix = self.name.rpartition(".")
        return dot + suffix.lower() if dot else ""

    @property
    def folder(self) -> str:
        """The folder of a message that has the file to itself."""
        return "/".join(_folders(self.directories, self.name)) or self.top

    @property
    def mailbox(self) -> str:
        """The folder of the messages in a file that holds many."""
        if self.name == "mbox":  # Apple Mail's export
            return self.folder
        return "/".join((*_folders(self.directories, self.name), decoded_name(_stem(self.name))))

    @property
    def is_named_like_a_message(self) -> bool:
        return bool(_MESSAGE_NAME.search(self.name)) and not _CONTAINER_SUFFIX.search(self.name)

    @property
    def flags(self) -> str | None:
        """Maildir's flags, where the name has them. Mail in new/ has none set."""
        if found := _MAILDIR_FLAGS.search(self.name):
            return found[1] or found[2] or ""
        return "" if self.directories[-1:] == ("new",) and self.in_maildir else None

    def is_loose_in(self, folders: Container[str]) -> bool:
        """Whether the name alone shows this to be one more message of those folders."""
        return (self.in_maildir or self.is_named_like_a_message) and self.folder in folders

    def unpacked(self) -> "Location":
        return Location(self.directories, _COMPRESSED_SUFFIX.sub("", self.name), self.top, self.in_maildir)

    def member(self, path: str, is_source: bool) -> "Location":
        """A member of this archive. An archive that is not the source itself is a folder of it."""
        parts = [part for part in re.split(r"[/\\]", legible(path)) if part not in ("", ".", "..")]
        *directories, name = parts or [""]
        above = () if is_source else (*self.directories, _stem(self.name))
        return locate((*above, *directories), name, _stem(self.name))


def locate(directories: tuple[str, ...], name: str, top: str) -> Location:
    return Location(directories, name, top, _in_maildir(directories, name))


def locate_below(root: tuple[str, ...], directories: tuple[str, ...], name: str) -> Location:
    """A file below the directory whose own path is `root`."""
    path = (*root, *directories)
    top = "".join(_folders(path, name)[-1:]) or "Mail"
    if name.endswith(".emlx") and not any(map(_MAILBOX_SUFFIX.search, directories)):
        directories = ()
    return Location(directories, name, top, _in_maildir(path, name))


def is_housekeeping(directories: tuple[str, ...], name: str = "") -> bool:
    """Whether a file, or with no name a directory, is a mail program's or the system's own."""
    if _OWN_FILES.fullmatch(name) or any(map(_OWN_DIRECTORIES.fullmatch, directories)):
        return True
    if "Attachments" in directories and "Data" in directories[: directories.index("Attachments")]:
        # Apple Mail keeps attachments in NAME.mbox/UUID/Data/…/Attachments, and a source may start at any of those.
        top = directories[0]
        return any(map(_MAILBOX_SUFFIX.search, directories)) or top == "Data" or len(top) == _UUID_CHARS
    return directories[-1:] == ("tmp",) and bool(_MAILDIR_NAME.match(name))


def natural_order(name: str) -> list[str]:
    """A sort key that puts "2" before "10"."""
    return [re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name.casefold()), name]


def legible(name: str) -> str:
    """A file name as valid Unicode, composed; macOS hands out "ä" as two characters."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def _in_maildir(directories: tuple[str, ...], name: str) -> bool:
    if directories[-1:] == ("new",):  # may also be a class of plain files
        return bool(_MAILDIR_NAME.match(name)) or not (_OTHER_SUFFIX.search(name) or _MAILBOX_SUFFIX.search(name))
    return directories[-1:] == ("cur",) or _in_hash_bucket(directories)


def _in_hash_bucket(directories: tuple[str, ...]) -> bool:
    """Evolution spreads an account's mail over directories such as folders/INBOX/subfolders/Bills/cur/3f."""
    return directories[-2:-1] == ("cur",) and bool(_HASH_BUCKET.fullmatch(directories[-1]))


def _folders(directories: tuple[str, ...], name: str) -> list[str]:
    parts = list(directories)
    if _in_hash_bucket(directories):
        parts = [part for part in parts[:-2] if part not in ("folders", "subfolders")]
    elif _in_maildir(directories, name):
        parts.pop()
        # Maildir++ spells Work/Bills as .Work.Bills, and OfflineIMAP spells INBOX/Junk as INBOX.Junk.
        if parts and _DOTTED_PATH.match(parts[-1]):
            parts[-1:] = parts[-1].split(".")
    elif name.endswith(".emlx") and any(map(_MAILBOX_SUFFIX.search, parts)):
        while not _MAILBOX_SUFFIX.search(parts[-1]):
            parts.pop()
    return [decoded_name(_MAILBOX_SUFFIX.sub("", part)) for part in parts if part]


def _stem(name: str) -> str:
    return _MAILBOX_SUFFIX.sub("", _OTHER_SUFFIX.sub("", _COMPRESSED_SUFFIX.sub("", name)))
