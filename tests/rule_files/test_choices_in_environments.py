"""An agent, and a `Policy`, at a rule file's choices."""

import copy
import pickle

import numpy as np
import pytest

import bluffsim
from bluffsim import rl
from bluffsim.sim.envs import choice_space
from tests.rule_files.test_choices import SHIELD, SHOWS_SPEAKER, THRIFTY, strategy

# It asks before the first turn and twice in a step, and keeps a global.
AUCTION = """
bids = []
def after_deal(table):
    table.counters[0] = table.ask(1, "start", [0, 1])
def after_turn(table):
    for seat in table.seats:
        bids.append(table.ask(seat, "bid", [0, 1, 2, 3][: 3 + table.counters[0]], n=len(bids)))
    if sum(bids) % 5 == 0 and table.lives(table.speaker):
        table.lose_life(table.speaker)
"""


def by_hash(observations, masks):
    """Take a legal action that depends on all of the observation."""
    keys = (observations.astype(np.int64) * np.arange(1, observations.shape[1] + 1)).sum(axis=1)
    return np.array([np.flatnonzero(mask)[key % mask.sum()] for key, mask in zip(keys, masks, strict=True)])


@pytest.mark.parametrize("game", ["cheat", "donut"])
def test_a_policy_plays_the_games_that_its_agent_did(write, game, monkeypatch):
    if game == "donut":  # so that most options are unknown, and take several actions to reach
        monkeypatch.setattr(choice_space, "pilot_signatures", lambda ruleset, asks: {})
    variant, against = (SHIELD, strategy(THRIFTY)) if game == "cheat" else (write(AUCTION, game), "simple")
    settings = {"max_turns": 40} if game == "cheat" else None
    seen = {"agent": [], "policy": []}

    def act(who, observations, masks):
        seen[who] += [row.tobytes() for row in observations]
        return by_hash(observations, masks)

    envs = rl.vector_env(variant, num_envs=6, against=against, seat=1, settings=settings)
    observations, info = envs.reset(seed=1)
    playing, rewards, choices = np.ones(6, bool), np.zeros(6), 0
    while playing.any():
        assert envs.observation_space.contains(observations)
        choices += observations[playing, envs.fields["choice"]].sum()
        actions = by_hash(observations, info["action_mask"])
        act("agent", observations[playing], info["action_mask"][playing])
        observations, reward, terminated, truncated, info = envs.step(actions)
        rewards += reward * playing
        playing &= ~(terminated | truncated)
    policy = rl.Policy(lambda observations, masks: act("policy", observations, masks))
    options = {"settings": settings, "fixed_seats": True, "games": 6, "seed": 1, "rows": True, "progress": False}
    rows = bluffsim.run(variant, strategy=[policy, against], **options).rows
    assert choices > 3
    assert set(seen["agent"]) <= set(seen["policy"])
    assert (rows["winner"].fillna(0) == 1).tolist() == (rewards == 1).tolist()


@pytest.mark.parametrize("render_mode", [None, "ansi"])
def test_a_copy_at_any_step_plays_on_as_the_original_does(write, render_mode):
    env = rl.env(write(AUCTION, "donut"), strategy=[None, None, "simple"], render_mode=render_mode)
    env.reset(seed=1)
    other, taken = pickle.loads(pickle.dumps(env)), set()
    for _ in env.agent_iter():
        seen, reward, is_over, *_ = env.last()
        assert env.observation_space(env.agent_selection).contains(seen)
        assert (other.last()[0]["observation"].tolist(), other.last()[1]) == (seen["observation"].tolist(), reward)
        assert (other.state().tolist(), other.render()) == (env.state().tolist(), env.render())
        action = None if is_over else by_hash(seen["observation"][None], seen["action_mask"][None])[0]
        taken |= set() if is_over else {env.action_names[action].split()[0]}
        other = copy.deepcopy(other)
        other.step(action)
        env.step(action)
    assert {"start", "bid"} <= taken


def test_only_the_agent_that_was_shown_a_card_observes_it(write):
    env = rl.env(write(SHOWS_SPEAKER, "donut"))
    env.reset(seed=1)
    speaker = env.last()[0]
    env.step(speaker["action_mask"].argmax())
    seen = env.last()[0]["observation"][env.fields["seen"]].reshape(3, -1)
    assert not speaker["observation"][env.fields["seen"]].any()
    assert not seen[:2].any()
    assert seen[2].tolist() == speaker["observation"][env.fields["card"]].tolist()
