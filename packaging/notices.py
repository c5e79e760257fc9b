"""Gathers the licences of whatever a bundle holds, from the files that it was built of."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
PREFACE = """\
nbdesk is under the MIT licence, and is bundled with the software listed below.
Each part's licence texts are in the folder of its name.

Qt, Qt for Python (PySide6, shiboken6) and libpff are used, unchanged, under the GNU Lesser General Public License,
version 3. They, and any system library under a version of that licence, are separate shared libraries in this bundle:
you may replace them with your own builds, and reverse-engineer the bundle to debug those.

Qt and Qt for Python are copyright The Qt Company Ltd. and other contributors.
  Source: https://download.qt.io/official_releases/
  Others' code within Qt, ICU included: https://doc.qt.io/qt-6/licenses-used-in-qt.html
libpff is copyright Joachim Metz.
  Source: https://github.com/libyal/libpff
The source of a system library is in the source package, of that version, of the system that it was taken from.
The stopword lists are NLTK's and Snowball's; nbdesk/resources/stopwords/README.md credits them.

"""
LICENCE_FILE = re.compile(r"licen[cs]e|copying|copyright|notice", re.IGNORECASE)
OWNER_QUERIES = (["dpkg-query", "--search"], ["rpm", "-qf", "--queryformat", "%{NAME}"], ["pacman", "-Qqo"])
VERSION_QUERIES = (["dpkg-query", "--show", "--showformat", "${Version}\n"], ["rpm", "-q"], ["pacman", "-Q"])


class Part(NamedTuple):
    name: str
    version: str
    texts: list[Path]


def _files(package: Distribution) -> list[Path]:
    return [Path(str(file.locate())) for file in package.files or []]


def _python_package(package: Distribution) -> Part:
    if package.name.lower().startswith(("pyside6", "shiboken6")):
        # Their wheels hold no licence text. libpff's holds the same two: the LGPL 3 and the GPL 3 that it builds on.
        return Part(package.name, package.version, _python_package(distribution("libpff-python")).texts)
    texts = [file for file in package.files or [] if LICENCE_FILE.search(str(file)) and "-info" in file.parts[0]]
    return Part(package.name, package.version, [Path(str(file.locate())) for file in texts])


def _python() -> Part:
    places = (Path(folder, "LICENSE.txt") for folder in (sysconfig.get_path("stdlib"), sys.base_prefix))
    return Part("Python", sys.version.split()[0], [place for place in places if place.exists()])


def _ask(queries: Iterable[list[str]], subject: str) -> str:
    """The first line of the answer of this system's package manager, if it has one."""
    for query in queries:
        if shutil.which(query[0]):
            answer = subprocess.run([*query, subject], capture_output=True, text=True)
            if answer.returncode == 0:
                return answer.stdout.split("\n")[0]
    return ""


def _system_package(library: Path) -> Part:
    # Where /lib links to /usr/lib, dpkg knows a file by only one of its two paths.
    path = str(library.resolve())
    owner = _ask(OWNER_QUERIES, path) or _ask(OWNER_QUERIES, path.removeprefix("/usr"))
    name = owner.split(":")[0]
    if not name:
        return Part(library.name, "", [])
    texts = [*Path("/usr/share/doc", name).glob("copyright"), *Path("/usr/share/licenses", name).glob("*")]
    texts = [text for text in texts if text.is_file()]
    cited = {path for text in texts for path in re.findall(r"/usr/share/common-licenses/[\w.-]*\w", _read(text))}
    return Part(name, _ask(VERSION_QUERIES, name), texts + [path for path in map(Path, sorted(cited)) if path.exists()])


def _read(text: Path) -> str:
    return text.read_text("utf-8", "replace")


def _parts(sources: set[Path], libraries: set[Path]) -> list[Part]:
    parts = [
        Part("nbdesk", distribution("nbdesk").version, [ROOT / "LICENSE"]),
        Part("Snowball", "stopword lists", [ROOT / "resources" / "stopwords" / "LICENSE.snowball.txt"]),
        _python(),
    ]
    unclaimed = set(libraries)
    for package in distributions():
        files = set(_files(package))
        if package.name != "nbdesk" and files & (sources | libraries):
            parts.append(_python_package(package))
        unclaimed -= files
    own_python = Path(sys.base_prefix) != Path("/usr")
    parts += [_system_package(path) for path in unclaimed if not (own_python and path.is_relative_to(sys.base_prefix))]
    return sorted({part.name: part for part in parts}.values(), key=lambda part: part.name.lower())


def gather(sources: Iterable[str], libraries: Iterable[str], folder: Path) -> None:
    """Fills `folder` for a bundle of these Python files and shared libraries."""
    shutil.rmtree(folder, ignore_errors=True)
    parts = _parts(set(map(Path, sources)), set(map(Path, libraries)))
    for part in parts:
        (folder / part.name).mkdir(parents=True)
        if not part.texts:
            print(f"WARNING: No licence text was found for {part.name}. Add it before passing the bundle on.")
        for text in part.texts:
            with (folder / part.name / text.name).open("a", encoding="utf-8") as file:  # NumPy has many of one name.
                print(_read(text), file=file)
    listing = "".join(f"{part.name} {part.version}\n" for part in parts)
    (folder / "README.txt").write_text(PREFACE + listing, "utf-8")
