"""The Python in today's docs runs, and so does a program that follows those of 0.1.0."""

import re
from importlib import import_module
from pathlib import Path

import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

DOCS = Path(__file__).parents[1] / "docs"
RELEASED = {
    "tamiz": "Scorer TamizError",
    "tamiz.bundle": "SHIPPED load",
    "tamiz.estimators": "HashedNgrams Normaliser",
    "tamiz.settings": "Settings",
    "tamiz.spark": "profile_authors score_tweets",
    "tamiz.training.recipes": "build",
}


@pytest.mark.parametrize(("module", "names"), RELEASED.items())
def test_a_released_import_path_works(module, names):
    if module == "tamiz.spark":
        pytest.importorskip("pyspark")
    assert all(getattr(import_module(module), name) for name in names.split())


def test_the_released_steps_combine_as_they_did():
    from tamiz import bundle
    from tamiz.estimators import HashedNgrams, Normaliser

    texts = ["Eres un idiota", "Qué bonito día"]
    for features in (HashedNgrams(), CountVectorizer()):
        assert make_pipeline(Normaliser(), features).fit_transform(texts).getnnz(axis=1).all()
    pipeline = bundle.load(bundle.SHIPPED / "aggressive-es").pipeline
    assert pipeline.predict(texts).tolist() == [1, 0]
    assert clone(pipeline).fit(texts * 20, [0, 1] * 20).predict(texts).tolist() == [0, 1]


@pytest.mark.parametrize("page", ["python.md", "recipes.md"])
def test_a_page_s_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    assert examples
    exec("\n".join(examples), {})
