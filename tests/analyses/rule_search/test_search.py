"""`sweep --want`, from the goals to the rule file."""

import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import bluffsim
from bluffsim.analyses.rule_search import search
from bluffsim.reports.storage.own_files import signed
from bluffsim.sim.variant_loader import ruleset

EXAMPLES = Path(__file__).parents[3] / "examples"
FAMILY = {"Mum": "expert", "Dad": "regular", "Ann": "casual"}
SHORT = "sweep --variant number-bluff --vary lives=1..3 --want turns=7..11 --games 2000 --seed 1"


def find(want, vary=None, variant="number-bluff", **options):
    return bluffsim.sweep(variant, vary=vary, want=want, **{"games": 4000, "seed": 1, "progress": False} | options)


def passing(found, *columns):
    return [tuple(row) for row in found.table[found.table.verdict == "pass"][list(columns)].to_numpy().tolist()]


def test_those_pass_whose_own_runs_meet_the_goal_at_every_level():
    found = find("turns=9..16", {"lives": "2..7"}, players=3)
    medians = {
        lives: [
            bluffsim.run("number-bluff", players=3, settings={"lives": lives}, strategy=level, games=4000, seed=2).turns
            for level in ("casual", "regular", "expert")
        ]
        for lives in range(2, 8)
    }
    good = [(lives,) for lives, turns in medians.items() if all(9 <= each["median"] <= 16 for each in turns)]
    assert passing(found, "lives") == good and 1 < len(good) < 5
    confirmed = found.figures[found.figures.deals == "confirming"]
    assert set(confirmed.strategy) == {"casual", "regular", "expert"}
    assert 2 not in set(confirmed.lives) and found.figures[found.figures.lives == 2].games.max() <= 1000


def test_rules_that_only_experts_break_do_not_pass():
    """The first seat leads by 6 points among regular players, and by 30 among experts."""
    found = find("lead<20", variant="classic")
    assert found.table.verdict.tolist() == ["fail"]
    assert "misses lead<20" in str(found) and "among expert players" in " ".join(str(found).split())


def test_confirming_plays_other_deals_than_screening(monkeypatch):
    seen, play = [], search.play_items

    def noting(parts, runner):
        seen.extend(
            (part.job.schedule.bots[0].label, part.job.schedule.seed, deal) for part in parts for deal in part.deals
        )
        play(parts, runner)

    monkeypatch.setattr(search, "play_items", noting)
    monkeypatch.setattr(search.RuleSearch, "_measure_participation", lambda self, runner: None)  # judges nothing
    assert passing(find(["lead<30", "lead=0..100"], {}, games=16_000), "players") == [(4,)]
    assert len(seen) == len(set(seen)) and len({seed for _, seed, _ in seen}) == 2


def test_the_fewest_and_smallest_changes_come_first_and_equivalent_rules_count_once():
    found = find("turns>3", {"lives": [6, 2, 3], "donut_round": [True, False], "donut_when": "last-two,always"})
    listed = passing(found, "changes", "lives", "donut_round")
    assert listed[:4] == [(0, 3, False), (1, 2, False), (1, 6, False), (1, 3, True)]
    assert len(listed) == 9 and found.table.changes.is_monotonic_increasing  # donut_when alone changes no game


def test_rules_that_stall_never_pass():
    """Cut off at 50 turns, the seats are level, the games are short, and most have no winner."""
    vary, options = {"max_turns": [50, 5000]}, {"strategy": FAMILY, "players": 4}
    assert passing(find("turns<500", vary, "classic", **options), "max_turns") == [(5000,)]
    found = find(["turns<=50", "unfinished<100"], {"max_turns": [20]}, "classic", **options)
    assert found.table.misses[0].endswith("unfinished<=50%") and found.best.empty and "stalls" in str(found)
    found = find("bluffing>0", {"max_turns": [1]}, "classic", games=32_000, **options)
    assert found.figures.games.max() == 2000  # stalled games are the slowest, so an open goal is not pursued


def test_never_is_judged_by_count():
    found = find("no_turn=0", {"next_speaker": "left,most-lives"})
    assert found.table[["next_speaker", "verdict"]].to_numpy().tolist() == [["left", "pass"], ["most-lives", "fail"]]


