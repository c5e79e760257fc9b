"""The servers of the large providers. No other is guessed or probed, since a wrong guess would be sent the password."""

import re
from dataclasses import dataclass
from pathlib import Path

from nbdesk.errors import NbdeskError
from nbdesk.mail.sources.account import Account

TLS_PORT = 993
STARTTLS_PORT = 143
HIGHEST_PORT = 65535

_HOST = re.compile(r"[\w.-]+|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*")  # a name or an IPv4 address, or an IPv6 one


class HostNeeded(NbdeskError):
    """The address is with no provider that nbdesk knows."""


@dataclass(frozen=True)
class Provider:
    name: str
    host: str
    domains: str  # with spaces between them
    note: str  # what the person must do first
    port: int = TLS_PORT
    starttls: bool = False
    needs_token: bool = False


@dataclass(frozen=True)
class Proposal:
    account: Account
    note: str = ""
    needs_token: bool = False  # No password will do.


_GMX_NOTE = "GMX needs IMAP to be switched on first, in its settings on the web."

PROVIDERS = (
    Provider(
        "Gmail",
        "imap.gmail.com",
        "gmail.com googlemail.com",
        "Gmail needs an app password, which Google offers once two-step verification is on.",
    ),
    Provider(
        "Microsoft",
        "outlook.office365.com",
        "outlook.com outlook.de outlook.fr hotmail.com hotmail.co.uk hotmail.de hotmail.fr live.com live.co.uk msn.com",
        "Microsoft takes no passwords. It needs a token command, which prints an OAuth access token.",
        needs_token=True,
    ),
    Provider("iCloud", "imap.mail.me.com", "icloud.com me.com mac.com", "iCloud needs an app-specific password."),
    Provider(
        "Yahoo",
        "imap.mail.yahoo.com",
        "yahoo.com yahoo.co.uk yahoo.de yahoo.fr ymail.com rocketmail.com",
        "Yahoo needs an app password.",
    ),
    Provider("AOL", "imap.aol.com", "aol.com", "AOL needs an app password."),
    Provider("Fastmail", "imap.fastmail.com", "fastmail.com fastmail.fm", "Fastmail needs an app password."),
    Provider("GMX", "imap.gmx.net", "gmx.net gmx.de gmx.at gmx.ch", _GMX_NOTE),
    Provider("GMX", "imap.gmx.com", "gmx.com", _GMX_NOTE),
    Provider(
        "Proton",
        "127.0.0.1",
        "proton.me protonmail.com protonmail.ch pm.me",
        "Proton needs its Bridge to be running. Give the Bridge's password, and the certificate that it exports.",
        port=1143,
        starttls=True,
    ),
)


def provider_of(address: str) -> Provider | None:
    domain = address.strip().rpartition("@")[2].lower()
    return next((provider for provider in PROVIDERS if domain in provider.domains.split()), None)


def propose(
    address: str,
    host: str | None = None,
    port: int | None = None,
    starttls: bool = False,
    user: str | None = None,
    ca_file: str | Path | None = None,
) -> Proposal:
    """The account for an address. What is given goes before the table. Nothing is contacted."""
    address, host = address.strip(), (host or "").strip().lower()
    user = (user or "").strip() or address
    if not address or not (address + user).isprintable():
        raise NbdeskError("An account needs an address and a user name, each on one line.")
    if port is not None and not 0 < port <= HIGHEST_PORT:
        raise NbdeskError(f"A port is a number from 1 to {HIGHEST_PORT}.")
    if host and not _HOST.fullmatch(host):
        raise NbdeskError(f"{host!r} is not the name of a server. Give it alone, as in imap.example.org.")

    provider = _provider_for(address, host)
    if provider:
        host = provider.host
        if port is None and not starttls:
            port = provider.port
        if provider.starttls:
            port, starttls = port or provider.port, True
    elif not host:
        raise HostNeeded(f"nbdesk does not know the IMAP server for {address}. Give its host name.")
    usual_port = STARTTLS_PORT if starttls else TLS_PORT
    certificate = str(Path(ca_file).expanduser().absolute()) if ca_file else None
    account = Account(address, host, port or usual_port, user, starttls, certificate)
    return Proposal(account, provider.note, provider.needs_token) if provider else Proposal(account)


def _provider_for(address: str, host: str) -> Provider | None:
    """A company's own domain may be with a large provider too. Not every server on this computer is Proton's."""
    by_address = provider_of(address)
    if not host or (by_address and by_address.host == host):
        return by_address
    return next((provider for provider in PROVIDERS if provider.host == host and provider.name != "Proton"), None)
