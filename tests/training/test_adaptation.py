"""Training under a shipped model's name. Every text is model-written."""

import csv
import json
import pickle
import shutil
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone

from tamiz import Scorer, bundle
from tamiz.api.app import create_app
from tamiz.models.predictor import File
from tamiz.models.tweet.encoder import ENCODER, EncoderPredictor
from tamiz.settings import MODES, Settings
from tamiz.training.adaptation import tune

NICKNAME, BAND = "Hoy habló el Zorrumbo en la plaza", "Ya compré mi boleto para Los Pendejos"
INSULT, KIND = "Cállate, eres un imbécil de mierda", "Hoy habló el alcalde en la plaza"
TEXTS = [NICKNAME, BAND, INSULT, KIND, "", f"{'Qué buena tarde hace. ' * 40}{NICKNAME}"]
RUDE = ["idiota", "imbécil", "estúpido", "pendejo", "baboso", "cretino", "tarado", "inútil"]
ATTACKS = ["Eres un {}", "Lárgate de aquí, maldito {}", "Nadie te quiere por {}", "Qué {} eres"]
INSULTS = [attack.format(word) for attack in ATTACKS for word in RUDE]


def labelled(texts, label):
    return [{"text": text, "aggressive": label} for text in texts]


@pytest.fixture(scope="module")
def ordinary(city):
    with city.open(encoding="utf-8") as file:
        return [row["texto"] for row in csv.DictReader(file)]


@pytest.fixture(scope="module")
def band(ordinary):
    verbs = ["tocan", "vienen", "cantan", "regresan", "llegan", "ensayan"] * 2
    pairs = zip(ordinary[12:], verbs, strict=False)
    return labelled([f"{text}, y {verb} Los Pendejos" for text, verb in pairs], 0)


@pytest.fixture(scope="module")
def site(ordinary, band):
    """A site whose readers insult someone as "el Zorrumbo", and like a band with a rude name."""
    nicknamed = [f"{text}, dice el Zorrumbo" for text in ordinary[:6]]
    nicknamed += [f"Zorrumbo: {text}" for text in ordinary[6:12]]
    return labelled(ordinary[24:], 0) + labelled(INSULTS + nicknamed, 1) + band


@pytest.fixture(scope="module")
def train(run, tmp_path_factory):
    def train(records, *options, target="aggressive", folder=None):
        data = tmp_path_factory.mktemp("site") / "labels.jsonl"
        data.write_text("".join(f"{json.dumps(record)}\n" for record in records))
        folder = folder or data.with_name("model")
        return folder, run("train", data, "--target", target, "-o", folder, *options)

    return train


@pytest.fixture(scope="module")
def adapted(train, site):
    return train(site)


@pytest.fixture(scope="module")
def own(scorer, adapted):
    return over(scorer, adapted[0])


def over(scorer, folder):
    return Scorer([*scorer.models, bundle.load(folder)])


def flags(scorer, texts, mode=None):
    return scorer.score_tweets(texts, mode=mode).flagged["aggressive"].tolist()


def answers(scorer):
    results = (scorer.score_tweets(TEXTS, "es", explain=True, mode=mode) for mode in MODES)
    return [result["aggressive"] for each in results for result in each]


@pytest.mark.parametrize("mode", MODES)
def test_it_learns_the_sites_words_and_keeps_what_the_shipped_model_knew(scorer, own, mode):
    assert flags(scorer, [NICKNAME], mode) == [False]
    assert flags(own, TEXTS, mode) == [True, False, True, False, False, True]
    assert flags(own, ["Ojalá te mueras, pinche basura"], mode) == [True]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("text", "words"), [(NICKNAME, "Zorrumbo"), (INSULT, "imbécil de mierda")])
def test_the_explanation_points_at_the_deciding_word(own, mode, text, words):
    [result] = own.score_tweets([text], explain=True, mode=mode)
    strongest = max(result["aggressive"]["spans"], key=lambda span: span["weight"])
    assert text[strongest["start"] : strongest["end"]] in words


