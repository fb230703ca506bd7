"""Spark's columns, which need no Spark to test."""

import pytest

from tamiz.batch.results import TweetTask
from tamiz.formats.records import RecordReader
from tamiz.formats.rows import ReadOptions

pa = pytest.importorskip("pyarrow")

SCALARS = {object: pa.string(), str: pa.string(), int: pa.int64(), float: pa.float64()}
TEXTS = ["Te voy a matar", "Have a nice day", "Nous avons passé une très belle journée à la mer"]


def arrow_type(kind):
    if isinstance(kind, dict):
        return pa.struct({name: arrow_type(each) for name, each in kind.items()})
    return (
        pa.list_(arrow_type(kind[0])) if isinstance(kind, list) else SCALARS.get(kind, pa.bool_())
    )


@pytest.mark.parametrize("explain", [False, True])
@pytest.mark.parametrize("texts", [TEXTS, [None, *TEXTS, 7, "hola"], [None], []], ids=str)
def test_the_columns_hold_what_a_file_job_writes(scorer, texts, explain):
    from tamiz.batch.arrow import tweet_batch

    task, reader = TweetTask(scorer, explain=explain), RecordReader("", ReadOptions())
    rows = [reader.rows({"text": text}, 0)[0] for text in texts]
    columns = {**task.own_columns(), "error": {"code": str, "message": object}}
    schema = pa.schema(arrow_type(columns))
    assert tweet_batch(task, rows, schema) == pa.RecordBatch.from_pylist(task.results(rows), schema)
