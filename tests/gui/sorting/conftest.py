import pytest

from nbdesk import Workspace
from nbdesk.workspace import paths
from tests.gui.sorting.steps import describe_account
from tests.mail.sources.imap.conftest import own_keyring_and_config, start  # noqa: F401
from tests.workspace.invented import ham, spam
from tests.workspace.living import Mailbox


@pytest.fixture
def maildir(home, tmp_path):
    """Imported, with prizes 50 to 52 and meeting 50 new in its inbox."""
    with Workspace(paths.default_workspace()) as workspace:
        mailbox = Mailbox(tmp_path / "Mail", workspace).start()
        for subject in ("Prize 50", "Prize 51", "Prize 52", "Meeting 50"):
            mailbox.deliver(subject)
        workspace.update()
    return mailbox


@pytest.fixture
def owner(maildir, request):
    """Someone who has started nbdesk on that Maildir."""
    return request.getfixturevalue("person")


@pytest.fixture
def served(start):  # noqa: F811
    """A server with 20 good messages, 20 in Junk, and prizes 50 and 51 in the inbox."""
    scene = start()
    for number in range(20):
        scene.server.deliver(ham(number), "Archive", "S")
        scene.server.deliver(spam(number), "Junk")
    for number in (50, 51):
        scene.server.deliver(spam(number))
    return scene


@pytest.fixture
def connected(served, person):
    """Someone who has added that account."""
    person.click("Add an account…")
    describe_account(person, served, served.server.password)
    person.click("Connect")
    person.until(lambda: any(sent == "IDLE" for sent in served.proxy.commands))
    person.wait()
    return person
