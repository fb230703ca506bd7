"""The one core behind every interface. It knows no HTTP and no files."""

from tamiz.scoring.results import TweetResults
from tamiz.scoring.scorer import Scorer

__all__ = ["Scorer", "TweetResults"]
