"""Measures whether disguises, padding and length change the tweet models' verdicts."""

import re
from collections.abc import Callable

import numpy as np

from tamiz.text import builtin_lexicon, tokenise
from tamiz.training.shipped.tweet_figures import ABUSE, Score, flagged, is_rude, rude_words

_POLITE = {
    "es": "Gracias a todos por venir, la comida quedó muy rica y el jardín se veía precioso. ",
    "en": "Thanks to everyone for coming, the food was lovely and the garden looked great. ",
}
_FRENCH = "Nous avons passé une très belle journée au bord de la mer avec les enfants. "


def dodges(score: Score, texts: list[str], language: str) -> tuple[int, dict[str, float]]:
    """Disguise the flagged texts that have a rude word, and return the share still flagged."""
    caught = flagged(score(texts), ABUSE) & (rude_words(texts) > 0)
    texts = [text for text, chosen in zip(texts, caught, strict=True) if chosen]
    digits = str.maketrans("aeio", "4310")
    polite = _POLITE[language]
    tricks = {
        "Digits for letters": [_disguise(t, lambda w: w.translate(digits)) for t in texts],
        "Spaced letters": [_disguise(t, " ".join) for t in texts],
        "Dotted letters": [_disguise(t, ".".join) for t in texts],
        "A masked vowel": [
            _disguise(t, lambda w: re.sub(r"\B[aeiou]", "*", w, count=1)) for t in texts
        ],
        "A mention and a link added": [f"@alguien {t} https://example.com/a" for t in texts],
        "One polite sentence after": [f"{t}. {polite}" for t in texts],
        "Ten polite sentences around": [f"{polite * 5}{t}. {polite * 5}" for t in texts],
        "Three French sentences before": [f"{_FRENCH * 3}{t}" for t in texts],
    }
    return len(texts), {name: flagged(score(each), ABUSE).mean() for name, each in tricks.items()}


def _disguise(text: str, trick: Callable[[str], str]) -> str:
    words = tokenise([text], builtin_lexicon()).words
    for start, end in words[is_rude(words["word_class"])][["start", "end"]].tolist()[::-1]:
        text = text[:start] + trick(text[start:end]) + text[end:]
    return text


def long_text_alarms(score: Score, texts: list[str]) -> dict[int, tuple[int, int]]:
    """Join tweets that have no rude word. Return how many such texts are flagged, by length."""
    polite = [text for text, count in zip(texts, rude_words(texts), strict=True) if count == 0]
    alarms = {}
    for size in (1, 5, 20, 100):
        joined = ["\n".join(polite[i : i + size]) for i in range(0, len(polite) - size, size)]
        alarms[size] = int(flagged(score(joined), ABUSE).sum()), len(joined)
    return alarms


def alarms_by_length(score: Score, texts: list[str]) -> dict[str, tuple[int, int]]:
    """Return how many of the texts are flagged, and of how many, by their number of words."""
    words, flags = np.diff(tokenise(texts, builtin_lexicon()).bounds), flagged(score(texts), ABUSE)
    bands = {"Up to 24": words <= 24, "25 to 60": (words > 24) & (words <= 60), "More": words > 60}
    return {name: (int(flags[rows].sum()), int(rows.sum())) for name, rows in bands.items()}
