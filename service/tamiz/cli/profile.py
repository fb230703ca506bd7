"""``tamiz profile``: one result for each author of some files."""

from typing import TYPE_CHECKING

import click

from tamiz.cli.file_job import FileJob
from tamiz.cli.job_options import job_options
from tamiz.formats import submission

if TYPE_CHECKING:
    from tamiz.batch.results import Task


@click.command()
@job_options("jsonl", "csv", "tsv", "parquet", "pan")
@click.option(
    "--traits", metavar="NAMES", multiple=True, help="Compute only these, separated by commas."
)
@click.option("--bio-field", metavar="FIELD", help="The field with the author's bio; '' for none.")
@click.option(
    "--location-field", metavar="FIELD", help="The field with the profile's location; '' for none."
)
@click.option("--evidence-text", is_flag=True, help="Add its text to each piece of evidence.")
def profile(
    job: FileJob,
    traits: tuple[str, ...],
    bio_field: str | None,
    location_field: str | None,
    evidence_text: bool,
) -> None:
    """Profile the authors in files, folders or stdin.

    Reads what `tamiz score` reads. An author's tweets may be scattered over any number of files.
    Writes one row for each author, in order of first appearance.

    Exits with 0 if every row was used, 3 if some failed and 1 if the job did.
    """
    names = [name for value in traits for name in value.lower().replace(",", " ").split()]
    keep = job.keep
    if job.output_format == "pan":
        if job.keep or job.group_by or set(names) - {submission.TRAIT}:
            raise click.UsageError(
                f"PAN's format holds only {submission.TRAIT}: no other trait, kept field or group."
            )
        names, keep = [submission.TRAIT], (submission.LANGUAGE_FIELD,)

    def make_task() -> "Task":
        from tamiz.batch.results import AuthorTask

        return AuthorTask(
            job.load_scorer(),
            job.language,
            keep,
            names or None,
            evidence_text,
            bio_field,
            location_field,
        )

    job.run(make_task, by_author=True, reads=[name for name in (bio_field, location_field) if name])
