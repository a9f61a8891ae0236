"""`learn`, its files, and `learned`, as they are used."""

import json
import shutil
from pathlib import Path

import pytest

import bluffsim
from bluffsim import rl
from bluffsim.analyses.training import practice
from bluffsim.analyses.training.evaluation import Evaluation
from bluffsim.analyses.training.ppo import PPO
from bluffsim.reports import checkpointer
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.evidence import Evidence

RULES = "--variant number-bluff --players 3 --set lives=2"
ARGUMENTS = {"variant": "number-bluff", "players": 3, "settings": {"lives": 2}}


pytestmark = pytest.mark.usefixtures("own_model_store")


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(model_store, "cache_folder", lambda: tmp_path_factory.mktemp("cache"))
        return bluffsim.learn(**ARGUMENTS, games=3000, seed=1)


@pytest.fixture
def file(cli, result):
    result.save("player.json")
    return Path("player.json")


def said(done):
    return " ".join(done.stderr.split())


def seats(done):
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)["seats"]


def interrupt_in_round(monkeypatch, number):
    take_round = PPO.train_round

    def interrupted(pupil, *arguments):
        if pupil.state.rounds + 1 == number:
            raise KeyboardInterrupt
        take_round(pupil, *arguments)

    monkeypatch.setattr(PPO, "train_round", interrupted)


def test_the_result_says_how_good_it_is_and_that_it_is_weak(result):
    assert result.weak and "The player is still weak" in str(result)
    assert {"champion", "random"} < set(result.matches["opponent"]) and len(result.seats) == 3
    assert (result.matches["low"] < result.matches["high"]).all()
    assert result.challenger_gain.low < result.challenger_gain.value < result.challenger_gain.high
    assert result.curve["games"].tolist()[:: len(result.curve) - 1] == [0, result.games] and result.games >= 3000


@pytest.mark.parametrize("command", ["run", "report"])
def test_a_weak_players_file_is_seated_with_a_warning(cli, file, command):
    done = cli(f"{command} {RULES} --strategy {file} --games 100 --seed 1 --format json")
    assert sum("is weak: a challenger gains" in line for line in json.loads(done.stdout)["warnings"]) == 1


def test_games_and_a_seed_repeat_the_file(cli, file):
    done = cli(f"learn {RULES} --games 3k --seed 1 --threads 1 --out again.json --chart curve.png")
    assert Path("again.json").read_text() == file.read_text() and Path("curve.png").stat().st_size > 10_000
    assert cli("show again.json").stdout == done.stdout


def test_the_player_in_a_replaced_file_is_kept(cli, file, result):
    assert result.strategy in cli(f"learn {RULES} --games 1 --out player.json").stderr
    assert bluffsim.load(file).strategy != result.strategy
    assert seats(cli(f"run {RULES} --strategy {result.strategy} --games 10 --format json"))


def test_a_player_that_the_cache_cannot_take_is_replaced_only_on_request(cli, file):
    Path("cache").write_text("in the way")
    before, refused = file.read_bytes(), cli(f"learn {RULES} --games 1 --out player.json")
    assert refused.exit_code == 2 and "would lose the player" in said(refused) and file.read_bytes() == before
    done = cli(f"learn {RULES} --games 1 --out player.json --overwrite")
    assert done.exit_code == 0 and "still seats" not in said(done) and file.read_bytes() != before


def test_a_player_of_a_later_release_is_not_replaced(cli, file):
    (data := json.loads(file.read_text()))["player"]["learner"] = 99
    file.write_text(json.dumps(data))
    assert "It was left as it is" in said(cli(f"learn {RULES} --games 1 --out player.json"))
    assert json.loads(file.read_text()) == data


def test_with_no_cache_and_no_out_the_player_gets_a_file_of_its_own(cli, file, result):
    Path("cache").write_text("in the way")
    done = cli(f"learn {RULES} --games 1 --seed 2 --format json")
    assert "saved in player.new.json" in said(done) and "keeps no learned player" in said(done)
    assert bluffsim.load("player.new.json").strategy == json.loads(done.stdout)["strategy"]
    assert bluffsim.load(file).strategy == result.strategy


