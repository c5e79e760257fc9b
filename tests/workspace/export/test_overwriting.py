"""What a forced export replaces, removes and leaves alone."""

import json
import shutil
from pathlib import Path

import pytest

from nbdesk import Labelling, NbdeskError, Task, Workspace
from nbdesk.errors import AlreadyExists
from nbdesk.workspace.export import mailboxes, manifest
from tests.workspace.invented import WORKED_EXAMPLE, files_in, ham, write_mbox, write_table


@pytest.fixture(params=["mbox", "maildir"])
def form(request):
    return request.param


@pytest.fixture
def out(trained, tmp_path, form):
    trained.export(tmp_path / "out", form)
    return tmp_path / "out"


def classes_in(out):
    return sorted(path.stem for path in out.glob("[!.]*"))


def deliver(out, name):
    if (out / name).is_dir():
        (out / name / "new" / "1700000000.mine").write_bytes(ham(99))
    else:
        write_mbox(out / f"{name}.mbox", [ham(99)])


def assert_refused(workspace, out, form, cause):
    before = files_in(out)
    with pytest.raises(NbdeskError, match=cause) as refusal:
        workspace.export(out, form, overwrite=True)
    assert not isinstance(refusal.value, AlreadyExists)
    assert files_in(out) == before


def test_a_mailbox_that_no_export_recorded_stays(trained, out, form):
    (out / manifest.FILE_NAME).unlink()
    assert_refused(trained, out, form, "not known to come from an export")
    (out / manifest.FILE_NAME).write_bytes(b"\xff[")
    assert_refused(trained, out, form, "not known to come from an export")


def test_a_changed_mailbox_stays(trained, out, form):
    deliver(out, "spam")
    assert_refused(trained, out, form, "has changed")


def test_a_mailbox_that_changes_during_the_export_stays(trained, out, form):
    with pytest.raises(NbdeskError, match="has changed"):
        trained.export(out, form, overwrite=True, task=Task(lambda _: deliver(out, "ham")))


def test_nothing_is_replaced_while_originals_are_missing(trained, mail, out, form):
    write_mbox(mail / "ham.mbox", [ham(0)])
    assert_refused(trained, out, form, "19 messages")


def test_another_workspace_replaces_an_export_only_if_it_has_its_mail(mail, out, form, tmp_path):
    with Workspace(tmp_path / "other") as other:
        other.import_mail(write_mbox(tmp_path / "one.mbox", [ham(0)]), Labelling("one", "ham"))
        assert_refused(other, out, form, "19 messages that no source")
        other.import_mail(mail, Labelling("folders"))
        assert sum(other.export(out, form, overwrite=True).counts.values()) == 40


def test_exported_rows_can_be_replaced(trained, out, form, tmp_path):
    trained.import_mail(write_table(tmp_path / "t.csv", WORKED_EXAMPLE * 2))
    assert trained.export(out, form, overwrite=True) == trained.export(out, form, overwrite=True)


def test_an_import_passes_over_the_manifest(out, tmp_path):
    with Workspace(tmp_path / "other") as other:
        receipt = other.import_mail(out)
    assert (receipt.read, receipt.details()) == (40, [])


def test_the_mailbox_of_an_emptied_class_is_removed(trained, out, form):
    trained.label(range(21, 41), "ham")
    assert "Removed spam" in trained.export(out, form, overwrite=True).summary()
    assert classes_in(out) == ["ham"]


def test_the_changed_mailbox_of_an_emptied_class_stays_and_is_named(trained, out, form):
    trained.label(range(21, 41), "ham")
    deliver(out, "spam")
    assert list(trained.export(out, form, overwrite=True).kept.values()) == ["it has changed since"]
    assert classes_in(out) == ["ham", "spam"]


def test_a_partial_export_removes_no_mail_that_it_lacks(trained, out, form):
    assert trained.export(out, form, [1], overwrite=True).removed == []
    trained.label(range(21, 41), "ham")
    assert trained.export(out, form, range(1, 40), overwrite=True).removed == []
    assert classes_in(out) == ["ham", "spam"]


def test_a_change_of_format_removes_only_emptied_classes(trained, out, form):
    trained.label(range(21, 41), "ham")
    trained.export(out, "maildir" if form == "mbox" else "mbox", overwrite=True)
    assert classes_in(out) == ["ham", "ham"]


def test_an_export_that_stopped_between_two_mailboxes_can_be_repeated(trained, out, form, monkeypatch):
    def stop_after(part, target, put=mailboxes._put_in_place):
        put(part, target)
        raise KeyboardInterrupt

    trained.label(1, "spam")
    with monkeypatch.context() as patch:
        patch.setattr(mailboxes, "_put_in_place", stop_after)
        with pytest.raises(KeyboardInterrupt):
            trained.export(out, form, overwrite=True)
    assert sorted(trained.export(out, form, overwrite=True).counts.values()) == [19, 21]


def test_a_manifest_reaches_below_its_folder_and_never_outside(tmp_path):
    nested = write_mbox(tmp_path / "out" / "Work.sbd" / "Bills", [ham(0)])
    outside = Path(shutil.copy(nested, tmp_path))
    names = ["Work.sbd/Bills", "../Bills", str(outside), "."]
    recorded = dict.fromkeys(names, (manifest.fingerprint(nested, Task()),))
    (tmp_path / "out" / manifest.FILE_NAME).write_text(json.dumps(recorded))
    found = manifest.Manifest(tmp_path / "out")
    assert found.mailboxes() == [nested]
    assert found.is_unchanged(nested, Task())


def test_an_incomplete_export_fails(cli, trained, mail, tmp_path):
    write_mbox(mail / "ham.mbox", [ham(0)])
    outcome = cli("export", tmp_path / "out", "--json")
    assert (outcome.status, len(json.loads(outcome.out)["missing"])) == (1, 19)


@pytest.mark.parametrize("target", ["box", "note.eml", "."])
def test_no_single_file_takes_the_place_of_mail_or_a_folder(cli, trained, mail, tmp_path, target):
    mine = write_mbox(tmp_path / "mine" / "box", [ham(99)]).parent
    (mine / "note.eml").write_bytes(ham(98))
    before = files_in(mine)
    commands = [["export", "--format", "csv"], ["evaluate", "--report"], ["classify", mail, "--output"], ["save-model"]]
    for command in commands:
        outcome = cli(*command, mine / target, "--force")
        assert outcome.status == 1
        assert ("is a folder" if target == "." else "holds mail") in outcome.err
    assert files_in(mine) == before
