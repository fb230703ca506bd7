import json
from html.parser import HTMLParser

import numpy as np
import pytest
from sklearn.metrics import f1_score

GERMAN = "Heute ist ein schöner Tag, und wir wollen nicht zu Hause bleiben"


@pytest.fixture
def noisy(rows):
    """Tweets made from two of the tutorial's, so that every model errs on some."""
    return [
        row | {"texto": f"{row['texto']}. {rows[i - 1]['texto']}"} for i, row in enumerate(rows)
    ]


@pytest.fixture
def served(run):
    def served(model, data, name="queja", **options):
        result = run("score", data, "--models", model, "--workers", 1, **options)
        return [json.loads(line)[name] for line in result.stdout.splitlines()]

    return served


@pytest.mark.parametrize("env", [{}, {"TAMIZ_THRESHOLDS": "queja=0.9"}])
def test_the_f1_comes_first_and_is_that_of_the_served_flags(
    evaluate, served, trained, noisy, write, env
):
    data = write(noisy, "data.csv")
    figures = evaluate(trained(), "--data", data, "--target", "queja", env=env)
    flags = [answer["flagged"] for answer in served(trained(), data, env=env)]
    assert next(iter(figures)) == "f1"
    assert figures["f1"] == round(f1_score([row["queja"] == "Sí" for row in noisy], flags), 4)
    assert figures["intervals"]["f1"][0] < figures["f1"] < figures["intervals"]["f1"][1]


def test_an_abstention_is_wrong_and_reported_and_a_blank_is_skipped(
    run, evaluate, trained, rows, write
):
    extra = [{"texto": GERMAN, "queja": label} for label in ("Sí", "No", "")]
    plain = evaluate(trained(), "--data", write(rows), "--target", "queja")
    arguments = (trained(), "--data", write(rows + extra), "--target", "queja")
    figures = evaluate(*arguments)
    assert (figures["n"], figures["abstained"], figures["unlabelled"]) == (206, 2, 1)
    assert figures["reasons"] == {"unsupported_language": 2}
    assert figures["accuracy"] == pytest.approx(plain["accuracy"] * 204 / 206, abs=1e-4)
    assert figures["precision"] == plain["precision"]
    assert "abstained: unsupported_language 2" in run("evaluate", *arguments).stdout


def test_several_models_get_the_perfect_ensemble_and_its_counts(
    run, evaluate, served, trained, noisy, write
):
    data, models = write(noisy), [trained(), trained(recipe="bow")]
    figures = evaluate(*models, "--data", data, "--target", "queja")
    truth = np.array([row["queja"] == "Sí" for row in noisy])
    right = np.array([[answer["flagged"] for answer in served(m, data)] == truth for m in models])
    some, every = right.any(axis=0), right.all(axis=0)
    [ensemble] = figures["ensembles"]
    counts = [ensemble[f"right_by_{whom}"] for whom in ("some", "all", "none")]
    assert counts == [some.sum(), every.sum(), (~some).sum()]
    assert ensemble["f1"] == round(f1_score(truth, np.where(some, truth, ~truth)), 4)
    first, second = figures["models"]
    assert second["against_first"]["f1"] == pytest.approx(second["f1"] - first["f1"], abs=2e-4)
    text = run("evaluate", *models, "--data", data, "--target", "queja").stdout
    assert f"Right by some: {some.sum()}. By all: {every.sum()}." in text


def test_several_labels_get_macro_f1_and_one_the_model_lacks_is_wrong(
    evaluate, served, trained, noisy, write
):
    records = [row | {"tema": row["tema"].upper()} for row in noisy] + [noisy[0] | {"tema": "luz"}]
    figures = evaluate(trained("tema"), "--data", write(records), "--target", "tema")
    labels = [answer["label"] for answer in served(trained("tema"), write(records), "tema")]
    truth = [row["tema"].lower() for row in records]
    assert next(iter(figures)) == "macro_f1"
    assert figures["macro_f1"] == round(f1_score(truth, labels, average="macro"), 4)
    assert figures["per_class"]["luz"]["f1"] == 0


