"""The gradients, the quantisation and the TD(λ) targets of training, checked against slower ways to compute them."""

import numpy as np
import pytest

from bluffsim.analyses.training import losses
from bluffsim.analyses.training.network import Network, logits_of
from bluffsim.sim.engine.policy import policy_net
from bluffsim.sim.engine.policy.obs_buffer import ACTIONS
from bluffsim.sim.engine.policy.rollout_buffer import MAX_OPTIONS
from bluffsim.strategies.learned.player import load_weights

FEATURES, ROWS = 72, 9  # more than one mask's worth of features, and of rows than a tile has
SIZES = pytest.mark.parametrize("hidden", [(64, 64), (64, 32), (32, 32)])


def some_network(random, hidden=(64, 32)):
    network = Network(FEATURES, hidden)
    rows = random.integers(0, 12, (ROWS, FEATURES), np.uint8) * (random.random((ROWS, FEATURES)) < 0.5)
    network.fit_normalisation(rows)
    network.parameters[:] = 0.1 * random.standard_normal(len(network.parameters))
    network.move_towards(network, 0)
    return network, rows


def slow_logits(network, parameters, rows):
    units, layers = (rows - network.mean.astype(float)) * network.scale, network._split(parameters)
    for weights, biases in layers[:-1]:
        units = np.maximum(units @ weights + biases, 0)
    return units @ layers[-1][0] + layers[-1][1]


def numerical_gradients(numbers, loss, places):
    found = []
    for place in places:
        was = numbers[place]
        numbers[place] = was + 1e-6
        up = loss()
        numbers[place] = was - 1e-6
        found.append((up - loss()) / 2e-6)
        numbers[place] = was
    return found


@SIZES
def test_a_networks_logits_and_gradients_are_those_of_plain_numpy(hidden):
    random = np.random.default_rng(1)
    (network, rows), wanted = some_network(random, hidden), random.standard_normal((ROWS, 32)).astype(np.float32)
    units, exact = network.forward(rows), network.parameters.astype(float)
    assert units[-1] == pytest.approx(slow_logits(network, exact, rows), abs=1e-4)
    network.backward(units, 2 * (units[-1] - wanted))
    places = np.arange(0, len(exact), 23)
    nudged = numerical_gradients(exact, lambda: np.sum((slow_logits(network, exact, rows) - wanted) ** 2), places)
    assert network.gradients[places] == pytest.approx(nudged, abs=1e-3)


def test_the_policy_gradients_are_those_of_the_regularised_clipped_loss():
    random, options, pull = np.random.default_rng(2), np.array([1, 3, 1, 2, 1, 1], np.int32), 0.3
    scores, magnet = random.standard_normal((2, ROWS, policy_net.ACTIONS))
    legal = random.integers(1, 2**policy_net.ACTIONS, ROWS) | 0b100
    allowed = np.split(legal[:, None] >> np.arange(policy_net.ACTIONS) & 1 == 1, np.cumsum(options)[:-1])
    chosen = ((options - 1) * policy_net.ACTIONS + 2).astype(np.int32)
    weight, gain = random.uniform(1, 4, len(options)), np.array([1.0, -1, 1, -1, 1, -1])

    def chances(numbers):
        odds = [
            np.exp(part) * may for part, may in zip(np.split(numbers, np.cumsum(options)[:-1]), allowed, strict=True)
        ]
        return [(part / part.sum()).ravel() for part in odds]

    def taken():
        return np.array([now[action] for now, action in zip(chances(scores), chosen, strict=True)])

    def loss():
        ratio = taken() / before
        apart = [p[p > 0] @ np.log(p[p > 0] / q[p > 0]) for p, q in zip(chances(scores), chances(magnet), strict=True)]
        return weight @ (pull * np.array(apart) - np.minimum(ratio * gain, ratio.clip(0.8, 1.2) * gain))

    before = taken() / [1.1, 0.9, 1.5, 1.5, 0.5, 0.5]  # within the clip, and past each end of it either way
    slopes = losses.policy_gradients(scores, legal, options, chosen, before, weight, gain, pull * (scores - magnet))
    assert slopes.ravel() == pytest.approx(numerical_gradients(scores.ravel(), loss, range(scores.size)), abs=1e-4)


