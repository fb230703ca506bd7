"""Any fitted scikit-learn pipeline, as a predictor. It gives probabilities, but no evidence."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tamiz.predictors.timeline import Stretch, Verdict


class PickledPredictor:
    def __init__(self, pipeline: Any) -> None:
        self.pipeline = pipeline

    def predict(self, samples: Sequence[Any]) -> NDArray[np.float64]:
        return np.asarray(self.pipeline.predict_proba(samples), np.float64)

    def observe(self, stretch: Stretch) -> NDArray[np.object_]:
        return np.array(stretch.texts, object)

    def decide(self, observations: NDArray[np.object_], tweet_count: int) -> Verdict:
        return Verdict(self.predict([observations.tolist()])[0])
