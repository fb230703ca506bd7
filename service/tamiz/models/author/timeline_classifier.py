"""The general author classifier."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse, special
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from tamiz.errors import EstimatorError
from tamiz.models.author.base import TimelineChunk
from tamiz.models.author.classifier import AuthorClassifier, check_authors
from tamiz.models.author.timeline import Projection, TimelinePredictor, term_keys
from tamiz.models.likelihood import fit_softmax
from tamiz.models.predictor import Floats

# A rarer term could give away who used it.
MIN_AUTHORS = 5
FOLDS = 5
# Held-out timelines are also cut to these lengths, so that short ones are calibrated too.
CUTS = (5, 15, 50)
_PAIR_SALIENCE = 0.7
_SMOOTHING = 0.2

Codes = NDArray[np.intp]


@dataclass(frozen=True)
class HeldOut:
    """An author's first tweets, as read by a model that never saw that author."""

    author: int
    tweet_count: int
    projection: Projection


class TimelineClassifier(AuthorClassifier[TimelinePredictor]):
    """A linear SVM on which words and word pairs each author uses, for any set of labels.

    Probabilities are calibrated on held-out authors, whole and cut short.

    Parameters
    ----------
    C : float, default=0.7
        The inverse strength of regularisation.
    confidence : float, default=0.5
        The service abstains under this probability.
    give_up : float, default=0.0
        Where authors may belong to none of the labels: the share of right answers to lose by
        also abstaining on those who are near no label.
    read_retweets : bool, default=True
        Whether retweets count among an author's words.
    max_terms : int, default=200_000
        How many of the commonest words and pairs to keep.
    seed : int, default=0
        Seeds the folds and the SVM.

    Examples
    --------
    >>> model = make_pipeline(Normaliser(), TimelineClassifier())
    >>> model = model.fit([["gol del equipo"], ["sopa de ajo"]] * 10, ["sport", "food"] * 10)
    >>> model.predict([["otro gol"]]).tolist()
    ['sport']
    """

    def __init__(
        self,
        C: float = 0.7,
        confidence: float = 0.5,
        give_up: float = 0.0,
        read_retweets: bool = True,
        max_terms: int = 200_000,
        seed: int = 0,
    ) -> None:
        self.C = C
        self.confidence = confidence
        self.give_up = give_up
        self.read_retweets = read_retweets
        self.max_terms = max_terms
        self.seed = seed

    def fit(self, X: Sequence[TimelineChunk], y: ArrayLike) -> Self:
        self.classes_, codes = np.unique(check_authors(X, y), return_inverse=True)
        if len(self.classes_) < 2:
            raise EstimatorError("Training needs authors of two labels or more.")
        predictor, _ = self.learn(X, codes, len(self.classes_))
        if predictor is None:
            raise EstimatorError(f"Too few authors: no word is used by {MIN_AUTHORS} of them.")
        self.predictor_ = predictor
        return self

    def learn(
        self, X: Sequence[TimelineChunk], codes: Codes, label_count: int
    ) -> tuple[TimelinePredictor | None, list[HeldOut]]:
        """Return the calibrated model, if the authors are enough for one, and its trials."""
        keys, pairs, used = self._common_terms(X)
        model = self._separate(keys, pairs, used, codes, label_count)
        if model is None:
            return None, []
        trials: list[HeldOut] = []
        folds = np.empty(len(X), int)
        shuffled = np.random.default_rng(self.seed).permutation(len(X))
        folds[shuffled[codes[shuffled].argsort(kind="stable")]] = np.arange(len(X)) % FOLDS
        for fold in range(FOLDS):
            kept = folds != fold
            if blind := self._separate(keys, pairs, used[kept], codes[kept], label_count):
                for author in np.flatnonzero(~kept).tolist():
                    trials += trials_of(blind, author, X[author])
        model = replace(model, confidence=self.confidence)
        return calibrate(model, trials, X, codes, self.give_up), trials

    def _common_terms(
        self, X: Sequence[TimelineChunk]
    ) -> tuple[NDArray[np.int64], NDArray[np.bool_], sparse.csr_matrix]:
        """Return the terms that enough authors use, which are pairs, and who uses which."""
        each, paired = [], []
        for author in X:
            tokens = author.tokens
            skipped = tokens.retweets & (not self.read_retweets)
            keys, pairs = term_keys(tokens.words, tokens.bounds, skipped)
            keys, first = np.unique(keys, return_index=True)
            each.append(keys)
            paired.append(pairs[first])
        keys, users = np.unique(np.concatenate(each), return_counts=True)
        commonest = np.argsort(-users, kind="stable")[: self.max_terms]
        keys = np.sort(keys[commonest[users[commonest] >= MIN_AUTHORS]])
        pairs, columns = np.zeros(len(keys), bool), []
        for own, own_pairs in zip(each, paired, strict=True):
            places = keys.searchsorted(own)
            common = keys.searchsorted(own, "right") > places
            pairs[places[common]] = own_pairs[common]
            columns.append(places[common])
        bounds = np.cumsum([0, *map(len, columns)])
        used = (np.ones(bounds[-1]), np.concatenate(columns), bounds)
        return keys, pairs, sparse.csr_matrix(used, shape=(len(X), len(keys)))

    def _separate(
        self,
        keys: NDArray[np.int64],
        pairs: NDArray[np.bool_],
        used: sparse.csr_matrix,
        codes: Codes,
        label_count: int,
    ) -> TimelinePredictor | None:
        present = np.unique(codes)
        common = used.getnnz(axis=0) >= MIN_AUTHORS
        if len(present) < 2 or not common.any():
            return None
        used = used[:, common]
        salience = _salience(used, codes) * np.where(pairs[common], _PAIR_SALIENCE, 1.0)
        svm = LinearSVC(
            C=self.C, class_weight="balanced", fit_intercept=False, dual=True, tol=0.01,
            max_iter=10_000, random_state=self.seed,
        )  # fmt: skip
        found = svm.fit(normalize(used @ sparse.diags(salience)), codes).coef_.T
        found = np.hstack([-found, found]) if len(present) == 2 else found
        weights = np.zeros((len(salience), label_count))
        weights[:, present] = found - found.mean(axis=1, keepdims=True)
        step = float(np.abs(weights).max()) / 127 or 1.0
        return TimelinePredictor(
            keys[common],
            salience.astype(np.float32),
            (weights / step).round().astype(np.int8),
            step,
            np.zeros(label_count),
            self.read_retweets,
        )


