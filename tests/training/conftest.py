"""Labelled data made from the tutorial's model-written tweets, and the commands in this process."""

import csv
import json
import random
from pathlib import Path

import pytest
from click.testing import CliRunner

from tamiz.cli import main

CITY = Path(__file__).parents[2] / "docs" / "examples" / "ciudad.csv"


@pytest.fixture(scope="session")
def city():
    return CITY


@pytest.fixture
def rows():
    with CITY.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def authors(rows):
    """Sixty authors, who each keep to one subject and mostly complain or mostly don't."""
    chance, found = random.Random(0), []
    for i in range(60):
        subject, grumbles = ("agua", "parques", "transporte")[i % 3], i % 2
        pool = [row for row in rows if row["tema"] == subject]
        odds = [4 if (row["queja"] == "Sí") == grumbles else 1 for row in pool]
        tweets = [row["texto"] for row in chance.choices(pool, odds, k=15)]
        found.append({"author": f"a{i}", "tema": subject, "gruñón": grumbles, "tweets": tweets})
    return found


@pytest.fixture
def write(tmp_path):
    """Write records as JSON Lines or, for a name that ends so, as CSV."""

    def write(records, name="data.jsonl"):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            if name.endswith(".csv"):
                table = csv.DictWriter(file, list(records[0]))
                table.writeheader()
                table.writerows(records)
            else:
                file.writelines(f"{json.dumps(record)}\n" for record in records)
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def run():
    """Run ``tamiz``, and see that it exits as expected and never with a traceback."""

    def run(*arguments, code=0, **options):
        result = CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False, **options)
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture(scope="session")
def evaluate(run):
    def evaluate(*arguments, **options):
        return json.loads(run("evaluate", *arguments, "--json", **options).stdout)

    return evaluate


@pytest.fixture(scope="session")
def trained(run, tmp_path_factory):
    """Train on the tutorial's data, once for each target and recipe. Tests only read these."""
    folder = tmp_path_factory.mktemp("trained")

    def trained(target="queja", recipe="default"):
        model = folder / f"{target}-{recipe}"
        if not model.exists():
            run("train", CITY, "--target", target, "--recipe", recipe, "-o", model)
        return model

    return trained
