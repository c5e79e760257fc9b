"""The other window tests run offscreen, and so never load Qt's xcb plugin."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from nbdesk.cli import system_packages

pytestmark = pytest.mark.skipif(
    not shutil.which("Xvfb") or system_packages.missing("xcb") != [], reason="needs Xvfb and Qt's X11 libraries"
)


@pytest.fixture
def display(tmp_path):
    """A free display. Its pixels are in the file Xvfb_screen0."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-fbdir", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{int(server.stdout.readline())}"
        server.terminate()


def is_painted(screen):
    pixels = screen.read_bytes()
    return pixels.count(0) < len(pixels) / 2


def test_the_window_opens_on_x11_and_ends_cleanly_on_sigterm(display, tmp_path):
    environment = os.environ | {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb", "XDG_DATA_HOME": str(tmp_path)}
    command = [sys.executable, "-m", "nbdesk"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as app:
        try:
            deadline = time.monotonic() + 120
            while app.poll() is None and not is_painted(tmp_path / "Xvfb_screen0"):
                assert time.monotonic() < deadline, "The window never appeared."
                time.sleep(0.1)
            app.terminate()
            complaints = app.communicate(timeout=120)[1]
        finally:
            app.kill()
    assert app.returncode == 0, complaints
    assert "Traceback" not in complaints
    assert (tmp_path / "nbdesk" / "window.json").exists()
