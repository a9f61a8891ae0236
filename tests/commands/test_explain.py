import json
from pathlib import Path

import numpy as np
import pytest

import bluffsim
from bluffsim.analyses.explain import search
from bluffsim.analyses.explain.explanation import _kept
from bluffsim.sim.engine.jobs.tally import Tally

OPTIONS = {"variant": "number-bluff", "games": 150_000, "seed": 1, "progress": False}


@pytest.fixture(scope="module")
def explained(tmp_path_factory):
    file = tmp_path_factory.mktemp("crib") / "crib.py"
    return bluffsim.explain("champion", bot=file, require_compile=True, **OPTIONS), file


def test_the_file_has_the_printed_rules_and_wins_what_the_sheet_says(explained):
    result, file = explained
    comments = " ".join(file.read_text(encoding="utf-8").replace("#", "").split())
    assert 1 <= len(result.sheet) <= 10
    assert all(f"{row.number}. {row.rule}" in comments for row in result.sheet.itertuples())
    assert set(result.matches["opponent"]) == {"casual", "regular", "expert", "champion"}
    run = bluffsim.run("number-bluff", strategy=[file, "regular"], games=40_000, seed=2, progress=False)
    assert run.strategies["win_rate"][0] == pytest.approx(result.win_rate.value, abs=0.017)  # four standard errors


def test_rules_that_are_chosen_by_playing_win_more_than_imitation_alone(explained, monkeypatch):
    monkeypatch.setattr(search.Search, "run", lambda *_: None)
    assert bluffsim.explain("champion", **OPTIONS).win_rate.high < explained[0].win_rate.low


def test_it_saves_loads_and_draws(explained, cli):
    result = explained[0]
    result.save("sheet.json")
    loaded = bluffsim.load("sheet.json")
    assert str(loaded) == str(result) and loaded.source == result.source
    assert loaded.sheet["rule"].tolist() == result.sheet["rule"].tolist()
    assert {"worth", "sheet_win_rate", "agreement"} < set(result.to_frame()["measure"])
    assert len(result.chart().axes) == 2


def test_a_poor_strategy_gets_a_sheet_that_describes_it(cli):
    line = "explain truthful --variant number-bluff --games 150k --seed 1 --bot crib.py --format json"
    found, again = (json.loads(cli(f"{line} --threads {threads}").stdout) for threads in (1, 2))
    assert found == again and Path("crib.py").read_text(encoding="utf-8") == found["source"]
    assert [row["rule"] for row in found["sheet"] if row["decision"] == "claim"] == ["Always tell the truth."]
    assert found["agreement"][0]["rate"] == 1


def test_a_slow_strategy_does_not_limit_the_games_of_its_sheet():
    class Frank:
        BASE = "truthful"

        def claim(self, view):
            return view.truth

    games = bluffsim.explain(Frank, **OPTIONS).matches.query("opponent == 'regular'").set_index("who")["games"]
    assert games["sheet"] > 10 * games["strategy"] >= 1000


def test_ctrl_c_in_the_search_gives_the_sheet_so_far(cli, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(search.Search, "run", interrupt)
    done = cli("explain truthful --variant number-bluff --games 150k --seed 1")
    assert done.exit_code == 130 and "interrupted" in done.stdout and "Always tell the truth." in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("simple --bot mine.py", "is not an unedited file"),
        ("simple --bot crib.txt", "ends in .py"),
        ("simple --bot nowhere/crib.py", "nowhere"),
        ("simple --bot same.py --out same.py", "the same file"),
        ("simpel", "Did you mean 'simple'"),
        ("simple --against nobody", "no strategy 'nobody'"),
        ("simple --games 5", "number of games"),
    ],
)
def test_wrong_input_is_refused_before_any_game(cli, arguments, message):
    Path("mine.py").write_text("BASE = 'simple'\n")
    done = cli(f"explain {arguments}")
    assert done.exit_code == 2 and message in done.stderr
    assert [path.name for path in Path().iterdir()] == ["mine.py"]
    assert Path("mine.py").read_text() == "BASE = 'simple'\n"


def test_a_game_of_pure_luck_is_refused(cli):
    Path("luck.py").write_text("def game(table):\n    return 1 + table.dice.below(table.players)\n")
    assert "no play to explain" in cli("explain random --variant luck.py").stderr


def test_the_edge_kept_is_the_ratio_of_the_edges_and_its_interval_covers_that():
    covered = 0
    rng = np.random.default_rng(1)
    for _ in range(400):
        luck, tally = rng.random((4, 500)), Tally()
        tally.observe("lead 1", [(luck < 0.45).sum(0)], [(luck < 0.35).sum(0)])
        kept = _kept(tally, 1)
        covered += kept.low < 0.5 < kept.high
    assert 367 <= covered <= 393  # 95% of 400, within three standard deviations
