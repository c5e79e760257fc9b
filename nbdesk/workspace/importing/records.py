"""From the paths that a user names to records."""

import os
from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from os import PathLike
from pathlib import Path

from nbdesk.errors import NbdeskError
from nbdesk.mail.number_row import NumberRow
from nbdesk.mail.record import Original, Record
from nbdesk.mail.sources.thunderbird.reader import reader_of
from nbdesk.mail.sources.walk import SourceFile, files
from nbdesk.mail.tables.columns import Columns
from nbdesk.workspace.catalog import Content
from nbdesk.workspace.importing.receipt import Receipt

PathName = str | PathLike[str]
Paths = PathName | Sequence[PathName]


def as_paths(paths: Paths) -> list[Path]:
    return [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | PathLike) else paths)]


def check_exists(path: Path) -> None:
    if not os.access(path, os.F_OK):
        files(path)  # which says why not


def records(
    path: Path, found: Iterable[SourceFile], columns: Columns, receipt: Receipt | None = None
) -> Generator[Record, None, None]:
    """Every record of a path's files; a refusal if there is none."""
    reasons: Counter[str] = Counter()
    is_empty = True
    for file in found:
        for item in reader_of(file, columns):
            if isinstance(item, Record):
                is_empty = False
                yield item
            else:
                reasons[item.reason] += 1
                if receipt:
                    receipt.skip(item.where, item.reason)
    if is_empty:
        why = "; ".join(f"{count:,} {reason}" for reason, count in reasons.most_common(3))
        raise NbdeskError(f"{path} holds no mail" + (f" (skipped: {why})." if why else "."))


def is_numbers(original: Original) -> bool:
    return isinstance(original, NumberRow)


def check_kind(name: object, original: Original, content: Content) -> None:
    if is_numbers(original) != (content != "text"):
        kinds = ("numbers", "text") if is_numbers(original) else ("text", "numbers")
        raise NbdeskError(f"{name} holds {kinds[0]}, and this workspace is for {kinds[1]}. Use a new workspace for it.")
