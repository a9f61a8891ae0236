"""What earlier releases saved. Samples are never made again: they stand for files on users' disks."""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest

import bluffsim
from bluffsim.analyses.setup import StrategyRecord
from bluffsim.sim.engine.match import Match
from bluffsim.sim.variant_loader import ruleset
from bluffsim.sim.version import FORMAT
from bluffsim.strategies.loading.loader import load

SAMPLES = Path(__file__).parent / "samples"
RESULTS = sorted(SAMPLES.glob("*/*.json"))
# For each command, a table of its result and a column of that.
TABLES = {
    "compare": ("ranking", "win_rate"),
    "exploit": ("rates", "rate"),
    "learn": ("matches", "win_rate"),
    "replay": ("lines", "text"),
    "report": ("scorecard", "seat_lead"),
    "run": ("seats", "win_rate"),
    "solve": ("choices", "chance"),
    "sweep": ("table", "value"),
    "tune": ("parameters", "after"),
}
# Each unfinished run's arguments, and the wins by seat that the release which saved it got from playing it whole.
UNFINISHED = {
    "run-own-donut-partial.json": ("house.toml", ["donut_bot.py:nerve=0.2", "regular"], [5284, 6796, 7920]),
    "run-own-cheat-partial.json": ("multi-card+passing+jokers", ["cheat_bot.py", "regular"], [5097, 4769, 5137, 4997]),
    "run-policy-partial.json": (
        "number-bluff:players=2,lives=2,deck=deck.csv",
        ["policy.json", "simple"],
        [10663, 9337],
    ),
}


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLES / "format-1", tmp_path / "mine"))


def test_every_format_has_samples():
    assert {folder.name for folder in SAMPLES.iterdir()} == {f"format-{n}" for n in range(1, FORMAT + 1)}


def test_every_command_that_saves_has_a_sample():
    assert {json.loads(sample.read_text())["command"] for sample in RESULTS} == TABLES.keys()


