"""A small network in floats, as it is trained, and the same in the whole numbers that play."""

from math import log
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.engine.policy.policy_net import UNIT_BITS, WEIGHT_BITS
from bluffsim.strategies.learned.player import Layers, shapes_of

Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]

_LEAST_SPREAD = 0.5  # a feature that is seldom seen is not magnified beyond this
_MOMENTUM, _MEMORY = 0.9, 0.99  # Adam's two rates of decay
# For each layer, what its weights and its biases are multiplied by in whole numbers. Those scores are in doublings.
_SCALES = (
    (2**WEIGHT_BITS, 2**WEIGHT_BITS),
    (2**WEIGHT_BITS, 2 ** (WEIGHT_BITS + UNIT_BITS)),
    (2**WEIGHT_BITS / log(2), 2 ** (WEIGHT_BITS + UNIT_BITS) / log(2)),
)


class Network:
    """Two hidden layers of rectified units. Features are first brought to a mean of 0 and a spread of 1."""

    def __init__(self, features: int, outputs: int, kind: type[np.floating[Any]] = np.float32) -> None:
        self._shapes = shapes_of(features, outputs)
        size = sum((inputs + 1) * units for inputs, units in self._shapes)
        self.parameters, self.gradients, self._mean_slope, self._mean_square = np.zeros((4, size), kind)
        self.layers, self._layer_slopes = self._split(self.parameters), self._split(self.gradients)
        self.mean, self.scale = np.zeros(features, kind), np.ones(features, kind)
        self._steps = 0

    def _split(self, numbers: Floats) -> list[tuple[Floats, Floats]]:
        layers = []
        for inputs, units in self._shapes:
            weights, biases, numbers = np.split(numbers, [inputs * units, (inputs + 1) * units])
            layers.append((weights.reshape(inputs, units), biases))
        return layers

    @property
    def is_blank(self) -> bool:
        """It gives what its last biases say, whatever it is shown, and cannot learn until it is randomised."""
        return not self.layers[1][0].any()

    def randomise(self, random: np.random.Generator) -> None:
        """The last layer is left as it is, so the network goes on giving what its biases say."""
        for weights, biases in self.layers[:-1]:
            weights[:], biases[:] = random.standard_normal(weights.shape) * (2 / len(weights)) ** 0.5, 0

    def fit_normalisation(self, rows: Bytes) -> None:
        """Take the features' means and spreads from these rows, without changing what the network gives."""
        weights, biases = self._first_layer()
        self.mean[:], self.scale[:] = rows.mean(axis=0), 1 / np.maximum(rows.std(axis=0), _LEAST_SPREAD)
        self.layers[0][0][:], self.layers[0][1][:] = weights / self.scale[:, None], biases + self.mean @ weights

    def _first_layer(self) -> tuple[Floats, Floats]:
        """For features as they come."""
        weights = self.layers[0][0] * self.scale[:, None]
        return weights, (self.layers[0][1] - self.mean @ weights).astype(weights.dtype, copy=False)

    def forward(self, rows: Bytes | Floats) -> list[Floats]:
        """Of each layer, from the features to the scores."""
        found = [rows.astype(self.parameters.dtype, copy=False)]
        for place, (weights, biases) in enumerate([self._first_layer(), *self.layers[1:]]):
            if place:
                np.maximum(found[-1], 0, out=found[-1])
            found.append(found[-1] @ weights)
            found[-1] += biases
        return found

    def backward(self, units: list[Floats], slope: Floats) -> None:
        """Fills in `slopes`, given the slope of a loss for each of the scores."""
        ones = np.ones(len(slope), slope.dtype)
        for place, (weights, biases) in reversed(list(enumerate(self._layer_slopes))):
            np.matmul(units[place].T, slope, out=weights)
            np.matmul(ones, slope, out=biases)
            if place:
                slope = slope @ self.layers[place][0].T
                slope *= units[place] > 0
        weights -= np.outer(self.mean, biases)
        weights *= self.scale[:, None]

    def adam_step(self, rate: float) -> None:
        """One step of Adam (Kingma and Ba, 2015)."""
        self._steps += 1
        self._mean_slope += (1 - _MOMENTUM) * (self.gradients - self._mean_slope)
        self._mean_square += (1 - _MEMORY) * (self.gradients**2 + 1e-20 - self._mean_square)  # denormals are slow
        rate *= (1 - _MEMORY**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        self.parameters -= rate * self._mean_slope / np.sqrt(self._mean_square)

    def quantised(self) -> Layers:
        """In whole numbers, for features as they come."""
        layers = zip([self._first_layer(), *self.layers[1:]], _SCALES, strict=True)
        return [(_rounded(w * by_w, np.int16), _rounded(b * by_b, np.int32)) for (w, b), (by_w, by_b) in layers]

    @classmethod
    def of(cls, whole: Layers) -> Self:
        network = cls(len(whole[0][0]), len(whole[-1][1]))
        for (weights, biases), (w, b), (by_w, by_b) in zip(network.layers, whole, _SCALES, strict=True):
            weights[:], biases[:] = w / by_w, b / by_b
        return network


def _rounded(numbers: Floats, kind: Any) -> Any:
    most = min(np.iinfo(kind).max, 2**30)
    return np.rint(numbers).clip(-most, most).astype(kind)