def test_best_rules_that_keep_somebody_out_of_play_get_a_warning_unless_a_goal_limits_that(tmp_path):
    options = {"variant": "number-bluff:next_speaker=most-lives", "games": 500, "pace": 90, "tolerance": 8}
    found = find("minutes=5..30", best=(file := tmp_path / "best.toml"), **options)
    assert [line.rpartition("--want ")[2] for line in found.warnings] == ['"no_turn<5%".', '"wait<5".']
    assert "no_turn<5%" in file.read_text()
    assert "--pace 90 --within 5..30 --tolerance 8" in " ".join(str(found).split())
    assert find(["no_turn<90%", "wait<60"], **options).warnings == []


def test_with_no_passer_the_nearest_are_given_and_no_file_is_touched(tmp_path):
    (file := tmp_path / "best.toml").write_text(signed("earlier"))
    found = find(["turns>=40", "skill>0"], {"lives": "1..5"}, best=file)
    assert found.table.lives.tolist()[:3] == [5, 4, 3] and found.table.misses[0] == "turns>=40"
    assert file.read_text() == signed("earlier") and found.to_dict()["best_file"] is None
    assert "was not written" in " ".join(str(found).split())


def test_the_rule_file_gives_the_best_rules_from_any_folder(cli, monkeypatch):
    Path("in").mkdir(), Path("out").mkdir()
    Path("in/d+k.csv").write_text(
        "number,animal,clothing,donut\n" + "".join(f"{n},dog{n},hat,no\n" for n in range(1, 13))
    )
    Path("in/base.toml").write_text('base = "number-bluff"\n[players.2]\nrecall = 0.5\n')
    typed = "in/base.toml+judge:deck=in/d+k.csv"
    line = f"sweep --variant {typed} --set forget=5% --players 2,4,6 --vary lives=1..8 --want turns=9..12 --games 2000"
    data = json.loads(cli(f"{line} --seed 1 --best out/best.toml --format json").stdout)
    assert len({row["lives"] for row in data["best"]}) == 3
    wanted = [ruleset(typed, {"forget": 0.05, "lives": row["lives"]}, row["players"]).rules for row in data["best"]]
    monkeypatch.chdir("in")
    assert [ruleset("../out/best.toml", players=players).rules for players in (2, 4, 6)] == wanted


def test_one_set_of_rules_serves_where_it_can_and_a_size_that_fails_is_marked(tmp_path):
    found = find("turns=8..22", {"lives": [2, 3, 4]}, players=[2, 3, 4], best=(file := tmp_path / "best.toml"))
    assert found.best[["lives", "verdict"]].to_numpy().tolist() == [[4, "fail"], [4, "pass"], [4, "pass"]]
    assert "[players" not in file.read_text() and "# With 2 players no candidate passes" in file.read_text()


def test_a_rule_files_setting_is_searched_and_saved(cli):
    shutil.copy(EXAMPLES / "rules" / "eight_turns.py", ".")
    cli("sweep --variant number-bluff+eight_turns.py --vary turns=4..8 --want turns=5..6 --games 500 --best b.toml")
    assert ruleset("b.toml").rules.values()["turns"] == 5  # 6 is nearer, but most of its games are drawn


def test_a_handicap_follows_the_person(tmp_path):
    found = find("Ann=27..40", {"Ann.lives": "3..7"}, strategy=FAMILY, best=(file := tmp_path / "family.toml"))
    (best,) = found.best.to_dict("records")
    assert ruleset(file).rules.lives == (3, 3, best["Ann.lives"]) and best["Ann.lives"] > 3
    chances = bluffsim.run(file, strategy=FAMILY, rotate_dealer=True, games=4000, seed=2).strategies
    assert 0.27 < chances.set_index("strategy").win_rate["Ann"] < 0.4
    assert found.figures.strategy.isna().all() and "for no other players" in " ".join(str(found).split())


