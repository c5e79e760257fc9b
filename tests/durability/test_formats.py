"""files/ holds a workspace of each format, as the nbdesk of its time wrote it. They are never made again."""

import lzma
from pathlib import Path

import pytest

from nbdesk import Workspace
from nbdesk.store.database import FILE_NAME, FORMAT
from tests.workspace.invented import WORKED_EXAMPLE, labels, read_table


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_workspace_opens_whole(tmp_path, mail, version):
    stored = Path(__file__).with_name("files") / f"format-{version}.sqlite.xz"
    (folder := tmp_path / "stored").mkdir()
    (folder / FILE_NAME).write_bytes(lzma.decompress(stored.read_bytes()))
    with Workspace(folder) as workspace:
        assert labels(workspace) == {
            **{f"Meeting {n}": "ham" if n else "work" for n in range(3)},
            **{f"Prize {n}": "spam" for n in range(3)},
            **{text: label for label, text in WORKED_EXAMPLE},
        }
        catalog = workspace.catalog
        assert [kind for kind, *_ in catalog.instructions()] == ["domain", "lean", "ignore"]
        assert (catalog.settings.options.alpha, catalog.find_class("junk", or_former=True).is_spam) == (0.5, True)
        assert workspace.find("from:desk").tolist() == [4, 5, 6]
        assert workspace.explain(4).prediction.predicted == "spam"
        workspace.export(tmp_path / "out.csv", "csv")
        assert read_table(tmp_path / "out.csv")[0]["text"] == WORKED_EXAMPLE[0][1]
        assert workspace.redo() == "Clear the label of 1 message"
        assert workspace.import_mail(mail).duplicates == 6
        while workspace.undo():
            pass
        assert labels(workspace) == {}