def test_it_says_whether_the_player_becomes_learned(cli, monkeypatch):
    def told(seed):
        return said(cli(f"learn {RULES} --games 1 --seed {seed}"))

    assert "It is not shown to hold, so this player does not become `learned`" in told(1)
    monkeypatch.setattr(Evidence, "holds", True)
    assert "now use this player" in told(1)
    assert "--strategy learned still seats learned-" in told(2)


def test_it_says_when_games_do_not_finish():
    stalled = bluffsim.learn("classic", settings={"max_turns": 8}, against="trusting", games=1, seed=1)
    assert any(warning.startswith("Most of its games are cut off") for warning in stalled.warnings)


def test_ctrl_c_keeps_the_player_so_far_and_resume_learns_on(cli, monkeypatch):
    with monkeypatch.context() as patch:
        interrupt_in_round(patch, 3)
        patch.setattr(practice, "CAP", 8)
        done = cli(f"learn {RULES} --out p.json")
    first = bluffsim.load("p.json")
    assert done.exit_code == 130 and "Partial" in done.stdout and first.partial and len(first.matches)
    assert seats(cli(f"run {RULES} --strategy p.json --games 10 --format json"))
    assert "unfinished" in said(cli(f"learn {RULES} --games 1 --out p.json"))
    assert "the setting lives was 2" in said(cli("learn --variant number-bluff --players 3 --out p.json --resume"))
    assert "against itself" in said(cli(f"learn {RULES} --against simple --out p.json --resume"))
    assert cli(f"learn {RULES} --games 1 --out p.json --resume").exit_code == 0
    second = bluffsim.load("p.json")
    assert (second.checkpoint["rounds"], second.seed, second.partial) == (3, first.seed, False)
    assert second.curve["games"].tolist() == [*first.curve["games"], second.games]


def test_a_name_is_offered_only_if_it_seats_the_player_even_after_ctrl_c_in_a_save(cli, monkeypatch):
    write_file = checkpointer.write_file

    def interrupted(path, data):
        monkeypatch.setattr(checkpointer, "write_file", write_file)
        write_file(Path("killed.json"), data)
        raise KeyboardInterrupt

    monkeypatch.setattr(checkpointer, "FIRST_SAVE_SECONDS", 0)
    monkeypatch.setattr(checkpointer, "write_file", interrupted)
    with pytest.raises(bluffsim.Interrupted) as stop:
        bluffsim.learn(**ARGUMENTS, seed=1, out="p.json")
    assert stop.value.result.stopped_by == "interrupted"
    assert seats(cli(f"run {RULES} --strategy {stop.value.result.strategy} --games 10 --format json"))
    assert "--strategy learned-" not in str(bluffsim.load("killed.json"))


def test_the_player_is_saved_before_it_is_measured_though_no_save_is_due(cli, monkeypatch):
    def fail(*arguments):
        raise bluffsim.RunError("The cluster is gone.")

    monkeypatch.setattr(checkpointer, "FIRST_SAVE_SECONDS", 1e9)
    monkeypatch.setattr(Evaluation, "run", fail)
    assert cli(f"learn {RULES} --games 1 --seed 1 --out p.json").exit_code == 1
    assert bluffsim.load("p.json").checkpoint["rounds"] == 1


def test_a_failure_while_it_is_measured_does_not_lose_the_player(cli, monkeypatch):
    def fail(*arguments):
        raise bluffsim.RunError("The cluster is gone.")

    monkeypatch.setattr(Evaluation, "run", fail)
    done = cli(f"learn {RULES} --games 1 --seed 1 --format json")
    assert done.exit_code == 1 and "The cluster is gone" in done.stderr
    assert seats(cli(f"run {RULES} --strategy {json.loads(done.stdout)['strategy']} --games 10 --format json"))


