import os
import shutil
import sys

import pytest

from nbdesk.cli import system_packages
from nbdesk.cli.system_packages import Package

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Qt brings all that it needs")


@pytest.fixture
def lacking_a_library(monkeypatch):
    absent = Package("libabsent.so.0", "for-apt", "for-dnf", "for-pacman")
    monkeypatch.setitem(system_packages.PLATFORM_LIBRARIES, "xcb", [absent])
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(os, "getuid", lambda: 1000)


@pytest.mark.usefixtures("lacking_a_library")
@pytest.mark.parametrize(
    ("installer", "ending"),
    [
        ("apt-get", "sudo apt-get update && sudo apt-get install -y --no-install-recommends for-apt"),
        ("dnf", "sudo dnf install -y for-dnf"),
        ("pacman", "sudo pacman -S --needed --noconfirm for-pacman"),
        ("zypper", "Install those that hold libabsent.so.0."),
    ],
)
def test_a_missing_library_is_named_before_qt_can_abort(cli, monkeypatch, installer, ending):
    monkeypatch.setattr(shutil, "which", lambda program: program == installer)
    outcome = cli("open")
    assert outcome.status == 1
    assert outcome.err.startswith("nbdesk: The window cannot open.")
    assert outcome.err.endswith(ending + "\n")


@pytest.mark.usefixtures("lacking_a_library")
def test_only_the_platform_in_use_needs_its_libraries():
    assert system_packages.missing("offscreen") == []


@pytest.mark.parametrize(
    ("chosen", "wayland", "platform"),
    [("", "", "xcb"), ("", "wayland-0", "wayland"), ("xcb", "wayland-0", "xcb"), ("wayland;xcb", "", "wayland")],
)
def test_the_platform_is_the_one_that_qt_tries_first(monkeypatch, chosen, wayland, platform):
    monkeypatch.setenv("QT_QPA_PLATFORM", chosen)
    monkeypatch.setenv("WAYLAND_DISPLAY", wayland)
    assert system_packages.qt_platform() == platform
