"""Tweet results: arrays underneath, the contract's dicts on demand."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from tamiz.models.tweet.base import Spans
from tamiz.models.tweet.language import CODES
from tamiz.results import (
    ACTIONS,
    UNSUPPORTED,
    FlagResult,
    LabelResult,
    Span,
    flag_result,
    label_result,
)
from tamiz.scoring.attributes import Attribute
from tamiz.scoring.decisions import Rules, listed_spans, round_scores
from tamiz.scoring.listed_words import NO_MATCHES


class TweetResults(Sequence[dict[str, Any]]):
    """A result for each text. Its properties give the same as arrays.

    The decisions come from ``rules``, and from the ``matches`` of their listed words.
    """

    def __init__(
        self,
        attributes: Sequence[Attribute],
        language_indexes: NDArray[np.int8],
        matrix: NDArray[np.float64],
        spans: Spans | None,
        rules: Rules | None = None,
        matches: NDArray[np.int64] = NO_MATCHES,
    ) -> None:
        self._attributes = attributes
        self._languages = language_indexes
        self._matrix = np.empty(matrix.shape)
        round_scores(matrix, self._matrix)
        self._spans = spans
        self._rules, self._matches = rules, matches
        if rules:
            self._decided = rules.decide(self._matrix, self._languages, matches)

    @cached_property
    def actions(self) -> NDArray[np.str_]:
        return np.array(ACTIONS)[self._decided.actions]

    @property
    def priorities(self) -> NDArray[np.float64]:
        return self._decided.priorities

    @cached_property
    def reasons(self) -> list[list[str]]:
        """What each decision rests on."""
        return [
            self._reasons(text) if action else []
            for text, action in enumerate(self._decided.actions.tolist())
        ]

    def _reasons(self, text: int) -> list[str]:
        assert self._rules
        scores, lists = self._matrix[text].tolist(), self._decided.lists.item(text)
        return self._rules.reasons(scores, self._languages.item(text), lists)

    @cached_property
    def languages(self) -> NDArray[np.str_]:
        return np.array(CODES)[self._languages]

    @cached_property
    def scores(self) -> dict[str, NDArray[np.float64]]:
        """Each binary attribute's scores, NaN where it abstains."""
        return {a.name: self._matrix[:, a.column] for a in self._attributes if a.thresholds}

    @cached_property
    def flagged(self) -> dict[str, NDArray[np.bool_]]:
        """Each binary attribute's flags, false where it abstains."""
        return {name: self.flags_of(name) for name in self.scores}

    def flags_of(self, name: str) -> NDArray[np.bool_]:
        [thresholds] = [each.thresholds for each in self._attributes if each.name == name]
        return self.scores[name] >= np.array(thresholds)[self._languages]

    @cached_property
    def labels(self) -> dict[str, NDArray[np.object_]]:
        """The likeliest label of each attribute that is not binary, ``None`` where it abstains."""
        found = {}
        for attribute in self._attributes:
            if not attribute.thresholds:
                scores = self._matrix[:, attribute.columns]
                found[attribute.name] = np.array(attribute.labels, object)[scores.argmax(axis=1)]
                found[attribute.name][np.isnan(scores[:, 0])] = None
        return found

    def __len__(self) -> int:
        return len(self._languages)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for start in range(0, len(self), 1024):
            yield from self._dicts(start, start + 1024)

    def __repr__(self) -> str:
        return f"<TweetResults of {len(self)} texts>"

    @overload
    def __getitem__(self, index: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, index: slice) -> list[dict[str, Any]]: ...
    def __getitem__(self, index: int | slice) -> dict[str, Any] | list[dict[str, Any]]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[i] for i in chosen]
        return self._dicts(chosen, chosen + 1)[0]

    def to_dicts(self) -> list[dict[str, Any]]:
        return self._dicts(0, len(self))

    def _dicts(self, start: int, stop: int) -> list[dict[str, Any]]:
        rows = slice(start, stop)
        results: list[dict[str, Any]] = []
        for language, scores in zip(
            self._languages[rows].tolist(), self._matrix[rows].tolist(), strict=True
        ):
            result: dict[str, Any] = {"language": CODES[language]}
            for attribute in self._attributes:
                if not (thresholds := attribute.thresholds):
                    result[attribute.name] = _choice(attribute.labels, scores[attribute.columns])
                elif (score := scores[attribute.column]) == score:  # not NaN
                    flag: FlagResult = {"score": score, "flagged": score >= thresholds[language]}
                    result[attribute.name] = flag
                else:
                    result[attribute.name] = flag_result(None, None, UNSUPPORTED)
            results.append(result)
        if self._spans is not None:
            for (text, result), each in product(enumerate(results, start), self._attributes):
                result[each.name]["spans"] = self._spans_of(text, each, result[each.name])
        if self._rules:
            self._add_decisions(results, rows)
        return results

    def _add_decisions(self, results: list[dict[str, Any]], rows: slice) -> None:
        actions, priorities, _ = self._decided
        decided = zip(results, actions[rows].tolist(), priorities[rows].tolist(), strict=True)
        for text, (result, action, priority) in enumerate(decided, rows.start):
            result["decision"] = {
                "action": ACTIONS[action],
                "priority": priority,
                "reasons": self._reasons(text) if action else [],
            }
        if self._spans is not None:
            for text, result in enumerate(results, rows.start):
                result["decision"]["spans"] = self._listed_spans.get(text, [])

    @cached_property
    def _listed_spans(self) -> dict[int, list[dict[str, Any]]]:
        return listed_spans(self._matches)

    def _spans_of(self, text: int, attribute: Attribute, result: dict[str, Any]) -> list[Span]:
        label = result.get("label")
        column = attribute.column + (attribute.labels.index(label) if label is not None else 0)
        return (self._spans or {}).get((text, column), [])


def _choice(labels: Sequence[str], scores: list[float]) -> LabelResult:
    if np.isnan(scores[0]):
        return label_result(labels, [], UNSUPPORTED)
    return label_result(labels, scores, scores.index(max(scores)))
