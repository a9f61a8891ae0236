"""The optimiser, on least squares, where the answer is known."""

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from bluffsim.analyses.training.soap import Soap, single_threaded_blas

STEPS = 300


def fitted(rows, answer):
    weights, gradients = np.zeros((2, *answer.shape), np.float32)
    optimiser = Soap(weights, gradients)
    for step in range(STEPS):
        gradients[:] = rows.T @ rows @ (weights - answer) / len(rows)
        optimiser.step(0.1 * (1 - step / STEPS))
    return weights


def test_it_tells_apart_features_that_are_nearly_the_same():
    random = np.random.default_rng(1)
    rows = random.standard_normal((500, 1)) + 0.1 * random.standard_normal((500, 12))
    answer = random.standard_normal((12, 4))
    assert fitted(rows, answer) == pytest.approx(answer, abs=0.01)  # with no change of basis, some are out by over 0.1


def test_a_feature_that_is_never_seen_keeps_its_weights():
    random = np.random.default_rng(2)
    rows, answer = random.standard_normal((500, 4)) * [1, 1, 0, 1], random.standard_normal((4, 3))
    assert fitted(rows, answer) == pytest.approx(answer * [[1], [1], [0], [1]], abs=0.01)


def test_the_limit_on_threads_lasts_until_the_last_trainer_leaves():
    def threads():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    if not threads():
        pytest.skip("numpy's BLAS has no threads that can be limited")
    first, second = single_threaded_blas(), single_threaded_blas()
    with threadpool_limits(2, "blas"):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert 1 in threads()
        second.__exit__(None, None, None)
        assert threads() == {2}
