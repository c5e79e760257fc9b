import subprocess
import sys

import pytest

from nbdesk.cli import arguments
from nbdesk.workspace import catalog
from nbdesk.workspace.browse import query


def test_the_command_line_offers_the_models_and_sort_columns_of_the_core():
    assert set(arguments.MODELS) == {name for names in catalog.MODELS.values() for name in names}
    assert arguments.SORT_COLUMNS == query.SORT_COLUMNS


def test_help_does_without_numpy():
    ran = subprocess.run([sys.executable, "-X", "importtime", "-m", "nbdesk", "--help"], capture_output=True, text=True)
    assert "nbdesk.cli.arguments" in ran.stderr
    assert "numpy" not in ran.stderr


@pytest.mark.parametrize("empty", ["", "  "])
def test_an_empty_query_exports_nothing(cli, trained, tmp_path, empty):
    assert "The query is empty" in cli("export", tmp_path / "out", "--query", empty).err
    assert not (tmp_path / "out").exists()
