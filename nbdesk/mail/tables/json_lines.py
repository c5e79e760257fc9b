"""JSON Lines as a table: each line is an object, and its keys name the columns."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from nbdesk.mail.record import Skipped
from nbdesk.mail.streams import BOM, Unreadable
from nbdesk.mail.tables.delimited import MAX_ROW_CHARACTERS, batches_of_lines
from nbdesk.mail.tables.rows import Row
from nbdesk.mail.tables.table import MAX_COLUMNS, SAMPLE_ROWS, Table

_MAX_DEPTH = 3  # of objects within objects; a deeper one stays JSON, in one cell
_OBJECT_LINE = re.compile(rb'^[ \t]*+\{[ \t]*+"', re.M)
_ARRAY_START = re.compile(rb'\s*+\[\s*+\{\s*+"')
_SECOND_OBJECT = re.compile(rb'\}[ \t\r]*+\n\s*+\{[ \t]*+"')

Cells = dict[str, str]  # by column


def is_json_lines(head: bytes, suffix: str) -> bool:
    """One object alone may be any program's settings, so then the file's name has to say."""
    if suffix in (".jsonl", ".ndjson"):
        return bool(_OBJECT_LINE.search(head.removeprefix(BOM)))  # A comment or a code fence may come first.
    return bool(_OBJECT_LINE.match(head.removeprefix(BOM).lstrip()) and _SECOND_OBJECT.search(head))


def is_json_array(head: bytes) -> bool:
    return bool(_ARRAY_START.match(head.removeprefix(BOM)))


def json_lines_table(blocks: Iterable[bytes], where: str) -> Table:
    """The columns are the keys that occur in the first rows."""
    skipped: list[Skipped] = []
    objects = _objects(chain.from_iterable(batches_of_lines(blocks)), where, skipped)
    first, size = [], 0
    for cells in islice(objects, SAMPLE_ROWS):
        first.append(cells)
        size += sum(map(len, cells.values()))
        if size > MAX_ROW_CHARACTERS:
            break
    header = list(dict.fromkeys(chain.from_iterable(first)))
    if not header:
        raise Unreadable("JSON, but not one object a line")
    if len(header) > MAX_COLUMNS:
        raise Unreadable(f"a table of more than {MAX_COLUMNS:,} columns")
    rows: Iterator[Row] = ([cells.get(name, "") for name in header] for cells in chain(first, objects))
    return Table("JSON Lines", rows, ",", skipped, header)


def _objects(lines: Iterator[str], where: str, skipped: list[Skipped]) -> Iterator[Cells]:
    """A line that holds no object comes empty, so that the rest keep their numbers."""
    for number, line in enumerate(lines, 1):
        try:
            found = json.loads(line.rstrip().removesuffix(","), strict=False) if line.strip() else {}
            cells = dict(_flattened(found, "", 1)) if isinstance(found, dict) else None
        except (ValueError, RecursionError):
            cells = None
        if cells is None:
            skipped.append(Skipped(f"{where}, row {number}", "no JSON object"))
        yield cells or {}


def _flattened(found: dict[str, object], prefix: str, depth: int) -> Iterator[tuple[str, str]]:
    """`{"data": {"text": …}}` gives the column "data.text"."""
    for key, value in found.items():
        if isinstance(value, dict) and depth < _MAX_DEPTH:
            yield from _flattened(value, f"{prefix}{key}.", depth + 1)
        else:
            yield _valid(prefix + key), _valid(_spelled(value))


def _spelled(value: object) -> str:
    if isinstance(value, list) and all(isinstance(item, str | int | float) for item in value):
        return ", ".join(map(_spelled, value))
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _valid(text: str) -> str:
    """JSON can spell NUL, and half of a surrogate pair."""
    return (text if text.isascii() else text.encode(errors="replace").decode()).replace("\0", "")
