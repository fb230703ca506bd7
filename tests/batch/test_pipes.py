import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tamiz.formats import ReadOptions
from tamiz.formats.reading import read_blocks
from tamiz.formats.rows import BLOCK_CHARS
from tamiz.formats.sources import Source

SCORE = [sys.executable, "-m", "tamiz", "score"]
WITHOUT_UNIX = """
import os, sys
for module in ("fcntl", "grp", "pwd", "resource", "termios", "uvloop"):
    sys.modules[module] = None
import multiprocessing.context
del os.fork, multiprocessing.context._concrete_contexts["fork"]
from tamiz.cli import main
for arguments in sys.argv[1:]:
    main(arguments.split(), standalone_mode=False)
"""


@pytest.fixture
def within():
    """Call a function, and fail rather than hang if it waits for more input."""
    pool = ThreadPoolExecutor(1)
    yield lambda function: pool.submit(function).result(timeout=120)
    pool.shutdown(wait=False)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ('{"text": "uno"}\n{"te', 'xt": "dos"}\n'),
        ('[{"text": "uno"},', '{"text": "dos"}'),
        ('id,text\r\n1,uno\r\n2,"d', 'os"\r\n'),
        ("uno\n", "dos\n"),
        ("2/1/27, 10:00 - Ana: uno\n", "2/1/27, 10:01 - Ana: dos\n"),
        ("uno" + "\n" * (BLOCK_CHARS - 3), "dos\n"),
    ],
    ids=["JSON Lines", "JSON", "CSV", "text", "WhatsApp", "a full chunk"],
)
def test_no_row_waits_for_the_next(within, first, second):
    reader, writer = os.pipe()
    source = Source("pipe", 0, lambda: os.fdopen(reader, "rb"), is_stream=True, is_live=True)
    blocks = read_blocks(source, ReadOptions())

    def until_paused():
        texts = []
        while not (texts and source.is_paused):
            texts += [row.text for row in next(blocks).rows()]
        return texts

    with os.fdopen(writer, "wb", buffering=0) as pipe:
        for sent, expected in [(first, "uno"), (second, "dos")]:
            threading.Thread(target=pipe.write, args=[sent.encode()]).start()
            assert within(until_paused) == [expected]
    blocks.close()


def test_a_job_answers_each_message_of_a_queue_even_a_bad_first_one(within):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*SCORE, "--workers=2"], **pipes) as job:
        for message in [{"id": 1}, {"id": 2, "text": "hola"}, {"id": 3, "text": "adiós"}]:
            job.stdin.write(json.dumps(message).encode() + b"\n")
            row = json.loads(within(job.stdout.readline))
            assert (row["id"], "error" in row) == (message["id"], "text" not in message)
    assert job.returncode == 3


def test_the_file_behind_standard_input_is_not_replaced(save):
    path = Path(save([{"text": "a"}]))
    with path.open() as file:
        job = subprocess.run([*SCORE, "-o", path], stdin=file, capture_output=True)
    assert (job.returncode, path.read_text()) == (1, '{"text": "a"}\n')


def test_file_jobs_need_nothing_of_unix(save, make_tweets):
    save(make_tweets(20))
    commands = ["--help", "score in.jsonl -o a.csv --workers=2", "profile in.jsonl -o b.jsonl"]
    subprocess.run([sys.executable, "-c", WITHOUT_UNIX, *commands], check=True)
    assert [len(Path(name).read_bytes().splitlines()) for name in ("a.csv", "b.jsonl")] == [21, 5]
