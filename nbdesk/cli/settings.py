"""classes, rules and settings."""

from argparse import Namespace
from typing import Any

from msgspec import ValidationError, convert, to_builtins

from nbdesk.cli.output import report, show_json, show_table
from nbdesk.errors import NbdeskError
from nbdesk.workspace.sorting import target_folders
from nbdesk.workspace.workspace import Workspace


def _list(options: Namespace, header: tuple[str, ...], rows: list[tuple[Any, ...]]) -> None:
    if options.json:
        show_json(dict(zip(header, row, strict=True)) for row in rows)
    else:
        show_table([name.title() for name in header], [["" if cell is None else cell for cell in row] for row in rows])


def classes(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace:
        _change_class(workspace, options)
        snapshot = workspace.snapshot()
    labels = snapshot.tally(snapshot.state.labels)
    rows, folders = [], target_folders.by_class(snapshot.state)
    for number, found in snapshot.catalog.classes.items():
        role = "spam" if found.is_spam else None
        rows.append((found.name, labels.get(number, 0), found.colour, role, folders[number], found.digit or None))
    _list(options, ("class", "labels", "colour", "role", "folder", "digit"), rows)


def _change_class(workspace: Workspace, options: Namespace) -> None:
    """The parser allows at most one of these options."""
    if options.add is not None:
        workspace.add_class(options.add)
    elif options.delete is not None:
        workspace.delete_class(options.delete)
    elif options.spam is not None:
        workspace.set_spam(options.spam)
    elif options.not_spam is not None:
        workspace.set_spam(options.not_spam, False)
    elif options.rename:
        name, new_name = options.rename
        workspace.rename_class(name, new_name)
    elif options.merge:
        name, into = options.merge
        workspace.merge_class(name, into)
    elif options.folder:
        name, folder = options.folder
        workspace.set_folder(name, folder)
    elif options.digit:
        name, digit = options.digit
        if not digit.isdecimal():
            raise NbdeskError(f"{digit} is not a digit. Give one from 1 to 9, or 0 for none.")
        workspace.set_digit(name, int(digit))
    elif options.colour:
        name, colour = options.colour
        workspace.recolour_class(name, colour)


def rules(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace:
        if options.kind:
            _change_rule(workspace, options.kind, options.value, options.name, options.remove)
        catalog = workspace.catalog
    _list(options, ("kind", "value", "class"), list(catalog.instructions()))


def _change_rule(workspace: Workspace, kind: Any, value: str | None, name: str | None, remove: bool) -> None:
    needs_class = kind != "ignore" and not remove
    has_class = name is not None
    if value is None or has_class != needs_class:
        arguments = "VALUE" if kind == "ignore" else "VALUE CLASS"
        raise NbdeskError(f"Write `rules {kind} {arguments}`, or `rules {kind} VALUE --remove`.")
    workspace.instruct(kind, value, name, remove)


def settings(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace:
        if options.pairs:
            workspace.configure(**dict(_setting(pair, _current(workspace)) for pair in options.pairs))
        current, stopwords = _current(workspace), workspace.stopwords()
    if options.stopwords:
        report(options.json, stopwords, *stopwords)
    elif options.json:
        show_json([current])
    else:
        show_table(("Setting", "Value"), [(name, _written(value)) for name, value in current.items()])


def _current(workspace: Workspace) -> dict[str, Any]:
    chosen = workspace.catalog.settings
    return {"model": workspace.catalog.model(), "spam_threshold": chosen.spam_threshold, **to_builtins(chosen.options)}


def _written(value: object) -> str:
    return ",".join(value) if isinstance(value, tuple) else str(value).lower()


def _setting(pair: str, current: dict[str, Any]) -> tuple[str, Any]:
    """The value is read as one of the kind that the setting has now."""
    name, _, text = pair.lower().partition("=")
    name = name.replace("-", "_")
    if name not in current or "=" not in pair:
        raise NbdeskError(f"{pair} is not NAME=VALUE. The names are: {', '.join(current)}.")
    if isinstance(current[name], tuple):
        return name, text.replace(",", " ").split()
    if isinstance(current[name], str | None):
        return name, None if text in ("", "none", "off") else text
    spelled_out = {"on": "true", "off": "false"}.get(text, text)
    try:
        return name, convert(spelled_out, type(current[name]), strict=False)
    except ValidationError:
        raise NbdeskError(f"{name} takes a value like {_written(current[name])}, not {text}.") from None
