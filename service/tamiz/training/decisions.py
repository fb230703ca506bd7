"""Chooses a flag's threshold on some answers, and measures that choice without flattering it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tamiz.errors import InputError
from tamiz.training.answers import Answers
from tamiz.training.calibration import best_f1_threshold, false_alarm_threshold
from tamiz.training.metrics import ABSTAINED, Codes, Floats
from tamiz.training.splits import deal

EVEN_ODDS = 0.5
_PARTS = 5


@dataclass(frozen=True)
class Rule:
    """The best F1 can mean flagging those who are likelier innocent: authors get even odds."""

    unit: str
    false_alarms: float | None = None

    def __str__(self) -> str:
        if self.false_alarms is not None:
            return f"false alarms under {self.false_alarms:g}"
        return "best F1" if self.unit == "tweet" else "even odds"

    def threshold(self, truth: Codes, scores: Floats) -> float:
        if self.false_alarms is not None:
            return false_alarm_threshold(scores[truth == 0], self.false_alarms)
        return best_f1_threshold(truth, scores) if self.unit == "tweet" else EVEN_ODDS

    def decide(
        self, truth: Codes, answers: Answers, own: NDArray[np.bool_], groups: Codes, seed: int
    ) -> tuple[float, Answers]:
        """Return the threshold for a model's ``own`` examples, and the answers to measure it by.

        In those, each fifth of the groups is flagged by the threshold that the rest would choose.
        """
        scores, predicted = answers.positive_scores, answers.predicted.copy()
        threshold = self.threshold(truth[own], scores[own])
        parts = deal(truth, groups, _PARTS, seed)
        for part in range(_PARTS):
            others = own & (parts != part)
            judged = own & ~others & (predicted != ABSTAINED)
            try:
                predicted[judged] = scores[judged] >= self.threshold(truth[others], scores[others])
            except InputError:  # four fifths can be too few where the whole is just enough
                predicted[judged] = scores[judged] >= threshold
        return threshold, replace(answers, predicted=predicted)
