"""The labelled messages that are most like an explained one."""

from nbdesk.bayes import active_learning
from nbdesk.task import Task
from nbdesk.workspace.explain.explanation import Explanation
from nbdesk.workspace.snapshot import Row, Snapshot


def similar(snapshot: Snapshot, explanation: Explanation, but: int | None, task: Task) -> list[tuple[Row, float]]:
    """The labelled messages most like an explained one, and how alike they are, from 0 to 1."""
    examples = snapshot.state.examples
    ids, likeness = active_learning.similar(examples.only(examples.ids[examples.ids != but]), explanation.block, task)
    return list(zip(snapshot.rows(ids), likeness.tolist(), strict=False))
