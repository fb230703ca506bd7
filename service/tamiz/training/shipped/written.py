"""Reads this project's own training data: the labels of real texts, and the written sentences."""

import hashlib
import random
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

THIRD_LANGUAGE = "?"


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def read_code(code: str, letters: Mapping[str, str]) -> dict[str, float]:
    """Read a code of models/guideline.md, such as "AhV". ``letters`` has each attribute's."""
    if unknown := set(code.upper()) - {*letters.values(), "-"}:
        raise ValueError(f"The code {code!r} has unknown letters: {sorted(unknown)}.")
    return {
        name: 1.0 if letter in code else 0.5 * (letter.lower() in code)
        for name, letter in letters.items()
    }


def read_labels(folder: Path, pattern: str = "*.txt") -> dict[str, str]:
    """Map the hash of each labelled text to its code. A later round overrules an earlier one."""
    lines = (line for file in sorted(folder.glob(pattern)) for line in _lines(file))
    return {key: code for code, key in lines}


def read_sentences(folder: Path, language: str) -> Iterator[dict[str, Any]]:
    """Yield rows like a corpus's. Those of the "development" files are held out."""
    for file in sorted(folder.glob(f"{language}-*.txt")):
        held_out = "development" in file.name
        for code, text in _lines(file):
            yield {"text": text, "code": code, "held_out": held_out, "file": file.stem}


def read_contrasts(folder: Path, language: str, fills: int) -> Iterator[dict[str, Any]]:
    """Yield rows like a corpus's: ``fills`` of each template, grouped by it."""
    chooser = random.Random(language)
    for file in sorted(folder.glob(f"{language}*.toml")):
        listed = tomllib.loads(file.read_text("utf-8"))
        for kind in listed["kinds"]:
            labels = {name: value for name, value in kind.items() if isinstance(value, int)}
            for template in kind["templates"]:
                for _ in range(fills):
                    parts = re.split(r"\{(\w+)\}", template)
                    parts[1::2] = [chooser.choice(listed["slots"][slot]) for slot in parts[1::2]]
                    yield {"text": "".join(parts), "group": template, **labels}


def _lines(file: Path) -> Iterator[list[str]]:
    return (line.split(" ", 1) for line in file.read_text("utf-8").splitlines() if line)
