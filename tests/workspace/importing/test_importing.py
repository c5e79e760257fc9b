import os
import sys
from collections import Counter

import pytest

from nbdesk import Columns, Labelling, NbdeskError, Task, Workspace
from nbdesk.mail.sources import file_changes
from nbdesk.store.store import Store
from nbdesk.workspace.parsing import parallel
from tests.workspace.invented import (
    WORKED_EXAMPLE,
    files_in,
    ham,
    labels,
    message,
    read_table,
    write_mbox,
    write_table,
)

FOLDERS = Labelling("folders")
NUMBERS = [("a", 1.5, 2), ("a", 1.25, 3), ("b", 5.5, 9), ("b", 6.5, 8)]


def truth(workspace):
    state = workspace.state()
    return labels(workspace), state.catalog, state.to_undo


def test_a_second_import_adds_nothing_and_keeps_the_users_labels(trained, mail):
    trained.label(1, "spam")
    trained.label(2, None)
    before = truth(trained)
    receipt = trained.import_mail(mail, FOLDERS)
    assert (receipt.read, receipt.duplicates, receipt.relabelled) == (0, 40, 0)
    assert truth(trained) == before


def test_a_copy_from_elsewhere_yields_to_the_users_label(trained, tmp_path):
    trained.label(1, "ham")
    trained.import_mail(write_mbox(tmp_path / "copy.mbox", [ham(0), ham(1)]), Labelling("one", "work"))
    assert [labels(trained)[subject] for subject in ("Meeting 0", "Meeting 1")] == ["ham", "work"]


def test_rewritten_headers_and_line_ends_make_no_new_message(trained, tmp_path):
    copies = [ham(0, "Status: RO\nX-Mozilla-Status: 0001\n"), ham(1).replace(b"\n", b"\r\n")]
    assert trained.import_mail(write_mbox(tmp_path / "copy.mbox", copies)).duplicates == 2


def test_a_message_that_a_mailbox_holds_twice_counts_once(workspace, tmp_path):
    receipt = workspace.import_mail(write_mbox(tmp_path / "a.mbox", [ham(0), ham(1), ham(0)]))
    assert (receipt.found, receipt.read, receipt.duplicates) == (3, 2, 1)


def test_equal_rows_stay_separate(workspace, tmp_path):
    table = write_table(tmp_path / "t.csv", [*WORKED_EXAMPLE, ("spam", "call me now"), ("ham", "call me now")] * 2)
    assert workspace.import_mail(table).read == 12
    assert workspace.import_mail(table).read == 0
    assert Counter(row.label for row in workspace.messages()) == {"spam": 6, "ham": 6}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["spam ", "Spam", "SPAM", "Spam", "ham", "", "unsure", "\x07"], {"Spam": 4, "ham": 1, None: 3}),
        (["1", "1.0", "0", "0.0", "1"], {"1": 3, "0": 2}),
    ],
)
def test_spellings_of_a_label_are_one_class(workspace, tmp_path, cells, expected):
    table = write_table(tmp_path / "t.csv", [(cell, f"some words in row {n}") for n, cell in enumerate(cells)])
    workspace.import_mail(table)
    assert Counter(labels(workspace).values()) == expected


def test_gmail_labels_stay_whole_and_system_labels_are_no_class(workspace, tmp_path):
    tags = ["Inbox,Opened,Work/Invoices", "Spam,Unread", "Inbox,Opened"]
    takeout = write_mbox(tmp_path / "all.mbox", [ham(n, f"X-Gmail-Labels: {tag}\n") for n, tag in enumerate(tags)])
    workspace.import_mail(takeout, Labelling("gmail"))
    assert [(row.label, ",".join(row.tags)) for row in workspace.messages()] == list(
        zip(["Work/Invoices", "Spam", None], tags, strict=True)
    )
    assert workspace.catalog.class_named("spam").is_spam


def test_an_import_is_undone_and_redone_in_one_step(trained, tmp_path):
    before = truth(trained)
    trained.import_mail(write_mbox(tmp_path / "work.mbox", [ham(0), ham(50)]), FOLDERS)
    after = truth(trained)
    assert trained.undo() == "Import work.mbox"
    assert truth(trained) == before
    assert next(trained.messages()).folder == "ham"
    trained.redo()
    assert truth(trained) == after
    assert next(trained.messages()).folder == "work"


