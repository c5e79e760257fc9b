"""Finding and sorting messages."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Indices
from nbdesk.bayes.model import NO_LABEL, Labels
from nbdesk.errors import NbdeskError
from nbdesk.mail.marks import Mark
from nbdesk.store import messages, occurrences
from nbdesk.task import Task
from nbdesk.workspace.browse import folder_tree, indexing, signs
from nbdesk.workspace.catalog import UNSURE
from nbdesk.workspace.labels import provenance
from nbdesk.workspace.snapshot import Snapshot

Mask = NDArray[np.bool_]

SORT_COLUMNS = ("id", "label", "verdict", "from", "subject", "date", "size", "folder")
_TERM = re.compile(r'(-(?=\S))?(?:(\w+):)?(?:["“]((?:[^"”]|"")*)["”]?|(\S*))')
_INDEXED = {"from": "sender", "subject": "subject", "list": "list"}


def term(key: str, value: object) -> str:
    """A part of a query, with the value quoted."""
    return f'{key}:"{str(value).replace(chr(34), chr(34) * 2)}"'


@dataclass(frozen=True)
class _Search:
    snapshot: Snapshot
    task: Task

    def mask(self, key: str, value: str, is_quoted: bool) -> Mask:
        """The messages that a term lets through."""
        ledger, snapshot = self.snapshot.state.ledger, self.snapshot
        filters: dict[str, Callable[[], Mask]] = {
            "label": lambda: self._of_class(snapshot.state.labels, value, "none"),
            "verdict": lambda: self._of_class(snapshot.verdicts, value, UNSURE),
            "class": lambda: self._of_class(snapshot.classes, value, UNSURE),
            "before": lambda: (ledger.date < _day(value)) & (ledger.date != 0),
            "after": lambda: (ledger.date >= _day(value)) & (ledger.date != 0),
            "has": lambda: self._having(value),
            "source": lambda: self._from_source(value),
            "folder": lambda: self._only(folder_tree.messages_in(snapshot.state, value)),
            "origin": lambda: self._of_origin(value),
            "is": lambda: self._standing_as(value),
            "confidence": lambda: self._as_sure_as(value),
        }
        is_known_key = key in filters or key in _INDEXED
        if not value.strip() and (is_known_key or not key):
            raise NbdeskError(f"Say what to look for after {key}:" if key else "There is nothing between the quotes.")
        if key in filters:
            return filters[key]()
        if key and not is_known_key:  # Its colon is part of the text, as in re:budget.
            value = f"{key}:{value}"
        return self._only(self._holding(value, _INDEXED.get(key), is_prefix=not is_quoted and len(value) > 1))

    def _holding(self, text: str, column: str | None, is_prefix: bool) -> Indices:
        """The index finds words. Signs are looked for in the messages themselves."""
        state = self.snapshot.state
        if not signs.has_word(text):
            return signs.holding(state.store.database, state.ids, text, column, self.task)
        indexing.catch_up(state.store, self.task)
        ids = state.store.search.matching(text, column, is_prefix)
        if signs.has_sign(text):
            return signs.holding(state.store.database, ids, text, column, self.task)
        return ids

    def _only(self, ids: Indices) -> Mask:
        mask = np.zeros_like(self.snapshot.state.visible)
        mask[ids[ids < len(mask)]] = True
        return mask

    def _of_class(self, by_id: Labels, name: str, word_for_none: str) -> Mask:
        catalog = self.snapshot.catalog
        is_none = name.lower() == word_for_none and not catalog.find_class(name)
        return np.equal(by_id, NO_LABEL if is_none else catalog.class_named(name).number)

    def _having(self, thing: str) -> Mask:
        if not "attachments".startswith(thing.lower()):
            raise NbdeskError(f"has:{thing} is not known. Try has:attachment.")
        return self.snapshot.state.ledger.attached

    def _of_origin(self, name: str) -> Mask:
        if name.lower() not in provenance.NAMES:
            raise NbdeskError(f"origin:{name} is not known. Choose from {', '.join(provenance.NAMES)}.")
        state = self.snapshot.state
        is_meant: Mask = np.isin(state.ledger.origin, provenance.NAMES[name.lower()]) & (state.labels != NO_LABEL)
        return is_meant

    def _standing_as(self, word: str) -> Mask:
        ledger = self.snapshot.state.ledger
        match word.lower():
            case "inbox":
                return ledger.in_inbox
            case "deleted":
                return ledger.deleted
            case "unread":
                is_unread: Mask = ledger.marks & (Mark.READ | Mark.UNREAD) == Mark.UNREAD
                return is_unread
        raise NbdeskError(f"is:{word} is not known. Choose from inbox, unread and deleted.")

    def _from_source(self, name: str) -> Mask:
        with self.snapshot.state.store.database.reading() as db:
            return self._only(occurrences.in_sources(db, [self.snapshot.catalog.source_named(name).number]))

    def _as_sure_as(self, bound: str) -> Mask:
        if not (match := re.fullmatch(r"([<>])=?(\d+(?:\.\d+)?)%?", bound)):
            raise NbdeskError(f"confidence:{bound} is not a bound. Write one like confidence:<90 or confidence:>99.")
        is_below = self.snapshot.guesses.confidence < float(match[2]) / 100
        return is_below if match[1] == "<" else ~is_below


def _day(text: str) -> float:
    """The start of a year, a month or a day, in local time."""
    try:
        if match := re.fullmatch(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?", text):
            return datetime(int(match[1]), int(match[2] or 1), int(match[3] or 1)).timestamp()
    except (ValueError, OverflowError, OSError):
        pass
    raise NbdeskError(f"{text} is not a date. Write it year first, like 2026-03-31.")


def find(snapshot: Snapshot, query: str, task: Task, among: Indices | None = None) -> Indices:
    """The ids of the messages that match every term, in import order or in the order of `among`."""
    wanted, search = snapshot.state.visible, _Search(snapshot, task)
    for match in _TERM.finditer(query):
        if not match[0]:  # the space between two terms
            continue
        negated, key, quoted, bare = match.groups("")
        mask = search.mask(key.lower(), quoted.replace('""', '"') or bare, bool(quoted))
        wanted = wanted & (~mask if negated else mask)
    return np.flatnonzero(wanted) if among is None else among[wanted[among]]


def sort(snapshot: Snapshot, ids: Indices, column: str, descending: bool = False) -> Indices:
    if column not in SORT_COLUMNS:
        raise NbdeskError(f"Messages cannot be sorted by {column}. Choose from {', '.join(SORT_COLUMNS)}.")
    ordered: Indices = ids[np.lexsort(_sort_keys(snapshot, ids, column))]
    return ordered[::-1] if descending else ordered


def _sort_keys(snapshot: Snapshot, ids: Indices, column: str) -> Sequence[NDArray[Any]]:
    """The last key sorts first."""
    state = snapshot.state
    if column == "id":
        return [ids]
    if column == "label":
        return [state.labels[ids]]
    if column == "verdict":
        return [snapshot.guesses.confidence[ids], snapshot.verdicts[ids]]
    if column in ("date", "size"):
        return [getattr(state.ledger, column)[ids]]
    with state.store.database.reading() as db:
        order = messages.in_order(db, column)
    ranks = np.zeros(max(len(state.labels), order.max(initial=0) + 1), np.intp)
    ranks[order] = np.arange(len(order))
    return [ranks[ids]]
