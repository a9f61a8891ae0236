"""Computes the exact best response to a learned player of two-player `number-bluff`, for `learning.py`.

`bluffsim exploit` cannot be exact here, since a learned player goes by the last turn. That is all that it goes by,
beside the discards, the lives and its card, so every such state can be listed and put to its networks.
"""

from itertools import combinations, product

import numpy as np
from numba import njit

from bluffsim.analyses.training.network import Network
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.batch.record import LANES
from bluffsim.sim.engine.policy.policy_net import PolicyNet
from bluffsim.sim.engine.policy.rollout_buffer import RolloutBuffer
from bluffsim.sim.engine.strategy_loop import strategy_loop_entry
from bluffsim.sim.games.donut.cards import HIGHER, LOWER, NO_PLACE, SAME
from bluffsim.sim.games.donut.kernels.block import CLAIM, GUESS
from bluffsim.strategies.donut.trainable.learner import FURTHEST, GONE_ABOVE, GONE_BELOW, TRUTH
from bluffsim.strategies.learned.player import LearnedPlayer, bot_with, load_weights

GONE, SPEAKER_LIVES, GUESSER_LIVES, LAST_CARD, LAST_CLAIM, LAST_GUESS, TURN = range(7)


@njit(inline="always")
def right_answer(claim: int, card: int) -> int:
    return SAME if claim == card else HIGHER if claim > card else LOWER


def states_of(cards: int, lives: int) -> np.ndarray:
    """Return every public state, in the order of their turns. The deck must last the game."""
    states = [(0, lives, lives, 0, 0, HIGHER, 0)]
    for turn in range(1, 2 * lives - 1):
        for gone, speaker in product(combinations(range(cards), turn), range(1, lives + 1)):
            if 1 <= (guesser := 2 * lives - turn - speaker) <= lives:
                lasts = product(gone, range(cards), (HIGHER, LOWER, SAME))
                states += [(sum(1 << card for card in gone), speaker, guesser, *last, turn) for last in lasts]
    return np.array(states)


