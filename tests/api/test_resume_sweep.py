from pathlib import Path

import pytest

import bluffsim
from bluffsim import InputError, Interrupted
from bluffsim.sim.engine.jobs.runner import Progress
from bluffsim.sim.engine.match import Match

DECK = "number,animal,clothing,donut\n" + "".join(f"{n},beast{n},hat,{n % 2}\n" for n in range(1, 7))


def sweep(**changes):
    usual = {"vary": {"lives": [1, 2, 3]}, "strategy": "simple", "games": 1500, "seed": 4, "progress": False}
    return bluffsim.sweep("number-bluff", **usual | changes)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def unbroken():
    return sweep()


@pytest.mark.parametrize(("most", "points"), [(1200, 0), (7000, 0), (14_000, 1), (30_000, 2)])  # 12,000 games each
def test_an_interrupted_sweep_shows_its_first_points_and_resumes(unbroken, monkeypatch, most, points):
    played = []

    def advance(self, games):
        played.append(games)
        if sum(played) > most:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(Interrupted) as stop:
        patch.setattr(Progress, "advance", advance)
        sweep(out="s.json")
    so_far = bluffsim.load("s.json")
    assert so_far.to_json() == stop.value.result.to_json()
    assert f"partial: {points} of 3 points" in repr(so_far)
    assert len(so_far.table) == len(unbroken.table) * points // 3
    with pytest.raises(InputError, match="unfinished"):
        sweep(out="s.json")
    resumed = sweep(out="s.json", resume=True, seed=None, games=None, threads=3)
    assert resumed.to_json() == Path("s.json").read_text() == unbroken.to_json()


def test_more_games_extend_a_sweep(unbroken, cli):
    line = "sweep --variant number-bluff --vary lives=1..3 --strategy simple --out s.json --format json"
    cli(f"{line} --games 700 --seed 4")
    assert cli(f"{line} --games 1500 --resume").stdout == unbroken.to_json()


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"seed": 5}, "the seed was 4 and is now 5"),
        ({"vary": {"lives": [1, 2]}}, "it varied 'lives=1,2,3'"),
        ({"players": 3}, "the setting players was 4 and is now 3"),
        ({"strategy": "simple:truth=0.1"}, "the parameter truth of 'simple' was 0.5"),
        ({"games": 1499}, "already holds more"),
    ],
)
def test_a_difference_is_named(unbroken, changes, named):
    unbroken.save("s.json")
    with pytest.raises(InputError, match=named):
        sweep(out="s.json", resume=True, **changes)
    assert Path("s.json").read_text() == unbroken.to_json()


def test_a_change_at_a_later_point_is_found():
    for name in ("a.csv", "b.csv"):
        Path(name).write_text(DECK)
    decks = {"vary": {"deck": ["a.csv", "b.csv"]}, "games": 50, "out": "s.json"}
    sweep(**decks)
    Path("b.csv").write_text(DECK.replace("beast3", "yak"))
    with pytest.raises(InputError, match=r"at deck=b\.csv have changed"):
        sweep(resume=True, **decks)


def test_another_engine_or_command_is_refused(unbroken, monkeypatch):
    unbroken.save("s.json")
    with pytest.raises(InputError, match="is from 'sweep', not from 'run'"):
        bluffsim.run(out="s.json", resume=True)
    play = Match.play
    monkeypatch.setattr(Match, "play", lambda self, seed, *more, **named: play(self, seed + 1, *more, **named))
    with pytest.raises(InputError, match="plays differently"):
        sweep(out="s.json", resume=True)
