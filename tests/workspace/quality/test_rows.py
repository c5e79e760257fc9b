"""What is said of a table speaks of rows."""

import re

import pytest

from nbdesk.workspace.explain import probability
from tests.workspace.invented import noisy_rows, write_table

OF_MAIL = re.compile(r"(?i)\b(?:messages?|mail|mailbox|headers|technical)\b")


@pytest.fixture
def table(workspace, tmp_path):
    unlabelled = [("", f"word{number} you\n\nand SO ON") for number in range(30)]
    workspace.import_mail(write_table(tmp_path / "t.csv", noisy_rows() + unlabelled))
    return workspace


def test_the_evaluation_and_its_report_speak_of_rows(cli, table, tmp_path):
    printed = cli("evaluate", "--report", tmp_path / "report.html").out
    for text in (printed, (tmp_path / "report.html").read_text()):
        assert "Unlabelled rows" in text
        assert OF_MAIL.findall(text) == []


def test_an_explanation_speaks_of_rows(table):
    for id_ in range(1, 181, 9):
        explanation = table.explain(id_)
        assert OF_MAIL.findall(" ".join([explanation.as_text(), *probability.steps(explanation)])) == []
