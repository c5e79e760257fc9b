"""A class keeps the digit that labels it."""

from msgspec import json

from nbdesk import Labelling, Workspace
from nbdesk.store import history
from nbdesk.workspace import digits


def digits_of(workspace):
    return {found.name: found.digit for found in workspace.catalog.classes.values()}


def without_digit(stored):
    return json.encode({name: value for name, value in json.decode(stored).items() if name != "digit"})


def test_a_new_class_leaves_the_suggested_ones_their_digits():
    with Workspace.temporary() as workspace:
        workspace.add_class("work")
        assert digits.suggested(workspace.catalog) == {"ham": 1, "spam": 2}
        workspace.add_class("Junk")
        workspace.add_class("ham")
        assert digits_of(workspace) == {"work": 3, "Junk": 2, "ham": 1}


def test_merging_renaming_importing_and_undoing_move_no_digit(mail):
    with Workspace.temporary() as workspace:
        for name in ("ham", "spam", "work", "bills"):
            workspace.add_class(name)
        workspace.merge_class("work", "ham")
        workspace.rename_class("bills", "money")
        workspace.import_mail(mail, Labelling("one", "news"))
        assert digits_of(workspace) == {"ham": 1, "spam": 2, "money": 4, "news": 3}
        for _ in range(3):
            workspace.undo()
        assert digits_of(workspace) == {"ham": 1, "spam": 2, "work": 3, "bills": 4}


def test_a_tenth_class_has_no_digit():
    with Workspace.temporary() as workspace:
        for name in "abcdefghij":
            workspace.add_class(name)
        assert sorted(digits_of(workspace).values()) == list(range(10))
        assert workspace.catalog.classes_by_digit[-1].name == "j"


def test_a_workspace_without_stored_digits_keeps_those_that_it_showed(tmp_path):
    with Workspace(tmp_path / "old") as workspace:
        for name in ("gone", "spam", "ham", "work"):
            workspace.add_class(name)
        workspace.delete_class("gone")
        with workspace._store.database.writing() as db:
            history.rewrite_entries(db, "class/", without_digit)
    with Workspace(tmp_path / "old") as workspace:
        assert digits_of(workspace) == {"spam": 1, "ham": 2, "work": 3}
        assert workspace.undo() == "Delete the class gone"
        assert digits_of(workspace) == {"spam": 1, "ham": 2, "work": 3, "gone": 4}
