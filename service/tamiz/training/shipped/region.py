"""The region model, from labelled timelines and the lists of Mexico's places."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from tamiz.models import bundle
from tamiz.models.author.knowledge.files import read_table, read_toml
from tamiz.models.author.knowledge.terms import region_terms
from tamiz.scoring.location import MEXICO
from tamiz.training.shipped import Built, profiles
from tamiz.training.shipped.corpora import credit
from tamiz.training.shipped.markdown import table
from tamiz.training.shipped.profiles import Shares
from tamiz.training.shipped.readings import read_labelled


def build(config: dict[str, Any], corpora: Path) -> list[Built]:
    readings = read_labelled(corpora, "region")
    model, tried = profiles.fit_disclosures("region", readings, region_terms(), config)
    country = bundle.load(bundle.SHIPPED / "country-es")
    figures, rows = Shares(), []
    compared = profiles.agreement(model, readings, tried, figures, config, country)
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

    card = profiles.card(
        "region",
        tests=table(header, rows),
        given=table(("Tweets", "Non-Mexicans", "Mexicans"), given_rows),
        **compared,
    )
    towns = read_table("region/towns.tsv")
    data = [
        *model.manifest.data,
        credit("places/municipalities", len(towns)),
        credit("geonames", sum(town["abroad"] != "0" for town in towns)),
        credit("places/state_regions", len(read_toml("region/states.toml"))),
    ]
    return [Built(model.revised(data=data, figures=figures.values), card)]