def calibrate(
    model: TimelinePredictor,
    trials: Sequence[HeldOut],
    X: Sequence[TimelineChunk],
    codes: Codes,
    give_up: float,
    fit_bias: bool = True,
) -> TimelinePredictor:
    """Fit how a model's log-odds grow with a timeline, and the nearness that an answer needs."""
    trials = [trial for trial in trials if trial.projection.norm]
    if not trials:
        return model
    nearness = np.array([trial.projection.nearness for trial in trials])
    norms = np.array([[trial.projection.norm] for trial in trials])
    truth = codes[[trial.author for trial in trials]]
    max_norm = float(np.quantile(norms, 0.9))
    sizes = np.minimum(norms / max_norm, 1.0)

    def log_odds(values: Floats) -> Any:
        return values[2:] + nearness * np.exp(values[0]) * sizes ** values[1]

    start = np.array([1.0, 0.5, *model.bias])
    limits = [(-5.0, 5.0), (0.0, 2.0)] + [(-np.inf, np.inf) if fit_bias else (0.0, 0.0)] * len(
        model.bias
    )
    values = fit_softmax(log_odds, np.eye(len(model.bias))[truth], start, limits, pull=0.5)
    whole = np.array([trial.tweet_count == len(X[trial.author].texts) for trial in trials])
    right = (nearness * sizes**0.5).max(axis=1)[whole & (nearness.argmax(axis=1) == truth)]
    return replace(
        model,
        sharpness=float(np.exp(values[0])),
        growth=float(values[1]),
        bias=values[2:],
        max_norm=max_norm,
        floor=float(np.quantile(right, give_up)) if give_up and len(right) else -np.inf,
    )


def _salience(used: sparse.csr_matrix, codes: Codes) -> Floats:
    """Weigh each term by how rare it is, and how unevenly the labels use it."""
    present, sizes = np.unique(codes, return_counts=True)
    users = np.array([used[codes == code].getnnz(axis=0) for code in present])
    rates = users * (sizes.mean() / sizes[:, None]) + _SMOOTHING
    unevenness = special.rel_entr(rates / rates.sum(axis=0), 1 / len(present)).sum(axis=0)
    rarity = 1 + np.log((1 + len(codes)) / (1 + users.sum(axis=0)))
    return np.asarray(np.sqrt(np.maximum(unevenness, 0.0)) * rarity**1.5)


def trials_of(model: TimelinePredictor, author: int, timeline: TimelineChunk) -> list[HeldOut]:
    """Return how a model reads a timeline, whole and cut short."""
    uses, count = model.observe(timeline), len(timeline.texts)
    trials = [HeldOut(author, count, model.project(uses))]
    for cut in CUTS:
        if cut < count:
            trials.append(
                HeldOut(author, cut, model.project(uses[uses[:, 1] < timeline.indexes[cut]]))
            )
    return trials
