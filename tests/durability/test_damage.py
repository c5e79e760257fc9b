"""Damaged files, and the way back from them."""

import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from nbdesk import NbdeskError, Workspace
from nbdesk.errors import DamagedWorkspace
from nbdesk.store.backup_files import latest_checkpoint
from nbdesk.store.database import FILE_NAME, FORMAT
from nbdesk.workspace.models import trainer
from tests.workspace.invented import files_in, labels

DAMAGES = {
    "emptied": lambda data: b"",
    "cut": lambda data: data[: len(data) // 2],
    "overwritten": lambda data: random.Random(1).randbytes(len(data)),
    "overwritten within": lambda data: data[:100] + random.Random(1).randbytes(len(data))[100:],
}


def answers(folder):
    with Workspace(folder) as workspace:
        return list(workspace.messages("casino")), workspace.explain(1, model="bernoulli").prediction


@pytest.mark.parametrize("damage", DAMAGES.values(), ids=DAMAGES)
def test_damaged_caches_and_search_index_are_rebuilt(trained, damage, monkeypatch):
    monkeypatch.setattr(trainer, "MOST_LABELS_BEHIND", 0)
    before, cached = answers(trained.folder), files_in(trained.folder / "cache")
    assert {path.name for path in cached} >= {"search.sqlite", "counts", "guesses", "tuned"}
    for path, data in cached.items():
        path.write_bytes(damage(data))
    assert answers(trained.folder) == before


@pytest.mark.parametrize("damage", DAMAGES.values(), ids=DAMAGES)
def test_a_damaged_database_is_left_alone_and_restored_from_its_backup(cli, trained, mail, tmp_path, damage):
    trained.label([1, 2], "work")
    trained.label(3, None)
    trained.rename_class("spam", "rubbish")
    trained.set_rule("domain", "example.org", "work")
    trained.configure(alpha=0.5)
    trained.follow(mail, False)
    before, catalog = labels(trained), trained.catalog
    trained.close()
    (database := trained.folder / FILE_NAME).write_bytes(damage(database.read_bytes()))
    damaged = files_in(trained.folder)

    for arguments in (["list"], ["label", "ham", 1], ["import", mail], ["undo"], ["restore", trained.folder]):
        assert "is damaged, and has been left as it is" in cli(*arguments).err
    assert cli("restore", trained.folder, "--workspace", tmp_path / "new").out == "Restored 39 labels.\n"
    assert files_in(trained.folder) == damaged
    with Workspace(tmp_path / "new") as restored:
        assert (labels(restored), restored.catalog) == (before, catalog)


def test_damage_anywhere_is_reported_or_harmless_to_labels(trained, tmp_path):
    before = trained.state().labels.tolist()
    trained.close()
    whole, noticed = (trained.folder / FILE_NAME).read_bytes(), 0
    for place in random.Random(2).sample([at for at in range(0, len(whole), 64) if any(whole[at : at + 64])], 150):
        (folder := tmp_path / str(place)).mkdir()
        (folder / FILE_NAME).write_bytes(whole[:place] + random.Random(place).randbytes(64) + whole[place + 64 :])
        try:
            with Workspace(folder) as workspace:
                assert workspace.state().labels.tolist() == before, place
                list(workspace.snapshot().rows(workspace.state().ids))
                workspace.recount()
        except DamagedWorkspace:
            noticed += 1
        shutil.rmtree(folder)
    assert noticed > 50


def test_labels_of_a_source_that_cannot_be_read_wait_for_it(trained, mail, tmp_path):
    before = labels(trained)
    mail.rename(tmp_path / "moved")
    mail.mkdir()
    with Workspace(tmp_path / "new") as restored:
        assert restored.restore(trained.folder).waiting == 40
        restored.import_mail(tmp_path / "moved")
        assert restored.restore(trained.folder).waiting == 0
        assert labels(restored) == before


def test_a_backup_holds_no_mail(trained):
    (backup,) = files_in(trained.folder / "backups").values()
    assert [word for word in (b"ham", b"meeting", b"casino", b"example.com") if word in backup.lower()] == [b"ham"]


def test_an_older_backup_serves_where_the_newest_is_damaged(trained, tmp_path):
    (newest,) = files_in(trained.folder / "backups")
    shutil.copy(newest, newest.with_name("2020-01-01.labels"))
    newest.write_bytes(newest.read_bytes()[:-20])
    with Workspace(tmp_path / "new") as restored:
        assert restored.restore(trained.folder).labels == 40


@pytest.mark.parametrize(
    ("statement", "refusal"),
    [(f"PRAGMA user_version = {FORMAT + 1}", "newer nbdesk"), ("PRAGMA application_id = 7", "damaged")],
)
def test_a_newer_or_foreign_database_is_refused_untouched(trained, statement, refusal):
    trained.close()
    with closing(sqlite3.connect(trained.folder / FILE_NAME)) as db:
        db.execute(statement)
    before = files_in(trained.folder)
    with pytest.raises(NbdeskError, match=refusal):
        Workspace(trained.folder)
    assert files_in(trained.folder) == before


@pytest.mark.parametrize("statement", ["SELECT from", "SELECT no_such_function()", "SELECT zeroblob(2e9)"])
def test_a_statement_that_sqlite_cannot_run_is_not_called_damage(trained, statement):
    with pytest.raises(NbdeskError, match="SQLite") as refusal, trained.state().store.database.reading() as db:
        db.execute(statement)
    assert "damaged" not in str(refusal.value)


def test_the_labels_of_a_removed_source_can_be_restored_after_further_changes(cli, trained):
    trained.label(range(1, 11), "work")
    before = labels(trained)
    backup = cli("sources", "--remove", "mail").out.split('"')[1]
    trained.add_class("holidays")
    assert cli("restore", backup).out == "Restored 40 labels.\n"
    assert labels(trained) == before


def test_a_source_is_not_removed_where_no_backup_can_be_kept(trained):
    shutil.rmtree(trained.folder / "backups")
    (trained.folder / "backups").touch()
    with pytest.raises(NbdeskError, match="Cannot write"):
        trained.remove_source("mail")
    assert len(labels(trained)) == 40


def test_the_labels_of_an_undone_import_can_be_restored(trained):
    before = labels(trained)
    trained.undo()
    trained.add_class("holidays")
    trained.restore(latest_checkpoint(trained.folder))
    assert labels(trained) == before
