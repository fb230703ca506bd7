"""What a model says about itself: the JSON file in its folder."""

import pickle
import re
from dataclasses import dataclass, field
from typing import Any

from tamiz.errors import ModelError
from tamiz.limits import MODEL_LANGUAGES
from tamiz.text import FEATURISER_VERSION

# Raise this when a folder's layout or a predictor's fields change, teach ``format1`` or a module
# like it to read the earlier number, and keep a model of each number among the test fixtures.
FORMAT = 2

UNITS = ("tweet", "author", "language", "encoder")
ARRAYS, PICKLE = "arrays", "pickle"
# A model's name becomes a field of the results, beside these.
RESERVED_NAMES = frozenset(
    {"id", "language", "models", "error", "tweet_count", "scored_count"}
    | {"aggressiveness", "location", "decision"}
)
# These shipped flags' names were free in 0.1.0, so a user's model of any kind may have one.
NEW_FLAGS = ("threat", "sexual")


@dataclass(frozen=True)
class Manifest:
    """A model with a ``threshold`` has two labels, the positive one last. Others pick a label.

    ``calibration`` names the data and base rate that the scores are fitted to, or is ``None``.
    The fields from ``version`` on are filled in when the model is made and saved. ``loader``
    names the code that reads the folder. ``fast`` has the fields that differ in the fast mode,
    and the ``scalings`` that calibration has since applied to its log-odds.
    """

    name: str
    language: str
    unit: str
    recipe: str
    labels: list[str]
    threshold: float | None = None
    calibration: dict[str, Any] | None = None
    data: list[dict[str, Any]] = field(default_factory=list)
    figures: dict[str, Any] = field(default_factory=dict)
    version: str = ""
    inputs: dict[str, str] = field(default_factory=dict)
    steps: list[dict[str, Any]] = field(default_factory=list)
    fast: dict[str, Any] | None = None
    loader: str = ARRAYS
    libraries: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    featuriser: int = FEATURISER_VERSION
    format: int = FORMAT

    def __post_init__(self) -> None:
        check_name(self.name, self.unit)
        if self.language not in MODEL_LANGUAGES:
            raise ModelError(f"A model's language must be one of {', '.join(MODEL_LANGUAGES)}.")
        if self.unit not in UNITS:
            raise ModelError(f"A model's unit must be one of {', '.join(UNITS)}.")
        if len(self.labels) < 2:
            raise ModelError("A model needs two labels or more.")
        if self.threshold is not None and not (len(self.labels) == 2 and 0 <= self.threshold <= 1):
            raise ModelError("A threshold must lie between 0 and 1, and needs exactly two labels.")

    @property
    def binary(self) -> bool:
        return self.threshold is not None

    @property
    def kind(self) -> tuple[str, bool]:
        """The unit, and whether the answer is a flag. Models in use under one name share it."""
        return self.unit, self.binary

    @property
    def width(self) -> int:
        """How many scores a text gets."""
        return 1 if self.binary else len(self.labels)

    @property
    def key(self) -> str:
        """What a later model replaces, and what a shipped model's folder is called."""
        return f"{self.name}-{self.language}"

    def to_dict(self) -> dict[str, Any]:
        # A deep copy, in a fiftieth of the time of ``dataclasses.asdict``.
        fields: dict[str, Any] = pickle.loads(pickle.dumps(vars(self)))
        return fields


def check_name(name: str, unit: str) -> None:
    """Refuse a name that can't be a field of the results."""
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,63}", name):
        raise ModelError(
            f"{name!r} can't name a model: use lower-case ASCII letters, digits, '_' and '-'."
        )
    if name in RESERVED_NAMES and not name == unit == "language":
        raise ModelError(f"{name!r} can't name a model: the results already have such a field.")
