"""What a person does in Thunderbird, and what nbdesk learns from it."""

import os

import pytest

from nbdesk import Labelling, Task
from nbdesk.mail.identity import examine
from nbdesk.mail.record import Record
from nbdesk.mail.sources import mbox
from nbdesk.mail.sources.survey import survey
from nbdesk.mail.sources.thunderbird import mailbox_changes
from nbdesk.mail.sources.thunderbird.reader import reader_of
from nbdesk.mail.sources.walk import files
from nbdesk.mail.tables.columns import Columns
from tests.mail.sources.thunderbird.recording import FILES, Recording, touch
from tests.workspace.invented import ham, id_of, labels, write_mbox

INBOXES = {"local": "Inbox", "imap": "INBOX"}

in_both = pytest.mark.parametrize("kind", INBOXES)


@pytest.fixture
def recording(tmp_path, workspace):
    return lambda kind: Recording(kind, tmp_path, workspace)


def given_labels(workspace):
    return {subject: label for subject, label in labels(workspace).items() if label}


def counts(workspace):
    return {folder.name: folder.messages for folder in workspace.folders() if folder.messages}


def is_deleted(workspace, subject):
    return bool(workspace.state().ledger.deleted[id_of(workspace, subject)])


@pytest.mark.parametrize("kind", [*INBOXES, "maildir"])
def test_opening_teaches_nothing_and_the_junk_button_teaches_spam(recording, workspace, kind):
    thunderbird = recording(kind).start_at("start")
    at_first = given_labels(workspace)
    assert "ham" not in at_first.values()
    thunderbird.follow_to("open")
    assert given_labels(workspace) == at_first
    thunderbird.follow_to("junk")
    assert given_labels(workspace) == at_first | {"Junked": "spam"}


@in_both
def test_not_junk_and_a_move_to_junk_teach(recording, workspace, kind):
    recording(kind).start_at("start").follow_to("move")
    assert (labels(workspace)["Junked"], labels(workspace)["Moved to junk"]) == ("ham", "spam")


def test_mail_that_is_rescued_from_junk_is_good(recording, workspace):
    recording("local").start_at("start").follow_to("rescue")
    assert labels(workspace)["Rescued"] == "ham"


def test_the_marks_of_thunderbirds_filter_and_new_arrivals_give_no_label(recording, workspace):
    recording("imap").start_at("start").follow_to("quit")
    assert given_labels(workspace) == {"Junked": "ham", "Moved to junk": "spam", "Flagged": "ham"}
    assert "Arrived" in labels(workspace)


def test_read_mail_that_the_filter_calls_junk_is_not_imported_as_good(recording, workspace):
    recording("imap").start_at("flag")
    assert (labels(workspace)["Opened"], labels(workspace)["Flagged"]) == ("ham", None)


@in_both
def test_deleting_gives_no_label(recording, workspace, kind):
    recording(kind).start_at("start").follow_to("delete")
    assert is_deleted(workspace, "Deleted")
    assert labels(workspace)["Deleted"] is None


@in_both
def test_compaction_is_no_event(recording, workspace, kind):
    thunderbird = recording(kind).start_at("start").follow_to("flag")
    workspace.label(id_of(workspace, "Junked"), "spam")  # against the mark, which must not count a second time
    before = labels(workspace), counts(workspace)
    thunderbird.follow_to("compact")
    assert (labels(workspace), counts(workspace)) == before


@in_both
def test_an_index_from_before_compaction_loses_no_mail_and_no_mark(recording, workspace, kind):
    thunderbird = recording(kind).start_at("start").follow_to("flag")
    before = labels(workspace), counts(workspace), workspace.state().ledger.marks.tolist()
    inbox = thunderbird.root / INBOXES[kind]
    inbox.write_bytes((FILES / kind / "10-compact" / inbox.name).read_bytes())
    workspace.update()
    assert (labels(workspace), counts(workspace), workspace.state().ledger.marks.tolist()) == before


@in_both
def test_a_new_folder_becomes_a_class_where_each_folder_is_one(recording, workspace, kind):
    recording(kind).start_at("start", Labelling("each")).follow_to("quit")
    assert labels(workspace)["Filed"] == "Bills"
    assert counts(workspace)["Bills"] == 1


@in_both
@pytest.mark.parametrize("damage", ["removed", "emptied", "cut short"])
def test_losing_the_index_changes_nothing(recording, workspace, kind, damage):
    thunderbird = recording(kind).start_at("start").follow_to("flag")
    workspace.label(id_of(workspace, "Junked"), "spam")
    before = labels(workspace), counts(workspace)
    index = thunderbird.root / f"{INBOXES[kind]}.msf"
    whole = index.read_bytes()
    if damage == "removed":
        index.unlink()
    else:
        index.write_bytes(whole[:2500] if damage == "cut short" else b"")
    workspace.update()
    assert (labels(workspace), counts(workspace)) == before
    index.write_bytes(whole)
    workspace.update()
    assert (labels(workspace), counts(workspace)) == before


