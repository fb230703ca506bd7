"""What Tamiz takes from other packages beyond their documented interfaces.

A misspelt or moved override is silently never called, so each is checked here. Before raising one
of these packages' upper bounds, run this file, tests/test_kernels.py and tests/api.
"""

import inspect
import tomllib
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import numba
import pytest
from gunicorn.asgi.parser import PythonProtocol
from gunicorn.asgi.protocol import ASGIProtocol
from gunicorn.glogging import Logger
from gunicorn.workers.gasgi import ASGIWorker
from numba.core import caching
from numba.core.runtime import rtsys
from packaging.requirements import Requirement
from packaging.version import Version

from tamiz import kernels

PYPROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
REQUIRED = {r.name: r.specifier for r in map(Requirement, PYPROJECT["project"]["dependencies"])}


@pytest.mark.parametrize("package", ["gunicorn", "numba"])
def test_the_next_minor_release_is_not_taken_untested(package):
    installed = Version(version(package))
    assert installed in REQUIRED[package]
    assert f"{installed.major}.{installed.minor + 1}" not in REQUIRED[package]


@pytest.mark.parametrize(
    ("method", "parameters", "caller"),
    [
        (ASGIProtocol._send_error_response, "self status message extra_headers", ASGIProtocol),
        (ASGIProtocol._send_response_start, "self status headers request close", ASGIProtocol),
        (ASGIProtocol._arm_keepalive_timer, "self", ASGIProtocol),
        (ASGIProtocol._serve_http_request, "self request sockname peername", ASGIProtocol),
        (ASGIProtocol._close_transport, "self", ASGIProtocol),
        (ASGIProtocol._safe_write, "self data", ASGIProtocol),
        (ASGIWorker._serve, "self", ASGIWorker.run),
        (ASGIWorker.handle_exit_signal, "self", ASGIWorker.init_signals),
        (Logger.setup, "self cfg", Logger.__init__),
        (caching.IndexDataCacheFile.load, "self key", caching.Cache),
        (caching.IndexDataCacheFile.save, "self key data", caching.Cache),
        (caching.Cache.save_overload, "self sig data", numba.core.dispatcher.Dispatcher),
        (caching.Cache._load_overload, "self sig target_context", caching.Cache),
        (caching.InTreeCacheLocator.ensure_cache_path, "self", caching.Cache),
        (rtsys.initialize, "ctx", numba.core.cpu.CPUContext),
        (caching.InTreeCacheLocator.from_function, "py_func py_file", caching.CacheImpl),
        (caching.InTreeCacheLocator.get_cache_path, "self", caching.Cache),
        (caching.InTreeCacheLocator.get_source_stamp, "self", caching.Cache),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_method_keeps_its_parameters_and_is_still_called(method, parameters, caller):
    assert list(inspect.signature(method).parameters) == parameters.split()
    assert f".{method.__name__}" in inspect.getsource(caller)


@pytest.mark.parametrize(
    ("user", "use"),
    [
        (ASGIProtocol._handle_http_request, "await self.app(scope"),
        (ASGIProtocol._serve_http_request, "_handle_http_request(request, sockname, peername, "),
        (ASGIProtocol._handle_connection, "self._callback_parser.reset()"),
        (ASGIProtocol._send_response_start, "self._response_buffer = "),
        (PythonProtocol.reset, "self.is_complete = False"),
        (numba.core.dispatcher.Dispatcher.compile, "self._cache.load_overload("),
        (caching.Cache.__init__, "self._impl = self._impl_class("),
        (caching.Cache._load_overload, "self._cache_file.load("),
        (caching.CacheImpl.__init__, "self._locator_classes"),
    ],
    ids=lambda value: getattr(value, "__qualname__", ""),
)
def test_an_attribute_still_has_its_job(user, use):
    assert use in inspect.getsource(user)


def test_a_routine_still_loses_reference_counting_and_can_be_inlined():
    def step(x):
        return x + 1

    compiled = kernels.inlined(step)
    compiled.compile("int64(int64)")
    [result] = compiled.overloads.values()
    assert not result.target_context.enable_nrt
    assert "alwaysinline" in compiled.inspect_llvm(compiled.signatures[0])


def test_swagger_uis_files_are_where_they_were():
    assert f"{Version(version('flask-swagger-ui')).major + 1}" not in REQUIRED["flask-swagger-ui"]
    for name in ("swagger-ui.css", "swagger-ui-bundle.js"):
        assert files("flask_swagger_ui").joinpath("dist", name).is_file()
