"""Parquet, through arro3: it is a fifth of pyarrow's size. Import this module only when needed.

Arrow turns Parquet into JSON Lines and back in compiled code, so rows take the JSON path.
"""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from arro3.core import DataType, Field, RecordBatch, Schema
from arro3.io import read_json, read_parquet, write_ndjson, write_parquet

from tamiz.errors import InputError
from tamiz.formats.jsons import JsonLines

_MAGIC = b"PAR1"
_BATCH_ROWS = 2048
_ROW_GROUP_ROWS = 1 << 17
_SCALARS = {
    object: DataType.string(),
    str: DataType.string(),
    int: DataType.int64(),
    float: DataType.float64(),
    bool: DataType.bool(),
}


def split_parquet(file: IO[bytes]) -> Iterator[tuple[list[str], JsonLines]]:
    """Yield the columns, and rows whose line is their number."""
    with _arrow_errors(_unreadable):
        file.seek(max(0, file.seek(0, io.SEEK_END) - len(_MAGIC)))
        if file.read() != _MAGIC:
            raise ValueError("it is cut off, or is something else.")
        batches = read_parquet(file, batch_size=_BATCH_ROWS)
        columns, number = batches.schema.names, 1
        for batch in batches:
            yield columns, JsonLines(number, _as_json(_printable(batch)))
            number += batch.num_rows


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


@contextmanager
def _arrow_errors(as_error: Callable[[str], Exception]) -> Iterator[None]:
    """arro3 raises a bare ``Exception``, or a Rust panic, whose class can't be imported."""
    try:
        yield
    except (KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:
        raise as_error(str(error)) from error


def _unreadable(cause: str) -> InputError:
    return InputError(f"Not a readable Parquet file: {cause}")


def json_lines_to_parquet(source: Path, target: Path, columns: dict[str, Any]) -> None:
    """``columns`` gives each column's type as :mod:`tamiz.formats.writers` describes."""
    schema = Schema(_fields(columns))
    with _arrow_errors(OSError):
        batches = read_json(source, schema, batch_size=_BATCH_ROWS)
        write_parquet(batches, target, compression="zstd(1)", max_row_group_size=_ROW_GROUP_ROWS)


def _fields(columns: dict[str, Any]) -> list[Field]:
    return [Field(name, _arrow_type(kind)) for name, kind in columns.items()]


def _arrow_type(kind: Any) -> DataType:
    if isinstance(kind, dict):
        return DataType.struct(_fields(kind))
    if isinstance(kind, list):
        return DataType.list(Field("element", _arrow_type(kind[0])))
    return _SCALARS[kind]