def test_it_learns_against_a_users_bot(cli):
    Path("gullible.py").write_text("def guess(view):\n    return view.claim.believed\n")
    found = json.loads(cli(f"learn {RULES} --against gullible.py --games 40k --seed 1 --format json").stdout)
    (alone,) = [row for row in found["matches"] if (row["opponent"], row["alone"]) == ("gullible.py", "player")]
    assert alone["low"] > 0.5 and found["weak"] is False


def test_exploit_gives_the_learned_player_if_it_does_best(cli, monkeypatch, crib_sheets):
    """The family of exploiters does not know that this bot's claim gives its card away."""
    monkeypatch.setattr("bluffsim.analyses.training.exploit.first_rounds", lambda rules: 50)
    Path("mirror.py").write_text("def claim(view):\n    return view.claims[view.card.number * 5 % 12]\n")
    rules = "--variant number-bluff --players 2 --set lives=1"
    found = json.loads(cli(f"exploit mirror.py {rules} --learn --games 400k --seed 1 --format json").stdout)
    assert found["exploiter"] == found["learned"] and found["gain"] == found["learned_gain"]
    assert any(
        row["rule"] in habit and row["decision"] == "guess" for row in found["crib_sheet"] for habit in found["habits"]
    )
    assert seats(cli(f"run {rules} --strategy {found['exploiter']} --games 10 --format json"))


def test_exploit_says_why_it_searches_against_a_learned_player_of_two(cli):
    found = bluffsim.exploit("learned", variant="number-bluff", players=2, settings={"lives": 1}, games=300, seed=1)
    assert "to a learned player" in found.to_dict()["why_not_exact"]


@pytest.mark.parametrize(
    "line",
    [
        "compare player.json regular --games 60",
        "sweep --strategy player.json --strategy simple --vary simple.truth=0,1 --games 60",
        "report --strategy player.json --games 60",
        "tune simple --against player.json --games 300",
        "exploit player.json --games 300",
        "replay --strategy player.json --seed 1",
        "run --strategy player.json --games 20 --no-compile --decisions rows.csv",
    ],
)
def test_a_file_is_seated_in_every_command(cli, file, line):
    done = cli(f"{line} {RULES}")
    assert done.exit_code == 0, done.stderr
    assert "player.json" in done.stdout


def test_a_file_plays_the_same_by_any_name_in_any_encoding_and_as_a_base(cli, file):
    shutil.copy(file, "player")
    Path("wide.JSON").write_text(json.dumps(json.loads(file.read_text()), indent=2, sort_keys=True), "utf-16")
    Path("heir.py").write_text('BASE = "player.json"\n\n\ndef declare(view):\n    return False\n')
    line = f"run {RULES} --games 500 --seed 1 --format json --strategy"
    first, *others = (seats(cli(f"{line} {name}")) for name in ("player.json", "player", "wide.JSON", "heir.py"))
    assert others == [first] * 3
    assert rl.env(**ARGUMENTS, strategy=[None, "player.json"]).possible_agents == ["seat_1"]


def test_a_file_is_refused_under_other_rules_but_not_under_the_same_in_other_words(cli, file):
    for rules, difference in [("--variant number-bluff --players 3", "lives"), ("--variant classic", "the game")]:
        done = cli(f"run {rules} --strategy player.json")
        assert done.exit_code == 2 and f"learned for other rules (the difference: {difference})" in said(done)
        assert "--strategy learned gives" in said(done)
    assert cli(f"sweep {RULES} --strategy player.json --vary recall=1,0.5").exit_code == 2
    assert seats(cli(f"run {RULES} --set forget=0.5 --strategy player.json --games 10 --format json"))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda player: player.update(format=3), "has format '3'"),
        (lambda player: player.update(learner=99), "version 99 of the features"),
        (lambda player: player["networks"].pop(), "is damaged"),
        (lambda player: player["networks"][0][0].__setitem__(0, "AAAA"), "is damaged"),
        (lambda player: player["networks"][0].__setitem__(1, player["networks"][1][1]), "is damaged"),
        (lambda player: player["rules"].update(players=4), "is damaged"),
        (lambda player: player["rules"].update(deck="secret.csv"), "not name a file"),
        (lambda player: player.pop("rules"), "is damaged at rules"),
    ],
)
def test_a_damaged_file_is_refused(cli, file, spoil, message):
    spoil((data := json.loads(file.read_text()))["player"])
    file.write_text(json.dumps(data))
    done = cli(f"run {RULES} --strategy player.json")
    assert done.exit_code == 2 and message in said(done)


