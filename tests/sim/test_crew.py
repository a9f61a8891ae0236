"""Compiling is shared with other processes, and needs none of them."""

import os
import pickle
import sys
from functools import partial

import pytest

from bluffsim.sim.engine.decider import key_of
from bluffsim.sim.engine.errands import _BuiltIn
from bluffsim.sim.engine.sitting import decisions_of
from bluffsim.sim.jit.crew import share_out
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import load, roster
from tests.processes import wait_for


@pytest.mark.parametrize("then", ["print('noise')", "os._exit(1)", "1 / 0"])
def test_a_helper_takes_an_errand_and_may_fail_at_it(tmp_path, then):
    done = tmp_path / "done"
    errand = partial(exec, f"import os, pathlib; pathlib.Path({str(done)!r}).write_text(str(os.getpid())); {then}", {})
    share_out([partial(wait_for, done.exists), errand], cores=2)
    assert int(done.read_text()) != os.getpid()


@pytest.mark.parametrize(("cores", "executable"), [(1, sys.executable), (4, "no such python")])
def test_with_no_helper_all_is_done_here(cores, executable, monkeypatch):
    monkeypatch.setattr(sys, "executable", executable)
    done = []
    share_out([partial(done.append, number) for number in range(5)], cores)
    assert done == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("variant", ["multi-card", "number-bluff"])
def test_a_helper_would_keep_each_decision_where_it_is_looked_for(variant):
    rules = ruleset(variant)
    for name in [*roster(rules.game), "learned"]:
        for index, decision in decisions_of(rules):
            way = load(name, rules).ways[decision]
            sent = pickle.loads(pickle.dumps(_BuiltIn(rules.game, index, way))).way
            assert key_of(rules.game, index, sent) == key_of(rules.game, index, way)
            assert (sent.net is None) == (way.net is None)
