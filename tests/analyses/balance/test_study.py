import numpy as np
import pytest

import bluffsim
from bluffsim.analyses.balance.plan import Request, plan
from bluffsim.sim.engine.match import Match
from bluffsim.sim.variant_loader import resolve_variant, ruleset
from bluffsim.strategies.loading.loader import line_up


def report(variant, **arguments):
    return bluffsim.report(variant, **{"players": 4, "games": 2000, "seed": 1, "progress": False} | arguments)


def test_the_known_case_is_found():
    """0.6 points is over four standard errors at 100,000 games."""
    result = report("animal-bluff", players=5, strategy="random", games=100_000)
    (row,) = result.scorecard.itertuples()
    assert (row.verdict, row.worst_seat, row.best_seat) == ("unfair", 2, 5)
    assert list(result.tables["seats"].win_rate[[1, 4]]) == pytest.approx([0.153, 0.250], abs=0.006)
    assert "With five players, animal-bluff is unfair among random bots" in " ".join(result.findings["Dog Hat Donut"])


def test_only_open_verdicts_get_more_games():
    lead = report("animal-bluff", strategy="random", games=200_000, tolerance=40).scorecard.seat_lead[0]
    card = report(["animal-bluff", "animal-bluff:lives=1"], strategy="random", games=10_000, tolerance=lead * 100)
    assert list(card.scorecard.verdict) == ["undecided", "unfair"]
    assert list(card.scorecard.games) == [270_000, 10_000]


def test_few_games_stay_few_and_undecided():
    card = report("number-bluff", players="2-6", games=40).scorecard
    assert set(card.verdict) == {"undecided"}
    assert set(card.games) == {40}


def test_its_games_are_those_of_run_whatever_the_threads():
    one, two = (report("judge", threads=threads, games=9000) for threads in (1, 2))
    assert one.to_json() == two.to_json()
    run = bluffsim.run("judge", games=9000, seed=1, progress=False)
    assert list(one.tables["seats"].win_rate) == list(run.seats.win_rate)
    assert (one.scorecard.turns_median[0], one.scorecard.turns_p90[0]) == (run.turns["median"], run.turns["p90"])


def test_length_and_comebacks_follow_from_the_games():
    rules = ruleset("number-bluff", players=6)
    rows = Match(rules, line_up(None, rules)).play_tracking_leader(1, range(2000))
    (row,) = report("number-bluff", players=6, pace=18).scorecard.itertuples()
    led = rows.half_time_leader >= 0
    assert row.comebacks == pytest.approx((rows.half_time_leader != rows.winner)[led].mean())
    assert row.lead_changes == pytest.approx(rows.lead_changes.mean())
    assert row.idle_minutes == pytest.approx(rows.counts["idle"].sum(axis=0).mean() * 0.3)
    assert row.minutes_median == pytest.approx(row.turns_median * 0.3)
    assert 0 < row.within_printed_time == np.mean(rows.turns >= 17) < 1


def test_skill_and_bluffing_agree_with_plain_runs():
    """Each side has a standard error of about 0.35 points, so 2 points is four of the difference's."""
    (row,) = report("animal-bluff", strategy="simple", games=80_000).scorecard.itertuples()

    def gain(*line_up):
        return bluffsim.run("animal-bluff", strategy=line_up, games=20_000, seed=2).strategies.win_rate[0] - 0.25

    assert row.skill == pytest.approx(gain("expert", "casual"), abs=0.02)
    assert row.bluffing == pytest.approx(-gain("simple:truth=1", "simple"), abs=0.02)
    assert abs(row.bluffing) > 0.04  # else the sign would be untested


def test_changes_are_paired():
    result = report(["number-bluff", "number-bluff:lives=2", "number-bluff"])
    card, (shorter, same) = result.scorecard, result.tables["changes"].itertuples()
    assert shorter.turns_mean == pytest.approx(card.turns_mean[1] - card.turns_mean[0])
    assert shorter.seat_lead == pytest.approx(card.seat_lead[1] - card.seat_lead[0])
    assert shorter.seat_lead_low < shorter.seat_lead < shorter.seat_lead_high
    assert (same.variant, same.games_altered, same.seat_lead, same.untested) == ("number-bluff #3", 0, 0, False)
    assert same.seat_1_high < 0.002  # separate deals would leave nearly 3 points