def test_refitting_the_normalisation_changes_no_logit():
    random = np.random.default_rng(3)
    network, rows = some_network(random)
    before = network.forward(rows)[-1]
    network.fit_normalisation(random.integers(0, 100, (50, FEATURES), np.uint8))
    network.move_towards(network, 0)
    assert network.forward(rows)[-1] == pytest.approx(before, abs=1e-4)


@SIZES
def test_the_compiled_logits_are_exact_integers_and_near_the_floats(hidden):
    """So they are the same on every CPU."""
    network, rows = some_network(np.random.default_rng(4), hidden)
    layers = network.quantised()
    logits = logits_of(load_weights(policy_net.PolicyNet(), layers), rows)
    units = rows.astype(np.int64)
    for (weights, biases), shift in zip(
        layers[:2], (policy_net.WEIGHT_BITS - policy_net.UNIT_BITS, policy_net.WEIGHT_BITS), strict=True
    ):
        units = (units @ weights + biases >> shift).clip(0, 2**15 - 1)
    exact = units @ layers[2][0] + layers[2][1]
    unit = np.log(2) / 2 ** (policy_net.WEIGHT_BITS + policy_net.UNIT_BITS)
    assert np.array_equal(np.rint(logits / unit), exact)
    assert logits == pytest.approx(network.forward(rows)[-1], abs=0.1)


@pytest.mark.parametrize(
    ("outcome", "bootstrap_weight", "shaping_coef", "first", "last"),
    [
        ([0, 1, 0], 0.0, 0.0, [0, 1, 0], [1, 0, 0]),  # the last position counts the seats from the winner
        ([0, 0, 1], 0.0, 0.0, [0, 0, 1], [0, 0, 1]),
        ([0, 1, 0], 0.5, 0.0, [0.3, 0.7, 0], [1, 0, 0]),
        ([0, 1, 0], 0.0, 0.5, [0.75, 0.25, 0], [1, 0, 0]),  # two turns, in each of which the first seat may be given it
        ([1, 1, 0], 0.0, 0.0, [1, 1, 0], [1, 1, 0]),
        (None, 0.0, 0.0, [0.6, 0.4, 0], None),
    ],
)
def test_a_states_td_lambda_target_looks_ahead_to_who_wins(outcome, bootstrap_weight, shaping_coef, first, last):
    values, scores = np.float32([[0.5, 0.5, 0], [0.4, 0.6, 0]]), np.float32([[1, 0], [0, 1]])
    targets, game, turn = np.empty_like(values), np.int32([0, 0]), np.int32([3, 5])
    known = losses.td_lambda_targets(
        values,
        scores,
        np.int16([0, 1]),
        game,
        turn,
        np.float32([outcome or [0, 0, 0]]),
        np.array([outcome is not None]),
        bootstrap_weight,
        np.float32([shaping_coef] * 2),
        targets,
    )
    assert known.tolist() == [True, last is not None]
    assert targets[known] == pytest.approx(np.array([first, last] if last else [first]))


@pytest.mark.parametrize("luck", [0, 0.25, 0.999])
def test_hundreds_of_equally_likely_actions_are_sampled_evenly(luck):
    """A lead in Cheat can have 13 ranks to claim and 15 actions for each, and their odds add up to over 2³¹."""
    workspace = policy_net.Workspace()
    workspace.options, np.asarray(workspace.legal)[:] = MAX_OPTIONS, 2**ACTIONS - 1
    count = MAX_OPTIONS * ACTIONS
    assert policy_net.sample(workspace, 0, luck) == (int(luck * count), 1 / count)


def test_once_clipped_a_network_plays_as_its_quantised_copy_does():
    network, rows = some_network(np.random.default_rng(3))
    network.layers[0][0][5, 7], network.layers[2][0][3, 1] = 500, -40
    network.move_towards(network, 0)

    def mismatch():
        return np.abs(Network.of(network.quantised()).forward(rows)[-1] - network.forward(rows)[-1]).max()

    assert mismatch() > 1
    network.clip()
    assert mismatch() < 0.05
