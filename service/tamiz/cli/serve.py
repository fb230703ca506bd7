"""``tamiz serve``: the HTTP service."""

import ipaddress
import os
import socket
import sys
from pathlib import Path

import click

from tamiz.cli.overlay import mode_option, models_option, policies_option, settings_with
from tamiz.cpus import available_cpus
from tamiz.errors import SettingsError

MAX_DEFAULT_WORKERS = 16


@click.command(context_settings={"auto_envvar_prefix": "TAMIZ", "show_default": True})
@click.option("--host", default="127.0.0.1", show_envvar=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8080,
    show_envvar=True,
    help="0 takes any free port.",
)
@click.option(
    "--workers",
    type=click.IntRange(min=1),
    default=lambda: min(available_cpus(), MAX_DEFAULT_WORKERS),
    show_default=f"one for each CPU of the quota, up to {MAX_DEFAULT_WORKERS}",
    show_envvar=True,
    help="How many processes answer requests.",
)
@models_option
@mode_option
@policies_option
@click.option(
    "--allow-anonymous",
    is_flag=True,
    show_envvar=True,
    help="Listen beyond loopback although TAMIZ_API_KEYS is not set.",
)
@click.option(
    "--access-log/--no-access-log",
    default=True,
    show_envvar=True,
    help="Log each scoring request and each refusal.",
)
@click.option(
    "--client-timeout",
    type=click.FloatRange(0, 3600, min_open=True),
    default=10,
    show_envvar=True,
    metavar="SECONDS",
    help="Drop a client that stalls or trickles for this long.",
)
@click.option(
    "--extension",
    "extensions",
    multiple=True,
    show_envvar=True,
    metavar="MODULE:NAME",
    help="Call this with the Flask app, to add hooks or an extension.",
)
def serve(
    host: str,
    port: int,
    workers: int,
    models: tuple[Path, ...],
    mode: str | None,
    policies: Path | None,
    allow_anonymous: bool,
    access_log: bool,
    client_timeout: float,
    extensions: tuple[str, ...],
) -> None:
    """Serve the HTTP API and the console.

    SIGHUP swaps in the models and policies now on disk. SIGTERM finishes the requests in hand
    and stops.
    """
    if not hasattr(os, "fork"):
        raise SettingsError(
            "The service needs Linux or macOS. On Windows, use its container or WSL."
        )
    if sys.stderr is None:
        # The log would otherwise go to whichever file or socket is given that number next.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    settings = settings_with(models, mode, policies)
    address = listening_address(host, may_be_public=bool(settings.api_keys) or allow_anonymous)
    from tamiz.server.application import Application, ServerOptions
    from tamiz.server.relay import relayed_log

    options = ServerOptions(address, port, workers, client_timeout, access_log, extensions)
    with relayed_log():
        Application(settings, options).run()


def listening_address(host: str, may_be_public: bool) -> str:
    """Resolve ``host`` once, so that the address that is checked is the one that is bound."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise SettingsError(f"The host {host!r} is not an address or a known name.") from None
    # IPv4 sorts first, which is what clients expect of "localhost".
    address = str(min(found)[4][0])
    if not may_be_public and not ipaddress.ip_address(address).is_loopback:
        raise SettingsError(
            f"Anyone who can reach {host} could use the service. "
            "Set TAMIZ_API_KEYS, or pass --allow-anonymous."
        )
    return address
