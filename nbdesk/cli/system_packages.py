"""What Qt needs of a Linux system, and the command that installs it.

packaging/ runs this file before anything is installed, so it imports the standard library alone.
"""

import ctypes
import os
import shutil
import sys
from collections.abc import Iterable
from typing import NamedTuple


class Package(NamedTuple):
    """What it holds, and its name for each of INSTALLERS."""

    holds: str
    apt: str
    dnf: str
    pacman: str


INSTALLERS = {
    "apt": "apt-get install -y --no-install-recommends",
    "dnf": "dnf install -y",
    "pacman": "pacman -S --needed --noconfirm",
}
FONTCONFIG = Package("libfontconfig.so.1", "libfontconfig1", "fontconfig", "fontconfig")
FONT = Package("a font", "fonts-dejavu-core", "dejavu-sans-fonts", "ttf-dejavu")
LIBRARIES = [
    FONTCONFIG,
    Package("libdbus-1.so.3", "libdbus-1-3", "dbus-libs", "dbus"),
    Package("libEGL.so.1", "libegl1", "libglvnd-egl", "libglvnd"),
    Package("libGL.so.1", "libgl1", "libglvnd-glx", "libglvnd"),
    Package("libglib-2.0.so.0", "libglib2.0-0", "glib2", "glib2"),
    Package("libX11.so.6", "libx11-6", "libX11", "libx11"),
    Package("libxkbcommon.so.0", "libxkbcommon0", "libxkbcommon", "libxkbcommon"),
]
PLATFORM_LIBRARIES = {
    "wayland": [
        Package("libwayland-client.so.0", "libwayland-client0", "libwayland-client", "wayland"),
        Package("libwayland-cursor.so.0", "libwayland-cursor0", "libwayland-cursor", "wayland"),
    ],
    "xcb": [
        Package("libX11-xcb.so.1", "libx11-xcb1", "libX11-xcb", "libx11"),
        Package("libxcb-cursor.so.0", "libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
        Package("libxcb-icccm.so.4", "libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
        Package("libxcb-image.so.0", "libxcb-image0", "xcb-util-image", "xcb-util-image"),
        Package("libxcb-keysyms.so.1", "libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
        Package("libxcb-randr.so.0", "libxcb-randr0", "libxcb", "libxcb"),
        Package("libxcb-render-util.so.0", "libxcb-render-util0", "xcb-util-renderutil", "xcb-util-renderutil"),
        Package("libxcb-shape.so.0", "libxcb-shape0", "libxcb", "libxcb"),
        Package("libxcb-sync.so.1", "libxcb-sync1", "libxcb", "libxcb"),
        Package("libxcb-xfixes.so.0", "libxcb-xfixes0", "libxcb", "libxcb"),
        Package("libxkbcommon-x11.so.0", "libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    ],
}
_CURRENT_CONFIGURATION, _FC_SET_SYSTEM = None, 0  # arguments of fontconfig's FcConfigGetFonts


def qt_platform() -> str:
    """The platform plugin that Qt will try first."""
    chosen = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    return chosen.split(";")[0].split(":")[0]


def _loads(library: Package) -> bool:
    try:
        ctypes.CDLL(library.holds)
    except OSError:
        return False
    return True


def _has_font() -> bool:
    system_fonts = ctypes.CDLL(FONTCONFIG.holds).FcConfigGetFonts
    system_fonts.restype = ctypes.POINTER(ctypes.c_int)  # An FcFontSet starts with its count.
    fonts = system_fonts(_CURRENT_CONFIGURATION, _FC_SET_SYSTEM)
    return bool(fonts and fonts[0])


def missing(platform: str) -> list[Package]:
    if sys.platform != "linux":
        return []
    absent = [library for library in LIBRARIES + PLATFORM_LIBRARIES.get(platform, []) if not _loads(library)]
    return [*absent, FONT] if FONTCONFIG in absent or not _has_font() else absent


def install_commands(packages: Iterable[Package]) -> list[str]:
    """For root to run. Empty on a system with none of INSTALLERS."""
    for installer, command in INSTALLERS.items():
        if shutil.which(command.split()[0]):
            names = sorted({getattr(package, installer) for package in packages})
            install = " ".join([command, *names])
            return ["apt-get update", install] if installer == "apt" else [install]
    return []


def advice(packages: list[Package]) -> str:
    if commands := install_commands(packages):
        sudo = "sudo " if os.getuid() else ""
        return "Some system packages are missing. Install them with: " + " && ".join(sudo + each for each in commands)
    return f"Some system packages are missing. Install those that hold {', '.join(each.holds for each in packages)}."
