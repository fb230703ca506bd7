import shutil
import threading

import pytest

from tamiz.errors import ModelError
from tamiz.models import bundle, folders


@pytest.fixture
def copied(tmp_path, monkeypatch):
    """A shipped model, alone in the folder that is read ahead."""
    monkeypatch.setattr(folders, "SHIPPED", tmp_path)
    return shutil.copytree(bundle.SHIPPED / "language-any", tmp_path / "language-any")


def test_what_is_read_ahead_is_used_once_and_no_thread_is_left(copied):
    weights, threads = copied / folders.WEIGHTS, threading.active_count()
    content, digest = folders.read_file(weights)
    with folders.reading_shipped_ahead(authors=False):
        decompressed, same_digest = folders.read_file(weights)
        assert folders.read_file(weights) == (content, digest)
    assert (len(decompressed) > len(content), same_digest) == (True, digest)
    assert threading.active_count() == threads


def test_damage_is_found_in_a_file_that_was_read_ahead(copied):
    weights = copied / folders.WEIGHTS
    weights.write_bytes(weights.read_bytes()[:-1])
    with folders.reading_shipped_ahead(authors=False), pytest.raises(ModelError, match="corrupt"):
        bundle.load(copied)