def test_a_rule_that_is_never_used_is_untested():
    result = report(["classic", "miscount", "passing"], strategy="simple", games=100)
    assert list(result.tables["changes"].untested) == [True, False]
    assert any(line.startswith("A rule of miscount is untested") for line in result.findings["Cheat"])
    assert np.isnan(result.scorecard.bluffing).all()  # `simple` never lies by choice
    result = report("descending:max_turns=900", games=100)  # with one card a turn, nor does an expert
    assert any(line.startswith("The worth of bluffing is untested") for line in result.findings["Cheat"])


def test_a_variant_that_stalls_is_not_fair_and_is_not_recommended():
    stalling = "multi-card+up-down:max_turns=300"
    result = report([stalling, "multi-card:max_turns=300"], strategy="simple", games=300, tolerance=50)
    assert list(result.scorecard.verdict) == ["mostly unfinished", "fair"]
    assert any(
        line.startswith("With four players, play multi-card:max_turns=300.") for line in result.findings["Cheat"]
    )
    assert any(f"most games of {stalling}" in line for line in result.findings["Cheat"])


def test_an_undecided_variant_that_is_unfair_in_a_check_is_pointed_out():
    result = report(["classic", "multi-card"], players=5, seed=412754415)
    assert result.scorecard.verdict[0] == "undecided"
    said = " ".join(result.findings["Cheat"])
    assert "classic is unfair under some reading" in said or "makes classic" in said


def test_a_flip_is_reported():
    """Experts race through classic Cheat, so the first seat has a huge lead; casual players level it."""
    result = report("classic", strategy="casual", tolerance=15)
    checks = result.tables["checks"].set_index("check")
    assert (checks.verdict["casual"], checks.verdict["expert"]) == ("fair", "unfair")
    assert list(checks.flips) == list(checks.verdict == "unfair")
    assert {"callers=next", "call_last_play=false", "opening_rank=2"} < set(checks.index)
    assert "classic is fair among casual bots" in " ".join(result.findings["Cheat"])


def test_a_real_table_names_the_kindest_rules():
    table = ["expert", "regular", "regular", "casual", "casual"]
    result = report(["number-bluff:lives=8", "number-bluff:lives=2"], players=None, strategy=table, games=9000)
    chances = result.tables["chances"]
    assert set(chances.players) == {5}
    assert chances.win_rate[:3] @ np.array([1, 2, 2]) == pytest.approx(1)
    assert result.findings["Dog Hat Donut"][0].startswith("For the weakest player, casual, number-bluff:lives=2 is")


def planned(variants=(), settings=None, players=(), strategies=()):
    sections, notes = plan(
        Request([resolve_variant(each) for each in variants], settings or {}, players, None, strategies, 1, None)
    )
    return {each.name: list(each.cases) for section in sections for each in section.candidates}, notes


def test_the_default_covers_the_printed_variants():
    covered, _ = planned(settings={"lives": 2})
    assert list(covered.values()) == [[3, 4, 5, 6]] * 7 + [[2, 3, 4, 5, 6]] * 8
    assert "jokers" not in covered


def test_a_variant_gets_the_tables_that_it_can_seat():
    covered, _ = planned(["judge", "judge:lives=3/4/3/3", "judge:lives=3/4/3", "judge:players=5"])
    assert list(covered.values()) == [[2, 3, 4, 5, 6], [4], [3], [5]]


@pytest.mark.parametrize("only_cheat", [{"players": [8]}, {"strategies": ["honest"]}])
def test_a_game_that_cannot_take_part_is_left_out_in_so_many_words(only_cheat):
    covered, (note,) = planned(**only_cheat)
    assert len(covered) == 7
    assert note.startswith("Dog Hat Donut is left out.")


def test_the_search_for_a_dominant_strategy(tmp_path):
    """`truthful` never lies, so believing it gains a great deal."""
    result = report("animal-bluff", strategy="truthful", exploit=True, out=tmp_path)
    (row,) = result.tables["dominance"].itertuples()
    assert row.against == "truthful"
    assert row.best_gain_low > 0.05
    seated = bluffsim.run("animal-bluff", strategy=[row.best, "truthful"], games=4000, seed=2).strategies
    assert row.best_gain_low - 0.03 < seated.win_rate[0] - 0.25 < row.best_gain_high + 0.03  # four standard errors
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert "Does one strategy dominate this variant?" in page
    assert row.verdict in page


def test_games_that_finish_flip_a_stall_however_few():
    checks = (
        report("multi-card+up-down:max_turns=1000", strategy="simple", games=100).tables["checks"].set_index("check")
    )
    assert checks.flips["regular"]
    assert not checks.flips["callers=random"]
