"""Turns a text's scores and listed words into one action, with its priority and its reasons."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamiz.kernels import kernel
from tamiz.limits import PLACES
from tamiz.models.tweet.language import CODES, OTHER
from tamiz.results import ACTIONS, UNSUPPORTED
from tamiz.scoring.attributes import Attribute
from tamiz.scoring.listed_words import EntryError, ListedWords, Match
from tamiz.scoring.policies import WORD_LISTS, Policy, PolicyFile
from tamiz.text import Lexicon

ALLOW, REVIEW, BLOCK = range(len(ACTIONS))

# An attribute that reaches its threshold gives a priority from the first number, at a score of 0,
# to the second, at 1. So a threat that is more likely than 1 in 4 comes before anything else.
_HARM = {"threat": (0.6, 1.0), "hateful": (0.3, 0.7), "sexual": (0.3, 0.7), "vulgar": (0.3, 0.4)}
_OTHER_HARM = (0.3, 0.6)
# A text that could not be scored has this priority, and one that is allowed has less.
_UNSCORED = 0.25
_LISTED = {"review_words": (REVIEW, 0.45), "block_words": (BLOCK, 0.6)}
_SCALE = 10.0**PLACES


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
        self,
        matrix: NDArray[np.float64],
        languages: NDArray[np.int8],
        matches: Mapping[int, Sequence[Match]],
    ) -> tuple[NDArray[np.int8], NDArray[np.float64]]:
        """Return each text's place in ``ACTIONS``, and its priority."""
        actions, priorities = np.empty(len(matrix), np.int8), np.empty(len(matrix))
        _decide(
            matrix, languages, self._columns, self._thresholds, self._harms, actions, priorities
        )
        for text, found in matches.items():
            action, priority = _LISTED[WORD_LISTS[max(match.word_list for match in found)]]
            actions[text] = max(actions.item(text), action)
            priorities[text] = max(priorities.item(text), priority)
        return actions, priorities

    def reasons(self, scores: list[float], language: int, matches: Sequence[Match]) -> list[str]:
        """Name what a text's action rests on: what blocks it first, and then by harm."""
        reasons = []
        unscored = language == OTHER
        for name, column, threshold in self._tests[language]:
            if scores[column] >= threshold:
                if name not in reasons:
                    reasons.append(name)
            elif scores[column] != scores[column]:  # NaN
                unscored = True
        if matches:
            lists = {WORD_LISTS[match.word_list] for match in matches}
            reasons[:0] = lists & {"block_words"}
            reasons += lists & {"review_words"}
        return [*reasons, UNSUPPORTED] if unscored else reasons


def read_words(file: PolicyFile, policy: Policy, lexicon: Lexicon) -> ListedWords | None:
    try:
        return ListedWords(policy.words, lexicon) if any(policy.words.values()) else None
    except EntryError as error:
        raise file.error(str(error), policy.name, error.word_list, word=error.entry) from None


def listed_spans(matches: Sequence[Match]) -> list[dict[str, Any]]:
    return [{"start": start, "end": end, "list": WORD_LISTS[kind]} for start, end, kind in matches]


@kernel
def _decide(
    matrix: NDArray[np.float64],
    languages: NDArray[np.int8],
    columns: NDArray[np.int64],
    thresholds: NDArray[np.float64],
    harms: NDArray[np.float64],
    actions: NDArray[np.int8],
    priorities: NDArray[np.float64],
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
        actions[text], priorities[text] = action, np.rint(priority * _SCALE) / _SCALE
