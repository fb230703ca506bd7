"""Counts of what a job wrote, and the summary that a person reads."""

from collections import Counter
from dataclasses import dataclass, field

from tamiz.formats.writers import Result
from tamiz.results import ACTIONS

_FLAGGED, _ACTION = "flagged:", "action:"


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    first_error: str | None = None

    @property
    def results(self) -> int:
        return self.counts["results"]

    @property
    def errors(self) -> int:
        return self.counts["errors"]

    def count(self, rows: list[Result], verdicts: list[str]) -> None:
        """``verdicts`` names the fields that have a ``flagged``."""
        results = [row for row in rows if "error" not in row]
        self.counts["results"] += len(results)
        self.counts["errors"] += len(rows) - len(results)
        self.counts["unsupported"] += sum(row["language"] == "und" for row in results)
        for name in verdicts:
            self.counts[_FLAGGED + name] += sum(row[name]["flagged"] is True for row in results)
        if results and "decision" in results[0]:
            actions = Counter(row["decision"]["action"] for row in results)
            self.counts.update({_ACTION + action: count for action, count in actions.items()})
        if len(results) < len(rows):
            error = next(row["error"] for row in rows if "error" in row)
            place = f"{error['file']}, line {error['line']}: " if "file" in error else ""
            self.first_error = place + error["message"]

    def add(self, later: "Tally") -> None:
        self.counts.update(later.counts)
        self.first_error = self.first_error or later.first_error

    def summary(self, verb: str, noun: str, seconds: float) -> str:
        lines = [f"{verb} {plural(self.results, noun)} in {seconds:.1f} s."]
        if resumed := self.counts["resumed"]:
            lines.append(f"Resumed: {plural(resumed, 'row')} came from an earlier run.")
        flagged = [
            f"{key.removeprefix(_FLAGGED)} {count:,} ({count / self.results:.1%})"
            for key, count in self.counts.items()
            if key.startswith(_FLAGGED) and self.results
        ]
        if flagged:
            lines.append(f"Flagged: {', '.join(flagged)}.")
        if decided := [f"{a} {n:,}" for a in ACTIONS if (n := self.counts[_ACTION + a])]:
            lines.append(f"Decisions: {', '.join(decided)}.")
        if unsupported := self.counts["unsupported"]:
            lines.append(f"In an unsupported language: {unsupported:,}.")
        if skipped := self.counts["skipped"]:
            lines.append(f"Skipped as no posts (likes, notices, totals): {skipped:,}.")
        if self.errors:
            lines.append(f"{plural(self.errors, 'row')} failed. The first: {self.first_error}")
        return "\n".join(lines)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
