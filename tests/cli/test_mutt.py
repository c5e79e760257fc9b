import mailbox
import os
import shutil
import subprocess
from contextlib import closing, suppress
from select import select

import pytest

from tests.workspace.invented import message, write_mbox


@pytest.mark.skipif(not shutil.which("mutt"), reason="mutt is not installed")
@pytest.mark.parametrize("form", ["mbox", "maildir"])
def test_mutt_reads_an_export(cli, trained, tmp_path, form):
    quoting = message("Quoting", "\nFrom me Thu Jan  1 00:00:00 1970\nSubject: no")
    cli("import", write_mbox(tmp_path / "more.mbox", [quoting]), "--label", "ham")
    cli("export", tmp_path / "out", "--format", form)
    keys = f"<tag-pattern>~A<enter><tag-prefix><copy-message>{tmp_path}/copy<enter><exit>"
    settings = f"set mbox_type=Maildir confirmcreate=no confirmappend=no sleep_time=0 folder={tmp_path}; push '{keys}'"
    exported = tmp_path / "out" / ("ham.mbox" if form == "mbox" else "ham")
    ours, theirs = os.openpty()  # mutt shows a mailbox only on a terminal
    line = ["mutt", "-n", "-F", os.devnull, "-R", "-f", exported, "-e", settings]
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "TERM": "vt100"}
    with subprocess.Popen(line, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as mutt:
        os.close(theirs)
        with os.fdopen(ours, "rb", 0) as screen, suppress(OSError):  # Linux ends a terminal's output with an error.
            while select([screen], [], [], 30)[0] and screen.read(4096):
                pass
        mutt.kill()
    with closing(mailbox.Maildir(tmp_path / "copy", create=False)) as box:
        assert sorted(found["Subject"] for found in box) == sorted([*(f"Meeting {n}" for n in range(20)), "Quoting"])
