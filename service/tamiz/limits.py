"""The limits of the public contract."""

MAX_TEXT_CHARS = 32_768
MAX_REQUEST_TWEETS = 10_000
MAX_BODY_BYTES = 16 * 1024 * 1024
# Scores are given to this many decimal places, and thresholds apply to them as given.
PLACES = 4
# What a model may be for. One for "any" reads every text.
MODEL_LANGUAGES = ("es", "en", "any")
