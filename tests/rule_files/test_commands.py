"""A rule file works in every command, and a draw is an outcome of its own in each."""

import json
from pathlib import Path

import pandas as pd
import pytest

import bluffsim
from bluffsim import InputError, rl

EIGHT = "number-bluff+eight_turns.py"
QUIET = {"seed": 1, "progress": False}

pytestmark = pytest.mark.usefixtures("write")


def test_run_counts_draws_apart(cli):
    printed = cli(f"run --variant {EIGHT} --games 2000 --seed 1 --out run.json --rows rows.csv --chart run.png").stdout
    data, rows = json.loads(Path("run.json").read_text()), pd.read_csv("rows.csv")
    assert data["drawn"] == rows["drawn"].sum() == rows["winner"].isna().sum() > 400 and rows["finished"].all()
    assert sum(seat["wins"] for seat in data["seats"]) + data["drawn"] == 2000 and data["unfinished"] == 0
    assert f"Drawn: {data['drawn']} games" in " ".join(printed.split())
    assert bluffsim.run("number-bluff", games=10).to_dict()["drawn"] == 0


def test_opening_a_result_runs_no_code_and_replaying_it_needs_the_same(write, cli):
    source = "open('ran', 'w').close()\ndef after_turn(table, turns=4):\n    if table.turn == turns: table.end(DRAW)"
    variant = write(source, "donut")
    saved = bluffsim.run(variant, settings={"turns": 3}, games=50, out="run.json", **QUIET)
    Path("ran").unlink()
    assert bluffsim.load("run.json").to_json() == saved.to_json() and "rule.py, turns=3" in cli("show run.json").stdout
    with pytest.raises(InputError, match="never runs code"):
        bluffsim.replay("run.json", game=2)
    assert not Path("ran").exists()
    replayed = bluffsim.replay("run.json", variant="rule.py", game=2)
    assert (replayed.drawn, replayed.winner, replayed.turns) == (True, None, 3)
    write(source.replace("DRAW", "1"), "donut")
    with pytest.raises(InputError, match="has changed"):
        bluffsim.replay("run.json", variant="rule.py", game=2)


def test_a_run_resumes_only_under_the_same_rule():
    bluffsim.run(EIGHT, games=1500, out="run.json", **QUIET)
    with pytest.raises(InputError, match="turns"):
        bluffsim.run(f"{EIGHT}:turns=7", games=3000, out="run.json", resume=True, **QUIET)
    with pytest.raises(InputError, match=r"'eight_turns\.py' is left out"):
        bluffsim.run("number-bluff", games=3000, out="run.json", resume=True, **QUIET)
    resumed = bluffsim.run(EIGHT, games=3000, out="run.json", resume=True, **QUIET)
    assert resumed.to_json() == bluffsim.run(EIGHT, games=3000, **QUIET).to_json()


def test_no_output_replaces_a_rule_file(cli):
    before = Path("eight_turns.py").read_text()
    assert cli(f"run --variant {EIGHT} --games 10 --out eight_turns.py").exit_code == 2
    assert Path("eight_turns.py").read_text() == before


def test_compare_shares_only_the_games_that_are_won():
    result = bluffsim.compare("simple", "random", variant=EIGHT, games=4000, **QUIET)
    assert result.drawn > 400 and result.fair_share == pytest.approx((1 - result.drawn / result.games) / 4)
    assert result.ranking["drawn"].min() > 0 and result.matchups["fair_share"].max() < 0.23


def test_sweep_varies_its_settings():
    table = bluffsim.sweep(EIGHT, vary={"turns": [4, 30]}, strategy="simple", games=1000, **QUIET).table
    lengths, draws = (table.query(f"measure == '{name}'")["value"].tolist() for name in ("turns_mean", "drawn"))
    assert lengths[0] == 4 and draws[0] > 0.2 and draws[1] == 0


