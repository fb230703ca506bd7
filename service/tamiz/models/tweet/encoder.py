"""The second stage: a small transformer that reads the texts that a linear gate finds suspect."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property, reduce
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tamiz.models.predictor import File, Floats, Predictor
from tamiz.models.tweet.passages import PassagePredictor, WeightTable
from tamiz.models.tweet.windows import as_texts, cut_windows, whole_sentences
from tamiz.text import Tokens
from tamiz.text.pieces import END, START, Pieces
from tamiz.text.wording import punctuated
from tamiz.yield_points import yield_point

ENCODER = "encoder-any"
# Of a long text, only the most suspect windows are read, which bounds its cost.
MAX_WINDOWS = 4
# The more the encoder reads, the more it finds by chance. So the highest window's log-odds lose the
# log of the number of windows, and the log of how many times this many words they hold.
_USUAL_WORDS = 22
# A text of up to this many words is read whole: one sentence may report or deny what another says.
_SHORT_TEXT = 24


class Window(NamedTuple):
    """What the encoder made of the words from ``first`` on, each of which has its ``pieces``."""

    first: int
    pieces: list[list[int]]
    log_odds: Floats
    shares: Floats


@dataclass(frozen=True)
class Encoded:
    """``log_odds`` has a row for each text, NaN unless it is among those with ``windows``."""

    log_odds: Floats
    windows: dict[int, list[Window]]

    def word_shares(self, text: int, column: int) -> tuple[int, Floats]:
        """Return the deciding window's first word, and what each of its words adds."""
        window = max(self.windows[text], key=lambda each: each.log_odds[column])
        starts = [*accumulate(map(len, window.pieces[:-1]), initial=1)]
        return window.first, np.add.reduceat(window.shares[:-1, column], starts)


@dataclass(frozen=True, eq=False)
class EncoderPredictor(Predictor):
    """Gives log-odds in each of its ``columns``, for the windows that ``gate`` scores 0.5 or more.

    Each window goes through the graph alone. In a batch, ONNX Runtime would take its 8-bit ranges
    from all the texts together, and a score would depend on its neighbours.
    """

    gate: PassagePredictor
    vocabulary: File
    graph: File
    columns: list[str]

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _runtime(self) -> tuple[WeightTable, Pieces, Any]:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # With one thread there is no pool, so the session survives a fork.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False
        session = onnxruntime.InferenceSession(
            self.graph.content,
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],
        )
        return WeightTable([self.gate]), Pieces(self.vocabulary.content), session

    def suspect_windows(self, tokens: Tokens, chosen: NDArray[np.bool_]) -> NDArray[np.int64]:
        """Return the rows of ``cut_windows`` that pass the gate, the most suspect first.

        In a longer text, each keeps only the sentences of the gate's worst passage, so that polite
        ones can't dilute it.
        """
        windows = cut_windows(tokens, np.flatnonzero(chosen & (np.diff(tokens.bounds) > 0)))
        scores, every = np.empty((len(windows), 1)), np.ones(len(windows), bool)
        own = as_texts(tokens, windows)
        passages = self._runtime[0].weigh(own, every, scores, np.zeros(1, np.int64)).passages
        passed = np.argsort(-scores[:, 0], kind="stable")[: np.count_nonzero(scores >= 0.5)]
        suspect = windows[passed]
        if len(passed):
            shifts = suspect[:, 1] - own.bounds[passed]
            trimmed = whole_sentences(own, passages[passed, 0]) + shifts[:, None]
            long = np.diff(tokens.bounds)[suspect[:, 0]] > _SHORT_TEXT
            suspect[long, 1:] = trimmed[long]
        return suspect

    def encode(self, tokens: Tokens, chosen: NDArray[np.bool_]) -> Encoded:
        """Read the suspect windows of the chosen texts. Copies, such as retweets, are read once."""
        windows: dict[int, list[Window]] = defaultdict(list)
        known: dict[tuple[str, ...], Window] = {}
        for text, first, end in self.suspect_windows(tokens, chosen).tolist():
            if len(windows[text]) < MAX_WINDOWS:
                words = tuple(punctuated(tokens, first, end))
                if words not in known:
                    yield_point()
                    known[words] = self.read(words, first)
                windows[text].append(known[words]._replace(first=first))
        log_odds = np.full((len(tokens), len(self.columns)), np.nan)
        for text, own in windows.items():
            highest = reduce(np.maximum, (window.log_odds for window in own))
            count = sum(len(window.pieces) for window in own)
            log_odds[text] = highest - math.log(len(own) * max(1, count / _USUAL_WORDS))
        return Encoded(log_odds, dict(windows))

    def read(self, words: Sequence[str], first: int) -> Window:
        _, pieces, session = self._runtime
        cut = [*map(pieces.of, words)]
        every = np.fromiter(chain([START], *cut, [END]), np.int64)
        log_odds, shares = session.run(["log_odds", "shares"], {"pieces": every})
        return Window(first, cut, log_odds[0], shares)
