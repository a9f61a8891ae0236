"""A player that was made for one set of rules, such as a solved policy, sits only at tables with those rules."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import bluffsim
from bluffsim import InputError
from bluffsim.analyses.balance.plan import Request, plan
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import load, reseated

RULES = "--variant number-bluff --set lives=1 --games 20 --seed 1"


@pytest.fixture(scope="module")
def solved():
    return bluffsim.solve(settings={"lives": 1}, progress=False)


@pytest.fixture
def files(cli, solved):
    solved.save("policy.json")
    Path("mine.py").write_text(
        'BASE = "policy.json"\nopen("runs", "a").write("x")\n\ndef claim(view):\n    return view.truth\n'
    )


@pytest.mark.parametrize("strategy", ["policy.json", "mine.py"])
@pytest.mark.parametrize(
    "line",
    [
        "sweep --variant number-bluff:lives=1,players=2 --vary lives=1..3",
        "sweep --variant number-bluff:lives=1,players=2 --vary players=2,3",
        "report --variant number-bluff --variant animal-bluff --set lives=1 --players 2",
        "report --variant number-bluff --set lives=1 --players 2,3",
        "report --variant number-bluff",
    ],
)
def test_other_rules_are_refused(cli, files, line, strategy):
    result = cli(f"{line} --strategy {strategy}")
    assert result.exit_code == 2 and "policy.json' was solved for other rules" in result.stderr


def test_its_own_rules_are_played_however_they_are_given(cli, files):
    line = f"{RULES} --players 2 --strategy policy.json --strategy simple --no-compile --format json"
    table = json.loads(cli(f"sweep {line} --vary truth=0.5,1").stdout)["table"]
    seats = json.loads(cli(f"run {line.replace('simple', 'simple:truth=1')}").stdout)["seats"]
    wins = [row["value"] for row in table if row["seat"] and row["truth"] == 1 and row["measure"] == "win_rate"]
    assert wins == [row["win_rate"] for row in seats]


def test_a_report_says_what_it_leaves_out(cli, files):
    report = json.loads(cli(f"report {RULES} --strategy mine.py --no-compile --format json").stdout)
    assert report["warnings"] == [
        "With 3, 4, 5 or 6 players, the report leaves out number-bluff: mine.py cannot play those rules.",
        "The check of number-bluff with recall=0.5 is left out: mine.py cannot play those rules.",
    ]
    assert {row["players"] for row in report["scorecard"]} == {2}
    assert "recall" not in json.dumps(report["checks"])
    assert all(warning in Path("report/index.html").read_text(encoding="utf-8") for warning in report["warnings"])
    assert Path("runs").read_text() == "x"


def test_a_report_on_every_variant_keeps_those_that_it_can_play(files):
    (section,), _ = plan(Request([], {"lives": 1}, [2], None, ["policy.json"], 1, None))
    assert [each.name for each in section.candidates] == ["number-bluff", "alternating", "open-season", "judge"]


def test_a_name_may_stand_for_another_player_under_other_rules():
    def player(rules):
        bot = load("simple" if rules.rules.lives == 1 else "liar", rules)
        return replace(
            bot, name="best", decision_fns={name: replace(fn, owner="best") for name, fn in bot.decision_fns.items()}
        )

    one, two = ruleset("judge:lives=1"), ruleset("judge:lives=2")
    bot = replace(player(one).tied_to_rules(player).uncompiled(), label="mine")
    first, second = reseated([bot, bot], two)
    assert first is second and (first.label, first.summary) == ("mine", load("liar", two).summary)
    assert first.decision_fns["claim"] == player(two).uncompiled().decision_fns["claim"]
    assert first.for_ruleset(one).decision_fns == bot.decision_fns


def test_a_policy_with_a_colon_in_its_path(files):
    Path("policy.json").rename("12:30.json")
    with pytest.raises(InputError, match="other rules"):
        load("12:30.json", ruleset("number-bluff:lives=1", players=2)).for_ruleset(ruleset("number-bluff"))
