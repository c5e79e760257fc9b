"""The digit that labels a class in the window. It is stored with the class, so no other change moves it."""

from collections.abc import Collection

from nbdesk.mail.folder_names import is_spam_name
from nbdesk.workspace.catalog import NO_DIGIT, Catalog, plain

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


def _role(name: str) -> str:
    return "spam" if is_spam_name(name) else plain(name)


def _taken(catalog: Catalog) -> set[int]:
    return {found.digit for found in catalog.classes.values() if found.digit}


def _first_free(name: str, taken: Collection[int]) -> int:
    usual = USUAL.get(_role(name))
    if usual and usual not in taken:
        return usual
    return next((digit for digit in DIGITS if digit not in taken), NO_DIGIT)
