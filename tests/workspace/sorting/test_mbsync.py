"""A sorted Maildir that real mbsync keeps in step with Dovecot."""

import shutil
import subprocess

import pytest

from nbdesk import Labelling
from tests.workspace.invented import ham, labels, spam

pytestmark = pytest.mark.skipif(not shutil.which("mbsync"), reason="needs mbsync, of Debian's isync")

CONFIG = """
IMAPStore far
Host localhost
Port {server.tls_port}
User {server.user}
Pass {server.password}
SSLType IMAPS
CertificateFile {server.certificate}

MaildirStore near
Path {root}/
Inbox {root}/INBOX
SubFolders Verbatim

Channel all
Far :far:
Near :near:
Patterns *
Create Both
Expunge Both
SyncState *
"""


def test_moves_and_their_undo_reach_the_server_and_teach_nothing(start, workspace, tmp_path):
    scene, root = start(), tmp_path / "Mail"
    root.mkdir()
    (config := tmp_path / "mbsyncrc").write_text(CONFIG.format(server=scene.server, root=root))

    def sync():
        subprocess.run(["mbsync", "-c", config, "all"], check=True, capture_output=True)
        assert not workspace.update().problems
        return [[name for name in scene.holds(folder) if name[-2:] == "50"] for folder in ("INBOX", "Junk")]

    for number in range(20):
        scene.server.deliver(ham(number), "Archive", "S")
        scene.server.deliver(spam(number), "Junk")
    sync()
    workspace.import_mail(root, Labelling("junk"))
    scene.server.deliver(spam(50), flags="S")
    scene.server.deliver(ham(50))
    sync()
    assert workspace.sort().moved == 1
    assert sync() == sync() == [["Meeting 50"], ["Prize 50"]]
    workspace.undo()
    assert sync() == sync() == [["Meeting 50", "Prize 50"], []]
    assert (len(labels(workspace)), labels(workspace)["Prize 50"], len(scene.holds("Junk"))) == (42, None, 20)
    uid = scene.uid("Prize 50")
    assert b"\\Seen" in scene.other.get_flags([uid])[uid]
