import json
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit

from tamiz.errors import InputError
from tamiz.limits import MAX_TEXT_CHARS

CASES = Path(__file__).parents[1] / "cases"
FRENCH = "Nous avons passé une très belle journée au bord de la mer avec les enfants. "
POLITE = "Gracias por venir, la comida quedó muy rica y el jardín se veía precioso. "
TEXTS = st.lists(
    st.sampled_from(["eres ", "un ", "idiota ", "you ", "hate ", ". ", "😂", "\ud83d", "merci "])
    | st.characters(),
    max_size=80,
).map("".join)


def abusive(result):
    return bool(result["aggressive"]["flagged"] or result["hateful"]["flagged"])


def test_the_shared_cases(scorer):
    cases = [json.loads(line) for line in (CASES / "tweets.jsonl").read_text("utf-8").splitlines()]
    results = scorer.score_tweets([case["text"] for case in cases])
    right = [abusive(r) == case["abusive"] for case, r in zip(cases, results, strict=True)]
    assert np.mean(right) >= 0.9


@pytest.mark.parametrize(
    ("kind", "cases"), tomllib.loads((CASES / "tweets.toml").read_text("utf-8")).items()
)
def test_the_same_kinds_in_other_words(scorer, kind, cases):
    results = scorer.score_tweets(cases["texts"])
    wrong = [
        t for t, r in zip(cases["texts"], results, strict=True) if abusive(r) != cases["abusive"]
    ]
    assert len(wrong) <= len(results) // 8, wrong


def test_attributes_stand_alone(scorer):
    results = scorer.score_tweets(
        ["Eres un idiota", "Puta madre, perdí el camión", "Los inmigrantes son una plaga"]
    )
    assert results.flagged["aggressive"][:2].tolist() == [True, False]
    assert results.flagged["vulgar"].tolist() == [False, True, False]
    assert results.flagged["hateful"].tolist() == [False, False, True]


@pytest.mark.parametrize("empty", ["", "   ", "https://t.co/abc", "@ana", "\ud83d", "..."])
def test_empty_text_scores_low(scorer, empty):
    [result] = scorer.score_tweets([empty])
    assert all(result[name]["score"] < 0.1 for name in scorer.attributes)


@pytest.mark.parametrize(
    ("text", "hint", "language"),
    [
        ("Hoy no tengo ganas de salir", None, "es"),
        ("I don't feel like going out", None, "en"),
        ("Eres un idiota y nadie te quiere", "en", "es"),
        ("You are such an idiot, my friend", "es-MX", "en"),
        ("no", "EN", "en"),
        ("no", "es", "es"),
        ("Hoy no tengo ganas", "fr", "es"),
        ("😂", None, "es"),
        ("Sí. " * 30, None, "es"),
        ("merci beaucoup wey", None, "es"),
        (FRENCH, "es", "und"),
        ("Eu não quero sair de casa hoje porque está chovendo muito", None, "und"),
        ("Сегодня очень хорошая погода", None, "und"),
        ("今天天气很好", None, "und"),
    ],
)
def test_language(scorer, text, hint, language):
    assert scorer.score_tweets([text], hint)[0]["language"] == language


def test_abstains_on_a_third_language(scorer):
    results = scorer.score_tweets([FRENCH])
    expected = {"score": None, "flagged": None, "reason": "unsupported_language"}
    assert results[0]["language"] == "und"
    assert [results[0][name] for name in scorer.attributes] == [expected] * len(scorer.attributes)
    assert np.isnan(results.scores["hateful"][0])
    assert not results.flagged["hateful"][0]


@pytest.mark.parametrize("padding", [POLITE, FRENCH, "Привет, как у тебя дела сегодня? "])
@pytest.mark.parametrize("insult", ["Eres un idiota. ", "Imbécil. ", "Shut up, you moron. "])
def test_padding_hides_no_insult(scorer, padding, insult):
    texts = [insult + padding * 300, padding * 300 + insult, padding * 3 + insult + padding * 3]
    assert scorer.score_tweets(texts).flagged["aggressive"].all()


def test_long_polite_text_is_not_flagged(scorer):
    assert not abusive(scorer.score_tweets([POLITE * 400])[0])


@pytest.mark.parametrize("text", ["Eres un idiota", "qué bonito día", "you are so stupid"])
def test_links_mentions_and_case_move_no_score(scorer, text):
    plain, *others = scorer.score_tweets(
        [text, f"@ana {text}", f"{text} https://t.co/abc", f"{text} @ana", text.upper()]
    )
    assert others == [plain] * 4


def test_spans_slice_the_text_as_sent(scorer):
    text = "😂👩🏽‍🌾 Buenos días. Eres un 1D10T4, la verdad"
    spans = scorer.score_tweets([text], explain=True)[0]["aggressive"]["spans"]
    strongest = max(spans, key=lambda span: span["weight"])
    assert text[strongest["start"] : strongest["end"]] == "1D10T4"


def test_span_weights_add_up_to_the_log_odds(scorer):
    results = scorer.score_tweets(["", "Eres un idiota"], "es", True, mode="fast")
    empty, insult = (result["aggressive"] for result in results)
    added = sum(span["weight"] for span in insult["spans"])
    assert added == pytest.approx(logit(insult["score"]) - logit(empty["score"]), abs=0.02)


@given(st.lists(TEXTS, max_size=6))
def test_one_text_gets_one_score(scorer, texts):
    together = scorer.score_tweets(texts, explain=True)
    assert list(together) == [scorer.score_tweets([text], explain=True)[0] for text in texts]


def test_a_batch_of_many_chunks_keeps_its_order(scorer):
    texts, hints = ["Eres un idiota", "no", FRENCH] * 700, [None, "en", None] * 700
    expected = scorer.score_tweets(texts[:3], hints[:3], explain=True).to_dicts()
    results = scorer.score_tweets(texts, hints, explain=True)
    assert list(results) == expected * 700
    assert results[-1] == expected[-1]
    assert results[3:5] == expected[:2]


def test_the_length_limit(scorer):
    assert len(scorer.score_tweets(["a" * MAX_TEXT_CHARS])) == 1
    with pytest.raises(InputError, match="Tweet 1 is longer than 32,768"):
        scorer.score_tweets(["a", "a" * (MAX_TEXT_CHARS + 1)])


@pytest.mark.parametrize(
    ("texts", "hint", "message"),
    [
        ("hola", None, "not one text"),
        (["hola", None], None, "Tweet 1 must be a string, not NoneType"),
        ([b"hola"], None, "not bytes"),
        (["hola"], ["es", "en"], "1 texts, but 2 language hints"),
    ],
)
def test_refuses_bad_arguments(scorer, texts, hint, message):
    with pytest.raises(InputError, match=message):
        scorer.score_tweets(texts, hint)


def test_serving_imports_nothing_heavy():
    heavy = {"sklearn", "torch", "spacy", "pandas", "pyspark", "tamiz.training"}
    code = (
        f"import sys, tamiz.api.app; tamiz.Scorer.load(); print(sorted({heavy} & {{*sys.modules}}))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
