"""Words the gathered tweets for training, and finds which of their words may be swapped."""

import random
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from tamiz.text import Tokens, builtin_lexicon, classes
from tamiz.text.wording import punctuated
from tamiz.training.encoder.texts import TrainingTexts
from tamiz.training.shipped.tweet_data import LANGUAGES, TweetData, presumed_harmless

_MIN_SWAP_COUNT = 12


def training_texts(data: TweetData, tokens: Tokens, config: dict[str, Any]) -> TrainingTexts:
    texts = _worded(tokens)
    passes = np.zeros(len(texts))
    targets, names = data.labels.copy(), list(config["attributes"])
    for name, source in config["sources"].items():
        own = data.sources == name
        passes[own] = source.get("passes", 0)
        for attribute in source["labels"] if source.get("follows_guideline") else ():
            targets[own, names.index(attribute)] = data.label(f"{name}.{attribute}")[own]
    presumed = presumed_harmless(data, tokens, config, config["presumed_harmless"]["share"])
    targets[presumed, : len(names)], passes[presumed] = 0, config["presumed_harmless"]["passes"]
    ours, settings = data.model_labelled, config["model_labelled"]
    passes[ours] = np.maximum(passes[ours], settings["passes"])
    for attribute, least in settings.get("positive_passes", {}).items():
        found = data.label(attribute) > 0
        passes[found] = np.maximum(passes[found], least)
    passes[data.held_out | np.isnan(targets).all(axis=1)] = 0
    return TrainingTexts(
        texts,
        data.languages,
        targets,
        [names.index(head.rpartition(".")[2]) for head in data.heads],
        passes,
        data.held_out,
        _swaps(texts, data, config["swapped_classes"]),
    )


def counterfactuals(data: TweetData, tokens: Tokens, config: dict[str, Any]) -> TweetData:
    """Return copies of the harmless training texts that name an identity, each naming another.

    Without them a linear model takes the groups that are attacked most for signs of hate.
    """
    settings, rows = config["first_stage"], data.model_labelled & ~data.held_out
    data, texts = data.select(rows), _worded(tokens.select(rows))
    swaps, choose = _swaps(texts, data, settings["swapped_classes"]), random.Random(0).choice
    copied, copies = [], []
    for row in np.flatnonzero(data.labels[:, 0] == 0).repeat(settings["swapped_copies"]):
        words, own = texts[row].split(), swaps[data.languages[row]]
        if own.keys() & words:
            copied.append(row)
            copies.append(" ".join(choose(own.get(word, [word])) for word in words))
    return replace(data.take(np.array(copied, np.int64)), texts=copies)


def _worded(tokens: Tokens) -> list[str]:
    return [" ".join(punctuated(tokens, *bounds)) for bounds in pairwise(tokens.bounds.tolist())]


def _swaps(texts: list[str], data: TweetData, names: list[str]) -> list[dict[str, list[str]]]:
    """For each language, group the words of a class that share their gender and number."""
    lexicon, wanted = builtin_lexicon(), {classes.NAMES.index(name) for name in names}
    entries = zip(lexicon.spellings, lexicon.classes.tolist(), strict=True)
    kinds = {word: kind for word, kind in entries if kind in wanted}
    counts = [Counter[str]() for _ in LANGUAGES]
    for text, language in zip(texts, data.languages.tolist(), strict=True):
        counts[language].update(word for word in text.split() if word in kinds)
    swaps = []
    for code, own in zip(LANGUAGES, counts, strict=True):
        groups = defaultdict(list)
        for word, count in own.items():
            if count >= max(_MIN_SWAP_COUNT, sum(each[word] for each in counts) / 5):
                feminine = code == "es" and word.endswith(("a", "as"))
                groups[kinds[word], feminine, word.endswith("s")].append(word)
        swaps.append({word: group for group in groups.values() for word in group})
    return swaps
