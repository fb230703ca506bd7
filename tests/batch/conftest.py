import json
import random

import pytest
from click.testing import CliRunner

from tamiz.cli import main

SENTENCES = [
    "eres un idiota y un inútil",
    "hoy hace buen día en Monterrey",
    "mañana tengo examen en la facultad",
    "qué pinche calor hace aquí",
    "RT @eva: ya llegó el camión a la colonia",
    "vamos por unos tacos con mi mamá 😀",
    "have a lovely weekend with your family",
]


@pytest.fixture(scope="session")
def make_tweets():
    """Model-written tweets whose authors take turns."""

    def make_tweets(count, authors=5):
        rng = random.Random(0)
        return [
            {
                "id": str(10**18 + number),
                "author": f"u{number % authors}",
                "text": ". ".join(rng.sample(SENTENCES, 2)),
            }
            for number in range(count)
        ]

    return make_tweets


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Write JSON Lines in the working folder. A string is written as it is."""
    monkeypatch.chdir(tmp_path)

    def save(rows, name="in.jsonl"):
        lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return name

    return save


@pytest.fixture
def tamiz(scorer, save, monkeypatch):
    """Run a command in this process, on blocks of a few rows. ``rows`` is its parsed stdout."""
    monkeypatch.setattr("tamiz.cli.file_job.FileJob.load_scorer", lambda *_, **__: scorer)
    for module in ("formats.sources", "batch.jobs"):
        monkeypatch.setattr(f"tamiz.{module}.BLOCK_CHARS", 1000)

    def tamiz(*arguments, stdin=None):
        result = CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)
        if result.stdout.startswith("{"):
            result.rows = [json.loads(line) for line in result.stdout_bytes.splitlines()]
        return result

    return tamiz
