"""The containers of compiled strategies come from a pool, which changes no answer and keeps no memory."""

import platform
from importlib import import_module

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


def even(items, left):
    return len(items) if left == 0 else odd(items[1:], left - 1) + 1


def odd(items, left):
    return 1 if left == 0 else even([item + 1 for item in items], left - 1) + sum(items)


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="It reads glibc's count of the bytes in use.")
def test_helpers_that_call_each_other_leak_nothing():
    def doubt(view):
        return even(list(view.hand), view.turn % 4 + 1) % 3 == 0

    given = {"strategy": bluffsim.Strategy(doubt, base="simple"), "seed": 1, "threads": 1, "require_compile": True}
    bluffsim.run("multi-card:max_turns=30", games=5, **given)
    before = bytes_in_use()
    bluffsim.run("multi-card:max_turns=30", games=2000, **given)
    assert bytes_in_use() - before < 5_000_000  # the lists of these games take over 100 MB


def test_a_set_literal_and_a_set_call_mix_in_code_that_has_no_source():
    source = "def doubt(view): return 1 in (set(range(view.count)) if view.turn % 2 else {view.turn, view.count})"
    exec(source, scope := {"__name__": "__main__"})
    assert same_either_way("multi-card", bluffsim.Strategy(scope["doubt"], base="simple"))


def test_a_librarys_sets_stay_numbas_and_are_never_mixed_with_a_strategys(tmp_path, monkeypatch):
    (folder := tmp_path / "site-packages").mkdir()
    (folder / "set_kit.py").write_text(
        "from numba import njit\n"
        "@njit\ndef within(n): return {n, n + 1}.issubset(set(range(n + 3))) and set([n]).pop() == n\n"
        "@njit\ndef pair(n): return {n, n + 1}\n"
    )
    monkeypatch.syspath_prepend(folder)
    kit = import_module("set_kit")
    apart = bluffsim.Strategy(doubt=lambda view: kit.within(view.turn) and view.turn % 3 == 0, base="simple")
    mixed = bluffsim.Strategy(doubt=lambda view: kit.pair(view.count) <= set(view.hand), base="simple")
    assert same_either_way("multi-card", apart)
    with pytest.raises(bluffsim.InputError, match="cannot be compiled"):
        same_either_way("multi-card", mixed)
