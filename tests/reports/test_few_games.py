"""However few the games, no interval in any format holds the impossible, or claims to be certain."""

import io
import json
import re
from collections import Counter
from math import inf
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.container import ErrorbarContainer

import bluffsim
from bluffsim.analyses.balance.case import percentile
from bluffsim.analyses.stats.intervals import mean

COMMANDS = {
    "run": lambda games, **more: bluffsim.run("judge", strategy=["simple", "regular"], games=games, **more),
    "compare": lambda games, **more: bluffsim.compare("regular", "random", games=games, **more),
    "sweep": lambda games, **more: bluffsim.sweep("judge", vary={"lives": "1,3"}, games=games, **more),
    "report": lambda games, **more: bluffsim.report(["number-bluff", "judge"], players=3, games=games, **more),
    "tune": lambda games, **more: bluffsim.tune("simple", variant="judge", games=100, **more),
    "exploit": lambda games, **more: bluffsim.exploit("simple", variant="judge", games=100, **more),
}
COUNTED = re.compile("turns|minutes|lead_changes|mean")
SIGNED = re.compile("skill|bluffing|calling|gain|worth|change|loss")


def intervals_in(data, path=""):
    """Each pair of bounds in some JSON, with the names that say what it is of."""
    if isinstance(data, list):
        for each in data:
            yield from intervals_in(each, path)
    elif isinstance(data, dict):
        for key, value in data.items():
            if key.endswith("low") and (high := key.removesuffix("low") + "high") in data:
                yield f"{path} {data.get('measure', '')} {key} {'worth' if 'worth' in data else ''}", value, data[high]
            elif key != "shown":
                yield from intervals_in(value, f"{path} {key}")


def check(intervals):
    measured = [(name, low, inf if high is None else high) for name, low, high in intervals if low is not None]
    assert measured
    for name, low, high in measured:
        if COUNTED.search(name):
            assert low <= high and (low >= 0 or re.search("changes turns|minutes_median change", name)), name
        elif re.search("comparison .* change", name):  # a difference of two gains
            assert -2 <= low <= high <= 2, name
        else:
            assert (-1 if SIGNED.search(name) else 0) <= low <= high <= 1, name


@pytest.mark.parametrize(
    ("command", "games"), [*((name, 1) for name in COMMANDS), ("run", 2), ("compare", 20), ("sweep", 3)]
)
def test_every_format(command, games):
    result = COMMANDS[command](games, seed=2, progress=False)
    check(intervals_in(json.loads(result.to_json())))
    table = pd.read_csv(io.StringIO(result.to_csv()))
    check(intervals_in(json.loads(table.to_json(orient="records"))))
    text = repr(result) + result.to_csv()
    assert not re.search(r"±|\binf\b|\bnan\b|−[\d.]+%", text)
    assert all(float(share) <= 100 for share in re.findall(r"([\d.]+)%", text))
    for axes in result.chart().axes:
        bars = [each.lines[2][0] for each in axes.containers if isinstance(each, ErrorbarContainer)]
        for label, side in ((axes.get_xlabel(), 0), (axes.get_ylabel(), 1)):
            if "won" in label:
                ends = np.array([end[side] for bar in bars for segment in bar.get_segments() for end in segment])
                assert ((ends >= -1e-9) & (ends <= (100 if "(%)" in label else 1) + 1e-9)).all()


def test_one_game_gives_its_length_no_upper_bound(cli):
    turns = json.loads(cli("run --variant judge --games 1 --format json --out one.json").stdout)["turns"]
    assert (turns["low"], turns["high"]) == (1, None)
    assert "(too few games)" in cli("show one.json").stdout
    cli("sweep --variant judge --vary lives=1,2 --games 1 --measure turns_p90 --chart few.svg")
    assert Path("few.svg").exists()


def test_a_mean_of_few_takes_students_interval():
    assert mean(Counter([10, 12, 14]))[0] == pytest.approx((12, 7.032, 16.968), abs=0.001)
    assert mean(Counter([70, 190]), least=1)[0].low == 1
    assert mean(Counter([5, 5]))[0] == (5, 0, inf)
    assert mean(Counter([5] * 30))[0] == (5, 5, 5)


def test_a_percentile_is_bounded_only_by_enough_games():
    assert percentile(Counter([8]), 50) == (8, 1, inf)
    assert percentile(Counter(range(1, 21)), 90) == (18, 16, inf)
    assert percentile(Counter(range(1, 101)), 90) == (90, 85, 96)
