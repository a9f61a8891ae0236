"""Only an explicit call promises that a loop's iterations are independent."""

import numpy as np
import pytest
from numba import njit

from bluffsim.sim.compiler.lane_loops import LaneLoopCompiler, _Lower, independent_range


def promised(numbers):
    for i in independent_range(len(numbers)):
        numbers[i] += 1


def promised_earlier(numbers):
    places = independent_range(len(numbers))
    for i in places:
        numbers[i] += 1


def merely_named(numbers):
    lanes = range(len(numbers))
    for i in lanes:
        numbers[i] += 1


@pytest.mark.parametrize(("function", "marked"), [(promised, True), (promised_earlier, True), (merely_named, False)])
def test_a_loop_is_marked_only_if_it_promises(function, marked, monkeypatch):
    modules, lower = [], _Lower.lower_function_body
    monkeypatch.setattr(_Lower, "lower_function_body", lambda self: (lower(self), modules.append(str(self.module)))[0])
    njit(pipeline_class=LaneLoopCompiler)(function)(numbers := np.zeros(5))
    assert numbers.tolist() == [1] * 5
    assert any(", !llvm.loop " in module for module in modules) == marked