@in_both
def test_mail_that_the_index_has_not_seen_is_read_and_gets_no_label(recording, workspace, kind):
    thunderbird = recording(kind).start_at("start").follow_to("flag")
    inbox, before = thunderbird.root / INBOXES[kind], counts(workspace)
    write_mbox(inbox, [ham(1, "X-Mozilla-Status: 0001\n")], "ab")
    touch(inbox)
    workspace.update()
    assert labels(workspace)["Meeting 1"] is None
    assert counts(workspace) == before | {inbox.name: before[inbox.name] + 1}


@in_both
def test_an_index_from_a_backup_undoes_nothing(recording, workspace, kind):
    thunderbird = recording(kind).start_at("start").follow_to("flag")
    before = labels(workspace), counts(workspace)
    index = thunderbird.root / f"{INBOXES[kind]}.msf"
    index.write_bytes((FILES / kind / "03-junk" / index.name).read_bytes())
    os.utime(index, (1_600_000_000, 1_600_000_000))
    workspace.update()
    assert (labels(workspace), counts(workspace)) == before


def test_a_message_that_the_index_lists_again_is_back(recording, workspace):
    thunderbird = recording("imap").start_at("rescue")
    index = thunderbird.root / "INBOX.msf"
    whole, before = index.read_bytes(), counts(workspace)
    for content, is_gone in [(whole + b"@$${99{@{1:^80 -1 }@$$}99}@", True), (whole, False)]:
        index.write_bytes(content)
        touch(index)
        workspace.update()
        assert is_deleted(workspace, "Opened") == is_gone
    assert counts(workspace) == before


def test_the_index_of_another_mailbox_hides_nothing(recording, workspace):
    thunderbird = recording("local").skip_to("flag")
    write_mbox(thunderbird.root / "Inbox", map(ham, range(30)))
    workspace.import_mail(thunderbird.root / "Inbox")
    assert len(labels(workspace)) == 30


def test_a_change_of_the_index_alone_reads_only_the_last_entry(recording, workspace, monkeypatch):
    thunderbird = recording("imap").start_at("open")
    starts, split = [], mbox.split
    monkeypatch.setattr(mbox, "split", lambda blocks, head, start: starts.append(start) or split(blocks, head, start))
    thunderbird.follow_to("junk")
    assert labels(workspace)["Junked"] == "spam"
    assert starts == [(thunderbird.root / "INBOX").read_bytes().rindex(b"From - ")]


def test_a_survey_and_a_single_reading_see_what_an_import_sees(recording, workspace):
    root = recording("imap").start_at("flag").root
    places = {place.name: place for place in survey([root], Columns(), Task()).places}
    assert {name: place.count for name, place in places.items()} == counts(workspace)
    assert (places["INBOX"].count, places["INBOX"].unread) == (6, 2)
    records = [item for item in reader_of(files(root / "INBOX")[0], Columns()) if isinstance(item, Record)]
    assert [examine(record).is_read for record in records] == [True, True, False, True, False, True]


def test_a_junk_folder_with_no_local_copy_says_what_to_do(recording, workspace):
    root = recording("imap").start_at("start").root
    assert {folder.name: folder.note for folder in workspace.folders() if folder.note} == {
        "Junk": mailbox_changes.NO_LOCAL_COPY
    }
    found = survey([root], Columns(), Task())
    assert [place.name for place in found.places if place.note] == ["Junk"]
    assert found.proposal.class_of_folder("Junk", "spam") == "spam"


def test_a_move_to_a_folder_with_no_local_copy_teaches_and_can_be_exported(recording, workspace, tmp_path):
    thunderbird = recording("elsewhere").start_at("start")
    assert labels(workspace)["Moved elsewhere"] == "ham"
    thunderbird.follow_to("moved-elsewhere")
    assert not (thunderbird.root / "Junk").exists()
    assert labels(workspace)["Moved elsewhere"] == "spam"
    exported = workspace.export(tmp_path / "out")
    assert (exported.counts["spam.mbox"], exported.missing) == (1, [])


def test_a_junk_folder_that_is_then_kept_offline_is_read_and_its_rescues_teach(recording, workspace):
    thunderbird = recording("elsewhere").start_at("start").follow_to("offline")
    assert not any(folder.note for folder in workspace.folders())
    assert labels(workspace)["Rescued"] == "spam"
    thunderbird.follow_to("shown")
    assert labels(workspace)["Rescued"] == "ham"
