"""Scoring on Spark, with the ``spark`` extra. Executors need Tamiz installed too.

Rows go through the same field detection and the same tasks as a file's, an Arrow batch at a time.
"""

import gc
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, Generic, TypeVar

from tamiz.batch.results import AuthorTask, Task, TweetTask, free_name
from tamiz.errors import InputError, MissingExtraError, ModelError
from tamiz.formats import fields, x
from tamiz.formats.layouts import Layout, layout_of
from tamiz.formats.records import RecordReader
from tamiz.formats.rows import NOT_A_POST, ReadOptions, Row
from tamiz.formats.writers import Columns, Result, with_strings
from tamiz.results import PROFILE_FIELDS
from tamiz.scoring import Scorer
from tamiz.scoring.policies import PolicyFile
from tamiz.settings import Settings

try:
    import pyarrow as pa
    from pyspark.sql import DataFrame, functions, types
    from pyspark.sql.pandas.types import to_arrow_type

    from tamiz.batch.arrow import tweet_batch
except ImportError as error:
    raise MissingExtraError("Scoring on Spark", "spark") from error

T = TypeVar("T", bound=Task)

_AUTHORS_A_BATCH = 1000
_PARTS = "timeline binary, place long, data binary"
_ERROR: Columns = {"code": str, "message": object}
_SCALARS = {
    object: types.StringType(),
    str: types.StringType(),
    int: types.LongType(),
    float: types.DoubleType(),
    bool: types.BooleanType(),
}

# Spark reuses a Python worker from task to task, and this module stays imported in it.
_scorers: dict[str, Scorer] = {}


def score_tweets(
    df: DataFrame,
    *,
    text_field: str | None = None,
    language_field: str | None = None,
    language: str | None = None,
    explain: bool = False,
    mode: str | None = None,
    policy: str | None = None,
    settings: Settings | None = None,
) -> DataFrame:
    """Return ``df`` with each row's result: ``language``, a struct for each attribute,
    ``decision``, ``error`` and ``models``. A column of ``df`` with one of those names gets the
    prefix ``input_``.
    """
    options = ReadOptions(text_field=text_field, language_field=language_field)
    layout = _layout(df, options)
    if layout.no_text:
        raise InputError(_for_python(layout.no_text.message))
    text_type = df.select(_column(df, layout.text or "")).schema[0].dataType
    if not isinstance(text_type, types.StringType | types.NullType):
        raise InputError(f"The column {layout.text!r} holds {text_type.simpleString()}, not text.")

    make_task = partial(TweetTask, language=language, explain=explain, policy=policy)
    plan = _Plan.make(make_task, settings, mode, authors=False)
    task = plan.task()
    columns = _result_columns(task)
    del columns["models"]  # The same in every row, so Spark adds it.
    versions = (functions.lit(version).alias(name) for name, version in task.versions.items())
    # Spark can't pass columns with dots or the same name through Python, so they go by number.
    numbered = df.toDF(*map(str, range(len(df.columns))))
    read = {name: df.columns.index(name) for name in _read_names(df, layout, [layout.text or ""])}
    schema = types.StructType([*numbered.schema.fields, *_struct(columns).fields])
    scored = numbered.mapInArrow(partial(_score, plan, options, read, columns), schema)
    own = [*columns, "models"]
    others, lowered = [*own, *df.columns], {name.lower() for name in own}
    names = [free_name(name, others) if name.lower() in lowered else name for name in df.columns]
    return scored.select("*", functions.struct(*versions)).toDF(*names, *own)


def profile_authors(
    df: DataFrame,
    *,
    text_field: str | None = None,
    id_field: str | None = None,
    author_field: str | None = None,
    language_field: str | None = None,
    language: str | None = None,
    traits: Sequence[str] | None = None,
    bio_field: str | None = None,
    location_field: str | None = None,
    evidence_text: bool = False,
    mode: str | None = None,
    settings: Settings | None = None,
) -> DataFrame:
    """Return one row for each author, from a row for each tweet or an array column ``tweets``.

    An author's tweets are read in the order of ``df``, which evidence's ``index`` refers to.
    """
    options = ReadOptions(text_field, id_field, author_field, language_field)
    layout = _layout(df, options)
    if layout.no_text and len(layout.tweet_lists) != 1:
        raise InputError(_for_python(layout.no_text.message))
    is_list = any(
        isinstance(each.dataType, types.ArrayType) and each.name in layout.tweet_lists
        for each in df.schema
    )
    authors = layout.authors or (layout.ids if is_list else ())
    if not authors:
        names = fields.list_names(df.columns)
        raise InputError(f"No column names the author among {names}. Choose with author_field.")

    chosen = [name for name in (bio_field, location_field) if name]
    _check_columns(df, chosen)
    make_task = partial(
        AuthorTask,
        language=language,
        traits=traits,
        evidence_text=evidence_text,
        bio_field=bio_field,
        location_field=location_field,
    )
    plan = _Plan.make(make_task, settings, mode, authors=True)
    author_types = df.select(*[_column(df, name) for name in authors]).schema
    is_numbered = all(isinstance(each.dataType, types.IntegralType) for each in author_types)
    columns = {"id": int if is_numbered else object, **_result_columns(plan.task())}
    used = [*layout.tweet_lists, *layout.ids, *authors, *chosen]
    for role in (*PROFILE_FIELDS, "account"):
        used += fields.usual_names(df.columns, role)
    record = functions.struct(*[_column(df, name) for name in _read_names(df, layout, used)])
    return (
        df.select(record, functions.monotonically_increasing_id())
        .toDF("record", "place")
        .mapInArrow(partial(_split, plan, options), _PARTS)
        .repartition("timeline")
        .sortWithinPartitions("timeline", "place")
        .mapInArrow(partial(_profile, plan, columns), _struct(columns))
    )


