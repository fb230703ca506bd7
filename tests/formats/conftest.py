import pytest

from tamiz.formats import ReadOptions, read_rows


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Save some content under a name, and return its rows."""
    folder = tmp_path_factory.mktemp("read")

    def read(name, content, **options):
        path = folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_rows([path], ReadOptions(**options)))

    return read


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr("tamiz.formats.sources.BLOCK_CHARS", 40)
