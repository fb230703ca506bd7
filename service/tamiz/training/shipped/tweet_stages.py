"""Makes the two stages: the passage models, and the encoder behind its gate."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from tamiz.estimators import PassageClassifier
from tamiz.models.predictor import File
from tamiz.models.tweet.descent import PassageExamples
from tamiz.models.tweet.encoder import EncoderPredictor
from tamiz.models.tweet.passages import PassagePredictor
from tamiz.text import Tokens, builtin_lexicon, tokenise
from tamiz.training.encoder.export import export
from tamiz.training.shipped import tweet_examples
from tamiz.training.shipped.tweet_data import LANGUAGES, TweetData
from tamiz.training.shipped.tweet_encoder import Trained
from tamiz.training.shipped.tweet_texts import counterfactuals


@dataclass(frozen=True)
class Stages:
    """``passages`` has each model's first stage, under the name of its column in the encoder."""

    passages: dict[str, PassagePredictor]
    encoder: EncoderPredictor


def fit_stages(data: TweetData, tokens: Tokens, trained: Trained, config: dict[str, Any]) -> Stages:
    blends = blend_matrix(data.heads, config)
    more = data.followed_by(counterfactuals(data, tokens, config))
    passages = fit_passages(
        tweet_examples.from_labels(more, tokenise(more.texts, builtin_lexicon()), config), config
    )
    examples = tweet_examples.from_labels(data, tokens, config)
    ordinary = data.held_out & np.isin(data.sources, config["ordinary"])
    encoder = EncoderPredictor(
        fit_gate(examples, tokens.select(ordinary), config),
        File("vocabulary.model", trained.vocabulary.model),
        File("encoder.onnx", export(trained.network, blends, _margins(list(passages), config))),
        list(passages),
    )
    return Stages(passages, encoder)


def blend_matrix(heads: list[str], config: dict[str, Any]) -> NDArray[np.float32]:
    """Return each head's weight in each attribute, language by language."""
    blends = [
        attribute[language].get("blend", {name: 1})
        for language in LANGUAGES
        for name, attribute in config["attributes"].items()
    ]
    matrix = np.zeros((len(heads), len(blends)), np.float32)
    for column, blend in enumerate(blends):
        matrix[[heads.index(head) for head in blend], column] = list(blend.values())
    return matrix


def _margins(columns: list[str], config: dict[str, Any]) -> NDArray[np.float32]:
    """Let each attribute raise the one that it implies, in the same language."""
    margins = np.where(np.eye(len(columns)), 0, -np.inf).astype(np.float32)
    for name, attribute in config["attributes"].items():
        for language in LANGUAGES if "implies" in attribute else ():
            pair = (columns.index(f"{each}-{language}") for each in (name, attribute["implies"]))
            margins[*pair] = attribute.get("margin", 0)
    return margins


def fit_passages(examples: PassageExamples, config: dict[str, Any]) -> dict[str, PassagePredictor]:
    fitted = PassageClassifier(**config["classifier"]).fit_together(examples)
    return {
        f"{name}-{language}": predictor.column(column)
        for language, predictor in zip(LANGUAGES, fitted, strict=True)
        for column, name in enumerate(config["attributes"])
    }


def fit_gate(
    examples: PassageExamples, ordinary: Tokens, config: dict[str, Any]
) -> PassagePredictor:
    """Return a model that gives 0.5 or more to the configured share of ordinary tweets."""
    classifier = PassageClassifier(**config["classifier"] | {"length_penalty": 0.0})
    [gate] = classifier.fit_together(tweet_examples.for_gate(examples, config))
    cut = np.quantile(gate.predict(ordinary), 1 - config["gate_share"])
    return gate.rescaled(1.0, -logit(cut))
