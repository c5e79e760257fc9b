import re

import pytest

from nbdesk.errors import Cancelled
from nbdesk.mail.marks import Mark
from nbdesk.mail.record import Skipped
from nbdesk.mail.sources.imap import syntax
from nbdesk.mail.sources.imap.errors import Offline
from nbdesk.mail.sources.imap.mailbox import MOST_UIDS
from nbdesk.mail.sources.interface import Found, FoundAgain, Left, Listed, Look, Marked, Vanished
from tests.dovecot import CAPABILITIES
from tests.mail.sources.imap.scene import letter, of_kind, subjects

PLAIN = [name for name in CAPABILITIES if name != "IMAP4rev1"]
GMAIL = """
imap_capability = IMAP4rev1 UIDPLUS MOVE X-GM-EXT-1
namespace inbox {
  mailbox "[Gmail]/All Mail" {
    special_use = \\All
  }
  mailbox "[Gmail]/Starred" {
    special_use = \\Flagged
  }
  mailbox "[Gmail]/Important" {
    special_use = \\Important
  }
}
"""


@pytest.fixture(params=[[], PLAIN], ids=["modern", "plain"])
def any_server(request, start):
    return start(without=request.param)


def downloads(scene):
    return [command for command in scene.proxy.commands if "BODY" in command]


def test_the_inbox_and_junk_come_first_and_in_each_folder_the_newest(any_server):
    scene = any_server
    scene.add("sent", folder="Sent")
    scene.add("bill", folder="Bills")
    scene.add("junk", folder="Junk")
    scene.add("old", "new")
    changes = scene.look()
    assert isinstance(changes[0], Listed)
    assert subjects(changes) == ["new", "old", "junk", "bill", "sent"]
    assert of_kind(Found, changes)[0].record.content == letter("new")


def test_reading_changes_no_flag(any_server):
    scene = any_server
    scene.add("small")
    scene.other.append("INBOX", letter("large") + b"word\r\n" * 20_000)
    scene.look()
    assert not scene.proxy.sent("SELECT")
    scene.other.select_folder("INBOX")
    assert scene.other.search("UNSEEN") == [1, 2]


def test_an_idle_look_asks_only_for_the_status_and_gives_nothing(any_server):
    scene = any_server
    scene.add("a")
    scene.look()
    assert scene.look() == []
    assert scene.look() == []
    assert {command.split()[0] for command in scene.proxy.commands} <= {"LIST", "STATUS"}
    if "LIST-STATUS" in scene.server.capabilities:
        assert len(scene.proxy.commands) == 1
    assert scene.proxy.connections == 1


def test_a_later_look_gives_only_what_came_went_or_was_marked(any_server):
    scene = any_server
    scene.add("stays", "goes", "read", "junk", "deleted")
    scene.look()
    scene.other.move([scene.uid("goes")], "Archive")
    scene.other.add_flags([3], ["\\Seen", "\\Answered", "\\Flagged"])
    scene.other.add_flags([4], ["$Junk"])
    scene.other.add_flags([5], ["\\Deleted"])
    scene.add("comes")
    changes = scene.look()
    assert subjects(changes) == ["comes", "goes"]
    assert [list(left.places) for left in of_kind(Left, changes)] == [[2, 5]]
    assert [marked.marks for marked in of_kind(Marked, changes)] == [
        {3: Mark.READ | Mark.ANSWERED | Mark.FLAGGED, 4: Mark.UNREAD | Mark.JUNK}
    ]
    assert len(downloads(scene)) == 2
    assert scene.look() == []


def test_with_condstore_an_arrival_needs_no_list_of_the_folder(scene):
    scene.add("a")
    scene.look()
    scene.add("b")
    assert subjects(scene.look()) == ["b"]
    assert not scene.proxy.sent("UID SEARCH")


def test_mail_marked_as_deleted_is_gone_until_the_mark_is_taken_off(any_server):
    scene = any_server
    scene.add("a", flags=["\\Deleted"])
    assert subjects(scene.look()) == []
    scene.other.set_flags([scene.uid("a")], ["\\Seen"])
    assert subjects(scene.look()) == ["a"]


def test_a_message_that_the_workspace_dropped_is_not_fetched_again(any_server):
    scene = any_server
    scene.add("a")
    scene.look()
    scene.memory.held[scene.memory.positions["a"].part].clear()
    scene.add("b")
    assert subjects(scene.look()) == ["b"]


def test_an_interrupted_reading_goes_on_where_it_stopped(any_server):
    scene = any_server
    scene.add("a", "b", "c")
    for change in scene.changes():
        scene.memory.note(change)
        if subjects([change]) == ["b"]:
            break
    scene.other.move([scene.uid("c")], "Trash")
    changes = scene.look()
    assert subjects(changes) == ["a", "c"]
    assert [list(left.places) for left in of_kind(Left, changes)] == [[3]]


def test_mail_that_came_during_a_look_and_went_before_the_next_has_left(scene):
    scene.add("a")
    scene.proxy.before("EXAMINE", lambda: scene.add("brief"))
    assert subjects(scene.look()) == ["brief", "a"]
    scene.other.move([scene.uid("brief")], "Trash")
    assert [list(left.places) for left in of_kind(Left, scene.look())] == [[2]]


@pytest.mark.parametrize("step", ["LIST", "EXAMINE", "UID SEARCH", "UID FETCH 1:2 (FLAGS", "UID FETCH 1:2 (BODY"])
def test_after_a_drop_the_next_look_reconnects_and_misses_nothing(scene, step):
    scene.add("a", "b")
    scene.proxy.drop_after(step)
    with pytest.raises(Offline, match="was lost"):
        scene.look()
    assert subjects(scene.look()) == ["b", "a"]


