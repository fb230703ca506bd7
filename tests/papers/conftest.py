import pytest

from tamiz.errors import MissingExtraError
from tamiz.papers.extras import require


def skip_without(extra):
    try:
        require(extra, "This test", "es")
    except MissingExtraError as error:
        pytest.skip(str(error))


@pytest.fixture
def pos():
    skip_without("pos")


@pytest.fixture
def neural():
    skip_without("neural")
