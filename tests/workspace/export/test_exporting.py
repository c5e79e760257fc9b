"""Mailboxes, tables and model files."""

import csv
import mailbox
import os
from contextlib import closing

import pytest

from nbdesk import Labelling, NbdeskError, SavedModel, Task
from nbdesk.errors import AlreadyExists, Cancelled
from nbdesk.mail.sources.file_reader import FileReader
from nbdesk.mail.sources.walk import files
from nbdesk.store import array_file
from nbdesk.text.keys import HASH_BITS, hashes
from tests.workspace.invented import (
    WORKED_EXAMPLE,
    files_in,
    ham,
    message,
    read_table,
    spam,
    write_mbox,
    write_table,
)

AWKWARD = [
    message("Quoting", "From here on\n>From there\n\nFrom me Thu Jan  1 00:00:00 1970\n\n"),
    message("Windows", "one\ntwo").replace(b"\n", b"\r\n"),
    message("Bytes", "caf", headers="Status: RO\n") + b"\xe9\xff\x00\n",
]


@pytest.mark.parametrize("form", ["mbox", "maildir"])
def test_every_original_comes_back_byte_for_byte(trained, mail, tmp_path, form):
    unknown = b"X-Odd: 1\nX-Odder: 2\n\nzzz\n"
    trained.import_mail(write_mbox(tmp_path / "more.mbox", [*AWKWARD, spam(50), unknown]))
    trained.label([41, 42, 43], "odd")
    sources = files_in(mail)
    exported = trained.export(tmp_path / "out", form)
    hams, spams = list(map(ham, range(20))), list(map(spam, [*range(20), 50]))
    for name, originals in {"ham": hams, "spam": spams, "odd": AWKWARD, "unsure": [unknown]}.items():
        path = tmp_path / "out" / (name + ".mbox" * (form == "mbox"))
        assert sorted(record.content for file in files(path) for record in FileReader(file)) == sorted(originals)
        with closing((mailbox.mbox if form == "mbox" else mailbox.Maildir)(path, create=False)) as box:
            assert len(box) == exported.counts[path.name] == len(originals)
    assert len(list((tmp_path / "out").glob("[!.]*"))) == 4
    assert files_in(mail) == sources


def test_an_original_is_found_after_a_move_and_named_when_it_has_gone(trained, mail, tmp_path):
    write_mbox(mail / "ham.mbox", map(ham, range(2, 20)))
    write_mbox(mail / "moved.mbox", [ham(0)])
    exported = trained.export(tmp_path / "out", ids=[1, 2, 3])
    assert (exported.counts, exported.missing) == ({"ham.mbox": 2}, [2])
    assert "1 missing" in exported.summary()


@pytest.mark.parametrize("form", ["mbox", "maildir", "csv"])
def test_nothing_is_overwritten_without_asking(trained, tmp_path, form):
    trained.export(out := tmp_path / "place" / "out", "mbox", [1])
    out = out / "table.csv" if form == "csv" else out
    trained.export(out, form, [1], overwrite=True)
    before = files_in(tmp_path / "place")
    with pytest.raises(AlreadyExists):
        trained.export(out, form)
    assert files_in(tmp_path / "place") == before
    assert sum(trained.export(out, form, overwrite=True).counts.values()) == 40


def test_not_even_force_writes_to_a_source_or_the_workspace(trained, mail):
    before = files_in(mail)
    for out, form in ((mail, "mbox"), (mail / "ham.mbox", "csv"), (trained.folder / "workspace.sqlite", "csv")):
        with pytest.raises(NbdeskError, match="which nbdesk reads"):
            trained.export(out, form, overwrite=True)
    assert files_in(mail) == before