@pytest.mark.parametrize("models", [["location", "occupation"], ["occupation-es", "region"]])
def test_location_and_occupation_get_their_mean(run, evaluate, write, tmp_path, models):
    timelines = [
        (["Vivo en Monterrey, Nuevo León", "Soy enfermera en el hospital"], "Noreste", "salud"),
        (["Vivo en Guadalajara, Jalisco", "Soy estudiante de prepa"], "west", "student"),
        (["Buenos días a todos"], "west", "arts"),
    ]
    records = [
        {"author": i, "tweets": tweets, "location": region, "occupation": job}
        for i, (tweets, region, job) in enumerate(timelines)
    ]
    arguments = (
        *models,
        "--data",
        write(records),
        "--target",
        "location",
        "--target",
        "occupation",
    )
    figures = evaluate(*arguments, "--report", tmp_path / "report.html")
    region, occupation = figures["models"]
    assert (region["name"], region["abstained"]) == ("region", 1)
    assert region["macro_f1"] == pytest.approx((1 + 2 / 3) / 2, abs=1e-4)
    assert occupation["macro_f1"] == pytest.approx(2 / 3, abs=1e-4)
    assert figures["means"][0]["macro_f1"] == pytest.approx(0.75, abs=1e-4)
    assert "Mean over the targets" in run("evaluate", *arguments).stdout
    assert "Mean over the targets" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("name", ["aggressive", "aggressive-es", "Aggressive"])
def test_a_shipped_model_is_found_by_name(evaluate, write, name):
    records = [
        {"text": "Eres un pinche idiota", "clase": "agresivo"},
        {"text": "Buenos días a todos", "clase": "no agresivo"},
    ]
    assert evaluate(name, "--data", write(records), "--target", "clase")["f1"] == 1


def test_a_folder_of_models_gives_the_targets(evaluate, city, trained, tmp_path):
    for target in ("queja", "tema"):
        (tmp_path / target).symlink_to(trained(target))
    assert evaluate(tmp_path, "--data", city, "--target", "tema")["name"] == "tema"


def test_negative_examples_alone_give_the_false_alarms(evaluate, trained, noisy, write, tmp_path):
    data = write([row for row in noisy if row["queja"] == "No"])
    figures = evaluate(trained(), "--data", data, "--target", "queja", "--report", tmp_path / "r")
    assert figures["false_alarms"] == pytest.approx(1 - figures["accuracy"], abs=1e-4)
    assert "auc" not in figures


def test_data_that_the_model_learned_from_get_a_warning(run, city, trained, noisy, write):
    for data, is_seen in [(city, True), (write(noisy), False)]:
        result = run("evaluate", trained(), "--data", data, "--target", "queja")
        assert ("these same texts" in result.stderr) == is_seen


def test_what_does_not_fit_is_refused(run, evaluate, city, trained):
    for models, target, reason in [
        (["agressive"], "queja", "nor a shipped model: aggressive, aggressive-en"),
        ([trained()], "tema", "with --positive"),
        ([trained("tema")], "queja", "but 'tema' gives 'agua'"),
        ([trained(), trained("tema")], "queja", "different kinds of answer"),
        (["location"], "tema", "Can't tell which model"),
    ]:
        assert reason in run("evaluate", *models, "--data", city, "--target", target, code=1).stderr
    figures = evaluate(trained(), "--data", city, "--target", "tema", "--positive", "agua")
    assert figures["per_class"]["1"]["n"] == 68


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


def test_the_report_stands_alone_and_tweets_stay_text(run, trained, rows, write, tmp_path):
    markup = "<img src=x onerror=alert(1)><script>alert(2)</script>"
    records = [*rows, {"texto": f"Otra vez no sirve y nadie responde {markup}", "queja": 0}]
    models, report = [trained(), trained(recipe="bow")], tmp_path / "new" / "report.html"
    run("evaluate", *models, "--data", write(records), "--target", "queja", "--report", report)
    page = Page(report)
    assert markup in page.text
    assert page.tags.count("svg") == 4
    assert not {"script", "img", "link"} & set(page.tags)
    assert not {"src", "href", "onerror"} & page.attributes
    assert "data.jsonl, line 205" in page.text


def test_labels_stay_text_in_the_plots(run, trained, rows, write, tmp_path):
    data = write([*rows, {"texto": "Hola \ud83d", "tema": "</svg><i>"}])
    run("evaluate", trained("tema"), "--data", data, "--target", "tema", "--report", tmp_path / "r")
    page = Page(tmp_path / "r")
    assert "i" not in page.tags
    assert "</svg><i>" in page.text


def test_the_report_never_replaces_the_data(run, trained, rows, write):
    data = write(rows)
    content = data.read_bytes()
    for report, reason in [(data, "would overwrite"), (data / "report.html", "Can't write")]:
        arguments = ("--data", data, "--target", "queja", "--report", report)
        assert reason in run("evaluate", trained(), *arguments, code=1).stderr
    assert data.read_bytes() == content


def test_a_report_replaces_a_report_and_no_file_of_a_data_folder(run, rows, write, tmp_path):
    data = write(rows)
    before = data.read_bytes()
    arguments = ("aggressive", "--data", tmp_path, "--target", "queja", "--report")
    assert "overwrite" in run("evaluate", *arguments, data, code=1).stderr
    assert data.read_bytes() == before
    for _ in range(2):
        run("evaluate", *arguments, tmp_path / ".report")
