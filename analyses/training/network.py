"""The small floating-point network that `ppo.py` trains, and its quantisation to the integers that the engine runs."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from math import log, prod
from typing import Any, Self

import numpy as np

from bluffsim.analyses.training import layers
from bluffsim.analyses.training.layers import NO_FLOOR, Bytes, Floats
from bluffsim.analyses.training.soap import Soap
from bluffsim.sim.engine.batch.record import CACHE_LINE
from bluffsim.sim.engine.policy.obs_buffer import ACTIONS
from bluffsim.sim.engine.policy.policy_net import MAX_HIDDEN, UNIT_BITS, WEIGHT_BITS, PolicyNet
from bluffsim.strategies.learned.player import Layers

_MIN_STD = 0.5  # a feature that is seldom seen is not magnified beyond this
_LARGEST_WEIGHT = 2**15 - 1  # once quantised
_NO_BIASES = np.zeros(MAX_HIDDEN, np.float32)
# For each layer, the factors that quantise its weights and its biases. Quantised logits are in base 2.
_SCALES = (
    (2**WEIGHT_BITS, 2**WEIGHT_BITS),
    (2**WEIGHT_BITS, 2 ** (WEIGHT_BITS + UNIT_BITS)),
    (2**WEIGHT_BITS / log(2), 2 ** (WEIGHT_BITS + UNIT_BITS) / log(2)),
)


class Network:
    """A perceptron with two hidden ReLU layers, whose features are normalised to a mean of 0 and a deviation of 1."""

    def __init__(self, features: int, hidden: Sequence[int]) -> None:
        self._shapes = list(pairwise([features, *hidden, ACTIONS]))
        size = sum((inputs + 1) * units for inputs, units in self._shapes)
        self.parameters, self.gradients = _aligned(2, size)
        self.layers, self._layer_gradients = self._split(self.parameters), self._split(self.gradients)
        self.mean, self.scale = np.zeros(features, np.float32), np.ones(features, np.float32)
        self._folded = _aligned(features, hidden[0]), _aligned(hidden[0])
        self._transposed = [_aligned(units, inputs) for inputs, units in self._shapes[1:]]

    def _matrices(self, numbers: Floats) -> list[Floats]:
        """Return a matrix for each layer, as views of one flat array. Its last row is the biases."""
        parts = np.split(numbers, np.cumsum([(inputs + 1) * units for inputs, units in self._shapes[:-1]]))
        return [part.reshape(-1, units) for part, (_, units) in zip(parts, self._shapes, strict=True)]

    def _split(self, numbers: Floats) -> list[tuple[Floats, Floats]]:
        """Return each layer's weights and biases, as views of one flat array."""
        return [(matrix[:-1], matrix[-1]) for matrix in self._matrices(numbers)]

    @property
    def is_blank(self) -> bool:
        """Whether the output is only the last biases. Such a network cannot learn until it is randomised."""
        return not self.layers[1][0].any()

    def randomise(self, random: np.random.Generator) -> None:
        """Give the hidden layers random weights. The last layer is left alone, so a blank network's output stays."""
        for weights, biases in self.layers[:-1]:
            weights[:], biases[:] = random.standard_normal(weights.shape) * (2 / len(weights)) ** 0.5, 0
        self._fold()

    def fit_normalisation(self, rows: Bytes) -> None:
        """Take the features' means and deviations from these rows, without changing the network's output."""
        weights, biases = self._folded
        self.mean[:], self.scale[:] = rows.mean(axis=0), 1 / np.maximum(rows.std(axis=0), _MIN_STD)
        self.layers[0][0][:] = weights / self.scale[:, None]
        self.layers[0][1][:] = biases + (self.mean[:, None] * weights).sum(axis=0)

    def _fold(self) -> None:
        """Remake the first layer with the normalisation folded in. Call it whenever the parameters change."""
        layers.fold(*self.layers[0], self.mean, self.scale, *self._folded)

    def forward(self, rows: Bytes) -> list[Any]:
        """Return the activations of every layer, from the features to the logits."""
        activations: list[Any] = [rows]
        for (weights, biases), floor in zip([self._folded, *self.layers[1:]], (0.0, 0.0, NO_FLOOR), strict=True):
            activations.append(np.empty((len(rows), len(biases)), np.float32))
            layers.forward(activations[-2], weights, biases, floor, activations[-1])
        return activations

    def backward(self, activations: list[Any], of_logits: Floats) -> None:
        """Fill in `gradients`, given the activations from `forward` and a loss's gradient for each logit."""
        gradient, self.gradients[:] = of_logits, 0
        for place in (2, 1):
            inputs, transposed = activations[place], self._transposed[place - 1]
            layers.parameter_gradients(inputs, gradient, *self._layer_gradients[place])
            transposed[:], of_inputs = self.layers[place][0].T, np.empty_like(inputs)
            layers.forward(gradient, transposed, _NO_BIASES, NO_FLOOR, of_inputs)
            layers.stop_at_inactive_units(of_inputs.ravel(), inputs.ravel())
            gradient = of_inputs
        layers.parameter_gradients(activations[0], gradient, *self._layer_gradients[0])
        layers.unfold_gradients(*self._layer_gradients[0], self.mean, self.scale)

    @cached_property
    def _optimisers(self) -> list[Soap]:
        return list(map(Soap, self._matrices(self.parameters), self._matrices(self.gradients)))

    def step(self, rate: float) -> None:
        """Take one step of the optimiser against `gradients`, at this learning rate."""
        for optimiser in self._optimisers:
            optimiser.step(rate)
        self._fold()

    def clip(self) -> None:
        """Keep the weights within what 16 bits hold, so that the network that plays is the one that is trained.

        In long training, the weight of a decisive feature would otherwise grow past that.
        """
        for (weights, _), (by_w, _), scale in zip(self.layers, _SCALES, (self.scale[:, None], 1, 1), strict=True):
            weights.clip(-_LARGEST_WEIGHT / by_w / scale, _LARGEST_WEIGHT / by_w / scale, out=weights)
        self._fold()

    def move_towards(self, other: "Network", share: float) -> None:
        """Move the parameters this share of the way to those of a network with the same normalisation."""
        self.parameters += np.float32(share) * (other.parameters - self.parameters)
        self._fold()

    def quantised(self) -> Layers:
        """Return the layers as integers, with the normalisation folded in."""
        parts = zip([self._folded, *self.layers[1:]], _SCALES, strict=True)
        return [(_rounded(w * by_w, np.int16), _rounded(b * by_b, np.int32)) for (w, b), (by_w, by_b) in parts]

    @classmethod
    def of(cls, quantised: Layers) -> Self:
        """Return the floating-point network of some quantised layers."""
        network = cls(len(quantised[0][0]), [len(biases) for _, biases in quantised[:-1]])
        for (weights, biases), (w, b), (by_w, by_b) in zip(network.layers, quantised, _SCALES, strict=True):
            weights[:, : len(b)], biases[: len(b)] = w / by_w, b / by_b
        network._fold()
        return network


def logits_of(net: PolicyNet, rows: Bytes, outputs: int = ACTIONS) -> Floats:
    """Return the first logits of each row by a quantised network. The bytes of a row must be contiguous."""
    logits = np.empty((len(rows), outputs), np.float32)
    layers.quantised_logits(net.address, rows, logits)
    return logits


def _aligned(*shape: int) -> Floats:
    """Return zeros that start at a cache line, since a vector that straddles two costs double."""
    raw = np.zeros(prod(shape) + CACHE_LINE, np.float32)
    return raw[-raw.ctypes.data % CACHE_LINE // raw.itemsize :][: prod(shape)].reshape(shape)


def _rounded(numbers: Floats, dtype: Any) -> Any:
    limit = _LARGEST_WEIGHT if dtype is np.int16 else 2**30
    return np.rint(numbers).clip(-limit, limit).astype(dtype)
