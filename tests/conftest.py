import os
from pathlib import Path

import pytest
from hypothesis import settings

import tamiz

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

for variable in [name for name in os.environ if name.startswith("TAMIZ_")]:
    del os.environ[variable]


@pytest.fixture(scope="session")
def scorer():
    return tamiz.Scorer.load()


@pytest.fixture(scope="session")
def corpora():
    folder = Path(__file__).parents[2] / "shared" / "corpora"
    if not folder.is_dir():
        pytest.skip("the corpora are not beside the checkout")
    return folder
