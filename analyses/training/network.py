"""The small floating-point network that `ppo.py` trains, and its quantisation to the integers that the engine runs."""

from math import log
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.engine.policy.policy_net import UNIT_BITS, WEIGHT_BITS
from bluffsim.strategies.learned.player import Layers, shapes_of

Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]

_MIN_STD = 0.5  # a feature that is seldom seen is not magnified beyond this
_BETA1, _BETA2 = 0.9, 0.99  # Adam's decay rates
# For each layer, the factors that quantise its weights and its biases. Quantised logits are in base 2.
_SCALES = (
    (2**WEIGHT_BITS, 2**WEIGHT_BITS),
    (2**WEIGHT_BITS, 2 ** (WEIGHT_BITS + UNIT_BITS)),
    (2**WEIGHT_BITS / log(2), 2 ** (WEIGHT_BITS + UNIT_BITS) / log(2)),
)


class Network:
    """A perceptron with two hidden ReLU layers, whose features are normalised to a mean of 0 and a deviation of 1."""

    def __init__(self, features: int, outputs: int, dtype: type[np.floating[Any]] = np.float32) -> None:
        self._shapes = shapes_of(features, outputs)
        size = sum((inputs + 1) * units for inputs, units in self._shapes)
        self.parameters, self.gradients, self._first_moment, self._second_moment = np.zeros((4, size), dtype)
        self.layers, self._layer_gradients = self._split(self.parameters), self._split(self.gradients)
        self.mean, self.scale = np.zeros(features, dtype), np.ones(features, dtype)
        self._steps = 0

    def _split(self, numbers: Floats) -> list[tuple[Floats, Floats]]:
        """Return each layer's weights and biases, as views of one flat array."""
        layers = []
        for inputs, units in self._shapes:
            weights, biases, numbers = np.split(numbers, [inputs * units, (inputs + 1) * units])
            layers.append((weights.reshape(inputs, units), biases))
        return layers

    @property
    def is_blank(self) -> bool:
        """Whether the output is only the last biases. Such a network cannot learn until it is randomised."""
        return not self.layers[1][0].any()

    def randomise(self, random: np.random.Generator) -> None:
        """Give the hidden layers random weights. The last layer is left alone, so a blank network's output stays."""
        for weights, biases in self.layers[:-1]:
            weights[:], biases[:] = random.standard_normal(weights.shape) * (2 / len(weights)) ** 0.5, 0

    def fit_normalisation(self, rows: Bytes) -> None:
        """Take the features' means and deviations from these rows, without changing the network's output."""
        weights, biases = self._first_layer()
        self.mean[:], self.scale[:] = rows.mean(axis=0), 1 / np.maximum(rows.std(axis=0), _MIN_STD)
        self.layers[0][0][:], self.layers[0][1][:] = weights / self.scale[:, None], biases + self.mean @ weights

    def _first_layer(self) -> tuple[Floats, Floats]:
        """Return the first layer's weights and biases with the normalisation folded in."""
        weights = self.layers[0][0] * self.scale[:, None]
        return weights, (self.layers[0][1] - self.mean @ weights).astype(weights.dtype, copy=False)

    def forward(self, rows: Bytes | Floats) -> list[Floats]:
        """Return the activations of every layer, from the features to the logits."""
        activations = [rows.astype(self.parameters.dtype, copy=False)]
        for place, (weights, biases) in enumerate([self._first_layer(), *self.layers[1:]]):
            if place:
                np.maximum(activations[-1], 0, out=activations[-1])
            activations.append(activations[-1] @ weights)
            activations[-1] += biases
        return activations

    def backward(self, activations: list[Floats], gradient: Floats) -> None:
        """Fill in `gradients`, given the activations from `forward` and a loss's gradient for each logit."""
        ones = np.ones(len(gradient), gradient.dtype)
        for place, (weights, biases) in reversed(list(enumerate(self._layer_gradients))):
            np.matmul(activations[place].T, gradient, out=weights)
            np.matmul(ones, gradient, out=biases)
            if place:
                gradient = gradient @ self.layers[place][0].T
                gradient *= activations[place] > 0
        weights -= np.outer(self.mean, biases)
        weights *= self.scale[:, None]

    def adam_step(self, rate: float) -> None:
        """Take one step of Adam (Kingma and Ba, 2015) at this learning rate."""
        self._steps += 1
        self._first_moment += (1 - _BETA1) * (self.gradients - self._first_moment)
        self._second_moment += (1 - _BETA2) * (self.gradients**2 + 1e-20 - self._second_moment)  # denormals are slow
        rate *= (1 - _BETA2**self._steps) ** 0.5 / (1 - _BETA1**self._steps)
        self.parameters -= rate * self._first_moment / np.sqrt(self._second_moment)

    def quantised(self) -> Layers:
        """Return the layers as integers, with the normalisation folded in."""
        layers = zip([self._first_layer(), *self.layers[1:]], _SCALES, strict=True)
        return [(_rounded(w * by_w, np.int16), _rounded(b * by_b, np.int32)) for (w, b), (by_w, by_b) in layers]

    @classmethod
    def of(cls, quantised: Layers) -> Self:
        """Return the floating-point network of some quantised layers."""
        network = cls(len(quantised[0][0]), len(quantised[-1][1]))
        for (weights, biases), (w, b), (by_w, by_b) in zip(network.layers, quantised, _SCALES, strict=True):
            weights[:], biases[:] = w / by_w, b / by_b
        return network


def _rounded(numbers: Floats, dtype: Any) -> Any:
    limit = min(np.iinfo(dtype).max, 2**30)
    return np.rint(numbers).clip(-limit, limit).astype(dtype)
