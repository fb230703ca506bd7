import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamiz.predictors.passages import MAX_PASSAGE, worst_passage
from tamiz.text.words import SENTENCE_START, WORD

TOLL = 3.0


@pytest.fixture(scope="module")
def search():
    import numba

    return numba.njit(lambda words, weights: worst_passage(words, weights, 0, len(words), 0, TOLL))


@given(st.lists(st.tuples(st.integers(-4, 6), st.integers(0, 9)), min_size=1, max_size=120))
def test_finds_the_heaviest_passage(search, drawn):
    weights = np.array([[weight] for weight, _ in drawn], np.int32)
    opens = [True, *(chance == 0 for _, chance in drawn[1:]), True]
    words = np.zeros(len(drawn), WORD)
    words["flags"] = np.array(opens[:-1]) * SENTENCE_START

    def value(start, end):
        tolls = (not opens[start]) + (not opens[end]) + sum(opens[start + 1 : end])
        return weights[start:end].sum() - TOLL * tolls

    best = max(
        value(start, end)
        for start in range(len(words))
        for end in range(start + 1, min(len(words), start + MAX_PASSAGE) + 1)
    )
    total, start, end = search(words, weights)
    assert total == best == value(start, end)
    assert end - start <= MAX_PASSAGE
