"""Ctrl-C in `compare`, `report` and `solve`, and how soon `run` has something to save."""

import json
import signal
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

import bluffsim
from bluffsim import InputError, Interrupted
from bluffsim.api import solve as solve_api
from bluffsim.reports.balance import website
from bluffsim.reports.render.row_files import _Csv
from bluffsim.sim.engine.jobs import runner
from bluffsim.sim.engine.jobs.runner import Progress, Runner
from bluffsim.sim.engine.jobs.tally import Tally
from bluffsim.sim.games.donut.solver.search import SeatSolver
from tests.processes import PATIENCE, ROOT

TWO = ["simple", "random"]
MANY = [f"simple:truth={tenths / 10}" for tenths in range(1, 7)]  # too many seatings, so they play in rounds


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def ctrl_c_after(monkeypatch):
    """So many games, once."""

    @contextmanager
    def pressed(most):
        played = [0]

        def advance(self, games):
            played.append(played[-1] + games)
            if played[-2] <= most < played[-1]:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch:
            for kind in (Progress, *Progress.__subclasses__()):
                patch.setattr(kind, "advance", advance)
            yield

    return pressed


def compare(strategies=TWO, **changes):
    usual = {"variant": "number-bluff", "games": 24_000, "seed": 3, "threads": 1, "progress": False}
    return bluffsim.compare(strategies, **usual | changes)


@pytest.mark.parametrize(("strategies", "most"), [(TWO, 300), (TWO, 20_000), (MANY, 5000), (MANY, 30_000)])
def test_an_interrupted_comparison_is_marked_and_resumes_to_the_unbroken_one(ctrl_c_after, strategies, most):
    with ctrl_c_after(most), pytest.raises(Interrupted) as stop:
        compare(strategies, out="c.json")
    so_far = stop.value.result
    assert so_far.partial and so_far.to_frame()["partial"].all() and "is partial" in repr(so_far)
    assert 0 < so_far.games + so_far.matchups["games"].sum() <= most
    assert so_far.ranking["seats"].nunique() == 1
    unplayed = so_far.matchups[so_far.matchups["games"] == 0]
    assert unplayed["win_rate"].isna().all() and (unplayed["verdict"] == "unclear").all()
    assert "nan" not in repr(so_far) and "(partial)" in so_far.chart().get_supxlabel()
    assert Path("c.json").read_text() == so_far.to_json() == bluffsim.load("c.json").to_json()
    with pytest.raises(InputError, match="unfinished"):
        compare(strategies, out="c.json")
    resumed = compare(strategies, out="c.json", resume=True, seed=None, games=None, threads=3, rows=True)
    unbroken = compare(strategies, rows=True)
    assert not resumed.partial and resumed.to_json() == Path("c.json").read_text() == unbroken.to_json()
    assert resumed.rows.equals(unbroken.rows)


def test_one_round_ranks_nothing(ctrl_c_after):
    with ctrl_c_after(500), pytest.raises(Interrupted) as stop:
        compare(["random", *MANY])
    ranking = stop.value.result.ranking
    assert (set(ranking["rank"]), set(ranking["low"]), set(ranking["high"])) == ({1}, {0}, {1})


def test_a_long_comparison_soon_has_every_pair(ctrl_c_after):
    with ctrl_c_after(400_000), pytest.raises(Interrupted) as stop:
        compare(MANY, games="1T")
    assert (stop.value.result.matchups["games"] > 0).all()


def test_resuming_a_comparison_plays_only_the_probe_and_the_rest(monkeypatch):
    compare(out="c.json", games=12_000)
    played = []
    monkeypatch.setattr(Progress, "advance", lambda self, games: played.append(games))
    compare(out="c.json", resume=True)
    assert sum(played) == pytest.approx(1000 + 2 * 12_000, abs=10)


