import runpy
import sys
from pathlib import Path

import pytest

PACKAGING = Path(__file__).parents[2] / "packaging"


@pytest.fixture
def launcher(tmp_path, monkeypatch):
    """On an empty project, with the commands that it would run collected in `ran`."""
    monkeypatch.syspath_prepend(PACKAGING)
    import launcher

    (tmp_path / "pyproject.toml").write_text("first")
    (tmp_path / ".venv" / "app").mkdir(parents=True)
    monkeypatch.setattr(launcher, "ROOT", tmp_path)
    monkeypatch.setattr(launcher.system, "missing", lambda platform: [])
    monkeypatch.setattr(launcher, "ran", [], raising=False)
    monkeypatch.setattr(launcher, "succeeds", lambda *command: not launcher.ran.append(command[2]))
    return launcher


def test_an_old_python_is_told_which_is_needed(monkeypatch):
    monkeypatch.setattr(sys, "version_info", (3, 9, 18))
    with pytest.raises(SystemExit, match=r"needs Python 3\.11 or newer, and this is 3\.9"):
        runpy.run_path(str(PACKAGING / "run.py"))


def test_setting_up_is_done_once_and_again_when_the_dependencies_change(launcher):
    launcher.prepared("app")
    launcher.prepared("app")
    assert launcher.ran == ["venv", "pip"]
    (launcher.ROOT / "pyproject.toml").write_text("second")
    launcher.prepared("app")
    assert launcher.ran == ["venv", "pip", "pip"]


def test_another_python_gets_a_new_environment(launcher, monkeypatch):
    launcher.prepared("app")
    monkeypatch.setattr(sys, "base_prefix", "elsewhere")
    launcher.prepared("app")
    assert launcher.ran == ["venv", "pip", "venv", "pip"]


def test_a_failed_install_does_not_count_as_done(launcher, monkeypatch):
    monkeypatch.setattr(launcher, "succeeds", lambda *command: "pip" not in command)
    with pytest.raises(SystemExit, match="Setting up failed"):
        launcher.prepared("app")
    assert not launcher.Environment("app").is_current


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Qt brings all that it needs")
def test_missing_packages_stop_the_tests_but_not_the_command_line(launcher, monkeypatch, capsys):
    monkeypatch.setattr(launcher.system, "missing", lambda platform: [launcher.system.FONT])
    monkeypatch.setattr(launcher, "install_where_allowed", lambda packages: None)
    with pytest.raises(SystemExit, match="packages are missing"):
        launcher.prepared("test")
    assert launcher.prepared("app").is_current
    assert "The window cannot open yet" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("programs", "is_first_run", "installs"),
    [(["apt-get"], True, True), (["apt-get"], False, False), (["apt-get", "dovecot"], True, False), ([], True, False)],
)
def test_dovecot_is_installed_once_where_it_may_be_or_else_missed_aloud(
    launcher, monkeypatch, capsys, programs, is_first_run, installs
):
    commands = []
    monkeypatch.setattr(launcher.shutil, "which", lambda name, path=None: name in programs)
    monkeypatch.setattr(launcher, "run_where_allowed", commands.extend)
    launcher.provide_dovecot(is_first_run)
    assert ("service dovecot stop" in commands) == installs
    assert ("will be skipped" in capsys.readouterr().err) == ("dovecot" not in programs)
