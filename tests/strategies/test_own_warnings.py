"""A strategy whose games cannot be trusted to repeat gets a warning, and is told as it played."""

import json
import pickle
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

import bluffsim
from bluffsim.sim.engine import agreement
from bluffsim.sim.jit import compiler
from bluffsim.sim.own import second_run

CHEAT = "multi-card:max_turns=80"
ROUNDS = "def doubt(view, least=0.4):\n    return view.is_last_play or round(view.pile_size / 20, 1) == least"
COUNTS = "def doubt(view):\n    return count() % 3 == 0\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(source, name="bot.py"):
    Path(name).write_text(f"import numpy as np; BASE = 'simple'\n{dedent(source).strip()}\n")
    return name


def run(source=None, variant=CHEAT, strategy="bot.py", **more):
    if source:
        write(source)
    return bluffsim.run(variant, strategy=[strategy, "simple"], **{"games": 8, "seed": 1, "progress": False} | more)


def about_strategies(result):
    return [warning for warning in result.warnings if warning.startswith("The strategy")]


def endings(games):
    return [(game.winner or 0, game.turns) for game in games]


def rows_endings(result):
    return list(zip(result.rows["winner"].fillna(0), result.rows["turns"], strict=True))


def replays(source, games=8, **more):
    return [bluffsim.replay(source, game=game, **{"strategy": "bot.py"} | more) for game in range(1, games + 1)]


def test_a_difference_is_told_with_its_line_and_view_from_the_cache_too(monkeypatch):
    (warning,) = about_strategies(run(ROUNDS, out="r.json"))
    assert "plays differently" in warning and "round() to some decimal places (bot.py, line 3)" in warning
    assert "True compiled, and answered False in Python, when it saw is_last_play=False, pile_size=" in warning
    assert warning in bluffsim.load("r.json").warnings and warning in pickle.loads(pickle.dumps(run())).warnings

    monkeypatch.setattr(compiler, "_entries", {})
    monkeypatch.setattr(compiler, "_compile", None)
    monkeypatch.setattr(agreement, "_ask_both_ways", None)
    assert about_strategies(run(f"# A comment\n{ROUNDS}", seed=2)) == [warning.replace("line 3", "line 4")]
    assert about_strategies(run(compile=False)) == []


def test_a_clean_strategy_is_not_sampled_again_for_another_parameter(monkeypatch):
    assert about_strategies(run("def doubt(view, nerve=0.2):\n    return view.luck < nerve")) == []
    monkeypatch.setattr(agreement, "_sample", None)
    assert about_strategies(run(strategy="bot.py:nerve=0.3")) == []


@pytest.mark.parametrize(
    "command",
    [
        "compare bot.py simple --games 20",
        "sweep --strategy bot.py --vary least=0.4,0.5 --games 10",
        "tune bot.py --against simple --games 300",
        "report --strategy bot.py --players 4 --games 10",
        "replay --strategy bot.py",
    ],
)
def test_every_command_warns(cli, command):
    write(ROUNDS)
    line = f"{command} --variant {CHEAT} --seed 1"
    assert sum("plays differently" in each for each in json.loads(cli(f"{line} --format json").stdout)["warnings"]) == 1


def test_a_game_in_words_warns(cli):
    write(ROUNDS)
    assert "plays differently" in cli(f"replay --strategy bot.py --variant {CHEAT} --seed 1").stdout
    assert "Warning: The strategy" in cli("play --strategy bot.py --variant multi-card --seed 1", "quit\n").stdout


def test_an_exact_exploit_warns():
    write("def guess(view):\n    return 3 if round(view.claim.number / 20, 1) == 0.4 else 1")
    result = bluffsim.exploit("bot.py", variant="number-bluff:players=2,lives=1", seed=1, progress=False)
    assert result.exact and "plays differently" in about_strategies(result)[0]