@pytest.mark.parametrize(("strategies", "games"), [(TWO, 10), (MANY, 100), (MANY, 3000)])
def test_more_games_extend_a_comparison(strategies, games):
    compare(strategies, out="c.json", games=games)
    assert compare(strategies, out="c.json", resume=True, games=5000).to_json() == (
        compare(strategies, games=5000).to_json()
    )


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"seed": 4}, "the seed was 3"),
        ({"strategies": TWO[::-1]}, "the strategy 'simple' is now 'random'"),
        ({"players": 3}, "the setting players"),
        ({"games": 50}, "begun with 100 games"),
    ],
)
def test_another_comparison_is_not_resumed(changes, named):
    before = compare(out="c.json", games=100).to_json()
    with pytest.raises(InputError, match=named):
        compare(**{"out": "c.json", "resume": True} | changes)
    assert Path("c.json").read_text() == before


def test_a_comparison_from_before_checkpoints_says_so():
    Path("c.json").write_bytes((ROOT / "tests/samples/format-1/compare.json").read_bytes())
    with pytest.raises(InputError, match="no checkpoint"):
        compare(out="c.json", resume=True)


def test_a_comparison_outlasts_its_rows(cli, monkeypatch):
    def ctrl_c(self, piece):
        raise KeyboardInterrupt

    monkeypatch.setattr(_Csv, "write", ctrl_c)
    ended = cli("compare simple random --variant number-bluff --games 100 --out c.json --rows r.csv --format json")
    assert (ended.exit_code, ended.stdout) == (130, Path("c.json").read_text())
    assert not bluffsim.load("c.json").partial


REPORT = "report --variant number-bluff --variant number-bluff:lives=1 --players 3 --strategy simple --seed 1"


def test_a_partial_report_has_only_the_verdicts_that_its_games_support(ctrl_c_after):
    def so_far(most):
        with ctrl_c_after(most), pytest.raises(Interrupted) as stop:
            bluffsim.report(["number-bluff", "judge"], players=2, strategy="simple", games="1T", seed=1, tolerance=20)
        return stop.value.result

    early, late = so_far(15_000), so_far(400_000)
    for result in (early, late):
        assert result.partial and "is partial" in result.warnings[0] and result.to_frame()["partial"].all()
    few = early.scorecard[early.scorecard["games"] == 100]
    assert len(few) and (few["verdict"] == "undecided").all()
    first = late.scorecard.iloc[0]
    assert first["verdict"] == "fair" and first["seat_lead_high"] < 0.2
    plain = bluffsim.run("number-bluff", players=2, strategy="simple", games=first["games"], seed=1)
    assert late.tables["seats"]["win_rate"][:2].tolist() == plain.seats["win_rate"].tolist()


def test_a_partial_report_is_written_and_replaces_no_whole_one(cli, ctrl_c_after):
    with ctrl_c_after(10):
        assert cli(f"{REPORT} --games 1T").exit_code == 130
    assert not Path("report").exists()
    with ctrl_c_after(30_000):
        ended = cli(f"{REPORT} --games 1T")
    assert ended.exit_code == 130 and "is partial" in ended.stdout
    assert "is partial" in Path("report/index.html").read_text() and bluffsim.load("report/report.json").partial
    assert cli(f"{REPORT} --games 10").exit_code == 0
    whole = Path("report/index.html").read_text()
    with ctrl_c_after(30_000):
        assert str(Path("report/partial/index.html")) in cli(f"{REPORT} --games 1T").stderr
    assert Path("report/index.html").read_text() == whole and "partial" not in whole


@pytest.mark.parametrize("fault", ["ctrl-c", "edit"])
def test_a_reports_figures_outlast_its_page(cli, monkeypatch, fault):
    def files(*_):
        if fault == "ctrl-c":
            raise KeyboardInterrupt
        Path("report").mkdir()
        Path("report/index.html").write_text("mine")
        return {"index.html": b"theirs"}

    monkeypatch.setattr(website, "files", files)
    ended = cli(f"{REPORT} --games 10 --format json")
    assert ended.exit_code == (130 if fault == "ctrl-c" else 1) and not json.loads(ended.stdout)["partial"]
    assert fault == "ctrl-c" or Path("report/index.html").read_text() == "mine"


