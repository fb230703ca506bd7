"""A table's rows as records: totals are passed over, and shifted cells are errors."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tamiz.formats.headers import NUMBER, Dialect
from tamiz.formats.lines import UNDECODABLE, is_undecodable
from tamiz.formats.rows import NOT_A_POST, Problem

NumberedCells = list[tuple[int, list[str] | Problem]]

_LONGEST_LABEL = 24
_TOTAL = re.compile(
    r"(?:(?:sub|gran |grand )?total(?:es|s)?|suma?|promedio|average)"
    r"(?: general| (?:de )?(?:tuits|tweets|filas|rows))?:?[ \d]*",
    re.I,
)
_FORMULA_ERROR = re.compile(r"#[¿¡]?(?:NAME|NOMBRE|VALUE|VALOR|REF|ERROR)[?!]")
_LOST_TEXT = Problem("invalid_text", "A spreadsheet took the text for a formula, and lost it.")


@dataclass(frozen=True)
class TableRows:
    table: Dialect
    rows: NumberedCells

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        table, names = self.table, _distinct(self.table.columns)
        width, text = len(names), table.text_column
        is_regular = self._named_width == width and table.surplus >= 0
        for line, cells in self.rows:
            if isinstance(cells, Problem):
                yield line, cells
                continue
            joined = "".join(cells)
            if not joined.strip():
                continue
            if is_undecodable(joined):
                yield line, UNDECODABLE
            elif is_regular and len(cells) == width and len(cells[text]) > _LONGEST_LABEL:
                yield line, dict(zip(names, cells, strict=True))
            else:
                record = dict.fromkeys(names) | dict(zip(names, cells, strict=False))
                yield line, self._problem(cells) or record

    def _problem(self, cells: Sequence[str]) -> Problem | None:
        text = "".join(cells[self.table.text_column :][:1]).strip()
        if len(text) <= _LONGEST_LABEL and self._is_total(cells, text):
            return NOT_A_POST
        if self._is_shifted(cells):
            cause = f"The row has {len(cells)} cells and the header {self._named_width}"
            if len(cells) == self._named_width:
                cause = "The row has more cells than most, and its text seems to go on in the next"
            return Problem("invalid_csv", f"{cause}. Is a text missing its quotes?")
        return _LOST_TEXT if _FORMULA_ERROR.fullmatch(text) else None

    def _is_total(self, cells: Sequence[str], text: str) -> bool:
        """A total has nothing but numbers after its label. "Total" alone may also be a tweet."""
        first, *rest = filter(None, map(str.strip, cells))
        is_labelled = bool(_TOTAL.fullmatch(first)) and all(map(NUMBER.fullmatch, rest))
        if is_labelled and first != text:
            return True
        # With no text, id or author, it is a total with no label, or a note.
        keys = ["".join(cells[key : key + 1]).strip() for key in self.table.key_columns]
        is_whole = len(cells) > self.table.text_column
        return bool(keys) and not any(keys) and is_whole and (is_labelled or not text)

    def _is_shifted(self, cells: Sequence[str]) -> bool:
        """An unquoted delimiter pushes cells along, and the last of them may well be empty."""
        table, count = self.table, len(cells)
        width, after = len(table.columns), table.text_column + 1
        if "".join(cells[width:]).strip():
            return True
        if count > width + max(table.surplus, 0) and after < self._named_width:
            return True
        goes_on = count > after and cells[after].startswith(" ") and bool(cells[after].strip())
        is_wider = count > width + min(table.surplus, 0) or any(cells[self._named_width :])
        return goes_on and is_wider and not table.spaced

    @cached_property
    def _named_width(self) -> int:
        return max((place for place, name in enumerate(self.table.columns, 1) if name), default=0)


def _distinct(columns: Sequence[str]) -> list[str]:
    """A join repeats names such as ``id``. The first keeps its name, and the next is ``id.1``."""
    seen: Counter[str] = Counter()
    names = []
    for name in columns:
        names.append(f"{name}.{seen[name]}" if name and seen[name] else name)
        seen[name] += 1
    return names
