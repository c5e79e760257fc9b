import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder with the wheel installed. It is built from a copy, so that no earlier build can add to it."""
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for folder in ("nbdesk", "resources", "docs"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check")
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, "--target", site, source], check=True)
    shutil.rmtree(source)
    return site


def test_the_wheel_holds_every_module_and_resource(site):
    expected = files_in(ROOT / "nbdesk") | {
        folder / path for folder in ("resources", "docs") for path in files_in(ROOT / folder)
    }
    assert {"schema.sql", "style.qss", "nbdesk.svg", "english", "spam.mbox"} <= {path.name for path in expected}
    assert files_in(site / "nbdesk") == expected


def test_the_wheel_names_and_holds_its_licence(site):
    (metadata,) = site.glob("nbdesk-*.dist-info")
    assert "License-Expression: MIT" in (metadata / "METADATA").read_text("utf-8")
    assert "the nbdesk contributors" in (metadata / "licenses" / "LICENSE").read_text("utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the demo opens the window")
def test_the_installed_command_runs_the_demo(site, tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")}
    environment["PYTHONPATH"] = os.pathsep.join([str(site), *map(sysconfig.get_path, ("purelib", "platlib"))])
    # -S leaves out the editable install, which would supply whatever the wheel lacks.
    command = [sys.executable, "-S", site / "bin" / "nbdesk", "demo"]
    ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert "Why? Message" in ran.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the demo opens the window")
def test_the_checkout_runs_the_demo_beside_an_installed_copy(site):
    environment = {name: value for name, value in os.environ.items() if not name.endswith("DISPLAY")}
    environment["PYTHONPATH"] = os.pathsep.join([str(site), *map(sysconfig.get_path, ("purelib", "platlib"))])
    command = [sys.executable, "-S", "-m", "nbdesk", "demo"]
    ran = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