def test_mail_that_is_moved_while_it_is_fetched_is_found_in_its_new_folder(scene):
    scene.add("a", "b", "c")
    scene.proxy.before("UID FETCH 1:3 (BODY", lambda: scene.other.move([scene.uid("b")], "Archive"))
    first = scene.look()
    assert (subjects(first), of_kind(Skipped, first)) == (["c", "a"], [])
    assert [found.record.folder for found in of_kind(Found, scene.look())] == ["Archive"]


def test_a_message_that_the_server_withholds_is_reported_and_tried_again_later(scene):
    scene.add("a", "b")
    scene.proxy.answer = lambda command: b"NO damaged" if re.match(r"UID FETCH 1\S* \(BODY", command) else None
    changes = scene.look()
    assert subjects(changes) == ["b"]
    assert of_kind(Skipped, changes) == [Skipped("INBOX, message 1", "the server would not send it")]
    scene.proxy.answer = lambda command: None
    scene.add("c")
    assert subjects(scene.look()) == ["c", "a"]


def test_a_download_limit_stops_the_look_and_no_mail_is_passed_over(scene):
    scene.add("a", "b")
    scene.proxy.answer = lambda command: b"NO [OVERQUOTA] Too much today" if "BODY" in command else None
    with pytest.raises(Offline, match="a limit has been reached"):
        scene.look()
    scene.proxy.answer = lambda command: None
    assert subjects(scene.look()) == ["b", "a"]


def test_a_new_uidvalidity_is_a_new_part_and_the_old_one_vanishes_last(scene):
    scene.add("old", folder="Work")
    scene.look()
    scene.other.delete_folder("Work")
    scene.add("new", folder="Work")
    changes = scene.look()
    assert changes[-1] == Vanished(scene.memory.positions["old"].part)
    assert scene.memory.positions["new"].part != scene.memory.positions["old"].part


def test_the_mail_of_a_folder_that_cannot_be_opened_has_not_gone(start):
    scene = start(without=["LIST-STATUS"])
    scene.add("a", folder="Work")
    scene.look()
    scene.proxy.answer = lambda command: b"NO locked" if command.startswith('STATUS "Work"') else None
    assert scene.look() == []


def test_uses_come_from_the_server_and_then_from_names(start):
    scene = start(extra="namespace inbox {\nprefix = INBOX.\nseparator = .\nmailbox Odd {\nspecial_use = \\Junk\n}\n}")
    for name in ("INBOX.Odd", "INBOX.Papierkorb", "INBOX.Work.Büro", "INBOX.Old.Inbox"):
        scene.other.create_folder(name)
    uses = {folder.name: folder.use for folder in scene.source.folders()}
    expected = {"INBOX": "inbox", "Odd": "spam", "Papierkorb": "trash", "Work/Büro": None, "Old/Inbox": "archive"}
    assert uses.items() >= expected.items()


def test_progress_rises_and_a_look_can_be_cancelled(scene):
    scene.add("a")
    scene.add("b", folder="Junk")
    shares = []
    list(scene.source.changes(Look(scene.memory, shares.append)))
    assert shares == sorted(shares)
    assert {0, 0.5, 1} == set(shares)

    def cancel(share):
        raise Cancelled("Cancelled.")

    with pytest.raises(Cancelled):
        list(scene.source.changes(Look(scene.memory, cancel)))
    assert subjects(scene.look()) == ["a", "b"]


def test_a_search_may_answer_with_200_000_uids(scene):
    scene.add("a")
    many = b"* SEARCH 1 " + " ".join(map(str, range(1_000_000, 1_400_000, 2))).encode() + b"\r\n"
    scene.proxy.on_response = lambda line: (
        many if line == b"* SEARCH 1\r\n" and "ALL" in scene.proxy.commands[-1] else line
    )

    def stop_at_the_first_fetch(share):
        if scene.proxy.sent("UID FETCH"):
            raise Cancelled("Cancelled.")

    with pytest.raises(Cancelled):
        list(scene.source.changes(Look(scene.memory, stop_at_the_first_fetch)))
    assert scene.proxy.sent("UID FETCH")[0].count(",") == MOST_UIDS - 1
    assert max(map(len, scene.proxy.commands)) < 8192


def test_uid_sets_are_written_and_read_as_runs():
    assert syntax.uid_set([7, 1, 3, 2]) == "1:3,7"
    assert syntax.among(range(10), b"3:1,7") == {1, 2, 3, 7}


def test_on_gmail_a_message_under_several_labels_is_downloaded_once(start):
    """Dovecot stands in for Gmail, with a message's size as its X-GM-MSGID."""
    scene = start(extra=GMAIL)
    scene.proxy.on_command = lambda line: line.replace(b" X-GM-MSGID", b"")
    scene.proxy.on_response = lambda line: re.sub(rb"RFC822.SIZE (\d+)", rb"X-GM-MSGID \1 \g<0>", line)
    for folder in ("[Gmail]/All Mail", "[Gmail]/Starred", "[Gmail]/Important", "Work", "INBOX"):
        scene.add("a", folder=folder)
    changes = scene.look()
    (found,) = of_kind(Found, changes)
    again = of_kind(FoundAgain, changes)
    assert [(one.folder, one.alias) for one in again] == [
        ("Work", found.record.alias),
        ("[Gmail]/All Mail", found.record.alias),
    ]
    assert len(downloads(scene)) == 1

    scene.move(["a"], "Junk")
    assert [one.folder for one in of_kind(FoundAgain, scene.look())] == ["Junk"]
    assert not downloads(scene)
