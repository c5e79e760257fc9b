"""Numbers, labels, dates and senders as people and spreadsheets spell them in a table's cells."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta

from nbdesk.mail.mime.masking import masked
from nbdesk.mail.mime.sender import read_sender

_NO_LABEL = frozenset(["", "nan", "n/a", "#n/a", "null", "\\n"])
_NO_NUMBER = _NO_LABEL | {"na", "none", "?", "-", "–", "—", ".", "inf", "-inf", "infinity", "-infinity"}
_WHOLE = re.compile(r"(-?\d+)[.,]0+")  # 1.0
_GROUPED = re.compile(r"[-+]?\d{1,3}(,\d{2,3})*,\d{3}(\.\d*)?")  # 1,234.5, or India's 12,34,567
_MARKS = str.maketrans({"−": "-"} | dict.fromkeys(" '’$€£¥%"))
_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")  # as accountants write it: (12) or 12-
_MEASURE = re.compile(r"-?[\d.,]+\s?([^\d\s.,]{1,6})")  # 12 kg
_SWAP = str.maketrans(",.", ".,")
_DECIMAL_COMMA = re.compile(
    r"[^,]*\d,(\d{1,2}|\d{4,})([eE][-+]?\d+)?\D*"  # Three digits after the comma may be thousands,
    r"|-?0,\d+"  # but not after a zero,
    r"|.*\.\d{3},\d+"  # nor where points mark the thousands.
)
_LONGEST_NUMBER = 40
_DAY_MONTH = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)\b,?(.*)")  # in either order, then the year and the time
_YEAR_FIRST = re.compile(r"(\d{4})[./-](\d\d?)[./-](\d\d?)\b(.*)")
_CLOCK = re.compile(r"\s*(\d\d?):(\d\d)(?::(\d\d))?\s*([ap]m)?", re.IGNORECASE)
_HAS_YEAR = re.compile(r"\b\d{4}\b|\d-[A-Za-z]{3}-\d\d")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_FIRST_SHORT_YEAR = 70  # "70" is 1970, and "69" is 2069


def label(cell: str) -> str | None:
    cell = cell.strip()
    if cell.lower() in _NO_LABEL:
        return None
    whole = _WHOLE.fullmatch(cell)
    return whole[1] if whole else unicodedata.normalize("NFC", cell)


def has_decimal_commas(cells: Sequence[str]) -> bool:
    return any(_DECIMAL_COMMA.fullmatch(cell.strip()) for cell in cells if "," in cell and len(cell) < _LONGEST_NUMBER)


def unit(sample: Sequence[str]) -> str:
    """The "kg" of a column that reads "12 kg", "3.5 kg"; empty for most."""
    found = _MEASURE.fullmatch(sample[0]) if sample else None
    return found[1] if found and sum(cell.endswith(found[1]) for cell in sample) * 2 > len(sample) else ""


def number(cell: str, decimal_comma: bool) -> float | None:
    """None for a missing value. Raises ValueError for anything else that is no number."""
    if not decimal_comma:
        try:
            value = float(cell)
        except ValueError:
            pass
        else:
            return value if math.isfinite(value) else None
    cell = unicodedata.normalize("NFKC", cell).strip()
    if cell.lower() in _NO_NUMBER or (cell.startswith("#") and cell.endswith(("!", "?"))):
        return None
    cell = cell.translate(_MARKS)
    if negative := _NEGATIVE.fullmatch(cell):
        cell = f"-{negative[1] or negative[2]}"
    if decimal_comma and ("," in cell or _GROUPED.fullmatch(cell.translate(_SWAP))):
        cell = cell.translate(_SWAP)
    value = float(cell.replace(",", "") if _GROUPED.fullmatch(cell) else cell)
    return value if math.isfinite(value) else None


def date_reader(sample: Sequence[str]) -> Callable[[str], int | None]:
    """Reads a column's dates as seconds since 1970. 01/02/2024 is no date unless the sample shows its order."""
    matches = (_DAY_MONTH.match(cell.strip()) for cell in sample)
    found = [match for match in matches if match]
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in found)
    month_first = any(int(match[3]) > 12 for match in found)

    def read(cell: str) -> int | None:
        try:
            moment = _moment(cell.strip(), None if day_first == month_first else day_first)
            return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()) if moment else None
        except (ValueError, OverflowError):
            return None

    return read


def sender(cell: str) -> tuple[str, str]:
    """The name and the address."""
    name, bracket, address = cell.strip().rpartition("<")
    if bracket and _ends_in_comment_or_quote(name):
        found = read_sender(cell.encode(errors="replace").decode("latin-1"), "utf-8")
        return found.name, found.address
    if bracket:
        return name.strip().strip('"'), address.rstrip("> ").lower()
    return ("", address.lower()) if "@" in address else (address, "")


def _ends_in_comment_or_quote(text: str) -> bool:
    """After an address, as in `x@example.net (`: what follows then only poses as the sender."""
    mask, is_closed = masked(text)
    return "@" in mask and not is_closed


def _moment(cell: str, day_first: bool | None) -> datetime | None:
    if cell.replace(".", "", 1).isdigit() and len(cell) != len("20240131"):
        return _counted_moment(float(cell))
    try:
        return datetime.fromisoformat(cell)
    except ValueError:
        pass
    if match := _YEAR_FIRST.match(cell):
        return _at(int(match[1]), int(match[2]), int(match[3]), match[4])
    if match := _DAY_MONTH.match(cell):
        if day_first is None:
            return None
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        if year < 100:
            year += 2000 if year < _FIRST_SHORT_YEAR else 1900
        return _at(year, second, first, match[5]) if day_first else _at(year, first, second, match[5])
    if not _HAS_YEAR.search(cell):
        return None
    from email.utils import parsedate_to_datetime

    return parsedate_to_datetime(cell if ":" in cell else f"{cell} 00:00")


def _counted_moment(count: float) -> datetime | None:
    """A bare number is read in the unit that makes it a likely date."""
    if 20_000 < count < 80_000:  # a spreadsheet's days: the years 1954 to 2119
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(count * 86400))
    if 1e8 < count <= 1e11:  # Unix's seconds, from 1973 on
        return datetime.fromtimestamp(count, UTC)
    if 1e11 < count < 1e13:  # the same in milliseconds
        return datetime.fromtimestamp(count / 1000, UTC)
    return None


def _at(year: int, month: int, day: int, time: str) -> datetime:
    clock = _CLOCK.match(time)
    if not clock:
        return datetime(year, month, day)
    hour = int(clock[1])
    if clock[4]:
        hour = hour % 12 + (12 if clock[4].lower() == "pm" else 0)
    return datetime(year, month, day, hour, int(clock[2]), int(clock[3] or 0))
