"""From the records of any format to rows: pages and timelines are opened, and fields picked."""

import math
import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, islice
from typing import Any

from tamiz.formats import fields, networks, x
from tamiz.formats.layouts import NO_TEXT_FIELD, Layout, layout_of
from tamiz.formats.repairs import repaired, unescape
from tamiz.formats.rows import NOT_A_POST, Id, Problem, ReadOptions, Records, Row
from tamiz.limits import MAX_TEXT_CHARS

NO_TWEETS = Problem("no_tweets", "The author has no tweets.")
TOO_LONG = Problem("text_too_long", f"The text is longer than {MAX_TEXT_CHARS:,} characters.")

_DEEPEST_WRAPPING = 4
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d+")
_NOTHING = ("0", "-", "-1", "false", "False", "FALSE")
_RETWEET = re.compile(r"RT [@#]")
_STRING = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_LIST_OF_STRINGS = re.compile(rf"\[{_STRING}(?:, ?{_STRING})*+\]")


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
    #: Whether a backslash and an ``n`` stand for a line break, as in tables and plain text.
    escapes_breaks: bool = False
    #: The block's place in its file.
    number: int = 0

    def rows(self, most_records: int | None = None) -> list[Row]:
        rows = self.all_rows(most_records)
        return [row for row in rows if row.error is None or row.error != NOT_A_POST]

    def all_rows(self, most_records: int | None = None) -> list[Row]:
        """Return a row also for each record that is no post."""
        reader = RecordReader(self.file, self.options, self.escapes_breaks, self.number)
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
    """Turns one block's records into rows. No record raises: a bad one is a row with an error."""

    def __init__(
        self, file: str, options: ReadOptions, escapes_breaks: bool = False, block: int = 0
    ) -> None:
        self.file = file
        self.options = options
        self._escapes_breaks = escapes_breaks
        self._nameless = (f"{file}\0{block}\0{number}" for number in count())
        self._names: tuple[str, ...] = ()
        self._layout = layout_of((), options)

    def rows(self, value: Any, line: int, depth: int = 0, from_x: bool = False) -> list[Row]:
        if isinstance(value, dict) and depth <= _DEEPEST_WRAPPING:
            return self._record(value, line, depth, from_x)
        if isinstance(value, str):
            return [_with_text(Row(self.file, line, {}), repaired(value, self._escapes_breaks))]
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
            row.id = record.get(layout.ids[0])
            if type(row.id) is not str or not row.id.strip():
                row.id = _any_identifier(record, layout.ids)
        if layout.authors:
            author = record.get(layout.authors[0])
            if type(author) is not str or author in fields.ABSENT or not author.strip():
                author = _identifier(record, layout.authors, fields.ABSENT)
            if author is not None:
                row.author, row.timeline = author, _timeline_key(author, layout.has_handles)
        if layout.languages:
            language = fields.find_value(record, layout.languages[0])
            row.language = language.strip() if isinstance(language, str) else None

        name = layout.text
        text = written = name and (record.get(name) or fields.find_value(record, name))
        if layout.read_post:
            if (post := layout.read_post(record)) is None:
                return [Row(self.file, line, record, error=NOT_A_POST)]
            text = self._from_post(row, post)
        elif type(text) is not str or (layout.may_hold_list and self._escapes_breaks):
            text = _opened(text, str(name))
            if not isinstance(text, str):
                inner = self._inner_rows(row, layout, text, depth)
                if inner is not None:
                    return inner
                if layout.no_text:
                    row.error = layout.no_text
                    return [row]
                text = written
        if layout.is_x_tweet or (from_x and name == "text"):
            text = x.whole_text(record)
        if layout.short_text or layout.long_texts or layout.retweets:
            text = self._flattened_text(record, layout, text)
        elif type(text) is str:
            text = repaired(text, self._escapes_breaks)
        if text is not written or (layout.is_x_tweet and name != "text"):
            # `--keep text` gives the text that was scored, unless another field has that name.
            is_free = layout.is_x_tweet or name == "text" or "text" not in record
            row.record = record | {"text": text} if is_free else record
        return [_with_text(row, text)]

    def _flattened_text(self, record: dict[str, Any], layout: Layout, text: Any) -> Any:
        """Return the text uncut and repaired, and a retweet's with its mark."""
        if layout.short_text and not text:
            text = record[layout.short_text] or text
        for name in layout.long_texts:
            if isinstance(record[name], str) and _is_filled(record[name]):
                text = x.unescaped(record[name])
        if not isinstance(text, str):
            return text
        text = repaired(text, self._escapes_breaks or layout.is_flattened)
        if layout.retweets and not _RETWEET.match(text) and _is_retweet(record, layout.retweets):
            return x.as_retweet(text)
        return text

    def _from_post(self, row: Row, post: networks.Post) -> Any:
        if post.id is not None and self.options.id_field is None:
            row.id = post.id
        if isinstance(post.author, str) and self.options.author_field is None:
            row.author = row.timeline = post.author
        return post.text

    def _inner_rows(self, outer: Row, layout: Layout, text: Any, depth: int) -> list[Row] | None:
        """Return the rows inside a record that is no tweet itself, if it holds any."""
        record, line = outer.record, outer.line
        for name in layout.tweet_lists:
            tweets = text if name == layout.text else record.get(name)
            if isinstance(tweets, list):
                rows = self._timeline(outer, name, tweets, depth)
                # An empty `tweets` is a page of no rows, but an empty list is no `text`.
                return rows if tweets or outer.in_timeline or fields.names_a_list(name) else None
        if isinstance(text, dict) and _is_by_column(record, text):
            by_row = ({name: cells.get(key) for name, cells in record.items()} for key in text)
            return [row for item in by_row for row in self.rows(item, line, depth + 1)]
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
        lists = [record[name] for name in networks.PAGE_FIELDS if _all_objects(record.get(name))]
        if not lists and outer.id is None and outer.author is None:  # {"results": [...]}
            lists = [value for value in record.values() if value and _all_objects(value)]
        if len(lists) == 1:
            return [row for item in lists[0] for row in self.rows(item, line, depth + 1)]
        return None

    @staticmethod
    def _is_page(record: Mapping[str, Any]) -> bool:
        if isinstance(record.get("data", record.get("statuses")), list | dict):
            return True
        meta = record.get("meta")
        is_empty = isinstance(meta, dict) and meta.get("result_count") == 0
        return is_empty or (bool(record.get("errors")) and _all_objects(record["errors"]))

    def _timeline(self, outer: Row, name: str, tweets: list[Any], depth: int) -> list[Row]:
        outer.record = {key: value for key, value in outer.record.items() if key != name}
        if outer.author is None and outer.id is not None:
            outer.author, outer.timeline = outer.id, _timeline_key(outer.id, is_handle=False)
        outer.in_timeline = outer.author is not None
        if not tweets and outer.in_timeline:
            outer.error = NO_TWEETS
            return [outer]
        outer.id = None
        rows = []
        for index, tweet in enumerate(tweets):
            for row in self.rows(tweet, outer.line, depth + 1):
                if row.error and row.error != NOT_A_POST:
                    row.error = Problem(row.error.code, f"{name}[{index}]: {row.error.message}")
                rows.append(_within(outer, row))
        if outer.author is None and all(row.author is row.timeline is None for row in rows):
            # The list is one author's even so. If it is empty, that author still has a place.
            rows = rows or [Row(self.file, outer.line, outer.record, error=NOT_A_POST)]
            timeline = next(self._nameless)
            for row in rows:
                row.timeline, row.in_timeline = timeline, bool(outer.record)
        return rows


