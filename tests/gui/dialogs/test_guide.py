from PySide6.QtCore import QUrl

from nbdesk.gui.dialogs.guide import GuideWindow


def test_help_opens_the_guide_whose_links_lead_only_to_its_own_pages(person):
    person.press("Shift+F1")
    guide = person.window.findChild(GuideWindow)
    assert guide.page.toPlainText().startswith("Guide")
    assert guide.page.verticalScrollBar().value() == 0
    guide.page.anchorClicked.emit(QUrl("labels.md#what-folders-mean"))
    assert guide.contents.currentItem().text() == "What folders mean"
    guide.page.anchorClicked.emit(QUrl("https://example.com/"))
    assert guide.page.toPlainText().startswith("Where labels come from")
    person.button("‹ Back to the guide", guide).click()
    assert guide.page.toPlainText().startswith("Guide")
