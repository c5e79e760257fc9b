"""Where an account's password or token comes from: the system's keyring, a command, or the person.

Commands are kept in the user's config folder and never in a workspace. A command may itself hold a secret, and a
restored backup must not be able to run one.
"""

import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

import msgspec

from nbdesk.errors import NbdeskError
from nbdesk.files import replacing, writing_to
from nbdesk.mail.sources.account import Account
from nbdesk.mail.sources.imap.errors import CommandFailed, PasswordNeeded, PasswordRefused

KEYRING_SERVICE = "nbdesk"
COMMAND_SECONDS = 120  # It may be waiting for a passphrase.
PRIVATE_FOLDER = 0o700

Ask = Callable[[Account], str | None]  # gives None where the person declines

_passwords_of_this_run: dict[str, str] = {}  # by the account's URL; those that no keyring holds


@dataclass(frozen=True)
class Command:
    """A shell command whose first line of output is the password, or an OAuth access token."""

    line: str = field(repr=False)
    gives_token: bool = False


@dataclass(frozen=True)
class Credential:
    value: str = field(repr=False)
    is_token: bool = False


_refused: defaultdict[str, set[Credential]] = defaultdict(set)  # by the account's URL, until the person gives another


class Secret:
    """Gives the credential for each login: the one given, else the remembered one, else the answer to `ask`.

    Nothing is read, run or asked before a login needs it.
    """

    def __init__(self, account: Account, given: str | Command | None = None, ask: Ask | None = None) -> None:
        self._account, self._given, self._ask = account, given, ask
        self._refused: set[Credential] = set() if given else _refused[account.url]

    def credential(self) -> Credential:
        found = self._given or look_up(self._account) or self._asked()
        credential = _run(found, self._account) if isinstance(found, Command) else Credential(found)
        if credential in self._refused:
            raise self.refusal_of(credential)
        return credential

    def refusal_of(self, credential: Credential) -> PasswordRefused:
        """Notes that the server refused it, so that it is not given again."""
        account = self._account
        self._refused.add(credential)
        if _passwords_of_this_run.get(account.url) == credential.value:
            del _passwords_of_this_run[account.url]
        kind = "token" if credential.is_token else "password"
        return PasswordRefused(f"{account.host} refused the {kind} for {account.user}.")

    def _asked(self) -> str:
        password = self._ask(self._account) if self._ask else None
        if not password:
            raise PasswordNeeded(f"The password for {self._account.address} is needed.")
        _passwords_of_this_run[self._account.url] = password
        self._refused.clear()
        return password


def remember(account: Account, secret: str | Command) -> bool:
    """Used from now on. False where no keyring took the password: it then lasts until nbdesk ends."""
    _refused[account.url].clear()
    if isinstance(secret, Command):  # The keyring is left alone, since opening it may ask the person to unlock it.
        path = _command_file(account)
        with writing_to(path):
            path.parent.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(msgspec.json.encode(secret))
        return True

    import keyring

    forget(account)
    with suppress(Exception):  # Each backend has errors of its own.
        keyring.set_password(KEYRING_SERVICE, account.url, secret)
    if _password_in_keyring(account) == secret:  # The null backend discards a password without a word.
        return True
    _passwords_of_this_run[account.url] = secret
    return False


def look_up(account: Account) -> str | Command | None:
    return _stored_command(account) or _passwords_of_this_run.get(account.url) or _password_in_keyring(account)


def forget(account: Account) -> None:
    import keyring

    _passwords_of_this_run.pop(account.url, None)
    path = _command_file(account)
    with writing_to(path):
        path.unlink(missing_ok=True)
    with suppress(Exception):  # There is no keyring, or no such password.
        keyring.delete_password(KEYRING_SERVICE, account.url)


def _password_in_keyring(account: Account) -> str | None:
    import keyring

    try:
        return keyring.get_password(KEYRING_SERVICE, account.url)
    except Exception:  # There is no keyring, or it stays locked.
        return None


def _command_file(account: Account) -> Path:
    name = sha256(account.url.encode(errors="replace")).hexdigest()
    import platformdirs

    return platformdirs.user_config_path("nbdesk", appauthor=False) / "commands" / f"{name}.json"


def _stored_command(account: Account) -> Command | None:
    path = _command_file(account)
    try:
        return msgspec.json.decode(path.read_bytes(), type=Command)
    except FileNotFoundError:
        return None
    except (OSError, msgspec.DecodeError):
        raise NbdeskError(f"The command for {account.address} cannot be read from {path}. Connect again.") from None


def _run(command: Command, account: Account) -> Credential:
    """No error repeats the command or its output, since either may hold a secret."""
    name = f"The {'token' if command.gives_token else 'password'} command for {account.address}"
    try:
        done = subprocess.run(
            command.line,
            shell=True,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=COMMAND_SECONDS,
            env=_environment(),
        )
    except subprocess.TimeoutExpired:
        raise CommandFailed(f"{name} did not end within {COMMAND_SECONDS} seconds.") from None
    except (OSError, ValueError):
        raise CommandFailed(f"{name} could not be started.") from None
    if done.returncode:
        raise CommandFailed(f"{name} failed with status {done.returncode}.")
    first_line = done.stdout.partition(b"\n")[0].removesuffix(b"\r")
    if not first_line:
        raise CommandFailed(f"{name} printed nothing.")
    return Credential(first_line.decode(errors="surrogateescape"), command.gives_token)


def _environment() -> dict[str, str]:
    """PyInstaller points LD_LIBRARY_PATH at the bundle's libraries, which would break programs such as gpg."""
    environment = dict(os.environ)
    if getattr(sys, "frozen", False):
        environment["LD_LIBRARY_PATH"] = environment.get("LD_LIBRARY_PATH_ORIG", "")
    return environment
