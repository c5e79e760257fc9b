import gc

import pytest

from nbdesk import Workspace
from nbdesk.gui import theme
from nbdesk.mail.labelling import Labelling
from nbdesk.workspace import paths
from tests.gui.person import Person
from tests.workspace.invented import ham, spam, write_mbox


@pytest.fixture(scope="session")
def themed(qapp):
    theme.apply("light")


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "data_folder", lambda: tmp_path / "data")
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)


@pytest.fixture
def person(qtbot, themed, home):
    """Someone who has just started nbdesk."""
    gc.disable()  # as in the app, so that no worker thread destroys a widget
    someone = Person(qtbot)
    yield someone
    someone.quit()
    gc.collect(0)  # With collection off, all that the test made is still in the youngest generation.
    gc.enable()


@pytest.fixture
def taught(home, mail, request):
    """The same, with 20 ham and 20 spam, and an inbox of 6 with no labels."""
    with Workspace(paths.default_workspace()) as workspace:
        workspace.import_mail(mail, Labelling("folders"))
        workspace.import_mail(write_mbox(mail.parent / "new.mbox", [*map(ham, (20, 21, 22)), *map(spam, (20, 21, 22))]))
    return request.getfixturevalue("person")
