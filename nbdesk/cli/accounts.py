"""connect."""

import sys
from argparse import Namespace

from nbdesk.cli.output import progress, say
from nbdesk.cli.passwords import ask_password
from nbdesk.cli.sources import report_import
from nbdesk.errors import NbdeskError
from nbdesk.mail.labelling import Labelling
from nbdesk.mail.sources.account import Account
from nbdesk.workspace.importing import add_account
from nbdesk.workspace.workspace import Workspace


def connect(options: Namespace) -> None:
    proposal = add_account.settings_for(
        options.address, options.host, options.port, options.starttls, options.user, options.ca_file
    )
    secret = add_account.secret_of(None, options.password_command, options.token_command)
    if secret is None:
        if proposal.needs_token:
            raise NbdeskError(f"{proposal.note} Give one with --token-command.")
        if proposal.note:
            say(proposal.note)
        secret = _read_password(proposal.account)
    # An account's Sent and Trash are no classes, and nested names stay apart.
    labelling = {None: None, "junk": Labelling("junk")}.get(options.labels_from, Labelling("each"))
    with Workspace(options.workspace) as workspace:
        workspace.log_in(proposal.account, secret)
        with progress() as task:
            receipt = workspace.add_account(proposal.account, labelling, task)
        report_import(workspace, receipt, options.json)


def _read_password(account: Account) -> str:
    password = ask_password(account) if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
    if not password:
        raise NbdeskError(f"The password for {account.address} is needed. Type it, or give --password-command.")
    return password
