"""Parquet, through arro3: it is a fifth of pyarrow's size. Import this module only when needed.

Arrow turns Parquet into JSON Lines and back in compiled code, so rows take the JSON path.
"""

import io
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, Any, cast

from arro3.core import DataType, Field, Schema
from arro3.io import read_json, write_parquet

from tamiz.errors import InputError
from tamiz.formats import parquet_decoder
from tamiz.formats.jsons import JsonLines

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
    command, number = [sys.executable, "-P", parquet_decoder.__file__], 1
    stdin = PIPE if isinstance(file, io.BytesIO) else file  # An upload stays off the disk.
    with Popen(command, stdin=stdin, stdout=PIPE, stderr=DEVNULL) as decoder:
        try:
            if decoder.stdin:
                with decoder.stdin:
                    decoder.stdin.write(file.read())
            while isinstance(message := pickle.load(cast(IO[bytes], decoder.stdout)), tuple):
                columns, count, text = message
                yield columns, JsonLines(number, text)
                number += count
        except (EOFError, pickle.UnpicklingError):
            message = "it is corrupt, or too large to decode. Copy or export it again."
        finally:
            decoder.kill()
    if message is not None:
        raise InputError(f"Not a readable Parquet file: {message}")


@contextmanager
def _arrow_errors() -> Iterator[None]:
    """arro3 raises a bare ``Exception``, or a Rust panic, whose class can't be imported."""
    try:
        yield
    except (KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:
        raise OSError(str(error)) from error


def json_lines_to_parquet(source: Path, target: Path, columns: dict[str, Any]) -> None:
    """``columns`` gives each column's type as :mod:`tamiz.formats.writers` describes."""
    schema = Schema(_fields(columns))
    with _arrow_errors():
        batches = read_json(source, schema, batch_size=parquet_decoder.BATCH_ROWS)
        write_parquet(batches, target, compression="zstd(1)", max_row_group_size=_ROW_GROUP_ROWS)


def _fields(columns: dict[str, Any]) -> list[Field]:
    return [Field(name, _arrow_type(kind)) for name, kind in columns.items()]


def _arrow_type(kind: Any) -> DataType:
    if isinstance(kind, dict):
        return DataType.struct(_fields(kind))
    if isinstance(kind, list):
        return DataType.list(Field("element", _arrow_type(kind[0])))
    return _SCALARS[kind]
