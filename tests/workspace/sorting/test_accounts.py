"""Sorting an account on Dovecot, judged by what is sent and by what the mailbox holds afterwards."""

import os
import queue
import subprocess
from contextlib import closing, contextmanager
from email.message import EmailMessage

import pytest

from nbdesk import Labelling
from nbdesk.mail.sources.imap.errors import Offline, PasswordRefused
from nbdesk.workspace import watching
from nbdesk.workspace.keeper import Keeper
from tests.mail.sources.imap.proxy import HangUp
from tests.workspace.invented import command, deliver, files_in, ham, labels, spam, write_mbox

NEW = ["Prize 50", "Prize 51"]
# Each step of a move, and what the server has to hide for it to be taken.
WAYS = {
    "UID MOVE": [],
    "UID COPY": ["MOVE"],
    "UID STORE": ["MOVE"],
    "UID EXPUNGE": ["MOVE"],
}
SECONDS_OF_PATIENCE = 60
ALL_MAIL = """
namespace inbox {
  mailbox "[Gmail]/All Mail" {
    special_use = \\All
  }
}
"""
NO_KEYRING = "keyring.backends.fail.Keyring"


def connect(workspace, scene, **secret):
    server = scene.server
    secret = secret or {"password": server.password}
    return workspace.connect(server.user, host=server.host, port=scene.proxy.port, ca_file=server.certificate, **secret)


@pytest.fixture
def account(start, workspace):
    """Starts a server with labelled mail, connects the workspace, and delivers two spams."""

    def started(secret=None, **options):
        scene = start(**options)
        for number in range(20):
            scene.server.deliver(ham(number), "Archive", "S")
            scene.server.deliver(spam(number), "Junk")
        assert connect(workspace, scene, **secret or {}).read == 40
        scene.server.deliver(spam(50))
        scene.server.deliver(spam(51), flags="S")
        return scene

    return started


def inbox_and_junk(scene):
    return [[name for name in scene.holds(folder) if name in NEW] for folder in ("INBOX", "Junk")]


def assert_sorted_and_nothing_learned(scene, workspace):
    assert not workspace.update().problems
    assert inbox_and_junk(scene) == [[], NEW]
    assert [labels(workspace)[name] for name in NEW] == [None, None]
    assert not [sent for sent in scene.proxy.commands if sent.startswith(("EXPUNGE", "CLOSE"))]


@pytest.mark.parametrize("step", WAYS)
@pytest.mark.parametrize("drop", ["drop_before", "drop_after"])
def test_a_connection_that_drops_at_any_step_loses_and_doubles_nothing(account, workspace, step, drop):
    scene = account(without=WAYS[step])
    getattr(scene.proxy, drop)(step)
    delivery = workspace.sort()
    assert (len(delivery.problems), delivery.waiting) == (1, 2)
    assert_sorted_and_nothing_learned(scene, workspace)
    workspace.undo()
    assert inbox_and_junk(scene) == [NEW, []]


@pytest.mark.skipif(os.name != "posix", reason="needs a shell")
@pytest.mark.parametrize("step", ["UID MOVE", "UID STORE", "UID EXPUNGE"])
def test_a_kill_at_any_step_loses_and_doubles_nothing(account, workspace, step, tmp_path):
    scene = account(without=WAYS[step])
    server, environment = (
        scene.server,
        os.environ | {"XDG_CONFIG_HOME": str(tmp_path), "PYTHON_KEYRING_BACKEND": NO_KEYRING},
    )
    where = "--host", server.host, "--port", scene.proxy.port, "--ca-file", server.certificate
    connecting = command(
        workspace.folder, "connect", server.user, *where, "--password-command", f"echo {server.password}"
    )
    subprocess.run(connecting, env=environment, stdout=subprocess.DEVNULL, check=True)
    with subprocess.Popen(command(workspace.folder, "sort", "--apply"), env=environment) as sorting:
        scene.proxy.before(step, sorting.kill)
    assert sorting.returncode < 0
    assert_sorted_and_nothing_learned(scene, workspace)


def test_an_undo_waits_while_the_server_is_away_and_all_else_works(account, workspace):
    scene = account()
    workspace.sort()
    with offline(scene):
        assert workspace.undo() == "Move 2 messages"
        assert [one.status for one in workspace.activity()] == ["waiting"] * 2
        assert len(workspace.update().problems) == 1
        assert workspace.label(1, "work") == 1
        assert workspace.explain(2).prediction.predicted
    assert not workspace.update().problems
    assert inbox_and_junk(scene) == [NEW, []]


