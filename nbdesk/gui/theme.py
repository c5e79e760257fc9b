"""Colours, icons and the style sheet, in light and in dark."""

import math
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from string import Template

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPalette, QPixmap, qGray
from PySide6.QtWidgets import QApplication, QMainWindow

from nbdesk.data_files import RESOURCES
from nbdesk.workspace.edits import COLOURS as CLASS_COLOURS

APPEARANCES = ("system", "light", "dark")
ICONS = RESOURCES / "icons"
TITLE_SCALE = 1.6
ICON_PIXELS = 72  # Icons are drawn large, and Qt scales them down.
DISABLED_OPACITY = 0.35
DOT_PIXELS = 64
DOT_WITHOUT_KEY = QRect(13, 13, 38, 38)
KEY_PIXELS = 44
LEAST_COLOUR_DISTANCE = 85  # in red, green and blue from 0 to 255; nearer colours look alike as pale tints
LIGHTEST_UNDER_WHITE = 150  # of 255; a lighter dot gets a black key


@dataclass(frozen=True)
class Colours:
    window: str
    base: str
    button: str
    text: str
    soft: str
    faint: str
    rule: str
    edge: str
    hover: str
    selection: str
    accent: str
    primary: str
    note: str


LIGHT = Colours(
    window="#f4f5f7",
    base="#ffffff",
    button="#ffffff",
    text="#1d2129",
    soft="#5d6572",
    faint="#9aa1ac",
    rule="#e1e4e9",
    edge="#cbd0d8",
    hover="#e9ecf0",
    selection="#dce8fa",
    accent="#1f5fc4",
    primary="#2563c9",
    note="#fdf3d7",
)
DARK = Colours(
    window="#1a1c20",
    base="#222429",
    button="#2c2f35",
    text="#e6e8ec",
    soft="#a2a9b5",
    faint="#6b727e",
    rule="#33373e",
    edge="#464b55",
    hover="#31353c",
    selection="#2d4160",
    accent="#7db0fb",
    primary="#2f6fd8",
    note="#3b3422",
)

colours = LIGHT


def apply(appearance: str) -> None:
    global colours
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    colours = DARK if appearance == "dark" or (appearance == "system" and system_is_dark) else LIGHT
    palette, role = QPalette(QColor(colours.button), QColor(colours.window)), QPalette.ColorRole
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText), colours.text),
        ((role.Base, role.ToolTipBase), colours.base),
        ((role.Highlight,), colours.selection),
        ((role.PlaceholderText,), colours.soft),
        ((role.Accent, role.Link), colours.accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    windows = [widget for widget in app.topLevelWidgets() if isinstance(widget, QMainWindow)]
    for window in windows:
        window.setStyleSheet("")  # or widgets would keep the palette that the old sheet was resolved against
    app.setStyle("Fusion")
    app.setPalette(palette)
    for window in windows:
        window.setStyleSheet(sheet())


def sheet() -> str:
    """For each window. On the application, it would restyle every widget each time that it is nested in another."""
    template = Template((files("nbdesk.gui") / "style.qss").read_text("utf-8"))
    title = round(QApplication.font().pointSizeF() * TITLE_SCALE)
    return template.substitute(asdict(colours), icons=ICONS.as_posix(), title=title)


@cache
def icon(name: str) -> QIcon:
    return QIcon(str(ICONS / f"{name}.svg"))


def fading_icon(name: str) -> QIcon:
    """For an action that can be disabled. Qt would lighten it, which on dark makes it stand out."""
    made = QIcon(icon(name).pixmap(ICON_PIXELS, ICON_PIXELS))
    faded = QPixmap(ICON_PIXELS, ICON_PIXELS)
    faded.fill(Qt.GlobalColor.transparent)
    with QPainter(faded) as painter:
        painter.setOpacity(DISABLED_OPACITY)
        made.paint(painter, faded.rect())
    made.addPixmap(faded, QIcon.Mode.Disabled)
    return made


@cache
def dot(colour: str, key: str = "") -> QIcon:
    """A class's mark, with the key that gives its label."""
    pixmap = QPixmap(DOT_PIXELS, DOT_PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(pixmap.rect() if key else DOT_WITHOUT_KEY)
        painter.setPen(QColor("black" if qGray(QColor(colour).rgb()) > LIGHTEST_UNDER_WHITE else "white"))
        font = font_like(painter.font(), is_bold=True)
        font.setPixelSize(KEY_PIXELS)
        painter.setFont(font)
        painter.drawText(pixmap.rect(), Qt.AlignmentFlag.AlignCenter, key)
    return QIcon(pixmap)


def told_apart(first: str, second: str) -> tuple[str, str]:
    """The colours of two classes that stand side by side. Many classes share few colours, so the second may yield."""
    if _distance(first, second) >= LEAST_COLOUR_DISTANCE:
        return first, second
    return first, max(CLASS_COLOURS, key=lambda other: _distance(first, other))


def _distance(one: str, other: str) -> float:
    first, second = QColor(one), QColor(other)
    return math.hypot(first.red() - second.red(), first.green() - second.green(), first.blue() - second.blue())


def tint(colour: str, opacity: float) -> QColor:
    tinted = QColor(colour)
    tinted.setAlphaF(opacity)
    return tinted


def font_like(font: QFont, scale: float = 1, is_bold: bool = False) -> QFont:
    other = QFont(font)
    other.setPointSizeF(font.pointSizeF() * scale)
    other.setWeight(QFont.Weight.DemiBold if is_bold else QFont.Weight.Normal)
    return other