def test_an_undone_import_can_be_made_again(trained, mail):
    before = labels(trained)
    trained.undo()
    assert trained.import_mail(mail, FOLDERS).read == 40
    assert labels(trained) == before


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "not there"), (b"", "empty"), (bytes(range(256)) * 9, "neither mail nor a table")]
)
def test_a_bad_file_is_named_and_the_good_one_beside_it_is_not_read(trained, tmp_path, content, cause):
    before, bad = truth(trained), tmp_path / "bad.mbox"
    if content is not None:
        bad.write_bytes(content)
    with pytest.raises(NbdeskError, match=f"bad.mbox.*{cause}"):
        trained.import_mail([write_mbox(tmp_path / "good.mbox", [ham(50)]), bad])
    assert truth(trained) == before


@pytest.mark.parametrize("name", ["unsure", " Unsure ", "", " ", "\x1b"])
def test_a_label_that_cannot_name_a_class_changes_nothing(trained, tmp_path, name):
    before = truth(trained)
    with pytest.raises(NbdeskError, match="class"):
        trained.import_mail(write_mbox(tmp_path / "a.mbox", [ham(50)]), Labelling("one", name))
    with pytest.raises(NbdeskError, match="class"):
        trained.label(1, name)
    assert truth(trained) == before


def test_text_and_numbers_do_not_mix(workspace, mail, tmp_path):
    numbers = write_table(tmp_path / "n.csv", NUMBERS, ("label", "width", "height"))
    with pytest.raises(NbdeskError, match=r"n\.csv holds numbers"):
        workspace.import_mail([mail, numbers])
    assert truth(workspace) == ({}, type(workspace.catalog)(), None)
    workspace.import_mail(numbers)
    for refused in (workspace.import_mail, lambda path: list(workspace.classify(path))):
        with pytest.raises(NbdeskError, match="mail holds text"):
            refused(mail)


def test_a_column_with_too_many_values_for_labels_changes_nothing(trained, tmp_path):
    before = truth(trained)
    rows = [(f"n{max(n, 1000)}", f"some words in row {n}") for n in range(2100)]
    with pytest.raises(NbdeskError, match="classes"):
        trained.import_mail(write_table(tmp_path / "t.csv", rows, ("key", "text")), columns=Columns(label="key"))
    assert truth(trained) == before
    assert trained.redo() is None


