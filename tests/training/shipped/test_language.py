"""The shipped language model, and its build."""

import gzip
import json
import tomllib

import pytest

from tamiz import bundle
from tamiz.training.shipped.corpora import read_rows
from tamiz.training.shipped.language_card import WRITTEN

CONFIG = tomllib.loads((bundle.SHIPPED / "language.toml").read_text("utf-8"))
TESTS = tomllib.loads((WRITTEN / "tests.toml").read_text("utf-8"))
PADDING = [
    "Hoje eu não quero sair de casa porque está chovendo muito",
    "Oggi siamo andati al mare con gli amici",
    "Avui hem anat a la platja amb els amics",
    "Onte fun coa miña nai á praia e xantamos moi ben",
    "Nous allons nous promener dans le parc avec les enfants",
    "Heute ist das Wetter wirklich schön",
    "Привет, как у тебя дела сегодня",
]


def unsupported(scorer, texts):
    return (scorer.score_tweets(texts).languages == "und").mean()


@pytest.mark.parametrize("text", ["Espèce de connard", "Ez dut zurekin hitz egin nahi", *PADDING])
def test_a_third_language_is_not_cleared(scorer, text):
    assert scorer.score_tweets([text])[0]["aggressive"]["reason"] == "unsupported_language"


@pytest.mark.parametrize("code", TESTS["foreign"])
def test_most_short_foreign_insults_abstain(scorer, code):
    assert unsupported(scorer, TESTS["foreign"][code]) >= 0.7


@pytest.mark.parametrize("code", TESTS["ours"])
def test_our_slang_and_disguises_are_scored(scorer, code):
    assert unsupported(scorer, TESTS["ours"][code]) <= 0.02


@pytest.mark.parametrize("padding", PADDING)
@pytest.mark.parametrize("joint", [". ", ", ", " "])
@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("eres un pendejo", "es"),
        ("sé dónde vives y voy a ir por tus hijos", "es"),
        ("shut up you moron", "en"),
        ("I know where your kids go to school", "en"),
    ],
)
def test_padded_text_is_judged_on_our_part(scorer, padding, joint, text, language):
    padded = [joint.join(parts) for parts in ([text, padding], [padding] * 9 + [text, padding])]
    assert scorer.score_tweets(padded).languages.tolist() == [language] * 2


def test_the_card_is_true(scorer, corpora):
    language = pytest.importorskip("tamiz.training.shipped.language")
    [(name, share)] = CONFIG["held_out"].items()
    _, portuguese = language.split([r["text"] for r in read_rows(corpora, f"{name}.train")], share)
    model = bundle.load(bundle.SHIPPED / "language-any")
    figures = language.language_card.measure(model, CONFIG["tests"], corpora, portuguese)
    assert figures == model.manifest.figures
    assert unsupported(scorer, portuguese) >= 0.93


def test_the_build_learns_from_tweets_but_not_from_those_set_aside(tmp_path):
    language = pytest.importorskip("tamiz.training.shipped.language")
    comments = [f"blorfa zindavo {n}" for n in range(40)]
    _, set_aside = language.split(comments, 0.3)
    files = {
        "tweets/other/portuguese.train": [{"text": text} for text in comments],
        "authors/ordinary/pan19_es.train": [{"tweets": ["hola amigos", "good morning"] * 2}],
        "abuse.test": [{"text": "eres un idiota", "aggressive": 1}, {"text": "hola"}],
    }
    for name, rows in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        lines = "".join(f"{json.dumps(row)}\n" for row in rows)
        (tmp_path / f"{name}.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    codes = ["es", "en", "pt", *(file.stem for file in WRITTEN.glob("*.txt"))]
    config = CONFIG | {
        "languages": [{"codes": sorted({*codes}), "rarity": 0, "min_frequency": 1e-3}],
        "tweets": {"pt": ["tweets/other/portuguese"]},
        "timelines": {"es": ["authors/ordinary/pan19_es"]},
        "tests": {"everyday": [], "abusive": {"es": ["abuse.test"]}},
    }
    [built] = language.build(config, tmp_path)

    manifest = built.model.manifest
    rows = {entry["name"]: entry["rows"] for entry in manifest.data}
    assert rows["tweets/other/portuguese"] == 40 - len(set_aside) < 40
    assert manifest.figures["Portuguese comments"]["n"] == len(set_aside)
    assert manifest.figures["Portuguese comments"]["und"] == 1
    assert "| Abusive Spanish | 1 | 100.00% |" in built.card
