"""Cuts a pretrained model's 250,000 word pieces down to those that normalised text needs."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from sentencepiece import SentencePieceProcessor
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from tamiz.text.wording import MARKS

OPENS_WORD = "▁"
# XLM-RoBERTa's rows for the unknown piece, the start and the end. Other rows are one past their id.
_SPECIAL = {"<unk>": 3, "<s>": 0, "</s>": 2}
_MIN_COUNT = 3


@dataclass(frozen=True)
class Vocabulary:
    """A SentencePiece model. A piece starts as the mean of some pretrained embedding ``rows``."""

    model: bytes
    pieces: list[str]
    rows: list[list[int]]


def count_words(texts: Iterable[str], pattern: str = r"\S+") -> Counter[str]:
    return Counter(word for text in texts for word in re.findall(pattern, text))


def cut_vocabulary(
    pretrained: bytes, written: Counter[str], normalised: Counter[str], pieces: int
) -> Vocabulary:
    """Keep the commonest ``pieces``, and add the marks and emoji of the ``normalised`` words.

    ``written`` counts words as people wrote them. A folded piece such as "mexico" inherits the
    embedding of its commonest spelling, "México". An emoji that is new inherits its name's.
    Whole words are not added: the pretrained layers misread the mean of a word's pieces.
    """
    base = SentencePieceProcessor(model_proto=pretrained)
    used: Counter[int] = Counter()
    for count, ids in zip(written.values(), base.encode(list(written)), strict=True):
        for piece in ids:
            used[piece] += count
    del used[base.unk_id()]
    counts: Counter[str] = Counter()
    rows: dict[str, list[int]] = {}
    for piece, count in used.most_common():
        folded = _fold(base.id_to_piece(piece))
        counts[folded] += count
        rows.setdefault(folded, [piece + 1])
    counts = Counter(dict(counts.most_common(pieces)))

    def add(piece: str, count: int, spelling: str) -> None:
        counts[piece] = count
        known = base.piece_to_id(spelling) if len(spelling) == 1 else 0
        rows.setdefault(piece, [i + 1 for i in ([known] if known else base.encode(spelling))])

    for letter in f"{OPENS_WORD}abcdefghijklmnñopqrstuvwxyz0123456789":
        add(letter, counts[letter] or 1, letter)
    for word, count in normalised.most_common():
        if count < _MIN_COUNT or OPENS_WORD + word in counts:
            continue
        if word in MARKS:
            add(OPENS_WORD + word, count, word)
        elif len(word) == 1 and not word.isalnum():
            name = word if base.piece_to_id(word) else unicodedata.name(word, "symbol").lower()
            add(OPENS_WORD + word, count, name)
    del counts[""]
    ordered = [piece for piece, _ in counts.most_common()]
    return Vocabulary(
        _unigram_model(counts),
        [*_SPECIAL, *ordered],
        [*([row] for row in _SPECIAL.values()), *(rows[piece] for piece in ordered)],
    )


def _fold(piece: str) -> str:
    parts = unicodedata.normalize("NFD", piece.lower()).replace("n\u0303", "ñ")
    return "".join(part for part in parts if not unicodedata.combining(part))


def _unigram_model(counts: Counter[str]) -> bytes:
    model, kinds = ModelProto(), ModelProto.SentencePiece
    model.normalizer_spec.name = "identity"
    for piece in _SPECIAL:
        model.pieces.add(piece=piece, type=kinds.UNKNOWN if piece == "<unk>" else kinds.CONTROL)
    total = counts.total()
    for piece, count in counts.most_common():
        model.pieces.add(piece=piece, score=math.log(count / total))
    return bytes(model.SerializeToString())
