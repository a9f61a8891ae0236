"""A user's code gives the games that plain Python gives, whether or not it can be compiled."""

import sys
from pathlib import Path
from textwrap import dedent
from types import ModuleType

import numpy as np
import pytest

import bluffsim
from bluffsim import InputError, StrategyError
from bluffsim.api import run as run_module
from bluffsim.reports.render import progress
from bluffsim.sim.compiler import jit
from bluffsim.sim.compiler.checks import allowlist
from bluffsim.sim.compiler.simd import widening
from bluffsim.sim.engine.jobs import verification

CHEAT = "multi-card:max_turns=80"
UNLISTED = "def doubt(view, least=2):\n    return view.is_last_play or hash(view.count) > least"
OVERFLOWS = "def doubt(view):\n    view.memory[0] += 1\n    return (view.count << {}) % 7 < view.memory[0] % 3"
NOTICE = "plays as plain Python"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(verification, "_SECONDS", 60)  # or a busy machine would compare fewer games


def write(source, name="bot.py"):
    Path(name).write_text(f"import numpy as np; BASE = 'simple'\n{dedent(source).strip()}\n")
    return name


def run(source=None, variant=CHEAT, strategy="bot.py", **more):
    if source:
        write(source)
    usual = {"games": 8, "seed": 1, "progress": False, "rows": True}
    return bluffsim.run(variant, strategy=[strategy, "simple"], **usual | more)


def endings(rows):
    return list(zip(rows["winner"].fillna(0), rows["turns"], strict=True))


@pytest.mark.parametrize(
    ("source", "line", "advice"),
    [
        (UNLISTED, 3, "hash()"),
        ("def doubt(view):\n    with np.errstate(): return view.luck < 0.2", 3, "with"),
        ("class Bot:\n    def doubt(self, view):\n        return view.luck < 0.2", 3, "view.memory"),
        ("def doubt(view):\n    if view.luck > 2: return 1\n    return view.luck < 0.2", 3, "True or False"),
        ("def doubt(view):\n    return view.luck < 2 ** -view.count", 2, "2.0 ** n"),
    ],
)
def test_it_plays_as_python_with_one_line_that_says_why(capsys, source, line, advice):
    result = run(source)
    (notice,) = capsys.readouterr().err.splitlines()
    assert NOTICE in notice and f"bot.py, line {line}" in notice and advice in notice
    plain = run(compile=False)
    assert result.rows.equals(plain.rows) and result.to_dict() == plain.to_dict() and not capsys.readouterr().err
    with pytest.raises(InputError, match=rf"(?s)cannot be compiled.*bot.py, line {line}"):
        run(require_compile=True)


def test_a_refusal_is_cached_and_follows_its_line(capsys, monkeypatch):
    run(UNLISTED)
    with monkeypatch.context() as cached:
        cached.setattr(jit, "whole_program_linking", None)
        run(seed=2)
    run(f"# A comment\n{UNLISTED}")
    assert [line.partition(", line ")[2][0] for line in capsys.readouterr().err.splitlines()] == ["3", "3", "4"]


def test_only_that_strategy_falls_back(capsys):
    fast, slow = write("def doubt(view): return view.luck < 0.2", "fast.py"), write(UNLISTED)
    bluffsim.run(CHEAT, strategy=[fast, slow], games=4, progress=False)
    (notice,) = capsys.readouterr().err.splitlines()
    assert "'bot.py'" in notice


def test_its_other_decisions_fall_back_with_it():
    """Compiled, doubt() would never see what play() has changed."""
    source = """
        from bluffsim.cheat import lay
        PLAYS = np.zeros(1)
        def play(view):
            PLAYS[0] += 1
            return lay(view.hand.lowest, view.allowed.lowest)
        def doubt(view):
            return PLAYS[0] > 0
    """
    rows = run(source, fixed_seats=True).rows
    assert rows["calls_1"].all() and rows.equals(run(compile=False, fixed_seats=True).rows)


@pytest.mark.parametrize(
    "command",
    [
        "compare bot.py simple --games 20",
        "sweep --strategy bot.py --vary least=1,2 --games 10",
        "sweep --strategy bot.py --vary least=1,2 --games 10 --want fair",
        "tune bot.py --against simple --games 300",
        "report --strategy bot.py --players 4 --games 10",
        "replay --strategy bot.py",
    ],
)
def test_every_command_falls_back(cli, command):
    write(UNLISTED)
    done = cli(f"{command} --variant {CHEAT} --seed 1")
    assert done.exit_code == 0 and done.stderr.count(NOTICE) == 1
    if not command.startswith("replay"):
        refused = cli(f"{command} --variant {CHEAT} --require-compile")
        assert refused.exit_code == 2 and "cannot be compiled" in refused.stderr


def test_it_cannot_be_both_required_and_forbidden_to_compile(cli):
    assert "Drop one" in cli("run --no-compile --require-compile").stderr


