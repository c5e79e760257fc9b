import os

import pytest

from nbdesk.errors import Cancelled, DamagedWorkspace
from nbdesk.store import search
from nbdesk.store.database import Database, set_counter
from nbdesk.task import Task
from nbdesk.workspace.browse import indexing
from tests.workspace.invented import spam, write_mbox

PRIZES = list(range(21, 41))


@pytest.fixture(autouse=True)
def _small_transactions(monkeypatch):
    monkeypatch.setattr(search, "MESSAGES_A_TRANSACTION", 3)


def prizes(workspace):
    return workspace.state().store.search.matching("prize", "subject", False).tolist()


def test_each_message_is_found_once_and_in_order_as_mail_trickles_in(trained, tmp_path):
    for number in range(3):
        trained.import_mail(write_mbox(tmp_path / f"{number}.mbox", [spam(50 + number)]))
        trained.index()
        assert prizes(trained) == list(range(21, 42 + number))


def test_cancelled_indexing_stops_early_and_goes_on_later(trained):
    task = Task()
    task.cancel()
    with pytest.raises(Cancelled):
        trained.index(task)
    assert prizes(trained) == []
    trained.index()
    assert prizes(trained) == PRIZES


def test_an_index_of_another_version_is_built_again(trained):
    trained.index()
    index = Database(trained.folder / "cache" / search.SHARD_FILES[0], pytest.fail)
    with index.writing() as db:
        db.execute("INSERT INTO search (rowid, subject) VALUES (21, 'prize')")
        set_counter(db, "version", search.VERSION - 1)
    index.close()
    trained.index()
    assert prizes(trained) == PRIZES


def test_much_mail_is_indexed_by_worker_processes(trained, monkeypatch):
    monkeypatch.setattr(indexing, "MANY_MESSAGES", 10)
    monkeypatch.setattr(search.SearchIndex, "catch_up", lambda *_: None)
    trained.index()
    assert prizes(trained) == PRIZES


def test_what_a_dying_worker_leaves_is_indexed_here(trained, monkeypatch):
    monkeypatch.setattr(indexing, "MANY_MESSAGES", 10)
    monkeypatch.setattr(search, "_grow_shard_at", lambda *_: os._exit(1))
    trained.index()
    assert prizes(trained) == PRIZES


def test_damage_that_a_worker_meets_is_reported(trained, monkeypatch):
    monkeypatch.setattr(indexing, "MANY_MESSAGES", 10)
    with trained.state().store.database.writing() as db:
        db.execute("DELETE FROM bodies WHERE id = 7")
    with pytest.raises(DamagedWorkspace):
        trained.index()
