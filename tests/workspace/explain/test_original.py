"""Fetching a message's source from where it lies."""

import gzip

from nbdesk.mail.sources import mbox
from nbdesk.task import Task
from nbdesk.workspace.explain.original import source_text
from tests.workspace.invented import deliver, ham, id_of, write_mbox, write_table
from tests.workspace.sorting.test_accounts import connect


def source_of(workspace, number):
    text = source_text(workspace.snapshot().state, id_of(workspace, f"Meeting {number}"), Task())
    return text and text.strip().encode()


def test_an_mbox_is_read_only_from_the_messages_place(workspace, tmp_path, monkeypatch):
    path = write_mbox(tmp_path / "box.mbox", map(ham, range(10, 20)))
    workspace.import_mail(path)
    starts, split = [], mbox.split
    monkeypatch.setattr(mbox, "split", lambda blocks, head, start: starts.append(start) or split(blocks, head, start))
    assert source_of(workspace, 19) == ham(19).strip()
    assert starts == [path.read_bytes().rindex(b"\nFrom ") + 1]


def test_it_is_found_in_a_maildir_and_in_an_archive(workspace, tmp_path):
    deliver(tmp_path / "mail" / "Inbox", "cur/1.host:2,S", ham(10))
    packed = gzip.compress(write_mbox(tmp_path / "box", [ham(11), ham(12)]).read_bytes())
    (tmp_path / "mail" / "old.mbox.gz").write_bytes(packed)
    workspace.import_mail(tmp_path / "mail")
    assert [source_of(workspace, number) for number in (10, 12)] == [ham(10).strip(), ham(12).strip()]


def test_it_is_fetched_from_an_account_and_a_connection_that_drops_gives_none(workspace, start):
    scene = start()
    scene.server.deliver(ham(10), "Archive", "S")
    connect(workspace, scene)
    assert source_of(workspace, 10) == ham(10).strip()
    scene.proxy.drop_before("UID FETCH")
    assert source_of(workspace, 10) is None


def test_another_message_in_its_place_is_not_shown_as_its_source(workspace, tmp_path):
    workspace.import_mail(write_mbox(tmp_path / "box.mbox", [ham(10)]))
    write_mbox(tmp_path / "box.mbox", [ham(11)])
    assert source_of(workspace, 10) is None


def test_a_row_of_a_table_has_none(workspace, tmp_path):
    workspace.import_mail(write_table(tmp_path / "t.csv", [("ham", "see you at lunch"), ("spam", "win a prize now")]))
    assert source_text(workspace.snapshot().state, 1, Task()) is None
