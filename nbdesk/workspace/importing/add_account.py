"""Adding an IMAP account as a source."""

from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from nbdesk.errors import NbdeskError
from nbdesk.mail.labelling import Labelling
from nbdesk.mail.sources.account import Account
from nbdesk.mail.sources.imap import providers, secrets, thunderbird_accounts
from nbdesk.mail.sources.imap.providers import Proposal
from nbdesk.mail.sources.imap.secrets import Command, Secret
from nbdesk.mail.sources.interface import Folder, Look
from nbdesk.mail.tables.columns import Columns
from nbdesk.store import history
from nbdesk.store.database import advance
from nbdesk.store.source_parts import StoredMemory
from nbdesk.store.store import Store
from nbdesk.task import Task
from nbdesk.workspace.catalog import Source
from nbdesk.workspace.edits import Editor, editing
from nbdesk.workspace.importing import pipeline
from nbdesk.workspace.importing.add_source import by_real_path, real_path
from nbdesk.workspace.importing.open_source import at_work_on
from nbdesk.workspace.importing.reading import Reading
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.importing.records import PathName
from nbdesk.workspace.labels.remap import remap


def settings_for(
    address: str, host: str | None, port: int | None, starttls: bool, user: str | None, ca_file: PathName | None
) -> Proposal:
    """What is given goes before Thunderbird's settings, and those before the table. Nothing is contacted."""
    if host is None:
        for found in thunderbird_accounts.find_accounts():
            known = found.account
            if known.address.casefold() == address.strip().casefold():
                host, user = known.host, user or known.user
                if port is None and not starttls:
                    port, starttls = known.port, known.starttls
                break
    return providers.propose(address, host, port, starttls, user, None if ca_file is None else Path(ca_file))


def secret_of(password: str | None, password_command: str | None, token_command: str | None) -> str | Command | None:
    if [password, password_command, token_command].count(None) < 2:
        raise NbdeskError("Give only one of a password, a password command and a token command.")
    if password_command is not None:
        return Command(password_command)
    return password if token_command is None else Command(token_command, gives_token=True)


def log_in(store: Store, account: Account, given: str | Command | None) -> list[Folder]:
    """Try a password or a command, and remember it only if it works. Gives the account's folders."""
    from nbdesk.mail.sources.imap.source import ImapSource

    secret = Secret(account, given, store.connections.ask)
    with closing(ImapSource(account, secret)) as opened:
        folders = opened.folders()
    working = given or secrets.look_up(account)
    if working:
        secrets.remember(account, working)
    return folders


def add(store: Store, account: Account, labelling: Labelling | None, task: Task) -> Receipt:
    """An account that is a source already takes the new settings, and is read on from where it was."""
    description, receipt = f"Add the account {account.address}", Receipt()
    with editing(store, description) as editor:
        if editor.catalog.content != "text":
            raise NbdeskError("This workspace is for numbers. Use a new workspace for mail.")
        history.forget_undone(editor.change.db)
        source = next((known for known in editor.catalog.sources if _is_same(known.account, account)), None)
        if source is None:
            number = advance(editor.change.db, "sources")
            source = Source(number, account.url, labelling or Labelling("junk"), Columns())
        elif labelling and labelling != source.labelling:
            receipt.relabelled += remap(editor, source, labelling)
        source = replace(source, path=account.url, account=account, labelling=labelling or source.labelling)
        editor.put(source)
        _stop_following_copies(editor, account)
    with at_work_on(store, source, task) as opened:
        memory = StoredMemory(store.database, source.number)
        changes = opened.changes(Look(memory, lambda share: task.report(f"Reading {source.name}", share)))
        reading = Reading(store, [source], True, description, editor.change.step)
        pipeline.run(reading, ((source.number, change) for change in changes), task, receipt)
    return receipt


def _stop_following_copies(editor: Editor, account: Account) -> None:
    """Thunderbird's copy of the account holds the same messages, and would show each move a second time, and late."""
    local = by_real_path(editor.catalog)
    for found in thunderbird_accounts.find_accounts():
        copy = local.get(real_path(found.directory)) if found.directory else None
        if copy and _is_same(found.account, account):
            editor.put(replace(copy, followed=False))


def _is_same(known: Account | None, account: Account) -> bool:
    return known is not None and (known.host, known.user) == (account.host, account.user)
