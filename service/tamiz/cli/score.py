"""``tamiz score``: one result for each tweet of some files."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tamiz.cli.file_job import FileJob
from tamiz.cli.job_options import job_options
from tamiz.cli.overlay import policies_option

if TYPE_CHECKING:
    from tamiz.batch.results import Task


@click.command()
@job_options("jsonl", "csv", "tsv", "parquet")
@click.option("--explain", is_flag=True, help="Add the spans of text behind each score.")
@policies_option
@click.option("--policy", metavar="NAME", help="The policy that decides.  [default: default]")
def score(job: FileJob, explain: bool, policies: Path | None, policy: str | None) -> None:
    """Score the tweets in files, folders or stdin.

    Reads JSON Lines, JSON, CSV, TSV, Excel, Parquet, plain text, PAN folders and the exports of
    X, Bluesky, Mastodon and WhatsApp, packed or not. Writes one row for each tweet, in order: a
    result or an error. From a pipe to stdout, each row comes out as it arrives.

    Exits with 0 if every row was scored, 3 if some failed and 1 if the job did.
    """
    if job.reading.author_field and not {"author", job.reading.author_field} & {*job.keep}:
        job = replace(job, keep=(*job.keep, job.reading.author_field))

    def make_task() -> "Task":
        from tamiz.batch.results import TweetTask

        scorer = job.load_scorer(policies, authors=False)
        return TweetTask(scorer, job.language, job.keep, explain, policy)

    job.run(make_task, by_author=False)
