"""SOAP (Vyas and others, 2024), the optimiser of `network.py`: Adam, run in the eigenbasis of a layer's gradients.

The features of a game are strongly correlated, and plain Adam learns their differences slowly. The networks are so
small that the change of basis costs little beside the games.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

import numpy as np
from threadpoolctl import ThreadpoolController

from bluffsim.analyses.training.layers import Floats
from bluffsim.sim.compiler.array_kernels import array_kernel

_BETA1, _BETA2 = 0.9, 0.99  # the decay rates of the two moments
_DAMPING = 1e-4  # a share of the mean second moment, so that a direction that the data hardly spans is not magnified
_STEPS_PER_BASIS = 64
_TINY = 1e-20  # keeps the running means from becoming denormal numbers, which are slow

_BLAS = ThreadpoolController()
_lock, _limit, _holders = Lock(), ExitStack(), 0


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep numpy's matrix products on the calling thread, since these matrices are too small to share out.

    The limit applies to the whole process, so it is lifted only when the last of several trainers leaves.
    """
    global _holders
    with _lock:
        _holders += 1
        if _holders == 1:
            _limit.enter_context(_BLAS.limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()


class Soap:
    """Optimises a matrix of parameters in place, by whatever is in `gradients` at each step."""

    def __init__(self, parameters: Floats, gradients: Floats) -> None:
        self._parameters, self._gradients, self._steps = parameters, gradients, 0
        self._first_moment, self._second_moment = np.zeros_like(parameters), np.zeros_like(parameters)
        # Each pair is of the rows, and then of the columns.
        self._covariances = [np.zeros((size, size), np.float32) for size in parameters.shape]
        self._bases = [np.eye(size, dtype=np.float32) for size in parameters.shape]

    def step(self, rate: float) -> None:
        self._steps += 1
        for covariance, gradients in zip(self._covariances, (self._gradients, self._gradients.T), strict=True):
            covariance *= _BETA2
            covariance += gradients @ gradients.T + _TINY
        if self._steps.bit_count() == 1 or self._steps % _STEPS_PER_BASIS == 0:
            self._change_bases()
        left, right = self._bases
        update = left.T @ self._gradients @ right
        rate *= (1 - _BETA2**self._steps) ** 0.5 / (1 - _BETA1**self._steps)
        _adam(update.ravel(), self._first_moment.ravel(), self._second_moment.ravel(), rate)
        self._parameters -= left @ update @ right.T

    def _change_bases(self) -> None:
        """Take the covariances' eigenvectors as the bases, and carry both moments over to them."""
        bases = [np.linalg.eigh(covariance)[1] for covariance in self._covariances]
        left, right = (new.T @ old for new, old in zip(bases, self._bases, strict=True))
        self._first_moment = left @ self._first_moment @ right.T
        self._second_moment = left**2 @ self._second_moment @ right.T**2
        self._bases = bases


@array_kernel
def _adam(gradients: Floats, first_moment: Floats, second_moment: Floats, rate: float) -> None:
    """Update the moments, and replace the gradients with Adam's step (Kingma and Ba, 2015)."""
    for place in range(len(gradients)):
        gradient = gradients[place] + np.float32(_TINY)
        first_moment[place] += np.float32(1 - _BETA1) * (gradient - first_moment[place])
        second_moment[place] += np.float32(1 - _BETA2) * (gradient**2 + np.float32(_TINY) - second_moment[place])
    floor = np.float32(_DAMPING) * second_moment.mean()
    for place in range(len(gradients)):
        gradients[place] = np.float32(rate) * first_moment[place] / np.sqrt(second_moment[place] + floor)
