"""What can go wrong with an account. Importing this loads no IMAP library."""

from nbdesk.errors import NbdeskError


class Offline(NbdeskError):
    """The server cannot be reached just now. Trying again later may help."""


class CommandFailed(Offline):
    """A password or token command gave nothing, as a token command does without a network."""


class PasswordNeeded(NbdeskError):
    """None is remembered, and nobody gave one."""


class PasswordRefused(NbdeskError):
    """It is not sent again, since servers lock an account after a few refusals."""


class UntrustedServer(NbdeskError):
    """Its certificate failed the check, or it offers no encryption. No password has been sent."""


class Refused(NbdeskError):
    """The server said no to a command. The connection is still good."""


class QuotaFull(Refused):
    """The account has no room left."""


class FolderGone(Refused):
    """The folder cannot be opened, or its UIDs have come to mean other messages."""


def no_safe_move(host: str) -> str:
    return f"{host} has no safe way to move mail (it offers neither MOVE nor UIDPLUS). Export the sorted mail instead."
