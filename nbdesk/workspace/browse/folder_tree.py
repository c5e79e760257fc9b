"""Each source's folders and Gmail labels, with what they hold and what they mean."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from nbdesk.arrays import Indices
from nbdesk.errors import NbdeskError
from nbdesk.mail.folder_names import Use, use_of
from nbdesk.mail.labelling import Labelling
from nbdesk.store import occurrences
from nbdesk.store.database import select_ids
from nbdesk.workspace.catalog import Catalog, plain
from nbdesk.workspace.labels.places import Places
from nbdesk.workspace.state import State

_IDS_A_SOURCE = 2**32  # so that a source and a message make one number
_SOURCES_AND_MESSAGES = (
    f"SELECT source * {_IDS_A_SOURCE} + message AS id FROM occurrences JOIN folders ON folders.id = folder"
)


class FolderInfo(Struct, frozen=True):
    source: int  # its number
    name: str  # its path, with "/" between the parts
    messages: int
    use: Use | None
    class_name: str | None  # that it stands for
    is_tag: bool = False  # a Gmail label in a Takeout
    is_unexplained: bool = False  # it is new and holds mail, and only the person can say what it means
    note: str = ""  # why its mail cannot be read, and what to do


class Census(Struct, frozen=True):
    """How much lies where. Taking it reads every occurrence, so keep it while it is true."""

    stamp: tuple[int, int]
    in_places: list[tuple[int, str, int]]  # a folder, a list of Gmail labels, and the number of messages
    of_source: dict[int, int]  # with the mail that has been deleted there, as `source:` finds it

    @staticmethod
    def of(state: State) -> "Census":
        with state.store.database.reading() as db:
            in_places = occurrences.counts(db)
            pairs = np.sort(select_ids(db, _SOURCES_AND_MESSAGES))
        sources, ids = np.divmod(pairs[np.diff(pairs, prepend=0) > 0], _IDS_A_SOURCE)
        is_known = ids < len(state.visible)
        sizes = np.bincount(sources[is_known][state.visible[ids[is_known]]])
        return Census(_stamp(state), in_places, dict(enumerate(sizes.tolist())))

    def is_true_of(self, state: State) -> bool:
        return self.stamp == _stamp(state)


def _stamp(state: State) -> tuple[int, int]:
    return state.filings, len(state.ids)


def folders(state: State, census: Census | None = None) -> list[FolderInfo]:
    """By source, with the inbox first."""
    with state.store.database.reading() as db:
        places = Places(db, state.catalog)
        counts = census.in_places if census else occurrences.counts(db)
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
        found.append(FolderInfo(source, tag, count, use_of(tag), _class_of_tag(labelling, tag), is_tag=True))
    return sorted(found, key=lambda one: (one.source, one.use != "inbox", one.name.casefold().split("/")))


def classes_under(state: State, found: Sequence[FolderInfo], labelling: Labelling) -> list[str | None]:
    """What these folders of one source would stand for, if it had another labelling."""
    source = replace(state.catalog.source_numbered(found[0].source), labelling=labelling)
    with state.store.database.reading() as db:
        places = Places(db, Catalog({**state.catalog.entries, source.key: source}))
    classes = {one.name: places.class_of(one) for one in places.folders.values() if one.source == source.number}
    return [_class_of_tag(labelling, one.name) if one.is_tag else classes.get(one.name) for one in found]


def _class_of_tag(labelling: Labelling, tag: str) -> str | None:
    return labelling.class_of_tag(tag) if labelling.goes_by_tags else None


def named(found: list[FolderInfo], name: str, source: int | None) -> FolderInfo:
    matches = [folder for folder in found if plain(folder.name) == plain(name) and source in (None, folder.source)]
    if not matches:
        raise NbdeskError(f"There is no folder {name}. See `nbdesk folders`.")
    if len({folder.source for folder in matches}) > 1:
        raise NbdeskError(f"Several sources have a folder {name}. Say which is meant.")
    return next((folder for folder in matches if folder.name == name), matches[0])


def messages_of(state: State, source: int, path: str) -> Indices:
    """The messages that one source holds in a folder or under a Gmail label, ascending."""
    query = (
        "SELECT message AS id FROM occurrences WHERE departed IS NULL AND iif(tags = '',"
        " folder IN (SELECT id FROM folders WHERE source = ?1 AND name = ?2),"
        " folder IN (SELECT id FROM folders WHERE source = ?1)"
        " AND instr(char(10) || tags || char(10), char(10) || ?2 || char(10)))"
    )
    with state.store.database.reading() as db:
        ids = np.sort(select_ids(db, query, source, path))
    return np.asarray(ids[np.diff(ids, prepend=0) > 0])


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
