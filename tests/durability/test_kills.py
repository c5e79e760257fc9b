"""Processes that are killed. NBDESK_KILLS=100 makes it a soak test."""

import mailbox
import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress

import psutil
import pytest

from nbdesk import Labelling, Workspace
from nbdesk.text.keys import Field
from tests.workspace.invented import command, labels, read_table

SEEDS = range(int(os.environ.get("NBDESK_KILLS", "3")))

# Each prints a line as its work begins, and another for each label that has been acknowledged.
START = "import sys, itertools, nbdesk; workspace = nbdesk.Workspace(sys.argv[1]); "
IMPORT = START + "workspace.import_mail(sys.argv[2], nbdesk.Labelling('folders'), task=nbdesk.Task(print))"
RELABEL = START + "[print(n, workspace.label(range(1, 41), f'c{n % 7}')) for n in itertools.count()]"
EXPORT = START + "workspace.export(sys.argv[2], sys.argv[3], task=nbdesk.Task(print))"


def wait_until(is_so):
    deadline = time.monotonic() + 60
    while not (found := is_so()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def running(arguments, **options):
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def killed(script, seed, longest, *arguments):
    """The lines that a script printed before it was killed, at most so many seconds into its work."""
    with running([sys.executable, "-u", "-c", script, *map(str, arguments)]) as process:
        first = process.stdout.readline()
        assert first, process.stderr.read()
        with suppress(subprocess.TimeoutExpired):
            process.wait(random.Random(seed).uniform(0, longest))
        process.kill()
        return (first + process.stdout.read()).splitlines()


def assert_sound(workspace):
    with closing(sqlite3.connect(workspace.folder / "workspace.sqlite")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def workers_of(process):
    with suppress(psutil.Error):
        return [child for child in psutil.Process(process.pid).children() if "tracker" not in " ".join(child.cmdline())]


@pytest.mark.parametrize("seed", SEEDS[0::3])
def test_a_killed_import_loses_nothing_and_can_be_continued(trained, much_mail, seed):
    trained.label(1, "work")
    trained.close()
    killed(IMPORT, seed, 2, trained.folder, much_mail)
    with Workspace(trained.folder) as workspace:
        assert_sound(workspace)
        assert None not in labels(workspace).values()
        workspace.import_mail(much_mail, Labelling("folders"))
        assert Counter(labels(workspace).values()) == {"work": 1, "ham": 1519, "spam": 1520}
        assert len(workspace.word("prize", Field.SUBJECT, "multinomial").taught_by) == 1520


@pytest.mark.parametrize("seed", SEEDS[1::3])
def test_every_acknowledged_label_survives_a_kill(trained, tmp_path, seed):
    trained.close()
    last = int(killed(RELABEL, seed, 0.3, trained.folder)[-1].split()[0])
    possible = [{f"c{last % 7}"}, {f"c{(last + 1) % 7}"}]
    with Workspace(trained.folder) as workspace, Workspace(tmp_path / "restored") as restored:
        assert_sound(workspace)
        restored.restore(trained.folder)
        assert set(labels(workspace).values()) in possible
        assert set(labels(restored).values()) in possible


@pytest.fixture(scope="module")
def large_workspace(much_mail, tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("large")) as workspace:
        workspace.import_mail(much_mail, Labelling("folders"))
        workspace.configure(model="multinomial")
        workspace.rescore()
    return workspace.folder


@pytest.mark.parametrize("seed", SEEDS[2::3])
def test_a_killed_export_leaves_nothing_that_only_looks_complete(large_workspace, tmp_path, seed):
    form, longest = [("mbox", 0.08), ("maildir", 0.3), ("csv", 0.5)][seed // 3 % 3]
    out = tmp_path / "table.csv" if form == "csv" else tmp_path
    killed(EXPORT, seed, longest, large_workspace, out, form)
    for path in tmp_path.glob("[!.]*"):
        if form == "csv":
            assert len(read_table(path)) == 3000
        else:
            with closing((mailbox.mbox if form == "mbox" else mailbox.Maildir)(path)) as box:
                assert len(box) == 1500
    with Workspace(large_workspace) as workspace:
        assert_sound(workspace)
        assert sum(workspace.export(out, form, overwrite=True).counts.values()) == 3000
    assert not list(tmp_path.glob(".nbdesk-*"))


@pytest.mark.skipif(os.name != "posix", reason="workers watch their parent on POSIX")
def test_no_worker_outlives_a_killed_import(tmp_path, much_mail):
    with running(command(tmp_path, "import", much_mail)) as process:
        workers = wait_until(lambda: workers_of(process))
        children = psutil.Process(process.pid).children()
    assert set(workers) <= set(children)
    wait_until(lambda: all(map(has_ended, children)))


@pytest.mark.skipif(os.name != "posix", reason="workers are found by their command line")
def test_a_worker_that_dies_is_reported_and_the_import_can_be_continued(cli, tmp_path, much_mail):
    with running(command(tmp_path / "workspace", "import", much_mail)) as process:
        # Only a worker lowers its priority. Until it has started, a resource tracker looks like one.
        niceness = psutil.Process(process.pid).nice()
        wait_until(lambda: [child for child in workers_of(process) or [] if child.nice() > niceness])[0].kill()
        _, err = process.communicate(timeout=60)
    assert (process.returncode, err.count("\n")) == (1, 1), err
    assert "A worker process stopped" in err
    assert "holds 3,000 unlabelled" in cli("import", much_mail).out


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_stop_signal_ends_an_import_calmly(tmp_path, much_mail, name):
    with running(command(tmp_path, "import", much_mail), start_new_session=True) as process:
        wait_until(lambda: workers_of(process))
        time.sleep(0.05)
        os.killpg(process.pid, signal.Signals[name])
        _, err = process.communicate(timeout=60)
    assert (process.returncode, err) == (130, "nbdesk: Interrupted. What was finished is kept.\n")
