"""What the window says when an export cannot be whole."""

from nbdesk.gui.dialogs import export_dialog, prompts
from nbdesk.gui.session import Session


def test_an_export_with_missing_originals_is_called_incomplete(qapp, qtbot, trained, mail, tmp_path, monkeypatch):
    told = []
    monkeypatch.setattr(prompts, "inform", lambda _, heading, text: told.append((heading, text)))
    (mail / "spam.mbox").unlink()
    session = Session(trained, qapp)
    try:
        export_dialog.export(None, session, tmp_path / "out", "mbox", None, overwrite=False)
        qtbot.waitUntil(lambda: bool(told), timeout=60_000)
    finally:
        session.close()
    assert told[0][0] == "The export is incomplete"
    assert "20 missing" in told[0][1]
