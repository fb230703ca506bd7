"""Trains the encoder, on the labels or through a teacher, and keeps the result as a checkpoint."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from numpy.typing import NDArray
from transformers.utils import cached_file

from tamiz.training.encoder import runs
from tamiz.training.encoder.network import Network, pretrained_body
from tamiz.training.encoder.texts import TrainingTexts
from tamiz.training.encoder.vocabulary import Vocabulary, count_words, cut_vocabulary

# The first stage learns from one in so many of the variations that the teacher has scored.
_VARIATIONS_STEP = 2
_WRITTEN_WORD = r"(?<![@#/\w])[^\W_]+"


@dataclass(frozen=True)
class TeacherScores:
    """``log_odds`` has a row for each text, then for ``variations`` of the ``varied`` rows."""

    log_odds: NDArray[np.float16]
    variations: list[str]
    varied: NDArray[np.int64]


@dataclass(frozen=True)
class Trained:
    network: Network
    vocabulary: Vocabulary
    teacher: TeacherScores | None


def checkpoints() -> Path:
    return Path.home() / ".cache" / "tamiz"


def checkpoint_path(data: TrainingTexts, config: dict[str, Any]) -> Path:
    """Other texts, labels or encoder settings give another file."""
    arrays = [data.targets[~data.held_out], data.passes, data.variations, data.held_out]
    key = joblib.hash(["\n".join(data.texts), arrays, config["encoder"]])
    return checkpoints() / f"encoder-{key}.joblib"


def trained_encoder(data: TrainingTexts, written: list[str], config: dict[str, Any]) -> Trained:
    """``written`` has the same texts as people wrote them."""
    path = checkpoint_path(data, config)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".part")
        joblib.dump(_train(data, written, config["encoder"], path.with_suffix(".pt")), partial)
        partial.replace(path)
    result: Trained = joblib.load(path)
    return result


def _train(
    data: TrainingTexts, written: list[str], settings: dict[str, Any], progress: Path
) -> Trained:
    rows = np.flatnonzero(~data.held_out)
    as_written = count_words((written[i] for i in rows), _WRITTEN_WORD)
    often = rows.repeat(1 + data.variations[rows].astype(int) // 4)
    normalised = count_words(data.texts[i] for i in often)

    def pretrained(own: dict[str, Any]) -> tuple[Any, Vocabulary]:
        pieces = Path(cached_file(own["model"], "sentencepiece.bpe.model")).read_bytes()
        vocabulary = cut_vocabulary(pieces, as_written, normalised, **own["vocabulary"])
        return pretrained_body(own, vocabulary), vocabulary

    body, vocabulary = pretrained(settings)
    if not settings["distil"]:
        network = runs.fine_tune(data, body, vocabulary, settings["fine_tuning"], progress)
        return Trained(network.cpu(), vocabulary, None)
    transfer, varied = runs.transfer_set(data, body, vocabulary)
    taught = runs.teach(data, transfer, *pretrained(settings["teacher"]), settings["teacher"])
    network = runs.distil(data, transfer, taught, body, vocabulary, settings["distillation"])
    log_odds, count = taught[0].half().cpu().numpy(), len(data.texts)
    scores = TeacherScores(
        np.vstack([log_odds[:count], log_odds[count::_VARIATIONS_STEP]]),
        transfer[count::_VARIATIONS_STEP],
        varied[::_VARIATIONS_STEP],
    )
    return Trained(network.cpu(), vocabulary, scores)