@pytest.mark.skipif(os.name == "nt", reason="no named pipes")
def test_not_even_force_replaces_what_is_no_file(trained, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(NbdeskError, match="neither a file nor a folder"):
        trained.export(tmp_path / "pipe", "csv", overwrite=True)


@pytest.mark.parametrize("form", ["mbox", "maildir"])
def test_any_class_name_gives_a_safe_file_of_its_own(trained, tmp_path, form):
    names = ["../up", "/abs", "..", "a/b", "a\\b", "A_B", "CON", "x" * 400, "日" * 200, "two\nlines\x1b[31m", "unsure."]
    for id_, name in enumerate(names, 1):
        trained.label(id_, name)
    exported = trained.export(out := tmp_path / "deep" / "out", form, range(1, len(names) + 1))
    assert list(exported.counts.values()) == [1] * len(names)
    assert list(out.parent.iterdir()) == [out]
    assert len({path.name.casefold() for path in out.glob("[!.]*") if path.name.isprintable()}) == len(names)


def test_a_cancelled_export_leaves_nothing(trained, tmp_path):
    trained.rescore()
    task = Task(lambda _: None)
    task.cancel()
    with pytest.raises(Cancelled):
        trained.export(tmp_path / "out", task=task)
    assert files_in(tmp_path / "out") == {}


def test_a_table_keeps_its_rows_in_order_and_formulas_stay_text(workspace, tmp_path):
    formulas = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", " =A1"]
    rows = [*WORKED_EXAMPLE, *WORKED_EXAMPLE, ("", 'cash "prize",\nfree'), *(("", cell) for cell in formulas)]
    numbered = [(f"-{n}.5", *row) for n, row in enumerate(rows)]
    workspace.import_mail(write_table(tmp_path / "t.csv", numbered, ("id", "label", "text")))
    workspace.label(1, "=evil")
    workspace.export(tmp_path / "out.csv", "csv")
    found = read_table(tmp_path / "out.csv")
    assert list(found[0]) == ["id", "label", "text", "nbdesk_label", "verdict", "probability", "top_words"]
    assert [(row["id"], row["label"], row["text"]) for row in found] == [
        (id_, label, "'" * (text in formulas) + text) for id_, label, text in numbered
    ]
    assert [row["nbdesk_label"] for row in found[:3]] == ["'=evil", "spam", "ham"]
    assert "meeting" in found[2]["top_words"]


def test_columns_of_one_name_are_both_kept(workspace, tmp_path):
    rows = [(*row, "first", "second") for row in WORKED_EXAMPLE]
    workspace.import_mail(write_table(tmp_path / "t.csv", rows, ("label", "text", "note", "note")))
    workspace.export(tmp_path / "out.csv", "csv")
    assert list(read_table(tmp_path / "out.csv")[0].values())[2:4] == ["first", "second"]


def test_mail_and_rows_export_in_each_others_form(trained, tmp_path):
    trained.import_mail(write_table(tmp_path / "t.csv", WORKED_EXAMPLE))
    assert trained.export(tmp_path / "out").counts == {"ham.mbox": 22, "spam.mbox": 22}
    trained.export(tmp_path / "out.csv", "csv")
    assert [row["text"] or row["subject"] for row in read_table(tmp_path / "out.csv")][3:5] == [
        WORKED_EXAMPLE[3][1],
        "Meeting 0",
    ]


@pytest.mark.parametrize("model", ["tuned", "multinomial", "bernoulli", "complement"])
def test_a_saved_model_sorts_alike_and_knows_no_rare_token(trained, tmp_path, model):
    rare = [message("Prize", f"quokka {n} cash") for n in range(2)]
    trained.import_mail(write_mbox(tmp_path / "rare.mbox", rare), Labelling("one", "spam"))
    trained.set_rule("sender", "boss@example.org", "ham")
    trained.save_model(path := tmp_path / "model", model)
    probes = [ham(50), spam(50), message("Prize", "cash", "boss@example.org")]
    found = SavedModel(path).classify(write_mbox(tmp_path / "new.mbox", probes))
    assert [(one.predicted, one.decided_by and one.verdict) for one in found] == [
        ("ham", None),
        ("spam", None),
        ("spam", "ham"),
    ]
    arrays = array_file.unpack(path.read_bytes()).values()
    keys = {key for array in arrays if array.dtype == "u8" for key in (array.ravel() & HASH_BITS).tolist()}
    assert [key in keys for key in hashes(["casino", "quokka"]).tolist()] == [True, False]
    assert str(tmp_path.name).encode() not in path.read_bytes()


def test_a_damaged_model_file_is_refused(trained, tmp_path):
    trained.save_model(path := tmp_path / "model")
    whole = path.read_bytes()
    for damaged in (b"", whole[:-9], whole[:500] + bytes([whole[500] ^ 1]) + whole[501:], array_file.pack({})):
        path.write_bytes(damaged)
        with pytest.raises(NbdeskError, match="damaged"):
            SavedModel(path)


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_formula_starts_wherever_a_spreadsheet_splits(trained, tmp_path, separator):
    cells = ["x;=1+1", "x\t+1+1", "x\n@SUM(A1)", "x\r-1+1", 'x;"=1+1"', "x; ;\t =1", "=1;=2"]
    trained.import_mail(write_table(tmp_path / "t.csv", [("ham", cell) for cell in cells]))
    trained.export(tmp_path / "out.csv", "csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        found = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert not [cell for cell in found if cell.lstrip(' "').startswith(("=", "+", "-", "@"))]
    assert read_table(tmp_path / "out.csv")[0]["text"] == "x;'=1+1"
