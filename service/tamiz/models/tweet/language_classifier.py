"""Learns which words belong to Spanish, to English and to other languages."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.utils.validation import check_is_fitted

from tamiz.errors import EstimatorError
from tamiz.models.classifier import ArrayClassifier, check_labels
from tamiz.models.tweet.language import NO_HINT, STEP, LanguagePredictor
from tamiz.models.tweet.language_segments import SegmentPredictor
from tamiz.text import Tokens

# A word that weighs less than this many nats in every language is not worth its room.
_LEAST_EVIDENCE = 1.1


class LanguageClassifier(ArrayClassifier[LanguagePredictor]):
    """Naive Bayes over words. Labels are language codes; all but "es" and "en" become "und".

    Parameters
    ----------
    floor : float, default=3e-7
        The frequency given to a word that a language's texts lack.
    cap : float, default=5.0
        The most that one word can weigh between Spanish and English, in nats. It can weigh twice
        that for or against a third language.
    handicap : float, default=1.0
        The likeliest of many third languages beats ours by chance, on names above all. So in the
        screening pass, which pools them, it starts this many nats behind on every word.
    letter_cap : float, default=2.0
        The most that a word can weigh for a third language, for each of its letters. The pieces of
        a spaced-out or abbreviated insult are short words of some language.
    margin : float, default=5.0
        The evidence that a third language needs, in nats. One that has less training weight than
        the commonest language needs the log of that ratio too.
    min_segment : float, default=6.0
        The evidence that makes a run of words Spanish or English within a foreign text.

    Examples
    --------
    >>> model = make_pipeline(Normaliser(), LanguageClassifier())
    >>> model.fit(["el perro come", "the dog eats"], ["es", "en"]).predict(["the dog"]).tolist()
    ['en']
    """

    def __init__(
        self,
        floor: float = 3e-7,
        cap: float = 5.0,
        handicap: float = 1.0,
        letter_cap: float = 2.0,
        margin: float = 5.0,
        min_segment: float = 6.0,
    ) -> None:
        self.floor = floor
        self.cap = cap
        self.handicap = handicap
        self.letter_cap = letter_cap
        self.margin = margin
        self.min_segment = min_segment

    def fit(self, X: Tokens, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        codes, labels = np.unique(check_labels(X, y), return_inverse=True)
        if not {"es", "en"} <= set(codes):
            raise EstimatorError(
                "A language model needs texts labelled 'es' and texts labelled 'en'."
            )
        lengths = np.diff(X.bounds)
        weights = np.ones(len(X)) if sample_weight is None else np.asarray(sample_weight, float)
        keys, firsts, rows = np.unique(X.words["key"], return_index=True, return_inverse=True)
        counts = np.zeros((len(codes), len(keys)), np.float32)
        np.add.at(counts, (labels.repeat(lengths), rows), weights.repeat(lengths))
        totals, is_third = counts.sum(axis=1), ~np.isin(codes, ["es", "en"])
        if not totals.all():
            raise EstimatorError(f"The texts labelled '{codes[totals.argmin()]}' have no words.")
        log_shares = np.log(counts / totals[:, None] + self.floor)
        spanish, english = log_shares[codes == "es"][0], log_shares[codes == "en"][0]
        no_words = np.full(len(keys), np.log(self.floor), np.float32)
        third = np.vstack([log_shares[is_third], no_words]) - np.maximum(spanish, english)
        third = np.minimum(third, self.letter_cap * X.words["length"][firsts], dtype=np.float32)
        pooled = third.max(axis=0)
        pooled -= pooled.clip(0, self.handicap)
        kept = np.abs(third).max(axis=0) >= _LEAST_EVIDENCE
        self.predictor_ = SegmentPredictor(
            keys[kept],
            _steps((spanish - english)[kept], self.cap),
            _steps(pooled[kept], 2 * self.cap),
            _steps(third.T[kept], 2 * self.cap),
            self.margin + np.log(totals.max() / totals[is_third], dtype=np.float64),
            float(self.min_segment),
        )
        self.classes_ = np.array(["en", "es", "und"])
        return self

    def predict_proba(self, X: Tokens) -> NDArray[np.float64]:
        """Return an array of shape (texts, 3). Like any naive Bayes, it is overconfident."""
        check_is_fitted(self)
        _, log_odds = self.predictor_.identify(X, np.full(len(X), NO_HINT, np.int8))
        spanish, other = expit(log_odds).T
        return np.column_stack([(1 - other) * (1 - spanish), (1 - other) * spanish, other])

    def predict(self, X: Tokens) -> NDArray[Any]:
        english, spanish, other = self.predict_proba(X).T
        return np.select([other > 0.5, spanish > english], ["und", "es"], "en")


def _steps(nats: NDArray[Any], cap: float) -> NDArray[np.int8]:
    limit = min(cap / STEP, np.iinfo(np.int8).max)
    return np.ascontiguousarray((nats / STEP).clip(-limit, limit).round(), np.int8)
