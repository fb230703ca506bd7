"""An extension that stops the connections' clock, and moves it on at ``/clock/SECONDS``."""

import gc

from tamiz.server import connection
from tamiz.server.worker import Worker

now = 0.0


def drop_late_clients():
    [worker] = (each for each in gc.get_objects() if type(each) is Worker)
    for each in list(worker.connections):
        each.drop_if_late()


def init_app(app):
    connection.monotonic = lambda: now

    @app.get("/clock/<float:seconds>")
    def advance(seconds):
        global now
        drop_late_clients()
        now += seconds
        drop_late_clients()
        return {}
