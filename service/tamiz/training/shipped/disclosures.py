"""Fits the two stages of a ``Disclosures`` to labelled timelines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from tamiz.models.author.base import TimelineChunk
from tamiz.models.author.clues import Clues
from tamiz.models.author.disclosures import STATEMENTS, Disclosures, summarise
from tamiz.models.author.timeline import Projection, TimelinePredictor
from tamiz.models.author.timeline_classifier import MIN_AUTHORS, TimelineClassifier
from tamiz.models.author.tweet_features import WHOLE_TWEET, list_features
from tamiz.models.predictor import Floats
from tamiz.text import builtin_lexicon, tokenise
from tamiz.training.shipped.readings import Reading

Mask = NDArray[np.bool_]
_NEVER = -100.0
_BIAS_DEVIATION = 3.0
_LEAST_STATEMENT_GAIN = 0.9
# Weights are rounded to this many steps a unit, so that they pack well.
_WEIGHT_STEPS = 64


@dataclass(frozen=True)
class Tweets:
    """The first stage's examples. Row ``tweet * labels + label`` of ``mentions`` is that pair's."""

    keys: NDArray[np.int64]
    general: Mask
    words: sparse.csr_matrix
    mentions: sparse.csr_matrix
    named: Mask
    targets: Floats
    weights: Floats
    folds: NDArray[np.int64]


class DisclosureTrainer:
    """``labels`` are the trait's own. The last column of every array is "elsewhere"."""

    def __init__(
        self,
        readings: Sequence[Reading],
        clues: Clues,
        labels: Sequence[str],
        config: Mapping[str, Any],
    ) -> None:
        self.readings, self.clues, self.config = readings, clues, config
        self.places = {label: place for place, label in enumerate(labels)}
        self.width = len(labels) + 1
        self.chunks = [
            TimelineChunk(r.tweets, tokenise(r.tweets, builtin_lexicon()), np.arange(len(r.tweets)))
            for r in readings
        ]
        self.mentions = [clues.phrases.find(chunk) for chunk in self.chunks]
        # The held-out authors' groups are the multiples of four.
        groups = [r.group if r.written else r.group // 4 for r in readings]
        self.folds = np.array([group % config["folds"] for group in groups])
        self.tweets = self._examples()
        self.style, self.styles = self._fit_style() if "style" in config else (None, {})

    def fit(self, features: Floats, threshold: float) -> Disclosures:
        """``features`` come from ``cross_validate``, and ``threshold`` is in log-odds."""
        gains, bias = self.fit_authors(features, np.ones(len(features), bool))
        # The first feature is how short the timeline is.
        gains[0] += threshold - special.logit(self.config["short_threshold"])
        whole = self.fit_tweets(np.ones(len(self.tweets.folds), bool))
        return replace(whole, gains=gains, bias=bias, threshold=threshold, style=self.style)

    def log_odds(self, features: Floats) -> Floats:
        """Return each author's log-odds by label, from stages that never saw that author."""
        odds = np.empty((len(features), self.width))
        for fold in range(self.config["folds"]):
            gains, bias = self.fit_authors(features, self.folds != fold)
            odds[self.folds == fold] = (gains * features[self.folds == fold]).sum(axis=1) + bias
        return odds[:, :-1]

    def cross_validate(self) -> Floats:
        """Return the second stage's features, (authors, features, labels), from unseen tweets."""
        folds = range(self.config["folds"])
        blind = [self.fit_tweets(self.tweets.folds != fold) for fold in folds]
        features = []
        for author, (chunk, own) in enumerate(zip(self.chunks, self.mentions, strict=True)):
            told = blind[self.folds[author]].observe(chunk, own, self.clues)
            nearness = self.styles[author].nearness[None] if author in self.styles else None
            features.append(summarise(self.clues.weigh(own), told, nearness)[0])
        return np.array(features)

    def fit_tweets(self, chosen: Mask) -> Disclosures:
        config, tweets, width = self.config, self.tweets, self.width
        by_label = config["words_by_label"]
        chosen = chosen if by_label else chosen & tweets.named.any(axis=1)
        words, mentions = tweets.words[chosen], tweets.mentions[chosen.repeat(width)]
        named, targets = tweets.named[chosen], tweets.targets[chosen]
        weights = tweets.weights[chosen] * (1 if by_label else named)
        of_words, of_mentions = (np.flatnonzero(m.getnnz(axis=0)) for m in (words, mentions))
        words, mentions = words[:, of_words], mentions[:, of_mentions]
        sizes = [len(of_words) * width * by_label, len(of_words), len(of_mentions), 2 * width]
        # Each parameter is scaled by its prior's deviation, so that one penalty serves for all.
        spread = config["deviations"]
        scales = np.concatenate([
            np.repeat([spread["by_label"], spread["shared"]], sizes[:2]),
            np.where(tweets.general[of_mentions], spread["general"], spread["context"]),
            np.full(sizes[-1], _BIAS_DEVIATION),
        ])  # fmt: skip

        def unpack(values: Floats) -> tuple[Any, ...]:
            own, shared, listed, bias = np.split(values * scales, np.cumsum(sizes)[:-1])
            return own.reshape(len(of_words), -1), shared, listed, bias.reshape(2, width)

        def loss(values: Floats) -> tuple[float, Floats]:
            own, shared, listed, bias = unpack(values)
            odds = (mentions @ listed).reshape(-1, width) + config["base_log_odds"]
            odds += named * (words @ shared)[:, None]
            if by_label:
                odds += words @ own + np.where(named, bias[1], bias[0])
            odds = np.clip(odds, -30, 30)
            exp = np.exp(odds)
            errors = weights * (exp / (1 + exp) - targets)
            total = np.sum(weights * (np.log1p(exp) - targets * odds))
            at_named = errors * named
            slopes: list[Any] = [
                (words.T @ errors).ravel() if by_label else [],
                words.T @ at_named.sum(axis=1),
                mentions.T @ errors.ravel(),
                by_label * np.append((errors - at_named).sum(axis=0), at_named.sum(axis=0)),
            ]
            return total + values @ values / 2, np.concatenate(slopes) * scales + values

        options = {"maxiter": config["iterations"], "maxcor": 6}
        found = optimize.minimize(loss, 0 * scales, jac=True, method="L-BFGS-B", options=options)
        own, shared, listed, bias = unpack(found.x)
        table = np.zeros((len(tweets.keys), width + 1), np.float32)
        table[of_words, : own.shape[1]], table[of_words, -1] = own, shared
        table[of_mentions, -1] = listed
        table[:] = (table * _WEIGHT_STEPS).round() / _WEIGHT_STEPS
        bias = bias + config["base_log_odds"]
        bias[0] = bias[0] if by_label else _NEVER
        kept, nothing = table.any(axis=1), np.empty(0)
        return Disclosures(tweets.keys[kept], table[kept], bias, nothing, nothing, 0.0)

    def fit_authors(self, features: Floats, chosen: Mask) -> tuple[Floats, Floats]:
        """Fit a softmax over the labels and "can't tell". More evidence never counts for less."""
        config, count = self.config, features.shape[1]
        targets = np.zeros((len(features), self.width))
        for row, reading in zip(targets, self.readings, strict=True):
            if reading.label in self.places:
                row[self.places[reading.label]] = 1.0 if reading.sure else config["lean"]
        weights = np.array([self._weight(r, config["written_weight"]) for r in self.readings])
        features, targets, weights = features[chosen, :, :-1], targets[chosen, :-1], weights[chosen]
        apart = config["label_deviation"]

        def unpack(values: Floats) -> tuple[Floats, Floats]:
            # The first column is what the labels share, and the last row is the bias.
            table = values.reshape(count + 1, self.width)
            own = table[:, 1:] * apart
            return table[:-1, :1] * np.exp(own[:-1]), table[-1, 0] + own[-1]

        def loss(values: Floats) -> tuple[float, Floats]:
            table, (gains, bias) = values.reshape(count + 1, self.width), unpack(values)
            odds = np.einsum("afl,fl->al", features, gains) + bias
            total = np.logaddexp(0, special.logsumexp(odds, axis=1))
            errors = weights[:, None] * (np.exp(odds - total[:, None]) - targets)
            by_gain, slopes = np.einsum("al,afl->fl", errors, features), table.copy()
            slopes[:-1, 0] += (by_gain * np.exp(table[:-1, 1:] * apart)).sum(axis=1)
            slopes[:-1, 1:] += by_gain * gains * apart
            slopes[-1] += np.append(errors.sum(), errors.sum(axis=0) * apart)
            fit = weights @ (total - (targets * odds).sum(axis=1))
            return fit + values @ values / 2, slopes.ravel()

        least = np.full((count + 1, self.width), -np.inf)
        least[:-1, 0] = 0.0
        # Few labelled authors say outright what they are, and one who does must be believed.
        least[[STATEMENTS, STATEMENTS + count // 2], 0] = _LEAST_STATEMENT_GAIN
        limits = optimize.Bounds(least.ravel(), np.inf)
        start, options = np.zeros(least.size), {"ftol": 1e-6}
        found = optimize.minimize(loss, start, jac=True, bounds=limits, options=options)
        gains, bias = unpack(found.x)
        # "Elsewhere" is counted like the average label.
        return np.column_stack([gains, gains.mean(axis=1)]), np.append(bias, bias.mean())

    def _fit_style(self) -> tuple[TimelinePredictor | None, dict[int, Projection]]:
        """Return the word model of whole timelines, and how it reads each real one held out."""
        real = [author for author, reading in enumerate(self.readings) if not reading.written]
        chunks = [self.chunks[author] for author in real]
        codes = np.array([self.places.get(self.readings[i].label, self.width - 1) for i in real])
        learner = TimelineClassifier(read_retweets=False, **self.config["style"])
        style, trials = learner.learn(chunks, codes, self.width)
        whole = [each for each in trials if each.tweet_count == len(chunks[each.author].texts)]
        return style, {real[trial.author]: trial.projection for trial in whole}

    def _weight(self, reading: Reading, if_written: float) -> float:
        """A rare label's authors may weigh more, so that the commonest doesn't win by its prior."""
        if reading.written:
            return if_written
        return float(self.config["label_weights"].get(reading.label, 1))

    def _examples(self) -> Tweets:
        config, listed, targets, weights, start = self.config, [], [], [], 0
        for author, reading in enumerate(self.readings):
            count = len(reading.cited if reading.written else reading.tweets)
            mentions = self.mentions[author]
            features = list_features(self.chunks[author], mentions, self.clues)
            tweets = mentions["index"][features["mention"]]
            parts = [features["key"], tweets + start, features["label"], features["general"]]
            listed.append(np.array([*parts, np.full(len(tweets), author)])[:, tweets < count])
            target = np.zeros((count, self.width))
            weight = target + self._weight(reading, config["written_tweet_weight"])
            if (place := self.places.get(reading.label)) is not None:
                # A reader cites only so many tweets, so the others are not sure to tell nothing.
                weight[:, place] *= config["uncited_weight"]
                target[[*reading.cited], place] = [*reading.cited.values()]
                weight[[*reading.cited], place] /= config["uncited_weight"]
            targets.append(target)
            weights.append(weight)
            start += count
        every, tweets, labels, general, authors = np.hstack(listed)
        keys, columns = np.unique(every, return_inverse=True)
        # A feature of few authors could give one of them away.
        common = _marks(authors, columns, (len(self.readings), len(keys))).getnnz(0) >= MIN_AUTHORS
        word = labels == WHOLE_TWEET
        pairs = tweets[~word] * self.width + labels[~word]
        mentioned = _marks(pairs, columns[~word], (start * self.width, len(keys)))
        return Tweets(
            keys[common],
            np.isin(keys[common], every[general > 0]),
            _marks(tweets[word], columns[word], (start, len(keys)))[:, common],
            mentioned[:, common],
            (mentioned.getnnz(axis=1) > 0).reshape(start, self.width),
            np.vstack(targets),
            np.vstack(weights),
            self.folds.repeat([*map(len, targets)]),
        )


def _marks(rows: Any, columns: Any, shape: tuple[int, int]) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(rows), bool), (rows, columns)), shape).astype(float)