def test_a_plain_sweep_varies_a_handicap_too(tmp_path):
    options = {"strategy": FAMILY, "players": 3, "games": 600, "seed": 1, "out": tmp_path / "sweep.json"}
    own = bluffsim.sweep("number-bluff", vary={"Ann.lives": [3, 9]}, **options).table
    whole = bluffsim.sweep("number-bluff", vary={"lives": "3,3/3/9"}, rotate_dealer=True, **options).table
    assert (
        own.value.equals(whole.value) and own[(own.strategy == "Ann") & (own.measure == "win_rate")].value.iloc[1] > 0.8
    )
    with pytest.raises(bluffsim.InputError, match="played with --rotate-dealer"):
        bluffsim.sweep("number-bluff", vary={"lives": "3,3/3/9"}, resume=True, **options)


@pytest.mark.parametrize(("deal", "sizes"), [("all", (22, 9, 21)), ("even", (21, 9, 21)), (12, (12, 9, 12))])
def test_the_others_share_the_rest_of_a_pack_that_is_dealt_out(deal, sizes):
    assert ruleset("classic", {"deal": deal}, 3).rules.with_handicaps("deal", {1: 9}) == sizes


def test_every_format_agrees_and_threads_change_nothing(cli):
    page = cli(f"{SHORT} --out found.json --chart found.png --threads 1").stdout
    assert cli("show found.json").stdout == page == cli(f"{SHORT} --threads 3").stdout
    table = pd.read_csv(io.StringIO(cli("show found.json --format csv").stdout))
    assert table.verdict.tolist() == bluffsim.load("found.json").table.verdict.tolist() == ["pass", "pass", "fail"]
    assert Path("found.png").stat().st_size > 10_000
    assert "holds a search" in cli("sweep --vary lives=1,2 --out found.json --resume").stderr


def test_ctrl_c_gives_the_candidates_so_far_and_replaces_nothing(cli, monkeypatch):
    record = search.RuleSearch._record

    def once(*arguments):
        record(*arguments)
        raise KeyboardInterrupt

    Path("found.json").write_text(earlier := '{"format": 1, "command": "sweep"}')
    with monkeypatch.context() as patch:
        patch.setattr(search, "_BATCH", 1)
        patch.setattr(search.RuleSearch, "_record", once)
        stopped = cli(f"{SHORT} --out found.json --best best.toml")
    assert stopped.exit_code == 130 and "1 of 3 candidates" in stopped.stdout
    assert bluffsim.load("found.partial.json").table.verdict.tolist() == ["pass", "untried", "untried"]
    assert Path("found.json").read_text() == earlier and not Path("best.toml").exists()
    assert cli(f"{SHORT} --out found.partial.json").exit_code == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--vary lives=1,2 --best b.toml", "needs a goal"),
        ("--want fair --best b.json", "must end in .toml"),
        ("--want fair --best mine.toml", "a file that you made or edited"),
        ("--want fair --best b.toml --out b.toml", "name the same file"),
        ("--want fair --vary declare=0,1 --best b.toml", "no rule"),
        ("--want fair --resume --out r.json", "cannot be resumed"),
        ("--want fair --vary lives=1..20 --vary recall=0..1:0.01 --players 2-6", "10,100 in all. The most is 5,000"),
        ("--want fair " + " ".join(f"--vary {name}=1" for name in "abcdefg"), "at most 6 things"),
        ("--want fair --vary lives=3,21", "lives cannot be '21'"),
        ("--want fair --vary lives=3/4/3", "is for 3 seats"),
        ("--want fair --players 2-7", "players cannot be '7'"),
        ("--want fair --players 3 --vary players=2..4", "given twice"),
        ("--want Ann>20", "--strategy Ann=casual"),
        ("--want fair --strategy Ann=casual --vary Ann.lives=3,4", "has every seat"),
        ("--want fair --strategy Ann=casual --strategy expert --vary Ann.recall=0,1", "only lives can differ"),
        ("--want fair --strategy learned --vary lives=3,17", "learns none"),
    ],
)
def test_wrong_input_is_refused_before_any_game(cli, monkeypatch, line, message):
    monkeypatch.delattr(search.RuleSearch, "play")
    Path("mine.toml").write_text('base = "number-bluff"')
    refused = cli(f"sweep --variant mine.toml {line}")
    assert refused.exit_code == 2 and message in refused.stderr
    assert Path("mine.toml").read_text() == 'base = "number-bluff"'
