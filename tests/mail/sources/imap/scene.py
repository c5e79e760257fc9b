"""An account, a source that reads it, another mail program, and a stand-in for the workspace's memory."""

from functools import cached_property

from imapclient import IMAPClient

from nbdesk.mail.sources.account import Account
from nbdesk.mail.sources.imap.secrets import Secret
from nbdesk.mail.sources.imap.source import ImapSource
from nbdesk.mail.sources.interface import Finished, Folder, Found, FoundAgain, Left, Look, Marked, Position, Vanished


def letter(subject):
    return f"From: a@example.test\r\nSubject: {subject}\r\n\r\nAbout {subject}.\r\n".encode()


def subject_of(content):
    return content.partition(b"Subject: ")[2].partition(b"\r\n")[0].decode(errors="replace")


def of_kind(kind, changes):
    return [change for change in changes if isinstance(change, kind)]


def subjects(changes):
    return [subject_of(found.record.content) for found in of_kind(Found, changes)]


def account_of(server, **settings):
    usual = {"host": server.host, "port": server.tls_port, "user": server.user, "ca_file": str(server.certificate)}
    return Account(server.user, **usual | settings)


class Memory:
    def __init__(self):
        self.stored_cursors, self.held, self.aliases, self.positions = {}, {}, set(), {}

    def cursors(self, prefix=""):
        return {part: self.stored_cursors.get(part) for part in self.held}

    def marks(self, part):
        return dict(self.held.get(part, {}))

    def knows(self, aliases):
        return self.aliases.intersection(aliases)

    def note(self, change):
        match change:
            case Found(part, record):
                self.held.setdefault(part, {})[record.place] = record.marks
                self.aliases.add(record.alias)
                self.positions[subject_of(record.content)] = Position(part, record.place)
            case FoundAgain(part, place, _, marks):
                self.held.setdefault(part, {})[place] = marks
            case Marked(part, marks):
                self.held[part].update(marks)
            case Left(part, places):
                for place in places:
                    del self.held[part][place]
            case Finished(part, cursor):
                self.held.setdefault(part, {})
                self.stored_cursors[part] = cursor
            case Vanished(part):
                del self.held[part]


class Scene:
    def __init__(self, server, proxy):
        self.server, self.proxy, self.memory = server, proxy, Memory()
        self.account = account_of(server, port=proxy.port)
        self.source = ImapSource(self.account, Secret(self.account, server.password))

    @cached_property
    def other(self):
        """Another mail program."""
        client = IMAPClient(self.server.host, self.server.starttls_port, ssl=False, timeout=20)
        client.login(self.server.user, self.server.password)
        client._cached_capabilities = (b"MOVE", b"UIDPLUS")  # Dovecot obeys them though they are hidden.
        return client

    def close(self):
        self.source.close()
        if "other" in vars(self):
            self.other.shutdown()

    def add(self, *names, folder="INBOX", flags=(), date=None):
        if not self.other.folder_exists(folder):
            self.other.create_folder(folder)
        for name in names:
            self.other.append(folder, letter(name), flags, date)

    def changes(self):
        return self.source.changes(Look(self.memory, lambda share: None))

    def look(self):
        """As in a workspace, the memory lags behind the look."""
        self.proxy.commands.clear()
        changes = list(self.changes())
        for change in changes:
            self.memory.note(change)
        return changes

    def positions(self, *names):
        return [self.memory.positions[name] for name in names]

    def move(self, names, folder):
        """The subjects of the messages that the source says it has moved."""
        moved = [one for some in self.source.move(self.positions(*names), Folder(folder, None)) for one in some]
        return [name for name in names if self.memory.positions[name] in moved]

    def uid(self, name, folder="INBOX"):
        """Leaves the folder open in the other program."""
        self.other.select_folder(folder)
        return self.other.search(["SUBJECT", name])[0]

    def holds(self, folder):
        """The subjects in a folder, with those of mail that is marked as deleted."""
        self.other.select_folder(folder, readonly=True)
        fetched = self.other.fetch(self.other.search(), ["BODY.PEEK[]"])
        return sorted(subject_of(items[b"BODY[]"]) for items in fetched.values())
