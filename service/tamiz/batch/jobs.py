"""``score`` and ``profile``: this process cuts the input into blocks and joins the output.

Workers parse, score and encode. Blocks travel pickled, and the hash of those bytes is what lets a
later run know which pieces of output it already has.
"""

import gzip
import hashlib
import pickle
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.metadata import version
from itertools import chain
from typing import Generic, Never, TypeVar

from tqdm import tqdm

from tamiz.batch.grouping import Groups, Part, open_groups
from tamiz.batch.inputs import JobInput
from tamiz.batch.outputs import Output, Piece
from tamiz.batch.results import AuthorTask, Task, TweetTask
from tamiz.batch.summaries import Summary
from tamiz.batch.tally import Tally
from tamiz.batch.workers import Done, Workers
from tamiz.formats.rows import BLOCK_CHARS, NOT_A_POST
from tamiz.formats.writers import Result, Writer

#: A timeline of more bytes is not sent to a worker, but streamed from disk by this process.
LONGEST_SENT_TIMELINE = 1 << 24
#: A profile takes about as long as this many more bytes of tweets would.
_BYTES_PER_AUTHOR = 512

T = TypeVar("T", bound=Task)
#: A key, and what a worker needs to make the piece or a function that makes it here.
Work = tuple[str, bytes | Callable[[], Piece]]


@dataclass(frozen=True)
class Job(Generic[T]):
    task: T
    writer: Writer
    gzipped: bool = False
    workers: int = 1
    shows_progress: bool = False
    #: With one, the output is its rows, and ``writer`` has its columns.
    summary: Summary | None = None

    @cached_property
    def fingerprint(self) -> bytes:
        """Everything but the input that decides the output."""
        scorer = self.task.scorer
        models = [scorer.describe(), [model.manifest for model in scorer.models]]
        described = repr(
            [
                version("tamiz"),
                models,
                scorer.policies,
                self.task,
                self.writer,
                self.gzipped,
                self.summary,
            ]
        )
        return hashlib.sha256(described.encode()).digest()

    def key(self, data: bytes) -> str:
        digest = hashlib.sha256(self.fingerprint)
        digest.update(data)
        return digest.hexdigest()

    def piece(self, results: list[Result]) -> Piece:
        tally = Tally()
        if self.summary:
            self.summary.count(results, tally.counts)
        else:
            results = self.writer.prepare(results, tally.counts)
        columns = self.task.columns.items()
        verdicts = [name for name, kind in columns if isinstance(kind, dict) and "flagged" in kind]
        tally.count(results, verdicts)
        return Piece(b"" if self.summary else self.pack(self.writer.encode(results)), tally)

    def pack(self, data: bytes) -> bytes:
        # Gzip members, end to end, are one valid file.
        return gzip.compress(data, compresslevel=3, mtime=0) if self.gzipped else data

    def progress(self, label: str, total: int | None) -> "tqdm[Never]":
        # None leaves the bar out when stderr is not a terminal.
        hidden = None if self.shows_progress else True
        # tqdm draws nothing on a terminal that reports no size, as some containers' do.
        width, height = shutil.get_terminal_size()
        return tqdm(
            desc=label,
            total=total,
            unit="B",
            unit_scale=True,
            leave=False,
            disable=hidden,
            ncols=width - 1,
            nrows=height,
        )


def score(job: Job[TweetTask], source: JobInput, output: Output) -> Tally:
    with Workers(job.workers, job) as workers, job.progress("Scoring", source.size) as bar:
        blocks = (block and pickle.dumps(block) for block in source.blocks(bar.update))
        work = ((job.key(block), block) if block else None for block in blocks)
        return _write(job, work, partial(workers.map, _score_block), output)


def _score_block(job: Job[TweetTask], block: bytes) -> Piece:
    rows = pickle.loads(block).all_rows()
    posts = [row for row in rows if row.error != NOT_A_POST]
    piece = job.piece(job.task.results(posts))
    piece.tally.counts["skipped"] = len(rows) - len(posts)
    return piece


