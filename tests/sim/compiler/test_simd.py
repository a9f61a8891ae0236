"""Vector code gives exactly what a lane at a time does, and the hot loops get it."""

import logging
import platform
from contextlib import nullcontext
from itertools import product

import pytest

import bluffsim
from bluffsim.sim.compiler import cache
from bluffsim.sim.compiler.backend import optimiser
from bluffsim.sim.compiler.jit import entry_point
from bluffsim.sim.compiler.simd import vectoriser
from bluffsim.sim.compiler.simd.builder import Registers
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.rollout import CompiledCodeFailed
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import load
from tests.processes import PATIENCE, ROOT, python
from tests.reference import kernels

# Any processor runs any of these, since LLVM cuts a vector to fit.
FORMS = [(Registers(512, True), (16, False)), (Registers(512, True), (64, False))]
FORMS += [(Registers(256, False), form) for form in vectoriser._FORMS]
SEEDS = range(3)
WATCHER = """
from bluffsim.strategies.cheat.simple import play

def doubt(view):
    claimed = seen = 0
    for player in view.opponents:
        claimed += view.rank in player.claimed
    for player in view.opponents:
        seen += player.seen.count(view.rank)
    return view.is_last_play or view.luck * claimed < seen
"""


def compiled(source, lanes, *tag):
    scope = kernels.SCOPE | {"lanes": lanes}
    exec(source, scope)
    return entry_point(cache.digest(source, lanes.__name__, tag), lambda: scope["run"]).call


@pytest.mark.parametrize(("form", "seed"), list(product(range(len(FORMS)), SEEDS)))
def test_a_random_loop_gives_the_same_in_vectors(form, seed, monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("BLUFFSIM_CACHE", str(tmp_path))
    monkeypatch.setattr(optimiser, "registers_of", lambda generator: FORMS[form][0])
    monkeypatch.setattr(vectoriser, "_FORMS", [FORMS[form][1]])
    caplog.set_level(logging.DEBUG, "bluffsim.sim.compiler")
    source = kernels.source(f"{form} {seed}")
    in_vectors, one_by_one = compiled(source, kernels.lane_range, form), compiled(source, range)
    for number in range(20):
        ours, theirs = kernels.block(number), kernels.block(number)
        assert in_vectors(ours.ctypes.data) == one_by_one(theirs.ctypes.data), source
        assert [name for name in ours.dtype.names if ours[name].tobytes() != theirs[name].tobytes()] == [], source
    assert "not vectorised" not in caplog.text


@pytest.mark.parametrize(
    "step",
    [
        "t.a[t.g[i] & 15] = i",  # any lane's place
        "t.a[i] = anyone = anyone * 3 + t.b[i]",  # from lane to lane
        "t.a[i] = 1\n        if t.g[i] == 255: break",
        "t.x[i] = np.exp(t.x[i])",  # a vector's would differ in the last bit
    ],
)
def test_a_loop_that_does_not_suit_goes_a_lane_at_a_time(step, monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("BLUFFSIM_CACHE", str(tmp_path))
    caplog.set_level(logging.DEBUG, "bluffsim.sim.compiler")
    source = (
        f"def run(at):\n    t, anyone = block_at(at), 0\n    for i in lanes(200):\n        {step}\n    return anyone"
    )
    ours, theirs = kernels.block(1), kernels.block(1)
    assert compiled(source, kernels.lane_range)(ours.ctypes.data) == compiled(source, range)(theirs.ctypes.data)
    assert ours.tobytes() == theirs.tobytes()
    assert "not vectorised" in caplog.text


def test_a_strategy_that_loops_over_opponents_is_vectorised(monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("BLUFFSIM_CACHE", str(tmp_path))
    caplog.set_level(logging.DEBUG, "bluffsim.sim.compiler")
    (tmp_path / "watcher.py").write_text(WATCHER)
    bluffsim.run("multi-card", strategy=tmp_path / "watcher.py", games=10, seed=1, threads=1, progress=False)
    assert "not vectorised" not in caplog.text


@pytest.mark.parametrize(("factor", "overflows"), [(2**61 - 1, False), (-(2**61), False), (2**61, True), (2**62, True)])
def test_a_vectorised_product_stops_exactly_where_it_overflows(factor, overflows, caplog):
    def doubt(view, high: int = 0, low: int = 0):
        return view.count * (high * 2**32 + low) % 7 == 0  # a claim is of four cards at most

    caplog.set_level(logging.DEBUG, "bluffsim.sim.compiler")
    parameters = {"high": factor >> 32, "low": factor % 2**32}
    rules = ruleset("multi-card:max_turns=100")
    bot = load(bluffsim.Strategy(doubt, base="simple", parameters=parameters), rules)
    rollout = Match(rules, [bot] * 4).start(1, range(512))
    with pytest.raises(CompiledCodeFailed) if overflows else nullcontext():
        rollout.finish()
    assert "not vectorised" not in caplog.text


def test_a_fault_in_vectorising_only_costs_speed(monkeypatch, tmp_path):
    monkeypatch.setenv("BLUFFSIM_CACHE", str(tmp_path))
    monkeypatch.setattr(optimiser, "vectorised", lambda text, registers: "no module")
    ours, theirs = kernels.block(1), kernels.block(1)
    compiled(kernels.source(1), kernels.lane_range, "spoilt")(ours.ctypes.data)
    compiled(kernels.source(1), range)(theirs.ctypes.data)
    assert ours.tobytes() == theirs.tobytes() != kernels.block(1).tobytes()


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="numba compiles for its own kind of CPU")
def test_every_hot_lane_loop_is_vectorised_for_avx2(tmp_path):
    with python(ROOT / "benchmarks" / "simd.py", "x86-64-v3", cwd=tmp_path) as process:
        assert process.wait(PATIENCE) == 0, process.said()
    table = process.said()[0]
    hot = ["Cheat: lay_cards", "Cheat: deal_ahead", "Donut: show_card", "Donut: draw_cards", "expert: decide"]
    assert [name for name in hot if name not in table] == []