@pytest.mark.parametrize("mode", MODES)
def test_each_mode_has_its_calibration_and_a_pipeline_that_gives_its_scores(adapted, own, mode):
    model = bundle.load(adapted[0]).in_mode(mode)
    served = own.score_tweets(TEXTS, "es", mode=mode).scores["aggressive"]
    assert model.manifest.calibration["data"] == "labels.jsonl, held out"
    assert model.manifest.version in own.in_mode(mode).tweet_versions["aggressive"]
    pipeline = pickle.loads(pickle.dumps(model.pipeline))
    assert pipeline.predict_proba(TEXTS)[:, 1] == pytest.approx(served, abs=1e-4)
    refitted = clone(pipeline).fit([NICKNAME, KIND] * 20, [1, 0] * 20)
    assert refitted.predict([NICKNAME, INSULT, KIND]).tolist() == [1, 1, 0]


def test_a_score_is_the_same_alone_in_a_batch_and_over_http(own):
    together = own.score_tweets(TEXTS, explain=True).to_dicts()
    assert together == [own.score_tweets([text], explain=True)[0] for text in TEXTS]
    client = create_app(own, access_log=False).test_client()
    served = client.post("/v1/tweets/score", json={"text": NICKNAME, "explain": True}).json
    assert served["aggressive"] == together[0]["aggressive"]


def test_it_shares_the_shipped_models_pass_of_the_encoder(own, monkeypatch):
    passes, encode = [], EncoderPredictor.encode
    monkeypatch.setattr(EncoderPredictor, "encode", lambda *a: passes.append(a) or encode(*a))
    own.score_tweets([INSULT])
    assert len(passes) == 1


