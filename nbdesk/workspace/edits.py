"""Everything that the user can change, each as part of one step of history."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from msgspec import ValidationError, convert, json
from msgspec.structs import replace
from numpy.typing import ArrayLike

from nbdesk.arrays import Indices
from nbdesk.bayes.model import NO_LABEL, Labels
from nbdesk.bayes.options import with_values
from nbdesk.errors import NbdeskError
from nbdesk.mail.folder_names import is_spam_name
from nbdesk.store import history
from nbdesk.store.database import counter
from nbdesk.store.history import Change
from nbdesk.store.occurrences import NO_FOLDER
from nbdesk.store.origins import Origin
from nbdesk.store.store import Store
from nbdesk.text.keys import SLOTS
from nbdesk.text.spelling import folded
from nbdesk.workspace import digits
from nbdesk.workspace.catalog import (
    NO_DIGIT,
    UNSURE,
    Catalog,
    Entry,
    Lean,
    MailClass,
    Rule,
    RuleKind,
    Settings,
    Source,
    plain,
)
from nbdesk.workspace.sanitise import inert, storable

# After Okabe and Ito, and Paul Tol: colours that colour-blind people can tell apart, on light and on dark.
SPAM_COLOUR = "#e0601c"
COLOURS = ("#2f86d6", "#11a579", "#c76fb0", "#d9a400", "#7c6ce0", "#3bb7d1", "#8c9a2b", "#a9745b", "#7f8c9b")


class TooManyClasses(NbdeskError):
    pass


class Editor:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.catalog = Catalog.decode(history.entries(change.db))

    def put(self, entry: Entry) -> None:
        """An entry that could not be read back would lock the user out of the workspace, so it is refused."""
        try:
            stored = json.encode(entry, order="deterministic")
            json.decode(stored, type=type(entry))
        except (TypeError, UnicodeError, ValidationError) as error:
            raise NbdeskError(f"That cannot be stored: {error}.") from None
        self.change.put(entry.key, stored)
        self.catalog = Catalog({**self.catalog.entries, entry.key: entry})

    def delete(self, key: str) -> None:
        self.change.put(key, None)
        self.catalog = Catalog({other: entry for other, entry in self.catalog.entries.items() if other != key})

    def adopt(self, catalog: Catalog) -> None:
        """Take over another workspace's classes, rules, leans and settings."""
        for entry in catalog.entries.values():
            if isinstance(entry, Settings):  # Only a preview in this workspace switches sorting on.
                self.put(replace(entry, keeps_sorting=False))
            elif not isinstance(entry, Source):
                self.put(entry)

    def label(
        self, ids: Indices, numbers: ArrayLike, origins: ArrayLike = Origin.USER, folders: ArrayLike = NO_FOLDER
    ) -> None:
        """A label that stays as it is keeps its time, and makes no step."""
        is_new = (self.change.get("label", ids) != numbers) | (self.change.get("origin", ids) != origins)
        # Both are recorded: a look may change an inferred label between an undo and its redo.
        self.change.set("label", ids, numbers, even_if_equal=is_new)
        self.change.set("origin", ids, origins, even_if_equal=is_new)
        self.change.set("labelled_at", ids[is_new], time.time_ns() // 1_000_000)
        self.change.set("labelled_in", ids[is_new], np.broadcast_to(folders, ids.shape)[is_new])

    def number_for(self, name: str | None, or_former: bool = False) -> int:
        """A class's number; the class is added if need be."""
        if name is None:
            return NO_LABEL
        found = self.catalog.find_class(name, or_former)
        return (found or self._add_class(name, digits.for_imported_class(self.catalog, name))).number

    def number_for_chosen(self, name: str | None) -> int:
        """The same for a class that the person named, and not an import."""
        if name is None:
            return NO_LABEL
        return (self.catalog.find_class(name) or self.add_class(name)).number

    def add_class(self, name: str) -> MailClass:
        return self._add_class(name, digits.for_chosen_class(self.catalog, name))

    def _add_class(self, name: str, digit: int) -> MailClass:
        name = self._free_name(name)
        # Mail that arrived since an undone step may still bear the number of a class which that step made.
        taken = {*self.catalog.classes, *np.flatnonzero(np.bincount(self._labels() + 1)[1:]).tolist()}
        in_history = history.keys_ever_used(self.change.db, "class/")
        number = next((n for n in range(SLOTS) if n not in taken and f"class/{n}" not in in_history), None)
        if number is None:
            raise TooManyClasses(
                f"A workspace holds at most {SLOTS:,} classes. Is the right column being read as labels?"
            )
        is_spam = is_spam_name(name)
        added = MailClass(number, name, self._free_colour(is_spam), is_spam, digit=digit)
        self.put(added)
        return added

    def rename_class(self, name: str, new_name: str) -> None:
        old = self.catalog.class_named(name)
        new_name = self._free_name(new_name, old)
        if new_name == old.name:
            return
        self.put(replace(old, name=new_name, former_names=_with_names(old, old)))
        if is_spam_name(new_name) and not self.catalog.spam_numbers:
            self.set_spam(new_name, True)

    def recolour_class(self, name: str, colour: str) -> None:
        if not re.fullmatch("#[0-9a-fA-F]{6}", colour):
            raise NbdeskError(f"{colour} is not a colour. Write one like #2f86d6.")
        self.put(replace(self.catalog.class_named(name), colour=colour))

    def set_digit(self, name: str, digit: int) -> None:
        """A class that had the digit gets this one's in exchange."""
        if digit != NO_DIGIT and digit not in digits.DIGITS:
            raise NbdeskError(f"A class's digit is from 1 to 9, or {NO_DIGIT} for none.")
        found = self.catalog.class_named(name)
        if digit == found.digit:
            return
        for other in self.catalog.classes.values():
            if digit != NO_DIGIT and other.digit == digit:
                self.put(replace(other, digit=found.digit))
        self.put(replace(found, digit=digit))

    def set_spam(self, name: str, is_spam: bool) -> None:
        found = self.catalog.class_named(name)
        chosen_by_user = found.colour not in (SPAM_COLOUR, *COLOURS)
        colour = found.colour if chosen_by_user or is_spam == found.is_spam else self._free_colour(is_spam)
        self.put(replace(found, is_spam=is_spam, colour=colour))

    def merge_class(self, name: str, into: str) -> None:
        old, kept = self.catalog.class_named(name), self.catalog.class_named(into)
        if old == kept:
            raise NbdeskError("A class cannot be merged into itself.")
        self.change.set("label", self._members(old), kept.number)
        for entry in self._pointing_at(old):
            self.put(replace(entry, class_number=kept.number))
        self.delete(old.key)
        self.put(replace(kept, former_names=_with_names(kept, old)))

    def delete_class(self, name: str) -> None:
        old = self.catalog.class_named(name)
        self.label(self._members(old), NO_LABEL)
        for entry in [old, *self._pointing_at(old)]:
            self.delete(entry.key)

    def set_rule(self, kind: RuleKind, value: str, class_name: str | None) -> None:
        value = value.strip().strip("<>").lstrip("@").lower()
        if not value or ((kind == "sender") != ("@" in value) and kind != "list"):
            examples = {"sender": "ana@example.com", "domain": "example.com", "list": "news.example.com"}
            raise NbdeskError(f"A {kind} rule needs something like {examples[kind]}.")
        self._point(Rule(kind, value, self._number_of(class_name)))

    def set_lean(self, word: str, class_name: str | None) -> None:
        self._point(Lean(self._one_word(word), self._number_of(class_name)))

    def set_ignored(self, word: str, is_ignored: bool) -> None:
        ignored, words = set(self.catalog.settings.options.ignored), {self._one_word(word)}
        self.configure(ignored=sorted(ignored | words if is_ignored else ignored - words))

    def configure(self, **values: Any) -> None:
        settings = self.catalog.settings
        model, threshold = values.pop("model", settings.model), values.pop("spam_threshold", settings.spam_threshold)
        options = with_values(settings.options, values)
        try:
            threshold = convert(threshold, float)
        except ValidationError as error:
            raise NbdeskError(f"That setting is not valid: {error}.") from None
        if not 0.5 <= threshold < 1:
            raise NbdeskError("The spam threshold is at least 0.5, and less than 1.")
        if model != settings.model:
            self.catalog.model(model)
        if (changed := replace(settings, options=options, model=model, spam_threshold=threshold)) != settings:
            self.put(changed)

    def _number_of(self, class_name: str | None) -> int:
        return NO_LABEL if class_name is None else self.catalog.class_named(class_name).number

    def _point(self, entry: Rule | Lean) -> None:
        if entry.class_number == NO_LABEL:
            self.delete(entry.key)
        else:
            self.put(entry)

    def _pointing_at(self, target: MailClass) -> list[Rule | Lean]:
        entries: list[Rule | Lean] = [*self.catalog.rules, *self.catalog.leans]
        return [entry for entry in entries if entry.class_number == target.number]

    def _labels(self) -> Labels:
        return self.change.get("label", np.arange(counter(self.change.db, "messages") + 1))

    def _members(self, target: MailClass) -> Indices:
        return np.flatnonzero(self._labels() == target.number)

    def _one_word(self, word: str) -> str:
        """The name of a column of numbers may hold spaces."""
        if not word.strip() or (self.catalog.content == "text" and len(word.split()) > 1):
            raise NbdeskError("Give one word.")
        return folded([" ".join(word.split())])[0]

    def _free_name(self, name: str, owner: MailClass | None = None) -> str:
        if not inert(name).strip():
            raise NbdeskError("A class needs a name.")
        if plain(name) == UNSURE:
            raise NbdeskError(f"“{UNSURE}” is what nbdesk says when it does not know, so it cannot name a class.")
        if self.catalog.find_class(name) not in (None, owner):
            raise NbdeskError(f"There is already a class {name.strip()}.")
        return storable(name.strip())

    def _free_colour(self, is_spam: bool) -> str:
        used = [found.colour for found in self.catalog.classes.values()]
        return SPAM_COLOUR if is_spam and SPAM_COLOUR not in used else min(COLOURS, key=used.count)


@contextmanager
def editing(store: Store, description: str, step: int | None = None, durable: bool = True) -> Iterator[Editor]:
    with store.database.writing(durable) as db:
        purges = counter(db, "purges")
        yield Editor(Change(db, storable(description), step))
        has_purged = counter(db, "purges") != purges
    if has_purged:
        store.drop_traces()


def _with_names(kept: MailClass, old: MailClass) -> tuple[str, ...]:
    return tuple(sorted({*kept.former_names, *old.former_names, plain(old.name)}))
