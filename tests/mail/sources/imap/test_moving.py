import re
from datetime import datetime

import pytest

from nbdesk.mail.sources.imap import moving
from nbdesk.mail.sources.imap.errors import Offline, QuotaFull, Refused
from nbdesk.mail.sources.interface import Left
from tests.mail.sources.imap.scene import of_kind

DOTTED = "namespace inbox {\n  separator = .\n  prefix = INBOX.\n}"
ONE_KILOBYTE = "mail_plugins = quota\nplugin {\n  quota = maildir\n  quota_rule = *:storage=1K\n  quota_grace = 0\n}"


@pytest.fixture(params=[[], ["MOVE"], ["UIDPLUS"]], ids=["MOVE", "COPY", "MOVE alone"])
def filled(request, start):
    yield from fill(start(without=request.param))


@pytest.fixture
def copying(start):
    yield from fill(start(without=["MOVE"]))


def fill(scene):
    scene.add("a", "b", "c")
    scene.add("doomed", flags=["\\Deleted"])
    scene.look()
    yield scene
    assert not scene.proxy.sent("EXPUNGE")
    assert not scene.proxy.sent("CLOSE")


def moving_command(scene):
    return "UID MOVE" if "MOVE" in scene.server.capabilities else "UID COPY"


def test_a_move_spares_mail_that_another_program_marked_as_deleted(filled):
    assert filled.move(["a", "c"], "Junk") == ["a", "c"]
    assert filled.holds("INBOX") == ["b", "doomed"]
    assert filled.holds("Junk") == ["a", "c"]


def test_flags_and_the_arrival_date_are_kept(filled):
    arrived = datetime(2020, 2, 3, 4, 5, 6)
    filled.add("kept", flags=["\\Flagged", "Work"], date=arrived)
    filled.look()
    filled.move(["kept"], "Junk")
    uid = filled.uid("kept", "Junk")
    items = filled.other.fetch([uid], ["FLAGS", "INTERNALDATE"])[uid]
    assert set(items[b"FLAGS"]) - {b"\\Recent"} == {b"\\Flagged", b"Work"}
    assert items[b"INTERNALDATE"] == arrived


def test_mail_that_was_moved_or_deleted_since_the_look_is_left_out(filled):
    filled.other.move([filled.uid("a")], "Archive")
    filled.other.add_flags([filled.uid("b")], ["\\Deleted"])
    assert filled.move(["a", "b", "c"], "Junk") == ["c"]
    assert (filled.holds("Archive"), filled.holds("Junk")) == (["a"], ["c"])
    assert filled.holds("INBOX") == ["b", "doomed"]


def test_mail_that_is_taken_at_the_last_moment_does_not_fail_the_rest(filled):
    filled.proxy.before(moving_command(filled), lambda: filled.other.move([filled.uid("b")], "Archive"))
    assert filled.move(["a", "b", "c"], "Junk") == ["a", "c"]
    assert (filled.holds("Archive"), filled.holds("Junk")) == (["b"], ["a", "c"])


def test_a_lone_message_that_is_taken_at_the_last_moment_is_not_reported_as_moved(filled):
    filled.proxy.before(moving_command(filled), lambda: filled.other.move([filled.uid("b")], "Archive"))
    assert filled.move(["b"], "Junk") == []


def test_a_move_is_reported_though_the_server_sends_no_copyuid(scene):
    scene.add("a")
    scene.look()
    scene.proxy.on_response = lambda line: re.sub(rb"\[COPYUID.*\]", b"", line)
    assert scene.move(["a"], "Junk") == ["a"]


def test_a_position_from_before_a_new_uidvalidity_moves_and_removes_nothing(filled):
    filled.add("old", folder="Work")
    filled.look()
    filled.other.delete_folder("Work")
    filled.add("new", folder="Work")
    assert filled.uid("new", "Work") == filled.memory.positions["old"].place
    assert filled.move(["old", "a"], "Junk") == ["a"]
    filled.source.finish_move(filled.positions("old"))
    assert filled.holds("Work") == ["new"]


def test_mail_of_a_folder_that_has_gone_is_left_out(scene):
    scene.add("old", folder="Work")
    scene.add("a")
    scene.look()
    scene.other.rename_folder("Work", "Play")
    assert scene.move(["old", "a"], "Junk") == ["a"]


def test_a_target_that_goes_at_the_last_moment_loses_nothing(filled):
    filled.proxy.before(moving_command(filled), lambda: filled.other.delete_folder("Bills"))
    with pytest.raises(Refused, match="would not move mail to 'Bills'"):
        filled.move(["a"], "Bills")
    assert filled.holds("INBOX") == ["a", "b", "c", "doomed"]


