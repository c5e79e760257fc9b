"""From an account's settings to an encrypted connection that is logged in."""

import imaplib
import re
import ssl
from contextlib import suppress

from imapclient import IMAPClient, SocketTimeout

from nbdesk.errors import NbdeskError
from nbdesk.mail.sources.account import Account
from nbdesk.mail.sources.imap.errors import Offline, UntrustedServer
from nbdesk.mail.sources.imap.secrets import Credential, Secret
from nbdesk.mail.sources.imap.syntax import quoted

CONNECT_SECONDS = 15
ANSWER_SECONDS = 60  # of silence, while an answer is due

# RFC 5530's codes for a refusal that says nothing about the password, and Gmail's words for one.
_TEMPORARY = re.compile(rb"\[(UNAVAILABLE|INUSE|LIMIT|SERVERBUG)\]|too many simultaneous|bandwidth limits", re.I)


def log_in(account: Account, secret: Secret) -> IMAPClient:
    """Network failures are left to the caller, as OSError or imaplib's error."""
    context = _checking_context(account)
    credential = secret.credential()
    client = _connect(account, context)
    try:
        status, words = _authenticate(client, account.user, credential)
        if status == "OK":
            return client
        # The server's words are not shown, since they may repeat what was sent.
        if _TEMPORARY.search(words):
            raise Offline(f"{account.host} takes no logins just now.")
        raise secret.refusal_of(credential)
    except imaplib.IMAP4.error:
        hang_up(client)
        raise Offline(f"{account.host} broke off the login.") from None
    except BaseException:
        hang_up(client)
        raise


def hang_up(client: IMAPClient) -> None:
    with suppress(OSError):
        client.shutdown()


def _checking_context(account: Account) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=account.ca_file)
    except ssl.SSLError:
        raise NbdeskError(f"{account.ca_file} holds no certificate in PEM format.") from None
    except OSError as error:
        raise NbdeskError(f"Cannot read the certificate {account.ca_file}: {str(error.strerror).lower()}.") from None


def _connect(account: Account, context: ssl.SSLContext) -> IMAPClient:
    timeout = SocketTimeout(CONNECT_SECONDS, ANSWER_SECONDS)
    try:
        client = IMAPClient(account.host, account.port, ssl=not account.starttls, ssl_context=context, timeout=timeout)
        client._imap.debug = 0  # At IMAPClient's level, imaplib logs all that is sent, with the password.
        client.folder_encode = False
        if account.starttls:
            _start_tls(client, account, context)
    except ssl.SSLCertVerificationError as error:
        raise UntrustedServer(
            f"The certificate of {account.host} is not trusted: {error.verify_message.rstrip('.')}. "
            "If the server is your own, name its certificate file."
        ) from None
    except ssl.SSLError as error:
        if error.reason != "WRONG_VERSION_NUMBER":
            raise
        raise UntrustedServer(f"Port {account.port} of {account.host} does not speak TLS. Try STARTTLS.") from None
    except UnicodeError:
        raise NbdeskError(f"{account.host!r} is not the name of a server.") from None
    return client


def _start_tls(client: IMAPClient, account: Account, context: ssl.SSLContext) -> None:
    try:
        if not client.has_capability("STARTTLS"):
            raise UntrustedServer(f"{account.host} offers no encryption on port {account.port}.")
        client.starttls(context)
    except BaseException:
        hang_up(client)
        raise


def _authenticate(client: IMAPClient, user: str, credential: Credential) -> tuple[str, bytes]:
    """IMAPClient's own logins take only ASCII, and report a dropped connection as a refused password."""
    imap = client._imap
    name, value = user.encode(), credential.value.encode(errors="surrogateescape")
    if credential.is_token:
        status, words = _sasl(client, "XOAUTH2", b"user=%b\x01auth=Bearer %b\x01\x01" % (name, value))
    elif "AUTH=PLAIN" in imap.capabilities:
        status, words = _sasl(client, "PLAIN", b"\0%b\0%b" % (name, value))
    else:
        imap.literal = value
        status, words = imap._simple_command("LOGIN", quoted(name))
    if status == "OK":
        imap.state = "AUTH"
    return status, words[-1] or b""


def _sasl(client: IMAPClient, mechanism: str, answer: bytes) -> tuple[str, list[bytes]]:
    answers = iter([answer])  # A second challenge describes a failure, and wants an empty answer.
    client._imap.literal = imaplib._Authenticator(lambda challenge: next(answers, b"")).process
    try:
        status, words = client._imap._simple_command("AUTHENTICATE", mechanism)
    except imaplib.IMAP4.abort:
        raise
    except imaplib.IMAP4.error:  # BAD, which some servers say to a wrong password
        return "BAD", [b""]
    return status, words
