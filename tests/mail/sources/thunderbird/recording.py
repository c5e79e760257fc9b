"""Folders that Thunderbird 153 wrote, with invented mail, as they were after each act of a person.

Each step under files/ holds the files that had changed. Thunderbird was running, so an index may lag by a step.
A message's subject says what is done to it.
"""

import os
import shutil
from itertools import count
from pathlib import Path

from nbdesk import Labelling

FILES = Path(__file__).parent / "files"

_seconds = count(1_700_000_000, 60)


def touch(*paths):
    now = next(_seconds)
    for path in paths:
        os.utime(path, (now, now))


class Recording:
    def __init__(self, name, tmp_path, workspace=None):
        self.root, self.workspace = tmp_path / "account", workspace
        self._steps = sorted((FILES / name).iterdir())

    def skip_to(self, name):
        while not self._next_step().endswith(f"-{name}"):
            pass
        return self

    def start_at(self, name, labelling=None):
        self.skip_to(name)
        self.workspace.import_mail(self.root, labelling or Labelling("junk"))
        return self

    def follow_to(self, name):
        """nbdesk looks after every step."""
        step = ""
        while not step.endswith(f"-{name}"):
            step = self._next_step()
            self.workspace.update()
        return self

    def _next_step(self):
        step = self._steps.pop(0)
        shutil.copytree(step, self.root, dirs_exist_ok=True, copy_function=shutil.copyfile)
        touch(*(self.root / path.relative_to(step) for path in step.rglob("*")))
        return step.name
