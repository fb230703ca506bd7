"""Turns a text's scores and listed words into one action, with its priority and its reasons."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import inlined, kernel
from tamiz.limits import PLACES
from tamiz.models.tweet.language import CODES, OTHER
from tamiz.results import ACTIONS, UNSUPPORTED
from tamiz.scoring.attributes import Attribute
from tamiz.scoring.listed_words import EntryError, ListedWords
from tamiz.scoring.policies import WORD_LISTS, Policy, PolicyFile
from tamiz.scoring.word_search import FLAGS, TEXT, WORD_LIST, Integers
from tamiz.text import Lexicon

ALLOW, REVIEW, BLOCK = range(len(ACTIONS))

# An attribute that reaches its threshold gives a priority from the first number, at a score of 0,
# to the second, at 1. So a threat that is more likely than 1 in 4 comes before anything else.
_HARM = {"threat": (0.6, 1.0), "hateful": (0.3, 0.7), "sexual": (0.3, 0.7), "vulgar": (0.3, 0.4)}
_OTHER_HARM = (0.3, 0.6)
# A text that could not be scored has this priority, and one that is allowed has less.
_UNSCORED = 0.25
_REVIEW_WORDS, _BLOCK_WORDS = map(WORD_LISTS.index, ("review_words", "block_words"))
_REVIEW_WORD_HARM, _BLOCK_WORD_HARM = 0.45, 0.6
_SCALE = 10.0**PLACES


class Decided(NamedTuple):
    """Each text's place in ``ACTIONS``, its priority, and a bit for each word list it meets."""

    actions: NDArray[np.int8]
    priorities: NDArray[np.float64]
    lists: NDArray[np.int8]


class Rules:
    """A policy, bound to the attributes of one mode. ``words`` is ``None`` if it lists none."""

    def __init__(
        self, policy: Policy, attributes: Sequence[Attribute], words: ListedWords | None
    ) -> None:
        self.policy, self.words = policy, words
        named = [each for each in attributes if each.name in {*policy.review, *policy.block}]
        named.sort(key=lambda each: -_HARM.get(each.name, _OTHER_HARM)[1])
        self._columns = np.array([each.column for each in named], np.int64)
        self._harms = np.array([_HARM.get(each.name, _OTHER_HARM) for each in named]).reshape(-1, 2)
        # By language, action and attribute. No score reaches infinity.
        self._thresholds = np.full((len(CODES), len(ACTIONS), len(named)), np.inf)
        for action, levels in ((REVIEW, policy.review), (BLOCK, policy.block)):
            for i, each in enumerate(named):
                level = levels.get(each.name, np.inf)
                self._thresholds[:, action, i] = each.thresholds if level is True else level
        self._tests = [
            [
                (each.name, each.column, threshold)
                for action in (BLOCK, REVIEW)
                for each, threshold in zip(named, by_action[action], strict=True)
                if threshold <= 1
            ]
            for by_action in self._thresholds.tolist()
        ]

    def decide(
        self, matrix: NDArray[np.float64], languages: NDArray[np.int8], matches: Integers
    ) -> Decided:
        count = len(matrix)
        decided = Decided(np.empty(count, np.int8), np.empty(count), np.zeros(count, np.int8))
        _decide(matrix, languages, matches, self._columns, self._thresholds, self._harms, *decided)
        return decided

    def reasons(self, scores: list[float], language: int, lists: int) -> list[str]:
        """Name what a text's action rests on: what blocks it first, and then by harm."""
        reasons = ["block_words"] if lists >> _BLOCK_WORDS & 1 else []
        unscored = language == OTHER
        for name, column, threshold in self._tests[language]:
            if scores[column] >= threshold:
                if name not in reasons:
                    reasons.append(name)
            elif scores[column] != scores[column]:  # NaN
                unscored = True
        if lists >> _REVIEW_WORDS & 1:
            reasons.append("review_words")
        return [*reasons, UNSUPPORTED] if unscored else reasons


def read_words(file: PolicyFile, policy: Policy, lexicon: Lexicon) -> ListedWords | None:
    try:
        return ListedWords(policy.words, lexicon) if any(policy.words.values()) else None
    except EntryError as error:
        raise file.error(str(error), policy.name, error.word_list, word=error.entry) from None


def listed_spans(matches: Integers) -> dict[int, list[dict[str, Any]]]:
    """Return the spans of the listed words by text, in order."""
    spans: dict[int, list[dict[str, Any]]] = {}
    for text, start, end, kind in sorted({*map(tuple, matches[:, :FLAGS].tolist())}):
        spans.setdefault(text, []).append({"start": start, "end": end, "list": WORD_LISTS[kind]})
    return spans


@inlined
def _rounded(score: float) -> float:
    return float(np.rint(score * _SCALE) / _SCALE)


@kernel
def round_scores(matrix: NDArray[np.float64], rounded: NDArray[np.float64]) -> None:
    """Do ``matrix.round``, whose overhead would be a tenth of a single tweet's time."""
    for text in range(matrix.shape[0]):
        for column in range(matrix.shape[1]):
            rounded[text, column] = _rounded(matrix[text, column])


@kernel
def _decide(
    matrix: NDArray[np.float64],
    languages: NDArray[np.int8],
    matches: Integers,
    columns: Integers,
    thresholds: NDArray[np.float64],
    harms: NDArray[np.float64],
    actions: NDArray[np.int8],
    priorities: NDArray[np.float64],
    lists: NDArray[np.int8],
) -> None:
    for text in range(len(matrix)):
        language = languages[text]
        action, priority = (REVIEW, _UNSCORED) if language == OTHER else (ALLOW, 0.0)
        for i in range(len(columns)):
            score, low, high = matrix[text, columns[i]], harms[i, 0], harms[i, 1]
            if np.isnan(score):
                action, priority = max(action, REVIEW), max(priority, _UNSCORED)
                continue
            blocked = score >= thresholds[language, BLOCK, i]
            if blocked or score >= thresholds[language, REVIEW, i]:
                action = max(action, BLOCK if blocked else REVIEW)
                priority = max(priority, low + (high - low) * score)
            else:
                priority = max(priority, _UNSCORED * high * score)
        actions[text], priorities[text] = action, _rounded(priority)
    for match in matches:
        text, blocked = match[TEXT], match[WORD_LIST] == _BLOCK_WORDS
        actions[text] = max(actions[text], BLOCK if blocked else REVIEW)
        priorities[text] = max(priorities[text], _BLOCK_WORD_HARM if blocked else _REVIEW_WORD_HARM)
        lists[text] |= 1 << match[WORD_LIST]
