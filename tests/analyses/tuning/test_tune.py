import io
import json
import shlex

import pandas as pd
import pytest

import bluffsim
from bluffsim.analyses.tuning.evaluator import Evaluator
from bluffsim.analyses.tuning.search_space import Dimension
from bluffsim.sim.core.parameter import Parameter
from bluffsim.sim.engine.jobs.runner import Runner
from bluffsim.sim.engine.match import Match

# It calls every play but where all three parameters are near a peak, and calling every play loses.
PEAKED = """
BASE = "simple"

def doubt(view, aim=0.3, steps=1, keen=True):
    return view.is_last_play or view.luck < abs(aim - 0.7) / 2 + abs(steps - 3) / 10 + keen / 5
"""


def tune(strategy="simple:doubt=0.6", **arguments):
    usual = {"against": "simple", "variant": "multi-card", "games": 30_000, "seed": 1, "progress": False}
    return bluffsim.tune(strategy, **usual | arguments)


def test_it_finds_a_known_peak_in_a_users_file_and_the_text_seats_it(cli, tmp_path):
    (tmp_path / "my bot.py").write_text(PEAKED)
    line = "tune 'my bot.py:slip=0.5' --against simple --variant multi-card --games 150k --seed 1"
    page = cli(f"{line} --parameter aim --parameter steps --parameter keen --out found.json --chart found.svg").stdout
    found = json.loads((tmp_path / "found.json").read_text())
    values = {row["parameter"]: row["after"] for row in found["parameters"]}
    assert values == {"aim": pytest.approx(0.7, abs=0.1), "steps": 3, "keen": False}
    assert "No range is given for aim and steps" in page
    assert "Tuning gains" in (tmp_path / "found.svg").read_text()

    (paste,) = (text for text in page.splitlines() if "--strategy" in text)
    assert shlex.split(paste) == ["--strategy", found["strategy"]]
    assert "slip=0.5" in paste
    run = json.loads(
        cli(f"run {paste} --strategy simple --variant multi-card --games 20k --seed 2 --format json").stdout
    )
    assert run["strategies"][0]["win_rate"] == pytest.approx(found["after"]["value"], abs=0.02)  # 4 standard errors


def test_a_narrow_peak_in_a_wide_range_is_found_from_nearby(tmp_path):
    (file := tmp_path / "peaked.py").write_text(PEAKED)
    result = tune(f"{file}:aim=0.3,steps=3,keen=false", parameters={"aim": (-30, 30)})
    assert result.values["aim"] == pytest.approx(0.7, abs=0.15)


def test_the_gain_is_measured_on_deals_that_the_search_never_saw(monkeypatch):
    played, play, contest = [], Match.play, Evaluator.compare
    monkeypatch.setattr(Match, "play", lambda *given, **how: played.append(given[2]) or play(*given, **how))
    monkeypatch.setattr(Evaluator, "compare", lambda *given: played.append("contest") or contest(*given))
    result = tune()
    last = len(played) - played[::-1].index("contest")
    searched, fresh = (
        {deal for deals in part if deals != "contest" for deal in deals} for part in (played[:last], played[last:])
    )
    assert len(fresh) * 4 == result.to_dict()["fresh_games"]
    assert not fresh & searched
    assert result.gain.low > 0
    assert result.gain.value == pytest.approx(result.after.value - result.before.value)


def test_a_parameter_that_does_nothing_is_left_alone():
    result = tune(parameters="slip")
    assert (result.values, result.gain.value, result.strategy) == ({}, 0, "simple:doubt=0.6")
    assert "--strategy" not in repr(result)


def test_a_seed_repeats_it_on_any_threads_and_within_the_budget():
    one, two = (tune(against=["simple", "simple:doubt=0.3"], threads=threads) for threads in (1, 3))
    assert one.to_dict() == two.to_dict()
    assert one.games == pytest.approx(30_000, rel=0.1)
    assert pd.read_csv(io.StringIO(one.to_csv())).set_index("measure")["value"]["gain"] == pytest.approx(one.gain.value)


def test_long_games_count_for_more():
    assert tune(variant="multi-card+up-down").games < 10_000


def test_time_stops_it():
    result = tune(games="1b", minutes=0.005)
    assert result.stopped_by == "time"
    assert result.games < 10**8


@pytest.mark.parametrize(("at", "games"), [(8, "1b"), ("trial", "100k")])
def test_ctrl_c_gives_the_best_so_far(cli, monkeypatch, at, games):
    calls, chunks = [], Runner.chunks

    def interrupted(runner, work):
        calls.append("trial" if type(work[0][0]).__name__ == "PairedChallenges" else len(calls))
        if calls[-1] == at and calls.count(at) == 1:
            raise KeyboardInterrupt
        return chunks(runner, work)

    monkeypatch.setattr(Runner, "chunks", interrupted)
    result = cli(f"tune simple:doubt=0.6 --against simple --variant multi-card --games {games} --seed 1 --format json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["stopped_by"]) == (130, "interrupted")
    assert found["gain"]["low"] > 0


@pytest.mark.parametrize(
    "parameter",
    [
        Parameter("x", float, 6.0, 0, 100),
        Parameter("x", float, -0.002),
        Parameter("x", float, 0.0),
        Parameter("x", float, 7.0, low=5),
        Parameter("x", float, -3.0, high=-2),
        Parameter("x", int, 2, 0.5, 3.5),
        Parameter("x", bool, True),
    ],
)
def test_a_dimension_starts_at_its_value_and_stays_legal(parameter):
    dimension = Dimension.of(parameter)
    assert dimension.value(dimension.position(parameter.value)) == pytest.approx(parameter.value)
    values = [parameter.set_to(dimension.value(step / 20), "it").value for step in range(21)]
    assert values == sorted(values)
    assert values[0] < values[-1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("simple --parameter dout", "Did you mean 'doubt'"),
        ("simple --parameter doubt=0..2", "from 0 to 1"),
        ("simple --parameter doubt=1..0", "lower value"),
        ("simple --parameter doubt=1", "two ends"),
        ("simple --minutes nan", "number of minutes"),
        ("simple --against nobody", "no strategy 'nobody'"),
        ("simple --variant number-bluff --parameter volunteer", "never comes up"),
        ("random --variant number-bluff", "no parameter to tune"),
    ],
)
def test_wrong_input(cli, line, message):
    result = cli(f"tune {line}")
    assert result.exit_code == 2
    assert message in result.stderr