@contextmanager
def offline(scene):
    def hang_up(_):
        raise HangUp

    scene.proxy.on_response, before = hang_up, scene.proxy.on_response
    scene.proxy.hang_up()
    yield
    scene.proxy.on_response = before


def test_mail_that_another_client_moves_first_is_left_alone(account, workspace):
    scene = account()
    workspace.update()
    moves = workspace.plan_sort().moves
    scene.proxy.before("UID MOVE", lambda: scene.other.move([scene.uid("Prize 50")], "Archive"))
    delivery = workspace.move(moves)
    assert (delivery.moved, len(delivery.left_alone)) == (1, 1)
    assert (inbox_and_junk(scene), labels(workspace)["Prize 50"]) == ([[], ["Prize 51"]], "ham")


def test_a_changed_uidvalidity_changes_no_label_and_undo_still_finds_the_mail(account, workspace):
    scene = account()
    workspace.sort()
    before = labels(workspace)
    scene.other.rename_folder("Junk", "Old")
    scene.other.create_folder("Junk")
    scene.other.select_folder("Old")
    scene.other.move(scene.other.search(), "Junk")
    workspace.undo()
    assert (inbox_and_junk(scene), labels(workspace)) == ([NEW, []], before)


def test_a_refused_move_is_reported_and_not_tried_again(account, workspace):
    scene = account(without=["MOVE"])
    scene.proxy.answer = lambda sent: b"NO [OVERQUOTA] Quota exceeded" if sent.startswith("UID COPY") else None
    delivery = workspace.sort()
    assert (len(delivery.problems), delivery.moved, delivery.waiting) == (1, 0, 0)
    assert not workspace.update().problems
    assert inbox_and_junk(scene) == [NEW, []]


def test_with_neither_move_nor_uidplus_nothing_is_moved(account, workspace):
    scene = account(without=["MOVE", "UIDPLUS"])
    workspace.update()
    plan = workspace.plan_sort()
    assert (plan.moves, "no safe way" in plan.read_only[1]) == ([], True)
    assert "no safe way" in workspace.sort().problems[0]
    assert (inbox_and_junk(scene), scene.proxy.sent("UID COPY")) == ([NEW, []], [])


def test_an_account_is_sorted_and_its_maildir_is_left_to_the_sync(account, workspace, tmp_path):
    scene = account()
    mirrored = deliver(tmp_path / "Mail" / "INBOX", "new/1", spam(50))
    workspace.import_mail(tmp_path / "Mail", Labelling("none"))
    assert [workspace.sort().moved for _ in range(2)] == [2, 0]
    assert mirrored.exists()
    assert_sorted_and_nothing_learned(scene, workspace)


def test_on_gmail_all_mail_teaches_nothing_and_an_undo_takes_no_older_label_away(account, workspace):
    scene, everything = account(extra=ALL_MAIL), "[Gmail]/All Mail"
    for folder in ("Work", everything):
        scene.add(folder=folder)
    for folder in ("INBOX", "Work", everything):
        scene.other.append(folder, ham(50))
    scene.other.append(everything, spam(50))
    workspace.update()
    workspace.label(workspace.find('subject:"Meeting 50"'), "Work")
    assert workspace.sort().moved == 2
    scene.other.delete_messages([scene.uid("Prize 50", everything)])  # Gmail does that to spam.
    assert_sorted_and_nothing_learned(scene, workspace)
    workspace.undo()
    scene.other.append(everything, spam(50))
    workspace.update()
    assert (scene.holds("INBOX"), scene.holds("Work")) == (["Meeting 50", *NEW], ["Meeting 50"])
    assert labels(workspace)["Prize 50"] is None


def test_a_maildir_that_dovecot_serves_keeps_its_keywords_through_a_sorting_and_its_undo(start, workspace):
    scene = start()
    scene.add("Old", folder="Junk", flags=["$Junk"])
    scene.add("Invoice", flags=["Work", "\\Flagged"])
    workspace.import_mail(scene.server.maildir, Labelling("junk"))
    workspace.label(workspace.find("subject:invoice"), "spam")
    for step, folder in ((workspace.sort, "Junk"), (workspace.undo, "INBOX")):
        step()
        uid = scene.uid("Invoice", folder)
        assert set(scene.other.get_flags([uid])[uid]) - {b"\\Recent"} == {b"Work", b"\\Flagged"}
    assert (scene.holds("INBOX"), scene.holds("Junk")) == (["Invoice"], ["Old"])