@pytest.mark.parametrize("extra", ["", DOTTED], ids=["slashes", "dots"])
def test_a_missing_folder_is_created_and_subscribed_under_any_name(start, extra):
    scene = start(extra=extra)
    names = ['Say "hi"', "back\\slash", "Счета/請求書", "R&D", "Dr. Who", "2024", "NIL", "50% (off) {3}", "😀"]
    scene.add(*map(str, range(len(names))))
    scene.look()
    before = len(scene.other.list_sub_folders())
    for number, name in enumerate(names):
        assert scene.move([str(number)], name) == [str(number)]
    found = {change.record.folder for change in scene.look() if hasattr(change, "record")}
    assert found == set(names)
    assert len(scene.other.list_sub_folders()) == before + len(names)


def test_a_line_end_in_a_folder_name_starts_no_command(scene):
    scene.add("a")
    scene.look()
    with pytest.raises(Refused, match="would not create the folder"):
        scene.move(["a"], 'x"\r\nA1 DELETE Junk\r\n')
    assert not scene.proxy.sent("DELETE")
    assert scene.holds("INBOX") == ["a"]


def test_a_server_with_neither_move_nor_uidplus_is_not_written_to(start):
    scene = start(without=["MOVE", "UIDPLUS"])
    scene.add("a")
    scene.look()
    scene.proxy.commands.clear()
    assert "neither MOVE nor UIDPLUS" in scene.source.why_read_only()
    with pytest.raises(Refused, match="no safe way"):
        scene.move(["a"], "Bills")
    scene.source.finish_move(scene.positions("a"))
    assert scene.proxy.commands == []


def test_a_full_account_keeps_the_original(start):
    scene = start(without=["MOVE"], extra=ONE_KILOBYTE)
    scene.other.append("INBOX", b"Subject: big\r\n\r\n" + b"word " * 150)
    scene.look()
    with pytest.raises(QuotaFull, match="is full"):
        scene.move(["big"], "Junk")
    assert not scene.proxy.sent("UID STORE")
    assert (scene.holds("INBOX"), scene.holds("Junk")) == (["big"], [])


def test_an_original_stays_unless_its_copy_is_confirmed(copying):
    copying.proxy.on_response = lambda line: re.sub(rb"\[COPYUID (\d+) 1:2 1:2\]", rb"[COPYUID \1 1 1]", line)
    with pytest.raises(Refused, match="did not confirm"):
        copying.move(["a", "b"], "Junk")
    assert copying.proxy.sent("UID EXPUNGE") == ["UID EXPUNGE 1"]
    assert copying.holds("INBOX") == ["b", "c", "doomed"]


def test_nothing_is_copied_out_of_a_read_only_folder(copying):
    copying.proxy.on_response = lambda line: line.replace(b"[READ-WRITE]", b"[READ-ONLY]")
    with pytest.raises(Refused, match="does not allow"):
        copying.move(["a"], "Junk")
    assert copying.holds("Junk") == []


@pytest.mark.parametrize("when", ["drop_before", "drop_after"])
@pytest.mark.parametrize("step", ["CREATE", "SELECT", "UID SEARCH", "UID MOVE", "UID COPY", "UID STORE", "UID EXPUNGE"])
def test_after_a_drop_at_any_step_the_move_can_be_completed(start, step, when):
    scene = start(without=[] if step == "UID MOVE" else ["MOVE"])
    scene.add("a", "b")
    scene.add("doomed", flags=["\\Deleted"])
    scene.look()
    getattr(scene.proxy, when)(step)
    with pytest.raises(Offline):
        scene.move(["a"], "Bills")

    if scene.other.folder_exists("Bills") and scene.holds("Bills"):
        scene.source.finish_move(scene.positions("a"))
    else:
        assert scene.move(["a"], "Bills") == ["a"]
    assert (scene.holds("INBOX"), scene.holds("Bills")) == (["b", "doomed"], ["a"])


def test_moves_are_reported_some_at_a_time(filled, monkeypatch):
    monkeypatch.setattr(moving, "MOST_MOVED_AT_ONCE", 2)
    junk = next(folder for folder in filled.source.folders() if folder.use == "spam")
    moves = filled.source.move(filled.positions("a", "b", "c"), junk)
    assert next(moves) == filled.positions("a", "b")
    assert of_kind(Left, filled.look())  # Another folder is opened in between.
    assert list(moves) == [filled.positions("c")]
    assert filled.holds("Junk") == ["a", "b", "c"]
