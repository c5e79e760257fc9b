"""What a stopped or killed process leaves behind."""

import os
import signal
import subprocess
import sys
import tempfile

import pytest

from tests.durability.test_kills import running, wait_until
from tests.workspace.invented import command, files_in

WORKING = """
import pathlib, sys, nbdesk, nbdesk.files
with nbdesk.Workspace.temporary(), nbdesk.files.replacing(pathlib.Path(sys.argv[1])):
    print("working", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def test_the_next_start_clears_what_a_kill_left_and_nothing_in_use(cli, temporary, tmp_path):
    out, mine = tmp_path / "out", temporary / "nbdesk-my_notes"
    out.mkdir()
    mine.mkdir()
    with running([sys.executable, "-c", WORKING, out / "table.csv"], stdin=subprocess.PIPE) as process:
        assert process.stdout.readline()
        in_use = sorted([*temporary.rglob("*"), *out.rglob("*")])
        cli("classes")
        assert sorted([*temporary.rglob("*"), *out.rglob("*")]) == in_use
    assert files_in(out)
    cli("classes")
    assert [*temporary.iterdir(), *out.iterdir()] == [mine]


INTERRUPTED = """
import os, nbdesk.scratch
real = os.{call}

def interrupted(*arguments, **keywords):
    os.{call} = real
    real(*arguments, **keywords)
    raise KeyboardInterrupt

try:
    nbdesk.scratch.tempfile.gettempdir()
    os.{call} = interrupted
    with nbdesk.scratch.temporary_path() as path:
        path.mkdir()
        (path / "first").touch()
        (path / "second").touch()
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.parametrize("call", ["mkdir", "unlink"], ids=["while it is made", "while it is deleted"])
def test_an_interrupt_at_the_worst_moment_leaves_no_folder(temporary, call):
    ran = subprocess.run([sys.executable, "-c", INTERRUPTED.format(call=call)], capture_output=True, text=True)
    assert ran.stdout == "interrupted\n"
    assert not list(temporary.iterdir())


def test_backups_and_caches_are_written_without_the_temporary_folder(trained, temporary):
    os.utime(temporary, (0, 0))
    trained.label(1, "work")
    trained.train()
    trained.close()
    assert list(trained.folder.glob("backups/*.labels"))
    assert temporary.stat().st_mtime == 0


def test_what_has_no_lock_is_cleared_only_when_old(trained, tmp_path):
    old, young = tmp_path / ".nbdesk-aaaaaaaa.part", tmp_path / ".nbdesk-bbbbbbbb.part"
    old.touch()
    young.touch()
    os.utime(old, (0, 0))
    trained.export(tmp_path / "table.csv", "csv")
    assert list(tmp_path.glob(".nbdesk-*")) == [young]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_stop_signal_leaves_no_temporary_workspace(trained, much_mail, temporary, tmp_path, name):
    with running(command(trained.folder, "classify", much_mail, "--output", tmp_path / "out.csv")) as process:
        wait_until(lambda: list(temporary.glob("*/*/workspace.sqlite")))
        process.send_signal(signal.Signals[name])
        assert process.wait(60) == 130
    assert not list(temporary.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="moves the window's settings with XDG variables")
def test_a_hangup_closes_the_window_and_its_sample(temporary, tmp_path):
    script = "import nbdesk.gui.app; nbdesk.gui.app.run(None, [], with_sample=True)"
    homes = {"XDG_DATA_HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
    with running([sys.executable, "-c", script], env=os.environ | homes) as process:
        wait_until(lambda: list(temporary.glob("*/*/workspace.sqlite")))
        process.send_signal(signal.SIGHUP)
        assert process.wait(60) == 0
    assert not list(temporary.glob("nbdesk-*"))
