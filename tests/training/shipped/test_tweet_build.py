"""``make models`` for the tweet models, on a tiny corpus and a tiny pretrained encoder."""

import gzip
import io
import json
import random
import shutil
import tomllib

import numpy as np
import pytest

from tamiz import Scorer
from tamiz.models import bundle
from tamiz.training import cards
from tamiz.training.shipped import written

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
pytest.importorskip("onnx")

# "shouting" is no shipped attribute: configuration and data alone add it.
SENTENCES = {
    "es": {
        "A": "eres un idiota",
        "AH": "odio a los migrantes",
        "G": "grito fuerte",
        "-": "buen día",
    },
    "en": {"A": "you are an idiot", "AH": "I hate migrants", "G": "I shout loud", "-": "nice day"},
}
FILLERS = {
    "es": "hoy ayer mañana siempre aquí ahora entonces todavía también luego casa calle",
    "en": "today yesterday tomorrow always here now then still also later house street",
}
CONFIG = """
held_out = 0.3
swapped_classes = ["insult"]
ordinary = ["ordinary-es", "ordinary-en"]
ordinary_sample = 200
base_rate = 0.3
gate_share = 0.2
pretrained = []
classifier = { epochs = 6, min_texts = 2 }
first_stage = { corpus_weight = 1, inferred_weight = 0.2, presumed_share = 1, presumed_weight = 1 }
presumed_harmless = { sources = ["ordinary-es", "ordinary-en"], share = 0.3, passes = 1 }
model_labelled = { weight = 2, passes = 2, variations = 1 }
"""
TESTS = """
meanings = { aggressive = "Insults.", hateful = "Hate.", shouting = "Shouts." }
fairness.es = { labels = ["corpus-es.hateful"], groups = { Anyone = "hoy" } }
fairness.en = { labels = ["corpus-en.hateful"], groups = { Anyone = "today" } }
"""


def sentences(language, count, seed, codes=None):
    draw, fillers = random.Random(seed), FILLERS[language].split()
    for code in draw.choices(codes or list(SENTENCES[language]), k=count):
        yield code, " ".join([SENTENCES[language][code], *draw.sample(fillers, 4)])


