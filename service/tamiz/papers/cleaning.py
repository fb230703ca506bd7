"""Preprocessing: steps from texts to texts. Each keeps a document's one tweet to a line."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeAlias

import snowballstemmer
from sklearn.pipeline import Pipeline

from tamiz.models.samples import check_is_list
from tamiz.papers.base import Estimator, TextTransformer
from tamiz.papers.wordlists import table, word_list

# A token is an emoticon, a word or any other single mark.
TOKEN = re.compile(r"[:;=][-']?(?:[()|*]|[dpDP3]\b|/(?!/))|<3\b|\w+|[^\w\s]")
WORD = re.compile(r"\w+")
# The corpora's placeholders count as what they stand for.
LINK = re.compile(r"https?://\S+|\bwww\.\S+|#URL#|<URL>", re.IGNORECASE)
PICTURE = re.compile(r"(?:https?://)?pic\.twitter\.com/\S+", re.IGNORECASE)
MENTION = re.compile(r"(?<!\w)@\w+|#USER#", re.IGNORECASE)
HASHTAG = re.compile(r"#HASHTAG#|#(?!USER#|URL#)(?<![\w&]#)\w+", re.IGNORECASE)

_NUMBER = re.compile(r"\d+")
_MARK = re.compile(r"[^\w\s]")
_REPEAT = re.compile(r"(\w)\1+")
_ACCENTS = str.maketrans("áéíóúüàèìòùÁÉÍÓÚÜÀÈÌÒÙ", "aeiouuaeiouAEIOUUAEIOU")
# The stemmer's time grows faster than a word's length.
_LONGEST_STEMMED = 40

Treatment: TypeAlias = Literal["keep", "group", "drop"]


def fold(text: str) -> str:
    """Spell a text as the word lists are spelt: lower case, no accents, ñ kept."""
    return text.lower().translate(_ACCENTS)


class Documents(TextTransformer):
    """Turn each tweet, or each author's list of tweets, into one text with a tweet to a line."""

    def transform(self, X: Iterable[str | Sequence[str]]) -> list[str]:
        check_is_list(X)
        authors = [[row] if isinstance(row, str) else row for row in X]
        for tweets in authors:
            check_is_list(tweets)
        return ["\n".join(map(_one_line, tweets)) for tweets in authors]


def from_documents(**steps: Estimator) -> Pipeline:
    """Return a Pipeline of the named steps that takes tweets and authors alike."""
    return Pipeline([("documents", Documents()), *steps.items()])


def _one_line(tweet: str) -> str:
    # Half an emoji, a lone surrogate, would stop spaCy.
    return " ".join(html.unescape(tweet).encode(errors="ignore").decode().split())


@dataclass(repr=False, eq=False)
class Clean(TextTransformer):
    """Normalise case, accents, marks and Twitter's entities.

    An entity is kept, dropped, or grouped: replaced by one symbol for all of its kind. A bare
    mention loses only its ``@``.
    """

    lowercase: bool = True
    strip_accents: bool = False
    strip_marks: bool = False
    squeeze_repeats: bool = False
    pictures: Treatment = "keep"
    links: Treatment = "keep"
    mentions: Treatment | Literal["bare"] = "keep"
    hashtags: Treatment = "keep"
    numbers: Treatment = "keep"

    def transform(self, X: Iterable[str]) -> list[str]:
        return [self._clean(text) for text in X]

    def _clean(self, text: str) -> str:
        for treatment, pattern, symbol in (
            (self.pictures, PICTURE, " _picture "),
            (self.links, LINK, " _link "),
            (self.mentions, MENTION, " _user "),
            (self.hashtags, HASHTAG, " _hashtag "),
            (self.numbers, _NUMBER, "0"),
        ):
            if treatment == "bare":
                text = pattern.sub(lambda match: match[0].strip("@#"), text)
            elif treatment != "keep":
                text = pattern.sub(symbol if treatment == "group" else " ", text)
        if self.lowercase:
            text = text.lower()
        if self.strip_accents:
            text = text.translate(_ACCENTS)
        if self.strip_marks:
            text = _MARK.sub(" ", text)
        if self.squeeze_repeats:
            text = _REPEAT.sub(r"\1", text)
        return "\n".join(" ".join(line.split()) for line in text.split("\n"))


@dataclass(repr=False, eq=False)
class FilterWords(TextTransformer):
    """Drop the words of a list or, with ``keep``, drop every other token."""

    words: str
    language: str
    keep: bool = False

    def _prepare(self) -> None:
        self.words_ = word_list(self.words, self.language)

    def transform(self, X: Iterable[str]) -> list[str]:
        stays = cache(lambda token: (fold(token) in self.words_) == self.keep)
        return [
            "\n".join(" ".join(filter(stays, TOKEN.findall(line))) for line in text.split("\n"))
            for text in X
        ]


@dataclass(repr=False, eq=False)
class ReplaceTokens(TextTransformer):
    """Put standard words for tokens, by a table of ``standard <tab> variant variant...``."""

    table: str
    language: str

    def _prepare(self) -> None:
        rows = table(self.table, self.language)
        self.standard_ = {variant: word for word, variants in rows for variant in variants.split()}

    def transform(self, X: Iterable[str]) -> list[str]:
        replace = cache(self._replace)
        return [TOKEN.sub(lambda match: replace(match[0]), text) for text in X]

    def _replace(self, token: str) -> str:
        word = self.standard_.get(fold(token))
        if word is None:
            return token
        # An emoticon may touch its neighbours.
        return word if token.isalnum() else f" {word} "


@dataclass(repr=False, eq=False)
class ReplacePatterns(TextTransformer):
    """Rewrite phrases by a table of ``replacement <tab> regular expression``, row by row."""

    table: str
    language: str

    def _prepare(self) -> None:
        self.patterns_ = [(re.compile(old), new) for new, old in table(self.table, self.language)]

    def transform(self, X: Iterable[str]) -> list[str]:
        texts = list(X)
        for pattern, replacement in self.patterns_:
            texts = [pattern.sub(replacement, text) for text in texts]
        return texts


@dataclass(repr=False, eq=False)
class Stem(TextTransformer):
    """Cut each word to its Snowball stem: English for "en", otherwise Spanish."""

    language: str

    def transform(self, X: Iterable[str]) -> list[str]:
        # A stemmer has state, so threads can't share one.
        stemmer = snowballstemmer.stemmer("english" if self.language == "en" else "spanish")
        stem = cache(lambda word: stemmer.stemWord(word[:_LONGEST_STEMMED]))
        return [WORD.sub(lambda match: stem(match[0]), text) for text in X]
