import numpy as np
import pytest

from nbdesk import Labelling, Workspace
from nbdesk.bayes.tuned.tuned_model import FROM_UNLABELLED
from nbdesk.store.origins import Offer
from nbdesk.task import Task
from nbdesk.workspace.explain.word_detail import word_in
from tests.workspace.invented import ham, spam, write_mbox


def arrive(workspace, path, numbers):
    mail = [kind(number) for number in numbers for kind in (ham, spam)]
    workspace.import_mail(write_mbox(path, mail), Labelling("none"))


@pytest.fixture
def filled(trained, tmp_path):
    """With 40 labels and 160 unlabelled messages."""
    arrive(trained, tmp_path / "rest.mbox", range(100, 180))
    trained.rescore()
    return trained


def test_learning_from_unlabelled_mail_makes_no_label_and_shows_on_a_word_s_card(filled):
    assert len(filled.state().examples.ids) == 40
    explanation = filled.explain(text="cash prize")
    row = next(place for place, found in enumerate(explanation.rows) if found.token == "cash")
    assert FROM_UNLABELLED in dict(word_in(filled.snapshot(), explanation, row, Task()).parts)


def test_a_few_arrivals_get_verdicts_from_the_model_at_hand_in_any_process(filled, tmp_path, trainings):
    arrive(filled, tmp_path / "few.mbox", range(200, 203))
    assert [row.verdict for row in filled.messages()][-2:] == ["ham", "spam"]
    assert filled.snapshot().is_up_to_date
    with Workspace(filled.folder) as other:
        other.classifier()
    assert trainings == []


def test_much_new_mail_is_learned_from(filled, tmp_path, trainings):
    arrive(filled, tmp_path / "many.mbox", range(200, 260))
    assert not filled.snapshot().is_trained("tuned")
    assert filled.rescore().is_up_to_date
    assert trainings == ["tuned"]


def test_undoing_a_label_brings_back_the_very_same_model(filled):
    before = filled.explain(text="cash meeting").prediction
    filled.label(41, "spam")
    assert filled.explain(text="cash meeting").prediction != before
    filled.undo()
    assert filled.explain(text="cash meeting").prediction == before


def test_mail_that_is_removed_teaches_no_longer(trained, tmp_path):
    before = trained.explain(text="cash meeting").prediction
    arrive(trained, tmp_path / "rest.mbox", range(100, 180))
    assert trained.explain(text="cash meeting").prediction != before
    trained.remove_source(tmp_path / "rest.mbox")
    assert trained.explain(text="cash meeting").prediction == before


def test_a_saved_model_owes_nothing_to_unlabelled_mail(trained, tmp_path):
    trained.save_model(tmp_path / "before")
    arrive(trained, tmp_path / "rest.mbox", range(100, 180))
    trained.rescore()
    trained.save_model(tmp_path / "after")
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()


def test_what_to_review_puts_forward_is_noted_outside_history_and_retrains_nothing(filled, trainings):
    last_step = filled.state().to_undo
    ids = filled.to_review(5)
    state = filled.state()
    assert np.flatnonzero(state.ledger.offered == Offer.HARD).tolist() == sorted(ids[::2])
    assert np.flatnonzero(state.ledger.offered == Offer.SPOT_CHECK).tolist() == sorted(ids[1::2])
    assert state.to_undo == last_step
    assert filled.to_review(5).tolist() == ids.tolist()
    assert filled.state() is state
    assert trainings == []


def test_a_guard_s_reason_comes_with_the_prediction(trained):
    prediction = trained.explain(text="cash 我们明天在上海开会，请准时参加").prediction
    assert prediction.verdict == "unsure"
    assert "unlike all the mail that is labelled" in prediction.why_unsure
    assert trained.explain(1).prediction.why_unsure is None


def test_two_spam_classes_count_together(trained):
    trained.label(list(range(21, 41, 2)), "junk")
    trained.set_spam("junk")
    prediction = trained.explain(text=spam(77).decode()).prediction
    assert prediction.confidence < 0.95
    assert prediction.verdict in ("spam", "junk")
