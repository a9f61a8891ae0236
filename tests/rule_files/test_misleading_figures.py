"""Rules that change nothing, or under which nobody wins, must not pass for a finding."""

import json
from pathlib import Path

import pytest

import bluffsim
from bluffsim.reports.storage import result_file

CLOCK = """
    def after_turn(table, limit: int = 3, on: bool = True):
        if on and table.turn == limit:
            table.end(DRAW)
"""
COMMANDS = {
    "run": "run --games 200",
    "compare": "compare simple casual --games 200",
    "sweep": "sweep --vary lives=2,3 --games 100",
    "want": "sweep --want turns<100 --games 100",
    "report": "report --players 3 --games 20",
    "tune": "tune simple --games 2000",
    "exploit": "exploit simple --games 2000",
}
UNUSED = "The rule 'rule.py' changed nothing"


@pytest.fixture
def clock(write):
    return write(CLOCK, "donut")


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_a_rule_that_changed_nothing_is_told_first_and_on_stderr_under_csv(cli, clock, command):
    done = cli(f"{command} --variant {clock}:limit=200 --seed 1 --format csv")
    warnings = [line for line in done.stderr.splitlines() if line.startswith("Warning: ")]
    assert warnings[0].startswith(f"Warning: {UNUSED}") and UNUSED not in done.stdout


@pytest.mark.parametrize("command", ["run", "compare", "tune", "exploit"])
def test_games_that_are_mostly_drawn_show_nobody_to_be_even(cli, clock, command):
    told = " ".join(cli(f"{COMMANDS[command]} --variant {clock}:limit=7 --seed 1").stdout.split())
    assert "of the games were drawn" in told and UNUSED not in told
    assert "Most games have no winner" in told or "No game was won" in told


def test_a_sweep_names_the_points_at_which_a_rule_changed_nothing(clock):
    result = bluffsim.sweep(clock, vary={"limit": [8, 200]}, games=100, seed=1)
    assert result.warnings[0].startswith(f"{UNUSED} in 100 games at limit=200,")
    assert "At 1 point most games have no winner" in " ".join(str(result).split())


def test_a_search_never_picks_rules_that_are_mostly_drawn(clock):
    def search(*want):
        return bluffsim.sweep(clock + ":limit=30", vary={"limit": [8, 30]}, want=want, games=500, seed=1)

    result = search("minutes<3")
    assert set(result.table["verdict"]) == {"fail"} and list(result.best["limit"]) == [30]
    assert "is seldom won, with" in str(result)
    assert list(search("minutes<3", "draws>60%").best["limit"]) == [8]


@pytest.mark.parametrize("want", [None, "turns<100"])
def test_a_varied_flag_is_a_boolean_in_tables(clock, want):
    vary = {"judge": "true,false", "on": "yes,0"}
    result = bluffsim.sweep(clock + ":limit=200", vary=vary, want=want, games=20, seed=1)
    result.save("sweep.json")
    for table in (result.table, result.to_frame(), bluffsim.load("sweep.json").table):
        assert table["judge"].dtype == table["on"].dtype == bool
        points = table[["judge", "on"]].drop_duplicates().to_numpy().tolist()
        assert sorted(points) == [[False, False], [False, True], [True, False], [True, True]]


def test_a_flag_that_was_saved_as_text_opens_as_a_boolean(cli):
    data = bluffsim.sweep("number-bluff", vary={"judge": [True, False]}, games=20, seed=1).to_dict()
    data["table"] = [row | {"judge": str(row["judge"]).lower()} for row in data["table"]]
    Path("old.json").write_text(json.dumps(result_file.with_checksum(data)))
    assert bluffsim.load("old.json").table["judge"].unique().tolist() == [True, False]
