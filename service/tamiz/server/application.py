"""Gunicorn's master: loads the models before it forks, and again on SIGHUP."""

import gc
import logging
import os
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from tamiz.api import logs, metrics
from tamiz.api.app import create_app
from tamiz.api.auth import Keys
from tamiz.errors import SettingsError, TamizError
from tamiz.scoring import Scorer
from tamiz.server.worker import GRACEFUL_SECONDS, Worker
from tamiz.settings import Settings

_MEMORY_FOLDER = "/dev/shm"


@dataclass(frozen=True)
class ServerOptions:
    host: str
    port: int
    workers: int
    client_timeout: float
    access_log: bool
    extensions: tuple[str, ...] = ()


def _import_extension(name: str) -> Callable[[Flask], object]:
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise SettingsError(f"The extension {name!r} can't be imported: {error}") from None
    if not callable(found):
        raise SettingsError(f"The extension {name!r} is not callable. Write it as MODULE:NAME.")
    return cast(Callable[[Flask], object], found)


class JsonLogger(Logger):
    def setup(self, cfg: Any) -> None:
        super().setup(cfg)
        self.error_log.handlers = [logs.JsonHandler()]


class Application(BaseApplication):
    def __init__(self, settings: Settings, options: ServerOptions) -> None:
        self.settings = settings
        self.options = options
        self.keys = Keys(settings.api_keys)
        self._extensions = [_import_extension(name) for name in options.extensions]
        super().__init__()
        logging.basicConfig(handlers=[logs.JsonHandler()])
        logging.captureWarnings(True)
        # Loaded here, so that a bad model stops the start before the port opens.
        self.callable = self.load()

    def load_config(self) -> None:
        options = self.options
        host = f"[{options.host}]" if ":" in options.host else options.host
        config = {
            "bind": f"{host}:{options.port}",
            "workers": options.workers,
            "worker_class": Worker,
            # The C parser saves little here, and can't be installed without a compiler.
            "http_parser": "python",
            "logger_class": JsonLogger,
            # Gunicorn also waits this long for a piece of a body, and ours must run out first.
            "timeout": 30 + int(options.client_timeout),
            "graceful_timeout": GRACEFUL_SECONDS,
            # Longer than the minute for which load balancers commonly keep an idle connection.
            "keepalive": 75,
            "control_socket_disable": True,
            # Free what a request holds as soon as its client is gone.
            "asgi_disconnect_grace_period": 0,
            # Each new worker needs a heartbeat file, even when TMPDIR is gone or full.
            "worker_tmp_dir": _MEMORY_FOLDER if os.access(_MEMORY_FOLDER, os.W_OK) else None,
        }
        for name, value in config.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        scorer = Scorer.load(self.settings)
        app = create_app(scorer, self.settings.api_keys, self.options.access_log)
        for extend in self._extensions:
            extend(app)
        logs.log("info", "Models loaded.", models=scorer.author_versions)
        # The collector writes to every object that it visits, and so would copy shared pages.
        gc.freeze()
        return app

    def reload(self) -> None:
        """Load models and policies again. Gunicorn then starts new workers and drains the old."""
        try:
            self.callable = self.load()
        except Exception as error:
            cause = (
                {"reason": str(error)} if isinstance(error, TamizError) else logs.describe(error)
            )
            logs.log(
                "error",
                "The new models or policies were refused, and the old ones still serve.",
                **cause,
            )
            metrics.count_reload("failure")
        else:
            metrics.count_reload("success")
            # The old app is a cycle, which would keep its models in memory while it is frozen.
            gc.unfreeze()
            gc.collect()
            gc.freeze()
