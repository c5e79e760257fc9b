"""The IMAP accounts in Thunderbird's settings. Its passwords are never read."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nbdesk.errors import NbdeskError
from nbdesk.mail.sources.account import Account
from nbdesk.mail.sources.imap.providers import STARTTLS_PORT, TLS_PORT, propose
from nbdesk.mail.sources.installed import find_stores

_PREFERENCE = re.compile(r'^user_pref\("(mail\.[^"]+)", *("(?:[^"\\]|\\.)*"|-?\d+)\);', re.MULTILINE)
_IMPLICIT_TLS = "3"  # a socketType. With any other, nbdesk asks for STARTTLS.
_IN_PROFILE = "[ProfD]"

Preferences = dict[str, str]


@dataclass(frozen=True)
class ThunderbirdAccount:
    account: Account
    directory: Path | None  # where Thunderbird keeps its own copy of the same mail


def find_accounts(home: Path | None = None) -> list[ThunderbirdAccount]:
    """An account that several profiles have comes once for each, with that profile's directory."""
    stores = [store.path for store in find_stores(home) if store.path.parent.name in ("ImapMail", "Mail")]
    profiles = dict.fromkeys(store.parent.parent for store in stores)
    return [account for profile in profiles for account in _accounts_in(profile)]


def _accounts_in(profile: Path) -> Iterator[ThunderbirdAccount]:
    """Only the listed accounts count: the settings of a removed one may linger."""
    preferences = _read_preferences(profile / "prefs.js")
    for key in preferences.get("mail.accountmanager.accounts", "").split(","):
        entry = _under(f"mail.account.{key.strip()}.", preferences)
        server = _under(f"mail.server.{entry.get('server')}.", preferences)
        identity = entry.get("identities", "").partition(",")[0]
        account = _account(server, preferences.get(f"mail.identity.{identity}.useremail", ""))
        if account:
            yield ThunderbirdAccount(account, _directory(server, profile))


def _account(server: Preferences, address: str) -> Account | None:
    # Older versions keep the first host and user for good, and note a change under "real".
    host = server.get("realhostname") or server.get("hostname")
    user = server.get("realuserName") or server.get("userName", "")
    if server.get("type") != "imap" or not host:
        return None
    starttls = server.get("socketType") != _IMPLICIT_TLS
    usual_port = STARTTLS_PORT if starttls else TLS_PORT
    try:
        port = int(server.get("port", 0))
        return propose(address or user, host, port if port > 0 else usual_port, starttls, user).account
    except (NbdeskError, ValueError):
        return None


def _directory(server: Preferences, profile: Path) -> Path | None:
    """The relative path goes first, since the absolute one is stale once a profile has been moved."""
    relative = server.get("directory-rel", "")
    if relative.startswith(_IN_PROFILE):
        return profile / relative.removeprefix(_IN_PROFILE)
    return Path(server["directory"]) if server.get("directory") else None


def _read_preferences(path: Path) -> Preferences:
    try:
        text = path.read_text("utf-8", "replace")
    except OSError:
        return {}
    preferences = {}
    for name, value in _PREFERENCE.findall(text):
        with suppress(ValueError):
            preferences[name] = str(json.loads(value, strict=False))
    return preferences


def _under(prefix: str, preferences: Preferences) -> Preferences:
    return {name.removeprefix(prefix): value for name, value in preferences.items() if name.startswith(prefix)}
