"""Policies as a moderation team writes them: a TOML file with a table for each community."""

import json
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from tamiz.errors import SettingsError

DEFAULT = "default"
#: The built-in policy asks for review where one of these is flagged.
REVIEWED = ("threat", "hateful", "sexual", "aggressive")
LEVELS = ("review", "block")
WORD_LISTS = ("allow_words", "review_words", "block_words")

#: The score from which each attribute counts. ``True`` stands for the model's own threshold.
Thresholds = Mapping[str, float | bool]


@dataclass(frozen=True)
class Policy:
    """A community's rules, already laid over the built-in ones. ``words`` has its word lists."""

    name: str
    review: Thresholds
    block: Thresholds = field(default_factory=dict)
    words: Mapping[str, list[str]] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        lists = {name: self.words.get(name, []) for name in WORD_LISTS}
        return {"name": self.name, "review": self.review, "block": self.block, **lists}


@dataclass(frozen=True)
class PolicyFile:
    """The text of a policy file, and the name to give in errors. An empty one is valid."""

    name: str = ""
    text: str = ""

    @classmethod
    def read(cls, path: Path | None) -> Self:
        if path is None:
            return cls()
        try:
            return cls(str(path), Path(path).read_text("utf-8-sig"))
        except OSError as error:
            raise SettingsError(f"{path} can't be read: {error.strerror}.") from None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise SettingsError(f"{path}, line {line}: not UTF-8. Save it as UTF-8.") from None

    def policies(self, attributes: Collection[str]) -> dict[str, Policy]:
        """Check the file against the attributes that have a threshold. The default comes first."""
        try:
            tables = tomllib.loads(self.text)
        except tomllib.TOMLDecodeError as error:
            cause, _, place = str(error).rpartition(" (at ")
            found = re.search(r"\d+", place)
            line = found[0] if found else len(self.text.rstrip().split("\n"))
            raise SettingsError(f"{self.name}, line {line}: not valid TOML: {cause}.") from None
        names = dict.fromkeys([DEFAULT, *tables])
        return {name: self._policy(name, tables.get(name, {}), attributes) for name in names}

    def error(self, cause: str, *keys: str, word: str | None = None) -> SettingsError:
        """Return the error for the value under some keys, or for a word of the list there."""
        # tomllib keeps no positions, so each key is looked for after the one that holds it.
        text, at = re.sub(r"(?m)^[ \t]*#.*", "", self.text), 0
        names = [rf"[\"']?{re.escape(key)}[\"']?[ \t]*[=.\]]" for key in keys]
        patterns = [rf"(?m)^[ \t\[]*{names[0]}", *(rf"(?<![\w-]){name}" for name in names[1:])]
        if word is not None:
            patterns.append(rf"[\"']{re.escape(word)}[\"']")
        for pattern in patterns:
            if found := re.compile(pattern).search(text, at):
                at = found.end()
        line = text.count("\n", 0, at) + 1
        return SettingsError(f"{self.name}, line {line}: {'.'.join(keys)}: {cause}")

    def _policy(self, name: str, table: object, attributes: Collection[str]) -> Policy:
        if not isinstance(table, dict) or name in (*LEVELS, *WORD_LISTS):
            raise self.error(f"rules belong under a policy's name, such as [{DEFAULT}].", name)
        if not 0 < len(name) <= 64:
            raise self.error("a policy's name has 1 to 64 characters.", name)
        for key in table:
            if key not in (*LEVELS, *WORD_LISTS):
                known = ", ".join((*LEVELS, *WORD_LISTS))
                raise self.error(f"unknown setting; choose from {known}.", name, key)
        review, block = (self._thresholds(table, name, key, attributes) for key in LEVELS)
        review = {each: True for each in REVIEWED if each in attributes} | review
        return Policy(
            name,
            {each: value for each, value in review.items() if value is not False},
            {each: value for each, value in block.items() if value is not False},
            {key: self._words(table, name, key) for key in WORD_LISTS},
        )

    def _thresholds(
        self, table: dict[str, Any], name: str, key: str, attributes: Collection[str]
    ) -> dict[str, float | bool]:
        thresholds = table.get(key, {})
        if not isinstance(thresholds, dict):
            raise self.error("write it like { aggressive = 0.7 }.", name, key)
        for attribute, value in thresholds.items():
            if attribute not in attributes:
                cause = f"no such attribute; choose from {', '.join(attributes)}."
                raise self.error(cause, name, key, attribute)
            if not isinstance(value, int | float) or not 0 <= value <= 1:
                shown = json.dumps(value, default=str)
                cause = f"{shown} is not a number from 0 to 1, true or false."
                raise self.error(cause, name, key, attribute)
        return thresholds

    def _words(self, table: dict[str, Any], name: str, key: str) -> list[str]:
        words = table.get(key, [])
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise self.error('write a list of strings, like ["a word", "another"].', name, key)
        return words
