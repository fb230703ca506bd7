import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from tamiz import bundle
from tamiz.errors import ModelError
from tamiz.estimators import HashedNgrams, Normaliser, PassageClassifier
from tamiz.scoring import Scorer

TEXTS, LABELS = ["me gusta el pan", "vamos al cine"] * 10, [1, 0] * 10
MANIFEST = bundle.Manifest("bread", "es", "tweet", "default", ["0", "1"], 0.5)


def saved(folder, *steps):
    pipeline = make_pipeline(Normaliser(), *steps).fit(TEXTS, LABELS)
    bundle.save(bundle.Model.from_pipeline(pipeline, MANIFEST), folder)
    return pipeline


def edit(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text("utf-8")) | changes))


@pytest.mark.parametrize(
    "steps", [[PassageClassifier()], [HashedNgrams(bits=10), LogisticRegression()]]
)
def test_a_model_comes_back_with_the_same_scores(tmp_path, scorer, steps):
    expected = saved(tmp_path, *steps).predict_proba(TEXTS)
    model = bundle.load(tmp_path)
    assert np.array_equal(model.pipeline.predict_proba(TEXTS), expected)
    served = Scorer([*scorer.models, model]).score_tweets(TEXTS).scores["bread"]
    assert np.array_equal(served, expected[:, 1].round(4))


def test_our_own_recipe_is_tied_to_no_library(tmp_path):
    saved(tmp_path, PassageClassifier())
    assert bundle.load(tmp_path).manifest.libraries == {}


def test_a_pickle_loads_only_under_the_version_that_wrote_it(tmp_path):
    saved(tmp_path, HashedNgrams(bits=10), LogisticRegression())
    assert bundle.load(tmp_path).manifest.libraries == {"scikit-learn": sklearn.__version__}
    edit(tmp_path, libraries={"scikit-learn": "0.24.1"})
    with pytest.raises(ModelError, match=f"scikit-learn 0.24.1.*{sklearn.__version__}"):
        bundle.load(tmp_path)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "model.joblib").write_bytes(b"x"), "model.joblib is corrupt"),
        (lambda folder: (folder / "lexicon.joblib").unlink(), "lexicon.joblib"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "JSONDecodeError"),
        (lambda folder: (folder / "manifest.json").unlink(), "manifest.json"),
        (lambda folder: edit(folder, format=3), "format 3"),
        (lambda folder: edit(folder, loader="onnx"), "loader 'onnx'"),
        (lambda folder: edit(folder, featuriser=7), "featuriser 7"),
        (lambda folder: edit(folder, threshold=3), "threshold"),
        (lambda folder: edit(folder, labels=list("abc"), threshold=None), "labels don't match"),
    ],
)
def test_damage_is_named(tmp_path, damage, message):
    saved(tmp_path / "bread", PassageClassifier())
    damage(tmp_path / "bread")
    with pytest.raises(ModelError, match=f"bread.*{message}"):
        bundle.load_all(tmp_path)


def test_a_saved_model_carries_its_inputs(tmp_path):
    shipped = bundle.load(bundle.SHIPPED / "hate_spreader-es")
    bundle.save(shipped, tmp_path)
    assert bundle.load(tmp_path).manifest.inputs == shipped.manifest.inputs
    shutil.rmtree(tmp_path / "inputs" / shipped.inputs[0].manifest.key)
    with pytest.raises(ModelError, match="learned from the scores of"):
        bundle.load(tmp_path)


def test_saving_spares_a_folder_of_other_things(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ModelError, match="not a model's folder"):
        saved(tmp_path, PassageClassifier())


@pytest.mark.parametrize(
    ("name", "message"), [("absent", "does not exist"), ("", "holds no model")]
)
def test_a_folder_without_models(tmp_path, name, message):
    with pytest.raises(ModelError, match=message):
        bundle.load_all(tmp_path / name)


def listing(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


@pytest.fixture
def old_and_new():
    """A model with inputs, and one without."""
    fixtures = Path(__file__).parents[1] / "fixtures" / "format2"
    return bundle.load(fixtures / "hate_spreader-es"), bundle.load(fixtures / "grunon-es")


def test_saving_over_a_model_removes_its_files_and_no_others(old_and_new, tmp_path):
    old, new = old_and_new
    bundle.save(old, tmp_path)
    mine = ["data.csv", "inputs/data.csv", "inputs/hateful-es/data.csv"]
    for name in mine:
        (tmp_path / name).write_text("mine")
    bundle.save(old, tmp_path)
    assert bundle.load(tmp_path).manifest.inputs == old.manifest.inputs
    bundle.save(new, tmp_path)
    own = ["lexicon.joblib", "manifest.json", "model.joblib"]
    assert listing(tmp_path) == sorted([*mine, *own, "inputs", "inputs/hateful-es"])


@pytest.mark.parametrize("order", [1, -1])
def test_a_save_that_stops_at_any_step_leaves_one_whole_model(
    old_and_new, tmp_path, monkeypatch, order
):
    old, new = old_and_new[::order]
    folder, moments = tmp_path / "m", []
    bundle.save(old, folder)

    def watched(step):
        def run(*arguments, **options):
            moments.append(tmp_path / str(len(moments)))
            shutil.copytree(folder, moments[-1], ignore=shutil.ignore_patterns(".saving-*"))
            return step(*arguments, **options)

        return run

    with monkeypatch.context() as patch:
        for name in ("rename", "replace", "unlink", "rmdir"):
            patch.setattr(Path, name, watched(getattr(Path, name)))
        bundle.save(new, folder)
    found = [model.manifest.version for each in moments for model in bundle.load_all(each)]
    assert found == [old.manifest.version] + [new.manifest.version] * (len(moments) - 1)
    for stopped in moments[1::5]:
        bundle.save(new, stopped)
        assert listing(stopped) == listing(folder)
