"""Where an export goes: its formats, the names of its mailboxes, and the account of what it wrote."""

from dataclasses import dataclass, field, replace
from typing import Literal

from nbdesk.bayes.model import NO_LABEL
from nbdesk.workspace.catalog import UNSURE, Catalog
from nbdesk.workspace.export import thunderbird_layout
from nbdesk.workspace.sanitise import safe_file_name
from nbdesk.workspace.wording import counted, listing

Format = Literal["mbox", "maildir", "thunderbird", "csv"]

MAILBOX_FORMATS: tuple[Format, ...] = ("mbox", "maildir", "thunderbird")
NEXT_STEPS: dict[Format, str] = {
    "mbox": "In Apple Mail, choose File, Import Mailboxes, then “Files in mbox format”. mutt opens each with -f.",
    "maildir": "Open a class with mutt -f, or copy its directory in among your other Maildirs.",
    # Copied straight into Local Folders, a class called Inbox or Junk would replace the person's own folder.
    "thunderbird": (
        "In Thunderbird, make a new folder called Sorted in Local Folders, and quit. Copy the exported folder into "
        "the directory of Local Folders, which Account Settings shows, and rename the copy Sorted.sbd."
    ),
    "csv": "Open it in a spreadsheet. The last columns hold what nbdesk makes of each row.",
}
MOST_TARGETS_LISTED = 8


@dataclass(frozen=True)
class Exported:
    counts: dict[str, int]  # by file or folder written
    missing: list[int] = field(default_factory=list)  # messages whose originals are gone
    removed: list[str] = field(default_factory=list)  # earlier exports' mailboxes, of classes now empty or renamed
    kept: dict[str, str] = field(default_factory=dict)  # their other mailboxes that were not replaced, with why
    deleted: int = 0  # messages that were left out, since the person has deleted them at their source
    next_step: str = ""  # how to use what was written

    def completed(self, form: Format, left_out: int) -> "Exported":
        """With the deleted mail that was never looked for, and the next step."""
        return replace(self, deleted=self.deleted + left_out, next_step=NEXT_STEPS[form] if self.counts else "")

    def summary(self, noun: str = "message") -> str:
        parts = [f"{count:,} to {name}" for name, count in self.counts.items()]
        text = f"Exported {counted(sum(self.counts.values()), noun)}"
        if len(parts) == 1:
            text += f" to {next(iter(self.counts))}."
        elif 1 < len(parts) <= MOST_TARGETS_LISTED:
            text += f": {listing(parts)}."
        else:
            text += "."
        if self.deleted:
            text += f" Left out {counted(self.deleted, 'message')} that you have deleted."
        if self.missing:
            text += f" The export is incomplete: {len(self.missing):,} missing, since their source has gone or changed."
        if self.removed:
            text += f" Removed {listing(self.removed)} of an earlier export, whose mail is all in this one."
        for name, reason in self.kept.items():
            text += f" {name} of an earlier export stays: {reason}."
        return text


def mailbox_paths(catalog: Catalog, form: Format) -> dict[int, str]:
    """For each class, a path within the export that is safe, and distinct, on any file system."""
    path_of = thunderbird_layout.path_of if form == "thunderbird" else safe_file_name
    names = {NO_LABEL: UNSURE}
    for number, found in catalog.classes.items():
        stem = name = path_of(found.name)
        copy = 1
        while name.casefold() in map(str.casefold, names.values()):
            copy += 1
            name = f"{stem} {copy}"
        names[number] = name
    suffix = ".mbox" if form == "mbox" else ""
    return {number: name + suffix for number, name in names.items()}
