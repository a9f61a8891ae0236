"""A learned player that is not shown to hold is flagged, however it is seated."""

import json
from dataclasses import replace

import pytest

import bluffsim
from bluffsim.analyses.training.ppo import initial_state
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.evidence import Evidence, Gain
from bluffsim.strategies.learned.player_file import as_data

RULES = "number-bluff:players=3,lives=2"
WEAK, UNMEASURED = "is weak: a challenger gains", "has had too little training or testing"
IMPROVING, UNSETTLED = "was still improving", "had not settled on how good each seat is"
REGRESSED = "had got worse with practice"


def gain(value):
    return Gain(value, value - 0.004, value + 0.004)


HOLDING = Evidence(
    rounds=2, improvement=gain(0.009), seat_shift=0.029, challengers={"a": gain(0.049)}, is_thorough=True
)


def flag(variant, strategy):
    warnings = " ".join(bluffsim.run(variant, strategy=strategy, games=10, seed=1, progress=False).warnings)
    return next((words for words in (WEAK, UNMEASURED, IMPROVING, UNSETTLED, REGRESSED) if words in warnings), None)


def player_with(evidence, rules="animal-bluff"):
    return replace(model_store.nearest(ruleset(rules)), evidence=evidence)


def test_on_first_use_and_ever_after(own_model_store, monkeypatch):
    monkeypatch.setattr("bluffsim.analyses.training.trainer.starting_state", initial_state)
    assert flag(RULES, "learned") == flag(RULES, "learned") == WEAK
    assert flag(RULES, model_store.found_for(ruleset(RULES)).name) == WEAK


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({}, None),
        ({"challengers": {"a": gain(0), "b": gain(0.051)}}, WEAK),
        ({"challengers": {"a": Gain(0.06, -0.01, 0.13)}}, UNMEASURED),
        ({"improvement": gain(0.011)}, IMPROVING),
        ({"improvement": gain(-0.02)}, None),
        ({"improvement": gain(-0.2)}, REGRESSED),
        ({"seat_shift": 0.031}, UNSETTLED),
        ({"improvement": Gain(0, -0.04, 0.04)}, UNMEASURED),
        ({"improvement": None}, UNMEASURED),
        ({"is_thorough": False}, UNMEASURED),
    ],
)
def test_a_files_evidence_decides(tmp_path, change, told):
    model_store.write_player(player_with(HOLDING.model_copy(update=change)), file := tmp_path / "player.json")
    assert flag("animal-bluff", str(file)) == told


def test_learn_keeps_the_evidence_for_its_name_and_its_file(own_model_store, tmp_path):
    result = bluffsim.learn(RULES, games=1, seed=1, from_scratch=True, out=tmp_path / "player.json", progress=False)
    assert flag(RULES, result.strategy) == flag(RULES, str(tmp_path / "player.json")) == WEAK


def test_a_pass_of_the_first_releases_tests_does_not_show_that_it_holds(tmp_path):
    data = as_data(player_with(None)) | {"format": 1, "weak": False}
    (file := tmp_path / "player.json").write_text(json.dumps({"player": data}))
    assert flag("animal-bluff", str(file)) == UNMEASURED


def test_learned_gives_way_only_to_a_player_with_better_evidence(own_model_store):
    rules = ruleset(RULES)
    blank, beaten = initial_state(rules).player, HOLDING.model_copy(update={"challengers": {"a": gain(0.2)}})
    players = []
    for number, evidence in enumerate([None, beaten, beaten, HOLDING, HOLDING, None]):
        *hidden, (weights, biases) = blank.networks[0]
        networks = [[*hidden, (weights, biases + number)], blank.networks[1]]
        players.append(replace(blank, networks=networks, evidence=evidence))
        model_store.store(players[-1], as_learned=True)
        assert model_store.found_for(rules).name == players[[0, 1, 1, 3, 3, 3][number]].name


def test_games_that_are_drawn_do_not_vouch_for_it(own_model_store, tmp_path, monkeypatch):
    monkeypatch.setattr("bluffsim.analyses.training.evaluation.roster", lambda game: [])
    (rule := tmp_path / "clock.py").write_text("def after_turn(table):\n    table.end(0)\n")
    result = bluffsim.learn(f"number-bluff+{rule}", games=1, seed=1, progress=False)
    assert result.weak is None and "Most of its games have no winner" in str(result)
    assert flag(f"number-bluff+{rule}", result.strategy) == UNMEASURED


def test_run_and_sweep_state_no_finding_and_a_search_refuses(own_model_store, tmp_path):
    given = {"games": 2000, "seed": 1, "progress": False}
    model_store.write_player(player_with(None), file := tmp_path / "player.json")
    weak, sound = (bluffsim.run("animal-bluff", strategy=each, **given) for each in (str(file), "learned"))
    weak.save(tmp_path / "run.json")
    for text in map(str, (weak, bluffsim.load(tmp_path / "run.json"))):
        assert "No verdict rests on" in text and " wins more than seat " not in text
    assert " wins more than seat " in str(sound)
    assert "No verdict rests on" in str(
        bluffsim.sweep(RULES, vary={"judge": [True, False]}, strategy="learned", **given)
    )
    with pytest.raises(bluffsim.InputError, match="weak or unmeasured"):
        bluffsim.sweep(RULES, want="fair", strategy="learned", **given)