@pytest.mark.parametrize("compile", [True, False])
def test_replays_and_decisions_are_of_the_games_played(compile):
    result = run(ROUNDS, compile=compile, rows=True, decisions=8, out="r.json")
    assert rows_endings(result) != rows_endings(run(compile=not compile, rows=True))
    assert result.decisions.groupby("deal")["turn"].max().tolist() == result.rows["turns"].tolist()
    assert endings(replays("r.json", 3)) == rows_endings(result)[:3]
    given = {"variant": CHEAT, "strategy": ["bot.py", "simple"], "seed": 1, "compile": compile}
    assert endings(replays(None, **given)) == rows_endings(result)


def test_a_replay_in_python_says_if_it_is_another_game():
    result = run(ROUNDS, rows=True, out="r.json")
    for source in (result, "r.json"):
        for game, ending in zip(replays(source, compile=False), rows_endings(result), strict=True):
            assert endings([game]) == [ending] or "not the game that was played" in repr(game)


def test_a_rendering_environment_plays_as_one_that_does_not():
    from bluffsim import rl

    def seen(**more):
        env, observations = rl.env(CHEAT, strategy=[None, write(ROUNDS)], **more), []
        env.reset(seed=1)
        while not (last := env.last())[2] and not last[3]:
            observations.append(last[0]["observation"].tolist())
            env.step(int(np.flatnonzero(last[0]["action_mask"])[0]))
        return observations

    assert seen(render_mode="ansi") == seen() != seen(compile=False)


def test_what_only_plain_python_can_play_still_replays():
    result = run("def doubt(view):\n    return view.luck < 2 ** -view.count", compile=False, rows=True, out="r.json")
    assert endings(replays("r.json", 2)) == rows_endings(result)[:2]
    (game,) = replays(None, 1, variant=CHEAT, strategy=["bot.py", "simple"], seed=1)
    assert endings([game]) == rows_endings(result)[:1] and "failed in this game when compiled" in game.warnings[-1]


def test_what_is_not_known_to_agree_is_noted_though_the_sample_agrees():
    (warning,) = about_strategies(
        run("def doubt(view):\n    return view.turn == 999 and np.argsort(view.memory)[0] > 0")
    )
    assert "may play differently" in warning and "argsort() without kind='mergesort' (bot.py, line 3)" in warning


def test_the_sample_leaves_a_notebooks_data_as_it_was():
    seen = np.zeros(16)

    def tally(rank, seen=seen):
        seen[rank] += 1
        return seen[rank]

    def doubt(view):
        return view.is_last_play or tally(view.rank) % 7 == 0

    (warning,) = about_strategies(run(strategy=bluffsim.Strategy(doubt, base="simple")))
    assert "plays differently" in warning and "'seen' (changed as it plays)" in warning and not seen.any()


def test_a_sample_that_plain_python_would_never_finish_is_cut_short(monkeypatch):
    monkeypatch.setattr(agreement, "_SECONDS", 0.1)
    result = run("def doubt(view):\n    for n in range(10**15):\n        pass\n    return view.is_last_play")
    assert result.games == 8 and about_strategies(result) == []


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("N = 0\ndef count():\n    global N\n    N += 1\n    return N", "N"),
        ("def count():\n    global N\n    N = globals().get('N', 0) + 1\n    return N", "N"),
        ("SEEN = []\ndef count():\n    SEEN.append(1)\n    return len(SEEN)", "SEEN"),
        ("A = np.zeros(1, int)\ndef count():\n    A[0] += 1\n    return A[0]", "A"),
        ("def count(seen={}):\n    seen[len(seen)] = 1\n    return len(seen)", "seen"),
        ("def count():\n    count.n += 1\n    return count.n\ncount.n = 0", "count"),
        ("class C:\n    n = 0\n    def _up(self): self.n += 1; return self.n\ncount = C()._up", "count"),
        ("class C:\n    __slots__ = 'n'\nc = C(); c.n = 0\ndef count(): c.n += 1; return c.n", "c"),
        (
            "class B:\n    _n = 0\n    def __init__(self): B._n += 1\nclass C(B): ...\ndef count(): return C()._n",
            "B._n",
        ),
        ("def make(n=0):\n    def up():\n        nonlocal n; n += 1; return n\n    return up\ncount = make()", "n"),
        ("import itertools\nC = itertools.cycle([1, 2, 3])\ndef count(): return next(C)", "C"),
        ("import functools\n@functools.cache\ndef box(): return []\ndef count(): box().append(1); return 1", "box"),
        ("import beside\ndef count():\n    beside.N += 1\n    return beside.N", "beside.N"),
        ("G = {'dice': np.random.default_rng(1)}\ndef count(): return G['dice'].integers(9)", "G"),
    ],
)
def test_state_that_seats_and_games_share(source, name):
    Path("beside.py").write_text("N = 0")
    (warning,) = about_strategies(run(f"{source}\n{COUNTS}", compile=False, games=1))
    assert f"changes '{name}' as it plays" in warning


