"""The region model, from the built-in knowledge of Mexico's places."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import Pipeline

from tamiz.estimators import RegionClassifier
from tamiz.models import bundle
from tamiz.models.author.knowledge.files import read_table, read_toml
from tamiz.models.manifest import Manifest
from tamiz.models.model import Model
from tamiz.scoring.location import MEXICO, locate
from tamiz.training.shipped import Built, profiles
from tamiz.training.shipped.corpora import credit, read_rows
from tamiz.training.shipped.markdown import table
from tamiz.training.shipped.profiles import Shares, Timelines, answers, judge

CARD = """\
Tells which of six regions an author in Mexico lives in.

It has learned from no labelled authors: MEX-A3T's profiling corpus is given out on request, and we
lack it. It stands on lists for all 32 states: towns weighted by population and ambiguity,
demonyms, boroughs, landmarks, universities, clubs, foods and regional speech. After the personal
purity of MXAA, that task's winner, what people say about themselves counts most:

| Evidence | Example | Counts |
|---|---|---|
| Residence | vivo en Saltillo | most |
| Other statements about oneself | aquí en Mérida; soy tapatía | enough alone |
| Daily life at first hand | otra vez sin luz en Tepic | enough alone, in a short timeline |
| Plain mentions, foods, clubs, speech | el Metrorrey; tejuino | when several agree |
| News and retweets | | a little |
| Travel, wishes, the past, relatives, people's names, denials | mi prima vive en León | nothing |

Only an author whose country is Mexico gets a region, and clear regional evidence counts toward
Mexico when the country model is unsure. Scores are **not calibrated**.

MEX-A3T names the regions but gives no map. This one, CONAFOR's, is our assumption:

{regions}

## Figures

**None is from an official test**, and none compares with MEX-A3T's table. The files are small
stand-ins, measured as served, with the country model. Ranges are 95% intervals.

{tests}

- `governors`: the 32 governors. It is easy, since they name their state all day: counting place
  names gets a macro-F1 of 0.98. Never quote it alone.
- `crowd`: one or two tweets an author, mostly about one airport. It tests abstention, not skill.
- `figures`: public figures who talk about every state, model-labelled; all but one are in the
  capital.

Authors of PAN 2017's test split who are given a region. Its Mexicans have no region label.

{given}

Lists and weights were chosen on the training files and on model-written cases. These figures were
read three times.

## Training it

`tamiz train DATA --target region -o DIR` adds a word model and weighs it against the lists. As a
stand-in for real timelines, single training tweets were grouped by state, {stand_in_tweets} at a
time. The likeliest label is right for {known} with the lists alone,
and for {trained} after `fit`, in five-fold cross-validation. Always
answering the largest region gets {largest:.1%}. One person's tweets may fall in several groups,
which flatters the trained model.

## Limits

- Most authors never say where they live, so it abstains on most.
- It finds where someone says they are. A visitor who writes "aquí en Puebla" with no word of
  travel passes for a resident, and "soy de" gives a birthplace.
- The rules read no grammar beyond a few words, and miss irony.

{not_for}
"""


def build(config: dict[str, Any], corpora: Path) -> list[Built]:
    pipeline = profiles.fit(RegionClassifier(**config["classifier"]), [], [])
    country = bundle.load(bundle.SHIPPED / "country-es").pipeline

    def served(timelines: Timelines) -> Any:
        pairs = zip(judge(country, timelines), judge(pipeline, timelines), strict=True)
        countries = country.classes_.tolist()
        return answers(pipeline, [locate(first, countries, second)[1] for first, second in pairs])

    figures, rows = Shares(), []
    pooled: list[bool] = []
    for name in config["tests"]:
        timelines, truth = profiles.read_authors(corpora, f"region/{name}.test", "region")
        given = served(timelines)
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
        placed = served([tweets[:length] for tweets in timelines]) != ""
        foreign = figures.share(f"non-Mexicans given a region, {length} tweets", placed[~mexican])
        home = figures.share(f"Mexicans given a region, {length} tweets", placed[mexican])
        given_rows.append((length, foreign, home))

    timelines, truth = _stand_ins(corpora, config["stand_in_tweets"])
    card = CARD.format(
        regions=_regions(),
        tests=table(header, rows),
        given=table(("Tweets", "Non-Mexicans", "Mexicans"), given_rows),
        stand_in_tweets=config["stand_in_tweets"],
        known=figures.share("stand-ins: lists alone", pipeline.predict(timelines) == truth),
        trained=figures.share("stand-ins: trained", _held_out(pipeline, timelines, truth) == truth),
        largest=max(Counter(truth).values()) / len(truth),
        not_for=profiles.NOT_FOR,
    )
    towns = read_table("region/towns.tsv")
    data = [
        profiles.credit_knowledge(pipeline),
        credit("places/municipalities", len(towns)),
        credit("geonames", sum(town["abroad"] != "0" for town in towns)),
        credit("places/state_regions", len(read_toml("region/states.toml"))),
    ]
    labels = pipeline.classes_.tolist()
    manifest = Manifest(
        "region", "es", "author", "region", labels, data=data, figures=figures.values
    )
    return [Built(Model.from_pipeline(pipeline, manifest), card)]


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


def _held_out(pipeline: Pipeline, timelines: Timelines, truth: list[str]) -> Any:
    return cross_val_predict(pipeline, timelines, truth, cv=StratifiedKFold(5))
