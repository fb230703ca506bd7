"""A program that decodes the Parquet file on its standard input. It imports nothing of Tamiz's.

On some corrupt files arro3 aborts its process, by a panic or by reserving all the memory that a
footer claims, so it gets a process of its own. The output is a series of pickles: each batch's
columns, row count and JSON Lines, and then ``None`` or the message of an error.
"""

import io
import os
import pickle
import stat
import sys
from typing import IO

from arro3.core import DataType, Field, RecordBatch
from arro3.io import read_parquet, write_ndjson

BATCH_ROWS = 2048
_MAGIC = b"PAR1"


def decode(file: IO[bytes], output: IO[bytes]) -> None:
    cause = None
    try:
        file.seek(max(0, file.seek(0, io.SEEK_END) - len(_MAGIC)))
        if file.read() != _MAGIC:
            raise ValueError("it is cut off, or is something else.")
        batches = read_parquet(file, batch_size=BATCH_ROWS)
        columns = batches.schema.names
        for batch in batches:
            pickle.dump((columns, batch.num_rows, _as_json(_printable(batch))), output)
            output.flush()
    except Exception as error:  # arro3 raises the base class.
        cause = str(error)
    pickle.dump(cause, output)
    output.flush()


def _as_json(batch: RecordBatch) -> str:
    buffer = io.BytesIO()
    write_ndjson(batch, buffer, explicit_nulls=True)
    return buffer.getvalue().decode()


def _printable(batch: RecordBatch) -> RecordBatch:
    for index in reversed(range(batch.num_columns)):
        field = batch.schema.field(index)
        # Older writers don't mark strings as such, and JSON would show those in hexadecimal.
        if DataType.is_binary(field.type) or DataType.is_large_binary(field.type):
            strings = batch.column(index).cast(DataType.string())
            batch = batch.set_column(index, Field(field.name, strings.type), strings)
        elif DataType.is_nested(field.type) and not _is_printable(batch.select([index])):
            batch = batch.remove_column(index)
    return batch


def _is_printable(column: RecordBatch) -> bool:
    """JSON has no form for a map whose keys are not strings."""
    try:
        _as_json(column.slice(0, 1))
    except Exception:  # arro3 raises the base class.
        return False
    return True


if __name__ == "__main__":
    stdin = sys.stdin.buffer
    is_file = stat.S_ISREG(os.fstat(stdin.fileno()).st_mode)
    decode(stdin if is_file else io.BytesIO(stdin.read()), sys.stdout.buffer)