def test_a_report_says_how_often_each_rule_changed_anything(write):
    idle = write("def after_turn(table):\n    if table.turn == 99: table.end(1)", "donut", "idle.py")
    drawing = write("def after_turn(table):\n    if table.turn == 5: table.end(DRAW)", "donut", "drawing.py")
    variants = ["number-bluff", "number-bluff+second_wind.py", idle, drawing]
    result = bluffsim.report(variants, players=4, strategy="simple", games=2000, out="report", **QUIET)
    findings, scorecard = " ".join(result.findings["Dog Hat Donut"]), result.scorecard
    assert "“second_wind” changed something in" in findings and "is untested" in Path("report/index.html").read_text()
    assert "The same, but with: " in Path("report/index.html").read_text()
    assert scorecard["verdict"].iloc[-1] == "mostly drawn" and scorecard["drawn"].tolist() == [0, 0, 0, 1]


def test_tune_and_exploit_tell_of_draws():
    tuned = bluffsim.tune("simple", against="random", variant=EIGHT, games=2000, **QUIET)
    found = bluffsim.exploit("simple", variant=EIGHT, players=2, settings={"turns": 2}, games=4000, **QUIET)
    assert not found.exact
    for result in (tuned, found):
        assert result.to_dict()["drawn_before"]["low"] > 0.1 and "Draws, which count as not won" in str(result)


def test_a_player_learns_what_the_rule_rewards(write):
    """The first speaker wins by telling the truth, and the later seats never get to choose."""
    source = "def winner(table): return DRAW if table.was_lie else table.speaker"
    variant = write(source, "donut")
    learned = bluffsim.learn(variant, games=600_000, out="player.json", **QUIET)
    assert learned.seats["win_rate"][0] > 0.9 and learned.drawn_share.value < 0.1
    write(source.replace("DRAW", "2"), "donut")
    with pytest.raises(InputError, match=r"rule\.py"):
        bluffsim.run(variant, strategy="player.json", games=1)


def test_replay_tells_what_the_rule_did_and_keeps_its_secrets(write):
    variant = write("def after_deal(table): table.move(table.hand(1).lowest, 1, 2)")

    def told(seat):
        return next(
            line for line in str(bluffsim.replay(variant=variant, seat=seat, seed=1)).splitlines() if "By " in line
        )

    assert told(None).endswith("By rule.py, 2 goes from seat 1 to seat 2.")
    assert ["2 goes" in told(seat) for seat in (1, 2, 3)] == [True, True, False] and "one card goes" in told(3)


def test_a_person_plays_under_it(cli):
    played = cli(f"play --variant {EIGHT}:turns=1 --seed 1", input="1\n" * 9)
    assert played.exit_code == 0 and "By eight_turns.py" in played.stdout and "drawn" in played.stdout


def test_a_draw_ends_an_environment_with_no_reward():
    env = rl.env(f"{EIGHT}:turns=1")
    env.reset(seed=1)
    endings = []
    for _ in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        endings += [(reward, terminated, truncated)] if terminated or truncated else []
        env.step(None if terminated or truncated else int(seen["action_mask"].argmax()))
    assert endings == [(0, True, False)] * 4


def test_solve_refuses_it(cli):
    refused = cli(f"solve --variant {EIGHT} --players 2")
    assert refused.exit_code == 2 and "eight_turns.py" in refused.stderr


@pytest.mark.parametrize("variant", ["same-rank+jokers+miscount:max_turns=60", "alternating+judge+open-season"])
def test_the_starter_works_as_suggested(cli, variant):
    suggested = cli(f"new 'my rule.py' --rule --variant {variant}").stdout.splitlines()[-1]
    done = cli(f"{suggested.strip().removeprefix('bluffsim ')} --games 300 --seed 1 --format json")
    changed = [rate for rate in json.loads(done.stdout)["rates"] if "my rule.py" in rate["label"]]
    assert changed and all(rate["count"] for rate in changed)
