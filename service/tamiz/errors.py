"""The errors that Tamiz raises on purpose. Their messages never quote a tweet or a key."""


class TamizError(Exception):
    """Base class: the message is fit to show to a user."""


class SettingsError(TamizError):
    """A setting has a value that can't be used."""


class ModelError(TamizError):
    """A model is missing, corrupt or made for something else."""


class InputError(TamizError):
    """A text, an argument or a data file can't be used."""


class EstimatorError(InputError, ValueError):
    """An estimator can't use some data. scikit-learn expects a ``ValueError`` for that."""


class MissingExtraError(TamizError):
    """A feature needs packages that are not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)

    def __str__(self) -> str:
        feature, extra = self.args
        return f"{feature} needs the '{extra}' extra. In a clone, run: pip install \".[{extra}]\""