def test_a_missing_folder_is_created_under_any_name(account, workspace):
    scene = account()
    workspace.set_folder("spam", 'Мусор "2"')
    assert workspace.sort().moved == 2
    assert scene.holds('Мусор "2"') == NEW
    assert workspace.undo()
    assert inbox_and_junk(scene) == [NEW, []]


def test_the_password_is_in_no_file_of_the_workspace_and_a_wrong_one_adds_no_source(start, workspace):
    scene = start()
    scene.server.deliver(ham(1))
    with pytest.raises(PasswordRefused):
        connect(workspace, scene, password_command="echo wrong")
    assert workspace.catalog.sources == []
    connect(workspace, scene, password_command=f"echo {scene.server.password}")
    assert scene.server.password.encode() not in b"".join(files_in(workspace.folder).values())


def test_a_large_message_is_one_with_its_local_copy_and_is_exported_whole(start, workspace, tmp_path):
    large = EmailMessage()
    large["Subject"], large["From"] = "Scans", "ana@example.com"
    large.set_content("Here are the scans.")
    large.add_attachment(os.urandom(300_000), maintype="image", subtype="png", filename="scan.png")
    scene = start()
    scene.server.deliver(original := large.as_bytes())
    connect(workspace, scene)
    assert scene.proxy.bytes_received < len(original) / 2
    workspace.export(tmp_path / "out", "maildir")
    (exported,) = (tmp_path / "out").glob("*/cur/*")
    assert exported.read_bytes().replace(b"\r", b"") == original
    assert workspace.import_mail(write_mbox(tmp_path / "copy.mbox", [original])).duplicates == 1


def test_a_watched_account_is_sorted_as_mail_arrives_also_after_a_drop(account, workspace, monkeypatch):
    monkeypatch.setattr(watching, "FIRST_SECONDS_OF_BACK_OFF", 0.01)
    scene, looks = account(), queue.Queue()
    workspace.update()

    def wait_for(is_awaited):
        while not is_awaited(look := looks.get(timeout=SECONDS_OF_PATIENCE)):
            pass
        return look

    with closing(Keeper(workspace, sorts=True)) as keeper:
        keeper.serve(looks.put)
        for number in (52, 53):
            scene.other.append("INBOX", spam(number))
            assert [move.subject for move in wait_for(lambda look: look.moves).moves] == [f"Prize {number}"]
            with offline(scene):
                keeper.wake_accounts()
                assert isinstance(wait_for(lambda look: look.troubles).troubles[1], Offline)
    assert scene.holds("INBOX") == NEW


def test_a_watcher_never_sends_a_refused_password_again(account, workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "FIRST_SECONDS_OF_BACK_OFF", 0)
    (file := tmp_path / "password").write_text("secret")
    scene, looks = account({"password_command": f"cat {file}"}), queue.Queue()
    file.write_text("wrong")
    with closing(Keeper(workspace)) as keeper:
        keeper.serve(looks.put)
        assert isinstance(looks.get(timeout=SECONDS_OF_PATIENCE).troubles[1], PasswordRefused)
        connections = scene.proxy.connections
        with pytest.raises(queue.Empty):
            looks.get(timeout=0.3)
        assert scene.proxy.connections == connections
        file.write_text("secret")
        keeper.wake_accounts()
        assert looks.get(timeout=SECONDS_OF_PATIENCE).receipt.read == 2


def test_thunderbirds_settings_are_taken_and_its_copy_is_no_longer_followed(start, workspace, tmp_path, monkeypatch):
    scene, profile = start(), tmp_path / ".thunderbird" / "a.default"
    monkeypatch.setenv("HOME", str(tmp_path))
    scene.server.deliver(ham(1))
    copy = write_mbox(profile / "ImapMail" / "server" / "INBOX", [ham(1, "X-Mozilla-Status: 0001\n")]).parent
    settings = {
        "accountmanager.accounts": '"a"',
        "account.a.server": '"s"',
        "server.s.type": '"imap"',
        "server.s.hostname": f'"{scene.server.host}"',
        "server.s.port": scene.proxy.port,
        "server.s.socketType": 3,
        "server.s.userName": f'"{scene.server.user}"',
        "server.s.directory-rel": '"[ProfD]ImapMail/server"',
    }
    (profile / "prefs.js").write_text(
        "".join(f'user_pref("mail.{key}", {value});\n' for key, value in settings.items())
    )
    workspace.import_mail(copy)
    receipt = workspace.connect(scene.server.user, ca_file=scene.server.certificate, password=scene.server.password)
    assert (receipt.read, receipt.duplicates) == (0, 1)
    assert [source.followed for source in workspace.catalog.sources] == [False, True]
