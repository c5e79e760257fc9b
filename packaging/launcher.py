"""The work of run.py. It imports the standard library alone, and leaves standard input and output to what it starts."""

import os
import runpy
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
# Importing it would import nbdesk.cli, whose dependencies are not there yet.
system = SimpleNamespace(**runpy.run_path(str(ROOT / "nbdesk" / "cli" / "system_packages.py")))

VENV = system.Package("Python's ensurepip", f"python3.{sys.version_info.minor}-venv", "python3-pip", "python-pip")
BINUTILS = system.Package("objdump", "binutils", "binutils", "binutils")

# The tests' configuration is for Dovecot 2.3. Debian starts the server once it is installed; the tests start their own.
INSTALL_DOVECOT = [
    "apt-get update",
    "apt-get install -y --no-install-recommends --no-remove dovecot-imapd=1:2.3*",
    "service dovecot stop",
    "update-rc.d dovecot disable",
]


def say(text: str) -> None:
    print(f"nbdesk: {text}", file=sys.stderr, flush=True)


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode == 0


def install_where_allowed(packages: list[tuple[str, ...]]) -> None:
    if packages:
        run_where_allowed(system.install_commands(packages))


def run_where_allowed(commands: list[str]) -> None:
    """As root, or through a sudo that asks for no password."""
    if not commands:
        return
    sudo = ["sudo", "-n"] if os.getuid() else []
    if sudo and not (shutil.which("sudo") and subprocess.run([*sudo, "true"], capture_output=True).returncode == 0):
        return
    for command in commands:  # An update that fails for one source need not stop the install.
        say(f"Running {command}")
        succeeds(*sudo, "env", "DEBIAN_FRONTEND=noninteractive", *command.split())


def has_dovecot() -> bool:
    return bool(shutil.which("dovecot") or shutil.which("dovecot", path="/usr/sbin:/usr/local/sbin"))


def provide_dovecot(is_first_run: bool) -> None:
    """A Dovecot that is already there may be serving mail, and is left alone."""
    if is_first_run and not has_dovecot() and shutil.which("apt-get"):
        run_where_allowed(INSTALL_DOVECOT)
    if not has_dovecot():
        say("The tests of IMAP accounts will be skipped. They need Dovecot 2.3 (on Debian 12: dovecot-imapd).")


class Environment:
    """Each purpose has its own: the tests' scikit-learn would slow the app's `import nltk`."""

    def __init__(self, purpose: str) -> None:
        self.folder = ROOT / ".venv" / purpose
        self.programs = self.folder / ("Scripts" if os.name == "nt" else "bin")
        self.requirement = str(ROOT) if purpose == "app" else f"{ROOT}[{purpose}]"
        self.stamp = self.folder / "installed.txt"
        self.place = f"{sys.base_prefix} {sys.version_info[:2]} {ROOT}\n".encode()
        self.wanted = self.place + (ROOT / "pyproject.toml").read_bytes()
        self.installed = self.stamp.read_bytes() if self.stamp.exists() else b""

    @property
    def exists(self) -> bool:
        """One that was moved, or made by another Python, is of no use."""
        return self.installed.startswith(self.place)

    @property
    def is_current(self) -> bool:
        return self.installed == self.wanted

    def set_up(self) -> None:
        say(f"Installing Python packages in {self.folder}. This is done once, and may take a few minutes.")
        pip = (self.programs / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
        created = self.exists or succeeds(sys.executable, "-m", "venv", "--clear", self.folder)
        if not (created and succeeds(*pip, "--prefer-binary", "--editable", self.requirement)):
            sys.exit("nbdesk: Setting up failed, for the reason above. Run the same command to try again.")
        self.stamp.write_bytes(self.wanted)
        self.installed = self.wanted

    def start(self, program: str, *arguments: str) -> NoReturn:
        command = [str(self.programs / program), *arguments]
        if os.name == "nt":  # Its exec does not wait.
            sys.exit(subprocess.call(command))
        os.execv(command[0], command)


def prepared(purpose: str) -> Environment:
    environment = Environment(purpose)
    platform = system.qt_platform() if purpose == "app" else "xcb"

    def missing_tools() -> list[tuple[str, ...]]:
        tools = []
        if not (environment.exists or find_spec("ensurepip")):
            tools.append(VENV)
        if purpose == "bundle" and sys.platform == "linux" and not shutil.which("objdump"):
            tools.append(BINUTILS)
        return tools

    install_where_allowed(missing_tools() + system.missing(platform))
    absent = missing_tools() + system.missing(platform)
    # The command line needs nothing of Qt's, and the tests do without a display.
    needed = {"app": [], "test": system.missing("offscreen"), "bundle": absent}[purpose]
    if missing_tools() or needed:
        sys.exit(f"nbdesk: {system.advice(absent)}")
    if not environment.is_current:
        environment.set_up()
        if absent:
            say(f"The window cannot open yet. {system.advice(absent)}")
    return environment


def main(arguments: list[str]) -> NoReturn:
    match arguments:
        case ["test", *rest]:
            os.chdir(ROOT)
            os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
            provide_dovecot(is_first_run=not Environment("test").is_current)
            prepared("test").start("python", "-m", "pytest", *rest)
        case ["bundle", *rest]:
            os.chdir(ROOT)
            prepared("bundle").start("pyinstaller", "--noconfirm", *rest, "packaging/nbdesk.spec")
        case _:
            prepared("app").start("nbdesk", *arguments)
