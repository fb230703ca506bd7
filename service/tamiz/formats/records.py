"""From the records of any format to rows: pages and timelines are opened, and fields picked."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from tamiz.formats import fields, x
from tamiz.formats.layouts import NO_TEXT_FIELD, Layout, layout_of
from tamiz.formats.rows import Id, Problem, ReadOptions, Records, Row
from tamiz.limits import MAX_TEXT_CHARS

NO_TWEETS = Problem("no_tweets", "The author has no tweets.")
TOO_LONG = Problem("text_too_long", f"The text is longer than {MAX_TEXT_CHARS:,} characters.")

_DEEPEST_WRAPPING = 4
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d+")
_RETWEET = re.compile(r"RT [@#]")


@dataclass(frozen=True)
class Block:
    """Some records of a file. ``author`` and ``timeline`` go to those that name no author.

    ``columns`` is set where all records have the same fields.
    """

    file: str
    records: Records
    options: ReadOptions
    author: str | None = None
    timeline: str | None = None
    columns: Sequence[str] | None = None

    def rows(self, most_records: int | None = None) -> list[Row]:
        reader = RecordReader(self.file, self.options)
        rows: list[Row] = []
        for line, value in islice(self.records, most_records):
            rows += reader.rows(value, line)
        for row in rows if self.timeline or self.options.author is not None else ():
            if self.options.author is not None:
                row.author = row.timeline = self.options.author
            elif row.author is None:
                row.author, row.timeline = self.author, self.timeline
            elif self.timeline and row.timeline:
                row.timeline = f"{self.timeline}\0{row.timeline}"
        return rows


class RecordReader:
    """Turns one file's records into rows. No record raises: a bad one is a row with an error."""

    def __init__(self, file: str, options: ReadOptions) -> None:
        self.file = file
        self.options = options
        self._names: tuple[str, ...] = ()
        self._layout = layout_of((), options)

    def rows(self, value: Any, line: int, depth: int = 0, from_x: bool = False) -> list[Row]:
        if isinstance(value, dict) and depth <= _DEEPEST_WRAPPING:
            return self._record(value, line, depth, from_x)
        if isinstance(value, str):
            return [_with_text(Row(self.file, line, {}), value)]
        # A list of anything but objects could be one table row as well as several tweets.
        if isinstance(value, list) and depth == 0 and _all_objects(value):
            return [row for item in value for row in self.rows(item, line, 1)]
        if not isinstance(value, Problem):
            value = Problem("invalid_row", "A tweet must be an object or a string.")
        return [Row(self.file, line, {}, error=value)]

    def _record(self, record: dict[str, Any], line: int, depth: int, from_x: bool) -> list[Row]:
        names = tuple(record)
        if names != self._names:
            self._names, self._layout = names, layout_of(names, self.options)
        layout = self._layout
        row = Row(self.file, line, record)
        if layout.ids:
            row.id = _identifier(record, layout.ids)
        if layout.authors and (author := _identifier(record, layout.authors)) is not None:
            row.author, row.timeline = author, _timeline_key(author, layout.has_handles)
        if layout.languages:
            language = fields.find_value(record, layout.languages[0])
            row.language = language.strip() if isinstance(language, str) else None

        text = layout.text and (record.get(layout.text) or fields.find_value(record, layout.text))
        if not isinstance(text, str):
            inner = self._inner_rows(row, layout, text, depth)
            if inner is not None:
                return inner
        if layout.is_x_tweet or (from_x and layout.text == "text"):
            text = x.whole_text(record)
            row.record = record | {"text": text}
        if layout.short_text and not text:
            text = record[layout.short_text] or text
        if layout.retweets and isinstance(text, str) and not _RETWEET.match(text):
            marked = fields.fold(str(record[layout.retweets[0]])) in fields.USUAL["yes"]
            text = x.as_retweet(text) if marked else text
        row.error = layout.no_text
        return [row if row.error else _with_text(row, text)]

    def _inner_rows(self, outer: Row, layout: Layout, text: Any, depth: int) -> list[Row] | None:
        """Return the rows inside a record that is no tweet itself, if it holds any."""
        record, line = outer.record, outer.line
        for name in layout.tweet_lists:
            if isinstance(record.get(name), list):
                rows = list(self._timeline(outer, name, depth))
                # An empty `tweets` is a page of no rows, but an empty list is no `text`.
                return rows if rows or fields.fold(name) in fields.USUAL["tweets"] else None
        if isinstance(text, dict):  # The archive's {"tweet": {...}}.
            rows = self.rows(text, line, depth + 1)
            if len(rows) == 1 and rows[0].error and rows[0].error.code == NO_TEXT_FIELD:
                outer.error = _object_as_text(str(layout.text), text)
                return [outer]
            return [_within(outer, row) for row in rows] or None
        if layout.text is not None:
            return None
        if self._is_page(record):
            rows = []
            for item, problem in x.page_items(record):
                for row in self.rows(item, line, depth + 1, from_x=True):
                    row.error = problem or row.error
                    rows.append(row)
            return rows
        lists = [value for value in record.values() if value and _all_objects(value)]
        if len(lists) == 1 and outer.id is None and outer.author is None:  # {"results": [...]}
            return [row for item in lists[0] for row in self.rows(item, line, depth + 1)]
        return None

    @staticmethod
    def _is_page(record: Mapping[str, Any]) -> bool:
        if isinstance(record.get("data", record.get("statuses")), list | dict):
            return True
        meta = record.get("meta")
        is_empty = isinstance(meta, dict) and meta.get("result_count") == 0
        return is_empty or (bool(record.get("errors")) and _all_objects(record["errors"]))

    def _timeline(self, outer: Row, name: str, depth: int) -> Iterator[Row]:
        tweets = outer.record[name]
        outer.record = {key: value for key, value in outer.record.items() if key != name}
        if outer.author is None and outer.id is not None:
            outer.author, outer.timeline = outer.id, _timeline_key(outer.id, is_handle=False)
        outer.in_timeline = outer.author is not None
        if not tweets and outer.in_timeline:
            outer.error = NO_TWEETS
            yield outer
            return
        outer.id = None
        for index, tweet in enumerate(tweets):
            for row in self.rows(tweet, outer.line, depth + 1):
                if row.error:
                    row.error = Problem(row.error.code, f"{name}[{index}]: {row.error.message}")
                yield _within(outer, row)


