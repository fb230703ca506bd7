"""What the routes share."""

from flask import current_app

from tamiz.scoring import Scorer


def current_scorer() -> Scorer:
    scorer: Scorer = current_app.extensions["tamiz.scorer"]
    return scorer
