import gc
import signal

import pytest
from click.testing import CliRunner
from hypothesis import settings

from bluffsim.analyses.explain import store
from bluffsim.analyses.training import evaluation, exploit, practice, trainer
from bluffsim.commands import cli as group
from bluffsim.strategies.learned import model_store

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would every process that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Compiled functions keep millions of objects alive, and every full collection would go through them all.
gc.set_threshold(100_000)


@pytest.fixture(scope="session", autouse=True)
def no_cached_players(tmp_path_factory):
    """A report seats every learned player that it finds, so a developer's own would change its findings."""
    folder = tmp_path_factory.mktemp("shelf")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(model_store, "cache_folder", lambda: folder)
        patch.setattr(store, "cache_folder", lambda: folder)
        yield


@pytest.fixture(scope="session", autouse=True)
def no_crib_sheets_in_passing():
    """A sheet takes seconds to compile, so `learn`, `exploit` and `report` make none. This yields the real makers."""
    makers = [(evaluation, "explain"), (exploit, "explain"), (store, "made_for")]
    real = [(module, name, getattr(module, name)) for module, name in makers]
    with pytest.MonkeyPatch.context() as patch:
        for module, name in makers:
            patch.setattr(module, name, lambda *_: None)
        yield real


@pytest.fixture
def crib_sheets(no_crib_sheets_in_passing, monkeypatch):
    """Those commands make their sheets after all, but small ones."""
    for module, name, maker in no_crib_sheets_in_passing:
        monkeypatch.setattr(module, name, maker)
    monkeypatch.setattr(store, "GAMES", 20_000)


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command line, in this process and in an empty folder: `cli("run --games 10").stdout`."""
    monkeypatch.chdir(tmp_path)
    return lambda line, input=None: CliRunner().invoke(group, line, input=input, catch_exceptions=False)


@pytest.fixture
def own_model_store(tmp_path, monkeypatch):
    """Learned players are kept apart from the cache, and their courses are short. Compiled code stays where it is."""
    monkeypatch.setattr(model_store, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(model_store, "_unsaved", {})
    monkeypatch.setattr(trainer, "first_rounds", lambda rules: 1)
    monkeypatch.setattr(trainer, "_ROUNDS_TO_TIME", 1)
    monkeypatch.setattr(practice, "CAP", 2)
