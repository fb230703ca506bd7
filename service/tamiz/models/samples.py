"""The check on what a program passes as a list of texts."""

from collections.abc import Mapping

from tamiz.errors import EstimatorError


def check_is_list(samples: object) -> None:
    """Refuse what would be read as its letters, its keys or the names of its columns."""
    if isinstance(samples, str | bytes):
        raise EstimatorError("Expected a list of texts, not one text.")
    if isinstance(samples, Mapping) or hasattr(type(samples), "columns"):
        raise EstimatorError(
            f"Expected a list of texts, not a {type(samples).__name__}. "
            "Of a table, pass the column with the texts, such as df['text']."
        )