def _within(outer: Row, row: Row) -> Row:
    """Give a row what the record around it says."""
    row.record = {**outer.record, **row.record} if row.record else outer.record
    row.in_timeline = outer.in_timeline or row.in_timeline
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


def _opened(text: Any, name: str) -> Any:
    """Join Telegram's pieces of a text, and read a timeline that a table holds in one cell."""
    if isinstance(text, list) and not fields.names_a_list(name):
        return networks.rich_text(text) or text
    if isinstance(text, str) and fields.names_a_list(name) and _LIST_OF_STRINGS.fullmatch(text):
        return [unescape(string[1:-1]) for string in re.findall(_STRING, text)]
    return text


def _is_by_column(record: Mapping[str, Any], texts: Mapping[str, Any]) -> bool:
    """pandas writes a table as an object for each column, whose keys are the rows' numbers."""
    are_columns = all(isinstance(cells, dict) for cells in record.values())
    return are_columns and bool(texts) and all(map(str.isdigit, texts))


def _is_retweet(record: Mapping[str, Any], marks: Mapping[str, str]) -> bool:
    for name, role in marks.items():
        if _is_filled(value := record[name]):
            words = fields.USUAL["yes" if role == "retweet" else "retweet_kind"]
            if role == "retweeted" or fields.fold(str(value).removesuffix(".0")) in words:
                return True
    return False


def _is_filled(value: Any) -> bool:
    text = str(value or "").strip()
    return bool(text) and text not in fields.ABSENT and text not in _NOTHING


def _any_identifier(record: Mapping[str, Any], names: Sequence[str]) -> Any:
    """A list, an object or a boolean is a poor id, but it comes back as any other does."""
    if (found := _identifier(record, names)) is not None:
        return found
    values = (fields.find_value(record, name) for name in names)
    return next((value for value in values if isinstance(value, list | dict | bool)), None)


def _identifier(
    record: Mapping[str, Any], names: Sequence[str], absent: Container[str] = ()
) -> Id | None:
    for name in names:
        value = record.get(name) or fields.find_value(record, name)
        if isinstance(value, dict):
            value = _identifier(value, _user_names(tuple(value)), absent)
        if isinstance(value, str):
            if value.strip() and value not in absent:
                return value
        elif type(value) is int or (type(value) is float and math.isfinite(value)):
            return value
    return None


@lru_cache(maxsize=256)
def _user_names(names: tuple[str, ...]) -> list[str]:
    return fields.usual_names(names, "user")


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
