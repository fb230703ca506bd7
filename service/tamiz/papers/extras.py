"""Checks for the optional packages, made without the cost of importing them."""

from importlib.util import find_spec

from tamiz.errors import MissingExtraError

# The one recipe with SMOTE also needs a tagger, so they share an extra.
_NEEDS = {"neural": ("torch", "neural"), "pos": ("spacy", "pos"), "smote": ("imblearn", "pos")}


class MissingTaggerError(MissingExtraError):
    """spaCy is installed, but not its model for the language, which pip can't bring with it."""

    def __str__(self) -> str:
        feature, model = self.args
        return (
            f"{feature} needs the 'pos' extra with spaCy's {model}: "
            f"run 'python -m spacy download {model}'."
        )


def spacy_model(language: str) -> str:
    """Name the smallest spaCy model with word vectors: English for "en", otherwise Spanish."""
    return "en_core_web_md" if language == "en" else "es_core_news_md"


def require(need: str, feature: str, language: str = "any") -> None:
    """Raise MissingExtraError unless what is needed, "neural", "pos" or "smote", is installed."""
    module, extra = _NEEDS[need]
    if find_spec(module) is None:
        raise MissingExtraError(feature, extra)
    if need == "pos" and find_spec(spacy_model(language)) is None:
        raise MissingTaggerError(feature, spacy_model(language))
