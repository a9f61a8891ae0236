"""A game file is a PettingZoo environment."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import bluffsim
from bluffsim import InputError, rl

GAMES = Path(__file__).parents[1] / "reference" / "games"
LIARS_DICE, SMUGGLERS = str(GAMES / "liars_dice.py"), str(GAMES / "smugglers.py")


def play_out(env):
    """Take the last legal action at each step, and return all that was seen."""
    seen = []
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        seen.append((agent, observation["observation"].tolist(), reward, env.render()))
        env.step(None if terminated or truncated else np.flatnonzero(observation["action_mask"])[-1])
    return seen


def legal(env):
    return [env.action_names[action] for action in np.flatnonzero(env.last()[0]["action_mask"])]


def act(env, *names):
    for name in names:
        env.step(env.action_names.index(name))


def part(env, name):
    return env.last()[0]["observation"][env.fields[name]].tolist()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("variant", [LIARS_DICE, SMUGGLERS])
def test_pettingzoos_own_checks_pass(variant):
    env = rl.env(variant, render_mode="ansi")
    api_test(env, num_cycles=30)
    seed_test(lambda: copy.deepcopy(env), num_cycles=30)


def test_an_agent_sees_its_facts_and_picks_a_named_option(write):
    name = write("""
        from enum import IntEnum

        class Move(IntEnum):
            FOLD = 5
            ALL_IN = 9

        def game(table):
            table.ask(2, "bet", [3, 1], debt=-2.5, hand=[7, 8])
            return [1, 2] if table.ask(1, "move", list(Move), brave=True) == Move.ALL_IN else 3
    """)
    env = rl.env(name)
    env.reset(seed=1)
    assert (env.agent_selection, legal(env)) == ("seat_2", ["bet 1", "bet 3"])
    assert [part(env, name) for name in ("bet.debt", "bet.hand", "bet.hand.length")] == [[-2.5], [7, 8, 0, 0], [2]]
    with pytest.raises(InputError, match="cannot take the action"):
        act(env, "move fold")
    act(env, "bet 3")
    assert [part(env, name) for name in ("choice", "move.brave", "bet.debt")] == [[0, 1], [1], [0]]
    alone = copy.deepcopy(env)
    act(env, "move all in")
    act(alone, "move fold")
    assert list(env.rewards.values()) == pytest.approx([2 / 3, 2 / 3, -2 / 3, -2 / 3])
    assert list(alone.rewards.values()) == pytest.approx([-1 / 3, -1 / 3, 1, -1 / 3])


def test_options_and_lists_that_random_play_never_met_are_within_reach(write):
    name = write("""
        def game(table):
            steps = [1]
            while len(steps) < 40 and table.ask(1, "climb", range(10), steps=steps) == 9:
                steps.append(len(steps) + 1)
            return table.ask(1, "crown", [1, 2, 3, 4] if len(steps) == 40 else [1])
    """)
    env = rl.env(name)
    env.reset(seed=1)
    act(env, *["climb 9"] * 38)
    assert part(env, "climb.steps")[-1] == 39 == part(env, "climb.steps.length")[0]
    act(env, "climb 9", "next other")
    assert (legal(env), part(env, "other")) == (["crown 1", "take other", "next other"], [3])
    act(env, "take other")
    assert env.rewards["seat_3"] == 1


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_as_the_original_does(write, duplicate):
    bot = """
        calls = []

        def declare(view):
            view.memory[0] += 1
            calls.append(view.worth)
            return 1 + (int(view.memory[0]) + sum(calls)) % 4
    """
    env = rl.env(SMUGGLERS, strategy=[write(bot, "bot.py"), None, "bot.py"], render_mode="ansi")
    env.reset(seed=4)
    act(env, "inspect yes", "declare 2", "inspect yes")
    twin = duplicate(env)
    assert play_out(twin) == play_out(env) and not duplicate(env).agents


def test_it_deals_the_games_of_a_run(write):
    write("def declare(view): return 4\ndef inspect(view): return True", "bot.py")
    env = rl.env(SMUGGLERS, strategy=[None, "random"], render_mode="ansi")
    env.reset(seed=5, options={"game": 3})
    told = "\n".join(text for *_, text in play_out(env) if text)
    arguments = {"strategy": ["bot.py", "random"], "fixed_seats": True, "compile": False}
    lines = bluffsim.replay(variant=SMUGGLERS, seed=5, game=3, **arguments).lines
    assert told.splitlines() == list(lines["text"])


def test_a_game_that_is_cut_off_is_truncated(write):
    env = rl.env(
        write("def game(table):\n    while table.ask(1, 'again', [0, 1]): pass\n    return 1") + ":max_turns=2"
    )
    env.reset(seed=1)
    act(env, "again 1", "again 1")
    assert all(env.truncations.values()) and not any([*env.terminations.values(), *env.rewards.values()])


def test_what_a_game_file_lacks_is_refused(write):
    with pytest.raises(InputError, match="no vector environment"):
        rl.vector_env(SMUGGLERS)
    with pytest.raises(InputError, match="cannot play a game file"):
        bluffsim.run(SMUGGLERS, strategy=rl.Policy(lambda observations, masks: masks.argmax(axis=1)))
    with pytest.raises(InputError, match="nothing to do"):
        rl.env(write("def game(table): return 1"))