@pytest.mark.parametrize("sample", RESULTS, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_a_sample_opens_whole_and_shows(sample, cli):
    data, result = json.loads(sample.read_text()), bluffsim.load(sample)
    table, column = ("choices", "chance") if data.get("exact") else TABLES[data["command"]]
    saved = [row[column] for row in data[table]]
    assert getattr(result, table)[column].dropna().tolist() == [cell for cell in saved if cell is not None] != []
    assert (result.seed, result.rules) == (data["seed"], result.rules | data["rules"])
    assert result.to_dict().keys() >= data.keys() - {"policy"}
    shown = cli(["show", str(sample)])
    assert shown.exit_code == 0 and ("is partial" in shown.stdout) == data.get("partial", False)
    assert data["command"] in ("solve", "exploit") or f"seed {data['seed']}" in shown.stdout.lower()


@pytest.mark.parametrize("file", UNFINISHED)
def test_an_unfinished_run_replays_and_resumes(file, users_folder):
    variant, strategy, wins = UNFINISHED[file]
    assert bluffsim.replay(file, strategy=strategy[0], game=5).winner
    result = bluffsim.run(variant, strategy=strategy, out=file, resume=True, rows=True, progress=False)
    assert (result.partial, result.seats["wins"].tolist()) == (False, wins)
    assert bluffsim.replay(file, strategy=strategy[0], game=5).turns == result.rows["turns"][4]


def test_an_unfinished_run_of_built_in_strategies_resumes(users_folder):
    deck = bluffsim.load("run-partial.json").rules["deck"]
    given = {"settings": {"deck": deck}, "strategy": ["simple:truth=0.8", "simple"], "progress": False}
    resumed = bluffsim.run("animal-bluff", out="run-partial.json", resume=True, **given)
    assert resumed.to_json() == bluffsim.run("animal-bluff", games=5000, seed=1, **given).to_json()


def test_a_learned_player_plays_as_it_did_and_learns_on(users_folder):
    variant = "alternating+open-season+judge+donut-round+animal-activity:players=3,recall=0.8"
    assert bluffsim.run(variant, strategy="learn.json", games=2000, seed=1).seats["wins"].tolist() == [854, 480, 666]
    before = bluffsim.load("learn.json").games
    assert bluffsim.learn(variant, out="learn.json", resume=True, games=1).games > before


def test_a_run_under_a_rule_file_replays_and_is_extended(users_folder):
    file, variant = "run-rule-file.json", "number-bluff+eight_turns.py:turns=9"
    assert bluffsim.replay(file, variant="eight_turns.py", game=5).winner == 3
    result = bluffsim.run(variant, strategy="simple", games=5000, out=file, resume=True, progress=False)
    assert (result.seats["wins"].tolist(), result.to_dict()["drawn"]) == ([1013, 562, 916, 1200], 1309)


def test_an_unfinished_sweep_resumes(users_folder):
    given = {"vary": {"lives": [1, 2]}, "strategy": "simple", "progress": False}
    resumed = bluffsim.sweep("number-bluff", out="sweep-partial.json", resume=True, **given)
    assert resumed.to_json() == bluffsim.sweep("number-bluff", games=200, seed=1, **given).to_json()


# The fingerprints of these strategies covered built-in code when they were saved, so their games are played again.
BORROWING = {"strategy": ["borrowing_bot.py", "simple"], "variant": "multi-card"}
WITH_OLD_FINGERPRINTS = {
    "run-borrowing.json": partial(bluffsim.run, games=2000, **BORROWING),
    "run-class.json": partial(
        bluffsim.run, "multi-card:max_turns=60", strategy=["class_bot.py:patience=4", "simple"], games=30, compile=False
    ),
    "compare-partial.json": partial(bluffsim.compare, "borrowing_bot.py", "simple", variant="multi-card", games=3000),
    "sweep-own-partial.json": partial(bluffsim.sweep, vary={"nerve": [0.1, 0.2]}, games=100, **BORROWING),
}


@pytest.mark.parametrize("file", WITH_OLD_FINGERPRINTS)
def test_a_result_with_old_fingerprints_resumes(file, users_folder):
    command = WITH_OLD_FINGERPRINTS[file]
    assert command(out=file, resume=True, progress=False).to_json() == command(seed=3, progress=False).to_json()


@pytest.mark.parametrize(
    ("file", "bot"), [("run-borrowing.json", "borrowing_bot.py"), ("run-class.json", "class_bot.py")]
)
def test_a_run_with_old_fingerprints_replays_unless_its_strategy_plays_differently(file, bot, users_folder):
    assert bluffsim.replay(file, strategy=bot, game=5).turns
    Path(bot).write_text(Path(bot).read_text().replace("return ", "return not "))
    with pytest.raises(bluffsim.InputError, match="played differently"):
        bluffsim.replay(file, strategy=bot, game=5)


def test_a_change_that_only_later_games_show_is_found_without_a_fingerprint(users_folder, monkeypatch):
    before, play = Path("run-borrowing.json").read_bytes(), Match.play

    def differently(self, seed, deals, **how):
        return play(self, seed + (deals.start >= 1000), deals, **how)

    monkeypatch.setattr(Match, "play", differently)
    with pytest.raises(bluffsim.InputError, match="plays differently"):
        WITH_OLD_FINGERPRINTS["run-borrowing.json"](out="run-borrowing.json", resume=True)
    assert Path("run-borrowing.json").read_bytes() == before


def test_a_player_that_learned_against_a_strategy_learns_on(users_folder):
    file, variant = "learn-against.json", "number-bluff:players=2,lives=1"
    before = bluffsim.load(file).games
    assert bluffsim.learn(variant, against="simple", out=file, resume=True, games=1).games > before


@pytest.mark.parametrize(
    ("variant", "strategy", "saved"),
    [
        ("multi-card+passing+jokers", "cheat_bot.py", "0fe859f5a1a0177b84280a02"),
        ("house.toml", "donut_bot.py", "7d442367be0f2494073523d0"),
        ("multi-card", "class_bot.py", "69266ad194208c7d06fb5ead"),
        ("multi-card", "borrowing_bot.py", "bbe5935c643bcf29100049b7"),
        ("number-bluff:players=2,lives=2,deck=deck.csv", "policy.json", "f4ed6d3e7e42fe1b507e36f4"),
    ],
)
def test_a_fingerprint_changes_only_with_its_version(variant, strategy, saved, users_folder):
    """Otherwise a saved run would be refused, with its strategy said to have changed."""
    rules = ruleset(variant)
    record = StrategyRecord.of(load(strategy, rules), rules)
    assert (record.fingerprint_version, record.fingerprint) == (2, saved)


def test_a_run_of_a_player_that_is_no_longer_shipped_says_why_it_cannot_go_on(users_folder):
    with pytest.raises(bluffsim.InputError, match=r"the strategy 'learned' was 'learned-\w+' and is now 'learned-"):
        bluffsim.run("animal-bluff", strategy="learned", games=400, out="run-learned.json", resume=True)
    with pytest.raises(bluffsim.InputError, match="an earlier release"):
        bluffsim.replay("run-learned.json")
