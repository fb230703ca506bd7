"""Fills the model-written contrast templates in models/contrasts/."""

import random
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from tamiz.models.bundle import SHIPPED


def read_contrasts(language: str, fills: int) -> Iterator[dict[str, Any]]:
    """Yield rows like a corpus's: ``fills`` of each template, grouped by it."""
    chooser = random.Random(language)
    for file in sorted((SHIPPED / "contrasts").glob(f"{language}*.toml")):
        listed = tomllib.loads(file.read_text("utf-8"))
        for kind in listed["kinds"]:
            labels = {name: value for name, value in kind.items() if isinstance(value, int)}
            for template in kind["templates"]:
                for _ in range(fills):
                    parts = re.split(r"\{(\w+)\}", template)
                    parts[1::2] = [chooser.choice(listed["slots"][slot]) for slot in parts[1::2]]
                    yield {"text": "".join(parts), "group": template, **labels}
