"""``make models`` for the author models, on a tiny corpus of the tutorial's tweets."""

import gzip
import json
import random
import re
import shutil
from collections import Counter

import pytest
from click.testing import CliRunner

from tamiz import Scorer, bundle
from tamiz.models.author.knowledge import load_knowledge
from tamiz.training.shipped.__main__ import main
from tamiz.training.shipped.corpora import read_rows
from tamiz.training.shipped.readings import CORPORA, key_of

HOMES = {"MX": "Vivo en Monterrey, qué chido", "AR": "Vivo en Buenos Aires, che, qué quilombo"}
HATEFUL = [f"Los {group} son una plaga" for group in ("inmigrantes", "gays", "moros", "musulmanes")]
ENGLISH = [f"{group} are vermin" for group in ("Immigrants", "Muslims", "Gay people", "Jews")]
KIND = ["Thanks for the lovely park", "What a nice day it is", "I love this song so much"]


@pytest.fixture
def corpora(tmp_path, rows):
    """Has each file that the builds read."""
    draw, texts, root = random.Random(0), [row["texto"] for row in rows], tmp_path / "corpora"

    def write(name, records):
        (root / "authors" / name).parent.mkdir(parents=True, exist_ok=True)
        with gzip.open(root / f"authors/{name}.jsonl.gz", "wt", encoding="utf-8") as file:
            file.writelines(f"{json.dumps(record)}\n" for record in records)

    def authors(count, countries=("MX",), **labels):
        return [
            {"tweets": [HOMES[c], "Soy enfermera", *draw.sample(texts, 14)], "country": c} | labels
            for c in countries * count
        ]

    for split in ("train", "test"):
        write(f"country/pan17.{split}", authors(15, ("MX", "AR")))
        write(f"ordinary/pan19_es.{split}", authors(10))
        write(f"ordinary/pan19_en.{split}", [{"tweets": KIND * 4}] * 40)
        for name in ("figures", "crowd", "politices", "topics"):
            write(f"occupation/{name}.{split}", authors(5, occupation="health"))
        for name in ("governors", "crowd", "figures"):
            write(f"region/{name}.{split}", authors(3, region="northeast"))
        for language, rude, calm in (("es", HATEFUL, texts), ("en", ENGLISH, KIND)):
            folder = root / "authors/pan21" / split / language
            folder.mkdir(parents=True)
            (folder / "truth.txt").write_text("".join(f"a{n}:::{n % 2}\n" for n in range(20)))
            for n in range(20):
                tweets = draw.choices(calm, k=12) + rude * (n % 2)
                body = "".join(f"<document><![CDATA[{text}]]></document>" for text in tweets)
                xml = f'<author lang="{language}"><documents>{body}</documents></author>'
                (folder / f"a{n}.xml").write_text(xml, "utf-8")
    write("ordinary/pan19_es.train", [{"tweets": draw.sample(texts, 15)} for _ in range(30)])
    common = Counter(re.findall(r"\w+", " ".join(texts).lower()))
    own = {"MX": "chido", "CR": "tuanis", "UY": "gurises", "PY": "haku", "AR": "quilombo"}
    counts = {country: common + Counter({word: 50}) for country, word in own.items()}
    others = set(load_knowledge("country").labels) - {"AR", "ES"}
    write(
        "../places/words_by_country",
        [{"label": c, "counts": counts.get(c, common)} for c in sorted(others)],
    )
    write(
        "../places/words_by_state",
        [{"country": c, "counts": counts.get(c, common)} for c in ("AR", "ES", "MX")],
    )
    return root


def label_and_shrink(shipped, corpora):
    """Label the tiny corpus, and make the builds quick."""
    lines = []
    for name in CORPORA:
        for row in read_rows(corpora, f"{name}.train"):
            told = {"MX": "health:1 NL:0", "AR": "health?:1 abroad", None: "- -"}[
                row.get("country")
            ]
            lines.append(f"{key_of(row['tweets'])} {told}\n")
    (shipped / "profiles/labels/001.txt").write_text("".join(lines))
    quick = {"spellings": 1, "iterations": 15, "folds": 2, "left_out": [], "styles": 2}
    for name in ("country", "region", "occupation"):
        text = (shipped / f"{name}.toml").read_text("utf-8")
        for setting, value in quick.items():
            text = re.sub(rf"(?m)^{setting} = .*", f"{setting} = {value}", text)
        (shipped / f"{name}.toml").write_text(text, "utf-8")


def test_the_author_models_are_built_with_their_cards_and_served(corpora, tmp_path, monkeypatch):
    keys = ["hate_spreader-es", "hate_spreader-en", "country-es", "region-es", "occupation-es"]
    shipped = shutil.copytree(bundle.SHIPPED, tmp_path / "m", ignore=shutil.ignore_patterns(*keys))
    monkeypatch.setattr("tamiz.models.bundle.SHIPPED", shipped)
    label_and_shrink(shipped, corpora)
    names = ["spreader", "country", "region", "occupation"]
    CliRunner().invoke(main, [*names, "--corpora", str(corpora)], catch_exceptions=False)

    for key in keys:
        manifest, card = bundle.load(shipped / key).manifest, (shipped / key / "README.md")
        for part in (manifest.version, "## Limits", "## What it is not for", "Commercial users"):
            assert part in card.read_text("utf-8")
    country, spreader = (bundle.load(shipped / key).manifest for key in (keys[2], keys[1]))
    assert country.figures["accuracy, 100 tweets"]["value"] == 1
    assert country.data[0]["rows"] == 30
    assert spreader.figures["PAN 2021 accuracy, 200 tweets"]["value"] >= 0.9

    profile = Scorer.load().profile_author([HOMES["MX"], "Soy enfermera", *HATEFUL * 4])
    assert profile["hate_spreader"]["flagged"]
    assert profile["location"]["region"]["label"] == "northeast"
    assert profile["occupation"]["label"] == "health"
    unseen = Scorer.load().profile_author(["Qué tuanis"])["location"]["country"]["scores"]
    assert unseen["CR"] > unseen["UY"]
