import json
import os
import time
from dataclasses import dataclass

import pytest

from nbdesk import Labelling, Workspace
from nbdesk.cli import main
from tests.workspace.invented import ham, spam, write_mbox
from tests.workspace.living import Mailbox

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / "workspace") as opened:
        yield opened


@pytest.fixture
def mail(tmp_path):
    """A folder of two mailboxes, ham and spam, with 20 messages each."""
    write_mbox(tmp_path / "mail" / "ham.mbox", map(ham, range(20)))
    write_mbox(tmp_path / "mail" / "spam.mbox", map(spam, range(20)))
    return tmp_path / "mail"


@pytest.fixture
def trained(workspace, mail):
    """Messages 1 to 20 are labelled ham, and 21 to 40 spam."""
    workspace.import_mail(mail, Labelling("folders"))
    return workspace


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.split("\n")[:-1]]


@pytest.fixture
def cli(tmp_path, capsys):
    """Runs a command in this process, on the folder of the `workspace` fixture."""

    def run(*arguments):
        try:
            status = main(["--workspace", str(tmp_path / "workspace"), *map(str, arguments)])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def mailbox(workspace, tmp_path):
    """A Maildir that has yet to be filled and imported, with `start`."""
    return Mailbox(tmp_path / "Mail", workspace)


@pytest.fixture
def days_pass(monkeypatch):
    """Gives a function that puts the clock forward."""
    real, passed = time.time_ns, [0]
    monkeypatch.setattr(time, "time_ns", lambda: real() + passed[0])
    monkeypatch.setattr(time, "time", lambda: time.time_ns() / 1e9)

    def advance(days):
        passed[0] += int(days * 24 * 60 * 60 * 1e9)

    return advance


@pytest.fixture(autouse=True)
def _no_real_keyring_or_config(monkeypatch, tmp_path_factory):
    """Also for the processes that a test starts."""
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.getbasetemp() / "config"))
