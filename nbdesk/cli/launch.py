"""The commands that open the window."""

import os
import sys
from argparse import Namespace

from nbdesk.cli import system_packages
from nbdesk.cli.listing import show_rows
from nbdesk.cli.output import show
from nbdesk.errors import NbdeskError
from nbdesk.workspace.wording import quoted, title_of
from nbdesk.workspace.workspace import Workspace

DEMO_ROWS = 12


def _has_display() -> bool:
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def open_window(options: Namespace, with_sample: bool = False) -> None:
    if not (_has_display() or os.environ.get("QT_QPA_PLATFORM")):
        raise NbdeskError("There is no display to open the window on. `nbdesk demo` and `nbdesk --help` work here.")
    if missing := system_packages.missing(system_packages.qt_platform()):  # Qt would abort the process.
        raise NbdeskError(f"The window cannot open. {system_packages.advice(missing)}")
    try:
        from nbdesk.gui.app import run
    except ImportError as error:
        raise NbdeskError(f"Qt cannot start: {error}.") from error
    run(options.workspace, options.paths, with_sample)


def demo(options: Namespace) -> None:
    if _has_display():
        open_window(options, with_sample=True)
        return
    with Workspace.sample() as workspace:
        catalog = workspace.catalog
        unlabelled = list(workspace.messages("label:none"))
        labelled = len(workspace.state().examples.ids)
        show(
            f"The sample is invented mail, model-written and model-labelled. Learned from {labelled} labelled messages."
        )
        show("", f"The first {DEMO_ROWS} of the {len(unlabelled)} without a label:", "")
        show_rows(unlabelled[:DEMO_ROWS], as_json=False)
        # The surest spam
        spam = max(unlabelled, key=lambda row: (catalog.class_named(row.predicted or "").is_spam, row.confidence))
        show("", f"Why? Message {spam.id}, {quoted(title_of(spam.message))}:", "", workspace.explain(spam.id).as_text())
        show("", "Now try your own: nbdesk import MAILBOX --labels-from folders")