def test_an_interrupted_solve_gives_true_bounds_and_a_policy(cli, monkeypatch):
    line = "solve --variant number-bluff:lives=2 --target 0.0002 --out p.json"

    @contextmanager
    def solving(wanted):
        def ctrl_c(exploitability):
            raise KeyboardInterrupt

        yield ctrl_c

    with monkeypatch.context() as patch:
        patch.setattr(solve_api, "solving", solving)
        ended = cli(line)
        with pytest.raises(Interrupted) as stop:
            bluffsim.solve("number-bluff:lives=2")
        so_far = bluffsim.load("p.json")
        assert ended.exit_code == 130 and "is partial" in ended.stdout
        assert so_far.to_json() == stop.value.result.to_json() and so_far.stopped_by == "interrupted"
    exact = bluffsim.exploit("p.json", variant="number-bluff:lives=2", players=2)
    assert exact.gain.value == pytest.approx(so_far.exploitability, abs=1e-4)
    assert cli(line.replace("0.0002", "0.005")).exit_code == 0
    whole = Path("p.json").read_text()
    assert so_far.low <= json.loads(whole)["value"] <= so_far.high
    monkeypatch.setattr(solve_api, "solving", solving)
    assert "p.partial.json" in cli(line).stderr
    assert Path("p.json").read_text() == whole and bluffsim.load("p.partial.json").partial


def test_a_solve_that_has_measured_nothing_yet_measures_its_first_steps(monkeypatch):
    step, result, waiting, pressed = SeatSolver._step, Future.result, threading.Event(), threading.Event()

    def stepping(self):
        if (self.infosets.seat, self.steps) == (0, 3):
            waiting.wait(PATIENCE)
            while not pressed.wait(0.1):  # a signal that comes just before a thread sleeps does not wake it
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        step(self)

    def ctrl_c(*arguments):
        if not pressed.is_set():
            pressed.set()
            raise KeyboardInterrupt

    monkeypatch.setattr(SeatSolver, "_step", stepping)
    monkeypatch.setattr(Future, "result", lambda future: waiting.set() or result(future))
    usual = signal.signal(signal.SIGINT, ctrl_c)
    try:
        with pytest.raises(Interrupted) as stop:
            bluffsim.solve("number-bluff:lives=2", threads=1)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert stop.value.result.partial and stop.value.result.exploitability > 0.005


def test_ctrl_c_while_a_solve_hands_out_its_work_is_only_ctrl_c(monkeypatch):
    def submit(pool, work, *given):
        work(*given)
        raise KeyboardInterrupt

    monkeypatch.setattr(ThreadPoolExecutor, "submit", submit)
    with pytest.raises(KeyboardInterrupt) as stop:
        bluffsim.solve("number-bluff:lives=1", threads=1)
    assert stop.type is KeyboardInterrupt


@pytest.mark.parametrize("rows", [False, True])
@pytest.mark.parametrize("seconds", [1e-6, 0.002, 0.3])
def test_no_chunk_is_long_however_long_a_game_is(seconds, rows):
    """A save waits for a chunk. The clock here is made up."""

    def submit(job, units):
        (future := runner.Future()).set_result((Tally(rows=[None] if rows else []), 0.001 + len(units) * seconds))
        return future

    chunks = Runner(SimpleNamespace(size=4, chunk_scale=1, submit=submit)).chunks(
        [(SimpleNamespace(matches=[], games_per_unit=1), range(10**12))]
    )
    times = [len(units) * seconds for _, (_, units, _) in zip(range(60), chunks, strict=False)]
    assert max(times) <= 1.5 and times[-1] > 0.03


def test_rules_that_allow_long_games_start_with_few(monkeypatch):
    sizes, timed = [], runner.timed

    def noting(job, units):
        if job.matches[0].ruleset.rules.max_turns > 5000 and units.start == 0:
            sizes.append(len(units))
        return timed(job, units)

    monkeypatch.setattr(runner, "timed", noting)
    bluffsim.sweep("multi-card", vary={"max_turns": [5000, 1_000_000]}, strategy="simple", games=50, seed=1)
    assert sizes and max(sizes) <= 20
