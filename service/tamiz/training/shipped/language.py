"""The language model, from word frequency lists, tweets and model-written sentences."""

import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import wordfreq
from sklearn.pipeline import Pipeline

from tamiz.estimators import LanguageClassifier, Normaliser
from tamiz.models.manifest import Manifest
from tamiz.models.model import Model
from tamiz.text import builtin_lexicon, tokenise
from tamiz.training.shipped import Built, language_card
from tamiz.training.shipped.corpora import credit, read_rows
from tamiz.training.shipped.language_card import WRITTEN

Weights = Mapping[str, float]


def build(config: dict[str, Any], corpora: Path) -> list[Built]:
    groups = {code: group for group in config["languages"] for code in group["codes"]}
    listed = {code: _listed(code, group["min_frequency"]) for code, group in groups.items()}
    sources: dict[str, list[tuple[Weights, float]]] = {c: [(listed[c], 1.0)] for c in groups}
    for code, lenders in config["borrowed"].items():
        sources[code] += [(listed[lender], weight) for lender, weight in lenders.items()]
    written = {f.stem: f.read_text("utf-8").splitlines() for f in sorted(WRITTEN.glob("*.txt"))}
    for code, lines in written.items():
        sources[code].append((_uses(lines), config["written_weight"]))
    data = [
        credit("wordfreq", sum(map(len, listed.values()))),
        credit("languages", sum(map(len, written.values()))),
    ]

    held_out: list[str] = []
    for code, names in config["tweets"].items():
        texts = []
        for name in names:
            rows = [row["text"] for row in read_rows(corpora, f"{name}.train")]
            kept, set_aside = split(rows, config["held_out"].get(name, 0))
            texts += kept
            held_out += set_aside
            data.append(credit(name, len(kept)))
        sources[code].append((_shares(texts, config["min_uses"]), config["tweet_weight"][code]))

    # Timelines stray into other languages, so a first fit picks the tweets to learn from.
    first = _fit(sources, config)
    for code, names in config["timelines"].items():
        texts = []
        for name in names:
            rows = [t for author in read_rows(corpora, f"{name}.train") for t in author["tweets"]]
            kept = list(compress(rows, first.predict(rows) == code))
            texts += kept
            data.append(credit(name, len(kept)))
        sources[code].append((_shares(texts, config["min_uses"]), config["timeline_weight"]))

    pipeline = _fit(sources, config)
    labels = pipeline.classes_.tolist()
    manifest = Manifest("language", "any", "language", "language", labels, data=data)
    model = Model.from_pipeline(pipeline, manifest)
    figures = language_card.measure(model, config["tests"], corpora, held_out)
    return [Built(model.with_manifest(figures=figures), language_card.write(figures, groups))]


def _fit(sources: Mapping[str, list[tuple[Weights, float]]], config: dict[str, Any]) -> Pipeline:
    words: list[str] = []
    codes: list[str] = []
    weights = []
    for group in config["languages"]:
        for code in group["codes"]:
            words += [word for source, _ in sources[code] for word in source]
            mixed = np.array([n * w for source, w in sources[code] for n in source.values()])
            codes += [code] * len(mixed)
            weights.append(mixed / mixed.sum() * np.exp(-group["rarity"]))
    classifier = LanguageClassifier(**config["classifier"])
    pipeline = Pipeline([("normalise", Normaliser()), ("classify", classifier)])
    return pipeline.fit(words, codes, classify__sample_weight=np.concatenate(weights))


def split(texts: Sequence[str], share: float) -> tuple[list[str], list[str]]:
    """Return the texts to learn from, and a share that is set aside by hash, in tenths."""
    kept = np.array([zlib.crc32(text.encode()) % 10 < round(10 * (1 - share)) for text in texts])
    return list(compress(texts, kept)), list(compress(texts, ~kept))


def _listed(code: str, min_frequency: float) -> Weights:
    if code not in wordfreq.available_languages():
        return {}
    common = takewhile(lambda e: e[1] >= min_frequency, wordfreq.get_frequency_dict(code).items())
    return {word: frequency for word, frequency in common if word.replace("'", "").isalpha()}


def _uses(texts: Sequence[str]) -> Counter[str]:
    """Count the normalised words of some texts. Numbers and emoji belong to no language."""
    tokens = tokenise(texts, builtin_lexicon())
    _, firsts, counts = np.unique(tokens.words["key"], return_index=True, return_counts=True)
    words = (tokens.spell(first, first + 1)[0] for first in firsts)
    return Counter({w: n for w, n in zip(words, counts.tolist(), strict=True) if w.isalpha()})


def _shares(texts: Sequence[str], min_uses: int) -> Weights:
    uses = _uses(texts)
    total = uses.total()
    return {word: count / total for word, count in uses.items() if count >= min_uses}
