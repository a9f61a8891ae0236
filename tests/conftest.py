import signal

import pytest
from click.testing import CliRunner
from hypothesis import settings

from bluffsim.commands import cli as group

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would every process that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command line, in this process and in an empty folder: `cli("run --games 10").stdout`."""
    monkeypatch.chdir(tmp_path)
    return lambda line, input=None: CliRunner().invoke(group, line, input=input, catch_exceptions=False)
