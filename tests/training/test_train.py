import json
import random
import shutil

import pytest

from tamiz import Scorer, bundle
from tamiz.settings import Settings

COMPLAINT = "Otra vez no sirve el semáforo y nadie responde"
THANKS = "Muchas gracias, qué bonita quedó la biblioteca"


def manifest_of(folder):
    return bundle.load(folder).manifest


def serving(*folders):
    return Scorer.load(Settings(models=folders))


def test_a_trained_flag_is_served_with_its_explanation(trained):
    complaint, thanks = serving(trained()).score_tweets([COMPLAINT, THANKS], explain=True)
    assert (complaint["queja"]["flagged"], thanks["queja"]["flagged"]) == (True, False)
    assert complaint["queja"]["spans"]


def test_the_manifest_and_the_card_say_how_the_model_was_made(trained):
    manifest = manifest_of(trained())
    f1 = manifest.figures["f1"]
    assert f1["interval"][0] < f1["value"] < f1["interval"][1]
    assert f1["value"] > 0.75 > f1["baseline"]
    assert f1["n"] == manifest.data[0]["rows"] == 204
    assert manifest.calibration["base_rate"] == round(96 / 204, 4)
    assert manifest.data[0]["name"] == "ciudad.csv"
    card = (trained() / "README.md").read_text("utf-8")
    assert manifest.version in card
    assert f"| F1 | {f1['value']:.3f}" in card


def test_several_labels_give_the_likeliest(trained):
    [result] = serving(trained("tema")).score_tweets(["No llega el agua por la fuga de la tubería"])
    assert result["tema"]["label"] == "agua"
    assert sum(result["tema"]["scores"].values()) == pytest.approx(1, abs=0.001)


def test_the_positive_label_is_flagged_however_it_sorts(run, rows, write, tmp_path):
    named = [row | {"queja": {"Sí": "abuso", "No": "normal"}[row["queja"]]} for row in rows]
    run("train", write(named), "--target", "queja", "--folds", 0, "-o", tmp_path / "m")
    assert manifest_of(tmp_path / "m").labels == ["normal", "abuso"]
    flagged = serving(tmp_path / "m").score_tweets([COMPLAINT, THANKS]).flagged["queja"]
    assert flagged.tolist() == [True, False]


def test_a_papers_recipe_keeps_the_papers_decision_rule(trained):
    manifest = manifest_of(trained(recipe="bow"))
    assert (manifest.threshold, manifest.calibration) == (0.5, None)
    assert manifest.figures["f1"]["n"] < 50
    assert serving(trained(recipe="bow")).score_tweets([COMPLAINT]).flagged["queja"].all()


def test_the_seed_alone_decides_the_model(run, city, trained, tmp_path):
    for seed in (0, 1):
        run("train", city, "--target", "queja", "--seed", seed, "-o", tmp_path / str(seed))
    assert manifest_of(tmp_path / "0") == manifest_of(trained())
    assert manifest_of(tmp_path / "1").version != manifest_of(trained()).version


def test_a_messy_file_trains_the_same_model(run, rows, trained, tmp_path):
    spellings = {"Sí": ["1", "1.0", "TRUE", " sí", "yes"], "No": ["0", "0,0", "false", "NO", "no "]}
    lines = [f"{row['texto']};{spellings[row['queja']][i % 5]}" for i, row in enumerate(rows)]
    text = "\r\n".join(["Quejas de marzo", "", "Texto;QUEJA", *lines, "Sin revisar;", ";"])
    (tmp_path / "messy.csv").write_text(text, "utf-8-sig")
    result = run("train", tmp_path / "messy.csv", "--target", "queja", "-o", tmp_path / "m")
    assert "Skipped 1 of 205 tweets" in result.stderr
    assert manifest_of(tmp_path / "m").version == manifest_of(trained()).version


def test_progress_goes_to_stderr_unless_quiet(run, city, tmp_path):
    arguments = ("train", city, "--target", "queja", "--folds", 2, "-o", tmp_path / "m")
    assert "Split 2 of 2" in run(*arguments).stderr
    assert run(*arguments, "--quiet").stderr == ""


