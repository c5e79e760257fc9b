"""Exporting from the window."""

from pathlib import Path

from nbdesk import Workspace
from nbdesk.gui.dialogs import export_dialog, prompts
from nbdesk.gui.session import Session
from nbdesk.workspace import paths
from tests.workspace.living import Mailbox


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


def test_the_current_view_goes_to_thunderbird_and_the_next_step_is_offered(taught, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(export_dialog.QDesktopServices, "openUrl", opened.append)
    (out := tmp_path / "out").mkdir()
    taught.search("subject:Prize")
    taught.press("Ctrl+E")
    taught.choose(taught.dialog.scope, "The current view: 23 messages")
    taught.choose(taught.dialog.format, "Folders for Thunderbird")
    taught.click("Choose where…")
    taught.choose_file(out)
    assert taught.sees("Exported 23 messages to spam.")
    assert taught.sees("Local Folders")
    taught.click("Open folder")
    assert [Path(url.toLocalFile()) for url in opened] == [out]
    taught.click("OK")


def test_deleted_mail_can_be_included(home, tmp_path, request):
    with Workspace(paths.default_workspace()) as workspace:
        mailbox = Mailbox(tmp_path / "Mail", workspace).start()
        mailbox.move("Meeting 5", "Trash")
        workspace.update()
    person = request.getfixturevalue("person")
    (out := tmp_path / "out").mkdir()
    person.press("Ctrl+E")
    person.button("Include 1 message that you have deleted").click()
    person.click("Choose where…")
    person.choose_file(out)
    assert person.sees("Exported 40 messages")
    person.click("OK")
