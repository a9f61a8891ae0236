"""Computes the exact best response to a learned player of two-player `number-bluff`, for `learning.py`.

`bluffsim exploit` cannot be exact here, since a learned player goes by the last turn. That is all that it goes by,
beside the discards, the lives and its card, so every such state can be listed and put to its networks.
"""

from itertools import combinations, product

import numpy as np
from numba import njit

from bluffsim.analyses.training import losses
from bluffsim.analyses.training.network import logits_of
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.engine.batch.record import LANES
from bluffsim.sim.engine.policy.obs_buffer import ACTIONS
from bluffsim.sim.engine.policy.policy_net import PolicyNet
from bluffsim.sim.engine.policy.position_entry import position_entry
from bluffsim.sim.engine.policy.rollout_buffer import POSITIONS, RolloutBuffer
from bluffsim.sim.engine.strategy_loop import strategy_loop_entry
from bluffsim.sim.games.donut.cards import HIGHER, LOWER, NO_PLACE, SAME
from bluffsim.sim.games.donut.kernels.block import CLAIM, GUESS
from bluffsim.strategies.donut.trainable.learner import FURTHEST, GONE_ABOVE, GONE_BELOW, TRUTH
from bluffsim.strategies.learned.player import LearnedPlayer, bot_with, load_weights

GONE, SPEAKER_LIVES, GUESSER_LIVES, LAST_CARD, LAST_CLAIM, LAST_GUESS, TURN = range(7)
SPAN = 16  # at least the number of cards, and a whole number of vectors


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
    net, buffer.min_keep_chance, buffer.position_entry = nets[decision], 1.0, position_entry(game).address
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
    targets = [(np.asarray(getattr(t, name)), column) for name, column in (columns | {"claim": claims}).items()]
    actions = np.arange(ACTIONS if decision == CLAIM else SAME + 1)
    for first in range(0, len(states), POSITIONS):
        buffer.positions = buffer.steps = buffer.rows = 0
        for start in range(first, min(first + POSITIONS, len(states)), LANES):
            t.width = width = min(LANES, len(states) - start)
            for target, column in targets:
                target[:width] = column[start : start + width]
            assert not call(t.address) and buffer.rows == start + width - first
        scores = logits_of(net, np.asarray(buffer.row).view(np.uint8)[: buffer.rows], len(actions))
        scores[np.asarray(buffer.legal)[: buffer.rows, None] >> actions & 1 == 0] = -1e9
        losses.softmax(scores)
        chances.append(scores)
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


@njit
def payoffs(at, states, index, claims, speaking):
    """Return the responder's wins when the player speaks, by its own card, the player's card, and guess and claim."""
    gone, its_lives, my_lives = states[at, GONE], states[at, SPEAKER_LIVES], states[at, GUESSER_LIVES]
    cards = claims.shape[1]
    wins = np.zeros((cards, cards, 3 * SPAN), np.float32)
    for card in range(cards):
        for claim in range(0 if gone >> card & 1 else cards):
            for place, guess in enumerate((HIGHER, LOWER, SAME)):
                right = guess == right_answer(claim, card)
                then = index[gone | 1 << card, my_lives - (not right), card, claim, guess]
                for mine in range(cards):
                    if mine != card and (its_lives == right or my_lives > (not right)):
                        value = 1.0 if its_lives == right else speaking[then, mine]
                        wins[mine, card, place * SPAN + claim] = claims[at, card, claim] * value
    return wins


@njit(fastmath=True, inline="always")
def answer_claims(wins, mine, belief, sums):
    """Return the responder's wins when it holds `mine` and answers each claim best. `belief` weights the other card."""
    sums[:] = 0
    for card in range(len(belief)):
        if belief[card] > 1e-12:
            for place in range(3 * SPAN):
                sums[place] += belief[card] * wins[mine, card, place]
    total = np.float32(0)
    for claim in range(SPAN):
        total += max(sums[claim], sums[SPAN + claim], sums[2 * SPAN + claim])
    return total


@njit(fastmath=True)
def best_response(states, starts, index, claims, guesses):
    """Return the responder's chance of winning from each seat. `speaking` has it by state and card when it speaks.

    The states from each of `starts` to the next differ only in their last turn, so they lead to the same states.
    """
    cards = claims.shape[1]
    speaking, belief, sums = np.zeros((len(states), cards)), np.zeros(cards, np.float32), np.zeros(3 * SPAN, np.float32)
    for group in range(len(starts) - 2, -1, -1):
        first, count = starts[group], starts[group + 1] - starts[group]
        gone, my_lives, its_lives = states[first, GONE], states[first, SPEAKER_LIVES], states[first, GUESSER_LIVES]
        left = cards - states[first, TURN]
        for mine in range(cards):
            for claim in range(0 if gone >> mine & 1 else cards):
                totals = np.zeros(count)
                for guess in (HIGHER, LOWER, SAME):
                    right = guess == right_answer(claim, mine)
                    is_won, goes_on = its_lives == (not right), its_lives > (not right) and my_lives > right
                    then = index[gone | 1 << mine, its_lives - (not right), mine, claim, guess] if goes_on else 0
                    wins = (
                        payoffs(then, states, index, claims, speaking) if goes_on else np.zeros((0, 0, 0), np.float32)
                    )
                    for n in range(count):
                        for card in range(cards):
                            belief[card] = guesses[first + n, card, claim, guess] / (left - 1) * (card != mine)
                        totals[n] += belief.sum() * is_won
                        for drawn in range(cards * goes_on):
                            if not states[then, GONE] >> drawn & 1:
                                totals[n] += answer_claims(wins, drawn, belief, sums) / (left - 2)
                for n in range(count):
                    speaking[first + n, mine] = max(speaking[first + n, mine], totals[n])
    belief[:], wins = 1 / (cards - 1), payoffs(0, states, index, claims, speaking)
    second = [answer_claims(wins, mine, belief, sums) for mine in range(cards)]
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
    changes = np.any(np.diff(states[:, [GONE, SPEAKER_LIVES]], axis=0, prepend=-1, append=-1), axis=1)
    return best_response(states, np.flatnonzero(changes), index, claims, guesses)
