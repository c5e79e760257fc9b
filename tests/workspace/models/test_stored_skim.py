import numpy as np
import pytest

from nbdesk import Labelling
from nbdesk.bayes.tuned import skim, working_set
from nbdesk.task import Task
from nbdesk.workspace.models import stored_skim
from tests.workspace.invented import ham, write_mbox


@pytest.fixture
def skimmed_ids(monkeypatch):
    """The messages that each skim has read, where 40 labels are too many to be taught whole."""
    for name, most in {"MOST_TAUGHT_WHOLE": 20, "MOST_TYPICAL": 12, "MOST_FOR_A_TRIAL": 6}.items():
        monkeypatch.setattr(working_set, name, most)
    noted, leads = [], skim._leads

    def noting(trial, examples, wanted, task):
        noted.append(wanted.tolist())
        return leads(trial, examples, wanted, task)

    monkeypatch.setattr(skim, "_leads", noting)
    return noted


def last_in_line(workspace):
    """The message that is least likely to be among those that teach the trial model."""
    state = workspace.state()
    return int(state.ids[state.ledger.fingerprint[state.ids].argmax()])


def test_a_new_label_has_only_its_own_message_skimmed(trained, skimmed_ids):
    id_ = last_in_line(trained)
    trained.label(id_, None)
    trained.train()
    trained.label(id_, "spam")
    trained.train()
    assert len(skimmed_ids[0]) == 39
    assert skimmed_ids[1:] == [[id_]]


def test_a_stored_skim_always_equals_a_fresh_one(trained, skimmed_ids, tmp_path):
    more = write_mbox(tmp_path / "more" / "ham.mbox", [ham(50)]).parent
    changes = [
        lambda: trained.label(last_in_line(trained), "ham"),
        lambda: trained.label(last_in_line(trained), "spam"),
        lambda: trained.label(range(1, 8), "work"),
        trained.undo,
        lambda: trained.ignore("casino"),
        lambda: trained.import_mail(more, Labelling("folders")),
        trained.undo,
    ]
    for change in changes:
        change()
        state = trained.state()
        stored = stored_skim.up_to_date(state, Task())
        fresh = working_set.skimmed(state.examples, state.catalog.settings.options, Task())
        assert np.array_equal(stored.leads[state.examples.ids], fresh.leads[state.examples.ids])
