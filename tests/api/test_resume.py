"""Interrupts and resumes runs within this process. Real signals are tested in commands/test_signals.py."""

import errno
import json
import os
import signal
from pathlib import Path

import pytest

import bluffsim
from bluffsim import InputError, Interrupted, RunError
from bluffsim.reports import checkpointer
from bluffsim.sim.compiler.program import Program
from bluffsim.sim.engine.jobs.runner import Progress
from bluffsim.sim.engine.match import Match
from bluffsim.sim.util.interrupts import uninterrupted
from bluffsim.strategies.loading import checks

BOT = """import numpy as np
from nerves import NERVE
WEIGHT = np.loadtxt(__file__.replace("bot.py", "weight.txt"))[()]

def doubt(view, extra=0.0):
    return view.luck < NERVE + WEIGHT + extra
"""
DECK = "number,animal,clothing,donut\n" + "".join(f"{n},beast{n},hat,{n % 2}\n" for n in range(1, 7))


def run(variant="multi-card", **changes):
    usual = {"strategy": ["simple", "simple:doubt=0.3"], "games": 30_000, "seed": 5, "threads": 1, "progress": False}
    return bluffsim.run(variant, **usual | changes)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def unbroken():
    return run().to_json()


@pytest.fixture
def stopped(monkeypatch):
    """Runs until some chunks have been counted, and then as if Ctrl-C were pressed."""

    def stop(chunks, **changes):
        counted = iter(range(chunks + 1))

        def advance(self, games):
            if next(counted) == chunks:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt) as caught:
            patch.setattr(Progress, "advance", advance)
            run(out="r.json", **changes)
        return caught.value

    return stop


def refusal(**changes):
    before = Path("r.json").read_bytes()
    with pytest.raises(InputError) as caught:
        run(**{"out": "r.json", "resume": True} | changes)
    assert Path("r.json").read_bytes() == before
    return str(caught.value)


def test_an_interrupted_run_is_the_result_of_its_first_games(stopped):
    result = stopped(2).result
    assert result.partial and 0 < result.games < 30_000
    assert result.seats.equals(run(games=result.games).seats)
    assert Path("r.json").read_text() == result.to_json()
    assert f"partial: {result.games:,} of 30,000" in repr(result)
    assert result.to_frame()["partial"].all()


def test_ctrl_c_before_any_game_leaves_no_file(stopped):
    assert not isinstance(stopped(0), Interrupted)
    assert not Path("r.json").exists()


def test_resuming_twice_gives_the_unbroken_result(stopped, unbroken):
    first, second = stopped(1).result, stopped(3, resume=True).result
    assert first.games < second.games < 30_000
    assert run(out="r.json", resume=True, threads=3).to_json() == Path("r.json").read_text() == unbroken


def test_resuming_plays_only_the_probe_and_the_rest(monkeypatch):
    run(out="r.json", games=20_000)
    played = []
    monkeypatch.setattr(Progress, "advance", lambda self, games: played.append(games))
    run(out="r.json", resume=True)
    assert sum(played) == 1000 + 10_000


@pytest.mark.parametrize("games", [1, 999, 1000, 1001, 30_000])
def test_more_games_extend_a_finished_run(games, unbroken):
    assert not run(out="r.json", games=games).partial
    assert run(out="r.json", resume=True).to_json() == unbroken


def test_a_seed_and_a_count_left_out_are_the_files(stopped, unbroken):
    stopped(2)
    assert run(out="r.json", resume=True, seed=None, games=None).to_json() == unbroken


def test_a_run_killed_before_its_first_save_starts_again(unbroken, capsys):
    assert run(out="r.json", resume=True, progress=True).to_json() == unbroken
    assert "no 'r.json' to resume" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"seed": 6}, "the seed was 5 and is now 6"),
        ({"variant": "multi-card+passing"}, "the setting passing was false and is now true"),
        ({"players": 5}, "the setting players was 4 and is now 5"),
        ({"variant": "judge", "strategy": "simple"}, "the game was Cheat and is now Dog Hat Donut"),
        ({"strategy": "simple"}, "the strategies were 'simple', 'simple:doubt=0.3' and are now 'simple'"),
        ({"strategy": ["random", "simple:doubt=0.3"]}, "the strategy 'simple' is now 'random'"),
        ({"strategy": ["simple", "simple:doubt=0.4"]}, "the parameter doubt of 'simple' was 0.3 and is now 0.4"),
        ({"strategy": ["simple", "simple", "simple:doubt=0.3"]}, "the line-up was 'simple', 'simple:doubt=0.3', "),
        ({"fixed_seats": True}, "played without --fixed-seats"),
        ({"games": 99}, "already holds 100 games"),
        ({"overwrite": True}, "contradict"),
        ({"out": None}, "--resume needs --out"),
    ],
)
def test_a_difference_is_named(changes, named):
    run(out="r.json", games=100)
    assert named in refusal(**changes)


def test_the_same_rules_under_another_name_resume():
    run(out="r.json", games=100)
    assert run("classic:max_cards=all", out="r.json", resume=True).seats.equals(run().seats)


