"""The moment that a Date header names, also in the forms that no standard allows."""

import re
from datetime import date, datetime
from email.utils import format_datetime, parsedate_tz

_MAX_CHARS = 100
_LATEST = 1 << 32  # in seconds since 1970; not every platform can show a later time
_EPOCH = date(1970, 1, 1).toordinal()
_MONTHS = {name: number for number, name in enumerate("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(), 1)}  # noqa: SIM905
# Nearly all mail has this form, and Python's lenient reader takes five times as long over it.
_STANDARD = re.compile(
    rf" *+(?:\w\w\w, *+)?(\d\d?) ({'|'.join(_MONTHS)}) ([12]\d\d\d) (\d\d):(\d\d):(\d\d) ([-+])(\d\d)(\d\d)(?!\d)", re.A
)
_TWELVE_HOURS = re.compile(r"\b(\d\d?)(:\d\d(?::\d\d)?) *([ap])\.?m\b\.?", re.I)
_DASHED = re.compile(r"(?<=\d)-([A-Za-z]{3})-(?=\d)")  # 4-Mar-2025
_FRACTION = re.compile(r"(?<=:\d\d:\d\d)[.,]\d+")
# "GMT +0100", "UTC+1", "+02:00" or "(GMT-05:00)", after the time or the year.
_OFFSET = re.compile(r"(?:(?<=:\d\d)|(?<= \d{4})) *(?:\(?(?:GMT|UTC?) *)?([-+]) ?(\d\d?)(?:[:-]?(\d\d))?\b\)?", re.I)
# Those that Python does not know, less those with several meanings, such as IST. In hours.
_ZONES = {"BST": 1, "CET": 1, "MET": 1, "MEZ": 1, "WEST": 1, "CEST": 2, "MEST": 2, "MESZ": 2, "EET": 2, "EEST": 3}
_ZONES |= {"MSK": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
_ZONE = re.compile(rf"(?<=\d) +({'|'.join(_ZONES)})\b")


def seconds_since_1970(value: str) -> int | None:
    """None unless the value names a real moment that every platform can show. A time with no zone is UTC."""
    try:
        seconds = _standard_seconds(value) or _lenient_seconds(value[:_MAX_CHARS])
    except (ValueError, OverflowError, IndexError):
        return None
    return seconds if seconds is not None and 0 <= seconds < _LATEST else None


def _standard_seconds(value: str) -> int | None:
    found = _STANDARD.match(value)
    if not found:
        return None
    day, month, year, hour, minute, second, sign, zone_hours, zone_minutes = found.groups()
    local = _seconds(date(int(year), _MONTHS[month], int(day)), int(hour), int(minute), int(second))
    offset = int(zone_hours) * 3600 + int(zone_minutes) * 60
    return local - offset if sign == "+" else local + offset


def _lenient_seconds(value: str) -> int | None:
    moment = parsedate_tz(_standardised(value))
    if not moment:
        return None
    year, month, day, hour, minute, second = moment[:6]
    return _seconds(date(year, month, day), hour, minute, second) - (moment[9] or 0)


def _seconds(day: date, hour: int, minute: int, second: int) -> int:
    return (day.toordinal() - _EPOCH) * 86400 + hour * 3600 + minute * 60 + second


def _standardised(value: str) -> str:
    try:
        return format_datetime(datetime.fromisoformat(value.strip()))
    except ValueError:
        pass
    value = _DASHED.sub(r" \1 ", value)
    value = _TWELVE_HOURS.sub(_on_24_hours, _FRACTION.sub("", value))
    value = _OFFSET.sub(lambda offset: f" {offset[1]}{offset[2]:0>2}{offset[3] or '00'} ", value, count=1)
    return _ZONE.sub(lambda zone: f" +{_ZONES[zone[1]]:02}00", value)


def _on_24_hours(time: re.Match[str]) -> str:
    hour = int(time[1])
    if hour <= 12:  # Some programs write "15:00 PM".
        hour = hour % 12 + (12 if time[3] in "pP" else 0)
    return f"{hour:02}{time[2]}"
