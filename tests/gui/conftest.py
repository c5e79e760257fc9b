import gc

import pytest

from nbdesk.gui import theme
from nbdesk.workspace import places
from tests.gui.person import Person
from tests.workspace.invented import ham, spam, write_mbox


@pytest.fixture(scope="session")
def themed(qapp):
    theme.apply("light")


@pytest.fixture
def person(qtbot, themed, tmp_path, monkeypatch):
    """Someone who has just started nbdesk for the first time."""
    monkeypatch.setattr(places, "data_folder", lambda: tmp_path / "data")
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    gc.disable()  # as in the app, so that no worker thread destroys a widget
    someone = Person(qtbot)
    yield someone
    someone.quit()
    gc.collect()
    gc.enable()


@pytest.fixture
def taught(person, mail):
    """The same, after importing 20 ham and 20 spam, and an inbox of 6 with no labels."""
    person.import_(mail)
    person.import_(write_mbox(mail.parent / "new.mbox", [*map(ham, range(20, 23)), *map(spam, range(20, 23))]), "Add")
    return person
