import csv
import sqlite3
from contextlib import closing

import pytest

from nbdesk import Labelling
from nbdesk.errors import DamagedWorkspace
from nbdesk.mail.tables import table
from nbdesk.store.database import FILE_NAME

WORDS = [f"word{n}x" for n in range(600)]
HEADER = ["id", *WORDS, "label"]
ROWS = [
    [f"Mail {n}", *(str(n + k) if (n + k) % 41 == 0 else "0" for k in range(len(WORDS))), "ab"[n % 2]]
    for n in range(200)
]
ROWS[150][3:7] = ["", "0.0", " 7", "1e2"]


@pytest.fixture(autouse=True)
def short_sample(monkeypatch):
    monkeypatch.setattr(table, "SAMPLE_ROWS", 50)


def write(path, header=HEADER, rows=ROWS, **dialect):
    with path.open("w", newline="") as file:
        csv.writer(file, **dialect).writerows([header, *rows])
    return path


@pytest.fixture
def counts(tmp_path, workspace):
    workspace.import_mail(write(tmp_path / "counts.csv"), Labelling("folders"))
    return workspace


def stored_bytes(workspace):
    with closing(sqlite3.connect(workspace.folder / FILE_NAME)) as db:
        return db.serialize()


def test_every_number_of_a_wide_table_is_kept(counts):
    expected = [{word: float(cell) for word, cell in zip(WORDS, row[1:], strict=False) if cell} for row in ROWS]
    assert [row.message.numbers for row in counts.messages()] == expected


def test_a_wide_table_is_exported_with_its_cells_as_they_were_written(counts, tmp_path):
    counts.export(tmp_path / "out.csv", "csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row[: len(HEADER)] for row in csv.reader(file)] == [HEADER, *ROWS]


def test_the_same_rows_in_quotes_are_duplicates(counts, tmp_path):
    assert counts.import_mail(write(tmp_path / "quoted.csv", quoting=csv.QUOTE_ALL)).duplicates == len(ROWS)


def test_column_names_are_not_stored_with_each_row(counts):
    assert stored_bytes(counts).count(b"word599x") < 10


def test_only_the_column_lists_of_purged_tables_are_forgotten(counts, tmp_path):
    other = write(tmp_path / "other.csv", [name.replace("word", "secret") for name in HEADER])
    counts.import_mail(other)
    counts.undo()
    counts.label([1], "b")
    with closing(sqlite3.connect(counts.folder / FILE_NAME)) as db:
        assert [b"secret" in names for (names,) in db.execute("SELECT names FROM column_lists")] == [False]
    assert list(next(counts.messages()).message.numbers) == WORDS


def test_altered_column_names_are_reported_as_damage(counts):
    with closing(sqlite3.connect(counts.folder / FILE_NAME)) as db, db:
        db.execute("UPDATE column_lists SET names = replace(names, 'word5x', 'ward5x')")
    with pytest.raises(DamagedWorkspace):
        list(counts.messages())
