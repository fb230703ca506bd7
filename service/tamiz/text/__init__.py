"""What a text is made of: normalised words, their classes and their hashed features."""

from tamiz.text.tokens import Tokens, tokenise
from tamiz.text.vocabulary import Lexicon, builtin_lexicon
from tamiz.text.words import (
    CAPITALISED,
    CLAUSE_START,
    HASHTAG,
    QUESTION,
    QUOTED,
    SENTENCE_START,
)

# Saved models name the version that they were trained with. Raise it whenever a text would get
# other words or features, and keep the earlier behaviour for the models that name it.
FEATURISER_VERSION = 1

__all__ = [
    "CAPITALISED",
    "CLAUSE_START",
    "FEATURISER_VERSION",
    "HASHTAG",
    "QUESTION",
    "QUOTED",
    "SENTENCE_START",
    "Lexicon",
    "Tokens",
    "builtin_lexicon",
    "tokenise",
]
