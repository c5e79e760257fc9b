"""PyInstaller's recipe, for `python3 packaging/run.py bundle`."""

import shutil
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

HERE, WORK = Path(CONF["specpath"]), Path(CONF["workpath"])
ROOT = HERE.parent
ICON = ROOT / "resources" / "icons" / "nbdesk.svg"
DESKTOP_FILES = {
    HERE / "nbdesk.desktop": "applications",
    HERE / "invalid.nbdesk.nbdesk.metainfo.xml": "metainfo",
    ICON: "icons/hicolor/scalable/apps",
}
sys.path[:0] = [str(HERE), str(ROOT)]

import notices  # noqa: E402


def icon_as(suffix):
    reader, path = QImageReader(str(ICON)), str(WORK / f"nbdesk.{suffix}")
    reader.setScaledSize(QSize(256, 256))
    if not reader.read().save(path):
        sys.exit(f"Qt could not write {path}.")
    return path


found = Analysis(
    [str(HERE / "frozen.py")],
    pathex=[str(ROOT)],
    hookspath=[str(HERE / "hooks")],
    # These import modules by name, or from their C code.
    hiddenimports=[name for package in ("nbdesk", "loky", "turbohtml") for name in collect_submodules(package)],
    datas=[
        *collect_data_files("nbdesk"),
        *collect_data_files("confusable_homoglyphs", includes=["*.json"]),
        *collect_data_files("publicsuffixlist", includes=["*.dat"]),
        *copy_metadata("nbdesk"),
        (str(ROOT / "resources"), "nbdesk/resources"),
        (str(ROOT / "docs"), "nbdesk/docs"),
    ],
    # readline is under the GPL. The others are only named by libraries, in code that nbdesk never reaches.
    excludes=["readline", "PySide6.QtNetwork", "setuptools", "tkinter"],
)
unused = {"__pycache__", "nltk_data", "translations"}
data = [entry for entry in found.datas if unused.isdisjoint(Path(entry[0]).parts)]

code = PYZ(found.pure)
icon_suffix = {"win32": "ico", "darwin": "icns"}.get(sys.platform)
icon = icon_as(icon_suffix) if icon_suffix else None
# Only on Linux can one program be both a command and a desktop app.
consoles = {"nbdesk": True} if sys.platform == "linux" else {"nbdesk-window": False, "nbdesk": True}
programs = [
    EXE(code, found.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in consoles.items()
]
collected = COLLECT(*programs, found.binaries, data, name="nbdesk")
folder = Path(collected.name)

notices.gather(
    [source for _, source, _ in found.pure + found.scripts if source],
    [source for _, source, kind in found.binaries if kind != "SYMLINK"],
    folder / "licences",
)
if sys.platform == "linux":
    for file, place in DESKTOP_FILES.items():
        (folder / "share" / place).mkdir(parents=True)
        shutil.copy(file, folder / "share" / place)
elif sys.platform == "darwin":
    texts = [
        (str(file.relative_to(folder)), str(file), "DATA") for file in folder.glob("licences/**/*") if file.is_file()
    ]
    BUNDLE(
        collected,
        texts,
        name="nbdesk.app",
        bundle_identifier="invalid.nbdesk.nbdesk",
        icon=icon,
        version=version("nbdesk"),
        info_plist={"LSBackgroundOnly": False},
    )
