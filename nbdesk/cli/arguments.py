"""The commands and their options."""

import sys
from argparse import SUPPRESS, Action, ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NoReturn

from nbdesk.cli.output import say
from nbdesk.errors import NbdeskError

# The core has these too, but importing it would slow `--help` by NumPy's start-up. A test holds them equal.
SORT_COLUMNS = ("id", "label", "verdict", "from", "subject", "date", "size", "folder")
MODELS = ("tuned", "multinomial", "bernoulli", "complement", "gaussian")

USAGE_ERROR = 2  # the exit status, as in argparse
WORDS_LISTED = 30
QUERY = (
    "words to find, and from: subject: list: folder: label: origin: verdict: class: source: before: after:"
    " confidence: is:inbox is:unread is:deleted has:attachment"
)
LABELS_FROM = (
    "junk: spam from junk folders, and ham from the rest; each: a class for each of your own folders;"
    " folders: every folder's name as it stands; gmail: Gmail's labels"
)
EXAMPLES = """examples:
  nbdesk                                            open the window
  nbdesk import ~/Maildir --labels-from junk        learn from your junk folder
  nbdesk import messages.csv                        learn from a table
  nbdesk list verdict:spam after:2026-01-01         find messages
  nbdesk explain 42                                 why did message 42 get its verdict?
  nbdesk label ham 42 43                            correct it
  nbdesk connect ana@example.com                    add an IMAP account
  nbdesk sort --apply                               move spam out of the inbox
  nbdesk classify new.mbox --json                   score a file, and store nothing
  nbdesk export sorted                              write sorted/CLASS.mbox

`nbdesk COMMAND --help` describes a command."""


class _Parser(ArgumentParser):
    command_names: Collection[str] = ()
    _given: Sequence[str] = ()

    def error(self, message: str) -> NoReturn:
        say(f"nbdesk: {message[0].upper()}{message[1:]}. See `{self.prog} --help`.")
        if self._is_filtering() and not sys.stdin.isatty():  # A slip in a recipe must not swallow mail.
            from nbdesk.mail.stamp import unstamped

            sys.stdout.buffer.write(unstamped(sys.stdin.buffer.read()))
        self.exit(USAGE_ERROR)

    def _is_filtering(self) -> bool:
        """The slip may stand after the command's name, or before it."""
        command = next((word for word in self._given if word in self.command_names), None)
        return self.prog == "nbdesk filter" or command == "filter"

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """So that the command that was meant, and not its parent, refuses what is left over."""
        self._given = sys.argv[1:] if args is None else args
        options, rest = super().parse_known_args(args, namespace)
        if rest:
            self.error(f"unrecognised arguments: {' '.join(rest)}")
        return options, rest


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print("nbdesk", version("nbdesk"))
        parser.exit()


class _Commands:
    def __init__(self, parser: _Parser) -> None:
        self._commands = parser.add_subparsers(title="commands", metavar="COMMAND")
        parser.command_names = self._commands.choices

    def add(self, name: str, run: str, summary: str, example: str = "", has_json: bool = True) -> ArgumentParser:
        """`run` names the function that carries the command out, as "module.function" within this package."""
        command = self._commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=f"example:\n  nbdesk {name} {example}".rstrip(),
            formatter_class=RawDescriptionHelpFormatter,
        )
        command.set_defaults(run=run)
        command.add_argument("--workspace", type=Path, default=SUPPRESS, help=SUPPRESS)
        if has_json:
            command.add_argument("--json", action="store_true", help="print JSON, an object a line")
        return command


def refuse_empty_query(query: str | None, advice: str) -> None:
    """An empty --query would match every message, and most likely comes of an unset variable in a script."""
    if query is not None and not query.strip():
        raise NbdeskError(f"The query is empty. {advice}")


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="nbdesk",
        description="Sorts your mail on your own computer, shows exactly why, and learns from each correction.",
        epilog=EXAMPLES,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--workspace", type=Path, metavar="DIR", help="the workspace's folder; it is created if need be"
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    parser.set_defaults(run="launch.open_window", paths=[])
    commands = _Commands(parser)
    _add_import_commands(commands)
    _add_sorting_commands(commands)
    _add_inspection_commands(commands)
    _add_teaching_commands(commands)
    _add_export_commands(commands)
    return parser


def _add_model_option(command: ArgumentParser) -> None:
    command.add_argument("--model", choices=MODELS, help="by default, the workspace's chosen model")


def _add_paths_and_columns(command: ArgumentParser) -> None:
    command.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a mailbox, message, folder, archive or table"
    )
    command.add_argument("--text-column", action="append", default=[], metavar="C", help="may be given several times")
    command.add_argument("--subject-column", metavar="C")


def _add_force_option(command: ArgumentParser) -> None:
    command.add_argument("--force", action="store_true", help="replace what is there")


