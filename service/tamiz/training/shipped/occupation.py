"""The occupation model, from the built-in knowledge of how people speak of their work."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from tamiz.estimators import OccupationClassifier
from tamiz.models.manifest import Manifest
from tamiz.models.model import Model
from tamiz.scoring.location import MEXICO
from tamiz.training.metrics import ABSTAINED, Figure, measure
from tamiz.training.shipped import Built, profiles
from tamiz.training.shipped.corpora import credit, read_rows
from tamiz.training.shipped.markdown import table
from tamiz.training.shipped.profiles import Shares, answers, judge

CARD = """\
Gives an author one of MEX-A3T's eight occupations. The task defines none of them. Here `social` is
law, teaching, journalism, politics and the humanities; `sciences` is natural science, engineering
and computing; `administrative` is business, finance and office work; `others` is trades, services
and the home.

It has learned from no labelled timelines: MEX-A3T's profiling corpus is given out on request, and
we lack it. It stands on word lists and rules, and its scores are **not calibrated**.

| Evidence | Example | Counts |
|---|---|---|
| Statements about oneself | soy enfermera; estudio derecho | enough alone |
| One's own work or study | mis pacientes; tengo examen | one clear sign, or several hints |
| A trade's words and subjects | rodaje; amparo | when far above ordinary authors' |
| Talk of sport, music or film | golazo | only with a trade's words, or a public of one's own |
| Others' jobs, quotes, wishes, the past, denials, jokes | mi hermana es doctora | nothing |

`tamiz train DATA --target occupation -o DIR` adds a word model and weighs it against these rules.

## Figures

**None is from an official test**, and none compares with MEX-A3T's table. Ranges are 95% intervals.

On {count} public figures, **model-labelled**, macro-F1 is **{macro}** over the
classes present, with abstentions counted as wrong. Always answering the largest class gets
{baseline:.3f}. Three of the classes have five authors or fewer, so one author
moves it by several points. Taking the likeliest class where it abstains would give {forced:.3f}.
We aimed at 0.65, and the model falls short of it.

{classes}

On `crowd`, with one or two tweets an author and labels from a keyword rule on their bio, it answers
for {coverage}, and is right for {precision}.

What the ordinary Mexican authors of PAN 2017's test split get, with 100 tweets each. They have no
occupation labels.

{spread}

Words and thresholds were chosen on the training files, so that no class goes to a larger share of
ordinary authors than it has in MEX-A3T. The test's counts by class were read four times, and its
tweets never. The rules were widened after the first two readings, so the figure flatters a little.

## Limits

- It abstains on most ordinary authors, who never mention their work. Students are half of
  MEX-A3T's authors, and far fewer of its answers.
- Someone who writes about politics, health or business all day gets that field, whatever they do
  for a living. The evidence then shows subjects and no statement: read it. Keen amateurs
  pass for `sports` or `arts`.
- No test here has students, `sciences` or `others` with long timelines. Those classes are checked
  only by model-written cases.
- The rules read no grammar beyond a few words, and miss irony.

{not_for}
"""


def build(config: dict[str, Any], corpora: Path) -> list[Built]:
    pipeline = profiles.fit(OccupationClassifier(**config["classifier"]), [], [])
    labels, figures = pipeline.classes_.tolist(), Shares()

    timelines, known = profiles.read_authors(corpora, "occupation/figures.test", "occupation")
    given, truth = answers(pipeline, judge(pipeline, timelines)), np.array(known)
    true = [labels.index(label) for label in truth]
    measures = measure(true, [labels.index(x) if x else ABSTAINED for x in given], len(labels))
    largest = [Counter(true).most_common(1)[0][0]] * len(true)
    baseline = float(measure(true, largest, len(labels)).macro_f1[0])
    forced = measure(true, pipeline.predict_proba(timelines).argmax(axis=1), len(labels))
    macro = Figure.from_draws(measures.macro_f1)
    figures.values["figures: macro-F1"] = macro._asdict() | {
        "n": len(true),
        "baseline": round(baseline, 4),
    }
    rows = [
        (
            f"`{label}`",
            int(measures.support[0, i]),
            int(measures.hits[0, i]),
            int(np.sum((truth == label) & (given == ""))),
            int(measures.claimed[0, i] - measures.hits[0, i]),
            f"{measures.f1[0, i]:.2f}" if measures.support[0, i] else "",
        )
        for i, label in enumerate(labels)
    ]

    crowd, crowd_truth = _answers(pipeline, corpora, "occupation/crowd.test", "occupation")
    ordinary, countries = _answers(pipeline, corpora, "country/pan17.test", "country")
    ordinary = ordinary[countries == MEXICO]
    figures.share("ordinary Mexicans: coverage", ordinary != "")
    card = CARD.format(
        count=len(true),
        macro=macro,
        baseline=baseline,
        forced=forced.macro_f1[0],
        classes=table(("Class", "Authors", "Right", "Abstains", "Wrongly given", "F1"), rows),
        coverage=figures.share("crowd: coverage", crowd != ""),
        precision=figures.share("crowd: precision", (crowd == crowd_truth)[crowd != ""]),
        spread=profiles.spread(Counter(ordinary.tolist())),
        not_for=profiles.NOT_FOR,
    )
    data = [profiles.credit_knowledge(pipeline)]
    for name in config["consulted"]:
        data.append(credit(f"authors/{name}", len(read_rows(corpora, f"authors/{name}.train"))))
    manifest = Manifest(
        "occupation", "es", "author", "occupation", labels, data=data, figures=figures.values
    )
    return [Built(Model.from_pipeline(pipeline, manifest), card)]


def _answers(pipeline: Pipeline, corpora: Path, name: str, target: str) -> tuple[Any, Any]:
    timelines, truth = profiles.read_authors(corpora, name, target)
    return answers(pipeline, judge(pipeline, timelines)), np.array(truth)
