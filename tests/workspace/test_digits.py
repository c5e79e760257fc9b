"""A class keeps the digit that labels it."""

import pytest

from nbdesk import Labelling, Workspace
from nbdesk.errors import NbdeskError
from nbdesk.workspace import digits


def digits_of(workspace):
    return {found.name: found.digit for found in workspace.catalog.classes.values()}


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


def test_a_digit_that_is_taken_is_swapped_in_one_step(trained):
    trained.set_digit("spam", 1)
    assert digits_of(trained) == {"ham": 2, "spam": 1}
    trained.undo()
    trained.set_digit("ham", 0)
    assert digits_of(trained) == {"ham": 0, "spam": 2}
    with pytest.raises(NbdeskError, match="from 1 to 9"):
        trained.set_digit("ham", 10)
