import pickle
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tamiz import bundle
from tamiz.limits import MAX_TEXT_CHARS
from tamiz.models.tweet import encoder, windows
from tamiz.text import builtin_lexicon, tokenise
from tamiz.text.wording import punctuated
from tamiz.yield_points import on_yield_point

THREAT = "Mañana te meto un balazo en la cabeza"
POLITE = "Gracias por venir, la comida quedó muy rica y el jardín se veía precioso. "
TEXTS = [THREAT, "Qué bonito día", "Eres un idiota", f"{POLITE * 9} {THREAT}. {POLITE * 9}", ""]


def tokens_of(*texts):
    return tokenise(texts, builtin_lexicon())


@pytest.fixture(scope="module")
def model():
    return bundle.load(bundle.SHIPPED / "threat-es")


def test_the_encoder_reads_normalised_words_and_marks():
    tokens = tokens_of('@ana ¿Eres 1D10T4? Dijo "hola, tú". Adiós. https://t.co/a')
    assert " ".join(punctuated(tokens, 0, len(tokens.words))) == (
        'eres idiota ? dijo " hola , tu " . adios'
    )


@settings(max_examples=50)
@given(st.lists(st.integers(1, 120), max_size=8))
def test_windows_are_short_and_leave_no_word_out(sentences):
    tokens = tokens_of("uno dos", ". ".join("hola " * length for length in sentences))
    rows = windows.cut_windows(tokens, np.array([1]))
    assert (rows[0, 1], rows[-1, 2]) == (2, len(tokens.words))
    assert (rows[:, 2] - rows[:, 1]).max() <= windows.WHOLE_TEXT
    assert all(a[1] < b[1] <= a[2] for a, b in pairwise(rows))


def test_a_score_does_not_depend_on_the_batch(scorer):
    together = scorer.score_tweets(TEXTS, explain=True).to_dicts()
    assert together == [scorer.score_tweets([text], explain=True)[0] for text in TEXTS]


def test_the_pipeline_gives_the_served_scores_and_survives_a_pickle(scorer, model):
    served = scorer.score_tweets(TEXTS).scores["threat"]
    assert model.pipeline.predict_proba(TEXTS)[:, 1] == pytest.approx(served, abs=1e-4)
    copy = pickle.loads(pickle.dumps(model.pipeline))
    assert copy.predict_proba(TEXTS)[:, 1] == pytest.approx(served, abs=1e-4)


def test_the_gate_passes_suspect_texts_alone(model):
    read = ~np.isnan(model.pipeline[:-1].transform(TEXTS)[:, 0])
    assert read.tolist() == [True, False, True, True, False]


@pytest.mark.parametrize(
    "text",
    [
        THREAT,
        "M4ñ4n4 te meto un b4l4z0 en la cabeza",
        f"{POLITE * 100} {THREAT}. {POLITE * 100}",
        f"{'xqzwkjhgfdsxqzwkjhgfds ' * 40}. {THREAT}",
    ],
    ids=["plain", "disguised", "padded", "gibberish"],
)
def test_a_threat_is_found_and_pointed_at(scorer, text):
    [result] = scorer.score_tweets([text], "es", explain=True)
    strongest = max(result["threat"]["spans"], key=lambda span: span["weight"])
    assert result["threat"]["flagged"]
    assert result["aggressive"]["flagged"]
    assert text[strongest["start"] : strongest["end"]].replace("b4l4z0", "balazo") in THREAT


def test_polite_sentences_do_not_dilute_a_threat(scorer, model):
    texts = [THREAT, f"{THREAT}. {POLITE * 2}", POLITE * 2 + THREAT]
    alone, *padded = model.pipeline[:-1].transform(texts)
    assert np.array_equal(padded, [alone, alone])
    assert scorer.score_tweets([f"{THREAT}. {POLITE}", POLITE + THREAT]).flagged["threat"].all()


def test_a_short_text_is_read_whole(model):
    tokens = tokens_of(f"Esto me escribió mi ex. {THREAT}. Ya lo denuncié.")
    suspect = model.inputs[0].predictor.suspect_windows(tokens, np.ones(1, bool))
    assert suspect.tolist() == [[0, 0, len(tokens.words)]]


def test_the_work_for_one_text_is_bounded(model):
    predictor = model.inputs[0].predictor
    longest = ("Te voy a matar, imbécil. " * 2000)[:MAX_TEXT_CHARS]
    most_pieces = '"xqzwkjhgfdsxqzwkjhgfds"? ' * (windows.WHOLE_TEXT - 1) + "idiota"
    tokens = tokens_of(longest, most_pieces)
    assert len(predictor.encode(tokens, np.ones(2, bool)).windows[0]) == encoder.MAX_WINDOWS
    assert np.isfinite(predictor.read(punctuated(tokens, *tokens.bounds[1:]), 0).log_odds).all()


def test_copies_of_a_text_are_read_once_and_keep_their_own_spans(scorer):
    texts, readings = [THREAT, f"RT @ana: {THREAT.upper()}", f"{POLITE * 2} {THREAT}"], []
    token = on_yield_point.set(lambda: readings.append(1))
    together = scorer.score_tweets(texts, "es", explain=True).to_dicts()
    on_yield_point.reset(token)
    assert len(readings) == 2  # one for the chunk, and one for its only window
    assert together == [scorer.score_tweets([text], "es", explain=True)[0] for text in texts]