def test_a_second_import_keeps_the_chosen_columns(workspace, tmp_path):
    rows = [("ab"[n % 2], "xy"[n // 2 % 2], f"some words in row {n}") for n in range(12)]
    table = write_table(tmp_path / "t.csv", rows, ("first", "second", "text"))
    with pytest.raises(NbdeskError, match="first"):
        workspace.import_mail(table)
    workspace.import_mail(table, columns=Columns(label="second"))
    assert workspace.import_mail(table).duplicates == 12


def test_one_broken_message_stops_no_import(workspace, tmp_path):
    deep = "".join(f"Content-Type: multipart/mixed; boundary=b{n}\n\n--b{n}\n" for n in range(500))
    receipt = workspace.import_mail(write_mbox(tmp_path / "a.mbox", [ham(0), f"Subject: x\n{deep}".encode(), ham(1)]))
    assert (receipt.found, receipt.read) == (3, 2)
    assert "1 skipped" in receipt.details()[0]


@pytest.fixture
def at_the_tenth_message(monkeypatch):
    """Gives a task that calls a function in the middle of an import of small batches."""
    monkeypatch.setattr(parallel, "MOST_ROWS", 4)
    monkeypatch.setattr(file_changes, "RECORDS_BETWEEN_REPORTS", 1)

    class Interfering(Task):
        def __init__(self, action):
            super().__init__()
            self.action, self.reports = action, 0

        def report(self, *_):
            self.reports += 1
            if self.reports == 11:
                self.action(self)
            self.check()

    return Interfering


def test_a_cancelled_import_goes_on_where_it_stopped(workspace, mail, at_the_tenth_message):
    first = workspace.import_mail(mail, FOLDERS, task=at_the_tenth_message(Task.cancel))
    assert first.cancelled
    assert 0 < first.read < 10
    assert workspace.import_mail(mail).read == 40 - first.read
    assert Counter(labels(workspace).values()) == {"ham": 20, "spam": 20}


def test_an_interrupted_table_keeps_its_header(workspace, tmp_path, at_the_tenth_message):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        workspace.import_mail(write_table(tmp_path / "t.csv", WORKED_EXAMPLE * 5), task=at_the_tenth_message(interrupt))
    workspace.export(tmp_path / "out.csv", "csv")
    assert read_table(tmp_path / "out.csv")[0]["text"] == WORKED_EXAMPLE[0][1]


@pytest.mark.parametrize("interfere", [Workspace.undo, lambda workspace: workspace.remove_source("mail")])
def test_an_import_stops_when_its_source_is_taken_away(workspace, mail, at_the_tenth_message, interfere):
    assert workspace.import_mail(mail, FOLDERS, task=at_the_tenth_message(lambda _: interfere(workspace))).cancelled
    assert labels(workspace) == {}


def test_a_label_given_during_an_import_stays(workspace, mail, at_the_tenth_message):
    workspace.import_mail(mail, FOLDERS, task=at_the_tenth_message(lambda _: workspace.label(1, "work")))
    assert Counter(labels(workspace).values()) == {"work": 1, "ham": 19, "spam": 20}


def test_a_source_that_changes_during_the_import_is_reported(workspace, mail, at_the_tenth_message):
    def compact(_):
        write_mbox(mail / "ham.mbox", map(ham, range(5, 30)))

    receipt = workspace.import_mail(mail, FOLDERS, task=at_the_tenth_message(compact))
    assert "ham.mbox changed while being read" in receipt.details()[-1]
    workspace.update()
    assert labels(workspace).keys() >= {f"Meeting {n}" for n in range(30)}


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_a_link_gives_its_own_name_and_is_the_same_source_as_its_target(workspace, mail, tmp_path):
    (tmp_path / "work.mbox").symlink_to(mail / "ham.mbox")
    workspace.import_mail(tmp_path / "work.mbox", FOLDERS)
    workspace.import_mail(mail / "ham.mbox")
    assert set(labels(workspace).values()) == {"work"}
    assert workspace.remove_source(mail / "ham.mbox") == 20


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_file_whose_name_is_no_unicode_is_read(workspace, tmp_path):
    table = write_table(tmp_path / os.fsdecode(b"caf\xe9.csv"), WORKED_EXAMPLE)
    assert [workspace.import_mail(table).read for _ in range(2)] == [4, 0]
    workspace.export(tmp_path / "out.csv", "csv")
    assert [row["text"] for row in read_table(tmp_path / "out.csv")] == [text for _, text in WORKED_EXAMPLE]


def test_removing_a_source_leaves_no_byte_of_it(trained, tmp_path):
    secrets = [message(f"Zanzibar {n}", f"quokka{n} " * 4 * n, "xylo@marimba.example") for n in range(300)]
    secret = write_mbox(tmp_path / "other.mbox", [*secrets, ham(0)])
    original = secret.read_bytes()
    trained.import_mail(secret, Labelling("one", "ham"))
    trained.import_mail(write_mbox(tmp_path / "later.mbox", [ham(50)]))
    trained.vocabulary()
    assert len(trained.find("zanzibar")) == 300

    assert trained.remove_source(secret) == 300
    stored = b"".join(files_in(trained.folder).values()).lower()
    assert [word for word in (b"zanzibar", b"quokka", b"marimba", b"jackpot") if word in stored] == [b"jackpot"]
    assert secret.read_bytes() == original
    assert len(trained.find("meeting")) == 21
    assert not len(trained.vocabulary().find("quokka"))
    while trained.undo():
        pass
    while trained.redo():
        pass
    assert len(labels(trained)) == 41


def test_a_purge_that_was_cut_short_is_finished_at_the_next_start(trained, monkeypatch):
    trained.index()
    with monkeypatch.context() as patch:
        patch.setattr(Store, "drop_traces", lambda _: None)
        trained.remove_source("mail")
    trained.close()
    assert b"jackpot" in b"".join(files_in(trained.folder).values())
    with Workspace(trained.folder):
        assert b"jackpot" not in b"".join(files_in(trained.folder).values())


def test_a_long_table_of_short_rows_is_stored_whole_and_in_order(workspace, tmp_path):
    texts = [f"note number {number % 9000}" for number in range(10_000)]
    path = tmp_path / "notes.csv"
    path.write_text("label,text\n" + "".join(f"{'ab'[len(text) % 2]},{text}\n" for text in texts))
    assert workspace.import_mail(path).read == len(texts)
    assert [(row.label, row.message.text) for row in workspace.messages()] == [
        ("ab"[len(text) % 2], text) for text in texts
    ]
    assert workspace.import_mail(path).duplicates == len(texts)
