"""Where a library is installed, and how numba is set, make no difference to a strategy."""

import json
import os
import pickle
import sys
from importlib import import_module, invalidate_caches
from pathlib import Path

import numpy as np
import pytest

import bluffsim
from bluffsim.analyses.execution.cluster.payload import pack
from bluffsim.sim.compiler.inspection import origins
from bluffsim.sim.compiler.program import Program
from tests.processes import PATIENCE, python

KIT = """
import numba, numpy as np
from numba.extending import overload
NERVE, TABLE = 1, np.ones(3)
def plain(): return 1
@numba.njit
def fast(place): return TABLE[place] * 1
def twin(): return 1 * 1
overload(twin)(lambda: lambda: 1 * 1)
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts the package `kit` in a folder as `pip install --target` does, and imports it afresh."""
    (target := tmp_path / "target" / "kit-1.dist-info").mkdir(parents=True)
    (target / "RECORD").write_text("kit/__init__.py,,\r\n")
    (target.parent / "kit").mkdir()
    monkeypatch.syspath_prepend(target.parent)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def put(source):
        (target.parent / "kit" / "__init__.py").write_text(source)
        sys.modules.pop("kit", None)
        invalidate_caches()
        return import_module("kit")

    yield put
    sys.modules.pop("kit", None)


def function_of(source, **known):
    cells = {"__name__": "__main__", **known}
    exec(source, cells)
    return cells["doubt"]


def calls(doubt, **more):
    strategy = bluffsim.Strategy(doubt, base="simple")
    result = bluffsim.run("classic:max_turns=9", strategy=strategy, games=3, seed=1, rows=True, progress=False, **more)
    return int(result.rows.filter(regex=r"^calls_").to_numpy().sum())


def test_what_counts_as_a_library(install, tmp_path):
    kit = install(KIT)
    assert origins.is_library("kit", kit.__file__)
    assert origins.is_library("numpy._core.numeric", "/anywhere/numpy/_core/numeric.py")
    assert origins.is_library("tools", "/home/me/.local/lib/python3.14/site-packages/tools.py")
    assert origins.is_library("posixpath", "<frozen posixpath>") and origins.is_library("json", json.__file__)
    assert not origins.is_library("mine", str(tmp_path / "target" / "mine.py"))
    assert not origins.is_library("statistics", str(tmp_path / "statistics.py"))
    assert not origins.is_library("__main__", "<stdin>")


def test_a_library_travels_to_a_worker_by_name(install):
    kit = install(KIT)
    parcel = pack(Program(function_of("def doubt(view): return kit.plain()", kit=kit)))
    assert pickle.loads(parcel).function.__globals__["kit"] is kit


@pytest.mark.parametrize(
    ("read", "before", "after"),
    [
        ("kit.NERVE", "NERVE, TABLE = 1", "NERVE, TABLE = 0"),
        ("kit.plain()", "return 1", "return 0"),
        ("kit.fast(0)", "np.ones", "np.zeros"),
        ("kit.twin()", "1 * 1", "1 * 0"),
    ],
)
def test_an_edit_to_an_installed_module_takes_effect(install, read, before, after):
    sources = KIT, KIT.replace(before, after)
    first, second = (function_of(f"def doubt(view): return {read} > 0", kit=install(source)) for source in sources)
    assert (calls(first), calls(second)) == (27, 0)
    assert Program(first).fingerprint == Program(second).fingerprint


def test_an_installed_function_reads_only_its_own_memory(install):
    doubt = function_of("def doubt(view): return kit.fast(view.turn) > 0", kit=install(KIT))
    with pytest.raises(bluffsim.InputError, match="Compiled, this function fails"):
        calls(doubt, require_compile=True)


def test_numpy_on_the_path_and_numbas_settings(tmp_path):
    """One process does for all: a strategy that calls numpy is compiled, and its bad index is caught."""
    (tmp_path / "target").mkdir()
    for folder in Path(np.__file__).parents[1].glob("numpy*"):
        (tmp_path / "target" / folder.name).symlink_to(folder)
    (tmp_path / ".numba_config.yaml").write_text("boundscheck: 0\n")
    source = f"import numpy as np\nBASE, NEW = 'simple', {hash(tmp_path) % 10**9}\n"
    (tmp_path / "bot.py").write_text(f"{source}def doubt(view): return np.ones(3)[view.turn] < NEW\n")
    line = ["-m", "bluffsim", "run", "--strategy", "bot.py", "--games", "1", "--seed", "1"]
    path = f"{tmp_path / 'target'}{os.pathsep}{Path(__file__).parents[3]}"
    with python(*line, cwd=tmp_path, NUMBA_DISABLE_JIT=1, PYTHONPATH=path) as process:
        assert process.wait(PATIENCE) == 1
        assert "IndexError: index 3 is out of bounds" in process.said()[1] and "Traceback" not in process.said()[1]


def test_a_setting_made_after_the_start_turns_no_check_off_and_stays_the_users(monkeypatch, tmp_path):
    from numba.core import config

    doubt = function_of(f"def doubt(view): return np.ones(3)[view.turn] < {hash(tmp_path) % 10**9}", np=np)
    with monkeypatch.context() as users:
        users.setenv("NUMBA_BOUNDSCHECK", "0")
        config.reload_config()
        with pytest.raises(bluffsim.StrategyError, match="IndexError"):
            calls(doubt)
        assert config.BOUNDSCHECK == 0
    config.reload_config()
