"""A key labels the message that was meant, as the class that was shown, however fast it comes."""

import threading
from contextlib import contextmanager

import numpy as np
import pytest

from nbdesk import Workspace
from nbdesk.gui.lanes import Lane
from nbdesk.workspace.models.trainer import Trainer
from tests.workspace.invented import ham, message, spam, write_mbox


def keys_shown(person):
    """By class, provided that the bar, the menu and the sidebar agree."""
    tab = person.view.messages
    in_menu = {action.text(): action.shortcut().toString() for action in tab.labeller.by_class}
    assert {made.text().strip(): made.toolTip().removeprefix("Press ") for made in tab.label_bar.buttons} == in_menu
    classes = [entry for entry in person.view.sidebar.entries if entry.pile and entry.pile.kind == "class"]
    assert {entry.text: entry.key for entry in classes}.items() <= in_menu.items()
    return in_menu


def labels(person):
    snapshot = person.view.session.snapshot
    return {row.id: row.label for row in snapshot.rows(snapshot.state.ids) if row.label}


def press(person, keys, is_quick):
    if is_quick:
        person.press_quickly(*keys)
    else:
        for key in keys:
            person.press(key)


@pytest.fixture
def beginner(person, tmp_path):
    person.import_(write_mbox(tmp_path / "export.mbox", [*map(ham, range(4)), *map(spam, range(4))]))
    person.go_to("To review")
    return person


@pytest.fixture(params=[False, True], ids=["slowly", "quickly"])
def is_quick(request):
    return request.param


def test_the_suggested_classes_keep_their_keys(beginner, is_quick):
    assert keys_shown(beginner) == {"ham": "1", "spam": "2"}
    first = beginner.view.browser.table.current_id
    press(beginner, ["2", "2", "1"], is_quick)
    assert keys_shown(beginner) == {"ham": "1", "spam": "2"}
    assert labels(beginner)[first] == "spam"
    assert sorted(labels(beginner).values()) == ["ham", "spam", "spam"]


def test_deleting_and_adding_a_class_moves_no_other_key(taught):
    for change in (lambda w: w.add_class("bills"), lambda w: w.delete_class("ham"), lambda w: w.add_class("news")):
        taught.view.session.edit(change)
        taught.wait()
        assert keys_shown(taught).items() >= {"spam": "2", "bills": "3"}.items()
    assert keys_shown(taught)["news"] == "1"


@pytest.mark.parametrize("pile", ["To review", "Unsure", "All"])
def test_a_wrong_key_undo_and_the_right_key_label_one_message(beginner, pile, is_quick):
    beginner.go_to(pile)
    meant = beginner.view.browser.table.current_id
    press(beginner, ["2", "Ctrl+Z", "1"], is_quick)
    assert labels(beginner) == {meant: "ham"}


def test_undo_and_redo_walk_through_the_messages_that_they_change(taught, is_quick):
    taught.go_to("To review")
    first, before = taught.view.browser.table.current_id, labels(taught)
    press(taught, ["2", "2", "2", "Ctrl+Z", "Ctrl+Z", "Ctrl+Z", "Down", "Ctrl+Shift+Z", "1"], is_quick)
    assert labels(taught) == before | {first: "ham"}


def test_an_arrow_key_waits_for_the_undo_before_it(beginner, is_quick):
    beginner.go_to("All")
    beginner.view.browser.messages.go_to(0)
    second = int(beginner.view.browser.messages.ids[1])
    press(beginner, ["2", "Down", "Down", "Ctrl+Z", "Down", "1"], is_quick)
    assert labels(beginner) == {second: "ham"}


def test_undo_returns_to_a_group_that_had_left_the_list(taught, is_quick):
    browser, before = taught.view.browser, labels(taught)
    taught.choose(browser.labels, "Unlabelled")
    taught.choose(browser.grouping, "By sender")
    meant = browser.table.selected_ids().tolist()
    taught.press("2")
    press(taught, ["Ctrl+Z", "1"], is_quick)
    assert labels(taught) == before | dict.fromkeys(meant, "ham")


