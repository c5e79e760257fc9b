import os
import stat
import subprocess
import sys

import pytest

# Python runs this as it starts, in the workers too. It notes each socket, and each import of Qt.
WATCHER = """
import os, sys

def note(line):
    with open(os.environ["NOTES"], "a") as notes:
        print(line, file=notes)

def watch(event, arguments):
    if event.startswith("socket.") or (event == "import" and arguments[0].startswith("PySide")):
        note(event)

note("started")
os.register_at_fork(after_in_child=lambda: note("started")) if os.name == "posix" else None
sys.addaudithook(watch)
"""
EVERYTHING = """
import sys, nbdesk
from nbdesk.cli import main

folder, mail, much_mail, out = sys.argv[1:]
for name in nbdesk.__all__:
    getattr(nbdesk, name)
for arguments in (
    ["import", mail, "--labels-from", "folders"], ["classify", much_mail], ["list", "cash"], ["explain", "1", "--more"],
    ["settings", "stemming=english"], ["evaluate"], ["export", out], ["update"], ["sort"],
):
    assert main(["--workspace", folder, *arguments]) == 0
"""


def test_no_socket_is_opened_until_an_account_is_added_and_qt_is_never_imported(tmp_path, mail, much_mail):
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    subprocess.run(
        [sys.executable, "-c", EVERYTHING, tmp_path / "workspace", mail, much_mail, tmp_path / "out"],
        env=os.environ | {"PYTHONPATH": str(tmp_path), "NOTES": str(tmp_path / "notes")},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    notes = (tmp_path / "notes").read_text().split()
    assert len(notes) > 1
    assert set(notes) == {"started"}


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_workspace_and_its_exports_are_private(trained, tmp_path):
    trained.find("cash")
    trained.export(tmp_path / "out")
    assert stat.S_IMODE(trained.folder.stat().st_mode) == 0o700
    for path in [*trained.folder.iterdir(), *(tmp_path / "out").iterdir()]:
        assert not path.stat().st_mode & 0o077, path
