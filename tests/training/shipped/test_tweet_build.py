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
presumed_harmless = { sources = ["ordinary-es", "ordinary-en"], share = 0.3, passes = 1 }
model_labelled = { weight = 2, passes = 2 }

[first_stage]
corpus_weight = 1
inferred_weight = 0.2
presumed_share = 1
presumed_weight = 1
swapped_classes = ["identities"]
swapped_copies = 2
"""
TESTS = """
meanings = { aggressive = "Insults.", hateful = "Hate.", shouting = "Shouts." }
comments = { es = "corpus-es.hateful", en = "corpus-en.hateful" }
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
    return {"model": str(folder), "vocabulary": 90, "dropout": 0.0}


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
    rounds = [{"share": 1}, {"share": 1, "keep": 0.7, "share_weight": 0.05}]
    rounds.append({"share": 0.5, "runs": 2})
    descent = {"rate": 1e-2, "head_rate": 3e-2, "departure_penalty": 0.01}
    config["encoder"] = base | descent | {"rounds": rounds}
    return config, corpora


def test_the_tweet_models_are_built_with_their_cards_and_served(project):
    from tamiz.training.shipped import tweets

    config, corpora = project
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


def test_only_harmless_training_texts_get_copies_that_name_other_groups():
    from tamiz.text import builtin_lexicon, tokenise
    from tamiz.training.shipped.tweet_data import TweetData
    from tamiz.training.shipped.tweet_texts import counterfactuals

    texts = ["Vinieron los gitanos", "Odio a los judíos", "Cené con rusos", "Buen día"] * 20
    labels = np.array([[0], [1], [0], [0]] * 20, np.float16)
    held_out = np.array([False, False, True, False] * 20)
    data = TweetData(texts, np.zeros(80, np.int8), np.full(80, "a"), ["a"], labels, held_out, [])
    copies = counterfactuals(data, tokenise(texts, builtin_lexicon()), tomllib.loads(CONFIG))
    assert set(copies.texts) == {"vinieron los gitanos", "vinieron los judios"}
    assert copies.labels.tolist() == [[0]] * 40


class RandomBatches:
    pieces = torch.randint(3, 100, (200, 8), generator=torch.Generator().manual_seed(0))

    def plan(self, rows, random):
        return [(torch.from_numpy(rows), 8)]

    def take(self, rows, width):
        return self.pieces[rows], torch.ones(len(rows), width, dtype=bool)


def random_network(folder):
    from tamiz.training.encoder.network import Network

    body = transformers.AutoModel.from_pretrained(tiny_encoder(folder)["model"])
    network = Network(body, [0, 1, 0]).eval()
    for parameter in network.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    return network


def test_pruning_removes_the_units_that_others_can_stand_in_for(tmp_path):
    from tamiz.training.encoder.pruning import prune

    network, batches = random_network(tmp_path), RandomBatches()
    first, second = network.body.encoder.layer
    heads = second.attention.self
    for twinned in (heads.query, heads.key, heads.value):
        for parameter in twinned.parameters():
            parameter.data[16:] = parameter.data[:16]
    first.output.dense.weight.data[:, ::2] = 0
    texts = batches.take(torch.arange(200), 8)
    before = network(*texts).log_odds.detach().numpy()
    prune(network, batches, 200, 0.76)
    layers = [(each.attention.self.query, each.intermediate.dense) for each in (first, second)]
    assert [[part.out_features for part in parts] for parts in layers] == [[32, 16], [16, 32]]
    assert network(*texts).log_odds.detach().numpy() == pytest.approx(before, abs=0.01)


def test_runs_are_averaged_weight_by_weight(tmp_path):
    from tamiz.training.encoder.runs import averaged

    first, second = random_network(tmp_path), random_network(tmp_path)
    for parameter in second.parameters():
        parameter.data += 2
    mean = averaged([first, second])
    for before, after in zip(first.parameters(), mean.parameters(), strict=True):
        assert torch.allclose(after, before + 1, atol=1e-6)


def test_a_run_that_is_cut_off_goes_on_to_the_same_weights(project, monkeypatch, tmp_path):
    from tamiz.text import builtin_lexicon, tokenise
    from tamiz.training.encoder import fitting
    from tamiz.training.shipped import tweet_data, tweet_encoder, tweet_texts

    config, corpora = project
    config["encoder"]["rounds"][1].pop("share_weight")
    data = tweet_data.gather(config, corpora, bundle.SHIPPED)
    texts = tweet_texts.training_texts(data, tokenise(data.texts, builtin_lexicon()), config)
    whole = tweet_encoder.trained_encoder(texts, data.texts, config).network

    def cut_off(*_):
        if any(tmp_path.rglob("progress-1.pt")):
            raise InterruptedError

    monkeypatch.setenv("HOME", str(tmp_path / "again"))
    monkeypatch.setattr(fitting, "_REPORT_STEPS", 10)
    with monkeypatch.context() as patch:
        patch.setattr(fitting._log, "info", cut_off)
        with pytest.raises(InterruptedError):
            tweet_encoder.trained_encoder(texts, data.texts, config)
    resumed = tweet_encoder.trained_encoder(texts, data.texts, config).network
    assert torch.allclose(resumed.head.weight, whole.head.weight, atol=1e-4)


def test_the_graph_gives_what_the_network_does(tmp_path):
    from onnxruntime import InferenceSession

    from tamiz.training.encoder.export import export
    from tamiz.training.encoder.pruning import prune

    network = random_network(tmp_path)
    prune(network, RandomBatches(), 200, 0.6)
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
