"""The table in docs/labels.md, row by row, on a Maildir."""

import shutil

import pytest

from nbdesk import Labelling
from tests.workspace.invented import labels

KINDS = [Labelling("junk"), Labelling("each"), Labelling("folders")]
STAMP = "X-Nbdesk-Verdict: spam\n"


def test_the_first_import_gives_each_folders_class_but_not_to_unread_mail_in_an_inbox(mailbox):
    mailbox.create("All Mail")
    for subject, folder in (("Meeting 50", "INBOX"), ("Meeting 51", "All Mail"), ("Meeting 52", "Archive")):
        mailbox.deliver(subject, folder)
    mailbox.deliver("Meeting 53", "Trash", "S")
    mailbox.start()
    found = labels(mailbox.workspace)
    assert [found[f"Meeting {n}"] for n in (0, 5, 15, 50, 51, 52, 53)] == ["ham", "ham", "ham", None, None, "ham", None]
    assert mailbox.label("Prize 0") == ("spam", "folder")


@pytest.mark.parametrize("labelling", [*KINDS, Labelling("one", "ham")])
@pytest.mark.parametrize("folder", ["INBOX", "All Mail"])
def test_mail_that_arrives_in_an_inbox_gets_no_label_read_or_not(mailbox, labelling, folder):
    mailbox.create("All Mail")
    mailbox.start(labelling)
    mailbox.deliver("Prize 50", folder)
    mailbox.deliver("Prize 51", folder, "S")
    assert mailbox.label("Prize 50") is mailbox.label("Prize 51") is None
    mailbox.flag("Prize 50", "S")
    assert mailbox.label("Prize 50") is None


def test_importing_again_does_not_label_what_has_come_to_the_inbox(mailbox):
    mailbox.start().deliver("Prize 50", flags="S")
    mailbox.workspace.import_mail(mailbox.root, Labelling("junk"))
    assert mailbox.label("Prize 50") is None


def test_mail_that_arrives_in_another_folder_gets_an_inferred_label(mailbox):
    mailbox.start(Labelling("each"))
    mailbox.deliver("Prize 50", "Junk")
    mailbox.deliver("Meeting 50", "Work")
    assert [mailbox.label("Prize 50"), mailbox.label("Meeting 50")] == [("spam", "arrived"), ("Work", "arrived")]
    assert len(mailbox.workspace.find("origin:inferred")) == 2


@pytest.mark.parametrize("labelling", KINDS)
def test_mail_that_nbdesk_stamped_takes_no_label_from_its_folder(mailbox, labelling):
    mailbox.deliver("Prize 49", "Junk", headers=STAMP)
    mailbox.start(labelling).create("spam")
    mailbox.deliver("Prize 50", "spam", headers=STAMP)
    assert mailbox.label("Prize 49") is mailbox.label("Prize 50") is None
    assert len(mailbox.workspace.catalog.spam_numbers) == 1


def test_a_move_gives_the_new_folders_class_even_over_the_users_label(mailbox):
    mailbox.start().teach("Meeting 0", "work")
    mailbox.move("Meeting 0", "Junk")
    assert mailbox.label("Meeting 0") == ("spam", "moved")
    mailbox.move("Meeting 0", "INBOX")
    assert mailbox.label("Meeting 0") == ("ham", "moved")


def test_archiving_keeps_a_finer_class_but_overrules_spam(mailbox):
    mailbox.start().teach("Meeting 0", "receipts")
    mailbox.teach("Meeting 1", "spam")
    mailbox.move("Meeting 0", "Archive")
    mailbox.move("Meeting 1", "Archive")
    assert [mailbox.label("Meeting 0"), mailbox.label("Meeting 1")] == [("receipts", "you"), ("ham", "moved")]


def test_out_of_junk_means_not_spam_even_in_a_folder_with_no_class(mailbox):
    mailbox.start(Labelling("junk", folders={"Work": ""})).move("Prize 0", "Work")
    assert mailbox.label("Prize 0") == ("ham", "moved")


@pytest.mark.parametrize("first", ["appears", "goes"])
def test_a_move_may_show_up_in_two_steps(mailbox, first):
    mailbox.start()
    steps = [lambda: mailbox.deliver("Meeting 0", "Junk", "S"), lambda: mailbox.delete("Meeting 0", "INBOX")]
    for step, label in zip(steps if first == "appears" else reversed(steps), ("ham", "spam"), strict=True):
        step()
        assert mailbox.row("Meeting 0").label == mailbox.row("Meeting 0").label == label