def test_repeated_texts_do_not_flatter_the_figures(run, rows, write, tmp_path):
    chance = random.Random(0)
    noise = [{"text": row["texto"], "y": chance.randrange(2)} for row in rows]
    copies = [row | {"text": f"@u{i} {row['text'].upper()}"} for i in range(4) for row in noise]
    result = run("train", write(copies), "--target", "y", "-o", tmp_path / "m")
    assert manifest_of(tmp_path / "m").figures["accuracy"]["value"] < 0.62
    assert "no better than chance" in result.stderr


def test_a_group_does_not_flatter_the_figures(run, rows, write, tmp_path):
    chance = random.Random(0)
    marks = ["".join(chance.choices("bcdfglmprst", k=4)) + "ero" for _ in range(40)]
    signed = [
        {"text": f"{row['texto']} {marks[i % 40]}", "hilo": i % 40, "y": i % 2}
        for i, row in enumerate(rows)
    ]

    def accuracy(*options):
        run("train", write(signed), "--target", "y", "-o", tmp_path / "m", *options)
        return manifest_of(tmp_path / "m").figures["accuracy"]["value"]

    assert accuracy("--group", "hilo") < 0.7 < 0.8 < accuracy()


def test_a_few_texts_over_and_over_still_train(run, write, tmp_path):
    records = [{"text": COMPLAINT, "y": 1}, {"text": THANKS, "y": 0}] * 20
    result = run("train", write(records), "--target", "y", "-o", tmp_path / "m")
    assert "no held-out figures" in result.stderr
    flagged = serving(tmp_path / "m").score_tweets([COMPLAINT, THANKS]).flagged["y"]
    assert flagged.tolist() == [True, False]


@pytest.mark.parametrize("recipe", ["default", "bow"])
def test_authors_become_a_trait(run, authors, write, tmp_path, recipe):
    data = write(authors[2:])
    for target in ("tema", "gruñón"):
        run("train", data, "--target", target, "--recipe", recipe, "-o", tmp_path / "m" / target)
    scorer = serving(tmp_path / "m")
    profiles = [scorer.profile_author(author["tweets"]) for author in authors[:2]]
    assert [profile["tema"]["label"] for profile in profiles] == ["agua", "parques"]
    assert [profile["grunon"]["flagged"] for profile in profiles] == [False, True]


def test_a_location_model_keeps_what_it_knows_of_regions_that_the_data_lack(
    run, authors, write, tmp_path
):
    regions = {"agua": "Norte", "parques": "Centro", "transporte": "Occidente"}
    data = write([author | {"location": regions[author["tema"]]} for author in authors[:30]])
    run("train", data, "--target", "location", "--folds", 1, "-o", tmp_path / "m")
    tweets = ["Vivo en Villahermosa, Tabasco", "Soy tabasqueña"]
    profile = serving(tmp_path / "m").profile_author(tweets)
    assert profile["location"]["region"]["label"] == "southeast"


def test_pan_folders_train_a_hate_spreader_that_carries_its_inputs(run, authors, tmp_path):
    folder = tmp_path / "es"
    insults = ["Los inmigrantes son una plaga", "Los gays me dan asco", "Malditos maricones"]
    folder.mkdir()
    for i, author in enumerate(authors[:12]):
        documents = "".join(
            f"<document>{t}</document>" for t in author["tweets"] + insults * (i % 2)
        )
        xml = f'<author lang="es"><documents>{documents}</documents></author>'
        (folder / f"a{i}.xml").write_text(xml, "utf-8")
    (folder / "truth.txt").write_text("".join(f"a{i}:::{i % 2}\n" for i in range(12)))
    run("train", folder, "--target", "hate_spreader", "--folds", 0, "-o", tmp_path / "m")
    model = bundle.load(tmp_path / "m")
    assert (model.manifest.recipe, model.manifest.data[0]["rows"]) == ("hate-spreader", 12)
    assert "aggressive-es" in model.manifest.inputs
    calm, rude = model.pipeline.predict_proba([authors[20]["tweets"], insults * 5])[:, 1]
    assert calm < 0.5 < rude


