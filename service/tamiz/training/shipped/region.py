"""The region model, from the built-in knowledge of Mexico's places."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from tamiz.models import bundle
from tamiz.models.author.knowledge.files import read_table, read_toml
from tamiz.scoring.location import MEXICO
from tamiz.training.shipped import Built, profiles
from tamiz.training.shipped.corpora import credit, read_rows
from tamiz.training.shipped.markdown import table
from tamiz.training.shipped.profiles import Shares


def build(config: dict[str, Any], corpora: Path) -> list[Built]:
    model = profiles.trainer("region", [], [], config).fit()
    country, pipeline = bundle.load(bundle.SHIPPED / "country-es"), model.pipeline
    figures, rows = Shares(), []
    pooled: list[bool] = []
    for name in config["tests"]:
        timelines, truth = profiles.read_authors(corpora, f"region/{name}.test", "region")
        given = profiles.given(model, timelines, country)
        largest = max(Counter(truth).values()) / len(truth)
        right = (given == truth)[given != ""]
        pooled += [] if name == "governors" else right.tolist()
        rows.append(
            (
                f"`{name}`",
                figures.share(f"{name}: coverage", given != ""),
                figures.share(f"{name}: precision", right, largest),
                f"{np.mean(given == truth):.1%}",
                f"{largest:.1%}",
            )
        )
    rows.append(("`crowd` and `figures`", "", figures.share("both: precision", pooled), "", ""))
    header = ("Test", "Answered", "Right when it answers", "Right of all", "Largest region")

    timelines, countries = profiles.read_authors(corpora, "country/pan17.test", "country")
    mexican, given_rows = np.array(countries) == MEXICO, []
    for length in config["lengths"]:
        placed = profiles.given(model, [tweets[:length] for tweets in timelines], country) != ""
        foreign = figures.share(f"non-Mexicans given a region, {length} tweets", placed[~mexican])
        home = figures.share(f"Mexicans given a region, {length} tweets", placed[mexican])
        given_rows.append((length, foreign, home))

    timelines, truth = _stand_ins(corpora, config["stand_in_tweets"])
    held_out = cross_val_predict(pipeline, timelines, truth, cv=StratifiedKFold(5))
    card = profiles.card(
        "region",
        regions=_regions(),
        tests=table(header, rows),
        given=table(("Tweets", "Non-Mexicans", "Mexicans"), given_rows),
        stand_in_tweets=config["stand_in_tweets"],
        known=figures.share("stand-ins: lists alone", pipeline.predict(timelines) == truth),
        trained=figures.share("stand-ins: trained", held_out == truth),
        largest=max(Counter(truth).values()) / len(truth),
    )
    towns = read_table("region/towns.tsv")
    data = [
        profiles.credit_knowledge(model),
        credit("places/municipalities", len(towns)),
        credit("geonames", sum(town["abroad"] != "0" for town in towns)),
        credit("places/state_regions", len(read_toml("region/states.toml"))),
    ]
    return [Built(model.revised(data=data, figures=figures.values), card)]


def _regions() -> str:
    states = defaultdict(list)
    for name, state in read_toml("region/states.toml").items():
        states[state["region"]].append(name)
    return table(("Region", "States"), [(name, ", ".join(states[name])) for name in sorted(states)])


def _stand_ins(corpora: Path, size: int) -> tuple[list[list[str]], list[str]]:
    tweets = defaultdict(list)
    for row in read_rows(corpora, "authors/region/stream_tweets.train"):
        tweets[row["state"], row["region"]].append(row["text"])
    groups = [
        (texts[start : start + size], region)
        for (_, region), texts in tweets.items()
        for start in range(0, len(texts) - size + 1, size)
    ]
    return [texts for texts, _ in groups], [region for _, region in groups]
