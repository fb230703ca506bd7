"""Settings that every interface shares, read from ``TAMIZ_*`` variables."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tamiz.errors import SettingsError

# The first is the default. The fast mode skips the second stage of any model that has one.
MODES = ACCURATE, FAST = ("accurate", "fast")


@dataclass(frozen=True)
class Settings:
    """What a deployment chooses. ``traits`` of ``None`` allows them all."""

    models: tuple[Path, ...] = ()
    thresholds: Mapping[str, float] = field(default_factory=dict)
    traits: tuple[str, ...] | None = None
    api_keys: tuple[str, ...] = field(default=(), repr=False)
    mode: str = ACCURATE
    policies: Path | None = None

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise SettingsError(f"TAMIZ_MODE is {self.mode!r}; choose from {', '.join(MODES)}.")

    @classmethod
    def from_env(cls, env: Mapping[str, str] = os.environ) -> "Settings":
        folders = env.get("TAMIZ_MODELS", "").replace(os.pathsep, ",")
        traits = _items(env.get("TAMIZ_TRAITS", "").lower())
        policies = env.get("TAMIZ_POLICIES", "").strip()
        return cls(
            models=tuple(Path(folder).expanduser() for folder in _items(folders)),
            thresholds=dict(map(_threshold, _items(env.get("TAMIZ_THRESHOLDS", "")))),
            traits=() if traits == ("none",) else traits or None,
            api_keys=_items(env.get("TAMIZ_API_KEYS", "")),
            mode=env.get("TAMIZ_MODE", "").strip().lower() or ACCURATE,
            policies=Path(policies).expanduser() if policies else None,
        )


def _items(value: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in value.split(",") if item.strip())


def _threshold(item: str) -> tuple[str, float]:
    name, _, value = item.partition("=")
    try:
        return name.strip().lower(), float(value)
    except ValueError:
        raise SettingsError(
            f"TAMIZ_THRESHOLDS holds {item!r}; write it like 'aggressive=0.7,hateful=0.6'."
        ) from None
