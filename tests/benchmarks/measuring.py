"""Timing whole processes, with the memory of all their children."""

import argparse
import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

# scikit-learn slows `import nltk`, so set PRODUCT_PYTHON to a Python with nbdesk's run-time dependencies only.
PYTHON = os.environ.get("PRODUCT_PYTHON", sys.executable)


@dataclass(frozen=True)
class Run:
    seconds: float
    gigabytes: float  # the peak of the sum of resident memory


def options(description: str, sizes: list[int], *more: argparse.ArgumentParser) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, parents=more)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("scratch", type=Path, help="a folder for mailboxes and workspaces")
    parser.add_argument("--sizes", type=int, nargs="+", default=sizes)
    return parser.parse_args()


def run(*command: object, stdin: Path | None = None, is_peer: bool = False) -> Run:
    """Python with these arguments."""
    start, peak = time.perf_counter(), 0
    with Path(stdin or os.devnull).open("rb") as given:
        process = psutil.Popen(
            [sys.executable if is_peer else PYTHON, *map(str, command)], stdin=given, stdout=subprocess.DEVNULL
        )
    watched, looks = [process], 0
    while process.poll() is None:
        with suppress(psutil.Error):
            if (looks := looks + 1) % 10 == 1:
                watched = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in watched))
        time.sleep(0.02)
    if process.returncode:
        raise RuntimeError(f"{command} ended with {process.returncode}")
    return Run(time.perf_counter() - start, peak / 1e9)


def timed(*command: object, good_statuses: tuple[int, ...] = (0,)) -> tuple[float, bytes]:
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True)
    if done.returncode not in good_statuses:
        raise RuntimeError(f"{command} ended with {done.returncode}: {done.stderr.decode()}")
    return time.perf_counter() - start, done.stdout


def nbdesk(workspace: Path, *arguments: object, stdin: Path | None = None) -> Run:
    return run("-m", "nbdesk", "--workspace", workspace, *arguments, stdin=stdin)


def show_by_size(results: dict[int, dict[str, float]]) -> None:
    """A row for each figure, with the ratio of the last two sizes."""
    sizes = list(results)
    print(f"{'':44}" + "".join(f"{size:>12,}" for size in sizes) + f"{'ratio':>9}")
    for name in results[sizes[-1]]:
        values = [results[size][name] for size in sizes]
        ratio = f"{values[-1] / values[-2]:9.1f}" if len(values) > 1 and values[-2] else ""
        print(f"{name:44}" + "".join(f"{value:12.3f}" for value in values) + ratio)
