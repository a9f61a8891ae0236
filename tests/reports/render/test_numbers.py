"""The one way to print a figure with its interval."""

import re
from math import inf, nan

import pytest

from bluffsim.analyses.stats.intervals import Estimate, wilson
from bluffsim.reports.render.numbers import at_most, column_places, figure_and_interval, with_interval


@pytest.mark.parametrize(
    ("estimate", "unit", "text"),
    [
        (wilson(250, 1000), "%", "25.0% (22.4–27.8%)"),
        (wilson(250_000, 10**6), "%", "25.00% (24.92–25.08%)"),
        (wilson(1, 2500), "%", "0.04% (0.01–0.23%)"),
        (wilson(0, 100), "%", "0% (under 3.7%)"),
        (wilson(10**6, 10**6), "%", "100% (over 99.99%)"),
        (Estimate(nan, nan, nan), "%", "never came up"),
        (Estimate(0.012, -0.003, 0.027), "points", "1.2 points (−0.3 to 2.7)"),
        (Estimate(-0.0001, -0.0004, 0.03), "points", "0.0 points (0.0–3.0)"),
        (Estimate(0.0, 0.0, 0.0), "points", "0.0 points (0.0–0.0)"),
        (Estimate(1200, 1190, 1215), "turns", "1,200 turns (1,190–1,215)"),
        (Estimate(2.5, -inf, inf), "turns", "2.5 turns (too few games)"),
        (Estimate(54.791, 54.74, 54.842), "", "54.79 (54.74–54.84)"),
    ],
)
def test_a_figure_reads(estimate, unit, text):
    assert with_interval(estimate, unit) == text


def test_a_change_shows_its_sign_unless_it_rounds_to_nothing():
    changes = [Estimate(value, value - 1, value + 1) for value in (2.0, -2.0, 0.01)]
    assert [figure_and_interval(each, "turns", signed=True)[0] for each in changes] == ["+2.0", "−2.0", "0.0"]


@pytest.mark.parametrize("games", [2, 7, 300, 2500, 10**6])
def test_a_share_that_is_neither_never_nor_always_prints_so_within_possible_bounds(games):
    for wins in (1, games // 2, games - 1):
        value, low, high = map(float, re.findall(r"[\d.]+", with_interval(wilson(wins, games))))
        assert 0 <= low <= value <= high <= 100 and low < high and 0 < value < 100


def test_a_column_has_the_decimals_of_its_widest_interval():
    assert column_places([wilson(1, 10**6), wilson(250_000, 10**6)]) == 2


def test_an_upper_bound_is_rounded_up():
    assert [at_most(bound) for bound in (0.1201, 3.0, 14.2)] == ["0.13", "3.0", "15"]