def test_state_is_found_though_a_second_run_ends_where_it_began():
    last = {}

    def doubt(view):
        last["hand"] = view.hand.bits
        return view.is_last_play

    for _ in range(2):
        assert "changes 'last'" in about_strategies(run(strategy=doubt, compile=False, games=1))[0]


def test_decisions_that_were_not_played_are_left_out():
    source = "SEEN = []\ndef doubt(view):\n    SEEN.append(1)\n    return len(SEEN) < 9"
    result = run(source, compile=False, games=4, rows=True, decisions=4, out="r.json")
    assert "leave out 1 game that went otherwise" in result.warnings[-1]
    assert result.decisions["deal"].unique().tolist() == [2, 3, 4]
    assert "changes 'SEEN'" in repr(replays("r.json", 1)[0])


@pytest.mark.parametrize(
    ("draw", "told"),
    [
        ("np.random.default_rng().random()", "calls default_rng() (bot.py, line 3)"),
        ("time.time() % 1", "calls time() (bot.py, line 3)"),
        ("__import__('random').random()", "draws from Python's or numpy's own"),
    ],
)
def test_chance_that_no_seed_repeats(draw, told, monkeypatch):
    monkeypatch.setattr(second_run, "_run_elsewhere", lambda *arguments: [])
    (warning,) = about_strategies(run(f"import time\ndef doubt(view): return {draw} < 0.2", compile=False, games=1))
    assert told in warning


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("W = np.random.rand(3); np.save('w.npy', W)\ndef doubt(view): return view.luck < W[0]", "W"),
        ("import time\nW = int(time.time())\ndef doubt(view): return W % 2 == 0", "W"),
        ("import beside\ndef doubt(view, nerve=beside.NERVE): return view.luck < nerve", "doubt"),
    ],
)
def test_a_file_that_is_another_each_time(source, name):
    Path("beside.py").write_text("import os\nNERVE = 1 / os.getpid()")
    (warning,) = about_strategies(run(f"open('log', 'a').write('ran')\n{source}", compile=False, games=1))
    assert f"has another '{name}' each time" in warning
    assert Path("log").read_text() == "ran"


def test_a_clean_strategy_gets_no_warning_and_is_run_again_only_once(monkeypatch, tmp_path):
    source = f"""
        import functools, logging, sys
        from dataclasses import dataclass
        np.random.seed(1)
        W, NAMES, LOG, HERE = np.random.rand(15), {{"a", "b"}}, logging.getLogger("bot"), {str(tmp_path)!r}

        @dataclass
        class Mood:
            nerve: float = 0.5
            def of(self, rank): return self.nerve * W[rank]
        MOOD = Mood()

        @functools.cache
        def odds(rank): return [MOOD.of(rank)]

        def doubt(view):
            LOG.debug(HERE); print("hm", file=sys.stderr)
            view.memory[0] += np.random.default_rng(view.dice.below(99)).random()
            return "a" in NAMES and view.luck < odds(view.rank)[0]
    """
    assert about_strategies(run(source, compile=False, games=2)) == []
    monkeypatch.setattr(second_run, "_run_elsewhere", None)
    assert about_strategies(run(compile=False, games=2)) == []
    assert about_strategies(run("def doubt(view): return view.dice.random() < 0.1", compile=False, games=1)) == []
