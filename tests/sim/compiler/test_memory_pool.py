"""The containers of compiled strategies come from a pool, which changes no answer and keeps no memory."""

import platform

import numpy as np
import pytest

import bluffsim
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.rollout import CompiledCodeFailed
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import load
from tests.game_files.test_compiling import bytes_in_use
from tests.processes import ROOT


def depth(items):
    return 0 if not items else 1 + depth(items[1:])


def doubt(view, size: int = 300, fail_at: int = 0):
    """Grows every kind of container past its first block, and past the part of the pool that is on the stack."""
    rows = [[rank + row for rank in view.hand] for row in range(size)]
    flat = [rank for row in rows for rank in row]
    rows.append(rows.pop(0))
    del rows[1:3]
    rows.insert(1, flat[::7])
    kinds, weights = set(flat), np.arange(size * 20) % 7
    kinds.update(view.hand)
    counts = {rank: [rank] * rank for rank in view.hand}
    if view.turn == fail_at:
        raise ValueError
    total = sum(sum(row) for row in rows) + sum(sorted(kinds)) + weights.sum() + depth(flat[:9])
    return (total + sum(len(each) for each in counts.values())) % 5 == 0


def same_either_way(variant, strategy):
    given = {"strategy": strategy, "games": 5, "seed": 3, "rows": True, "progress": False}
    compiled = bluffsim.run(f"{variant}:max_turns=12", require_compile=True, **given)
    return compiled.rows.equals(bluffsim.run(f"{variant}:max_turns=12", compile=False, **given).rows)


def test_containers_that_outgrow_the_pool_give_pythons_answers():
    assert same_either_way("multi-card", bluffsim.Strategy(doubt, base="simple"))


@pytest.mark.parametrize("name", ["hypergeometric", "profiler"])
def test_the_benchmarks_bots_compile_and_give_pythons_answers(name):
    assert same_either_way("multi-card", ROOT / "benchmarks" / "samples" / f"{name}.py")


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="It reads glibc's count of the bytes in use.")
def test_a_strategy_that_raises_leaks_nothing():
    rules = ruleset("multi-card")
    match = Match(rules, [load(bluffsim.Strategy(doubt, base="simple", parameters={"fail_at": 1}), rules)] * 4)
    match.compile()
    before = bytes_in_use()
    with pytest.raises(CompiledCodeFailed):
        match.start(1, range(256)).finish()
    assert bytes_in_use() - before < 5_000_000  # its containers in these games take over 30 MB
