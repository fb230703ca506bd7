import random
import re

import numpy as np
import pytest
from scipy.special import logit
from sklearn.base import clone

from tamiz import Scorer, bundle
from tamiz.settings import Settings


@pytest.fixture
def traffic(rows):
    """Make tweets from two of the tutorial's. The first decides the label, which is mostly 0."""

    def traffic(count, seed):
        chance = random.Random(seed)
        firsts = chance.choices(rows, [1 if row["queja"] == "Sí" else 6 for row in rows], k=count)
        return [
            row | {"texto": f"{row['texto']}. {chance.choice(rows)['texto']}"} for row in firsts
        ]

    return traffic


def scores_of(folder, records):
    return bundle.load(folder).pipeline.predict_proba([row["texto"] for row in records])


@pytest.mark.parametrize("recipe", ["default", "bow"])
def test_the_rate_holds_on_new_data_and_scores_match_its_base_rate(
    run, evaluate, trained, traffic, write, tmp_path, recipe
):
    original, tuned, new = trained(recipe=recipe), tmp_path / "tuned", traffic(4000, 1)
    data = ("--data", write(traffic(3000, 0)), "--target", "queja")
    run("calibrate", original, *data, "--false-alarms", "2%", "-o", tuned)
    before, after = evaluate(original, tuned, "--data", write(new), "--target", "queja")["models"]
    assert before["false_alarms"] > 0.1
    assert 0.01 < after["false_alarms"] < 0.025
    assert after["calibration_error"] < 0.04 < before["calibration_error"]
    assert after["auc"] > before["auc"] - 0.001
    assert after["version"] != before["version"]
    base_rate = bundle.load(tuned).manifest.calibration["base_rate"]
    assert scores_of(tuned, new)[:, 1].mean() == pytest.approx(base_rate, abs=0.02)


def test_a_default_model_stays_plain_arrays_and_its_spans_follow_its_scores(
    run, trained, traffic, write, tmp_path
):
    data, tuned = write(traffic(500, 0)), tmp_path / "m"
    run("calibrate", trained(), "--data", data, "--target", "queja", "-o", tuned)
    assert bundle.load(tuned).manifest.libraries == {}
    texts = ["Gracias, pero sigue sin funcionar", "Qué bonito día", "Nadie vino al parque"]
    before, after = (
        Scorer.load(Settings(models=(folder,))).score_tweets(texts, explain=True)
        for folder in (trained(), tuned)
    )
    margins = [logit(scores_of(f, [{"texto": t} for t in texts])[:, 1]) for f in (trained(), tuned)]
    slope = np.polyfit(*margins, 1)[0]
    assert slope < 0.9
    assert before[0]["queja"]["spans"]
    for old, new in zip(before[0]["queja"]["spans"], after[0]["queja"]["spans"], strict=True):
        assert new == old | {"weight": pytest.approx(slope * old["weight"], abs=2e-4)}


def test_a_calibrated_pickle_can_be_calibrated_again_and_cloned(
    run, trained, traffic, write, tmp_path
):
    records, folder = traffic(500, 0), tmp_path / "m"
    data = ("--data", write(records), "--target", "queja", "-o", folder)
    run("calibrate", trained(recipe="bow"), *data)
    once = scores_of(folder, records)
    assert "these same texts" in run("calibrate", folder, *data).stderr
    assert scores_of(folder, records) == pytest.approx(once, abs=0.01)
    texts, labels = ([row[field] for row in records] for field in ("texto", "queja"))
    assert set(clone(bundle.load(folder).pipeline).fit(texts, labels).predict(texts)) == {
        "Sí",
        "No",
    }


@pytest.mark.parametrize("recipe", ["default", "bow"])
def test_several_labels_take_the_traffics_shares(run, trained, traffic, write, tmp_path, recipe):
    records = [row for i, row in enumerate(traffic(1500, 0)) if row["tema"] == "agua" or i % 4 == 0]
    data = ("--data", write(records), "--target", "tema")
    run("calibrate", trained("tema", recipe), *data, "-o", tmp_path / "m")
    share = np.mean([row["tema"] == "agua" for row in records])
    assert scores_of(trained("tema", recipe), records)[:, 0].mean() < share - 0.1
    assert scores_of(tmp_path / "m", records)[:, 0].mean() == pytest.approx(share, abs=0.04)


@pytest.mark.parametrize("recipe", ["default", "bow"])
@pytest.mark.parametrize("target", ["gruñón", "tema"])
def test_an_author_model_is_calibrated(run, authors, write, tmp_path, target, recipe):
    model, tuned = tmp_path / "m", tmp_path / "tuned"
    run("train", write(authors), "--target", target, "--recipe", recipe, "--folds", 0, "-o", model)
    # A third of these bear the first author's label, whatever they write.
    noisy = [each | {target: authors[0][target]} for each in authors[:20]] + authors[20:]
    run("calibrate", model, "--data", write(noisy), "--target", target, "-o", tuned)
    before, after = (bundle.load(folder) for folder in (model, tuned))
    scores = after.pipeline.predict_proba([author["tweets"] for author in authors])
    share = np.mean([author[target] == authors[0][target] for author in noisy])
    assert scores[:, 0].mean() == pytest.approx(share, abs=0.03)
    assert type(after.predictor) is type(before.predictor)


