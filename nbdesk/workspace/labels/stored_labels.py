"""Labels as the rule sees them, read from the ledger and written back to it."""

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.store.history import Change
from nbdesk.store.origins import Origin
from nbdesk.workspace.edits import Editor
from nbdesk.workspace.labels.rule import Label


def read(editor: Editor, ids: Indices) -> dict[int, Label]:
    columns = (editor.change.get(name, ids).tolist() for name in ("label", "origin", "labelled_in", "labelled_at"))
    labels = {}
    for id_, number, origin, folder, time in zip(ids.tolist(), *columns, strict=True):
        found = editor.catalog.classes.get(number)
        name, is_spam = (found.name, found.is_spam) if found else (None, False)
        labels[id_] = Label(name, Origin(origin), folder, is_spam, time)
    return labels


def differ(old: Label, new: Label) -> bool:
    """A label that the person confirms again keeps its folder and its time."""
    return (old.class_name, old.origin) != (new.class_name, new.origin)


def write(editor: Editor, labels: dict[int, Label]) -> None:
    if not labels:
        return
    ids = sorted(labels)
    names = dict.fromkeys(label.class_name for label in labels.values())
    numbers = {name: editor.number_for(name, or_former=True) for name in names}
    ordered = [labels[id_] for id_ in ids]
    editor.label(
        np.array(ids, np.intp),
        [numbers[label.class_name] for label in ordered],
        [label.origin for label in ordered],
        [label.folder for label in ordered],
    )


def write_unasked(editor: Editor, labels: dict[int, Label]) -> None:
    """Write labels into the step that added their source, so that new mail costs no redo.

    A new class is a step of its own. In that old step, a later undo could bring back its namesake.
    """
    for name in dict.fromkeys(label.class_name for label in labels.values()):
        if name and not editor.catalog.find_class(name, or_former=True):
            own_step = Editor(Change(editor.change.db, f"Add the class {name}"))
            own_step.number_for(name)
            editor.catalog = own_step.catalog
    write(editor, labels)
