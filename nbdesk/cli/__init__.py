"""The command line. Each command's module is imported only when it runs."""

import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from nbdesk import process, scratch
from nbdesk.cli.arguments import build_parser
from nbdesk.cli.output import say
from nbdesk.errors import AlreadyExists, NbdeskError

INTERRUPTED = 130  # the status that a shell gives for Ctrl+C


def _legible(value: object) -> object:
    """Arguments may hold bytes that are no Unicode. Only paths keep them."""
    if isinstance(value, list):
        return list(map(_legible, value))
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def main(arguments: Sequence[str] | None = None) -> int:
    process.tune()
    given = build_parser().parse_args(arguments)
    options = Namespace(**{name: _legible(value) for name, value in vars(given).items()})
    module_name, function_name = options.run.split(".")
    try:
        with process.on_stop_signals(process.interrupt):
            scratch.clear_leftovers()
            module = import_module(f"nbdesk.cli.{module_name}")
            command = getattr(module, function_name)
            command(options)
            sys.stdout.flush()
    except NbdeskError as error:
        advice = " Add --force to replace it." if isinstance(error, AlreadyExists) else ""
        say(f"nbdesk: {error}{advice}")
        return 1
    except KeyboardInterrupt:
        with suppress(OSError):  # The terminal may have closed.
            say("nbdesk: Interrupted. What was finished is kept.")
        return INTERRUPTED
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would flush, and fail, again
        if not isinstance(error, BrokenPipeError):  # as after `nbdesk list | head`
            say(f"nbdesk: {error.filename or 'Cannot write the output'}: {str(error.strerror).lower()}.")
            return 1
    return 0
