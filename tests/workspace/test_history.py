"""Whatever is done and undone, a workspace equals a plain model of it, and a workspace built afresh."""

from contextlib import suppress
from dataclasses import dataclass, replace

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from nbdesk import Labelling, NbdeskError, Workspace
from tests.workspace.invented import ham, labels, spam, write_mbox

MAILBOXES = {"a": range(4), "b": range(4, 8), "c": range(8, 10)}
PROBE = "free cash meeting agenda prize lunch"

names = st.sampled_from("xyz")
actions = st.one_of(
    st.tuples(st.just("label"), st.sets(st.integers(0, 9), min_size=1), st.none() | names),
    st.tuples(st.sampled_from(["rename_class", "merge_class"]), names, names),
    st.tuples(st.sampled_from(["add_class", "delete_class"]), names),
    st.tuples(st.just("import"), st.sampled_from("abc")),
    st.tuples(st.sampled_from(["undo", "undo", "redo", "restart", "score"])),
)


@dataclass(frozen=True)
class Plain:
    labels: dict[int, str | None]
    classes: frozenset[str]
    by_user: frozenset[int]

    def after(self, action, *values):
        """None for what is refused."""
        name = values[0]
        if action == "import":
            return replace(self, labels=dict.fromkeys(MAILBOXES[name]) | self.labels)
        if action == "label":
            chosen = values[0] & self.labels.keys()
            classes = self.classes | {values[1]} - {None} if chosen else self.classes
            return Plain(self.labels | dict.fromkeys(chosen, values[1]), classes, self.by_user | chosen)
        if action == "add_class":
            return None if name in self.classes else replace(self, classes=self.classes | {name})
        new = values[1] if values[1:] else None
        if name not in self.classes or name == new or (new and (new in self.classes) != (action == "merge_class")):
            return None
        relabelled = {n: new if label == name else label for n, label in self.labels.items()}
        return replace(self, labels=relabelled, classes=(self.classes | {new}) - {name, None})


@pytest.fixture(scope="module")
def mailboxes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mail")
    return {name: write_mbox(folder / name, [(ham, spam)[n % 2](n) for n in ns]) for name, ns in MAILBOXES.items()}


def ids_by_number(workspace):
    snapshot = workspace.snapshot()
    return {int(row.message.subject.split()[1]): row.id for row in snapshot.rows(snapshot.state.ids)}


def act(workspace, mailboxes, action, *values):
    if action == "import":
        workspace.import_mail(mailboxes[values[0]])
    elif action == "label":
        workspace.label([id_ for n, id_ in ids_by_number(workspace).items() if n in values[0]], values[1])
    else:
        getattr(workspace, action)(*values)


def scores(workspace):
    models = ("multinomial", "bernoulli", "complement")
    found = {model: workspace.explain(text=PROBE, model=model).prediction.scores for model in models}
    return {(model, name): score for model in models for name, score in found[model].items()}


@settings(derandomize=True, deadline=None, max_examples=20, database=None, phases=[Phase.generate])
@given(st.lists(actions, min_size=8, max_size=25))
def test_any_sequence_of_changes_equals_a_plain_model_and_a_rebuild(mailboxes, tmp_path_factory, sequence):
    workspace = Workspace(tmp_path_factory.mktemp("workspace"))
    past, future = [Plain({}, frozenset(), frozenset())], []
    start = [("import", "a"), ("label", {0, 2}, "x"), ("label", {1}, "y"), ("score",)]
    try:
        for action, *values in start + sequence:
            if action == "restart":
                workspace.close()
                workspace = Workspace(workspace.folder)
            elif action == "score":
                scores(workspace)
            elif action == "undo":
                assert bool(workspace.undo()) == (len(past) > 1)
                future += [past.pop()] if len(past) > 1 else []
            elif action == "redo":
                assert bool(workspace.redo()) == bool(future)
                past += [future.pop()] if future else []
            else:
                with suppress(NbdeskError):
                    act(workspace, mailboxes, action, *values)
                expected = past[-1].after(action, *values) or past[-1]
                if expected != past[-1]:
                    past, future = [*past, expected], []
                elif action == "import":
                    future = []
            assert {int(subject.split()[1]): label for subject, label in labels(workspace).items()} == past[-1].labels
            assert {found.name for found in workspace.catalog.classes.values()} == past[-1].classes

        with Workspace.temporary() as rebuilt:
            rebuilt.import_mail(list(mailboxes.values())[::-1], Labelling("none"))
            for name in past[-1].classes:
                act(rebuilt, mailboxes, "label", {n for n, label in past[-1].labels.items() if label == name}, name)
            assert scores(workspace) == pytest.approx(scores(rebuilt), abs=1e-9)
    finally:
        workspace.close()


def test_the_tuned_model_owes_nothing_to_the_way_there(trained, mail, tmp_path):
    trained.label([1, 2, 3], "spam")
    trained.rescore()
    trained.undo()
    with Workspace(tmp_path / "rebuilt") as rebuilt:
        rebuilt.add_class("ham")
        rebuilt.import_mail([mail / "spam.mbox", mail / "ham.mbox"], Labelling("folders"))
        expected = rebuilt.explain(text=PROBE).prediction.scores
    assert trained.explain(text=PROBE).prediction.scores == pytest.approx(expected, abs=1e-3)


def test_rules_and_leans_follow_a_merge_and_return_with_an_undo(trained):
    trained.label(1, "work")
    trained.set_rule("domain", "example.com", "work")
    trained.lean("Lunch", "work")
    trained.merge_class("work", "ham")
    assert sorted(trained.catalog.instructions()) == [("domain", "example.com", "ham"), ("lean", "lunch", "ham")]
    trained.delete_class("ham")
    assert trained.catalog.instructions() == []
    trained.undo()
    trained.undo()
    assert {name for *_, name in trained.catalog.instructions()} == {"work"}
