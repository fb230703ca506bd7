import errno
import os
import runpy
import subprocess
import sys
import tempfile

import pytest
from numba.core.caching import IndexDataCacheFile

from tamiz import kernels

# Compiling in the middle of a request would stall it for seconds.
SCRIPT = """
import numba.core.event, tamiz
scorer = tamiz.Scorer.load()
texts = ["", "😂", "Soy enfermera y vivo en Mérida", "RT @a: eres un idiota", "I hate you " * 99,
         "Nous avons passé une très belle journée au bord de la mer"]
with numba.core.event.install_recorder("numba:compiler_lock") as recorder:
    for batch in ([], texts[:1], texts[-1:], texts, texts * 200):
        scorer.score_tweets(batch, "es", explain=True).to_dicts()
        scorer.score_tweets(tuple(batch), [None] * len(batch))
        scorer.profile_author(batch)
        list(scorer.profile_authors([batch, {"tweets": texts, "bio": texts[2]}, texts[-2:], []]))
print(len(recorder.buffer))
"""


def test_loading_the_scorer_readies_every_kernel():
    assert subprocess.check_output([sys.executable, "-c", SCRIPT], text=True).strip() == "0"


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Define a kernel as a new process would, with a cache of the test's own."""
    monkeypatch.setattr(kernels, "CACHE", tmp_path / "compiled")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "home"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def build(step):
        source = f"from tamiz.kernels import kernel\n@kernel\ndef add(x):\n    return x + {step}\n"
        (tmp_path / "source.py").write_text(source)
        kernels._digest.cache_clear()
        kernels._announce_compiling.cache_clear()
        return runpy.run_path(str(tmp_path / "source.py"), run_name=__name__)["add"]

    return build


def test_compiled_code_is_used_again_until_its_source_changes(build):
    for step, hits in [(1, 0), (1, 1), (2, 0), (2, 1)]:
        add = build(step)
        assert (add(10), sum(add.stats.cache_hits.values())) == (10 + step, hits)


def test_a_failed_write_never_leaves_another_builds_code_in_use(build, monkeypatch):
    def full_disk(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    assert build(1)(10) == 11
    with monkeypatch.context() as patch:
        patch.setattr(IndexDataCacheFile, "_save_data", full_disk)
        assert build(2)(10) == 12
    assert build(2)(10) == 12


@pytest.mark.parametrize("kind", ["nbi", "nbc"])
def test_a_file_cut_short_is_compiled_again(build, kind):
    build(1)(10)
    [file] = kernels.CACHE.glob(f"*.{kind}")
    file.write_bytes(file.read_bytes()[:30])
    assert build(1)(10) == 11


@pytest.mark.parametrize("blocked", [[], ["compiled"], ["compiled", "home"]], ids=str)
def test_compiling_is_announced_and_paid_once_wherever_it_can_be_kept(
    build, tmp_path, caplog, blocked
):
    for name in blocked:
        (tmp_path / name).touch()  # Permissions would not stop root.
    for messages in (1, 0):
        caplog.clear()
        assert build(1)(10) == 11
        assert caplog.text.count("Compiling") == messages


def is_compiled_again(add):
    assert add(10) == 11
    return not any(add.stats.cache_hits.values())


@pytest.mark.parametrize("blocked", [["compiled"], ["compiled", "home"]], ids=str)
@pytest.mark.parametrize("exposure", ["writable", "another's", "inside another's"])
def test_no_code_is_loaded_from_a_folder_that_others_can_write_to(
    build, tmp_path, blocked, exposure
):
    if exposure != "writable" and os.getuid():
        pytest.skip("Only root can give a folder away")
    for name in blocked:
        (tmp_path / name).touch()
    build(1)(10)
    [folder] = [index.parent for index in tmp_path.rglob("*.nbi")]
    if exposure == "writable":
        folder.chmod(0o777)
    else:
        os.chown(folder if exposure == "another's" else folder.parent, 12345, -1)
    assert is_compiled_again(build(1))


def test_an_account_with_no_home_keeps_nothing_in_the_working_folder(build, tmp_path, monkeypatch):
    (tmp_path / "compiled").touch()
    (working := tmp_path / "working").mkdir()
    monkeypatch.chdir(working)
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.setattr(kernels, "user_cache_dir", lambda name: f"~/.cache/{name}")
    assert [is_compiled_again(build(1)) for _ in range(2)] == [True, False]
    assert not [*working.iterdir()]


def test_an_upgrade_of_any_module_outdates_the_users_cache(build, tmp_path, monkeypatch):
    (tmp_path / "compiled").touch()
    (package := tmp_path / "package").mkdir()
    monkeypatch.setattr(kernels, "PACKAGE", package)
    for limit, expected in [(1, True), (1, False), (2, True)]:
        (package / "limits.py").write_text(f"LIMIT = {limit}")
        assert is_compiled_again(build(1)) == expected


def test_scoring_a_file_imports_neither_a_compiler_nor_the_author_models(scorer):
    command = [sys.executable, "-X", "importtime", "-m", "tamiz", "score", "--workers=1"]
    run = subprocess.run(command, input="Eres un idiota", text=True, capture_output=True)
    assert '"flagged":true' in run.stdout
    for module in ("scipy.linalg", "scipy.special", "sklearn", "tamiz.models.author.clues"):
        assert module not in run.stderr
