"""Replaces PyInstaller's hook, whose plugins would bring GTK, Qt Network and more into the bundle."""

import re
from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

USED = re.compile(
    r"/platforms/(lib)?q(cocoa|offscreen|wayland|windows|xcb)\."
    r"|/(iconengines|imageformats)/(lib)?qsvg"
    r"|/platforminputcontexts/lib(compose|ibus)"
    r"|/platformthemes/libqxdgdesktopportal"
    r"|/wayland-decoration-client/"
    r"|/wayland-shell-integration/libxdg-shell"
)

hiddenimports, offered, _ = add_qt6_dependencies(__file__)
binaries = [(source, folder) for source, folder in offered if USED.search(Path(source).as_posix())]
