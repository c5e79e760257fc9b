"""Checks the arguments of the Python API against its annotations, so that a mistake is refused before any write."""

import inspect
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from functools import cache, wraps
from os import PathLike
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

import numpy as np
from msgspec import Struct

from nbdesk.errors import NbdeskError

Class = TypeVar("Class", bound=type)

_COLLECTIONS = {Sequence: list, list: list, tuple: tuple, frozenset: frozenset}
_IN_WORDS = {
    NoneType: "None",
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "a string",
    PathLike: "a path",
    np.ndarray: "an array of whole numbers",
}
_INTEGER_KINDS = "iu"  # NumPy's codes for signed and unsigned
_signature = cache(inspect.signature)


class _MismatchError(Exception):
    pass


def checks_arguments(cls: Class) -> Class:
    """Make the constructor and the public methods of a class check their arguments."""
    for name, method in list(vars(cls).items()):
        if inspect.isfunction(method) and (name == "__init__" or not name.startswith("_")):
            setattr(cls, name, _checking(method))
    return cls


def checked(value: object, annotation: Any, name: str) -> Any:
    """The value in the annotated form: a tuple for a list, an int for a NumPy integer. Else an NbdeskError."""
    try:
        return _conformed(value, annotation)
    except _MismatchError:
        raise NbdeskError(f"{name} cannot be {_named(value)}. Give {_in_words(annotation)}.") from None


def _checking(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def check_and_call(*arguments: Any, **keywords: Any) -> Any:
        signature = _signature(method)
        call = signature.bind(*arguments, **keywords)
        for name, value in call.arguments.items():
            parameter = signature.parameters[name]
            if parameter.kind is parameter.VAR_KEYWORD:
                call.arguments[name] = {key: checked(each, parameter.annotation, key) for key, each in value.items()}
            elif parameter.kind is not parameter.VAR_POSITIONAL and parameter.annotation is not parameter.empty:
                call.arguments[name] = checked(value, parameter.annotation, f"`{name}`")
        return method(*call.args, **call.kwargs)

    return check_and_call


def _kind_of(annotation: Any) -> Any:
    """`list` for `list[int]`. NumPy's NDArray is an alias in some versions, and holds its meaning in `__value__`."""
    kind = get_origin(annotation) or annotation
    return _kind_of(kind.__value__) if hasattr(kind, "__value__") else kind


def _conformed(value: Any, annotation: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    kind, parts = _kind_of(annotation), get_args(annotation)
    if kind in (Union, UnionType):
        return _one_of(value, parts)
    if kind is Literal:
        _require(isinstance(value, str) and value in parts)
    elif kind is np.ndarray:
        _require(isinstance(value, np.ndarray) and value.ndim <= 1)
        _require(value.dtype.kind in _INTEGER_KINDS or not value.size)
    elif kind in _COLLECTIONS:
        _require(isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping))
        return _COLLECTIONS[kind](_items(value, parts[0]))
    elif kind in (dict, Mapping):
        _require(isinstance(value, Mapping))
        key_type, value_type = parts
        return dict(zip(_items(value.keys(), key_type), _items(value.values(), value_type), strict=True))
    elif kind is not Any and isinstance(kind, type):
        return _instance(value, kind)
    return value


def _one_of(value: object, choices: Sequence[Any]) -> Any:
    # An array is checked at once by its type, and as a sequence only item by item.
    for choice in sorted(choices, key=lambda choice: _kind_of(choice) is not np.ndarray):
        with suppress(_MismatchError):
            return _conformed(value, choice)
    raise _MismatchError


def _items(values: Iterable[Any], annotation: Any) -> list[Any]:
    _require(not isinstance(values, np.ndarray) or values.ndim == 1)
    return [value if type(value) is annotation else _conformed(value, annotation) for value in values]


def _instance(value: Any, kind: type) -> Any:
    if kind in (int, float):
        _require(isinstance(value, int | kind) and not isinstance(value, bool))
        return value
    if issubclass(kind, Enum):
        _require(value in list(kind))
        return kind(value)
    _require(isinstance(value, kind))
    if isinstance(value, Struct):  # whose constructor checks nothing
        fields = {
            name: checked(getattr(value, name), annotation, f"`{kind.__name__}.{name}`")
            for name, annotation in inspect.get_annotations(kind).items()
        }
        return kind(**fields)
    return value


def _require(is_right: bool) -> None:
    if not is_right:
        raise _MismatchError


def _named(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype} with the shape {value.shape}"
    return reprlib.repr(value)


def _in_words(annotation: Any) -> str:
    kind, parts = _kind_of(annotation), get_args(annotation)
    if kind in (Union, UnionType):
        return ", or ".join(map(_in_words, parts))
    if kind is Literal:
        return "one of " + ", ".join(map(repr, parts))
    if kind in _COLLECTIONS:
        return f"a list (each item {_in_words(parts[0])})"
    if kind in (dict, Mapping):
        return f"a dict (each key {_in_words(parts[0])}, each value {_in_words(parts[1])})"
    if isinstance(kind, type) and issubclass(kind, Enum):
        return "one of " + ", ".join(f"{kind.__name__}.{member.name}" for member in kind)
    return _IN_WORDS.get(kind) or f"a {kind.__name__}"
