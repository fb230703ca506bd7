from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamiz.models.tweet.passages import MAX_PASSAGE, WeightTable, worst_passage
from tamiz.text import tokenise
from tamiz.text.words import SENTENCE_START, WORD

BOUNDARY_PENALTY = 3.0


@pytest.fixture(scope="module")
def search():
    import numba

    return numba.njit(
        lambda words, weights: worst_passage(words, weights, 0, len(words), 0, BOUNDARY_PENALTY)
    )


@given(st.lists(st.tuples(st.integers(-4, 6), st.integers(0, 9)), min_size=1, max_size=120))
def test_finds_the_heaviest_passage(search, drawn):
    weights = np.array([[weight] for weight, _ in drawn], np.int32)
    opens = [True, *(draw == 0 for _, draw in drawn[1:]), True]
    words = np.zeros(len(drawn), WORD)
    words["flags"] = np.array(opens[:-1]) * SENTENCE_START

    def value(start, end):
        penalties = (not opens[start]) + (not opens[end]) + sum(opens[start + 1 : end])
        return weights[start:end].sum() - BOUNDARY_PENALTY * penalties

    best = max(
        value(start, end)
        for start in range(len(words))
        for end in range(start + 1, min(len(words), start + MAX_PASSAGE) + 1)
    )
    total, start, end = search(words, weights)
    assert total == best == value(start, end)
    assert end - start <= MAX_PASSAGE


@pytest.mark.parametrize("count", [1, 3, 4, 7, 9])
def test_any_number_of_columns_is_read_as_each_is_alone(scorer, count):
    model = next(model for model in scorer.models if model.manifest.key == "aggressive-es")
    tokens = tokenise(["Eres un idiota", "", "Qué bonito día. " * 300 + "Cállate"], model.lexicon)
    passages = model.predictor.first_stage()
    predictors = [replace(passages, weights=passages.weights // n) for n in range(1, count + 1)]
    scores = np.empty((3, count))
    WeightTable(predictors).weigh(tokens, np.ones(3, bool), scores, np.arange(count))
    assert np.array_equal(scores, np.hstack([each.predict(tokens) for each in predictors]))
    assert len(set(scores[0])) == count
