"""Where an export goes: its formats, the names of its mailboxes, and the account of what it wrote."""

from dataclasses import dataclass, field
from typing import Literal

from nbdesk.bayes.model import NO_LABEL
from nbdesk.workspace.catalog import UNSURE, Catalog
from nbdesk.workspace.sanitise import safe_file_name
from nbdesk.workspace.wording import counted, listing

Format = Literal["mbox", "maildir", "csv"]

MAILBOX_SUFFIXES = {"mbox": ".mbox", "maildir": ""}
MOST_TARGETS_LISTED = 8


@dataclass(frozen=True)
class Exported:
    counts: dict[str, int]  # by file or folder written
    missing: list[int] = field(default_factory=list)  # messages whose originals are gone
    removed: list[str] = field(default_factory=list)  # earlier exports' mailboxes, of classes now empty or renamed
    kept: dict[str, str] = field(default_factory=dict)  # their other mailboxes that were not replaced, with why

    def summary(self) -> str:
        parts = [f"{count:,} to {name}" for name, count in self.counts.items()]
        text = f"Exported {counted(sum(self.counts.values()), 'message')}"
        if len(parts) == 1:
            text += f" to {next(iter(self.counts))}."
        elif 1 < len(parts) <= MOST_TARGETS_LISTED:
            text += f": {listing(parts)}."
        else:
            text += "."
        if self.missing:
            text += f" The export is incomplete: {len(self.missing):,} missing, since their source has gone or changed."
        if self.removed:
            text += f" Removed {listing(self.removed)} of an earlier export, whose mail is all in this one."
        for name, reason in self.kept.items():
            text += f" {name} of an earlier export stays: {reason}."
        return text


def file_names(catalog: Catalog) -> dict[int, str]:
    """A name for each class that is safe, and distinct, on any file system."""
    names = {NO_LABEL: UNSURE}
    for number, found in catalog.classes.items():
        stem = name = safe_file_name(found.name)
        copy = 1
        while name.casefold() in map(str.casefold, names.values()):
            copy += 1
            name = f"{stem} {copy}"
        names[number] = name
    return names
