from collections import defaultdict
from contextlib import ExitStack

import keyring
import platformdirs
import pytest
from keyring.backends import fail

from nbdesk.mail.sources.imap import secrets
from tests.dovecot import Dovecot
from tests.mail.sources.imap.proxy import Proxy
from tests.mail.sources.imap.scene import Scene


@pytest.fixture(autouse=True)
def own_keyring_and_config(monkeypatch, tmp_path):
    monkeypatch.setattr(keyring.core, "_keyring_backend", fail.Keyring())
    monkeypatch.setattr(platformdirs, "user_config_path", lambda *_, **__: tmp_path / "config")
    monkeypatch.setattr(secrets, "_passwords_of_this_run", {})
    monkeypatch.setattr(secrets, "_refused", defaultdict(set))


@pytest.fixture
def start(tmp_path):
    """Starts a server, with `Dovecot`'s options, and a source that reaches it through a proxy."""
    with ExitStack() as stack:

        def started(**options):
            server = stack.enter_context(Dovecot(tmp_path / "dovecot", **options))
            scene = Scene(server, stack.enter_context(Proxy(server)))
            stack.callback(scene.close)
            return scene

        yield started


@pytest.fixture
def scene(start):
    return start()
