"""Proton Mail's export: all messages in one directory, each with a file beside it that says where it was filed."""

from collections.abc import Callable
from functools import lru_cache

import msgspec
from msgspec import Struct, structs

from nbdesk.mail.record import Record
from nbdesk.mail.sources.locations import Location

MAX_METADATA_BYTES = 1 << 20

ReadBeside = Callable[[str], bytes]  # gives the file of that name in the message's directory; empty if there is none

_USERS_FOLDER = 3  # among the types of labels
# Proton's own folders, by id. Its other labels, such as All Mail and Starred, are views across folders.
_OWN_FOLDERS = {"4": "Spam", "3": "Trash", "0": "Inbox", "6": "Archive", "7": "Sent", "8": "Drafts", "9": "Outbox"}
_NO_FOLDER = "All Mail"


class _Metadata(Struct, rename={"label_ids": "LabelIDs", "unread": "Unread"}):
    label_ids: list[str]
    unread: int | bool | None = None


class _MetadataFile(Struct, rename="pascal"):
    payload: _Metadata


class _Label(Struct, rename={"id": "ID", "name": "Name", "path": "Path", "type": "Type"}):
    id: str
    name: str
    path: str | list[str] | None = None
    type: int = 0


class _LabelsFile(Struct, rename="pascal"):
    payload: list[_Label]


def filed(record: Record, at: Location, read_beside: ReadBeside) -> Record:
    """The record with its folder and read mark, if it comes from such an export. Otherwise as it is."""
    content = read_beside(at.name.removesuffix(".eml") + ".metadata.json") if at.name.endswith(".eml") else b""
    if not content:
        return record
    try:
        metadata = msgspec.json.decode(content, type=_MetadataFile).payload
    except (ValueError, RecursionError):
        return record
    folders = _users_folders(read_beside("labels.json")) | _OWN_FOLDERS
    name = next((name for id_, name in folders.items() if id_ in metadata.label_ids), _NO_FOLDER)
    return structs.replace(
        record,
        folder=f"{at.folder}/{name}" if at.directories else name,
        is_read=None if metadata.unread is None else not metadata.unread,
    )


@lru_cache(maxsize=1)
def _users_folders(content: bytes) -> dict[str, str]:
    try:
        labels = msgspec.json.decode(content, type=_LabelsFile).payload
    except (ValueError, RecursionError):
        return {}
    return {
        label.id: ("/".join(label.path) if isinstance(label.path, list) else label.path) or label.name
        for label in labels
        if label.type == _USERS_FOLDER
    }