@dataclass(frozen=True)
class _Plan(Generic[T]):
    """What travels to the executors in place of the models, which each loads for itself."""

    make_task: Callable[[Scorer], T]
    settings: Settings
    versions: Mapping[str, str]
    #: Its text travels, so that only the driver needs the file.
    policy_file: PolicyFile
    authors: bool

    @classmethod
    def make(
        cls,
        make_task: Callable[[Scorer], T],
        settings: Settings | None,
        mode: str | None,
        authors: bool,
    ) -> "_Plan[T]":
        chosen = settings or Settings.from_env()
        # The driver's API keys have no business on the executors.
        folders = tuple(folder.absolute() for folder in chosen.models)
        shared = replace(chosen, models=folders, api_keys=())
        scorer = Scorer.load_cold(shared, authors=authors).in_mode(mode)
        shared = replace(shared, mode=scorer.mode)
        plan = cls(make_task, shared, scorer.author_versions, scorer.policy_file, authors)
        _scorers[plan._key] = scorer
        return plan

    def task(self) -> T:
        if self._key not in _scorers:
            scorer = Scorer.load_cold(self.settings, self.policy_file, authors=self.authors)
            if scorer.author_versions != self.versions:
                raise ModelError(
                    f"This executor has the models {scorer.author_versions}, and the driver "
                    f"{self.versions}. Install the same Tamiz and models everywhere."
                )
            _scorers[self._key] = scorer
            # Else the collector visits all that was loaded, again and again: a fifth of the time.
            gc.freeze()
        return self.make_task(_scorers[self._key])

    @property
    def _key(self) -> str:
        return repr((self.settings, self.versions, self.policy_file))


def _score(
    plan: _Plan[TweetTask],
    options: ReadOptions,
    read: Mapping[str, int],
    columns: Columns,
    batches: Iterable[Any],
) -> Iterator[Any]:
    """``read`` has the names and places of the columns that reading needs."""
    task, reader = plan.task(), RecordReader("", options)
    schema = pa.schema(to_arrow_type(_struct(columns)))
    for batch in batches:
        records = pa.StructArray.from_arrays([batch[place] for place in read.values()], [*read])
        rows = [reader.rows(record, 0)[0] for record in records.to_pylist()]
        arrays = [*batch.columns, *tweet_batch(task, rows, schema).columns]
        yield pa.record_batch(arrays, names=[*batch.schema.names, *columns])


def _split(plan: _Plan[AuthorTask], options: ReadOptions, batches: Iterable[Any]) -> Iterator[Any]:
    task, reader = plan.task(), RecordReader("", options)
    for batch in filter(len, batches):
        records, places = batch.columns
        rows: list[Row] = [row for each in records.to_pylist() for row in reader.rows(each, 0)]
        parts = task.parts([row for row in rows if row.error != NOT_A_POST])
        yield pa.record_batch(
            {
                "timeline": pa.array([timeline for timeline, _ in parts], pa.binary()),
                # A batch's rows are neighbours, and it gives each timeline one part.
                "place": pa.repeat(places[0], len(parts)),
                "data": pa.array([data for _, data in parts], pa.binary()),
            }
        )


def _profile(plan: _Plan[AuthorTask], columns: Columns, batches: Iterable[Any]) -> Iterator[Any]:
    task = plan.task()
    parts = (
        part
        for batch in batches
        for part in zip(batch["timeline"].to_pylist(), batch["data"].to_pylist(), strict=True)
    )
    results = task.results(map(itemgetter(1), own) for _, own in groupby(parts, itemgetter(0)))
    while some := list(islice(results, _AUTHORS_A_BATCH)):
        yield _batch(some, columns)


def _layout(df: DataFrame, options: ReadOptions) -> Layout:
    _check_columns(df, (options.id_field, options.author_field, options.language_field))
    return layout_of(tuple(df.columns), options)


def _check_columns(df: DataFrame, names: Iterable[str | None]) -> None:
    for name in names:
        if name is not None and not fields.has_field(df.columns, name):
            raise InputError(f"No column is called {name!r}: {fields.list_names(df.columns)}.")


def _for_python(message: str) -> str:
    return message.replace("--text-field", "text_field")


def _column(df: DataFrame, name: str) -> Any:
    """Return a column by its name in any spelling, or by a path into a struct."""
    found = fields.text_candidates(df.columns, name)
    return df["`{}`".format(found[0].replace("`", "``"))] if found else df[name]


def _read_names(df: DataFrame, layout: Layout, used: Sequence[str]) -> list[str]:
    """Return only the columns that reading needs, since each becomes Python objects."""
    wanted = [*used, *layout.languages, *layout.retweets]
    wanted += [*layout.long_texts, *filter(None, [layout.short_text])]
    wanted += df.columns if layout.read_post else []
    wanted += [*x.TWEET_MARKS, "text"] if layout.is_x_tweet else []
    return [name for name in df.columns if any(fields.has_field([name], each) for each in wanted)]


def _result_columns(task: Task) -> Columns:
    return {**task.own_columns(), "error": _ERROR, "models": task.columns["models"]}


def _batch(results: list[Result], columns: Columns) -> Any:
    rows = pa.array(with_strings(results, columns), to_arrow_type(_struct(columns)))
    return pa.RecordBatch.from_struct_array(rows)


def _struct(columns: Columns) -> Any:
    return types.StructType([types.StructField(name, _type(k)) for name, k in columns.items()])


def _type(kind: Any) -> Any:
    if isinstance(kind, dict):
        return _struct(kind)
    return types.ArrayType(_type(kind[0])) if isinstance(kind, list) else _SCALARS[kind]
