"""Compiling is shared with other processes, and needs none of them."""

import os
import pickle
import sys
from functools import partial

import pytest

from bluffsim.sim.compiler.compile_pool import compile_in_parallel
from bluffsim.sim.engine.jobs.precompile import _BuiltIn
from bluffsim.sim.engine.rollout import decisions_of
from bluffsim.sim.engine.strategy_loop import cache_key
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import load
from bluffsim.strategies.loading.reading import roster
from tests.processes import wait_for


@pytest.mark.parametrize("then", ["print('noise')", "os._exit(1)", "1 / 0"])
def test_a_worker_takes_a_job_and_may_fail_at_it(tmp_path, then):
    done = tmp_path / "done"
    errand = partial(exec, f"import os, pathlib; pathlib.Path({str(done)!r}).write_text(str(os.getpid())); {then}", {})
    compile_in_parallel([partial(wait_for, done.exists), errand], cores=2)
    assert int(done.read_text()) != os.getpid()


@pytest.mark.parametrize(("cores", "executable"), [(1, sys.executable), (4, "no such python")])
def test_with_no_worker_all_is_done_here(cores, executable, monkeypatch):
    monkeypatch.setattr(sys, "executable", executable)
    done = []
    compile_in_parallel([partial(done.append, number) for number in range(5)], cores)
    assert done == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("variant", ["multi-card", "number-bluff"])
def test_a_worker_would_cache_each_decision_where_it_is_looked_for(variant):
    rules = ruleset(variant)
    for name in [*roster(rules.game), "learned"]:
        for index, decision in decisions_of(rules):
            fn = load(name, rules).decision_fns[decision]
            sent = pickle.loads(pickle.dumps(_BuiltIn(rules.game, index, fn))).decision_fn
            assert cache_key(rules.game, index, sent) == cache_key(rules.game, index, fn)
            assert (sent.net is None) == (fn.net is None)
