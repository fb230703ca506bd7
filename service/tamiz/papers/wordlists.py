"""The word lists and tables in ``data/``."""

from importlib.resources import files

from tamiz.limits import MODEL_LANGUAGES


def read_lines(*path: str) -> list[str]:
    """Return a data file's lines, less comments and blank ones."""
    text = files(__package__).joinpath("data", *path).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("# ")]


def word_list(name: str, language: str) -> set[str]:
    """Read a list of lower-case words without accents, any number to a line."""
    # A frozenset's order would make a model's version differ from one process to the next.
    return {word for line in _lines(f"{name}.txt", language) for word in line.split()}


def table(name: str, language: str) -> list[tuple[str, str]]:
    """Read a table of two columns, in the file's order."""
    rows = (line.partition("\t") for line in _lines(f"{name}.tsv", language))
    return [(first, second) for first, _, second in rows]


def _lines(file: str, language: str) -> list[str]:
    folders = [each for each in MODEL_LANGUAGES if each != "any" and language in (each, "any")]
    return [line for folder in folders for line in read_lines(folder, file)]
