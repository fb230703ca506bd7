import weakref
from contextlib import closing

from tamiz.checkpoints import checkpoint
from tamiz.server.slices import SlicedCall


def spell(environ, start_response):
    """Note each letter of the body, with a checkpoint before it."""
    try:
        for letter in environ["wsgi.input"].read().decode():
            checkpoint()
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
