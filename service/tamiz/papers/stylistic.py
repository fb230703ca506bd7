"""Features of how a text is written."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tamiz.papers.base import Floats, TextTransformer
from tamiz.papers.cleaning import HASHTAG, LINK, MENTION, WORD, fold
from tamiz.papers.tagging import Tagged, TaggerTransformer
from tamiz.papers.wordlists import read_lines, word_list

_ENTITIES = {
    "retweet": re.compile(r"^RT\b"),
    "urls": LINK,
    "mentions": MENTION,
    "hashtags": HASHTAG,
}
# These are counted after the entities are taken out.
_CHARACTERS = {
    "characters": re.compile(r"\S"),
    "letters": re.compile(r"[^\W\d_]"),
    "capitals": re.compile(r"[A-ZÁÉÍÓÚÜÑ]"),
    "digits": re.compile(r"\d"),
    "symbols": re.compile(r"[$%&*+/<=>@#\\^_|~€£]"),
    "punctuation": re.compile(r"[.,;:…]"),
    "quotes": re.compile(r'["“”«»]'),
    "exclamations": re.compile(r"[!¡]"),
    "questions": re.compile(r"[?¿]"),
}
_WORD_COUNTS = ("total words", "unique words", "repeated words", "stop words", "upper-case words")
_PARTS_OF_SPEECH = {
    "nouns": "NOUN",
    "proper nouns": "PROPN",
    "verbs": "VERB",
    "adjectives": "ADJ",
    "adverbs": "ADV",
    "pronouns": "PRON",
}
_EMOJI_COUNTS = ("total emojis", "unique emojis", "unique emoji rate")
_EMOJI_GROUPS = (
    "face-smiling",
    "face-affection",
    "face-tongue",
    "face-hand",
    "face-neutral-skeptical",
    "face-unwell",
    "face-concerned",
    "face-negative",
    "heart",
    "country-flag",
)
FEATURES = (
    *_ENTITIES,
    *_CHARACTERS,
    *_WORD_COUNTS,
    *_PARTS_OF_SPEECH,
    *_EMOJI_COUNTS,
    *(f"emoji {group}" for group in _EMOJI_GROUPS),
)
_STATISTICS = ("mean", "std", "min", "max")
# A flag is two regional indicators. A joined sequence, such as a family, counts as its first emoji.
_EMOJI = re.compile(r"[\U0001F1E6-\U0001F1FF]{2}|(?<!\u200d)[^\x00-\xff]")


class StylisticStatistics(TaggerTransformer):
    """The mean, deviation, minimum and maximum of 37 features over a document's tweets."""

    def _prepare(self) -> None:
        super()._prepare()
        self.stop_words_ = word_list("function-words", self.language)
        rows = (line.split("\t") for line in read_lines("emoji.tsv"))
        self.emoji_groups_ = {emoji: group for group, emojis in rows for emoji in emojis.split()}

    def transform(self, X: Sequence[str]) -> Floats:
        """Return shape (n_documents, 148)."""
        documents = (self.tweet_features(text.split("\n")) for text in X)
        return np.array(
            [
                np.concatenate([getattr(tweets, statistic)(axis=0) for statistic in _STATISTICS])
                for tweets in documents
            ]
        )

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.str_]:
        return np.array([f"{statistic} {name}" for statistic in _STATISTICS for name in FEATURES])

    def tweet_features(self, tweets: Sequence[str]) -> Floats:
        """Return shape (n_tweets, 37), in the order of FEATURES."""
        entities, texts = zip(*map(_take_entities, tweets), strict=True)
        rest = [
            [len(pattern.findall(text)) for pattern in _CHARACTERS.values()]
            + self._word_features(tokens)
            + self._emoji_features(text)
            for text, tokens in zip(texts, self.tagger_.tag(texts), strict=True)
        ]
        return np.hstack([entities, rest], dtype=float)

    def _word_features(self, tokens: list[Tagged]) -> list[float]:
        words = [token for token in tokens if token.word.isalpha()]
        lemmas = Counter(token.lemma.lower() for token in words)
        parts = Counter(token.part_of_speech for token in words)
        return [
            len(words),
            len(lemmas),
            sum(count > 1 for count in lemmas.values()),
            sum(fold(token.word) in self.stop_words_ for token in words),
            sum(len(token.word) > 1 and token.word.isupper() for token in words),
            *(parts[tag] for tag in _PARTS_OF_SPEECH.values()),
        ]

    def _emoji_features(self, text: str) -> list[float]:
        emojis = [each for each in _EMOJI.findall(text) if each in self.emoji_groups_]
        groups = Counter(self.emoji_groups_[emoji] for emoji in emojis)
        unique = len(set(emojis))
        rate = unique / max(len(emojis), 1)
        return [len(emojis), unique, rate, *(groups[group] for group in _EMOJI_GROUPS)]


def _take_entities(tweet: str) -> tuple[list[int], str]:
    counts = []
    for pattern in _ENTITIES.values():
        tweet, count = pattern.subn(" ", tweet)
        counts.append(count)
    return counts, tweet


class WritingStyle(TextTransformer):
    """Length, mean word length, variety of words, and each kind of character's share of a text."""

    def transform(self, X: Sequence[str]) -> Floats:
        return np.array([self._measure(text) for text in X])

    def _measure(self, text: str) -> list[float]:
        words = WORD.findall(text.lower())
        count = max(len(words), 1)
        shares = [len(each.findall(text)) / max(len(text), 1) for each in _CHARACTERS.values()]
        return [np.log(count), sum(map(len, words)) / count, len(set(words)) / count, *shares]
