"""Changing what a source's folders mean, after its import."""

import numpy as np
from msgspec.structs import replace

from nbdesk.mail.labelling import Labelling
from nbdesk.store import occurrences
from nbdesk.workspace.catalog import UNSURE, Source, plain
from nbdesk.workspace.edits import Editor
from nbdesk.workspace.labels import rule, stored_labels
from nbdesk.workspace.labels.places import Places
from nbdesk.workspace.labels.settle import SETTLED_AT_ONCE, histories


def remap(editor: Editor, source: Source, labelling: Labelling) -> int:
    """The labels that its folders gave follow, and the person's own stay. Gives how many messages changed class."""
    db, count = editor.change.db, 0
    for name in [*labelling.folders.values(), *labelling.tags.values()]:
        if plain(name) == UNSURE:
            editor.add_class(name)  # which refuses, and says why
    old = Places(db, editor.catalog)
    editor.put(replace(source, labelling=labelling))
    new = Places(db, editor.catalog)
    in_source = np.unique(occurrences.in_sources(db, [source.number]))
    for start in range(0, len(in_source), SETTLED_AT_ONCE):
        ids = in_source[start : start + SETTLED_AT_ONCE]
        before, changed = stored_labels.read(editor, ids), {}
        for id_, history in histories(db, new, {id_: {} for id_ in ids.tolist()}).items():
            here = [one for one in history.occurrences if new.folders[one.folder].source == source.number]
            present = [one for one in here if one.departed is None]
            copies = present or here  # Deleted mail keeps following the folder that it last lay in.
            old_class, speaker = old.of(old.speaking_for(copies)).class_name, new.speaking_for(copies)
            has_old_class = old_class is not None and before[id_].class_name == old_class
            if old_class == new.of(speaker).class_name or not (present or has_old_class):
                continue
            event = rule.Remapped(
                old_class, new.of(speaker), speaker.marks, history.is_by_nbdesk(speaker), bool(speaker.arrived)
            )
            label = rule.after(before[id_], event)
            if stored_labels.differ(before[id_], label):
                changed[id_] = label
                count += label.class_name != before[id_].class_name
        stored_labels.write(editor, changed)
    return count
