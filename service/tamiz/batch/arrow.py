"""Tweet results as Arrow columns, for Spark. By way of dicts they take longer than scoring does."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from tamiz.batch.results import TweetTask
from tamiz.formats.rows import Row
from tamiz.formats.writers import as_string
from tamiz.results import UNSUPPORTED
from tamiz.scoring.results import TweetResults


def tweet_batch(task: TweetTask, rows: Sequence[Row], schema: Any) -> Any:
    """Return each row's result or error, in the fields of ``schema``."""
    results = task.score([row for row in rows if row.error is None])
    if task.explain or results.labels:
        scored = pa.RecordBatch.from_pylist(results.to_dicts(), schema)
    else:
        columns = [_column(results, field.name, field.type) for field in schema]
        scored = pa.record_batch(columns, schema=schema)
    if len(results) == len(rows):
        return scored
    failed = np.array([row.error is not None for row in rows])
    spread = scored.take(pa.array((~failed).cumsum() - 1, mask=failed))
    errors = [
        row.error and {"code": row.error.code, "message": as_string(row.error.message)}
        for row in rows
    ]
    place = schema.get_field_index("error")
    return spread.set_column(place, "error", pa.array(errors, schema.field(place).type))


def _column(results: TweetResults, name: str, kind: Any) -> Any:
    if name == "error":
        return pa.nulls(len(results), kind)
    if name == "language":
        return pa.array(results.languages, kind)
    if name == "decision":
        fields = {
            "action": pa.array(results.actions, pa.string()),
            "priority": pa.array(results.priorities),
            "reasons": pa.array(results.reasons, kind.field("reasons").type),
        }
    else:
        abstains = np.isnan(results.scores[name])
        fields = {
            "score": pa.array(results.scores[name], mask=abstains),
            "flagged": pa.array(results.flagged[name], mask=abstains),
            "reason": pa.array([None, UNSUPPORTED]).take(abstains.view(np.int8)),
        }
    return pa.StructArray.from_arrays([fields[each.name] for each in kind], fields=list(kind))
