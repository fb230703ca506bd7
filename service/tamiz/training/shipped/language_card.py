"""Measures the language model, and writes its card."""

import random
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from tamiz.models.bundle import SHIPPED
from tamiz.models.model import Model
from tamiz.models.tweet.language import CODES, NO_HINT, LanguagePredictor
from tamiz.text import Tokens, tokenise
from tamiz.training.shipped import markdown
from tamiz.training.shipped.corpora import read_rows

WRITTEN = SHIPPED / "languages"

_CARD = """\
Tells Spanish from English from any other language, so that a text goes to the right models.
It is naive Bayes over words, and its probabilities are not calibrated.

A text is `und` when one third language clearly beats Spanish and English, and no segment of it is
clearly Spanish or English beside that language. A word that is hostile in Spanish or English never
counts for a third language, and a hostile sentence that is likelier ours than not is always scored.

## Figures

{table}

The baseline is the share that is `und` when the same word counts pool all third languages, as the
language models of release 0.1.0 do.

- The Portuguese comments are real, and were set aside from the corpus by a hash of their text. The
  model learned from the rest of that corpus, so expect less on Portuguese from elsewhere.
- Abusive texts are those that people labelled aggressive, hateful or a threat in the test files of
  `language.toml`. "Short" takes one to four words in a row from each. "Misspelt" drops a letter in
  ten and adds a space after one in ten. "Padded" sets each between two Portuguese comments.
- The model-written texts are those of `languages/tests.toml`. We have no real ones in those
  languages, and they have the author of the model's own sentences, which flatters it.
- The settings were chosen on training files. The Spanish and English files hold a few texts in
  other languages.

## Limits

- A short foreign text whose words are also ours ("sale con", "gorda idiota") is scored as Spanish
  or English. So is one that quotes a few words of either, and its foreign insults then go unseen.
- A word or two of rare slang within foreign text may make no segment, and the text is then `und`.
- It knows these languages in Latin script: {others}. Other scripts are `und`. Galician and Basque
  come from a few model-written sentences. A language that it doesn't know, such as Nahuatl, is
  often scored as Spanish.
"""
_NAMES = {"es": "Spanish", "en": "English"}


def measure(
    model: Model, tests: dict[str, Any], corpora: Path, portuguese: list[str]
) -> dict[str, dict[str, float]]:
    """Return each test's size, each language's share of it, and the baseline's share of "und"."""
    predictor = model.predictor_as(LanguagePredictor)
    pooled = LanguagePredictor(predictor.keys, predictor.spanish, predictor.other)
    figures = {}
    for name, texts in _gather(tests, corpora, portuguese).items():
        tokens = tokenise(texts, model.lexicon)
        baseline = _shares(pooled, tokens)["und"]
        figures[name] = {"n": len(texts), **_shares(predictor, tokens), "baseline": baseline}
    return figures


def _shares(predictor: LanguagePredictor, tokens: Tokens) -> dict[str, float]:
    found, _ = predictor.identify(tokens, np.full(len(tokens), NO_HINT, np.int8))
    return {code: round(float(np.mean(found == i)), 4) for i, code in enumerate(CODES)}


def _gather(tests: dict[str, Any], corpora: Path, portuguese: list[str]) -> dict[str, list[str]]:
    """Return the texts of each test by its name."""
    written = tomllib.loads((WRITTEN / "tests.toml").read_text("utf-8"))
    sets = {"Portuguese comments": portuguese}
    sets |= {f"Model-written insults, {c}": texts for c, texts in written["foreign"].items()}
    sets |= {name: [r["text"] for r in read_rows(corpora, name)] for name in tests["everyday"]}
    chance = random.Random(0)
    for code, names in tests["abusive"].items():
        rows = (row for name in names for row in read_rows(corpora, name))
        texts = [row["text"] for row in rows if _is_abusive(row)]
        title = f"Abusive {_NAMES[code]}"
        sets[title] = texts
        sets[f"{title}, short"] = [_excerpt(text, chance) for text in texts]
        sets[f"{title}, misspelt"] = [_misspelt(text, chance) for text in texts]
        sets[f"{title}, padded"] = [f" {t} ".join(chance.sample(portuguese, 2)) for t in texts]
        sets[f"{title}, model-written slang"] = written["ours"][code]
    return sets


def write(figures: dict[str, dict[str, float]], codes: Iterable[str]) -> str:
    rows = (
        [name, f"{figure['n']:,}", *(f"{figure[key]:.2%}" for key in (*CODES, "baseline"))]
        for name, figure in figures.items()
    )
    return _CARD.format(
        table=markdown.table(["Test", "Texts", *CODES, "Baseline und"], rows),
        others=", ".join(code for code in codes if code not in CODES),
    )


def _is_abusive(row: dict[str, Any]) -> bool:
    return any((row.get(label) or 0) >= 0.5 for label in ("aggressive", "hateful", "threat"))


def _excerpt(text: str, chance: random.Random) -> str:
    words, count = text.split(), chance.randint(1, 4)
    start = chance.randint(0, max(0, len(words) - count))
    return " ".join(words[start : start + count])


def _misspelt(text: str, chance: random.Random) -> str:
    return "".join(chance.choices(["", f"{letter} ", letter], [1, 1, 8])[0] for letter in text)
