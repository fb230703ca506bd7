"""What ``score`` and ``profile`` do alike: check the request, run the job, and report."""

import atexit
import gc
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tamiz.batch.inputs import JobInput, check_replaceable
from tamiz.batch.outputs import is_device, open_output
from tamiz.batch.tally import Tally, plural
from tamiz.cli.overlay import settings_with
from tamiz.cpus import available_cpus
from tamiz.errors import TamizError
from tamiz.formats.finding import STDIN, find_sources
from tamiz.formats.rows import BLOCK_CHARS, ReadOptions
from tamiz.formats.submission import SubmissionWriter
from tamiz.formats.writers import Columns, ParquetWriter, TableWriter, Writer
from tamiz.models.folders import reading_shipped_ahead

if TYPE_CHECKING:
    from tamiz.batch.results import Task
    from tamiz.scoring import Scorer

FAILED = 1
PARTLY_FAILED = 3
#: What a shell reports for a program that SIGPIPE ended.
PIPE_CLOSED = 141

_WRITERS: dict[str, Callable[[Columns], Writer]] = {
    "jsonl": Writer,
    "csv": TableWriter,
    "tsv": partial(TableWriter, delimiter="\t"),
    "parquet": ParquetWriter,
    "pan": SubmissionWriter,
}
_SUFFIXES = {".csv": "csv", ".tsv": "tsv", ".parquet": "parquet", ".pq": "parquet"}
_UNWRITTEN_SUFFIXES = (".xlsx", ".xls", ".ods", ".xml", ".zip", ".bz2", ".xz", ".zst")


@dataclass(frozen=True)
class FileJob:
    """A job as the command line asks for it."""

    inputs: tuple[str, ...]
    output: Path | None
    output_format: str | None
    keep: tuple[str, ...]
    group_by: tuple[str, ...]
    reading: ReadOptions
    language: str | None
    models: tuple[Path, ...]
    mode: str | None
    workers: int | None
    quiet: bool

    def load_scorer(self, policies: Path | None = None, authors: bool = True) -> "Scorer":
        from tamiz.scoring import Scorer

        return Scorer.load_cold(settings_with(self.models, self.mode, policies), authors=authors)

    def run(
        self, make_task: Callable[[], "Task"], by_author: bool, reads: Sequence[str] = ()
    ) -> None:
        """Run the job and exit. The task, and with it the models, waits for the quick checks.

        ``reads`` names further fields that the input must have.
        """
        if not self.inputs and sys.stdin.isatty():
            raise click.UsageError("Name a file or a folder, or pipe tweets in.")
        started = time.monotonic()
        try:
            with _rare_collections():
                tally = self._run(make_task, by_author, reads)
        except BrokenPipeError:
            _release_stdout()
            sys.exit(PIPE_CLOSED)
        except TamizError as error:
            if isinstance(error.__cause__, OSError) and self._target is None:
                _release_stdout()
            raise
        if tally.errors or not self.quiet:
            verb, noun = ("Profiled", "author") if by_author else ("Scored", "tweet")
            click.echo(tally.summary(verb, noun, time.monotonic() - started), err=True)
        if tally.errors:
            sys.exit(PARTLY_FAILED if tally.results else FAILED)

    def _run(self, make_task: Callable[[], "Task"], by_author: bool, reads: Sequence[str]) -> Tally:
        make_writer, gzipped = self._format()
        paths = list(self.inputs or [STDIN])
        if paths.count(STDIN) > 1:
            raise click.UsageError("Standard input can be read only once.")
        with find_sources(paths, self._output_status()) as inputs:
            if inputs.output:
                check_replaceable(inputs.output, self.keep)
            # A file appears only when it is whole, and resumes only from blocks cut alike.
            is_live = not (by_author or self.group_by) and (
                not self._target or is_device(self._target)
            )
            for each in inputs.sources:
                each.is_live = is_live and each.is_stream
            source = JobInput(inputs.sources, self.reading)
            task = self._keeping_groups(make_task()) if self.group_by else None
            warnings = source.check([*(task or self).keep, *reads], needs_authors=by_author)
            if inputs.skipped:
                count = plural(len(inputs.skipped), "file")
                warnings.append(f"Skipping {count} of unknown kinds, such as {inputs.skipped[0]}.")
            for warning in warnings:
                click.echo(f"Warning: {warning}", err=True)

            with nullcontext() if task else reading_shipped_ahead(authors=by_author):
                from tamiz.batch import jobs, summaries

                task = task or make_task()
            summary = summaries.Summary(task, self.group_by) if self.group_by else None
            is_small = source.size is not None and source.size < BLOCK_CHARS // 4
            workers = self.workers or (1 if is_small else available_cpus())
            if workers > 1:
                task.scorer.warm_up()
            job: jobs.Job[Any] = jobs.Job(
                task,
                make_writer((summary or task).columns),
                gzipped,
                workers,
                not self.quiet,
                summary,
            )
            with open_output(self._target, job.writer) as output:
                tally = (jobs.profile if by_author else jobs.score)(job, source, output)
        for each in inputs.sources:
            for warning in sorted(each.warnings):
                click.echo(f"Warning: {each.name}: {warning}", err=True)
        return tally

    def _keeping_groups(self, task: "Task") -> "Task":
        from tamiz.batch.summaries import own_groups

        answers = own_groups(task)
        fields = [name for name in self.group_by if name.lower() not in answers]
        return replace(task, keep=(*task.keep, *fields))

    @property
    def _target(self) -> Path | None:
        return None if self.output == Path("-") else self.output

    def _format(self) -> tuple[Callable[[Columns], Writer], bool]:
        name = self._target.name.lower() if self._target else ""
        suffix = Path(name.removesuffix(".gz")).suffix
        chosen = self.output_format or _SUFFIXES.get(suffix, "jsonl")
        if self.output_format is None and suffix in _UNWRITTEN_SUFFIXES:
            raise click.UsageError(f"Tamiz writes no {suffix} file. See --format for what it does.")
        if name.endswith(".gz") and chosen in ("parquet", "pan"):
            raise click.UsageError("Only JSON Lines, CSV and TSV can be gzipped.")
        return _WRITERS[chosen], name.endswith(".gz")

    def _output_status(self) -> os.stat_result | None:
        try:
            return self._target.stat() if self._target else os.fstat(sys.stdout.fileno())
        except OSError:
            return None


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Imports, models and rows hold no garbage, and looking for it takes a tenth of a job."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # Python collects again as it exits.
    try:
        yield
    finally:
        # This moves the young objects to the oldest generation, or all would be searched now.
        gc.freeze()
        gc.unfreeze()
        gc.set_threshold(*usual)


def _release_stdout() -> None:
    """Python would try what is still buffered again as it exits, and print a traceback."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
