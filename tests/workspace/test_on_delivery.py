from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest

from nbdesk import Workspace
from nbdesk.store.turns import turn
from nbdesk.task import Task
from nbdesk.workspace import on_delivery
from nbdesk.workspace.importing.open_source import LOCAL_TURN

pytestmark = pytest.mark.parametrize("model", ["tuned", "multinomial"])


def for_a_new_filter(folder, model):
    with Workspace(folder) as workspace:
        return on_delivery.classifier(workspace, model)


def test_a_filter_by_itself_learns_the_latest_label(trained, model):
    trained.train(model)
    trained.label(1, "work")
    assert "work" in for_a_new_filter(trained.folder, model).names


@pytest.mark.parametrize("busy_with", [LOCAL_TURN, on_delivery.TRAINING_TURN])
def test_the_last_model_serves_during_an_import_or_a_training(trained, trainings, model, busy_with):
    trained.train(model)
    trained.configure(model="bernoulli")
    trained.label(1, "spam")
    with turn(trained.folder, busy_with, Task()):
        assert for_a_new_filter(trained.folder, model).trained.name == model
    assert trainings == [model]


def test_a_model_that_knows_a_class_that_has_gone_does_not_serve(trained, model):
    trained.label(1, "work")
    trained.train(model)
    trained.delete_class("work")
    with turn(trained.folder, LOCAL_TURN, Task()):
        assert for_a_new_filter(trained.folder, model).names == ["ham", "spam"]


@pytest.mark.parametrize("is_importing", [False, True])
def test_where_there_is_no_model_one_filter_trains_it_for_all(trained, trainings, model, is_importing):
    importing = turn(trained.folder, LOCAL_TURN, Task()) if is_importing else nullcontext()
    with importing, ThreadPoolExecutor(6) as pool:
        found = list(pool.map(lambda _: for_a_new_filter(trained.folder, model), range(6)))
    assert all(classifier.trained for classifier in found)
    assert trainings == [model]