def _add_import_commands(commands: _Commands) -> None:
    commands.add("demo", "launch.demo", "try the sample mailbox, in a workspace that is thrown away", has_json=False)
    command = commands.add(
        "open", "launch.open_window", "open the window, and import files", "Inbox.mbox", has_json=False
    )
    command.add_argument("paths", nargs="*", type=Path, metavar="PATH")

    command = commands.add("import", "sources.import_", "add messages", "junk.mbox --label spam")
    _add_paths_and_columns(command)
    command.add_argument("--label-column", metavar="C")
    labels = command.add_mutually_exclusive_group()
    labels.add_argument("--label", metavar="CLASS", help="give every message this label")
    labels.add_argument("--labels-from", choices=("junk", "each", "folders", "gmail"), help=LABELS_FROM)

    commands.add("update", "sources.update", "read what is new in the sources, and follow moves between their folders")
    command = commands.add("sources", "sources.sources", "list the sources, or change one", "--remove old.mbox")
    change = command.add_mutually_exclusive_group()
    change.add_argument("--remove", metavar="SOURCE", help="purge its mail from the workspace; this cannot be undone")
    change.add_argument("--follow", metavar="SOURCE")
    change.add_argument("--unfollow", metavar="SOURCE")
    change.add_argument("--moved", nargs=2, metavar=("SOURCE", "PATH"), help="say where it lies now")

    command = commands.add(
        "folders", "folders.folders", "list the folders, or say what one means", "--means Bills work"
    )
    command.add_argument("--source", metavar="SOURCE", help="where there are several")
    change = command.add_mutually_exclusive_group()
    change.add_argument("--means", nargs=2, metavar=("FOLDER", "CLASS"))
    change.add_argument("--no-label", metavar="FOLDER")
    change.add_argument("--labels-from", choices=("junk", "each", "folders", "gmail"), help=LABELS_FROM)

    command = commands.add(
        "restore", "sources.restore", "restore labels and settings from a backup", "damaged-workspace"
    )
    command.add_argument("place", type=Path, metavar="FROM", help="a workspace, or one file of its backups folder")


def _add_sorting_commands(commands: _Commands) -> None:
    command = commands.add("connect", "accounts.connect", "add an IMAP account, and read it", "ana@example.com")
    command.add_argument("address", metavar="ADDRESS")
    command.add_argument("--host", metavar="H", help="needed unless nbdesk knows the provider")
    command.add_argument("--port", type=int, metavar="N")
    command.add_argument("--starttls", action="store_true", help="and not TLS from the first byte")
    command.add_argument("--user", metavar="NAME", help="by default, the address")
    command.add_argument("--ca-file", type=Path, metavar="PEM", help="trust this certificate, and not the system's")
    secret = command.add_mutually_exclusive_group()
    secret.add_argument("--password-command", metavar="CMD", help="prints the password, which is otherwise asked for")
    secret.add_argument("--token-command", metavar="CMD", help="prints an OAuth access token")
    command.add_argument(
        "--labels-from", choices=("junk", "folders", "each"), help="junk and good mail (the default), or each folder"
    )

    command = commands.add("sort", "sorting.sort", "list the moves that would sort the inboxes", "--apply")
    command.add_argument("--apply", action="store_true", help="make them, as one step that can be undone")
    command = commands.add("watch", "sorting.watch", "follow the sources until stopped", "--apply")
    command.add_argument("--apply", action="store_true", help="sort new mail as it arrives")
    command = commands.add("moves", "sorting.moves", "list what nbdesk has moved, and why", "--put-back 12")
    command.add_argument("--put-back", nargs="+", type=int, metavar="ID", help="return these, and learn from it")


