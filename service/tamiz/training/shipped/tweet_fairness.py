"""Measures false alarms on real text by identity term, and our labels against people's."""

import re
from itertools import compress

import numpy as np
from sklearn.metrics import cohen_kappa_score

from tamiz.models import bundle
from tamiz.text import builtin_lexicon, tokenise
from tamiz.training.shipped.tweet_data import TweetData
from tamiz.training.shipped.tweet_figures import Flags
from tamiz.training.shipped.written import read_labels, text_hash


def mentions(
    data: TweetData, rows: Flags, groups: dict[str, str]
) -> tuple[list[str], dict[str, Flags]]:
    """Return the held-out texts among ``rows`` that name a group, and which of them name each."""
    texts = list(compress(data.texts, rows & data.held_out))
    normalised = list(tokenise(texts, builtin_lexicon()))
    masks = {
        group: np.array([bool(re.search(rf"\b({terms})\b", text)) for text in normalised], bool)
        for group, terms in groups.items()
    }
    named = np.any([*masks.values()], axis=0)
    return list(compress(texts, named)), {group: mask[named] for group, mask in masks.items()}


def agreement(data: TweetData) -> list[tuple[object, ...]]:
    """Compare our labels with each corpus's on the random sample, with half labels left out.

    Return each label's count of texts, both sides' share of positives, agreement and kappa.
    """
    drawn = read_labels(bundle.SHIPPED / "labels", "random-*.txt")
    sample = np.array([text_hash(text) in drawn for text in data.texts])
    rows: list[tuple[object, ...]] = []
    for head in (head for head in data.heads if "." in head):
        both = np.array([data.label(head.partition(".")[2]), data.label(head)])[:, sample]
        ours, theirs = both[:, (abs(both - 0.5) > 0).all(axis=0)] > 0.5
        if len(ours) >= 50 and theirs.any():
            shares = (f"{each.mean():.0%}" for each in (ours, theirs, ours == theirs))
            rows.append((head, len(ours), *shares, f"{cohen_kappa_score(ours, theirs):.2f}"))
    return rows
