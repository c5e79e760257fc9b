"""Outlook's .msg files and .pst stores, read as Internet messages."""

import struct
from collections.abc import Iterator
from typing import Any, BinaryIO

from nbdesk.errors import NbdeskError
from nbdesk.mail.outlook.mapi import Item, Properties, Tag
from nbdesk.mail.record import Record, Skipped
from nbdesk.mail.rtf import expanded

MAX_ATTACHED_DEPTH = 20  # of messages attached to messages; deeper ones keep only their names

_DAMAGED = "a damaged Outlook item"
_PROPERTIES = "__properties_version1.0"
_VALUE = "__substg1.0_"
_ATTACHED_MESSAGE = "__substg1.0_3701000D"
_FIXED_SIZES = {0x0003: 4, 0x0040: 8}  # by type: an integer, a time
_STREAM_TYPES = ("001E", "001F", "0102")  # 8-bit text, Unicode text and bytes, each in a stream of its own
_NUMBER_ENTRY = struct.Struct("<HH4x8s")  # its type, tag and value
_TOP_HEADER_BYTES, _ATTACHED_HEADER_BYTES, _ROW_HEADER_BYTES = 32, 24, 8  # before those entries
_FOLDER_KIND_BITS, _SEARCH_FOLDER = 0x1F, 0x03  # of a folder's identifier


def read_msg(stream: BinaryIO, folder: str) -> Iterator[Record | Skipped]:
    """Raises NbdeskError if the file is no Outlook item, or is damaged."""
    import olefile

    try:
        with olefile.OleFileIO(stream) as file:
            if not file.exists(_PROPERTIES):
                raise NbdeskError("an Office document, not mail")
            found = _record(_msg_item(file, file.root, [], 0), folder, 0, folder)
    except (OSError, ValueError, IndexError, OverflowError, RecursionError, struct.error) as error:  # all olefile's
        raise NbdeskError(_DAMAGED) from error
    yield found


def read_pst(stream: BinaryIO) -> Iterator[Record | Skipped]:
    """Folder paths start below the store's top folder. Raises NbdeskError if the store cannot be opened."""
    import pypff

    file = pypff.file()
    try:
        file.open_file_object(stream)
        root = file.root_folder
        _, entry_id = _pst_properties(file.message_store).get(Tag.TOP_FOLDER, (0, b""))
    except OSError as error:
        raise NbdeskError("a damaged Outlook data file") from error
    try:
        top = int.from_bytes(entry_id[-4:], "little")  # An entry id ends in the folder's identifier.
        yield from _pst_folders(root, top)
    finally:
        file.close()


def _record(item: Item, folder: str, place: int, where: str) -> Record | Skipped:
    if reason := item.why_not_mail():
        return Skipped(where, reason)
    return Record(item.as_bytes(), folder, place, item.is_read())


def _msg_item(file: Any, storage: Any, path: list[str], depth: int) -> Item:
    """The layout is that of MS-OXMSG."""
    recipients, attachments = [], []
    for child in storage.kids:
        inner = [*path, child.name]
        if child.name.startswith("__recip_"):
            recipients.append(_msg_properties(file, child, inner, _ROW_HEADER_BYTES))
        elif child.name.startswith("__attach_"):
            held = child.kids_dict.get(_ATTACHED_MESSAGE.lower())
            is_message = held and _PROPERTIES in held.kids_dict and depth < MAX_ATTACHED_DEPTH
            message = _msg_item(file, held, [*inner, held.name], depth + 1) if is_message else None
            attachments.append((_msg_properties(file, child, inner, _ROW_HEADER_BYTES), message))
    properties = _msg_properties(file, storage, path, _ATTACHED_HEADER_BYTES if depth else _TOP_HEADER_BYTES)
    return Item(properties, recipients, attachments, lambda: _expand_rtf(properties))


def _msg_properties(file: Any, storage: Any, path: list[str], header_size: int) -> Properties:
    """Numbers share one stream, after a header; each longer value has a stream that is named by its tag and type."""
    properties = Properties()
    for child in storage.kids:
        if child.name == _PROPERTIES:
            table = file.openstream([*path, child.name]).read()[header_size:]
            whole_entries = table[: len(table) - len(table) % _NUMBER_ENTRY.size]
            for kind, tag, value in _NUMBER_ENTRY.iter_unpack(whole_entries):
                if kind in _FIXED_SIZES:
                    properties[tag] = kind, value[: _FIXED_SIZES[kind]]
        elif child.name.startswith(_VALUE) and child.name.endswith(_STREAM_TYPES):
            tag, kind = divmod(int(child.name.removeprefix(_VALUE), 16), 0x10000)
            properties[tag] = kind, file.openstream([*path, child.name]).read()
    return properties


def _expand_rtf(properties: Properties) -> bytes:
    if Tag.RTF_COMPRESSED not in properties:
        return b""
    _, compressed = properties[Tag.RTF_COMPRESSED]
    rtf = expanded(compressed)
    if rtf is None:
        raise NbdeskError(_DAMAGED)
    return rtf


def _pst_folders(root: Any, top: int) -> Iterator[Record | Skipped]:
    waiting = [(root, "")] if root else []
    seen = set()  # a damaged store can hold a folder within itself
    while waiting:
        folder, parent = waiting.pop()
        path = parent
        try:
            if folder.identifier in seen or folder.identifier & _FOLDER_KIND_BITS == _SEARCH_FOLDER:
                continue
            seen.add(folder.identifier)
            name = folder.name or ""
            path = "" if folder.identifier == top or name == "IPM_SUBTREE" else f"{parent}/{name}".strip("/")
            waiting += reversed([(child, path) for child in folder.sub_folders])
            count = folder.number_of_sub_messages
        except OSError:
            yield Skipped(path, "a damaged Outlook folder")
            continue
        for index in range(count):
            where = f"{path}, message {index + 1}".removeprefix(", ")
            try:
                message = folder.get_sub_message(index)
                yield _record(_pst_item(message), path, message.identifier, where)
            except OSError:
                yield Skipped(where, _DAMAGED)


def _pst_item(message: Any) -> Item:
    """libpff's Python module cannot open a message that is attached to another, so that keeps only its name."""
    recipients = [_pst_row(row) for row in message.recipients.record_sets] if message.recipients else []
    attachments: list[tuple[Properties, Item | None]] = [(_pst_properties(one), None) for one in message.attachments]
    return Item(_pst_properties(message), recipients, attachments, lambda: message.rtf_body or b"")


def _pst_properties(item: Any) -> Properties:
    return _pst_row(item.get_record_set(0)) if item and item.number_of_record_sets else Properties()


def _pst_row(row: Any) -> Properties:
    return Properties({entry.entry_type: (entry.value_type, entry.data or b"") for entry in row.entries})