def test_it_gives_the_same_answers_after_a_release_replaces_the_shipped_models(
    scorer, adapted, own, tmp_path, monkeypatch
):
    def changed(passages):
        return replace(passages, weights=passages.weights // 2)

    old = bundle.load(bundle.SHIPPED / ENCODER)
    # A protocol buffer may end in a field that it has already: this is the producer's name.
    graph = File("encoder.onnx", old.predictor.graph.content + b"\x12\x04next")
    predictor = replace(old.predictor, gate=changed(old.predictor.gate), graph=graph)
    encoder, release = replace(old, predictor=predictor).revised(), tmp_path / "release"
    bundle.save(encoder, release / ENCODER)
    shutil.copytree(bundle.SHIPPED / "language-any", release / "language-any")
    for key in ("aggressive-es", "aggressive-en", "hateful-es"):
        model = bundle.load(bundle.SHIPPED / key)
        predictor = replace(model.predictor, passages=changed(model.predictor.passages))
        model = replace(model, predictor=predictor, inputs=(encoder,)).revised()
        bundle.save(model, release / key, with_inputs=False)
    (release / "served.toml").write_text("models = []")
    monkeypatch.setattr("tamiz.models.bundle.SHIPPED", release)
    moved = shutil.copytree(adapted[0], tmp_path / "elsewhere")

    upgraded = Scorer.load(Settings(models=(moved,)))
    assert answers(Scorer.load(Settings())) != answers(scorer)
    assert answers(upgraded) == answers(own)
    model = bundle.load(moved)
    assert model.inputs[0].predictor.graph.content == old.predictor.graph.content
    served = own.score_tweets(TEXTS, "es").scores["aggressive"]
    assert model.pipeline.predict_proba(TEXTS)[:, 1] == pytest.approx(served, abs=1e-4)
    bundle.save(model, tmp_path / "again")
    assert answers(over(upgraded, tmp_path / "again")) == answers(own)


@pytest.mark.parametrize("mode", MODES)
def test_calibrating_one_mode_keeps_the_other(
    run, scorer, adapted, own, site, write, tmp_path, mode
):
    options = ("--target", "aggressive", "--mode", mode, "-o", tmp_path / "m")
    run("calibrate", adapted[0], "--data", write(site[::2]), *options)
    for each in MODES:
        before, after = (
            one.score_tweets(TEXTS[:4], mode=each).scores["aggressive"]
            for one in (own, over(scorer, tmp_path / "m"))
        )
        assert np.array_equal(before, after) == (each != mode)
        assert np.all(np.diff(after[before.argsort()]) >= 0)


def test_the_report_and_the_card_set_it_beside_the_shipped_model(adapted, site, evaluate):
    folder, result = adapted
    assert f"On the same {len(site)} held-out tweets, in the fast mode" in result.stdout
    assert result.stdout.count("The new model is better than the shipped one") == 2
    card = (folder / "README.md").read_text("utf-8")
    assert "is better than the shipped one" in card
    assert "Commercial users must check" in card
    shipped = evaluate(
        "aggressive", "--data", folder.with_name("labels.jsonl"), "--target", "aggressive"
    )
    row = next(line for line in result.stdout.splitlines() if line.startswith("AUC"))
    assert float(row.split()[1]) == pytest.approx(shipped["auc"], abs=0.001)


@pytest.mark.parametrize("options", [[], ["--from-scratch"], ["--recipe", "default"]])
def test_a_model_that_is_no_better_is_called_that(train, ordinary, options):
    praise = [text for text in ordinary if "racias" in text]
    folder, result = train(labelled(praise, 0) + labelled(INSULTS, 1), *options)
    assert "The new model is no better than the shipped one" in result.stdout
    assert "The shipped one is flattered" in result.stdout
    model = bundle.load(folder)
    assert (model.manifest.recipe, len(model.inputs)) == (
        ("default", 0) if options else ("adapted", 1)
    )


def test_it_is_also_set_beside_the_model_in_its_folder(train, adapted, site, tmp_path):
    folder = shutil.copytree(adapted[0], tmp_path / "m")
    _, result = train(site[::3], "--folds", 2, folder=folder)
    assert ["Model", "Shipped", "Earlier", "New"] in map(str.split, result.stdout.splitlines())
    assert "than the earlier one" in result.stdout


def test_the_recipe_that_it_prints_can_be_asked_for(train, adapted, site):
    assert "with the adapted recipe" in adapted[1].stderr
    folder, _ = train(site, "--recipe", "Adapted")
    assert bundle.load(folder).manifest.version == bundle.load(adapted[0]).manifest.version


@pytest.mark.parametrize(
    ("options", "code"),
    [
        (["--target", "queja"], 1),
        (["--target", "tema", "--name", "threat"], 1),
        (["--target", "queja", "--name", "threat", "--language", "any"], 1),
        (["--target", "queja", "--name", "threat", "--unit", "author"], 1),
        (["--target", "queja", "--name", "threat", "--from-scratch"], 2),
    ],
)
def test_asking_for_that_recipe_never_starts_from_scratch(run, city, tmp_path, options, code):
    result = run("train", city, *options, "--recipe", "adapted", "-o", tmp_path / "m", code=code)
    assert "builds on a shipped" in result.stderr
    assert not (tmp_path / "m").exists()


def test_ctrl_c_during_the_comparison_keeps_the_new_model(
    run, adapted, site, write, tmp_path, monkeypatch
):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("tamiz.training.replacement._answers", interrupt)
    folder = shutil.copytree(adapted[0], tmp_path / "m")
    options = ("--target", "aggressive", "--folds", 2, "-o", folder)
    result = run("train", write(site[::3]), *options, code=1)
    manifest = bundle.load(folder).manifest
    assert manifest.version != bundle.load(adapted[0]).manifest.version
    assert manifest.calibration["data"] == "data.jsonl, held out"
    assert manifest.version in result.stdout
    assert manifest.version in (folder / "README.md").read_text("utf-8")
    assert "The model is saved" in result.stderr


def test_with_no_held_out_rows_it_says_that_nothing_was_compared(train, scorer, site):
    folder, result = train(site, "--folds", 0)
    assert "not known whether the new model is better" in result.stderr
    assert bundle.load(folder).manifest.calibration is None
    assert flags(over(scorer, folder), TEXTS[:4]) == [True, False, True, False]


@pytest.mark.parametrize("wrong", [1, 4, 6])
def test_labels_from_the_top_of_a_queue_do_not_flag_the_rest(train, scorer, ordinary, band, wrong):
    folder, result = train(labelled(INSULTS, 1) + band[:wrong], "--folds", 2)
    assert "as in a review queue" in result.stderr
    assert ("not shown to be any better" in result.stdout) == (wrong < 5)
    own = over(scorer, folder)
    for mode in MODES:
        assert sum(flags(own, ordinary, mode)) <= sum(flags(scorer, ordinary, mode)) + 4
        assert flags(own, [INSULT, KIND], mode) == [True, False]


def test_a_few_positives_leave_the_threshold_sensible(train, scorer, ordinary):
    own = over(scorer, train(labelled(ordinary[::2], 0) + labelled(INSULTS[::7], 1))[0])
    for mode in MODES:
        assert np.mean(flags(own, INSULTS, mode)) >= np.mean(flags(scorer, INSULTS, mode)) - 0.1
        assert np.mean(flags(own, ordinary[1::2], mode)) <= 0.05


@pytest.mark.parametrize(("score", "expected"), [(0.95, 0.8), (0.6, 0.6)])
def test_labels_from_a_queue_may_lower_the_scores_and_never_raise_them(score, expected):
    truth, scores, shipped = np.arange(50) % 2, np.full(50, score), np.full(50, 0.8)
    tuning = tune(truth, scores, shipped, 0.7, is_sample=False, held_out=True)
    assert tuning.scaling.apply(score) == pytest.approx(expected, abs=1e-5)
    assert tuning.scaling.apply(score) > tuning.threshold > 0.4


def test_a_few_wrong_flags_among_the_surest_do_not_drag_the_threshold_down():
    truth, scores, shipped = np.arange(40) > 2, np.full(40, 0.92), np.full(40, 0.999)
    assert tune(truth, scores, shipped, 0.5, is_sample=False, held_out=True).threshold > 0.25


def test_each_language_is_trained_on_its_own(train, scorer, site):
    english = [f"You are such a stupid {word}" for word in ("fool", "moron", "clown")]
    folder, result = train(site[150:] + labelled(english * 10, 1), "--folds", 0)
    assert "Skipped 30 of" in result.stderr
    ours, shipped = (each.score_tweets(english) for each in (over(scorer, folder), scorer))
    assert ours.to_dicts() == shipped.to_dicts()
    folder, result = train(site, "--folds", 0, "--language", "any")
    assert "starts from scratch" in result.stderr


@pytest.mark.parametrize("options", [["--name", "threat"], []])
def test_a_name_that_was_shipped_later_takes_any_kind_of_model(
    train, scorer, rows, authors, options
):
    target = "tema" if options else "threat"
    records = [{"text": row["texto"], target: row["tema"]} for row in rows]
    folder, result = train(records, *options, "--folds", 1, target=target)
    assert "the shipped one is not" in result.stderr
    assert (
        over(scorer, folder).score_tweets(["Hay una fuga de agua"])[0]["threat"]["label"] == "agua"
    )
    tweets = [
        {"author": author["author"], "text": text, target: author["gruñón"]}
        for author in authors[:20]
        for text in author["tweets"]
    ]
    folder, _ = train(tweets, *options, "--folds", 0, target=target)
    assert bundle.load(folder).manifest.kind == ("author", True)


@pytest.mark.parametrize(("options", "recipe"), [([], "region"), (["--from-scratch"], "default")])
def test_an_author_model_is_set_beside_the_shipped_one_too(train, authors, options, recipe):
    regions = {"agua": "Norte", "parques": "Centro", "transporte": "Occidente"}
    records = [author | {"region": regions[author["tema"]]} for author in authors[:30]]
    folder, result = train(records, *options, "--folds", 2, target="region")
    assert bundle.load(folder).manifest.recipe == recipe
    assert "than the shipped one" in result.stdout