def test_an_edited_deck_is_refused():
    Path("deck.csv").write_text(DECK)
    donut = {"variant": "number-bluff:deck=deck.csv", "strategy": "simple"}
    run(out="r.json", games=100, **donut)
    assert run(out="r.json", games=200, resume=True, **donut).games == 200
    Path("deck.csv").write_text(DECK.replace("beast3", "yak"))
    assert "the setting deck is another" in refusal(**donut)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("bot.py", BOT.replace("<", "<=")),
        ("bot.py", BOT + "BASE = 'random'\n"),
        ("nerves.py", "NERVE = 0.1000001"),
        ("weight.txt", "0.0500001"),
    ],
    ids=["code", "base", "neighbour", "weights"],
)
def test_a_changed_strategy_is_refused_even_if_the_first_games_would_not_show_it(file, text):
    for name, original in {"bot.py": BOT, "nerves.py": "NERVE = 0.1", "weight.txt": "0.05"}.items():
        Path(name).write_text(original)
    run(out="r.json", games=2, strategy="bot.py", compile=False)
    assert run(out="r.json", games=3, strategy="./bot.py", compile=False, resume=True).games == 3
    Path(file).write_text(text)
    assert "the strategy './bot.py' has changed" in refusal(strategy="./bot.py", compile=False, games=4)


@pytest.mark.parametrize("games", [100, 5000])
def test_an_engine_that_plays_differently_is_refused(monkeypatch, games):
    run(out="r.json", games=games)
    play = Match.play
    monkeypatch.setattr(Match, "play", lambda self, seed, deals, **how: play(self, seed + 1, deals, **how))
    assert "plays differently" in refusal()


def test_another_release_that_plays_alike_resumes(monkeypatch, unbroken):
    Path("r.json").write_text(json.dumps(run(games=2000).to_dict() | {"version": "0.0.1"}))

    def reworded(function):
        program = Program(function)
        program.fingerprint = "of another docstring"
        return program

    monkeypatch.setattr(checks, "_built_in_program", reworded)
    assert run(out="r.json", resume=True).to_json() == unbroken


def test_an_unfinished_run_is_overwritten_only_when_asked(stopped, cli):
    stopped(2)
    assert "holds an unfinished run" in refusal(resume=False)
    with pytest.raises(InputError, match="holds an unfinished run"):
        run(games=10).save("r.json")
    other = cli("compare simple random --games 10 --out r.json")
    assert other.exit_code == 2 and "holds an unfinished run" in other.stderr
    assert bluffsim.load("r.json").partial
    run(out="r.json", games=10, overwrite=True)
    run(out="r.json", games=20)
    assert bluffsim.load("r.json").games == 20


@pytest.mark.parametrize("resume", [True, False])
def test_a_damaged_or_newer_file_is_left_alone(resume):
    text = run(games=100).to_json()
    Path("r.json").write_text(text[:-500])
    assert "is damaged" in refusal(resume=resume)
    Path("r.json").write_text(text.replace('"format": 1', '"format": 2'))
    assert "format 2, which is newer" in refusal(resume=resume)


def test_a_full_disk_keeps_the_last_checkpoint(monkeypatch, unbroken, cli):
    run(games=1)  # so that nothing else is being cached
    saves = iter(range(3))

    def fill_up(descriptor):
        if next(saves, 2) == 2:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(checkpointer, "FIRST_SAVE_SECONDS", 0)
        patch.setattr(checkpointer, "SAVE_SECONDS", 0)
        patch.setattr(checkpointer, "SAVING_SHARE", 1)
        patch.setattr(os, "fsync", fill_up)
        with pytest.raises(RunError, match=r"No space left on device.*--resume") as caught:
            run(out="r.json")
        patch.setattr(checkpointer, "FIRST_SAVE_SECONDS", 1000)
        failed = cli("run --variant multi-card --games 10 --out other.json --format json")
    assert (failed.exit_code, json.loads(failed.stdout)["games"]) == (1, 10)
    assert list(Path().iterdir()) == [Path("r.json")]
    assert 1 < bluffsim.load("r.json").games < caught.value.result.games
    assert run(out="r.json", resume=True).to_json() == unbroken


def test_ctrl_c_waits_for_a_chunk_to_be_counted():
    counted = False
    with pytest.raises(KeyboardInterrupt), uninterrupted():
        signal.raise_signal(signal.SIGINT)
        counted = True
    assert counted


@pytest.mark.parametrize("precision", [0.005, "0.5%"])
def test_precision_fixes_the_games_in_advance(precision):
    result = run(games=None, precision=precision, players=2)
    assert result.games == 38_415  # (1.96 / 0.01)²
    margins = (result.seats["high"] - result.seats["low"]) / 2
    assert margins.between(0.0049, 0.005).all()  # two seats are near the worst case, a rate of a half


@pytest.mark.parametrize("given", ["0", "-0.01", "5", "nan", "1e-9", "fine", "0.01 --games 5"])
def test_a_wrong_precision_is_refused(cli, given):
    refused = cli(f"run --precision {given}")
    assert refused.exit_code == 2 and "precision" in refused.stderr
