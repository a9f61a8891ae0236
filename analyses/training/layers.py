"""The compiled arithmetic of `network.py`: a layer's two passes, and its normalisation."""

import numpy as np
from numpy.typing import NDArray

from bluffsim.sim.compiler.array_kernels import array_kernel
from bluffsim.sim.compiler.jit import stack_record
from bluffsim.sim.compiler.sparse_layer import add_outer_products, multiply
from bluffsim.sim.engine.policy import policy_net
from bluffsim.sim.engine.policy.policy_net import BATCH, UNIT_BITS, WEIGHT_BITS, Workspace, net_at, set_inputs

Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]

NO_FLOOR = -1e30
_LOGIT_UNIT = np.float32(np.log(2) / 2 ** (WEIGHT_BITS + UNIT_BITS))

_new_workspace = stack_record(Workspace.layout)


@array_kernel
def quantised_logits(address: int, rows: Bytes, logits: Floats) -> None:
    """Fill in the first logits of each row by the `PolicyNet` at an address, which is quicker than floating point."""
    net, workspace = net_at(address), _new_workspace()
    for first in range(0, len(rows), BATCH):
        count = min(BATCH, len(rows) - first)
        for n in range(count):
            set_inputs(net, workspace, n, int(rows.ctypes.data + (first + n) * rows.strides[0]), 1)
        policy_net.forward(net, workspace, 0, count)
        for n in range(count):
            for output in range(logits.shape[1]):
                logits[first + n, output] = workspace.logits[n, output] * _LOGIT_UNIT


@array_kernel
def forward(inputs: Bytes | Floats, weights: Floats, biases: Floats, floor: float, outputs: Floats) -> None:
    """Fill in a layer's outputs. A `floor` of 0 makes its units ReLUs."""
    multiply(inputs, weights, biases, floor, outputs)


@array_kernel
def parameter_gradients(inputs: Bytes | Floats, gradients: Floats, of_weights: Floats, of_biases: Floats) -> None:
    """Add to the gradients of a layer's weights and biases, given those of its outputs."""
    add_outer_products(inputs, gradients, of_weights)
    for row in range(len(gradients)):
        for unit in range(len(of_biases)):
            of_biases[unit] += gradients[row, unit]


@array_kernel
def stop_at_inactive_units(gradients: Floats, activations: Floats) -> None:
    """Zero the gradient of each ReLU whose activation is 0. Both arrays are flat."""
    for place in range(len(gradients)):
        gradients[place] = gradients[place] if activations[place] > 0 else 0


@array_kernel
def fold(weights: Floats, biases: Floats, mean: Floats, scale: Floats, folded: Floats, folded_biases: Floats) -> None:
    """Fill in the first layer that takes raw features, given the one that takes normalised features."""
    for unit in range(len(biases)):
        folded_biases[unit] = biases[unit]
    for feature in range(len(mean)):
        for unit in range(len(biases)):
            folded[feature, unit] = weights[feature, unit] * scale[feature]
            folded_biases[unit] -= mean[feature] * folded[feature, unit]


@array_kernel
def unfold_gradients(of_weights: Floats, of_biases: Floats, mean: Floats, scale: Floats) -> None:
    """Turn the gradients of the folded first layer into those of the one that takes normalised features."""
    for feature in range(len(mean)):
        for unit in range(len(of_biases)):
            of_weights[feature, unit] = (of_weights[feature, unit] - mean[feature] * of_biases[unit]) * scale[feature]