def test_a_shipped_model_is_calibrated_in_the_datas_language(run, rows, write, tmp_path):
    insults = [{"texto": f"{row['texto']}, pinches idiotas", "y": 1} for row in rows[:30]]
    english = {"texto": "What a lovely morning it is in the park", "y": 0}
    data = write([*insults, english, *({"texto": row["texto"], "y": 0} for row in rows)])
    result = run("calibrate", "aggressive", "--data", data, "--target", "y", "-o", tmp_path / "m")
    assert "not in this model's language" in result.stderr
    manifest, shipped = (
        bundle.load(f).manifest for f in (tmp_path / "m", bundle.SHIPPED / "aggressive-es")
    )
    assert (manifest.name, manifest.language) == ("aggressive", "es")
    assert manifest.data[:-1] == shipped.data
    versions = Scorer.load(Settings(models=(tmp_path / "m",))).tweet_versions
    assert manifest.version in versions["aggressive"]


def test_the_shipped_author_models_are_calibrated_and_served(run, authors, write, tmp_path):
    insults = ["Los inmigrantes son una plaga", "Los gays me dan asco", "Malditos maricones"]
    homes = ["Vivo en Monterrey, Nuevo León", "Vivo en Guadalajara, Jalisco"]
    records = [
        {"author": i, "tweets": [*each["tweets"], homes[i % 2], *insults * (i % 2)], "y": i % 2}
        | {"location": ["noreste", "occidente"][i % 2]}
        for i, each in enumerate(authors[:20])
    ]
    data = ("--data", write(records))
    run("calibrate", "hate_spreader", *data, "--target", "y", "-o", tmp_path / "m" / "a")
    run("calibrate", "location", *data, "--target", "location", "-o", tmp_path / "m" / "b")
    scorer = Scorer.load(Settings(models=(tmp_path / "m",)))
    calm, rude = (scorer.profile_author(record["tweets"]) for record in records[:2])
    assert calm["hate_spreader"]["score"] < 0.5 < rude["hate_spreader"]["score"]
    assert rude["location"]["region"]["label"] == "west"
    assert bundle.load(tmp_path / "m" / "b").manifest.calibration["base_rate"]["west"] == 0.5


def test_negative_examples_alone_move_only_the_threshold(run, trained, traffic, write, tmp_path):
    records = [row for row in traffic(500, 0) if row["queja"] == "No"]
    data = ("--data", write(records), "--target", "queja", "-o", tmp_path / "m")
    assert "Too few rows" in run("calibrate", trained(), *data, code=1).stderr
    run("calibrate", trained(), *data, "--false-alarms", 0.3)
    scores = scores_of(tmp_path / "m", records)[:, 1]
    assert (scores == scores_of(trained(), records)[:, 1]).all()
    assert 0.25 < np.mean(scores >= bundle.load(tmp_path / "m").manifest.threshold) <= 0.3


@pytest.mark.parametrize(
    ("target", "options", "reason"),
    [
        ("queja", ["--false-alarms", "0.001"], "it takes 1,000"),
        ("queja", ["--positive", "No"], "the other way round"),
        ("tema", ["--false-alarms", "0.1"], "is for a flag"),
    ],
)
def test_what_can_not_be_done_is_refused(run, city, trained, tmp_path, target, options, reason):
    arguments = (trained(target), "--data", city, "--target", target, "-o", tmp_path / "m")
    assert reason in run("calibrate", *arguments, *options, code=1).stderr
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize("rate", ["0", "1", "5", "-0.1", "nan", "100%", "few"])
def test_a_rate_lies_between_0_and_1(run, city, tmp_path, rate):
    arguments = ("aggressive", "--data", city, "--target", "queja", "-o", tmp_path / "m")
    assert "between 0 and 1" in run("calibrate", *arguments, "--false-alarms", rate, code=2).stderr


@pytest.mark.parametrize("options", [[], ["--false-alarms", "0.1"]])
@pytest.mark.parametrize("text", ["Nadie contesta", "@u{} nadie contesta https://t.co/x"])
def test_copies_of_one_text_are_refused(run, trained, write, tmp_path, text, options):
    data = write([{"texto": text.format(i), "queja": i % 2} for i in range(40)])
    arguments = (trained(), "--data", data, "--target", "queja", "-o", tmp_path / "m")
    assert re.search("different|the same", run("calibrate", *arguments, *options, code=1).stderr)
    assert not (tmp_path / "m").exists()
