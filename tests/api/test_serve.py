import pytest
from click.testing import CliRunner

from tamiz.cli import main
from tamiz.cli.serve import listening_address
from tamiz.errors import SettingsError


@pytest.fixture
def configured(monkeypatch):
    """Run ``tamiz serve`` up to the point where it would load models and listen."""
    made = []

    class Application:
        def __init__(self, settings, options):
            made.extend([settings, options])

        def run(self):
            pass

    monkeypatch.setattr("tamiz.server.application.Application", Application)

    def run(*args, **env):
        result = CliRunner().invoke(main, ["serve", *args], env=env)
        return made or result.output

    return run


@pytest.mark.parametrize(
    ("host", "address"), [("localhost", "127.0.0.1"), ("127.0.0.2", "127.0.0.2"), ("[::1]", "::1")]
)
def test_loopback_needs_no_key(host, address):
    assert listening_address(host, may_be_public=False) == address


@pytest.mark.parametrize("host", ["0.0.0.0", "0", "::", "192.0.2.1"])
def test_other_addresses_need_a_key_or_consent(host):
    with pytest.raises(SettingsError, match="--allow-anonymous"):
        listening_address(host, may_be_public=False)


def test_an_empty_list_of_keys_is_no_key(configured):
    assert "TAMIZ_API_KEYS" in configured("--host", "0.0.0.0", TAMIZ_API_KEYS=" , ")


@pytest.mark.parametrize("env", [{"TAMIZ_API_KEYS": "k"}, {"TAMIZ_ALLOW_ANONYMOUS": "1"}])
def test_keys_or_consent_open_other_addresses(configured, env):
    _, options = configured(TAMIZ_HOST="0.0.0.0", **env)
    assert options.host == "0.0.0.0"


def test_the_defaults_are_loopback_and_a_worker_for_each_cpu(configured, monkeypatch):
    monkeypatch.setattr("tamiz.cli.serve.available_cpus", lambda: 3)
    _, options = configured()
    assert (options.host, options.port, options.workers) == ("127.0.0.1", 8080, 3)


def test_the_models_option_is_laid_over_the_variable(configured):
    settings, _ = configured("--models", "b", "--models", "c", TAMIZ_MODELS="a")
    assert [folder.name for folder in settings.models] == ["a", "b", "c"]


@pytest.mark.parametrize("name", ["no_such_module:init_app", "json:nothing", "json", "a b"])
def test_an_extension_that_is_not_there_stops_the_start(name):
    result = CliRunner().invoke(main, ["serve", "--extension", name])
    assert (result.exit_code, f"The extension {name!r}" in result.output) == (1, True)


def test_where_nothing_forks_the_refusal_says_what_to_use(configured, monkeypatch):
    monkeypatch.delattr("os.fork")
    assert "container or WSL" in configured()
