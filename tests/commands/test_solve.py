import io
import json
from pathlib import Path

import pandas as pd
import pytest

import bluffsim
from bluffsim.sim.games.donut.deck import ASSUMED

SMALL = {"deck": ASSUMED[:4], "lives": 2}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    bluffsim.solve(settings=SMALL, target=0.002).save(path := tmp_path_factory.mktemp("solve") / "policy.json")
    return path


def test_each_format(cli):
    result = json.loads(cli("solve --players 2 --set lives=1 --format json --out p.json --chart p.png").stdout)
    assert result["value"] == pytest.approx(211 / 330, abs=0.0005)
    assert result["exploitability"] == pytest.approx((result["high"] - result["low"]) / 2)
    assert {"format", "version", "variant", "rules", "seed"} <= result.keys()
    file = json.loads(Path("p.json").read_text())
    assert file.pop("policy")["format"] == 1
    assert file == result
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")
    table = pd.read_csv(io.StringIO(cli("solve --set lives=1 --format csv").stdout))
    assert table.groupby(["topic", "when"])["chance"].sum().to_numpy() == pytest.approx(1)
    page = cli("solve --set lives=1").stdout
    assert cli("show p.json").stdout == page
    assert all(words in page for words in ("seat 1 wins between 63.9", "Lie in 6", "holding 12", "deck is assumed"))


def test_a_saved_policy_is_a_strategy(saved):
    run = bluffsim.run("number-bluff", settings=SMALL, players=2, strategy=saved, games=1500, seed=1, compile=False)
    assert run.seats["win_rate"][0] == pytest.approx(1 / 3, abs=0.045)  # 3.7 standard errors


def test_running_out_of_time_is_said(cli):
    assert "Time ran out" in cli("solve --variant clothing-bluff --minutes 0.001").stdout


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ("--variant classic", "Cheat is far too large"),
        ("--players 3", "for 2 players"),
        ("--variant judge:players=4", "this one is for 4"),
        ("--variant animal-activity", "Animal Activity"),
        ("--set recall=0.5", "recall=0.5"),
        ("--set next_speaker=most-lives", "speak in turn"),
        ("--variant donut-round --set lives=4/5", "over the limit of"),
    ],
)
def test_what_cannot_be_solved_points_to_exploit(cli, options, why):
    refused = cli(f"solve {options}")
    assert refused.exit_code == 2
    assert why in refused.stderr
    assert "bluffsim exploit" in refused.stderr


@pytest.mark.parametrize("options", ["--target 0", "--target nan", "--minutes soon", "--out nowhere/p.json"])
def test_wrong_options(cli, options):
    assert cli(f"solve {options}").exit_code == 2


@pytest.mark.parametrize(
    ("variant", "changes", "why"),
    [("animal-bluff", {}, "difference: style"), ("number-bluff", {"lives": 3}, "difference: lives")],
)
def test_a_policy_plays_only_its_own_rules(saved, variant, changes, why):
    with pytest.raises(bluffsim.InputError, match=why):
        bluffsim.run(variant, settings=SMALL | changes, players=2, strategy=saved)
    with pytest.raises(bluffsim.InputError, match="Cheat has none"):
        bluffsim.run("classic", strategy=saved)


@pytest.mark.parametrize(
    ("damage", "why"),
    [
        (lambda file: file.pop("policy"), "holds no policy"),
        (lambda file: file["policy"].update(format=2), "format '2'"),
        (lambda file: file["policy"]["seats"].pop(), "damaged at seats"),
        (lambda file: file["policy"]["rules"].update(deck="other.csv"), "must hold its deck"),
        (lambda file: file["policy"]["seats"][0].update(plans=[10**12, 1]), "plans don't fit"),
        (lambda file: file["policy"]["seats"][0].update(plans=[1, 1]), "damaged"),
        (lambda file: file["policy"]["seats"][1].update(weights="!"), "damaged"),
        (lambda file: file["policy"]["seats"][1].update(weights=file["policy"]["seats"][0]["weights"]), "don't fit"),
    ],
)
def test_a_damaged_policy_is_refused(saved, tmp_path, damage, why):
    damage(file := json.loads(saved.read_text()))
    (path := tmp_path / "damaged.json").write_text(json.dumps(file))
    with pytest.raises(bluffsim.InputError, match=why):
        bluffsim.run("number-bluff", settings=SMALL, players=2, strategy=path)
