"""classes, rules and settings."""

from argparse import Namespace
from typing import Any

from msgspec import ValidationError, convert, to_builtins

from nbdesk.cli.output import show_json, show_table
from nbdesk.errors import NbdeskError
from nbdesk.workspace.workspace import Workspace


def _list(options: Namespace, header: tuple[str, ...], rows: list[tuple[Any, ...]]) -> None:
    if options.json:
        show_json(dict(zip(header, row, strict=True)) for row in rows)
    else:
        show_table([name.title() for name in header], [["" if cell is None else cell for cell in row] for row in rows])


def classes(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace:
        for names, change in (
            (options.add, workspace.add_class),
            (options.delete, workspace.delete_class),
            (options.spam, workspace.set_spam),
            (options.not_spam, lambda name: workspace.set_spam(name, False)),
        ):
            if names is not None:
                change(names)
        for pair, change_to in (
            (options.rename, workspace.rename_class),
            (options.merge, workspace.merge_class),
            (options.colour, workspace.recolour_class),
        ):
            if pair:
                change_to(*pair)
        snapshot = workspace.snapshot()
    labels = snapshot.tally(snapshot.state.labels)
    rows = [
        (c.name, labels.get(n, 0), c.colour, "spam" if c.is_spam else None) for n, c in snapshot.catalog.classes.items()
    ]
    _list(options, ("class", "labels", "colour", "role"), rows)


def rules(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace:
        if options.kind:
            _change_rule(workspace, options.kind, options.value, options.name, options.remove)
        catalog = workspace.catalog
    _list(options, ("kind", "value", "class"), list(catalog.instructions()))


def _change_rule(workspace: Workspace, kind: Any, value: str | None, name: str | None, remove: bool) -> None:
    if value is None or (name is None) != (remove or kind == "ignore"):
        raise NbdeskError(
            f"Write `rules {kind} VALUE{' CLASS' * (kind != 'ignore')}`, or `rules {kind} VALUE --remove`."
        )
    workspace.instruct(kind, value, name, remove)


def settings(options: Namespace) -> None:
    with Workspace(options.workspace) as workspace:
        if options.pairs:
            workspace.configure(**dict(_setting(pair, _current(workspace)) for pair in options.pairs))
        current = _current(workspace)
    if options.json:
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
    if (name := name.replace("-", "_")) not in current or "=" not in pair:
        raise NbdeskError(f"{pair} is not NAME=VALUE. The names are: {', '.join(current)}.")
    if isinstance(current[name], tuple):
        return name, text.replace(",", " ").split()
    if isinstance(current[name], str | None):
        return name, None if text in ("", "none", "off") else text
    try:
        return name, convert({"on": "true", "off": "false"}.get(text, text), type(current[name]), strict=False)
    except ValidationError:
        raise NbdeskError(f"{name} takes a value like {_written(current[name])}, not {text}.") from None
