"""Learns which words belong to Spanish, to English and to other languages."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.utils.validation import check_is_fitted

from tamiz.errors import EstimatorError
from tamiz.models.classifier import ArrayClassifier, check_labels
from tamiz.models.tweet.language import NO_HINT, STEP, LanguagePredictor
from tamiz.text import Tokens


class LanguageClassifier(ArrayClassifier[LanguagePredictor]):
    """Naive Bayes over words. Labels are language codes; all but "es" and "en" become "und".

    Parameters
    ----------
    floor : float, default=3e-7
        The frequency given to a word that a language's texts lack.
    cap : float, default=5.0
        The most that one word can weigh, in nats.
    handicap : float, default=1.0
        The likeliest of many third languages beats ours by chance, on names above all, so it
        starts this many nats behind on every word.

    Examples
    --------
    >>> model = make_pipeline(Normaliser(), LanguageClassifier())
    >>> model.fit(["el perro come", "the dog eats"], ["es", "en"]).predict(["the dog"]).tolist()
    ['en']
    """

    def __init__(self, floor: float = 3e-7, cap: float = 5.0, handicap: float = 1.0) -> None:
        self.floor = floor
        self.cap = cap
        self.handicap = handicap

    def fit(self, X: Tokens, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        codes, labels = np.unique(check_labels(X, y), return_inverse=True)
        if not {"es", "en"} <= set(codes):
            raise EstimatorError(
                "A language model needs texts labelled 'es' and texts labelled 'en'."
            )
        lengths = np.diff(X.bounds)
        weights = np.ones(len(X)) if sample_weight is None else np.asarray(sample_weight, float)
        keys, rows = np.unique(X.words["key"], return_inverse=True)
        counts = np.zeros((len(codes), len(keys)), np.float32)
        np.add.at(counts, (labels.repeat(lengths), rows), weights.repeat(lengths))
        log_shares = np.log(counts / counts.sum(axis=1, keepdims=True) + self.floor)
        spanish, english = log_shares[codes == "es"][0], log_shares[codes == "en"][0]
        third = log_shares[~np.isin(codes, ["es", "en"])].max(axis=0, initial=np.log(self.floor))
        other = third - np.maximum(spanish, english)
        other -= other.clip(0, self.handicap)
        evidence = (np.stack([spanish - english, other]).clip(-self.cap, self.cap) / STEP).round()
        kept = evidence.any(axis=0)
        self.predictor_ = LanguagePredictor(keys[kept], *evidence[:, kept].astype(np.int8))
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