def _add_inspection_commands(commands: _Commands) -> None:
    command = commands.add("list", "listing.list_", "list messages, in import order", "from:example.com label:none")
    command.add_argument("query", nargs="*", metavar="QUERY", help=QUERY)
    command.add_argument("--text", action="store_true", help="with each message's text")
    command.add_argument("--sort", choices=SORT_COLUMNS, default="id")
    command.add_argument("--reverse", action="store_true")

    command = commands.add("groups", "listing.groups", "group messages by sender or mailing list", "--by list")
    command.add_argument("query", nargs="*", metavar="QUERY", help=QUERY)
    command.add_argument("--by", choices=("sender", "list"), default="sender")

    command = commands.add(
        "classify", "classify.classify", "score files, and store nothing", "new.csv --output results.csv"
    )
    _add_paths_and_columns(command)
    _add_model_option(command)
    command.add_argument("--model-file", type=Path, metavar="FILE", help="score with a saved model, and no workspace")
    command.add_argument("--output", type=Path, metavar="CSV", help="write the rows and their verdicts to a table")
    command.add_argument("--label-column", metavar="C", help="the true classes, where they are not found by themselves")
    command.add_argument("--accuracy", action="store_true", help="print only the accuracy and the confusion matrix")
    _add_force_option(command)

    command = commands.add(
        "explain", "explain.explain", "say why a message gets its verdict", '--text "Claim your prize"'
    )
    what = command.add_mutually_exclusive_group(required=True)
    what.add_argument("id", nargs="?", type=int, metavar="ID")
    what.add_argument("--file", type=Path, metavar="PATH")
    what.add_argument("--text")
    _add_model_option(command)
    command.add_argument("--why-not", metavar="CLASS", help="compare with this class, and not the runner-up")
    command.add_argument("--more", action="store_true", help="add what would change it, and similar labelled messages")

    command = commands.add(
        "words", "words.words", "list the vocabulary, the most telling words first", "--favouring spam"
    )
    command.add_argument("text", nargs="?", default="", metavar="TEXT", help="only words that hold this")
    command.add_argument("--favouring", metavar="CLASS")
    command.add_argument(
        "--most", type=int, default=WORDS_LISTED, metavar="N", help=f"0 for all; by default, {WORDS_LISTED}"
    )

    command = commands.add("word", "words.word", "show one word's counts, its arithmetic and what taught it", "prize")
    command.add_argument("word", metavar="WORD")
    command.add_argument("--field", choices=("body", "subject", "hidden", "sender", "link"), default="body")
    _add_model_option(command)

    command = commands.add(
        "evaluate", "evaluate.evaluate", "test the models on mail they have not seen", "--report q.html"
    )
    command.add_argument("--split", choices=("auto", "folds", "time"), default="auto")
    command.add_argument("--report", type=Path, metavar="HTML", help="also write a page with the curves")
    _add_force_option(command)


def _add_teaching_commands(commands: _Commands) -> None:
    command = commands.add("label", "labels.label", "label messages", "spam 12 13")
    command.add_argument("name", metavar="CLASS")
    labelling = [
        command,
        commands.add("unlabel", "labels.unlabel", "clear labels", "12"),
        commands.add(
            "accept", "labels.accept", "make verdicts labels, where there are none", '--query "confidence:>99"'
        ),
    ]
    for command in labelling:
        command.add_argument("ids", nargs="*", type=int, metavar="ID")
        command.add_argument("--query", help="all the messages that match")
        command.add_argument("--changes", action="store_true", help="retrain now, and list the verdicts that change")
    commands.add("undo", "labels.undo", "undo the last change")
    commands.add("redo", "labels.redo", "redo what was undone")
    command = commands.add("review", "listing.review", "list the messages whose labels would teach most")
    command.add_argument("--spot-check", action="store_true", help="list only messages drawn at random, to test on")
    commands.add("doubtful", "listing.doubtful", "list the labels that may be wrong")

    command = commands.add("classes", "settings.classes", "list the classes, or change one", "--rename 1 spam")
    change = command.add_mutually_exclusive_group()
    for option in ("--add", "--delete", "--spam", "--not-spam"):
        change.add_argument(option, metavar="CLASS")
    for option, second in (
        ("--rename", "NAME"),
        ("--merge", "INTO"),
        ("--colour", "#RRGGBB"),
        ("--digit", "N"),
        ("--folder", "FOLDER"),
    ):
        change.add_argument(option, nargs=2, metavar=("CLASS", second))

    command = commands.add(
        "rules", "settings.rules", "list or change rules, leans and ignored words", "domain example.com ham"
    )
    command.add_argument("kind", nargs="?", choices=("sender", "domain", "list", "lean", "ignore"))
    command.add_argument("value", nargs="?", metavar="VALUE", help="an address, a domain, a list's id or a word")
    command.add_argument("name", nargs="?", metavar="CLASS")
    command.add_argument("--remove", action="store_true")

    command = commands.add("settings", "settings.settings", "show or change the settings", "alpha=0.1 stemming=english")
    command.add_argument("pairs", nargs="*", metavar="NAME=VALUE")
    command.add_argument("--stopwords", action="store_true", help="list the stopwords in force, and not the settings")


def _add_export_commands(commands: _Commands) -> None:
    command = commands.add("export", "export.export", "write the mail out, class by class", "sorted --format maildir")
    command.add_argument("out", type=Path, metavar="OUT")
    command.add_argument(
        "--format", choices=("mbox", "maildir", "thunderbird", "csv"), help="by default mbox, or csv for OUT.csv"
    )
    command.add_argument("--query", help="only the messages that match")
    command.add_argument("--include-deleted", action="store_true", help="also mail that you have deleted at its source")
    _add_force_option(command)

    command = commands.add(
        "save-model", "export.save_model", "save the trained model to one file", "mine.nbdesk", has_json=False
    )
    command.add_argument("out", type=Path, metavar="FILE")
    _add_model_option(command)
    _add_force_option(command)

    command = commands.add(
        "filter", "filter.filter_", "add X-Nbdesk-* headers to one message", "< message.eml", has_json=False
    )
    _add_model_option(command)
    command.add_argument("--model-file", type=Path, metavar="FILE", help="score with a saved model, and no workspace")
