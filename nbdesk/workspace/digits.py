"""The digit that labels a class in the window. It is stored with the class, so no other change moves it."""

from collections.abc import Collection

from msgspec import json
from msgspec.structs import replace

from nbdesk.mail.labelling import is_spam_name
from nbdesk.store import history
from nbdesk.store.database import Connection, Database, advance
from nbdesk.workspace.catalog import NO_DIGIT, Catalog, MailClass, decode_entry, plain

DIGITS = range(1, 10)
USUAL = {"ham": 1, "spam": 2}


def suggested(catalog: Catalog) -> dict[str, int]:
    """The classes that are offered until there are two, each with the digit that it will get."""
    if len(catalog.classes) >= len(USUAL):
        return {}
    offered: dict[str, int] = {}
    for name in USUAL:
        is_covered = catalog.find_class(name) or (name == "spam" and catalog.spam_numbers)
        if not is_covered:
            offered[name] = _first_free(name, {*_taken(catalog), *offered.values()})
    return offered


def for_imported_class(catalog: Catalog, name: str) -> int:
    return _first_free(name, _taken(catalog))


def for_chosen_class(catalog: Catalog, name: str) -> int:
    """The person may have seen the suggested classes: these get the digits shown, and no other class takes them."""
    offered = suggested(catalog)
    role = _role(name)
    if role in offered:
        return offered[role]
    return _first_free(name, {*_taken(catalog), *offered.values()})


def numbered(classes: Collection[MailClass]) -> list[MailClass]:
    """Classes of an earlier nbdesk have no digit stored. It counted them off in order, and so does this."""
    taken = {found.digit for found in classes}
    free = (digit for digit in DIGITS if digit not in taken)
    return [replace(found, digit=next(free, NO_DIGIT)) if found.digit is None else found for found in classes]


def store_missing(database: Database) -> None:
    """Give a workspace of an earlier nbdesk its digits, in history too, so that no undo takes them away."""
    with database.reading() as db:
        if all(found.digit is not None for found in _classes_ever(db)):
            return
    with database.writing() as db:
        digits = {found.number: found.digit for found in numbered(_classes_ever(db))}

        def with_digit(stored: bytes) -> bytes:
            found = decode_entry(stored)
            if not isinstance(found, MailClass) or found.digit is not None:
                return stored
            return json.encode(replace(found, digit=digits[found.number]), order="deterministic")

        history.rewrite_entries(db, "class/", with_digit)
        advance(db, "revision")


def _classes_ever(db: Connection) -> list[MailClass]:
    """Today's classes, and then those that an undo or a redo might bring back."""
    classes = dict(Catalog.decode(history.entries(db)).classes)
    for found in map(decode_entry, history.past_values(db, "class/")):
        if isinstance(found, MailClass):
            classes.setdefault(found.number, found)
    return list(classes.values())


def _role(name: str) -> str:
    return "spam" if is_spam_name(name) else plain(name)


def _taken(catalog: Catalog) -> set[int]:
    return {found.digit for found in catalog.classes.values() if found.digit}


def _first_free(name: str, taken: Collection[int]) -> int:
    usual = USUAL.get(_role(name))
    if usual and usual not in taken:
        return usual
    return next((digit for digit in DIGITS if digit not in taken), NO_DIGIT)
