"""Full disks, read-only folders, and several processes at once."""

import json
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from nbdesk import Workspace
from tests.workspace.invented import command, files_in, ham, labels, write_mbox, write_table

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")

# Root ignores permissions, unless it gives up the two Linux capabilities that let it (bits 1 and 2).
OBEY_PERMISSIONS = """
import ctypes, os
if os.geteuid() == 0:
    libc, header, sets = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, sets) == 0
    sets[0] &= ~0b110
    assert libc.capset(header, sets) == 0
"""


def refusal_under(hardship, folder, *arguments):
    script = f"{hardship}\nimport sys; from nbdesk.cli import main; sys.exit(main())"
    line = [sys.executable, "-B", "-c", script, "--workspace", folder, *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    return done.stderr


def files_of_at_most(size):
    return f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"


@posix_only
def test_a_full_disk_stops_an_import_that_can_then_be_continued(cli, trained, much_mail):
    trained.close()
    arguments = "import", much_mail, "--labels-from", "folders"
    assert "disk is full" in refusal_under(files_of_at_most(2_000_000), trained.folder, *arguments)
    assert 40 < len(labels(trained)) < 3040
    assert "holds 1,520 ham, 1,520 spam" in cli(*arguments).out


@posix_only
def test_a_full_disk_refuses_a_label_and_loses_none(trained):
    before = labels(trained)
    trained.close()
    assert "disk is full" in refusal_under(files_of_at_most(40_000), trained.folder, "label", "work", 1)
    assert labels(trained) == before


@posix_only
@pytest.mark.parametrize("name", ["out", "out.csv"])
def test_a_full_disk_leaves_no_export(trained, tmp_path, name):
    trained.import_mail(write_table(tmp_path / "long.csv", [("ham", "a long meeting " * 10_000)] * 2))
    trained.rescore()
    trained.close()
    (place := tmp_path / "place").mkdir()
    assert f"Cannot write to {place}" in refusal_under(
        files_of_at_most(100_000), trained.folder, "export", place / name
    )
    assert files_in(place) == {}


@posix_only
def test_read_only_places_are_named(trained, tmp_path):
    before, closed = labels(trained), tmp_path / "closed"
    trained.rescore()
    trained.close()
    closed.mkdir(0o500)
    assert "permission denied" in refusal_under(OBEY_PERMISSIONS, closed / "new", "list")
    assert "permission denied" in refusal_under(OBEY_PERMISSIONS, trained.folder, "export", closed)
    trained.folder.chmod(0o500)
    assert "read-only" in refusal_under(OBEY_PERMISSIONS, trained.folder, "label", "work", 1)
    trained.folder.chmod(0o700)
    assert labels(trained) == before


def test_each_process_sees_the_others_changes(trained):
    trained.rescore()
    trained.label(1, "work")
    subprocess.run(command(trained.folder, "classes", "--rename", "work", "job"), check=True, capture_output=True)
    assert next(trained.messages()).label == "job"
    assert trained.undo() == "Rename work to job"


def test_a_search_goes_on_after_another_workspace_object_purged_the_index(cli, trained, mail, tmp_path):
    cli("import", write_mbox(tmp_path / "more.mbox", [ham(50)]))
    assert len(trained.find("subject:meeting")) == 21
    cli("sources", "--remove", "more.mbox")
    cli("import", write_mbox(tmp_path / "more.mbox", [ham(51), ham(52)]))
    assert len(cli("list", "subject:meeting", "--json").lines) == len(trained.find("subject:meeting")) == 22
    trained.close()
    assert len(cli("list", "subject:meeting", "--json").lines) == 22


def test_two_imports_at_once_store_each_message_once(tmp_path, much_mail):
    lines = [
        command(tmp_path, "import", *paths, "--labels-from", "folders", "--json")
        for paths in ([much_mail], [much_mail / "spam.mbox", much_mail / "ham.mbox"])
    ]
    with ThreadPoolExecutor() as pool:
        receipts = [json.loads(out) for out in pool.map(subprocess.check_output, lines)]
    assert sum(receipt["read"] for receipt in receipts) == sum(receipt["duplicates"] for receipt in receipts) == 3000
    with Workspace(tmp_path) as workspace:
        assert Counter(labels(workspace).values()) == {"ham": 1500, "spam": 1500}


def test_many_may_create_one_workspace_at_once(tmp_path):
    def add_class(number):
        with Workspace(tmp_path / str(number // 4)) as workspace:
            workspace.add_class(str(number))
            workspace.index()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_class, range(40)))
    with Workspace(tmp_path / "9") as workspace:
        assert len(workspace.catalog.classes) == 4
