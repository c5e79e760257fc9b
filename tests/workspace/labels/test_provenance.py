"""Where a label came from, in words."""

import pytest

from nbdesk import Labelling
from nbdesk.workspace.labels import provenance
from tests.workspace.invented import ham, id_of, spam, write_mbox


def take_out(workspace, path, labelling, *tags):
    """Prize 0, and then meetings."""
    headers = [f"X-Gmail-Labels: {its}\n" for its in tags]
    messages = [spam(0, headers[0]), *(ham(number, headers[number]) for number in range(1, len(tags)))]
    workspace.import_mail(write_mbox(path, messages), labelling)


def origin_of(workspace, subject):
    return provenance.sentence(workspace.state(), id_of(workspace, subject)).partition(" on ")[0]


@pytest.mark.parametrize("kind", ["junk", "each", "gmail"])
def test_a_label_from_a_takeout_names_the_gmail_label(workspace, tmp_path, kind):
    take_out(workspace, tmp_path / "All mail.mbox", Labelling(kind), "Unread,Spam", "Opened,Work/Bills")
    workspace.rename_class("spam", "rubbish")
    assert origin_of(workspace, "Prize 0") == "It had the Gmail label Spam when you imported it"
    assert origin_of(workspace, "Meeting 1") == "It had the Gmail label Work/Bills when you imported it"


def test_a_later_takeout_names_where_mail_was_moved_but_no_gmail_label_that_gave_nothing(workspace, tmp_path):
    for tags in (("Spam", "Inbox,Opened"), ("Trash", "Spam,Opened")):
        take_out(workspace, tmp_path / "All mail.mbox", Labelling("junk"), *tags)
    assert origin_of(workspace, "Meeting 1") == "You moved it to Spam"
    assert origin_of(workspace, "Prize 0") == "It lay in another folder when you imported it"


def test_a_label_that_the_file_gave_names_the_file(workspace, tmp_path):
    take_out(workspace, tmp_path / "Offers.mbox", Labelling("folders"), "Spam")
    assert origin_of(workspace, "Prize 0") == "It lay in Offers when you imported it"
