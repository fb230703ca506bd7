"""The labelled timelines of models/profiles, and short ones made of its written sentences."""

import hashlib
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tamiz.models import bundle
from tamiz.models.author.knowledge.files import read_toml
from tamiz.models.author.knowledge.terms import ELSEWHERE, Term
from tamiz.training.shipped.corpora import read_rows

CORPORA = ("authors/country/pan17", "authors/ordinary/pan19_es")
ABROAD = "abroad"
_CHOICE = re.compile(r"\{([^{}]*)\}")
_SLOT = re.compile(r"<(\w+)>")


class _Strength(NamedTuple):
    """How surely one sentence tells, how many may come together, and how many give a label."""

    surely: float
    counts: tuple[int, ...]
    enough: int = 1


_STRENGTHS = {
    "sure": _Strength(1.0, (1,)),
    "hint": _Strength(0.75, (1, 2, 3, 3), 2),
    "nothing": _Strength(0.0, (1, 2, 3, 3)),
    "habit": _Strength(0.6, (2, 6, 8, 12), 4),
    "subject": _Strength(0.0, (6, 8, 12)),
}


@dataclass(frozen=True)
class Reading:
    """A timeline with what a reader made of one trait. ``label`` is "" for "can't tell".

    ``cited`` gives the tweets that told, each with how surely. Without ``sure``, the label is a
    mere lean. Timelines of one ``group`` stay in one fold. Of a ``written`` one, only the cited
    tweets are examples: the others are filler. A ``selected`` one was picked by a model, so it
    is learned from and counts in no figure.
    """

    tweets: Sequence[str]
    group: int
    label: str = ""
    sure: bool = False
    cited: Mapping[int, float] = field(default_factory=dict)
    corpus: str = ""
    selected: bool = False

    @property
    def written(self) -> bool:
        return not self.corpus

    @property
    def answer(self) -> str:
        return self.label if self.sure else ""

    @property
    def held_out(self) -> bool:
        return not self.written and self.group % 4 == 0


def key_of(tweets: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(tweets).encode()).hexdigest()[:16]


def read_labelled(corpora: Path, trait: str) -> list[Reading]:
    """Return the readings of ``occupation`` or ``region`` whose timelines the corpora have."""
    timelines = {
        key_of(row["tweets"]): (name, row["tweets"])
        for name in CORPORA
        for row in read_rows(corpora, f"{name}.train")
    }
    regions = {s["code"]: s["region"] for s in read_toml("region/states.toml").values()}
    # PAN 2019 has several timelines of one person, who must not be on both sides of a split.
    lines = (bundle.SHIPPED / "profiles/same_author.txt").read_text("utf-8").splitlines()
    first_keys = {key: keys[0] for keys in map(str.split, lines) for key in keys}
    readings = []
    for file in sorted((bundle.SHIPPED / "profiles/labels").glob("*.txt")):
        for key, occupation, home in map(str.split, file.read_text("utf-8").splitlines()):
            if key in timelines:
                name, _, numbers = (home if trait == "region" else occupation).partition(":")
                label, sure = name.strip("-?"), not name.endswith("?")
                cited = {int(n): 1.0 if sure else 0.6 for n in numbers.split(",") if n}
                (corpus, tweets), label = timelines[key], regions.get(label, label)
                group = int(first_keys.get(key, key), 16)
                selected = file.stem == "selected"
                readings.append(Reading(tweets, group, label, sure, cited, corpus, selected))
    return readings


def written(
    trait: str, terms: Sequence[Term], fillers: Sequence[Sequence[str]], config: Mapping[str, Any]
) -> Iterator[Reading]:
    """Set the trait's written sentences among the tweets of authors who tell nothing."""
    draw = random.Random(0)
    slots = defaultdict(list)
    for term in terms:
        if term.share > 0.8 and not term.derived:
            slots[term.kind, term.label].append(term.phrase)
            if term.kind == "pastime_title":
                slots["title", term.label].append(term.phrase)
    labels = sorted({label for _, label in slots} - {ELSEWHERE, "nowhere"})

    def spell(pattern: str, label: str) -> str:
        def fill(slot: re.Match[str]) -> str:
            kind = slot[1].removeprefix("other_")
            others = [each for each in labels if each != label and slots[kind, each]]
            own = slots[kind, label] if kind == slot[1] else []
            return draw.choice(own or slots[kind, draw.choice(others)])

        text = _SLOT.sub(fill, _CHOICE.sub(lambda m: draw.choice(m[1].split("|")), pattern))
        return " ".join(
            (
                text.lower()
                if draw.random() < 0.25 and "<namesake>" not in pattern
                else text[0].upper() + text[1:]
            ).split()
        )

    sections = _sections(bundle.SHIPPED / f"profiles/{trait}.txt")
    for (strength, named), patterns in sections.items():
        surely, counts, enough = _STRENGTHS[strength]
        in_bulk = strength in ("habit", "subject")
        settings = config["in_bulk"] if in_bulk else config
        for number, pattern in enumerate(patterns):
            fold = number % config["folds"]
            varies = "<" in pattern or "{" in pattern
            for _ in range(settings["spellings"] if varies else 1):
                kinds = [kind for kind in _SLOT.findall(pattern) if not kind.startswith("other_")]
                able = [each for each in labels if all(slots[kind, each] for kind in kinds)]
                label = named if named in labels else draw.choice(able)
                mates = draw.choices(patterns[fold :: config["folds"]], k=draw.choice(counts) - 1)
                chosen = [pattern, *mates] if in_bulk else {pattern, *mates}
                own = [*dict.fromkeys(spell(each, label) for each in sorted(chosen))]
                filler = draw.choice(fillers)[: draw.choice(settings["filler_tweets"])]
                yield Reading(
                    [*own, *filler],
                    fold,
                    label if surely else "",
                    len(own) >= enough,
                    dict.fromkeys(range(len(own)), surely),
                )


def _sections(file: Path) -> dict[tuple[str, str], list[str]]:
    sections: dict[tuple[str, str], list[str]] = defaultdict(list)
    for line in file.read_text("utf-8").splitlines():
        if line.startswith("["):
            strength, _, label = line.strip("[]").partition(" ")
        elif line and not line.startswith("# "):
            sections[strength, label].append(line)
    return sections
