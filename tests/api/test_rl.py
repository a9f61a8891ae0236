"""The PettingZoo environment plays the same games as a run, hides what it should, and can be copied."""

import copy
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import bluffsim
from bluffsim import rl
from bluffsim.cheat import PASS, lay, make_cards, make_view
from bluffsim.sim.core.variants import games
from bluffsim.sim.games.cheat.encoding import CheatEncoding
from bluffsim.sim.variant_loader import ruleset

ROOT = Path(__file__).parents[2]
VARIANTS = [
    *(f"{name}:max_turns=25" for name in games()["cheat"].variants),
    *games()["donut"].variants,
    "same-rank+jokers+discard-fours:miscount=3,players=10,callers=random,max_turns=25",
    "alternating+judge+open-season+animal-activity+donut-round:recall=0.5,players=6",
]


def finish(env, choose):
    """Each agent's reward, and whether it was cut off."""
    outcome = {}
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        assert env.observation_space(agent).contains(seen)
        outcome[agent] = reward, truncated
        env.step(None if terminated or truncated else choose(seen))
    return outcome


def at_random(seed):
    generator = np.random.default_rng(seed)
    return lambda seen: generator.choice(np.flatnonzero(seen["action_mask"]))


# PettingZoo advises against a dict, though that is how it carries a mask, and exempts its own games by name.
@pytest.mark.filterwarnings("ignore:Observation (is not a NumPy|space for each agent|numpy array is all zeros)")
@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")
@pytest.mark.parametrize("variant", VARIANTS)
def test_pettingzoo_accepts_it(variant):
    api_test(rl.env(variant), num_cycles=60)
    seed_test(lambda: rl.env(variant), num_cycles=60)


@pytest.mark.parametrize("variant", ["multi-card:miscount=3,players=2,max_turns=300", VARIANTS[-1]])
def test_every_unmasked_action_is_legal_and_rewards_add_up(variant):
    env = rl.env(variant)
    for seed in range(10):
        env.reset(seed)
        rewards, cut_off = zip(*finish(env, at_random(seed)).values(), strict=True)
        assert sum(rewards) == pytest.approx(0) and max(rewards) == (0 if cut_off[0] else 1)


def test_a_game_that_is_cut_off_is_truncated():
    env = rl.env("classic:max_turns=3")
    env.reset(1)
    assert set(finish(env, at_random(1)).values()) == {(0, True)}


def test_every_legal_play_can_be_made():
    variant = "up-down+passing+miscount"
    view, encoding = make_view("play", variant=variant, hand="2 2 K", rank=5), CheatEncoding(ruleset(variant))

    def plays(draft):
        if draft and (play := encoding.answer("play", view, draft)) is not None:
            return {play}
        return {play for action in encoding.legal("play", view, draft) for play in plays([*draft, action])}

    laid = ["2", "K", "2 2", "2 K"]
    assert plays([]) == {PASS, *(lay(make_cards(cards), rank, 1) for cards in laid for rank in (4, 6))}


@pytest.mark.parametrize("render_mode", [None, "ansi"])
def test_an_agent_that_copies_a_bot_plays_the_games_of_a_run(render_mode):
    copied = bluffsim.Strategy(claim=lambda view: view.truth, guess=lambda view: view.claim.believed, base="simple")
    result = bluffsim.run(
        "animal-bluff",
        strategy=["simple", copied, "simple"],
        fixed_seats=True,
        games=30,
        seed=5,
        rows=True,
        compile=False,
    )
    env = rl.env("animal-bluff", strategy=["simple", None, "simple"], render_mode=render_mode)
    first_claim = env.action_names.index("claim 1")

    def choose(seen):
        if seen["observation"][env.fields["decision"]][0]:
            return first_claim + seen["observation"][env.fields["truth"]].argmax()
        return env.action_names.index("true")

    won = []
    for game in range(30):
        env.reset(None if game else 5)
        won.append(finish(env, choose)["seat_2"][0] == 1)
    assert any(won) and won == list(result.rows["winner"] == 2)
    assert ("wins after" in env.render()) if render_mode else env.render() is None


def test_an_observation_does_not_depend_on_the_cards_that_another_laid():
    def after(cards, claim):
        env = rl.env("miscount:notice=0")
        env.reset(1)
        for place in cards:
            held = [name for name, legal in zip(env.action_names, env.last()[0]["action_mask"], strict=True) if legal]
            env.step(env.action_names.index([name for name in held if name.startswith("lay")][place]))
        env.step(env.action_names.index(claim))
        assert env.agent_selection == "seat_2"
        return [env.observe(agent)["observation"].tolist() for agent in env.agents]

    one, two = after([0], "claim 5"), after([-1, -1], "claim 5 -1")
    assert one[0] != two[0] and one[1:] == two[1:] and any(one[1])
    assert after([0], "claim 6")[1] != one[1]


