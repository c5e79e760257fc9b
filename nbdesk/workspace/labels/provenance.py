"""Where a label came from, in words."""

from datetime import datetime

from nbdesk.store import occurrences
from nbdesk.store.folders import StoredFolder
from nbdesk.store.origins import INFERRED, Origin
from nbdesk.workspace.state import State
from nbdesk.workspace.wording import local_time

# What `origin:` takes. The name of a single origin is its value in JSON.
NAMES: dict[str, tuple[Origin, ...]] = {
    "you": (Origin.USER,),
    "moved": (Origin.MOVED,),
    "marked": (Origin.MARKED,),
    "folder": (Origin.FOLDER,),
    "column": (Origin.COLUMN,),
    "arrived": (Origin.ARRIVED,),
    "answered": (Origin.ANSWERED,),
    "kept": (Origin.KEPT,),
    "followed": (Origin.FOLLOWED,),
    "inferred": INFERRED,
    "decided": (Origin.USER, Origin.MOVED, Origin.MARKED, Origin.FOLDER, Origin.COLUMN),
}
_NAME_OF = {origins[0]: name for name, origins in NAMES.items() if len(origins) == 1}

_SENTENCES = {
    Origin.USER: "You labelled it{when}.",
    Origin.MOVED: "You moved it to {folder}{when}.",
    Origin.MARKED: "You marked it as {junk} in your mail program{when}.",
    Origin.FOLDER: "It lay in {folder} when you imported it{when}.",
    Origin.COLUMN: "Its table gave it this label when you imported it{when}.",
    Origin.ARRIVED: "Inferred: it arrived in {folder}{when}.",
    Origin.ANSWERED: "Inferred{when}: you answered or flagged it.",
    Origin.KEPT: "Inferred{when}: you kept it, read, in {folder} for a week.",
    Origin.FOLLOWED: "Inferred from its folder by an earlier nbdesk, perhaps only because you opened it.",
}
_IMPORTED_WITH_TAG = "It had the Gmail label {folder} when you imported it{when}."


def origin_name(state: State, id_: int) -> str | None:
    """None for a message with no label."""
    return _NAME_OF.get(Origin(state.ledger.origin[id_])) if state.labels[id_] >= 0 else None


def labelled_at(state: State, id_: int) -> int | None:
    """In seconds. Labels of nbdesk 0.1 have no time."""
    return (int(state.ledger.labelled_at[id_]) // 1000 or None) if state.labels[id_] >= 0 else None


def sentence(state: State, id_: int) -> str | None:
    """Such as "You moved it to Junk on 3 May." """
    if origin_name(state, id_) is None:
        return None
    folder, time = state.folders.get(int(state.ledger.labelled_in[id_])), labelled_at(state, id_)
    origin = Origin(state.ledger.origin[id_])
    template, place = _SENTENCES[origin], folder.name if folder else "its folder"
    if folder and (tags := _gmail_labels(state, id_, folder)):
        tag = _tag_that_gives_its_label(state, id_, folder, tags)
        place = tag or "another folder"  # That Gmail label has been taken off since.
        if tag and origin == Origin.FOLDER:
            template = _IMPORTED_WITH_TAG
    return template.format(
        when=f" on {_day(local_time(time))}" if time else "",
        folder=place,
        junk="junk" if state.labels[id_] in state.catalog.spam_numbers else "not junk",
    )


def _gmail_labels(state: State, id_: int, folder: StoredFolder) -> list[list[str]]:
    """Of each copy in the folder, where it is these and not the folder that give a class, as in a Takeout."""
    source = next((source for source in state.catalog.sources if source.number == folder.source), None)
    if source is None or not source.labelling.goes_by_tags:
        return []
    with state.store.database.reading() as db:
        copies = occurrences.of(db, [id_])[id_]
    return [copy.tags.splitlines() for copy in copies if copy.folder == folder.id and copy.tags]


def _tag_that_gives_its_label(state: State, id_: int, folder: StoredFolder, tags: list[list[str]]) -> str | None:
    labelling = state.catalog.source_numbered(folder.source).labelling
    for class_name, tag in map(labelling.class_of_tags, reversed(tags)):
        found = state.catalog.find_class(class_name, or_former=True) if class_name else None
        if found and found.number == state.labels[id_]:
            return tag
    return None


def _day(moment: datetime) -> str:
    day = f"{moment.day} {moment:%B}"
    return day if moment.year == datetime.now().year else f"{day} {moment.year}"
