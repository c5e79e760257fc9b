"""Rows of a CSV or TSV file, whatever its separator, quoting and encoding."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING

from msgspec import Struct

from nbdesk.mail.charsets import decode_for_identity
from nbdesk.mail.sparse_row import SparseRow
from nbdesk.mail.streams import BLOCK_BYTES, Unreadable

if TYPE_CHECKING:
    from _csv import Reader

MAX_ROW_CHARACTERS = 32_000_000
_SEPARATORS = "\t;,|"  # A comma is the likeliest to be steady by chance, as a decimal mark or in prose.
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_TRIAL_ROWS = 300
_WIDE = 500  # columns, from which a row of counts is read sooner as a `SparseRow`
_MAX_REREAD_LINES = 5_000_000  # Each quote mark that never closes has the lines below it read again.

csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_CHARACTERS))


class Dialect(Struct, frozen=True):
    separator: str
    quoted: bool = True
    escape: str | None = None
    padded: bool = False  # a space follows each separator


class _Trial(Struct, frozen=True):
    dialect: Dialect
    rows: int
    width: int
    steadiness: float  # from 0 to 1
    faults: int


def read_rows(blocks: Iterable[bytes]) -> tuple[str, float, Iterator[Sequence[str]]]:
    """The separator, how steadily it parts the lines (from 0 to 1), and the rows."""
    batches = batches_of_lines(blocks)
    lines = next(batches)
    declared = _SEPARATOR_LINE.fullmatch(lines[0]) if lines else None
    if declared and declared[1] not in '"\r':
        lines, separators = lines[1:], declared[1]
    else:
        separators = _SEPARATORS
    best = max((_best_trial(lines, separator) for separator in separators), key=lambda trial: trial.steadiness)
    if not best.steadiness:
        best = _trial(lines, Dialect(","))
    rows = _rows(chain([lines], batches, [None]), best.dialect, best.width, faults=[])
    return best.dialect.separator, best.steadiness, rows


def batches_of_lines(blocks: Iterable[bytes]) -> Iterator[list[str]]:
    """No batch is short unless the file is, since a few bytes do not show their encoding."""
    held = b""
    for block in blocks:
        end = held.rfind(b"\n") + 1
        if len(block) >= BLOCK_BYTES and end:
            yield _split(held[:end])
            held = held[end:]
        held += block
        if len(held) > MAX_ROW_CHARACTERS:
            raise Unreadable(f"a table with a line of more than {MAX_ROW_CHARACTERS // 10**6} MB")
    yield _split(held)


def _split(data: bytes) -> list[str]:
    return io.StringIO(decode_for_identity(data).replace("\0", ""), newline="").readlines()


def _best_trial(lines: list[str], separator: str) -> _Trial:
    best = _trial(lines, Dialect(separator))
    start = "".join(lines[:_TRIAL_ROWS])
    if f'{separator} "' in start and separator != "\t":
        padded = _trial(lines, Dialect(separator, padded=True))
        best = padded if (padded.steadiness, -padded.faults) > (best.steadiness, -best.faults) else best
    if best.faults and '\\"' in start:
        best = min(best, _trial(lines, Dialect(separator, escape="\\")), key=lambda trial: trial.faults)
    if separator == "\t":  # Many TSV files have no quoting, and a text in them may open with a quote mark.
        plain = _trial(lines, Dialect(separator, quoted=False))
        if plain.steadiness >= best.steadiness and (best.faults or plain.rows > best.rows):
            return plain
    return best


def _trial(lines: list[str], dialect: Dialect) -> _Trial:
    faults: list[int] = []
    lines = lines[: 10 * _TRIAL_ROWS]
    for batches in ([lines], [lines, None]):  # A cell that is still open may only have been cut off.
        if rows := list(filter(any, islice(_rows(batches, dialect, 0, faults), _TRIAL_ROWS))):
            break
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return _Trial(dialect, len(rows), 1, 0, len(faults))
    width, count = widths.most_common(1)[0]
    # A row of the usual width counts in full, and any other that is parted at all counts half. Broken quoting costs.
    steadiness = (count + widths.total() - min(len(faults), count) / 2) / (2 * len(rows))
    return _Trial(dialect, len(rows), width, steadiness, len(faults))


def _rows(
    batches: Iterable[list[str] | None], dialect: Dialect, width: int, faults: list[int]
) -> Iterator[Sequence[str]]:
    """A row whose quoting is broken ends with its first line, so that it cannot swallow the rows below.

    A batch of None says that the file ends there.
    """
    lines: list[str] = []
    retry_at = reread = 0
    for batch in batches:
        lines += batch or []
        if batch is not None and len(lines) < retry_at:
            continue
        if width >= _WIDE and _are_plain(lines, dialect):
            yield from (_wide_row(line.rstrip("\r\n"), dialect.separator, width) for line in lines)
            lines = []
        done = 0
        while done < len(lines):
            begin = done
            reader = _reader(map(lines.__getitem__, range(begin, len(lines))), dialect, strict=True)
            try:
                for row in reader:
                    done = begin + reader.line_num
                    yield row
            except csv.Error as error:
                is_open = batch is not None and "end of data" in str(error)
                if is_open and sum(map(len, lines[done:])) < MAX_ROW_CHARACTERS:
                    break  # The cell may close in the next batch.
                reread += begin + reader.line_num - done - 1
                if reread > _MAX_REREAD_LINES:
                    raise Unreadable("a table whose quote marks do not pair up") from None
                faults.append(done)
                yield _mended(lines[done].rstrip("\r\n"), dialect, width)
                done += 1
        lines = lines[done:]
        retry_at = len(lines) * 5 // 4  # Waiting for a quarter more keeps the rereading linear.


def _are_plain(lines: list[str], dialect: Dialect) -> bool:
    """Whether each line is a row, and each separator in it parts two cells."""
    is_simple = dialect.separator in _SEPARATORS and not dialect.escape and not dialect.padded
    return is_simple and not any('"' in line for line in lines)


def _wide_row(line: str, separator: str, width: int) -> Sequence[str]:
    if len(line) < 3 * width:  # A "0" and its separator are two characters.
        row = SparseRow.split(line, separator)
        if 2 * len(row.others) < len(row):
            return row
    return line.split(separator) if line else []


def _mended(line: str, dialect: Dialect, width: int) -> list[str]:
    plain = line.split(dialect.separator)
    return plain if len(plain) == width else next(_reader([line], dialect, strict=False), [])


def _reader(lines: Iterable[str], dialect: Dialect, strict: bool) -> "Reader":
    return csv.reader(
        lines,
        delimiter=dialect.separator,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
        escapechar=dialect.escape,
        skipinitialspace=dialect.padded,
        strict=strict,
    )
