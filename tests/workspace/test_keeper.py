"""Following and retraining, with no window."""

from dataclasses import dataclass

import pytest

from nbdesk import Labelling, Workspace
from nbdesk.errors import Cancelled, NbdeskError
from nbdesk.task import Task
from nbdesk.workspace.keeper import LOOKS_COMPARED, SECONDS_BETWEEN_TRAININGS, Chore, Keeper
from tests.workspace.invented import deliver, ham, spam, write_mbox


@dataclass
class Clock:
    now: float = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def keeper(workspace, clock):
    return Keeper(workspace, clock)


def refuse(*_):
    raise NbdeskError("Refused.")


def test_nothing_is_due_in_a_new_workspace(keeper, workspace):
    assert keeper.due(workspace.snapshot()) == []


def test_the_first_verdicts_do_not_wait_for_the_recount(keeper, trained):
    assert keeper.due(trained.snapshot()) == [Chore.RECOUNT, Chore.RESCORE]
    assert keeper.due(trained.snapshot(), running=[Chore.RECOUNT, Chore.RESCORE]) == []


def test_after_a_label_the_recount_goes_first(keeper, trained):
    keeper.keep_up(Task())
    trained.label(1, "spam")
    assert keeper.due(trained.snapshot()) == [Chore.RECOUNT]
    assert keeper.due(trained.snapshot(), running=[Chore.RECOUNT]) == []
    assert keeper.due(trained.recount()) == [Chore.RESCORE]


def test_while_an_account_is_read_all_models_are_trained_at_intervals(keeper, trained, clock):
    keeper.keep_up(Task())
    trained.label(1, "spam")
    assert keeper.due_while_reading(trained.snapshot()) == []
    clock.now += SECONDS_BETWEEN_TRAININGS
    assert keeper.due_while_reading(trained.snapshot(), running=[Chore.RESCORE]) == []
    assert keeper.due_while_reading(trained.snapshot()) == [Chore.RECOUNT, Chore.RESCORE]


def test_indexing_waits_for_training_and_edits_and_is_due_again_with_new_mail(keeper, trained, tmp_path):
    trained.recount()
    snapshot = trained.rescore()
    assert keeper.due(snapshot, is_editing=True) == []
    assert keeper.due(snapshot) == [Chore.INDEX]
    keeper.note_start(Chore.INDEX, snapshot)
    assert keeper.due(snapshot) == []
    trained.import_mail(write_mbox(tmp_path / "new.mbox", [ham(30)]))
    trained.recount()
    assert keeper.due(trained.rescore()) == [Chore.INDEX]


def test_training_that_failed_is_not_tried_again_until_a_label_changes(keeper, trained, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(trained, "rescore", refuse)
        with pytest.raises(NbdeskError, match="Refused"):
            keeper.keep_up(Task())
    keeper.keep_up(Task())
    assert not trained.snapshot().is_up_to_date
    trained.label(1, "spam")
    keeper.keep_up(Task())
    assert trained.snapshot().is_up_to_date


def test_training_that_was_cancelled_is_tried_again(keeper, trained, monkeypatch):
    def cancel(*_):
        raise Cancelled

    monkeypatch.setattr(trained, "rescore", cancel)
    with pytest.raises(Cancelled):
        keeper.keep_up(Task())
    assert keeper.due(trained.snapshot()) == [Chore.RESCORE]


@pytest.mark.parametrize(("seconds_looking", "seconds_of_rest"), [(0, 1), (0.125, 37.5), (10, 60)])
def test_slow_looks_are_followed_by_a_longer_rest(
    keeper, workspace, clock, monkeypatch, seconds_looking, seconds_of_rest
):
    update = workspace.look_at

    def slow_update(*arguments):
        clock.now += seconds_looking
        return update(*arguments)

    monkeypatch.setattr(workspace, "look_at", slow_update)
    for _ in range(LOOKS_COMPARED):
        keeper.look(Task())
    clock.now += seconds_of_rest - 0.5
    assert not keeper.is_look_due()
    clock.now += 0.5
    assert keeper.is_look_due()


def test_a_look_that_failed_is_not_repeated_at_once(keeper, workspace, monkeypatch):
    monkeypatch.setattr(workspace, "look_at", refuse)
    with pytest.raises(NbdeskError, match="Refused"):
        keeper.keep_up(Task())
    assert not keeper.is_look_due()


def test_a_temporary_workspace_follows_nothing():
    with Workspace.temporary() as workspace:
        assert not Keeper(workspace).is_look_due()


def test_a_look_names_the_sources_that_have_gone(keeper, workspace, tmp_path):
    workspace.import_mail(write_mbox(tmp_path / "old.mbox", [ham(1)]))
    (tmp_path / "old.mbox").unlink()
    assert keeper.look(Task()).missing_paths == {workspace.catalog.sources[0].path}


def test_a_plain_loop_reads_new_mail_and_gives_it_a_verdict(keeper, trained, tmp_path, monkeypatch):
    monkeypatch.setattr("nbdesk.workspace.keeper.SECONDS_QUIET", 0)
    deliver(tmp_path / "inbox", "cur/30:2,S", ham(30))
    trained.import_mail(tmp_path / "inbox", Labelling("none"))
    trained.follow(tmp_path / "inbox")
    deliver(tmp_path / "inbox", "new/50", spam(50))
    looks = []
    keeper.keep_up(Task(), looks.append)
    keeper.keep_up(Task(), looks.append)
    assert [look.news() for look in looks] == [["1 new message arrived."]]
    snapshot = trained.snapshot()
    assert keeper.due(snapshot) == []
    assert snapshot.catalog.name_of(snapshot.guesses.predicted[-1]) == "spam"


def test_an_import_that_was_stopped_is_taken_up_only_when_asked_for(keeper, workspace, mail):
    class StoppedWhileReading(Task):
        def report(self, doing, share=None):
            self.cancelled = doing.startswith("Reading")
            self.check()

    assert workspace.import_mail(mail, task=StoppedWhileReading()).cancelled
    assert keeper.look(Task()).receipt.read == 0
    assert keeper.look(Task(), is_asked_for=True).receipt.read == 40
