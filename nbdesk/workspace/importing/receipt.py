"""What an import did, in counts that add up."""

from dataclasses import dataclass, field

from nbdesk.workspace.wording import counted, listing

MOST_EXAMPLES = 3


@dataclass
class Receipt:
    read: int = 0
    duplicates: int = 0
    skipped: dict[str, int] = field(default_factory=dict)  # by reason
    examples: dict[str, list[str]] = field(default_factory=dict)  # of what was skipped, by reason
    relabelled: int = 0  # messages that were here already
    unconfirmed: int = 0  # messages left without a label, since nbdesk's own verdict filed them
    changed: list[str] = field(default_factory=list)  # files that were written to while they were read
    problems: list[str] = field(default_factory=list)  # why a followed source could not be read
    gone: list[str] = field(default_factory=list)  # the paths of followed sources that are no longer there
    cancelled: bool = False

    def add(self, batch: "Receipt") -> None:
        """Take in the counts of one batch."""
        self.read += batch.read
        self.duplicates += batch.duplicates
        self.unconfirmed += batch.unconfirmed
        self.changed += batch.changed
        for reason, count in batch.skipped.items():
            self.skipped[reason] = self.skipped.get(reason, 0) + count
            self.examples[reason] = (self.examples.get(reason, []) + batch.examples[reason])[:MOST_EXAMPLES]

    @property
    def found(self) -> int:
        return self.read + self.duplicates + sum(self.skipped.values())

    def skip(self, where: str, reason: str) -> None:
        self.skipped[reason] = self.skipped.get(reason, 0) + 1
        if self.skipped[reason] <= MOST_EXAMPLES:
            self.examples.setdefault(reason, []).append(where)

    def summary(self) -> str:
        if self.found == self.read:
            return f"Read {counted(self.read, 'message')}."
        duplicates, skipped = counted(self.duplicates, "duplicate"), sum(self.skipped.values())
        return f"Found {self.found:,}: {self.read:,} read, {duplicates}, {skipped:,} skipped."

    def details(self) -> list[str]:
        lines = [f"{self.duplicates:,} already in the workspace, or found twice."] if self.duplicates else []
        for reason, count in self.skipped.items():
            more = "; …" if count > MOST_EXAMPLES else ""
            lines.append(f"{count:,} skipped, {reason.rstrip('.')}: {'; '.join(self.examples[reason])}{more}")
        if self.relabelled:
            lines.append(f"{counted(self.relabelled, 'message')} took a new label from a folder or a column.")
        if self.unconfirmed:
            some = counted(self.unconfirmed, "message")
            lines.append(
                f"{some} got no label, since nbdesk itself filed such mail. Accept the verdicts that are right."
            )
        if self.changed:
            lines.append(
                f"{listing(self.changed[:MOST_EXAMPLES])} changed while being read. Import again for the rest."
            )
        if self.cancelled:
            lines.append("Stopped early. Import again to go on from there.")
        return lines + self.problems
