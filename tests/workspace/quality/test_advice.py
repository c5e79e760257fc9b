"""When teaching is offered."""

import pytest

from nbdesk import Labelling
from nbdesk.workspace.quality.advice import needs_teaching
from tests.workspace.invented import ham, spam, write_mbox


@pytest.mark.parametrize(
    ("good", "junk", "unlabelled", "is_offered"),
    [
        (0, 0, 5, True),
        (80, 0, 5, True),  # Most mail has a label, but all of one class.
        (80, 0, 0, False),  # Nothing is left to ask about.
        (2, 2, 20, True),
        (10, 10, 5, False),
    ],
)
def test_teaching_is_offered_while_nothing_can_be_trained_or_little_is_labelled(
    workspace, tmp_path, good, junk, unlabelled, is_offered
):
    mailboxes = {
        "ham": list(map(ham, range(good))),
        "spam": list(map(spam, range(junk))),
        "new": list(map(spam, range(100, 100 + unlabelled))),
    }
    paths = [write_mbox(tmp_path / f"{name}.mbox", messages) for name, messages in mailboxes.items() if messages]
    workspace.import_mail(paths, Labelling("mapping", folders={"ham": "ham", "spam": "spam"}))
    assert needs_teaching(workspace.snapshot()) == is_offered