def test_a_text_file_takes_its_labels_from_another(run, rows, trained, tmp_path):
    texts, labels = tmp_path / "tuits.txt", tmp_path / "respuestas.txt"
    texts.write_text("".join(f"{row['texto']}\n" for row in rows), "utf-8")
    labels.write_text("".join(f"{row['queja']}\n" for row in rows), "utf-8")
    run("train", texts, "--labels", labels, "--target", "queja", "-o", tmp_path / "m")
    assert manifest_of(tmp_path / "m").version == manifest_of(trained()).version


def test_unreadable_rows_are_skipped_and_counted(run, rows, tmp_path):
    lines = [json.dumps(row) for row in rows]
    lines[3] = lines[3][:-9]
    result = run(
        *("train", "-", "--target", "queja", "--folds", 0, "-o", tmp_path / "m"),
        input="\n".join(lines),
    )
    assert "Skipped 1 of 204 rows as unreadable" in result.stderr
    assert "line 4" in result.stderr


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--target", "quejas"], "The fields are: 'autor', 'texto', 'queja', 'tema'"),
        (["--target", "queja", "--group", "hilo"], "no field 'hilo'"),
        (["--target", "queja", "--recipe", "bows"], "Did you mean bow?"),
        (["--target", "queja", "--name", "Mi modelo"], "can't name a model"),
        (["--target", "queja", "--positive", "quizá"], "--positive is 'quizá'"),
        (["--target", "texto"], "Too few rows"),
        (["--target", "queja", "--recipe", "region", "--unit", "tweet"], "learns from authors"),
        (["--target", "tema", "--recipe", "region", "--author-field", "texto"], "only the labels"),
    ],
)
def test_a_wrong_option_is_named_and_nothing_is_written(run, city, tmp_path, options, reason):
    assert reason in run("train", city, *options, "-o", tmp_path / "m", code=1).stderr
    assert not (tmp_path / "m").exists()


def test_texts_with_no_words_are_refused(run, write, tmp_path):
    data = write([{"text": f"https://t.co/{i}", "y": i % 2} for i in range(40)])
    assert (
        "nothing to learn"
        in run("train", data, "--target", "y", "-o", tmp_path / "m", code=1).stderr
    )


def test_the_destination_is_checked_before_the_data_are_read(run, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for output, reason in [
        (tmp_path, "not a model's folder"),
        (tmp_path / "notes.txt", "not a model's folder"),
        (tmp_path / "notes.txt" / "m", "Can't write"),
    ]:
        result = run("train", tmp_path / "absent.csv", "--target", "y", "-o", output, code=1)
        assert reason in result.stderr
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_shipped_model_is_never_overwritten(run, city, trained, tmp_path, monkeypatch):
    monkeypatch.setattr("tamiz.models.bundle.SHIPPED", tmp_path)
    folder = shutil.copytree(trained(), tmp_path / "queja-es")
    assert "shipped" in run("train", city, "--target", "queja", "-o", folder, code=1).stderr


def test_only_an_earlier_version_of_the_same_model_is_replaced(run, city, trained, tmp_path):
    folder = shutil.copytree(trained(), tmp_path / "m")
    assert "would erase" in run("train", city, "--target", "tema", "-o", folder, code=1).stderr
    run("train", city, "--target", "queja", "--folds", 0, "-o", folder)
    assert manifest_of(folder).version != manifest_of(trained()).version


def test_labels_stay_text_in_the_card(run, rows, write, tmp_path):
    odd = [row | {"tema": row["tema"].replace("agua", "<b>|[x](y)")} for row in rows]
    run("train", write(odd), "--target", "tema", "--folds", 0, "-o", tmp_path / "m")
    assert r"\<b\>\|\[x\](y)" in (tmp_path / "m" / "README.md").read_text("utf-8")


def test_training_into_a_model_s_folder_keeps_the_data_in_it(run, city, trained, tmp_path):
    folder = shutil.copytree(trained(), tmp_path / "m")
    (folder / "inputs").mkdir()
    data = shutil.copy(city, folder / "inputs")
    run("train", data, "--target", "queja", "--folds", 0, "-o", folder)
    assert (folder / "inputs" / city.name).read_bytes() == city.read_bytes()
    assert bundle.load(folder).manifest.figures == {}
