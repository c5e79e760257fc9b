"""folders."""

from argparse import Namespace

from nbdesk.cli.output import say, show_json, show_table
from nbdesk.errors import NbdeskError
from nbdesk.mail.labelling import Labelling
from nbdesk.workspace.browse.folder_tree import FolderInfo
from nbdesk.workspace.wording import counted
from nbdesk.workspace.workspace import Workspace


def folders(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace:
        if options.means or options.no_label or options.labels_from:
            say(f"{counted(_change(workspace, options), 'message')} changed class.")
        found, catalog = workspace.folders(), workspace.catalog
    if options.source:
        found = [folder for folder in found if folder.source == catalog.source_named(options.source).number]
    if options.json:
        show_json(map(_as_json, found))
        return
    rows = [(catalog.source_numbered(f.source).name, f.name, f.messages, _meaning(f)) for f in found]
    show_table(("Source", "Folder", "Messages", "Class"), rows)
    for line in remarks(found):
        say(line)


def remarks(found: list[FolderInfo]) -> list[str]:
    """What the person should know or answer about these folders."""
    notes = [f"{folder.name}: {folder.note}" for folder in found if folder.note]
    return notes + [
        f'The folder {folder.name} is new. Say what it means: nbdesk folders --means "{folder.name}" CLASS'
        for folder in found
        if folder.is_unexplained
    ]


def _change(workspace: Workspace, options: Namespace) -> int:
    if not options.labels_from:
        folder, class_name = options.means or (options.no_label, None)
        return workspace.map_folder(folder, class_name, options.source)
    sources = workspace.catalog.sources
    if options.source is None and len(sources) != 1:
        raise NbdeskError("Say which source is meant, with --source. See `nbdesk sources`.")
    return workspace.remap(options.source or sources[0].number, Labelling(options.labels_from))


def _meaning(folder: FolderInfo) -> str:
    return "?" if folder.is_unexplained else folder.class_name or ""


def _as_json(folder: FolderInfo) -> dict[str, object]:
    return {
        "source": folder.source,
        "folder": folder.name,
        "messages": folder.messages,
        "use": folder.use,
        "class": folder.class_name,
        "unexplained": folder.is_unexplained,
        "note": folder.note,
    }
