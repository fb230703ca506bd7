"""Trains the encoder, and keeps its checkpoints outside the project."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from transformers.utils import cached_file

from tamiz.training.encoder.network import Network, pretrained_body
from tamiz.training.encoder.runs import fine_tune
from tamiz.training.encoder.texts import TrainingTexts
from tamiz.training.encoder.vocabulary import Vocabulary, count_words, cut_vocabulary

_WRITTEN_WORD = r"(?<![@#/\w])[^\W_]+"


@dataclass(frozen=True)
class Trained:
    network: Network
    vocabulary: Vocabulary


def checkpoints() -> Path:
    return Path.home() / ".cache" / "tamiz"


def trained_encoder(data: TrainingTexts, written: list[str], config: dict[str, Any]) -> Trained:
    """``written`` has the same texts as people wrote them.

    Other texts, labels or encoder settings start another run.
    """
    settings, rows = config["encoder"], np.flatnonzero(~data.held_out)
    key = joblib.hash(["\n".join(data.texts), data.targets[rows], data.passes, settings])
    folder = checkpoints() / f"encoder-{key}"
    folder.mkdir(parents=True, exist_ok=True)
    vocabulary = cut_vocabulary(
        Path(cached_file(settings["model"], "sentencepiece.bpe.model")).read_bytes(),
        count_words((written[i] for i in rows), _WRITTEN_WORD),
        count_words(data.texts[i] for i in rows),
        settings["vocabulary"],
    )
    body = pretrained_body(settings, vocabulary)
    return Trained(fine_tune(data, body, vocabulary, settings, folder), vocabulary)