def test_fewer_games_are_played_unless_a_number_is_asked_for(capsys, monkeypatch):
    monkeypatch.setattr(run_module, "GAMES_IN_PYTHON", 3)
    monkeypatch.setattr(progress, "_DELAY_SECONDS", 0)
    assert run(UNLISTED, games=None).games == run(games=None, compile=False).games == 3
    assert run(games=40, progress=True).games == 40
    assert capsys.readouterr().err.count("As plain Python, this will take about") == 1


@pytest.mark.parametrize(("seconds", "words"), [(0.2, "1 second"), (100, "100 seconds"), (600, "10 minutes")])
def test_a_time_in_words(seconds, words):
    assert progress.duration(seconds) == words


def test_a_limit_that_few_games_meet_gives_pythons_games(capsys, monkeypatch):
    monkeypatch.setattr(verification, "_SECONDS", 0)
    result = run(OVERFLOWS.format("(65 if view.luck < 0.002 else 1)"), games=300, decisions=100, out="r.json")
    plain = run(games=300, decisions=100, compile=False)
    assert result.rows.equals(plain.rows) and result.decisions.equals(plain.decisions)
    assert not result.rows.equals(run(OVERFLOWS.format("1"), games=300).rows)
    assert NOTICE not in capsys.readouterr().err


def test_replays_and_environments_get_pythons_answer_at_a_limit(monkeypatch):
    from bluffsim import rl

    def seen(**more):
        env, observations = rl.env(CHEAT, strategy=[None, "bot.py"], **more), []
        env.reset(seed=1)
        while not (last := env.last())[2] and not last[3]:
            observations.append(last[0]["observation"].tolist())
            env.step(int(np.flatnonzero(last[0]["action_mask"])[0]))
        return observations

    monkeypatch.setattr(verification, "_SECONDS", 0)
    result = run(OVERFLOWS.format("(64 if view.luck < 0.2 else 1)"), out="r.json")
    games = [bluffsim.replay("r.json", strategy="bot.py", game=game) for game in (1, 2, 3)]
    assert [(game.winner or 0, game.turns) for game in games] == endings(result.rows)[:3]
    assert seen() == seen(render_mode="ansi") == seen(compile=False)


def test_a_rule_that_meets_a_limit_is_played_as_python(capsys):
    Path("rule.py").write_text("def after_turn(table):\n    if 3 ** table.turn > 10**18 * 10.0: table.end(1)")
    assert (bluffsim.run("classic+rule.py", games=5, seed=1, rows=True, progress=False).rows["turns"] == 40).all()
    assert f"The rule 'rule.py' {NOTICE}" in capsys.readouterr().err


@pytest.fixture
def private_cache(monkeypatch):
    """What is compiled wrongly on purpose is kept nowhere."""
    run("def doubt(view): return False", games=1)
    monkeypatch.setattr(jit, "_entries", dict(jit._entries))
    monkeypatch.setattr(jit.cache, "save", lambda key, code: None)


def test_a_fault_in_the_list_is_caught_under_each_runs_own_parameters(capsys, monkeypatch, private_cache):
    """The function that compiled code gets wrong is made for the test, and is passed off as one of bluffsim's."""
    monkeypatch.setattr(allowlist.NoteUnknown, "run_pass", lambda self, state: False)
    source = "import mistaken\ndef doubt(view, wrong=False):\n    return wrong and mistaken.answer()"
    monkeypatch.setitem(sys.modules, "mistaken", mistaken := ModuleType("bluffsim.mistaken"))
    exec("def answer(): return True", vars(mistaken))
    jit.compiled_as(lambda: False)(mistaken.answer)
    run(source)
    assert not capsys.readouterr().err
    rows = run(strategy="bot.py:wrong=true").rows
    assert "played game 1 of seed 1 differently" in capsys.readouterr().err
    assert rows.equals(run(strategy="bot.py:wrong=true", compile=False).rows)


def test_a_fault_in_vector_code_is_caught(capsys, monkeypatch, private_cache):
    usual = (writer := next(each for each in vars(widening).values() if hasattr(each, "_shift")))._shift
    monkeypatch.setattr(writer, "_shift", lambda self, step, number, by, width: usual(self, step, by, number, width))
    rows = run("def doubt(view):\n    return (view.pile_size >> (view.count & 1)) & 3 == 1", games=300).rows
    assert "differently" in capsys.readouterr().err and rows.equals(run(compile=False, games=300).rows)


def test_a_check_that_plain_python_would_never_finish_is_cut_short(capsys, monkeypatch):
    monkeypatch.setattr(verification, "_SECONDS", 0.1)
    result = run("def doubt(view):\n    for n in range(10**15):\n        pass\n    return view.is_last_play")
    assert result.games == 8 and not capsys.readouterr().err


def test_what_fails_as_python_too_is_an_error_and_no_notice(capsys):
    with pytest.raises(StrategyError, match="IndexError"):
        run("W = np.ones((2, 2))\ndef doubt(view): return view.luck < W.flat[view.count + 4]")
    assert not capsys.readouterr().err