def tiny_encoder(folder):
    from sentencepiece import SentencePieceTrainer

    texts = [text for language in SENTENCES for _, text in sentences(language, 200, 0)]
    SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=(pieces := io.BytesIO()),
        vocab_size=100,
        hard_vocab_limit=False,
        minloglevel=2,
    )
    shape = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 32}
    torch.manual_seed(0)
    torch.set_num_threads(1)
    config = transformers.BertConfig(vocab_size=110, num_hidden_layers=2, **shape)
    transformers.BertModel(config).save_pretrained(folder)
    (folder / "sentencepiece.bpe.model").write_bytes(pieces.getvalue())
    return {"model": str(folder), "vocabulary": {"pieces": 90, "words": 20}, "dropout": 0.0}


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Return a configuration and its corpora, with an otherwise empty folder as the shipped one."""
    folder, corpora, tests = tmp_path / "models", tmp_path / "corpora", TESTS
    for name in ("cards", "language-any"):
        shutil.copytree(bundle.SHIPPED / name, folder / name)
    shutil.copy(bundle.SHIPPED / "corpora.toml", folder)
    for name in ("labels", "sentences"):
        (folder / name).mkdir()
    monkeypatch.setattr("tamiz.models.bundle.SHIPPED", folder)
    monkeypatch.setenv("HOME", str(tmp_path))

    def write(name, rows):
        (corpora / name).parent.mkdir(parents=True, exist_ok=True)
        with gzip.open(corpora / f"{name}.jsonl.gz", "wt", encoding="utf-8") as file:
            file.writelines(f"{json.dumps(row)}\n" for row in rows)

    config = tomllib.loads(CONFIG) | {"sources": {}}
    for language in SENTENCES:
        real, ordinary = list(sentences(language, 400, 1)), f"authors/ordinary/pan19_{language}"
        rows = [{"text": t, "aggressive": int("A" in c), "hateful": int("H" in c)} for c, t in real]
        write(f"tweets/{language}/hateval.train", rows[:360])
        write(f"tweets/{language}/hateval.test", rows[360:])
        calm = [text for _, text in sentences(language, 400, 2, ["-"])]
        write(f"tweets/{language}/everyday.test", [{"text": text} for text in calm[:30]])
        write(f"{ordinary}.train", [{"tweets": calm[i : i + 10]} for i in range(0, 400, 10)])
        labels = "".join(f"{code} {written.text_hash(text)}\n" for code, text in real)
        (folder / f"labels/random-{language}.txt").write_text(labels)
        lines = "".join(f"{code} {text}\n" for code, text in sentences(language, 60, 3))
        (folder / f"sentences/{language}-01.txt").write_text(lines, "utf-8")
        own = {
            "corpus": {"files": [f"tweets/{language}/hateval"], "labels": {"hateful": "hateful"}},
            "sentences": {"kind": "sentences"},
            "ordinary": {"kind": "timelines", "files": [ordinary]},
        }
        config["sources"] |= {f"{k}-{language}": v | {"language": language} for k, v in own.items()}
        tests += f"""[[tests]]
            name = "Tiny"
            language = "{language}"
            file = "tweets/{language}/hateval.test"
            label = "aggressive"
            flags = ["aggressive"]
            measure = "F1"
            """
    (folder / "tweet_tests.toml").write_text(tests)
    config["attributes"] = {
        name: {"letter": letter, "gate_weight": 1}
        | {language: {"calibration": [name]} for language in SENTENCES}
        for name, letter in {"aggressive": "A", "hateful": "H", "shouting": "G"}.items()
    }
    config["attributes"]["hateful"]["implies"] = "aggressive"
    base = tiny_encoder(tmp_path / "pretrained")
    descent = {"rate": 1e-2, "head_rate": 3e-2, "pieces": 400, "share_weight": 0.05}
    labelled = descent | {"passes": 2, "departure_penalty": 0.01}
    config["encoder"] = base | {
        "layers": [1],
        "fine_tuning": labelled,
        "teacher": base | labelled,
        "distillation": descent | {"epochs": 1, "state_weight": 1},
    }
    return config, corpora


@pytest.mark.parametrize("distil", [False, True])
def test_the_tweet_models_are_built_with_their_cards_and_served(project, distil):
    from tamiz.training.shipped import tweets

    config, corpora = project
    config["encoder"]["distil"] = distil
    for built in tweets.build(config, corpora):
        folder = bundle.SHIPPED / built.model.manifest.key
        cards.publish(built.model, folder, built.card, built.files, with_inputs=False)

    scorer = Scorer(bundle.load_all(bundle.SHIPPED))
    texts = [text for own in SENTENCES.values() for text in own.values()]
    for mode in ("accurate", "fast"):
        scores = scorer.score_tweets(texts, ["es"] * 4 + ["en"] * 4, mode=mode).scores
        for name, positives in {"aggressive": [0, 1], "hateful": [1], "shouting": [2]}.items():
            for own in scores[name].reshape(2, 4):
                assert own[positives].min() > np.delete(own, positives).max()
    model = bundle.load(bundle.SHIPPED / "aggressive-es")
    assert model.manifest.figures["Tiny"]["value"] > 0.9
    assert model.predictor.weights[1, 1] > 0.1
    assert "| corpus-es.hateful |" in (bundle.SHIPPED / "encoder-any/README.md").read_text("utf-8")


def test_the_graph_gives_what_the_network_does(tmp_path):
    from onnxruntime import InferenceSession

    from tamiz.training.encoder.export import export
    from tamiz.training.encoder.network import Network

    body = transformers.AutoModel.from_pretrained(tiny_encoder(tmp_path)["model"])
    network = Network(body, [0, 1, 0]).eval()
    for parameter in network.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    blends = np.array([[1, 0.5], [0, 0], [0, 0.5]], np.float32)
    pieces = np.array([1, 7, 30, 55, 9, 2])
    apart, raising = (np.array([[0, m], [-np.inf, 0]], np.float32) for m in (-np.inf, 50))
    given, raised = (
        InferenceSession(export(network, blends, margins)).run(None, {"pieces": pieces})
        for margins in (apart, raising)
    )
    assert raised[0][0] == pytest.approx(given[0][0, 0] + [0, 50])
    assert np.array_equal(raised[1], given[1][:, [0, 0]])
    with torch.no_grad():
        wanted = network(torch.from_numpy(pieces)[None], torch.ones(1, 6, dtype=bool))
    assert given[0] == pytest.approx(wanted.log_odds.numpy() @ blends, abs=0.05)
    assert given[1] == pytest.approx(wanted.shares[0].numpy() @ blends, abs=0.05)


def test_every_label_and_sentence_follows_the_guideline():
    config = tomllib.loads((bundle.SHIPPED / "tweets.toml").read_text("utf-8"))
    letters = {name: each["letter"] for name, each in config["attributes"].items()}
    codes = set(written.read_labels(bundle.SHIPPED / "labels").values()) - {written.THIRD_LANGUAGE}
    for language in SENTENCES:
        codes |= {r["code"] for r in written.read_sentences(bundle.SHIPPED / "sentences", language)}
    for labels in (written.read_code(code, letters) for code in codes):
        assert labels["aggressive"] >= max(labels["hateful"], labels["threat"])
    with pytest.raises(ValueError, match="unknown letters"):
        written.read_code("AX", letters)