def _within(outer: Row, row: Row) -> Row:
    """Give a row what the record around it says."""
    row.record = {**outer.record, **row.record} if row.record else outer.record
    row.in_timeline = outer.in_timeline
    row.language = row.language or outer.language
    if row.id is None:
        row.id = outer.id
    if outer.author is not None:
        row.author, row.timeline = outer.author, outer.timeline
    return row


def _with_text(row: Row, text: Any) -> Row:
    if not isinstance(text, str):
        state = "missing" if text is None else "not a string"
        row.error = Problem("invalid_text", f"The text is {state}.")
    elif len(text) > MAX_TEXT_CHARS:
        row.error = TOO_LONG
    else:
        row.text = text
    return row


def _object_as_text(name: str, value: Mapping[str, Any]) -> Problem:
    message = f"The text, in {name!r}, is an object and not a string."
    if value:
        message += f" It holds {fields.list_names(value)}. Choose with --text-field {name}.FIELD."
    return Problem("invalid_text", message)


def _identifier(record: Mapping[str, Any], names: Sequence[str]) -> Id | None:
    for name in names:
        value = record.get(name) or fields.find_value(record, name)
        if isinstance(value, dict):
            value = _identifier(value, fields.usual_names(value, "user"))
        if isinstance(value, str):
            if value.strip():
                return value
        elif type(value) is int or (type(value) is float and math.isfinite(value)):
            return value
    return None


def _timeline_key(author: Id, is_handle: bool) -> str | None:
    """Return ``None`` for an id that a spreadsheet rounded, which many authors may now share."""
    key = str(author).strip()
    if "+" in key and _ROUNDED.fullmatch(key):
        return None
    if key.endswith(".0") and key[:-2].isdigit():
        return key[:-2]
    return key.removeprefix("@").lower() if is_handle else key


def _all_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
