"""A new kind of tweet model, with a second stage that several models share, needs no other code."""

import csv
import json
from dataclasses import dataclass, field, replace

import numpy as np
import pytest
from click.testing import CliRunner

from tamiz import Scorer, bundle
from tamiz.api.app import create_app
from tamiz.bundle import Manifest, Model
from tamiz.cli import main
from tamiz.errors import InputError, ModelError, SettingsError
from tamiz.models import registry
from tamiz.models.predictor import File, Predictor
from tamiz.models.tweet.base import TweetPredictor
from tamiz.models.tweet.passages import PassagePredictor
from tamiz.settings import Settings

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
    results = Scorer([*scorer.models, *models]).score_tweets(TEXTS * 700)
    unmarked = scorer.score_tweets(TEXTS, mode="fast").scores["aggressive"][0]
    assert models[0].inputs[0].predictor.calls == [2048, 52]
    assert (
        results.scores["rude"][1:3].tolist() == results.scores["coarse"][1:3].tolist() == [0.75] * 2
    )
    assert results.scores["rude"][0] == unmarked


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


def run(*args, **env):
    result = CliRunner().invoke(main, list(map(str, args)), env=env)
    assert result.exit_code == 0, result.output
    return result.stdout


def fast_answer(scorer):
    """What "rude" gives the third text in the fast mode: the score and version of "aggressive"."""
    fast = scorer.in_mode("fast")
    return fast.score_tweets(TEXTS[2:])[0]["aggressive"]["score"], fast.tweet_versions["aggressive"]


@pytest.mark.parametrize("default", ["accurate", "fast"])
def test_a_call_s_mode_wins_over_the_scorer_s(folder, scorer, default):
    both = Scorer.load(Settings(models=(folder,), mode=default))
    expected = {"accurate": 0.75, "fast": fast_answer(scorer)[0]}
    for mode in (None, "accurate", "fast"):
        assert both.score_tweets(TEXTS, mode=mode).scores["rude"][2] == expected[mode or default]
    with pytest.raises(InputError, match="accurate, fast"):
        both.profile_author(TEXTS, mode="quick")
    with pytest.raises(SettingsError, match="TAMIZ_MODE"):
        Settings.from_env({"TAMIZ_MODE": "quick"})


def test_an_author_s_tweets_are_scored_in_the_mode_asked_for(folder, scorer):
    models = [bundle.load(folder / "rude-es").with_manifest(name="aggressive")]
    both = Scorer([*scorer.models, *models])
    profiles = [both.profile_author(TEXTS[2:] * 12, mode=mode) for mode in ("accurate", "fast")]
    assert [profile["aggressiveness"]["count"] for profile in profiles] == [12, 0]
    assert profiles[0]["hate_spreader"] == profiles[1]["hate_spreader"]


def test_a_request_names_its_mode_and_the_answer_its_models(folder, scorer):
    client = create_app(Scorer.load(Settings(models=(folder,))), access_log=False).test_client()
    score, version = fast_answer(scorer)
    bodies = {
        "tweets/score": {"text": TEXTS[2]},
        "tweets/batch": {"tweets": TEXTS[2:]},
        "authors/profile": {"tweets": TEXTS},
        "authors/batch": {"authors": [{"tweets": TEXTS}]},
    }
    for route, body in bodies.items():
        usual, fast, *wrong = (
            client.post(f"/v1/{route}", json=body | {"mode": mode})
            for mode in (None, "fast", "quick", ["fast"])
        )
        assert usual.json["models"]["rude"] != fast.json["models"]["rude"] == version
        assert [(each.status_code, [*each.json["errors"]]) for each in wrong] == [
            (422, ["mode"])
        ] * 2
        if route.startswith("tweets"):
            results = [each.json.get("results", [each.json])[0] for each in (usual, fast)]
            assert [result["rude"]["score"] for result in results] == [0.75, score]
    listed = [client.get(f"/v1/models{query}").json["models"] for query in ("", "?mode=fast")]
    usual, fast = (next(m for m in models if m["name"] == "rude") for models in listed)
    assert (usual["threshold"], fast["version"]) == (0.7, version)


def test_a_job_takes_its_mode_from_the_option_or_the_variable(folder, scorer, tmp_path):
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": TEXTS[2]}))
    job = ("score", tmp_path / "in.jsonl", "--models", folder)
    for output in (run(*job, "--mode", "fast"), run(*job, TAMIZ_MODE="fast")):
        row = json.loads(output)
        assert (row["rude"]["score"], row["models"]["rude"]) == fast_answer(scorer)
    assert json.loads(run(*job, "--mode", "accurate", TAMIZ_MODE="fast"))["rude"]["score"] == 0.75


def test_each_mode_is_evaluated_and_calibrated_on_its_own(folder, tmp_path):
    rows = [(f"Eres un idiota, número {n}", n % 4 > 0) for n in range(20)]
    rows += [(f"Qué bonito día, número {n}!", n % 10 == 0) for n in range(20)]
    with (tmp_path / "data.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "rude"), *rows])
    data = ("--data", tmp_path / "data.csv", "--target", "rude")
    figures = [
        json.loads(run("evaluate", folder / "rude-es", *data, "--json", "--mode", mode))
        for mode in ("accurate", "fast")
    ]
    assert figures[0]["false_alarms"] >= round(18 / 23, 4)
    assert figures[1]["confusion"][0] == [18, 5, 0]

    run("calibrate", folder / "rude-es", *data, "--mode", "fast", "-o", tmp_path / "once")
    run("calibrate", tmp_path / "once", *data, "--mode", "fast", "-o", tmp_path / "twice")
    before = bundle.load(folder / "rude-es")
    for after in map(bundle.load, (tmp_path / "once", tmp_path / "twice")):
        assert (after.manifest.version, after.predictor.score) == (before.manifest.version, 0.75)
        fast = after.in_mode("fast")
        assert fast.manifest.calibration["base_rate"] == 17 / 40
        assert fast.manifest.version != before.in_mode("fast").manifest.version
        scores = fast.pipeline.predict_proba([text for text, _ in rows])[:, 1]
        assert scores.mean() == pytest.approx(17 / 40, abs=0.02)
