"""A naive Bayes model of 21 countries' Spanish, from word counts."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from tamiz.models.author.base import TimelineChunk
from tamiz.models.author.timeline import TimelinePredictor
from tamiz.models.author.timeline_classifier import Codes, calibrate, trials_of
from tamiz.models.predictor import Floats
from tamiz.text import builtin_lexicon, tokenise
from tamiz.training.shipped.corpora import read_rows

Counts = Mapping[str, Mapping[str, int]]
# One author's favourite word is no country's.
_MOST_USES = 3


@dataclass(frozen=True)
class WordCounts:
    """Each country's words: ``large`` over years, for 19 of them, and ``daily`` for one day."""

    large: Counts
    daily: Counts

    @classmethod
    def read(cls, corpora: Path) -> "WordCounts":
        large = {r["label"]: r["counts"] for r in read_rows(corpora, "places/words_by_country")}
        daily: dict[str, Counter[str]] = defaultdict(Counter)
        for row in read_rows(corpora, "places/words_by_state"):
            daily[row["country"]].update(row["counts"])
        return cls(large, daily)


class DialectTrainer:
    """Fits the model. ``authors`` of a few countries show what is mere style, and calibrate it."""

    def __init__(
        self,
        counts: WordCounts,
        authors: Sequence[TimelineChunk],
        codes: Codes,
        labels: Sequence[str],
        config: Mapping[str, Any],
    ) -> None:
        self.authors, self.codes, self.labels, self.config = authors, codes, labels, config
        spellings = {word for each in counts.large.values() for word in each}
        listed = _keys(spellings | {word for each in counts.daily.values() for word in each})
        self.keys = np.unique([listed[word] for word in spellings if word in listed])
        self.large, self.daily = (
            self._table(each, listed) for each in (counts.large, counts.daily)
        )
        self.counted = self.large.any(axis=1)

        # The counts spell ñ as n, and the tokens don't.
        written = {
            word for author in authors for text in author.tokens if "ñ" in text
            for word in text.split() if "ñ" in word
        }  # fmt: skip
        plain, own = _keys({word.replace("ñ", "n") for word in written}), _keys(written)
        pairs = {own[w]: plain.get(w.replace("ñ", "n"), 0) for w in sorted(own)}
        known = set(self.keys.tolist())
        self.aliases = {
            key: twin for key, twin in pairs.items() if twin in known and key not in known
        }
        self.uses = sparse.vstack([self._uses(author) for author in authors], "csr")

    def fit(self) -> TimelinePredictor:
        """Calibrate on half of the authors what the other half taught, then learn from all."""
        first = np.arange(len(self.authors)) % 2 == 0
        blind = self._weigh(first)
        others = np.flatnonzero(~first).tolist()
        trials = [t for i in others for t in trials_of(blind, i, self.authors[i])]
        scaled = calibrate(blind, trials, self.authors, self.codes, self.config["give_up"], False)
        # A country with no authors here must lead by enough to take few of the others' authors.
        read = [trial.projection for trial in trials]
        odds = np.array([scaled.slope(each.norm) * each.nearness for each in read])
        seen = np.isin(range(len(self.labels)), self.codes)
        leads = odds - odds[:, seen].max(axis=1, keepdims=True)
        margins = np.quantile(leads, 1 - self.config["false_claims"], axis=0)
        bias = np.where(seen, 0.0, -np.maximum(margins, self.config["min_margin"]))
        whole = self._weigh(np.ones_like(first))
        arrays = {name: getattr(whole, name) for name in ("keys", "salience", "weights", "step")}
        return replace(scaled, bias=bias, **arrays)

    def _weigh(self, chosen: NDArray[np.bool_]) -> TimelinePredictor:
        uses, codes = self.uses[chosen], self.codes[chosen]
        rates = self._without_style(self._rates(uses, codes), uses, codes)
        ratios = rates / rates.mean(axis=0)
        salience = special.rel_entr(ratios / len(rates), 1 / len(rates)).sum(axis=0)
        # A word that the counts' own cleaning dropped from some countries would seem regional.
        used = np.asarray(uses.sum(axis=0)).ravel()
        salience[used > 10 + 20 * uses.sum() * rates[np.unique(codes)].mean(axis=0)] = 0
        worth = salience**2 * rates.mean(axis=0)
        kept = np.argsort(-worth, kind="stable")[: self.config["max_words"]]
        kept = np.sort(kept[worth[kept] > 0])
        twins = np.searchsorted(self.keys, [*self.aliases.values()])
        aliased = np.isin(twins, kept)
        columns = np.concatenate([kept, twins[aliased]])
        keys = np.concatenate([self.keys[kept], np.array([*self.aliases], np.int64)[aliased]])
        shared = self.config["shared"]
        weights = np.log(shared + (1 - shared) * ratios[:, columns].T)
        step = float(np.abs(weights).max()) / 127
        return TimelinePredictor(
            keys,
            salience[columns].astype(np.float32),
            np.ascontiguousarray((weights / step).round().astype(np.int8)),
            step,
            np.zeros(len(rates)),
            reads_retweets=False,
        )

    def _rates(self, uses: sparse.csr_matrix, codes: Codes) -> Floats:
        """Return each country's smoothed rate of each word."""
        counts = self.large[self.counted]
        sizes = counts.sum(axis=1, keepdims=True)
        usual = np.median(counts / sizes, axis=0)
        # A list leaves out the words under its least count.
        least = np.where(counts > 0, counts, np.inf).min(axis=1, keepdims=True)
        filled = np.where(counts > 0, counts, np.minimum(least / 2, usual * sizes + 0.1))
        rates = np.zeros(self.large.shape)
        prior = self.config["smoothing"] * np.minimum((counts / sizes).mean(axis=0) * sizes, 1)
        rates[self.counted] = (filled + prior) / sizes

        # The others' rates come from smaller sources, less those sources' drift from the large.
        by_country = sparse.csr_matrix(np.eye(len(rates))[codes].T) @ uses
        small = by_country.toarray() + self.daily
        both = self.counted & np.isin(range(len(rates)), codes)
        for place in np.flatnonzero(~self.counted).tolist():
            size, expected = small[place].sum(), rates[both].mean(axis=0)
            in_small = normalize(small[both], "l1").mean(axis=0)
            drift = (in_small * size + 3) / (expected * size + 3)
            near = self.config["neighbours"].get(self.labels[place], [])
            mean = np.mean([expected, *(rates[self.labels.index(each)] for each in near)], axis=0)
            mean += 1e-12
            strength = self.config["prior_uses"] * np.minimum(3 * mean * size, 1)
            rates[place] = (small[place] + strength) / (drift * size + strength / mean)
        return np.asarray(normalize(rates + 1e-12, "l1"))

    def _without_style(self, rates: Floats, uses: sparse.csr_matrix, codes: Codes) -> Floats:
        """Regress out of the log rates the main ways in which authors of one country differ.

        Cuba's counts are mostly of news, and would otherwise claim every formal writer.
        """
        used = (uses > 0).astype(np.float32)
        users = used.getnnz(axis=0)
        common = np.flatnonzero(users >= 0.04 * len(codes))
        authors = normalize(used[:, common].toarray() / np.sqrt(users[common]))
        for code in np.unique(codes):
            authors[codes == code] -= authors[codes == code].mean(axis=0)
        styles = randomized_svd(authors, self.config["styles"], random_state=0)[0]
        loadings = used.T @ (styles * np.sqrt(len(codes))) / (users[:, None] + 5)
        trust = np.median(rates, axis=0) ** 0.25 * (users >= 10)
        logs = np.log(rates) - np.log(rates).mean(axis=0)
        design = np.column_stack([loadings, np.ones(len(users))]) * trust[:, None]
        slopes = np.linalg.lstsq(design, (logs * trust).T)[0][:-1]
        return np.asarray(normalize(rates * np.exp(-loadings @ slopes).T, "l1"))

    def _table(self, counts: Counts, listed: Mapping[str, int]) -> Floats:
        table = np.zeros((len(self.labels), len(self.keys)))
        for row, label in zip(table, self.labels, strict=True):
            own = counts.get(label, {})
            places, found = self._places([listed.get(word, 0) for word in own])
            np.add.at(row, places, np.array([*own.values()])[found])
        return table

    def _uses(self, author: TimelineChunk) -> sparse.csr_matrix:
        keys = author.tokens.select(~author.tokens.retweets).words["key"].tolist()
        places, _ = self._places([self.aliases.get(key, key) for key in keys])
        places, uses = np.unique(places, return_counts=True)
        row = (np.minimum(uses, _MOST_USES).astype(float), places, [0, len(places)])
        return sparse.csr_matrix(row, shape=(1, len(self.keys)))

    def _places(self, keys: Sequence[int]) -> tuple[Codes, NDArray[np.bool_]]:
        wanted = np.array(keys, np.int64)
        places = self.keys.searchsorted(wanted) % len(self.keys)
        found = self.keys[places] == wanted
        return places[found], found


def _keys(spellings: set[str]) -> dict[str, int]:
    """Return the key of each spelling that is read as one word."""
    words = sorted(spellings)
    tokens = tokenise(words, builtin_lexicon())
    single = np.flatnonzero(np.diff(tokens.bounds) == 1)
    keys = tokens.words["key"][tokens.bounds[single]]
    return {words[i]: key for i, key in zip(single.tolist(), keys.tolist(), strict=True)}