def test_a_file_that_is_cut_short_or_has_only_figures_is_refused(cli, file, result):
    for text, message in [(file.read_text()[:5000], "is damaged"), (result.to_json(), "holds no player")]:
        file.write_text(text)
        assert message in said(cli(f"run {RULES} --strategy player.json"))


def test_a_saved_run_knows_its_player(cli, file, result):
    cli(f"run {RULES} --strategy player.json --games 50 --seed 1 --out run.json")
    assert f"player.json is the player {result.strategy}" in cli("show run.json").stdout
    assert "neither shipped nor in this machine's cache" in said(cli("replay run.json"))
    assert cli("replay run.json --strategy player.json").exit_code == 0
    assert "is now 'learned'" in said(cli(f"run {RULES} --strategy learned --games 99 --out run.json --resume"))
    shutil.copy(next(Path("cache/players").glob("learned-*")), file)
    refusal = said(cli(f"run {RULES} --strategy player.json --games 99 --out run.json --resume"))
    assert f"'player.json' was '{result.strategy}' and is now 'learned-" in refusal


def test_learned_is_learned_on_first_use_and_kept(cli):
    line = f"run {RULES} --strategy Learned --games 200 --seed 1 --format json --out run.json"
    first, second = cli(line), cli(line)
    assert "Training one takes about 1 minute" in first.stderr and "Training" not in second.stderr
    assert "take no verdict" in first.stdout
    assert seats(first) == seats(second) and cli("replay run.json").exit_code == 0
    for kept in Path("cache/players").iterdir():
        kept.write_text("{")
    assert seats(cli(line)) == seats(first)


@pytest.mark.parametrize("command", ["tune Learned", "run --strategy learned:nerve=1"])
def test_parameters_of_learned_are_refused_before_it_learns(cli, command):
    done = cli(f"{command} {RULES}")
    assert done.exit_code == 2 and "has no parameters" in said(done) and "no learned player yet" not in said(done)


def test_learned_needs_no_cache_that_can_be_written(cli):
    Path("cache").write_text("in the way")
    assert seats(cli(f"run {RULES} --strategy learned --games 10 --format json"))


def test_each_point_of_a_sweep_has_its_own_player_and_a_reports_checks_learn_none(cli):
    swept = cli("sweep --variant number-bluff --players 3 --strategy learned --vary lives=1,2 --games 50")
    assert swept.exit_code == 0 and swept.stderr.count("There is no learned player yet") == 2
    assert [path.stem in swept.stdout for path in Path("cache/players").glob("learned-*")] == [True, True]
    reported = cli(f"report {RULES} --strategy learned --games 50")
    assert reported.exit_code == 0 and "There is no learned player yet" not in reported.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--minutes 0", "The number of minutes"),
        ("--games 10.000", "The number of games"),
        ("--resume", "--resume needs --out"),
        ("--against nobody", "There is no strategy 'nobody'"),
        ("--against learned --against nobody", "There is no strategy 'nobody'"),
        (" --against simple" * 7, "at most 6 tables"),
        ("--out nowhere/p.json", "nowhere"),
    ],
)
def test_wrong_input_is_refused_before_any_learning(cli, monkeypatch, options, message):
    interrupt_in_round(monkeypatch, 1)
    done = cli(f"learn {RULES} {options}")
    assert done.exit_code == 2 and message in said(done)