@contextmanager
def lagging_verdicts(monkeypatch):
    release, rescore = threading.Event(), Trainer.rescore
    monkeypatch.setattr(Trainer, "rescore", lambda *arguments: release.wait(30) and rescore(*arguments))
    try:
        yield
    finally:
        release.set()


@pytest.fixture
def twins(taught, tmp_path):
    """Two like messages, unlike any labelled one. The first is selected."""
    body = "gazebo flamingo trombone marzipan quokka zeppelin walrus origami"
    odd = [message(f"Gazebo flamingo {n}", body, f"x{n}@example.org") for n in (1, 2)]
    taught.import_(write_mbox(tmp_path / "odd.mbox", odd), "Add")
    taught.choose(taught.view.model, "Multinomial")
    taught.go_to("odd.mbox")
    taught.select("Gazebo flamingo 1")
    return taught


def test_accept_stores_the_fresh_verdict_of_a_row_while_the_others_lag(twins, monkeypatch):
    table = twins.view.browser.messages
    other = 1 - table.currentIndex().row()
    assert table.cell_at(other, 1).text == "unsure"
    with lagging_verdicts(monkeypatch):
        twins.qtbot.keyClick(table, "1")
        twins.until(lambda: table.cell_at(other, 1).text == "ham")
        table.go_to(other)
        twins.qtbot.keyClick(table, "a")
    twins.wait()
    assert twins.label_of("Gazebo flamingo 2") == "ham"


def test_accept_stores_the_verdict_of_a_row_that_has_yet_to_be_redrawn(twins):
    table, session, release = twins.view.browser.messages, twins.view.session, threading.Event()
    other = 1 - table.currentIndex().row()
    session.edit(lambda workspace: workspace.set_rule("domain", "example.org", "ham"))
    twins.wait()
    session.lanes.submit(Lane.READING, lambda _: release.wait(30))
    session.edit(lambda workspace: workspace.set_rule("domain", "example.org", "spam"))
    twins.until(lambda: not session.lanes.is_busy(Lane.EDITS))
    table.go_to(other)
    assert table.cell_at(other, 1).text == "ham"
    twins.qtbot.keyClick(table, "a")
    release.set()
    twins.wait()
    assert twins.label_of("Gazebo flamingo 2") == "ham"


def test_accept_stores_the_verdicts_that_a_group_shows(twins):
    browser, session, release = twins.view.browser, twins.view.session, threading.Event()
    session.edit(lambda workspace: workspace.set_rule("domain", "example.org", "ham"))
    twins.choose(browser.grouping, "By sender")
    assert twins.listed("Verdicts") == ["1 ham", "1 ham"]
    (member,) = browser.groups.selected_ids().tolist()
    session.lanes.submit(Lane.SEARCHING, lambda _: release.wait(30))
    session.edit(lambda workspace: workspace.set_rule("domain", "example.org", "spam"))
    twins.until(lambda: not session.lanes.is_busy(Lane.EDITS))
    twins.qtbot.keyClick(browser.groups, "a")
    release.set()
    twins.wait()
    assert labels(twins)[member] == "ham"


def test_a_verdict_for_a_class_that_has_gone_is_not_accepted():
    with Workspace.sample() as workspace:
        snapshot, ids = workspace.rescore(), workspace.find("label:none verdict:spam")
        assert len(ids)
        workspace.delete_class("spam")
        assert workspace.accept_from(snapshot, np.flip(ids)) == 0


def test_accepting_a_group_gives_the_verdicts_that_its_row_shows(taught):
    browser, session = taught.view.browser, taught.view.session
    taught.choose(browser.labels, "Unlabelled")
    taught.press("Ctrl+G")
    row = taught.listed("Sender").index("Ana ana@example.com")
    taught.click_cell(browser.groups, row)
    ids = browser.groups.selected_ids()
    browser.groups.setUpdatesEnabled(False)  # so that the groups are listed again, and not yet drawn again
    session.edit(lambda workspace: workspace.set_rule("sender", "ana@example.com", "spam"))
    taught.wait()
    assert {session.snapshot.catalog.name_of(verdict) for verdict in session.snapshot.verdicts[ids]} == {"spam"}
    taught.press("A")
    assert {session.snapshot.catalog.name_of(label) for label in session.snapshot.state.labels[ids]} == {"ham"}
