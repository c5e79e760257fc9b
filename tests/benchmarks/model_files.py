"""What redaction costs: the errors of a workspace's model, and of the model file that it saves.

Usage: python -m tests.benchmarks.model_files CORPORA [--corpus NAME]...

The first messages of the shuffled corpus teach, and its last 1,000 are scored.
"""

import argparse
from pathlib import Path

from tests.benchmarks import rates
from tests.benchmarks.splits import Item, shuffled
from tests.benchmarks.workspaces import classified, model_file_of, taught_with

CORPORA = ["spamassassin", "enron1", "chinese", "sms"]
LABEL_COUNTS = (200, 3000)
SCORED = 1000


def errors_of_workspace_and_file(taught: list[Item], scored: list[Item]) -> list[int]:
    with taught_with(taught) as workspace, model_file_of(workspace) as saved:
        answers = [rates.predicted_classes(classified(model, scored)) for model in (workspace, saved)]
    return [rates.are_wrong(scored, classes).sum() for classes in answers]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--corpus", action="append", choices=CORPORA)
    arguments = parser.parse_args()
    headings = [heading for count in LABEL_COUNTS for heading in (f"{count:,} labels: workspace", "file")]
    rates.print_head(["corpus"], headings)
    for corpus in arguments.corpus or CORPORA:
        items = shuffled(arguments.corpora, corpus)
        others, scored, errors = items[:-SCORED], items[-SCORED:], []
        for count in LABEL_COUNTS:
            if count > len(others):
                parser.error(f"{corpus} has too few messages for {count:,} labels")
            errors += errors_of_workspace_and_file(others[:count], scored)
        rates.print_row(corpus, *errors)


if __name__ == "__main__":
    main()
