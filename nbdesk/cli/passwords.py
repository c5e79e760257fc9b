"""Asking for a password that no keyring holds."""

import sys
from getpass import getpass

from nbdesk.mail.sources.account import Account
from nbdesk.workspace.sanitise import one_line


def ask_password(account: Account) -> str | None:
    """None where nobody is there to type it."""
    try:
        return getpass(f"Password for {one_line(account.address)}: ") if sys.stdin.isatty() else None
    except EOFError:
        return None
