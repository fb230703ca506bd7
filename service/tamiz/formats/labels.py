"""Rows for training and evaluation, with the labels that PAN and MEX-A3T keep in other files."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from tamiz.errors import InputError
from tamiz.formats.checks import check_fields
from tamiz.formats.finding import find_sources
from tamiz.formats.pan import PanAuthor
from tamiz.formats.reading import read_blocks
from tamiz.formats.rows import ReadOptions, Row
from tamiz.formats.sources import Source

logger = logging.getLogger(__name__)

Location = str | os.PathLike[str]

_TRUTH_SEPARATOR = ":::"
_LABEL_WORDS = frozenset({"label", "labels", "etiquetas", "truth", "solution", "gold"})
_TEXT_WORDS = frozenset({"text", "texts", "tweets", "tuits", "textos", "data", "txt"})


def read_rows(
    paths: Iterable[Location], options: ReadOptions | None = None, labels: Location | None = None
) -> Iterator[Row]:
    """Yield a row for each tweet in files, folders and zips, in order.

    Labels from another file become the field ``label``. That file is ``labels``, else a
    ``truth.txt`` beside PAN's XML, or a label file named after a file of plain text.
    """
    options = options or ReadOptions()
    with find_sources(paths) as inputs, find_sources([labels] if labels else []) as named:
        label_files = [source for source in inputs.sources if _is_label_file(source)]
        data_files = [source for source in inputs.sources if source not in label_files]
        if not data_files:
            data_files, label_files = label_files, []
        if named.sources or (len(label_files) == len(data_files) == 1):
            all_rows = (row for source in data_files for row in _rows(source, options))
            yield from _with_labels(all_rows, (named.sources or label_files)[0], options)
            return
        folders: dict[PurePath, _LabelFiles] = {}
        for source in data_files:
            rows = _rows(source, options)
            if source.path.suffix.lower() in (".xml", ".txt", ""):
                if source.path.parent not in folders:
                    beside = filter(_is_label_file, source.neighbours.values())
                    folders[source.path.parent] = _LabelFiles([*beside, *label_files], options)
                rows = folders[source.path.parent].label(source, rows)
            yield from rows


@dataclass
class _LabelFiles:
    """The files that may label those of one folder."""

    sources: Sequence[Source]
    options: ReadOptions

    def label(self, source: Source, rows: Iterator[Row]) -> Iterator[Row]:
        if source.path.suffix.lower() != ".xml":
            for other in self.sources:
                if other.name != source.name and _subject(other) == _subject(source):
                    return _with_labels(rows, other, self.options)
        return _by_key(rows, self._truth)

    @cached_property
    def _truth(self) -> Mapping[str, Sequence[str]]:
        truths = [source for source in self.sources if "truth" in _words(source)]
        # The nearest file comes first, and has the last word.
        return _truth(line for each in reversed(truths) for line in _lines(each, self.options))


def _rows(source: Source, options: ReadOptions) -> Iterator[Row]:
    for index, block in enumerate(read_blocks(source, options)):
        if index == 0 and not isinstance(block.records, PanAuthor):
            check_fields(block)
        yield from block.rows()
    for warning in sorted(source.warnings):
        logger.warning(f"{source.name}: {warning}")


def _words(source: Source) -> list[str]:
    return re.findall(r"[a-z]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", source.path.name).lower())


def _is_label_file(source: Source) -> bool:
    is_plain = source.path.suffix.lower().lstrip(".") in {"txt", "", *_LABEL_WORDS}
    return is_plain and not _LABEL_WORDS.isdisjoint(_words(source))


def _subject(source: Source) -> list[str]:
    """Return what a text file's name shares with its label file's."""
    return [word for word in _words(source) if word not in _LABEL_WORDS | _TEXT_WORDS]


def _lines(source: Source, options: ReadOptions) -> list[tuple[int, str]]:
    as_text = ReadOptions(encoding=options.encoding, input_format="text")
    found = []
    for block in read_blocks(source, as_text):
        for row in block.rows():
            if row.error:
                raise InputError(row.error_text)
            found.append((row.line, row.text.strip()))
    return found


def _with_labels(rows: Iterator[Row], source: Source, options: ReadOptions) -> Iterator[Row]:
    lines = _lines(source, options)
    if lines and _TRUTH_SEPARATOR in lines[0][1]:
        return _by_key(rows, _truth(lines))
    return _by_position(list(rows), lines, source.name)


def _truth(lines: Iterable[tuple[int, str]]) -> dict[str, list[str]]:
    cells = ([cell.strip() for cell in line.split(_TRUTH_SEPARATOR)] for _, line in lines)
    return {key: values for key, *values in cells}


def _by_key(rows: Iterator[Row], truth: Mapping[str, Sequence[str]]) -> Iterator[Row]:
    for row in rows:
        values = truth.get(str(row.author)) or truth.get(str(row.id))
        if values:
            further = {f"label{number}": value for number, value in enumerate(values[1:], 2)}
            row.record = {**row.record, "label": values[0], "class": values[0], **further}
        yield row


def _by_position(rows: list[Row], lines: list[tuple[int, str]], name: str) -> Iterator[Row]:
    by_line = dict(lines)
    if len(rows) == len(lines):
        labels = [label for _, label in lines]
    elif rows and rows[-1].line == max(by_line, default=0) and all(r.line in by_line for r in rows):
        # Some tweets are empty lines, which give no row.
        labels = [by_line[row.line] for row in rows]
    else:
        raise InputError(f"{name} has {len(lines):,} labels, but there are {len(rows):,} tweets.")
    for row, label in zip(rows, labels, strict=True):
        row.record = {**row.record, "label": label}
        yield row
