"""filter, for procmail, maildrop and fdm."""

import sys
from argparse import Namespace

from nbdesk.cli.output import say
from nbdesk.errors import NbdeskError
from nbdesk.mail.stamp import unstamped


def filter_(options: Namespace) -> None:
    """Whatever fails, the message passes and the status is 0: any other would make some programs bounce it."""
    raw = sys.stdin.buffer.read()
    try:
        raw = _stamped(raw, options)
    except Exception as error:
        cause = str(error) if isinstance(error, NbdeskError) else f"It failed with {type(error).__name__}."
        say(f"nbdesk: The message passes with no verdict. {cause}")
        raw = unstamped(raw)
    sys.stdout.buffer.write(raw)


def _stamped(raw: bytes, options: Namespace) -> bytes:
    from nbdesk.workspace import on_delivery
    from nbdesk.workspace.models import classify_files, model_file
    from nbdesk.workspace.workspace import Workspace

    if options.model_file:
        return classify_files.stamped(raw, model_file.load(options.model_file))
    with Workspace(options.workspace) as workspace:
        return classify_files.stamped(raw, on_delivery.classifier(workspace, options.model))
