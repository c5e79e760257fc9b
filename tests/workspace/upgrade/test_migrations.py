"""tests/durability/files holds workspaces and backups as the nbdesk of their time wrote them. None is made again."""

import lzma
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from nbdesk import NbdeskError, Workspace
from nbdesk.store import array_file
from nbdesk.store.backup_files import latest_checkpoint
from nbdesk.store.database import FILE_NAME, FORMAT
from nbdesk.workspace.upgrade import migrations, renewal
from tests.workspace.invented import WORKED_EXAMPLE, deliver, ham, labels, message, read_table, spam

FILES = Path(__file__).parents[2] / "durability" / "files"
FOLLOWED_LABELS = {
    **{f"Meeting {n}": "ham" if n else "work" for n in range(3)},
    **{f"Prize {n}": "spam" for n in range(3)},
    "Forged": "ham",
    "Prize 50": "ham",  # which was only opened
}


def unpacked(tmp_path, name):
    (folder := tmp_path / "stored").mkdir()
    (folder / FILE_NAME).write_bytes(lzma.decompress((FILES / f"{name}.sqlite.xz").read_bytes()))
    return folder


@pytest.fixture
def maildir(tmp_path):
    """The source of format-1-followed."""
    root = tmp_path / "Mail"
    for n in range(3):
        deliver(root / "INBOX", f"cur/170000000{n}.a!2,S", ham(n))
        deliver(root / "Junk", f"cur/170000001{n}.a!2,", spam(n))
    forged = message("Forged", "Hello", "x@other.example (<a@friend.example>)")
    deliver(root / "INBOX", "cur/1700000020.a!2,S", forged)
    deliver(root / "INBOX", "cur/1700000030.a!2,S", spam(50))
    return root


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_workspace_opens_whole(tmp_path, mail, version):
    with Workspace(unpacked(tmp_path, f"format-{version}")) as workspace:
        assert labels(workspace) == {
            **{f"Meeting {n}": "ham" if n else "work" for n in range(3)},
            **{f"Prize {n}": "spam" for n in range(3)},
            **{text: label for label, text in WORKED_EXAMPLE},
        }
        catalog = workspace.catalog
        assert [kind for kind, *_ in catalog.instructions()] == ["domain", "lean", "ignore"]
        assert (catalog.settings.options.alpha, catalog.find_class("junk", or_former=True).is_spam) == (0.5, True)
        assert workspace.find("from:desk").tolist() == [4, 5, 6]
        assert workspace.explain(4).prediction.predicted == "spam"
        workspace.export(tmp_path / "out.csv", "csv")
        assert read_table(tmp_path / "out.csv")[0]["text"] == WORKED_EXAMPLE[0][1]
        assert workspace.redo() == "Clear the label of 1 message"
        assert workspace.import_mail(mail).duplicates == 6
        while workspace.undo():
            pass
        assert labels(workspace) == {}


def schema_of(folder):
    with closing(sqlite3.connect(folder / FILE_NAME)) as db:
        names = db.execute("SELECT type, name FROM sqlite_master ORDER BY name").fetchall()
        return {name: db.execute(f"PRAGMA {kind}_info({name})").fetchall() for kind, name in names}


def test_a_migrated_workspace_has_the_tables_of_a_new_one(tmp_path, workspace):
    Workspace(folder := unpacked(tmp_path, "format-1")).close()
    assert schema_of(folder) == schema_of(workspace.folder)


def test_every_label_is_kept_and_those_that_following_gave_can_be_reviewed(tmp_path, maildir):
    with Workspace(unpacked(tmp_path, "format-1-followed")) as workspace:
        workspace.relocate("Mail", maildir)
        assert workspace.update().read == 0
        assert labels(workspace) == FOLLOWED_LABELS
        assert [row.message.subject for row in workspace.messages("origin:followed folder:inbox")] == ["Prize 50"]
        shutil.move(maildir / "INBOX/cur/1700000030.a!2,S", maildir / "Junk/cur")
        assert (workspace.update().relabelled, labels(workspace)["Prize 50"]) == (1, "spam")


def test_a_junk_folder_whose_name_is_now_decoded_keeps_its_labels(tmp_path, maildir):
    folder, old_name = unpacked(tmp_path, "format-1-followed"), "Ind&AOk-sirables"
    (maildir / "Junk").rename(maildir / old_name)
    with closing(sqlite3.connect(folder / FILE_NAME)) as db, db:
        db.execute("UPDATE occurrences SET folder = ? WHERE folder = 'Junk'", (old_name,))
    with Workspace(folder) as workspace:
        workspace.label(workspace.find("subject:prize label:spam"), "mine")
        before = labels(workspace)
        workspace.relocate(1, maildir)
        workspace.update()
        assert labels(workspace) == before


def test_classes_keep_the_digits_that_they_showed_also_through_undo(tmp_path):
    with Workspace(unpacked(tmp_path, "format-1-followed")) as workspace:
        assert workspace.undo() == "Delete the class gone"
        digits = {found.name: found.digit for found in workspace.catalog.classes.values()}
        assert digits == {"spam": 1, "ham": 2, "work": 3, "gone": 4}


def test_a_workspace_opens_in_which_mistaken_values_were_stored(tmp_path):
    with Workspace(unpacked(tmp_path, "format-1-mistaken")) as workspace:
        assert (workspace.catalog.sources[0].followed, workspace.catalog.rules) == (False, [])
        assert workspace.undo() == workspace.redo() == "Mistakes"
        assert labels(workspace) == FOLLOWED_LABELS


def test_stored_mail_is_read_again_once_its_source_is_at_hand(tmp_path, maildir):
    with Workspace(folder := unpacked(tmp_path, "format-1-followed")) as workspace:
        (forged,) = workspace.find("from:a@friend.example")
        workspace.relocate("Mail", maildir)
    with Workspace(folder) as workspace:
        workspace.set_rule("domain", "other.example", "spam")
        assert workspace.find("from:x@other.example verdict:spam").tolist() == [forged]
        assert labels(workspace) == FOLLOWED_LABELS
        with workspace.state().store.database.reading() as db:
            assert not renewal.is_due(db)


@pytest.mark.parametrize("origin", ["stored", "taken before the upgrade"])
def test_a_backup_of_format_1_is_restored(tmp_path, maildir, workspace, origin):
    backup = FILES / "backup-1.labels"
    if origin != "stored":
        Workspace(folder := unpacked(tmp_path, "format-1-followed")).close()
        backup = latest_checkpoint(folder)
    workspace.import_mail(maildir)
    assert workspace.restore(backup).labels == len(FOLLOWED_LABELS)
    assert labels(workspace) == FOLLOWED_LABELS


def test_a_backup_of_a_newer_format_is_refused(tmp_path, workspace):
    array_file.save(tmp_path / "new.labels", {"format": FORMAT + 1, "entries": []}, {})
    with pytest.raises(NbdeskError, match="newer nbdesk"):
        workspace.restore(tmp_path / "new.labels")


def test_a_migration_that_fails_leaves_the_workspace_as_it_was(tmp_path, monkeypatch):
    folder, step = unpacked(tmp_path, "format-1-followed"), migrations.STEPS[1]
    before = schema_of(folder)

    def fail(db):
        step.migrate(db)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setitem(migrations.STEPS, 1, replace(step, migrate=fail))
        with pytest.raises(KeyboardInterrupt):
            Workspace(folder)
    assert schema_of(folder) == before
    with Workspace(folder) as workspace:
        assert labels(workspace) == FOLLOWED_LABELS