def test_a_label_given_between_the_two_steps_is_the_later_decision(mailbox):
    mailbox.start().deliver("Meeting 0", "Junk", "S")
    mailbox.teach("Meeting 0", "work")
    mailbox.delete("Meeting 0", "INBOX")
    assert mailbox.label("Meeting 0") == ("work", "you")


def test_an_old_copy_is_no_half_of_a_move(mailbox, days_pass):
    mailbox.start(Labelling("each")).deliver("Prize 0", "Work")
    mailbox.row("Prize 0")
    days_pass(10)
    mailbox.delete("Prize 0", "Junk")
    assert mailbox.label("Prize 0") == ("spam", "folder")


@pytest.mark.parametrize(
    ("subject", "flags", "label"),
    [("Meeting 0", "Sa", "spam"), ("Meeting 0", "Sc", "spam"), ("Prize 0", "b", "ham"), ("Prize 0", "d", "ham")],
)
def test_a_junk_mark_is_the_same_as_a_move(mailbox, subject, flags, label):
    mailbox.start().flag(subject, flags)
    assert mailbox.label(subject) == (label, "marked")


def test_a_junk_mark_teaches_once_and_can_be_reversed(mailbox):
    mailbox.start().flag("Meeting 0", "Sc")
    mailbox.teach("Meeting 0", "work")
    mailbox.flag("Meeting 0", "FSc")
    assert mailbox.label("Meeting 0") == ("work", "you")
    mailbox.flag("Meeting 1", "Sc")
    mailbox.row("Meeting 1")
    mailbox.flag("Meeting 1", "Sd")
    assert mailbox.label("Meeting 1") == ("ham", "marked")


def test_another_filters_mark_is_no_label(mailbox):
    mailbox.start().deliver("Prize 50", flags="a")
    for number in (51, 52, 53):
        mailbox.deliver(f"Prize {number}")
    mailbox.row("Prize 50")
    for number, flags in ((51, "c"), (52, "d"), (53, "Sb")):
        mailbox.flag(f"Prize {number}", flags)
    assert [mailbox.label(f"Prize {number}") for number in range(50, 54)] == [None] * 4


@pytest.mark.parametrize("flags", ["RS", "F"])
def test_answered_or_flagged_mail_gets_the_inboxs_class_unless_it_was_called_spam(mailbox, flags):
    mailbox.start()
    for subject in ("Meeting 50", "Prize 50"):
        mailbox.deliver(subject)
        mailbox.row(subject)
        mailbox.flag(subject, flags)
    assert [mailbox.label("Meeting 50"), mailbox.label("Prize 50")] == [("ham", "answered"), None]


def test_mail_that_is_kept_read_for_a_week_gets_the_inboxs_class_unless_it_was_called_spam(mailbox, days_pass):
    mailbox.start()
    subjects = ["Meeting 50", "Meeting 51", "Meeting 52", "Prize 50"]
    for subject, flags in zip(subjects, ("S", "", "", "S"), strict=True):
        mailbox.deliver(subject, flags=flags)
    mailbox.row("Prize 50")
    days_pass(6)
    mailbox.flag("Meeting 51", "S")
    assert [mailbox.label(subject) for subject in subjects] == [None] * 4
    days_pass(2)
    assert [mailbox.label(subject) for subject in subjects] == [("ham", "kept"), None, None, None]


def test_a_verdict_of_spam_is_remembered_after_it_has_changed(mailbox, days_pass):
    mailbox.start().deliver("Prize 50", flags="S")
    mailbox.row("Prize 50")
    mailbox.workspace.rescore()
    mailbox.row("Prize 50")
    mailbox.workspace.set_rule("domain", "example.net", "ham")
    days_pass(8)
    assert mailbox.label("Prize 50") is None


@pytest.mark.parametrize("labelling", KINDS)
@pytest.mark.parametrize("name", ["Junk copy", "Saved", "INBOX.bak"])
def test_a_copy_changes_nothing(mailbox, labelling, name):
    mailbox.start(labelling).teach("Meeting 0", "work")
    before = labels(mailbox.workspace)
    shutil.copytree(mailbox.root / "INBOX", mailbox.root / name)
    mailbox.deliver("Meeting 6", "Junk")
    assert mailbox.row("Meeting 0").folder == "INBOX"
    mailbox.move("Prize 1", "Trash")
    mailbox.workspace.update()
    assert labels(mailbox.workspace) == before


