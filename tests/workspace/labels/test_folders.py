"""Folders after the import: listing them, searching by them, and changing what they mean."""

import time

import pytest

from nbdesk import Labelling, NbdeskError
from nbdesk.workspace.labels import provenance
from tests.workspace.invented import ham, labels, write_mbox


def test_folders_are_listed_with_counts_and_classes(mailbox):
    found = [(f.name, f.messages, f.class_name) for f in mailbox.start(Labelling("each")).workspace.folders()]
    assert found == [
        ("INBOX", 5, "ham"),
        ("Archive", 10, "ham"),
        ("Junk", 20, "spam"),
        ("Trash", 0, None),
        ("Work", 5, "Work"),
    ]


def test_a_query_finds_a_folder_by_its_path_or_its_last_part_and_a_gmail_label(mailbox, tmp_path):
    mailbox.create("Work/Bills")
    mailbox.deliver("Meeting 50", "Work/Bills")
    workspace = mailbox.start().workspace
    workspace.import_mail(write_mbox(tmp_path / "all.mbox", [ham(60, "X-Gmail-Labels: Inbox,Trips\n")]))
    counts = {"folder:work": 5, "folder:Work/Bills": 1, "folder:bills": 1, "folder:trips": 1, "folder:inbox": 6}
    assert {query: len(workspace.find(query)) for query in counts} == counts
    with pytest.raises(NbdeskError, match="no folder Holidays"):
        workspace.find("folder:Holidays")


def test_a_new_mapping_is_one_step_and_spares_the_persons_own_labels(mailbox):
    workspace = mailbox.start().workspace
    mailbox.teach("Meeting 15", "spam")
    mailbox.deliver("Prize 50", flags="S")
    mailbox.row("Prize 50")
    before = labels(workspace)
    assert workspace.remap(mailbox.root, Labelling("each", folders={"INBOX": "post"})) == 9
    changed = {subject: label for subject, label in labels(workspace).items() if label != before[subject]}
    assert changed == {f"Meeting {n}": "post" for n in range(5)} | {f"Meeting {n}": "Work" for n in range(16, 20)}
    workspace.undo()
    assert (labels(workspace), workspace.catalog.sources[0].labelling) == (before, Labelling("junk"))


def test_a_folder_with_no_label_takes_back_those_that_it_gave(mailbox):
    assert mailbox.start().workspace.map_folder("Work", None) == 5
    assert mailbox.label("Meeting 15") is None


def test_a_label_tells_its_origin(mailbox):
    mailbox.start().move("Meeting 0", "Junk")
    id_, today = mailbox.row("Meeting 0").id, time.localtime()
    said = provenance.sentence(mailbox.workspace.state(), id_)
    assert said == f"You moved it to Junk on {today.tm_mday} {time.strftime('%B', today)}."
    assert mailbox.workspace.find("origin:moved").tolist() == [id_]


def test_the_command_line_asks_about_a_new_folder_and_takes_the_answer(cli, mailbox):
    mailbox.start().create("Bills")
    mailbox.deliver("Meeting 50", "Bills")
    assert 'nbdesk folders --means "Bills" CLASS' in cli("update").out
    listed = cli("folders", "--means", "Bills", "money", "--json").lines
    assert [(row["class"], row["messages"]) for row in listed if row["folder"] == "Bills"] == [("money", 1)]
    assert [row["origin"] for row in cli("list", "folder:Bills", "--json").lines] == ["folder"]


def test_a_redone_label_is_whole_though_the_inferred_one_that_it_confirmed_has_been_withdrawn(mailbox):
    mailbox.start().deliver("Meeting 50", "Archive")
    mailbox.teach("Meeting 50", "ham")
    mailbox.workspace.undo()
    mailbox.delete("Meeting 50")
    assert mailbox.label("Meeting 50") is None
    mailbox.workspace.redo()
    assert mailbox.label("Meeting 50") == ("ham", "you")