def profile(job: Job[AuthorTask], source: JobInput, output: Output) -> Tally:
    with Workers(job.workers, job) as workers, open_groups() as groups:
        # Any block may hold any author, so a piece depends on the whole input.
        whole_input = hashlib.sha256()

        def blocks(advance: Callable[[int], object]) -> Iterator[bytes]:
            for block in map(pickle.dumps, filter(None, source.blocks(advance))):
                whole_input.update(block)
                yield block

        with job.progress("Grouping", source.size) as bar:
            skipped = 0
            for parts, count in workers.map(_parts_of_block, blocks(bar.update)):
                groups.add(parts)
                skipped += count
        with job.progress("Profiling", groups.size) as bar:
            work = (
                (job.key(b"%b%d" % (whole_input.digest(), number)), batch)
                for number, batch in enumerate(_batches(job, groups, bar.update))
            )
            tally = _write(job, work, partial(workers.map, _profile_batch), output)
        tally.counts["skipped"] = skipped
        return tally


def _parts_of_block(job: Job[AuthorTask], block: bytes) -> tuple[list[Part], int]:
    """Return the parts, and how many records are no post."""
    rows = pickle.loads(block).all_rows()
    # A timeline with no name and no tweets keeps its place among the others.
    kept = [row for row in rows if row.error != NOT_A_POST or row.in_timeline]
    return job.task.parts(kept), len(rows) - len(kept)


def _batches(
    job: Job[AuthorTask], groups: Groups, advance: Callable[[int], object]
) -> Iterator[bytes | Callable[[], Piece]]:
    batch: list[list[bytes]] = []
    batch_size = 0
    for parts in groups:
        timeline, size = [], 0
        for part in parts:
            timeline.append(part)
            size += len(part)
            if size > LONGEST_SENT_TIMELINE:
                rest = _reporting(parts, advance)
                yield partial(_profile_timelines, job, chain(batch, [chain(timeline, rest)]))
                batch, batch_size = [], 0
                break
        else:
            batch.append(timeline)
            batch_size += size + _BYTES_PER_AUTHOR
            if batch_size >= BLOCK_CHARS:
                yield pickle.dumps(batch)
                batch, batch_size = [], 0
        advance(size)
    yield pickle.dumps(batch)


def _reporting(parts: Iterator[bytes], advance: Callable[[int], object]) -> Iterator[bytes]:
    for part in parts:
        advance(len(part))
        yield part


def _profile_batch(job: Job[AuthorTask], batch: bytes) -> Piece:
    return _profile_timelines(job, pickle.loads(batch))


def _profile_timelines(job: Job[AuthorTask], timelines: Iterable[Iterable[bytes]]) -> Piece:
    return job.piece([*job.task.results(timelines)])


def _write(
    job: Job[T],
    work: Iterable[Work | None],
    compute: Callable[[Iterator[bytes | Done[Piece] | None]], Iterator[Piece]],
    output: Output,
) -> Tally:
    """Write the header and every piece that the output does not have already."""
    total = Tally()
    keys: deque[str] = deque()
    header: Work = job.key(b""), lambda: Piece(job.pack(job.writer.header()), Tally())

    def remaining() -> Iterator[bytes | Done[Piece] | None]:
        for step in chain([header], work):
            if step is None:
                yield None
                continue
            key, item = step
            if recalled := output.recall(key):
                total.add(recalled)
                total.counts["resumed"] += recalled.results + recalled.errors
            else:
                keys.append(key)
                yield item if isinstance(item, bytes) else Done(item())

    for piece in compute(remaining()):
        output.write(keys.popleft(), piece)
        total.add(piece.tally)
    if job.summary:
        # This key is never recalled, so a run that resumes writes the summary anew.
        output.recall("")
        rows = job.writer.prepare([*job.summary.rows(total.counts)], total.counts)
        output.write("summary", Piece(job.pack(job.writer.encode(rows)), Tally()))
    output.finish(total)
    return total
