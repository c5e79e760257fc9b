"""The guide and the pages that it links to, as they were installed with nbdesk. Nothing is fetched."""

import re
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QImage,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextLength,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from nbdesk.data_files import RESOURCES
from nbdesk.gui import theme
from nbdesk.gui.widgets.controls import button
from nbdesk.gui.widgets.layout import column, frame, row
from nbdesk.gui.widgets.roles import styled

DOCS = RESOURCES.parent / "docs"
GUIDE = DOCS / "guide.md"
FIRST_SIZE = QSize(980, 680)
# In pixels.
CONTENTS_WIDTH = 250
PICTURE_WIDTH = 650
PAGE_MARGIN = 24
CELL_PADDING = 6
PARAGRAPH_GAP = 8
GAP_ABOVE_HEADING = 22

_LINK_OUT = re.compile(r"\[([^]]+)]\((?:\w+:|\.\./)[^)]*\)")  # to the web, or to a file that is not installed


class _Page(QTextBrowser):
    def loadResource(self, _: int, name: QUrl | str) -> QImage:
        """Only the guide's own pictures. Qt would show each at its full size, or else scale it coarsely."""
        picture, pixel_ratio = QImage(str(DOCS / QUrl(name).path())), self.devicePixelRatioF()
        if picture.isNull():
            return picture
        picture = picture.scaledToWidth(int(PICTURE_WIDTH * pixel_ratio), Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(pixel_ratio)
        return picture


class GuideWindow(QDialog):
    """It stays open beside the main window, so that its steps can be followed."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Guide – nbdesk")
        self.page = styled(_Page(openLinks=False), "guide", "Guide")
        self.contents = styled(QListWidget(), "contents", "Contents")
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._path = GUIDE
        self._headings: list[QTextBlock] = []
        self._back = button("‹ Back to the guide", lambda: self._show(GUIDE), "link")
        self.page.anchorClicked.connect(self._follow)
        self.contents.currentRowChanged.connect(self._scroll_to)
        side = frame(column(self._back, self.contents, margins=(8, 12, 8, 8)), "")
        side.setFixedWidth(CONTENTS_WIDTH)
        self.setLayout(row(side, self.page, spacing=0))
        self.resize(FIRST_SIZE.boundedTo(self.screen().availableSize()))
        self._show(GUIDE)

    def _follow(self, link: QUrl) -> None:
        path = DOCS / link.path() if link.path() else self._path
        if path.suffix != ".md" or not path.is_file():
            return
        self._show(path)
        anchors = [_anchor(heading.text()) for heading in self._headings]
        if link.fragment() in anchors:
            self.contents.setCurrentRow(anchors.index(link.fragment()))

    def _show(self, path: Path) -> None:
        self._path, self._headings = path, []
        self.contents.clear()
        self._back.setVisible(path != GUIDE)
        document = self.page.document()
        document.setMarkdown(_LINK_OUT.sub(r"\1", path.read_text("utf-8")))
        document.setDocumentMargin(PAGE_MARGIN)
        _space_out(document)
        _rule_tables(document)
        self.page.moveCursor(QTextCursor.MoveOperation.Start)
        self._headings = [block for block in _blocks(document) if block.blockFormat().headingLevel()]
        self.contents.addItems([heading.text() for heading in self._headings])
        self.contents.setCurrentRow(0)

    def _scroll_to(self, index: int) -> None:
        if 0 <= index < len(self._headings):
            box = self.page.document().documentLayout().blockBoundingRect(self._headings[index])
            self.page.verticalScrollBar().setValue(int(box.top()) - PAGE_MARGIN)


def show_guide(parent: QWidget) -> None:
    guide = parent.findChild(GuideWindow) or GuideWindow(parent)
    guide.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    guide.show()
    guide.activateWindow()


def _anchor(heading: str) -> str:
    """As GitHub makes them."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    return map(document.findBlockByNumber, range(document.blockCount()))


def _space_out(document: QTextDocument) -> None:
    for block in _blocks(document):
        cursor, form = QTextCursor(block), block.blockFormat()
        if cursor.currentTable() or form.hasProperty(QTextFormat.Property.BlockCodeFence):
            continue
        form.setTopMargin(GAP_ABOVE_HEADING if form.headingLevel() > 1 else PARAGRAPH_GAP)
        cursor.setBlockFormat(form)


def _rule_tables(document: QTextDocument) -> None:
    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable):
            form = table.format()
            form.setBorder(1)
            form.setBorderBrush(QColor(theme.colours.edge))
            form.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
            form.setBorderCollapse(True)
            form.setCellPadding(CELL_PADDING)
            form.setTopMargin(PARAGRAPH_GAP)
            form.setWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
            table.setFormat(form)
