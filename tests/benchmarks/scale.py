"""Every command as a whole process, at several sizes: seconds, and the peak memory of all processes."""

import shutil
from pathlib import Path
from statistics import median

from tests.benchmarks import mailboxes
from tests.benchmarks.measuring import nbdesk, options, run, show_by_size


def measure(corpora: Path, scratch: Path, size: int) -> dict[str, float]:
    mail, workspace, out = mailboxes.sized(corpora, scratch, size), scratch / f"workspace-{size}", scratch / "out"
    for folder in (workspace, out):
        shutil.rmtree(folder, ignore_errors=True)
    (one := scratch / "one.eml").write_bytes(next(mailboxes.varied(corpora, 1))[1])
    commands = {
        "import": ("import", mail, "--labels-from", "folders"),
        "then: train, and every verdict": ("list", "verdict:spam label:ham"),
        "then: the search index": ("list", "subject:zebra"),
        "then: the count models, and explain": ("explain", 5),
        "explain": ("explain", 6),
        "search": ("list", "subject:zebra crossing"),
        "sort and list all": ("list", "--json", "--sort", "subject"),
        "group and list all": ("groups", "--json"),
        "words": ("words",),
        "import again": ("import", mail),
        "export as mbox": ("export", out),
        "export as CSV": ("export", out / "all.csv"),
        "evaluate": ("evaluate",),
    }
    runs = {name: nbdesk(workspace, *arguments) for name, arguments in commands.items()}
    shutil.rmtree(out)
    filtering = median(nbdesk(workspace, "filter", stdin=one).seconds for _ in range(5))
    starting = median(run("-c", "import numpy, nltk").seconds for _ in range(5))
    return {
        **{f"{name}, s": found.seconds for name, found in runs.items()},
        "filter ÷ `import numpy, nltk`": filtering / starting,
        **{f"{name}, GB": found.gigabytes for name, found in runs.items()},
    }


if __name__ == "__main__":
    chosen = options(__doc__, [10_000, 100_000])
    show_by_size({size: measure(chosen.corpora, chosen.scratch, size) for size in chosen.sizes})
