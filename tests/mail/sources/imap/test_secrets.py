import os
import traceback

import keyring
import pytest
from keyring.backends import fail, null
from msgspec.structs import replace

from nbdesk.mail.sources.account import Account
from nbdesk.mail.sources.imap import secrets
from nbdesk.mail.sources.imap.errors import CommandFailed, PasswordNeeded, PasswordRefused
from nbdesk.mail.sources.imap.secrets import Command, Credential, Secret, forget, look_up, remember

ACCOUNT = Account("a@example.test", "127.0.0.1", 993, "a")


class Ring(dict):
    def set_password(self, service, name, password):
        self[service, name] = password

    def get_password(self, service, name):
        return self.get((service, name))

    def delete_password(self, service, name):
        del self[service, name]


@pytest.fixture
def ring(monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", Ring())
    return keyring.get_keyring()


def restart():
    secrets._passwords_of_this_run.clear()


def test_a_password_is_kept_in_the_keyring_for_its_own_server_alone(ring, tmp_path):
    assert remember(ACCOUNT, "pä密")
    restart()
    assert Secret(ACCOUNT).credential() == Credential("pä密")
    assert look_up(replace(ACCOUNT, host="other.test")) is None
    assert not list(tmp_path.iterdir())
    forget(ACCOUNT)
    assert not ring


@pytest.mark.parametrize("backend", [fail.Keyring, null.Keyring])
def test_without_a_keyring_a_password_lasts_for_one_run(monkeypatch, backend):
    monkeypatch.setattr(keyring.core, "_keyring_backend", backend())
    assert not remember(ACCOUNT, "first")
    assert Secret(ACCOUNT).credential().value == "first"
    restart()
    with pytest.raises(PasswordNeeded):
        Secret(ACCOUNT, ask=lambda account: None).credential()
    answers = ["asked once"]
    for _ in range(2):
        assert Secret(ACCOUNT, ask=lambda account: answers.pop()).credential().value == "asked once"


def test_a_refused_password_is_withheld_until_the_person_gives_it_again(ring):
    remember(ACCOUNT, "same")
    secret = Secret(ACCOUNT)
    secret.refusal_of(secret.credential())
    with pytest.raises(PasswordRefused):
        Secret(ACCOUNT).credential()
    assert Secret(ACCOUNT, "same").credential().value == "same"
    remember(ACCOUNT, "same")
    assert secret.credential().value == "same"


def test_a_command_is_kept_in_a_private_file_and_goes_before_the_password(ring, tmp_path):
    remember(ACCOUNT, "old")
    assert remember(ACCOUNT, Command("echo token&& echo notes", gives_token=True))
    assert Secret(ACCOUNT).credential() == Credential("token", is_token=True)
    (file,) = (tmp_path / "config" / "commands").iterdir()
    assert os.name != "posix" or file.stat().st_mode & 0o777 == 0o600
    forget(ACCOUNT)
    assert look_up(ACCOUNT) is None


@pytest.mark.parametrize(
    ("line", "cause"), [("echo {}&& exit 3", "failed with status 3"), ("cd . || echo {}", "nothing")]
)
def test_a_failing_command_is_not_repeated_in_the_error(line, cause):
    word = "hid" + "den"
    command = Command(line.format(word))
    with pytest.raises(CommandFailed, match=cause) as caught:
        Secret(ACCOUNT, command).credential()
    assert word not in f"{traceback.format_exception(caught.value)} {command} {Credential(word)}"
