"""Reads Mork, the text database in which Thunderbird keeps its indexes. The grammar is that of its morkParser.cpp.

    < <(a=c)> (80=msgs)(81=subject)>      a dictionary of the names of columns and scopes
    <(90=Hello)>                          a dictionary of values
    {1:^80 {(k=kind)} [7(^81^90)] -8 }    table 1 of scope 80 gains row 7, with one cell, and loses row 8
    [7:^80(^81=Bye)]                      a cell of row 7 changes
    @$${2{@ ... @$$}2}@                   changes that were appended later, as one transaction

A minus before the id of a table or a row empties it first.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

_SIGNATURE = b"// <!-- <mdb:mork:z"
_GROUP_START = b"@$${"  # A value cannot hold this, since its dollar signs are escaped.
_COMMITTED_GROUP = re.compile(rb"(\w++)\{@(.*)@\$\$\}\1\}@\s*+", re.DOTALL)

_TEXT = rb"[^)\\]*+(?:\\.[^)\\]*+)*+"
_CELL = rb"\(%b\)" % _TEXT
_COMMENT = rb"//[^\r\n]*+"
_ID = rb"[0-9A-Fa-f]{1,16}+"
_SCOPE = rb"\^?[\w:]++"
_TOKEN = re.compile(
    rb"""\s*+(?:
        (?P<cut>-\s*+)?(?P<bracket>\[(?P<empties_row>-)?)?(?P<row>%(id)b)(?::(?P<row_scope>%(scope)b))?
            (?(bracket)(?P<cells>(?:%(cell)b|[\s-]++|\[(?:%(cell)b|\s)*+\])*+)\]|(?:\s*+!\s*+%(id)b)?)
      | \{(?P<empties_table>-)?(?P<table>%(id)b):(?P<table_scope>%(scope)b)\s*+(?:\{(?:%(cell)b|[^(){}]++)*+\})?
      | (?P<table_end>\})
      | (?P<dictionary><\s*+(?P<of_columns><\s*+\(a=c\)\s*+>)?(?:\s++|%(comment)b)*+)
      | %(comment)b
      | \Z
      | (?P<unexpected>.)
    )"""
    % {b"id": _ID, b"scope": _SCOPE, b"cell": _CELL, b"comment": _COMMENT},
    re.VERBOSE | re.DOTALL,
)
_SOME_ENTRIES = re.compile(rb"(?:%b|\s++|<%b>){1,1000}+" % (_CELL, _CELL), re.DOTALL)
_ENTRY = re.compile(rb"\((\w++)\s*+=(%b)\)" % _TEXT, re.DOTALL)
_ESCAPE = re.compile(rb"\\(?:\r\n?|\n\r?)|\\(.)|\$([0-9A-Fa-f]{2})", re.DOTALL)

_Key = tuple[bytes, bytes]  # the scope and the id, as they are written


class DamagedMork(Exception):
    pass


class Mork:
    """Cells stay as text until they are asked for, since most never are."""

    def __init__(self, data: bytes) -> None:
        if not data.startswith(_SIGNATURE):
            raise DamagedMork("It is no Mork file.")
        self._names: dict[bytes, bytes] = {}
        self._values: dict[bytes, bytes] = {}
        self._rows: defaultdict[_Key, bytearray] = defaultdict(bytearray)  # each one's cells, the oldest first
        self._tables: dict[_Key, dict[bytes, None]] = {}  # the ids of each one's rows
        base, *groups = data.split(_GROUP_START)
        self._apply(base)
        for number, group in enumerate(groups, 1):
            if committed := _COMMITTED_GROUP.fullmatch(group):
                self._apply(committed[2])
            elif number < len(groups) and b"@$$}~" not in group:  # The last may be half written, and any aborted.
                raise DamagedMork("A transaction has no end.")

    def table(self, scope: str, number: int, columns: Collection[str]) -> Iterator[tuple[int, dict[str, bytes]]]:
        """The id of each row of a table, and those of these columns that it has."""
        references = {name.decode("latin-1"): b"^" + id_ for id_, name in self._names.items()}
        its_scope = references.get(scope, b"")
        rows = self._tables.get((its_scope, b"%X" % number))
        if rows is None:
            raise DamagedMork(f"It has no table of {scope}.")
        wanted = {references[column]: column for column in columns if column in references}
        names = b"|".join(map(re.escape, wanted)) or b"(?!)"
        # Unwanted cells are matched too, so that text inside a value is never taken for a cell.
        cell = re.compile(rb"(-?)\((%b)\s*+(?:\^(\w++)|=(%b))\)|(?:%b)" % (names, _TEXT, _CELL), re.DOTALL)
        for id_ in rows:
            cells = {}
            for cut, column, value_id, text in cell.findall(self._rows.get((its_scope, id_), b"")):
                if column:
                    cells[wanted[column]] = b"" if cut else self._value(value_id, text)
            yield int(id_, 16), cells

    def _value(self, value_id: bytes, text: bytes) -> bytes:
        if value_id:
            if value_id not in self._values:
                raise DamagedMork("A value is missing.")
            text = self._values[value_id]
        return _ESCAPE.sub(_unescaped, text) if b"\\" in text or b"$" in text else text

    def _apply(self, text: bytes) -> None:
        table: dict[bytes, None] | None = None
        scope = b""
        position = 0
        while position < len(text) and (token := _TOKEN.match(text, position)):
            kind, position = token.lastgroup, token.end()
            if kind in ("row", "row_scope", "cells"):
                self._apply_row(token, table, scope)
            elif kind == "dictionary":
                position = _read_entries(text, position, self._names if token["of_columns"] else self._values)
            elif kind == "table_scope":
                scope = token["table_scope"]
                table = self._tables.setdefault((scope, token["table"]), {})
                if token["empties_table"]:
                    table.clear()
            elif kind == "table_end":
                table, scope = None, b""
            elif kind == "unexpected":
                raise DamagedMork("It is cut short, or holds something unknown.")
        if table is not None:
            raise DamagedMork("A table has no end.")

    def _apply_row(self, token: re.Match[bytes], table: dict[bytes, None] | None, table_scope: bytes) -> None:
        id_, scope, cells, is_emptied, is_cut = token.group("row", "row_scope", "cells", "empties_row", "cut")
        if is_emptied:
            self._rows[scope or table_scope, id_] = bytearray(cells)
        elif cells:
            self._rows[scope or table_scope, id_] += cells
        if table is None:
            return
        if is_cut:
            table.pop(id_, None)
        else:
            table[id_] = None


def _read_entries(text: bytes, position: int, dictionary: dict[bytes, bytes]) -> int:
    """Gives the position after the dictionary. One match for all of a large one would stall every other thread."""
    while some := _SOME_ENTRIES.match(text, position):
        dictionary.update(_ENTRY.findall(some[0]))
        position = some.end()
    if not text.startswith(b">", position):
        raise DamagedMork("A dictionary has no end.")
    return position + 1


def _unescaped(escape: re.Match[bytes]) -> bytes:
    """A backslash at the end of a line only continues it."""
    character, hexadecimal = escape.groups()
    return bytes([int(hexadecimal, 16)]) if hexadecimal else character or b""
