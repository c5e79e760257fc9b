import pytest

from nbdesk.mail.sources.imap import source
from nbdesk.mail.sources.imap.errors import Offline
from nbdesk.mail.sources.interface import Marked
from tests.mail.sources.imap.scene import of_kind, subjects

LONG = 30


def never():
    return False


def once_idle(scene, action):
    """A check for cancellation that never cancels, and does something when IDLE has begun."""
    pending = [action]

    def check():
        if pending and scene.proxy.sent("IDLE"):
            pending.pop()()
        return False

    return check


def test_an_arrival_ends_the_wait(scene):
    scene.look()
    assert scene.source.wait(LONG, once_idle(scene, lambda: scene.add("a")))
    assert subjects(scene.look()) == ["a"]
    assert not scene.source.wait(0.1, never)


def test_an_arrival_since_the_last_look_ends_it_at_once(scene):
    scene.look()
    scene.add("a")
    assert scene.source.wait(LONG, never)
    assert not scene.proxy.sent("IDLE")


@pytest.mark.parametrize("lines", [b"* 1 EXISTS\r\n+ idling\r\n", b"+ idling\r\n* 1 EXISTS\r\n"])
def test_news_that_comes_with_the_go_ahead_is_not_missed(scene, lines):
    scene.look()
    scene.proxy.on_response = lambda line: lines if line.startswith(b"+ idling") else line
    assert scene.source.wait(LONG, never)
    assert len(scene.proxy.sent("IDLE")) == 1


def test_a_keep_alive_is_no_news_and_idle_is_renewed(scene, monkeypatch):
    monkeypatch.setattr(source, "IDLE_SECONDS", 0.01)
    scene.look()
    scene.proxy.on_response = lambda line: line + b"* OK Still here\r\n" if line.startswith(b"+ idling") else line
    assert not scene.source.wait(LONG, lambda: len(scene.proxy.sent("IDLE")) == 2)
    assert len(scene.proxy.sent("IDLE")) == 2
    assert scene.look() == []


def test_a_drop_is_noticed_and_the_next_wait_reconnects(scene):
    scene.look()
    with pytest.raises(Offline):
        scene.source.wait(LONG, once_idle(scene, scene.proxy.hang_up))
    scene.add("a")
    assert scene.source.wait(LONG, never)


def test_without_idle_it_only_sleeps(start):
    scene = start(without=["IDLE"])
    scene.look()
    scene.proxy.commands.clear()
    assert not scene.source.wait(0.05, never)
    assert scene.proxy.commands == []


def test_without_condstore_a_reported_junk_mark_is_read(start):
    scene = start(without=["CONDSTORE"])
    scene.add("a")
    scene.look()
    assert scene.source.wait(LONG, once_idle(scene, lambda: scene.other.add_flags([scene.uid("a")], ["Junk"])))
    assert len(of_kind(Marked, scene.look())) == 1