def rest_of_game(env, seed):
    """All that it shows from here to the end of the game."""
    shown, choose = [], at_random(seed)
    for _ in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        assert env.state_space.contains(env.state())
        shown.append((seen["observation"].tolist(), env.state().tolist(), reward, truncated, env.render()))
        env.step(None if terminated or truncated else choose(seen))
    return shown


class Grudge:
    """It keeps things in all three places: its object, its memory and the history."""

    BASE = "simple"

    def __init__(self):
        self.asked = 0

    def doubt(self, view):
        self.asked += 1
        view.memory[0] += view.count
        return (self.asked + int(view.memory[0]) + sum(turn.count for turn in view.history)) % 4 == 0


@pytest.mark.parametrize(
    "twin_of", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["copy", "pickle"]
)
@pytest.mark.parametrize("render_mode", [None, "ansi"])
@pytest.mark.parametrize(
    ("variant", "strategy"),
    [("multi-card:miscount=1,max_turns=20", [None, Grudge, None, "simple"]), (VARIANTS[-1], [None, None, "simple"])],
    ids=["cheat", "donut"],
)
def test_a_copy_plays_on_as_the_original_does_and_leaves_it_alone(twin_of, render_mode, variant, strategy):
    env, choose, twins = rl.env(variant, strategy=strategy, compile=False, render_mode=render_mode), at_random(1), []
    assert twin_of(env).possible_agents == env.possible_agents
    for steps in (0, 7, 8):  # in Cheat, one of those is in the middle of a play
        env.reset(3)
        for _ in range(steps):
            env.step(choose(env.last()[0]))
        twins = [twin_of(env), twin_of(twin_of(env))]
        other = rest_of_game(twins[0], 1)
        assert rest_of_game(env, 2) == rest_of_game(twins[1], 2) != other
    (ended := twin_of(env)).reset()
    assert ended.game_number == 2


def test_a_pickle_opens_in_another_process():
    env = rl.env("classic:max_turns=9", strategy=[None, "simple"])
    env.reset(1)
    for _ in range(2):  # a card, and its claim
        env.step(at_random(1)(env.last()[0]))
    code = "import pickle, sys; env = pickle.load(sys.stdin.buffer); env.step(0); print(env.state().tolist())"
    done = subprocess.run([sys.executable, "-c", code], input=pickle.dumps(env), capture_output=True, cwd=ROOT)
    env.step(0)
    assert done.stdout.decode().strip() == str(env.state().tolist())


def test_the_state_has_every_hand():
    env = rl.env("classic")
    env.reset(1)
    env.step(env.action_names.index("lay 2") + env.last()[0]["observation"][env.fields["hand"]].argmax())
    env.step(env.action_names.index("claim 2"))
    part = {name: env.state()[where] for name, where in env.state_fields.items()}
    hands = part["hands"].reshape(4, -1)
    assert list(hands[0]) == list(part["hand"]) and list(hands.sum(axis=1)) == [13, 13, 13, 12]
    assert list(hands.sum(axis=0) + part["pile"]) == [4] * 13 + [0] and list(part["played"]) == list(part["pile"])


@pytest.mark.parametrize("render_mode", [None, "ansi"])
def test_a_game_that_is_cut_off_shows_the_table_as_it_ended(render_mode):
    def after(turns, most):
        env = rl.env(f"classic:max_turns={most}", render_mode=render_mode)
        env.reset(1)
        choose = at_random(1)
        while not env.last()[3] and env.last()[0]["observation"][env.fields["turn"]] <= turns:
            env.step(choose(env.last()[0]))
        return {name: env.observe("seat_3")["observation"][where].tolist() for name, where in env.fields.items()}

    last, going_on = after(6, 6), after(6, 100)  # where seat 3 is about to play the seventh turn
    assert last["decision"] == [0, 0] and going_on["decision"] == [1, 0] and sum(last["record_plays"]) == 6
    assert {name for name in last if last[name] != going_on[name]} <= {"decision", "turn", "allowed", "mover"}


def test_wrong_input():
    env = rl.env()
    with pytest.raises(bluffsim.InputError, match="reset"):
        env.step(0)
    env.reset(1)
    for action in (0, -1, 999, None, 3.0, "pass"):
        with pytest.raises(bluffsim.InputError, match=r"It may take: \d+ \(lay"):
            env.step(action)
    with pytest.raises(bluffsim.InputError, match="The seed"):
        env.reset(-1)
    with pytest.raises(bluffsim.InputError, match="No seat is left"):
        rl.env(strategy=["simple"])
    with pytest.raises(bluffsim.InputError, match="render mode"):
        rl.env(render_mode="rgb_array")


def test_without_the_extra():
    code = "import sys; sys.modules['pettingzoo'] = None; import bluffsim.rl"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT)
    assert "pip install pettingzoo" in done.stderr.splitlines()[-1]
