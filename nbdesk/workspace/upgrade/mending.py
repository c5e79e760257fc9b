"""Reads the entries in which an earlier nbdesk stored a mistaken argument unchecked, such as 1 for True."""

from typing import Any, get_args, get_origin

from msgspec import Struct, ValidationError, convert
from msgspec.structs import fields


def mended(stored: dict[str, Any], kind: type[Struct]) -> dict[str, Any]:
    """Each field as it was meant. One that makes no sense is left out, and so takes its default."""
    kept = {}
    for field in fields(kind):
        if field.name in stored:
            value = _as_meant(stored[field.name], field.type)
            if fits(value, field.type):
                kept[field.name] = value
    return kept


def fits(value: object, annotation: Any) -> bool:
    try:
        convert(value, annotation)
    except ValidationError:
        return False
    return True


def _as_meant(value: object, annotation: Any) -> object:
    if annotation is bool:
        return bool(value)
    if get_origin(annotation) in (tuple, frozenset) and isinstance(value, str):
        return [value]
    if get_origin(annotation) is dict and isinstance(value, dict):
        return {key: each for key, each in value.items() if fits(each, get_args(annotation)[1])}
    if isinstance(annotation, type) and issubclass(annotation, Struct) and isinstance(value, dict):
        return mended(value, annotation)
    return value
