"""The model for mail that is being delivered. Many `filter`s may run at once, and each holds up a message."""

from contextlib import suppress

from nbdesk.bayes.model_kinds import KINDS
from nbdesk.store.turns import Busy, turn
from nbdesk.task import Task
from nbdesk.workspace.importing.open_source import is_anybody_at_work
from nbdesk.workspace.models.classifier import Classifier
from nbdesk.workspace.workspace import Workspace

TRAINING_TURN = "training-on-delivery"
COUNTING_TURN = "counting-on-delivery"


def classifier(workspace: Workspace, model: str | None) -> Classifier:
    """It knows every label, unless mail is being imported or another `filter` is training: then the last one serves.

    Where there is no last one, the first to ask trains it, and the others wait for that.
    """
    with suppress(Busy), turn(workspace.folder, TRAINING_TURN, Task(), waits=False):
        state = workspace.state()
        if not is_anybody_at_work(state.store, state.catalog.sources):
            return workspace.classifier(model)
    last = _last(workspace, model)
    if last.trained:
        return last
    # An open workspace keeps the models that it has, and would miss the one that was stored while this one waited.
    with turn(workspace.folder, TRAINING_TURN, Task()), Workspace(workspace.folder) as reopened:
        last = _last(reopened, model)
        return last if last.trained else reopened.classifier(model)


def _last(workspace: Workspace, model: str | None) -> Classifier:
    """A count model is not stored, but made from the stored counts and the labels given since."""
    if KINDS[workspace.catalog.model(model)].is_counted:
        with turn(workspace.folder, COUNTING_TURN, Task()):  # so that each finds the counts that the last one stored
            workspace.recount()
    return workspace.snapshot(model).classifier_for(model)
