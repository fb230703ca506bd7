"""Reads the knowledge files."""

import csv
import tomllib
from pathlib import Path
from typing import Any

from tamiz.text.vocabulary import expand

FOLDER = Path(__file__).parent


def read_toml(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / name).read_text("utf-8"))


def read_table(name: str) -> list[dict[str, str]]:
    lines = (FOLDER / name).read_text("utf-8").splitlines()
    return list(csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t"))


def phrases(text: str) -> list[str]:
    """Return every spelling in a list such as ``"tapatí{o|a}, Perla Tapatía"``."""
    spellings = (" ".join(form.split()) for entry in text.split(",") for form in expand(entry))
    return [spelling for spelling in spellings if spelling]
