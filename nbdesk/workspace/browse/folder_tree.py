"""Each source's folders and Gmail labels, with what they hold and what they mean."""

from collections import Counter

import numpy as np
from msgspec import Struct

from nbdesk.arrays import Indices
from nbdesk.errors import NbdeskError
from nbdesk.mail.folder_names import Use, use_of
from nbdesk.store import occurrences
from nbdesk.workspace.catalog import plain
from nbdesk.workspace.labels.places import Places
from nbdesk.workspace.state import State


class FolderInfo(Struct, frozen=True):
    source: int  # its number
    name: str  # its path, with "/" between the parts
    messages: int
    use: Use | None
    class_name: str | None  # that it stands for
    is_tag: bool = False  # a Gmail label in a Takeout
    is_unexplained: bool = False  # it is new and holds mail, and only the person can say what it means
    note: str = ""  # why its mail cannot be read, and what to do


def folders(state: State) -> list[FolderInfo]:
    """By source, with the inbox first. It reads every occurrence, so keep it until `state.filings` changes."""
    with state.store.database.reading() as db:
        places, counts = Places(db, state.catalog), occurrences.counts(db)
    in_folder: Counter[int] = Counter()
    with_tag: Counter[tuple[int, str]] = Counter()
    for id_, tags, count in counts:
        if id_ in places.folders:
            in_folder[id_] += 0 if tags else count
            with_tag.update({(places.folders[id_].source, tag): count for tag in tags.splitlines()})
    found = []
    for folder in places.folders.values():
        count, use = in_folder[folder.id], places.use_of(folder)
        is_empty_but_real = folder.is_listed and folder.id not in in_folder and (use or folder.note)
        if folder.name and (count or is_empty_but_real):
            is_unexplained = bool(count) and places.must_ask_about(folder)
            name = places.class_of(folder)
            found.append(FolderInfo(folder.source, folder.name, count, use, name, False, is_unexplained, folder.note))
    for (source, tag), count in with_tag.items():
        labelling = state.catalog.source_numbered(source).labelling
        class_name = labelling.class_of_tag(tag) if labelling.goes_by_tags else None
        found.append(FolderInfo(source, tag, count, use_of(tag), class_name, is_tag=True))
    return sorted(found, key=lambda one: (one.source, one.use != "inbox", one.name.casefold().split("/")))


def named(found: list[FolderInfo], name: str, source: int | None) -> FolderInfo:
    matches = [folder for folder in found if plain(folder.name) == plain(name) and source in (None, folder.source)]
    if not matches:
        raise NbdeskError(f"There is no folder {name}. See `nbdesk folders`.")
    if len({folder.source for folder in matches}) > 1:
        raise NbdeskError(f"Several sources have a folder {name}. Say which is meant.")
    return next((folder for folder in matches if folder.name == name), matches[0])


def messages_in(state: State, name: str) -> Indices:
    """The messages that lie in a folder or bear a Gmail label, named by its path or else by its last part."""
    with state.store.database.reading() as db:
        tag_lists = [tags for (tags,) in db.execute("SELECT DISTINCT tags FROM occurrences WHERE tags != ''")]
        names = {folder.name for folder in state.folders.values()} | set("\n".join(tag_lists).splitlines())
        meant = {each for each in names if plain(each) == plain(name)}
        meant = meant or {each for each in names if plain(each.rpartition("/")[2]) == plain(name)}
        if plain(name) == "inbox":
            meant |= {folder.name for folder in state.folders.values() if folder.use == "inbox"}
        if not meant:
            raise NbdeskError(f"There is no folder {name}. See `nbdesk folders`.")
        ids = occurrences.in_folders(db, [folder.id for folder in state.folders.values() if folder.name in meant])
        if tagged := [tags for tags in tag_lists if not meant.isdisjoint(tags.splitlines())]:
            ids = np.concatenate([ids, occurrences.with_tags(db, tagged)])
    return ids
