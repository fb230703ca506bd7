import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection, HTTPResponse

import psutil

BATCH = {"tweets": ["hola amigo"] * 500}


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_it_serves_on_a_python_built_with_old_kernel_headers(start_server, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import socket; vars(socket).pop('TCP_NOTSENT_LOWAT', None)"
    )
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    server = start_server("--workers", 1, env={"PYTHONPATH": path})
    assert server.post("/v1/tweets/score", {"text": "hola"}).ok


def test_killed_processes_are_replaced_and_counters_never_fall(start_server):
    server = start_server()
    for _ in range(4):
        server.post("/v1/tweets/batch", BATCH)
        server.post("/v1/tweets/score", {"text": "hola"})
    first, second = server.workers()
    old = [first, second, *first.children(), *second.children()]
    first.kill()
    second.children()[0].kill()

    server.wait_for(lambda: all(map(has_ended, old)))
    assert not set(server.workers()) & set(old)
    assert server.metric("tamiz_items_scored_total", unit="tweet") == 2004
    assert server.post("/v1/tweets/batch", BATCH).ok
    assert server.metric("tamiz_items_scored_total", unit="tweet") == 2504


def test_a_request_whose_bulk_process_dies_is_told_to_try_again(start_server):
    server = start_server("--workers", 1)
    [worker] = server.workers(1)
    [bulk] = worker.children()
    bulk.suspend()
    with ThreadPoolExecutor(1) as pool:
        threads = worker.num_threads()
        answer = pool.submit(server.post, "/v1/tweets/batch", BATCH)
        server.wait_for(lambda: worker.num_threads() > threads)
        bulk.kill()
    assert (answer.result().status_code, answer.result().headers["Retry-After"]) == (503, "1")


def test_sigterm_finishes_every_accepted_request(start_server):
    server = start_server()
    server.workers()
    processes = psutil.Process(server.process.pid).children(recursive=True)
    body = b'{"tweets": [%s"hola"]}' % (b'"hola",' * 999)
    request = b"POST /v1/tweets/batch HTTP/1.1\r\nHost: t\r\nContent-Type: application/json\r\n"
    request += b"Content-Length: %d\r\n\r\n%s" % (len(body), body)

    def port_is_closed():
        with suppress(ConnectionError), server.connect():
            return False
        return True

    with ExitStack() as stack:
        idle = stack.enter_context(closing(HTTPConnection("127.0.0.1", server.port)))
        idle.request("GET", "/livez")
        idle.getresponse().read()
        sent = [0, 10, len(request) - 10, len(request)] * 4
        connections = [stack.enter_context(server.connect()) for _ in sent]
        for connection, count in zip(connections, sent, strict=True):
            connection.sendall(request[:count])
        # As systemd does it: to every process at once.
        for pid in (server.process.pid, *(process.pid for process in processes)):
            os.kill(pid, signal.SIGTERM)
        server.wait_for(port_is_closed)

        for connection, count in zip(connections, sent, strict=True):
            connection.sendall(request[count:])
            with HTTPResponse(connection) as answer:
                answer.begin()
                assert (answer.status, len(json.load(answer)["results"])) == (200, 1000)
                assert answer.will_close or count == len(request)
        assert server.process.wait(120) == 0
    assert all(map(has_ended, processes))
    assert {line["level"] for line in server.logs()} == {"info"}
