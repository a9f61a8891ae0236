"""An edit to anything that a strategy reaches takes effect on the next run."""

import os
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import bluffsim
from bluffsim.sim.compiler.program import Program
from bluffsim.strategies.cheat import simple

EVERYTHING = """
import neighbour
from kit.odds import half
WEIGHTS = np.load("weights.npy")

def own(times=1):
    return 1 * times

def doubt(view):
    return own() * neighbour.factor() * half() * WEIGHTS[view.turn * 997] > 0
"""


def calls(rows):
    return int(rows.filter(regex=r"^calls_").to_numpy().sum())


def rewrite(path, text):
    """In the same second and at the same size, which Python's bytecode cache would miss."""
    before = Path(path).stat()
    Path(path).write_text(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_edits_to_helpers_neighbours_and_weights(rows_of, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    Path("kit").mkdir()
    files = {"neighbour.py": "K = 1\ndef factor(): return K", "kit/odds.py": "def half(): return 1"}
    for path, text in {**files, "kit/__init__.py": ""}.items():
        Path(path).write_text(text)
    np.save("weights.npy", np.ones(200_000))  # too large for numba to copy into the code
    monkeypatch.syspath_prepend(".")
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setitem(sys.modules, "neighbour", None)  # so that it is forgotten after the test
    del sys.modules["neighbour"]
    in_the_notebook = import_module("neighbour")
    assert calls(rows_of(EVERYTHING)) > 0

    for path, text in files.items():
        rewrite(path, text.replace("1", "0"))
        assert calls(rows_of(None)) == 0
        rewrite(path, text)
    assert calls(rows_of(EVERYTHING.replace("times=1", "times=0"))) == 0
    assert calls(rows_of(EVERYTHING)) > 0
    np.save("weights.npy", np.zeros(200_000))
    assert calls(rows_of(None)) == 0
    assert sys.modules["neighbour"] is in_the_notebook and "kit" not in sys.modules


def test_edits_in_a_notebook():
    cells = {"__name__": "__main__", "np": np}
    exec("NERVE = 1\nTABLE = np.ones(2)\ndef helper(): return NERVE * TABLE[1]", cells)
    exec("def doubt(view): return view.luck < helper()", cells)

    def played():
        strategy = bluffsim.Strategy(cells["doubt"], base="simple")
        return calls(bluffsim.run("classic:max_turns=9", strategy=strategy, games=3, seed=1, rows=True).rows)

    assert played() == 27
    exec("NERVE = 0", cells)
    assert played() == 0
    exec("NERVE = 1; TABLE[1] = 0", cells)
    assert played() == 0
    exec("def helper(): return 1", cells)
    assert played() == 27


@pytest.mark.parametrize(
    "source",
    [
        "K = [0.5, 7]\ndef doubt(view): return K[1]",
        "K = {'a': (7,)}\ndef doubt(view): return K",
        "class K(enum.IntEnum): A = 7\ndef doubt(view): return K.A",
        "class K(typing.NamedTuple): a: int = 7\ndef doubt(view): return K().a",
        "class C:\n    def f(self): return 7\nK = C()\ndef doubt(view): return K.f()",
        "K = types.SimpleNamespace(a=7)\ndef doubt(view): return K.a",
        "@functools.cache\ndef helper(): return 7\ndef doubt(view): return helper()",
        "helper = functools.partial(max, 7)\ndef doubt(view): return helper(1)",
        "@numba.njit\ndef helper(): return 7\ndef doubt(view): return helper()",
        "def make(k):\n    return lambda view: k\ndoubt = make(7)",
        "def doubt(view): return [7 for _ in view.hand]",
    ],
)
def test_whatever_it_reads_is_part_of_its_identity(source):
    def identity(text):
        cells = {"__name__": "__main__"}
        exec(f"import enum, functools, numba, types, typing\n{text}", cells)
        program = Program(cells["doubt"])
        return program.key, program.fingerprint

    before, again, after = identity(source), identity(source), identity(source.replace("7", "8"))
    assert before == again and before[0] != after[0] and before[1] != after[1]


def test_a_neighbour_comes_before_another_folders_module_but_hides_no_library(rows_of, monkeypatch):
    Path("elsewhere").mkdir()
    Path("elsewhere/tools.py").write_text("NERVE = 0")
    Path("tools.py").write_text("NERVE = 1")
    Path("colorsys.py").write_text("raise SystemExit")
    monkeypatch.syspath_prepend(Path("elsewhere").resolve())
    assert calls(rows_of("import colorsys, tools\ndef doubt(view): return tools.NERVE > 0", compile=False)) > 0


@pytest.mark.parametrize("source", ["doubt = simple.doubt", "def doubt(view): return simple.doubt(view)"])
def test_built_in_code_is_in_no_fingerprint(source, monkeypatch):
    def program():
        cells = {"__name__": "__main__", "simple": simple}
        exec(source, cells)
        return Program(cells["doubt"])

    before = program()
    key = before.key
    monkeypatch.setattr(simple.doubt, "__code__", simple.play.__code__)
    monkeypatch.setattr(simple.doubt, "__defaults__", (0.5, 0.5))
    assert program().fingerprint == before.fingerprint and program().key != key
