"""Altered copies of texts that keep their labels."""

import random

import numpy as np

from tamiz.models.tweet.windows import WHOLE_TEXT
from tamiz.training.encoder.texts import TrainingTexts

Words = list[str]


class Augmenter:
    def __init__(self, data: TrainingTexts, seed: int) -> None:
        self._data, self._random = data, random.Random(seed)
        guideline = data.targets[:, : len(set(data.attributes))]
        harmless = (guideline == 0).all(axis=1) & ~data.held_out
        languages = [data.languages == language for language in range(len(data.swaps))]
        self._harmless = [np.flatnonzero(harmless & each).tolist() for each in languages]

    def same_meaning(self, row: int) -> str:
        """Return the text, often with other rude or identity words, padding or typing slips."""
        words, language = self._data.texts[row].split(), self._data.languages[row]
        if self._random.random() < 0.3:
            words = self._swapped(words, language)
        if self._random.random() < 0.17:
            words = self._padded(words, language)
        if self._random.random() < 0.15:
            words = self._misspelt(words)
        if self._random.random() < 0.15:
            words = [word for word in words if word not in ".,"]
        return " ".join(words)

    def _swapped(self, words: Words, language: int) -> Words:
        swaps = self._data.swaps[language]
        return [self._random.choice(swaps[word]) if word in swaps else word for word in words]

    def _padded(self, words: Words, language: int) -> Words:
        for _ in range(self._random.randint(1, 2)):
            padding = self._data.texts[self._random.choice(self._harmless[language])].split()
            if len(words) + len(padding) <= WHOLE_TEXT:
                stop = ["."] * (self._random.random() < 0.7)
                before = self._random.random() < 0.5
                words = padding + stop + words if before else words + stop + padding
        return words

    def _misspelt(self, words: Words) -> Words:
        return [
            self._slip(word) if len(word) > 4 and self._random.random() < 0.25 else word
            for word in words
        ]

    def _slip(self, word: str) -> str:
        i = self._random.randrange(1, len(word) - 1)
        head, letter, following, tail = word[:i], word[i], word[i + 1], word[i + 2 :]
        slips = (following, following + letter, letter * 2 + following, f" {letter}{following}")
        return head + self._random.choice(slips) + tail
