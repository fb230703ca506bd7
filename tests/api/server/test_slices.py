import weakref
from contextlib import closing
from contextvars import ContextVar

from flask import Flask, g, request
from werkzeug.test import create_environ

from tamiz.server.slices import SlicedCall
from tamiz.yield_points import yield_point


def spell(environ, start_response):
    """Note each letter of the body, with a yield point before it."""
    try:
        for letter in environ["wsgi.input"].read().decode():
            yield_point()
            environ["log"].append(letter)
    finally:
        environ["log"].append(".")
    start_response("200 OK", [])
    return [b"done"]


def test_calls_take_turns_and_a_closed_one_unwinds():
    log = []
    first, second = (SlicedCall(spell, {"log": log}, body) for body in (b"abc", b"xyz"))
    assert [each.advance(-1) for each in (first, second) * 3] == [None] * 6
    second.close()
    assert first.advance(60).body == b"done"
    assert "".join(log) == "axby.c."


def test_a_finished_call_is_freed_at_once():
    with closing(SlicedCall(spell, {"log": []}, b"abc")) as finished:
        assert finished.advance(60).status == 200
    reference = weakref.ref(finished)
    del finished
    assert reference() is None


def test_no_request_sees_the_state_of_one_beside_it_or_before_it():
    app, user = Flask("test"), ContextVar("user", default="nobody")

    @app.get("/<name>")
    def greet(name):
        before, g.name = user.get(), name
        user.set(name)
        yield_point()
        return f"{before} {user.get()} {g.name} {request.path}"

    for names in (["ana", "luis"], ["eva"]):
        calls = [SlicedCall(app, create_environ(f"/{name}"), b"") for name in names]
        assert not any(each.advance(-1) for each in calls)
        answers = [each.advance(60).body.decode() for each in calls]
        assert answers == [f"nobody {name} {name} /{name}" for name in names]
