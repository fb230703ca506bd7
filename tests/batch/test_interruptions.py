import errno
import os
import pty
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tamiz.batch import outputs

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
SCORE = [sys.executable, "-m", "tamiz", "score", "--workers=2"]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(autouse=True)
def fast_mode(monkeypatch, scorer, tamiz):
    """These jobs need many rows, which the encoder would take minutes over."""
    monkeypatch.setenv("TAMIZ_MODE", "fast")
    monkeypatch.setattr(
        "tamiz.cli.file_job.FileJob.load_scorer", lambda *_, **__: scorer.in_mode("fast")
    )


@pytest.fixture
def content(save, make_tweets):
    return Path(save(make_tweets(30_000))).read_bytes()


@pytest.fixture
def halted_job(content):
    """A job that has written some pieces, and waits for the end of its input."""
    with subprocess.Popen([*SCORE, "-o", "out.jsonl"], **PIPES) as job:
        job.stdin.write(content[:-100])
        job.stdin.flush()
        journal = Path(".out.jsonl.part/journal")
        wait_until(lambda: journal.exists() and journal.read_bytes().count(b"\n") > 2)
        yield job
        job.kill()


def test_a_killed_job_resumes_and_gives_the_same_bytes(halted_job, content, tamiz):
    assert "Another job is writing" in tamiz("score", "in.jsonl", "-o", "out.jsonl").stderr
    workers = psutil.Process(halted_job.pid).children()
    halted_job.kill()
    wait_until(lambda: all(map(is_gone, workers)))
    assert len(workers) == 2
    assert not Path("out.jsonl").exists()

    again = subprocess.run([*SCORE, "-o", "out.jsonl"], input=content, capture_output=True)
    assert b"Resumed" in again.stderr
    assert Path("out.jsonl").read_bytes() == tamiz("score", "in.jsonl").stdout_bytes
    assert sorted(path.name for path in Path().iterdir()) == ["in.jsonl", "out.jsonl"]


def test_a_killed_worker_fails_the_job(halted_job):
    workers = psutil.Process(halted_job.pid).children()
    workers[0].send_signal(signal.SIGKILL)
    wait_until(lambda: all(map(is_gone, workers)))
    _, errors = halted_job.communicate(timeout=60)
    assert (halted_job.returncode, errors[:34]) == (1, b"Error: A worker process was killed")
    assert not Path("out.jsonl").exists()


@pytest.mark.usefixtures("content")
def test_a_closed_pipe_ends_quietly():
    with subprocess.Popen([*SCORE, "in.jsonl"], **PIPES) as job:
        job.stdout.readline()
        job.stdout.close()
        assert (job.stderr.read(), job.wait()) == (b"", 141)


@pytest.mark.usefixtures("content")
def test_a_file_that_cannot_grow_leaves_the_old_output():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, 3_000_000))

    Path("out.jsonl").write_text("old")
    job = subprocess.run([*SCORE, "in.jsonl", "-o", "out.jsonl"], **PIPES, preexec_fn=limit)
    assert (job.returncode, job.stderr.count(b"\n")) == (1, 1)
    assert b"Can't write out.jsonl: File too large. The work so far is kept" in job.stderr
    assert Path("out.jsonl").read_text() == "old"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")
def test_a_full_disk_behind_stdout():
    with Path("/dev/full").open("wb") as full:
        job = subprocess.run(SCORE, input=b"hola", stdout=full, stderr=subprocess.PIPE)
    assert job.returncode == 1
    assert job.stderr == b"Error: Can't write the output: No space left on device.\n"


def test_a_terminal_shows_progress_and_ctrl_c_stops_cleanly(content):
    screen, terminal = pty.openpty()
    options = {"stdin": subprocess.PIPE, "stderr": terminal, "start_new_session": True}
    with subprocess.Popen([*SCORE, "-o", "out.jsonl"], **options) as job:
        os.close(terminal)
        job.stdin.write(content)
        job.stdin.flush()
        os.killpg(job.pid, signal.SIGINT)
    shown = b""
    # Linux ends a terminal's output with an error.
    with suppress(OSError):
        while more := os.read(screen, 4096):
            shown += more
    os.close(screen)
    assert b"Scoring" in shown
    assert b"Traceback" not in shown
    assert (job.returncode, Path("out.jsonl").exists()) == (1, False)


@pytest.fixture
def stopped(tamiz, monkeypatch):
    """Run a command on a disk that is full after the header and three pieces."""

    def stopped(*arguments):
        write, calls = outputs._write_all, iter(range(4))

        def fill(file, data):
            if next(calls, None) is None:
                write(file, data[:9])
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            write(file, data)

        with monkeypatch.context() as patch:
            patch.setattr(outputs, "_write_all", fill)
            assert "No space left" in tamiz(*arguments).stderr

    return stopped


@pytest.mark.parametrize("command", ["score", "profile"])
@pytest.mark.parametrize("suffix", ["jsonl", "csv.gz", "parquet"])
def test_every_output_resumes(tamiz, stopped, save, make_tweets, command, suffix):
    source = save(["{", *make_tweets(80, authors=8)])
    whole = tamiz(command, source, "-o", f"whole.{suffix}")
    stopped(command, source, "-o", f"out.{suffix}")
    assert not Path(f"out.{suffix}").exists()
    again = tamiz(command, source, "-o", f"out.{suffix}", "--workers=2")
    assert Path(f"out.{suffix}").read_bytes() == Path(f"whole.{suffix}").read_bytes()
    assert again.stderr.splitlines()[1].startswith("Resumed")
    assert (again.exit_code, again.stderr.splitlines()[2:]) == (3, whole.stderr.splitlines()[1:])


@pytest.mark.parametrize("command", ["score", "profile"])
@pytest.mark.parametrize("change", ["input", "shorter", "options", "damage"])
def test_nothing_stale_is_resumed(tamiz, stopped, save, make_tweets, command, change):
    tweets = make_tweets(80, authors=8)
    arguments = [command, save(tweets)]
    stopped(*arguments, "-o", "out.jsonl")
    if change == "input":
        tweets[16]["text"] = "x" * len(tweets[16]["text"])
        save(tweets)
    elif change == "shorter":
        save([])
    elif change == "options":
        arguments.append("--keep=author")
    else:
        pieces = Path(".out.jsonl.part/pieces")
        pieces.write_bytes(pieces.read_bytes().replace(b"score", b"SCORE", 1))
    tamiz(*arguments, "-o", "out.jsonl")
    assert Path("out.jsonl").read_bytes() == tamiz(*arguments).stdout_bytes


def test_a_replaced_output_keeps_its_link_and_permissions(tamiz, save):
    Path("private").touch(mode=0o600)
    Path("out").symlink_to("private")
    tamiz("score", save([{"text": "a"}]), "-o", "out")
    assert Path("out").is_symlink()
    assert Path("private").stat().st_mode & 0o777 == 0o600
    assert "aggressive" in Path("private").read_text()