@pytest.mark.parametrize("labelling", KINDS)
@pytest.mark.parametrize("way", ["trash", "deleted", "flagged as deleted"])
def test_deleting_withdraws_only_an_inferred_not_spam(mailbox, labelling, way):
    mailbox.start(labelling)
    for subject, folder in (("Meeting 50", "Archive"), ("Prize 50", "Junk"), ("Prize 51", "INBOX")):
        mailbox.deliver(subject, folder)
    mailbox.workspace.update()
    before = labels(mailbox.workspace)
    assert before["Meeting 50"]
    subjects = ("Meeting 0", "Prize 0", "Meeting 50", "Prize 50", "Prize 51")
    for subject in subjects:
        match way:
            case "trash":
                mailbox.move(subject, "Trash")
            case "deleted":
                mailbox.delete(subject)
            case _:
                mailbox.flag(subject, "ST")
    mailbox.deliver("Prize 52", "Trash")
    mailbox.workspace.update()
    assert labels(mailbox.workspace) == before | {"Meeting 50": None, "Prize 52": None}
    assert len(mailbox.workspace.find("is:deleted")) == len(subjects) + 1


def test_mail_that_was_missed_for_a_moment_gets_its_inferred_label_back(mailbox):
    path = mailbox.start().deliver("Meeting 50", "Archive")
    mailbox.row("Meeting 50")
    aside = path.rename(mailbox.root.parent / "aside")
    assert mailbox.label("Meeting 50") is None
    aside.rename(path)
    assert mailbox.label("Meeting 50") == ("ham", "arrived")


def test_an_inferred_label_never_replaces_a_decided_one(mailbox, days_pass):
    mailbox.start()
    for subject, class_name in (("Meeting 50", "work"), ("Meeting 51", None)):
        mailbox.deliver(subject, flags="S")
        mailbox.teach(subject, "spam")
        mailbox.teach(subject, class_name)
    days_pass(8)
    assert [mailbox.label("Meeting 50"), mailbox.label("Meeting 51")] == [("work", "you"), None]


def test_a_new_folder_is_asked_about_and_then_labels_its_mail(mailbox):
    mailbox.start().create("Bills")
    mailbox.move("Meeting 0", "Bills")
    mailbox.deliver("Meeting 50", "Bills")
    assert [mailbox.label("Meeting 0"), mailbox.label("Meeting 50")] == [("ham", "folder"), None]
    workspace = mailbox.workspace
    assert [folder.name for folder in workspace.folders() if folder.is_unexplained] == ["Bills"]
    assert workspace.map_folder("bills", "money") == 2
    assert mailbox.row("Meeting 0").label == mailbox.row("Meeting 50").label == "money"
    assert not any(folder.is_unexplained for folder in workspace.folders())


def test_with_a_class_for_each_folder_a_new_folder_becomes_one_and_nested_names_stay_apart(mailbox):
    mailbox.start(Labelling("each"))
    for subject, folder in (("Meeting 0", "Work/Bills"), ("Meeting 1", "Home/Bills")):
        mailbox.create(folder)
        mailbox.move(subject, folder)
        assert mailbox.label(subject) == (folder, "moved")


def test_a_junk_folder_that_appears_later_needs_no_question(mailbox):
    mailbox.start().create("INBOX.Spamverdacht")
    mailbox.move("Meeting 0", "INBOX.Spamverdacht")
    assert mailbox.label("Meeting 0") == ("spam", "moved")


@pytest.mark.parametrize("labelling", KINDS)
def test_a_renamed_folder_changes_no_label_and_keeps_its_class(mailbox, labelling):
    mailbox.start(labelling).teach("Meeting 15", "spam")
    before = labels(mailbox.workspace)
    (mailbox.root / "Work").rename(mailbox.root / "Job")
    assert mailbox.row("Meeting 16").folder == "Job"
    assert labels(mailbox.workspace) == before
    mailbox.deliver("Meeting 50", "Job")
    assert mailbox.row("Meeting 50").label == before["Meeting 16"]


def test_a_source_that_was_imported_without_labels_teaches_nothing(mailbox):
    mailbox.start(Labelling()).move("Meeting 0", "Junk")
    mailbox.flag("Meeting 1", "Sa")
    mailbox.workspace.update()
    assert set(labels(mailbox.workspace).values()) == {None}