def chances_of(
    player: LearnedPlayer, decision: int, states: np.ndarray, held: np.ndarray, claims: np.ndarray
) -> np.ndarray:
    """Return each action's probability in each state, holding the card in `held`. The engine makes the features."""
    game, buffer = player.ruleset.game, RolloutBuffer()
    nets = [load_weights(PolicyNet(), layers) for layers in player.networks]
    net, network, buffer.min_keep_chance = nets[decision], Network.of(player.networks[decision]), 1.0
    net.rollout_buffer = buffer.address
    fn = bot_with(nets, game, "learned").decision_fns[GameKernels.of(game).decisions[decision].name]
    t, speaker = GameKernels.of(game).new_block(player.ruleset.rules), states[:, TURN] % 2
    t.decision, t.same_strategy[0], t.nets[0, decision] = decision, 0b11, net.address
    seat, first = speaker if decision == CLAIM else 1 - speaker, states[:, TURN] == 0
    columns = {
        "discards": states[:, GONE],
        "lives": states[:, SPEAKER_LIVES] << 8 * speaker | states[:, GUESSER_LIVES] << 8 * (1 - speaker),
        "living": np.full(len(states), 0b11),
        "turns": states[:, TURN],
        "speaker": speaker,
        "neighbour": 1 - speaker,
        "who": seat,
        "cards": held << 8 * seat,
        "last_card": states[:, LAST_CARD],
        "last_claim": states[:, LAST_CLAIM],
        "last_responses": np.where(first, 0, states[:, LAST_GUESS] << 8 * speaker),
    }
    chances, call = [], strategy_loop_entry(game, decision, fn).call
    for start in range(0, len(states), LANES):
        t.width = min(LANES, len(states) - start)
        for name, column in (columns | {"claim": claims}).items():
            np.asarray(getattr(t, name))[: t.width] = column[start : start + t.width]
        buffer.positions = buffer.steps = buffer.rows = 0
        assert not call(t.address) and buffer.rows == t.width
        scores = network.forward(np.asarray(buffer.row)[: t.width, : net.features // 8].view(np.uint8))[-1]
        legal = np.asarray(buffer.legal)[: t.width, None] >> np.arange(scores.shape[1]) & 1
        odds = np.exp(np.where(legal, scores, -np.inf) - np.where(legal, scores, -np.inf).max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        chances.append(odds if decision == CLAIM else odds[:, : SAME + 1].copy())
    return np.concatenate(chances)


@njit
def as_claims(chances: np.ndarray, gone: np.ndarray, held: np.ndarray, cards: int) -> np.ndarray:
    claims = np.zeros((len(held), cards), np.float32)
    for n, card in enumerate(held):
        for side, nearest_gone in ((-1, GONE_BELOW), (1, GONE_ABOVE)):
            away, passed_one = 0, False
            for other in range(card + side, cards if side > 0 else -1, side):
                if not gone[n] >> other & 1:
                    away += 1
                    claims[n, other] = chances[n, TRUTH + side * away] if away <= FURTHEST else 0
                elif not passed_one:
                    claims[n, other], passed_one = chances[n, nearest_gone], True
        claims[n, card] = chances[n, TRUTH]
    return claims


@njit(fastmath=True)
def answer_claims(at, belief, mine, states, index, claims, speaking):
    """Return the responder's wins when it holds `mine` and the player speaks. `belief` weights the player's cards."""
    gone, its_lives, my_lives = states[at, GONE], states[at, SPEAKER_LIVES], states[at, GUESSER_LIVES]
    total = 0.0
    for claim in range(len(belief)):
        best = 0.0
        for guess in (HIGHER, LOWER, SAME):
            wins = 0.0
            for card in range(len(belief)):
                weight = belief[card] * claims[at, card, claim]
                if card != mine and weight > 1e-9:
                    right = guess == right_answer(claim, card)
                    if its_lives == right:
                        wins += weight
                    elif my_lives > (not right):
                        wins += (
                            weight * speaking[index[gone | 1 << card, my_lives - (not right), card, claim, guess], mine]
                        )
            best = max(best, wins)
        total += best
    return total


@njit(fastmath=True)
def best_response(states, index, claims, guesses):
    """Return the responder's chance of winning from each seat. `speaking` has it by state and card when it speaks."""
    cards = claims.shape[1]
    speaking, belief = np.zeros((len(states), cards)), np.zeros(cards)
    for at in range(len(states) - 1, -1, -1):
        gone, my_lives, its_lives = states[at, GONE], states[at, SPEAKER_LIVES], states[at, GUESSER_LIVES]
        left = cards - states[at, TURN]
        for mine in range(cards):
            for claim in range(0 if gone >> mine & 1 else cards):
                wins = 0.0
                for guess in (HIGHER, LOWER, SAME):
                    belief[:] = guesses[at, :, claim, guess] / (left - 1)
                    belief[mine] = 0
                    right = guess == right_answer(claim, mine)
                    if its_lives == (not right):
                        wins += belief.sum()
                    elif my_lives > right:
                        then = index[gone | 1 << mine, its_lives - (not right), mine, claim, guess]
                        for drawn in range(cards):
                            if not states[then, GONE] >> drawn & 1:
                                wins += answer_claims(then, belief, drawn, states, index, claims, speaking) / (left - 2)
                speaking[at, mine] = max(speaking[at, mine], wins)
    belief[:] = 1 / (cards - 1)
    second = [answer_claims(0, belief, mine, states, index, claims, speaking) for mine in range(cards)]
    return speaking[0].mean(), sum(second) / cards


def best_wins(player: LearnedPlayer) -> tuple[float, float]:
    """Return the best response's chance of winning from seat 1, and from seat 2."""
    rules = player.ruleset.rules
    cards, states = len(rules.faces), states_of(len(rules.faces), rules.lives)
    index = np.zeros((1 << cards, rules.lives + 1, cards, cards, SAME + 1), np.int32)
    index[tuple(states[:, [GONE, SPEAKER_LIVES, LAST_CARD, LAST_CLAIM, LAST_GUESS]].T)] = range(len(states))
    at, held = np.nonzero(states[:, GONE, None] >> np.arange(cards) & 1 == 0)
    claims = np.zeros((len(states), cards, cards), np.float32)
    guesses = np.zeros((len(states), cards, cards, SAME + 1), np.float32)
    spoken = chances_of(player, CLAIM, states[at], held, np.full(len(at), NO_PLACE))
    claims[at, held] = as_claims(spoken, states[at, GONE], held, cards)
    for claim in range(cards):
        guesses[at, held, claim] = chances_of(player, GUESS, states[at], held, np.full(len(at), claim))
    return best_response(states, index, claims, guesses)
