"""A new kind of tweet model, with a second stage that several models share, needs no other code."""

import json
from dataclasses import dataclass, field, replace

import numpy as np
import pytest

from tamiz import Scorer, bundle
from tamiz.bundle import Manifest, Model
from tamiz.errors import ModelError
from tamiz.models import registry
from tamiz.models.predictor import File, Predictor
from tamiz.models.tweet.base import TweetPredictor
from tamiz.models.tweet.passages import PassagePredictor

TEXTS = ["Eres un idiota", "You are an idiot!", "Qué bonito día!"]


@dataclass(frozen=True, eq=False)
class MarkFinder(Predictor):
    mark: File
    calls: list = field(default_factory=list)

    def find(self, texts):
        self.calls.append(len(texts))
        return np.array([self.mark.content.decode() in text for text in texts])


@dataclass(frozen=True, eq=False)
class Marked(TweetPredictor):
    """Gives the passages' score, or ``score`` to a text with the mark."""

    passages: PassagePredictor
    score: float

    def first_stage(self):
        return self.passages

    def rescaled(self, slope, intercepts):
        return replace(self, score=self.score / 2)

    @classmethod
    def group_scorer(cls, members):
        passages = [replace(member, predictor=member.predictor.passages) for member in members]
        first_stage = PassagePredictor.group_scorer(passages)
        [finder] = {member.inputs["marks-any"] for member in members}

        def score(chunk, scores):
            first_stage(chunk, scores)
            marked = finder.find(chunk.texts)
            for member in members:
                rows = marked & (scores.languages == member.language)
                scores.matrix[rows, member.columns.start] = member.predictor.score

        return score


@pytest.fixture
def folder(tmp_path, monkeypatch, scorer):
    """Holds "rude" and "coarse" in both languages, each with its own copy of the second stage."""
    for kind in (MarkFinder, Marked):
        monkeypatch.setitem(registry.CLASSES, kind.__name__, __name__)
    manifest = Manifest("marks", "any", "encoder", "marks", ["rude", "coarse"])
    finder = Model(manifest, MarkFinder(File("mark.txt", b"!"))).sealed()
    for model in scorer.models:
        if name := {"aggressive": "rude", "vulgar": "coarse"}.get(model.manifest.name):
            fast = model.in_mode("fast").with_manifest(name=name)
            both = replace(fast, predictor=Marked(fast.predictor, 0.75), inputs=(finder,))
            both = both.with_manifest(version="", threshold=0.7).sealed().with_fast_form(fast)
            bundle.save(both, tmp_path / "models" / both.manifest.key)
    return tmp_path / "models"


def test_the_shared_stage_runs_once_for_all_attributes_and_languages(folder, scorer):
    models = bundle.load_all(folder)
    results = Scorer([*scorer.models, *models]).score_tweets(TEXTS * 200)
    assert models[0].inputs[0].predictor.calls == [512, 88]
    assert (
        results.scores["rude"][1:3].tolist() == results.scores["coarse"][1:3].tolist() == [0.75] * 2
    )
    assert results.scores["rude"][0] > 0.8


def test_a_further_file_is_saved_and_checked(folder):
    inner = folder / "rude-es" / "inputs" / "marks-any"
    assert (inner / "mark.txt").read_bytes() == b"!"
    assert "mark.txt" in json.loads((inner / "manifest.json").read_bytes())["files"]
    (inner / "mark.txt").write_bytes(b"?")
    with pytest.raises(ModelError, match=r"mark\.txt is corrupt"):
        bundle.load(folder / "rude-es")


def test_the_fast_form_is_the_first_stage_under_its_own_manifest(folder):
    original = bundle.load(bundle.SHIPPED / "aggressive-es").in_mode("fast")
    model = bundle.load(folder / "rude-es")
    fast = model.in_mode("fast")
    assert model.in_mode("accurate") is model
    assert model.manifest.version != fast.manifest.version == original.manifest.version
    assert (fast.manifest.threshold, fast.inputs) == (original.manifest.threshold, ())
    assert np.array_equal(
        fast.pipeline.predict_proba(TEXTS), original.pipeline.predict_proba(TEXTS)
    )


def test_a_model_may_learn_from_either_form(folder):
    rude = bundle.load(folder / "rude-es")
    for mode in ("fast", "accurate"):
        reader = replace(rude.in_mode("fast"), inputs=(rude.in_mode(mode),))
        reader = reader.with_manifest(name="reader").sealed()
        bundle.save(reader, folder / "reader-es", with_inputs=False)
        bundle.save(reader, folder.parent / "alone")
        for place in (folder / "reader-es", folder.parent / "alone"):
            [source] = bundle.load(place).inputs
            assert type(source.predictor) is {"fast": PassagePredictor, "accurate": Marked}[mode]
