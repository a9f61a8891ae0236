"""A learned player that is weak or unmeasured is flagged, however it is seated."""

import json
from dataclasses import replace

import pytest

import bluffsim
from bluffsim.analyses.training.evaluation import Evaluation
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.player_file import as_data

RULES = "number-bluff:players=3,lives=2"
WEAK, UNMEASURED = "was still weak", "has not been fully measured"


def flag(variant, strategy):
    warnings = " ".join(bluffsim.run(variant, strategy=strategy, games=10, seed=1, progress=False).warnings)
    return next((words for words in (WEAK, UNMEASURED) if words in warnings), None)


def test_on_first_use_and_ever_after(own_model_store):
    assert flag(RULES, "learned") == flag(RULES, "learned") == WEAK
    assert flag(RULES, model_store.found_for(ruleset(RULES)).name) == WEAK


@pytest.mark.parametrize(("weak", "told"), [(True, WEAK), (None, UNMEASURED), (False, None)])
def test_by_name_and_by_file(own_model_store, tmp_path, monkeypatch, weak, told):
    monkeypatch.setattr(Evaluation, "is_weak", weak)
    monkeypatch.setattr("bluffsim.analyses.training.evaluation.roster", lambda game: [])
    result = bluffsim.learn(RULES, games=1, seed=1, out=tmp_path / "player.json", progress=False)
    assert flag(RULES, result.strategy) == flag(RULES, str(tmp_path / "player.json")) == told


@pytest.mark.parametrize("keys", [{}, {"weak": None, "partial": True}, {"weak": False, "against": ["simple"]}])
def test_a_file_that_does_not_vouch_for_its_player(tmp_path, keys):
    player = replace(model_store.shipped(ruleset("animal-bluff")), is_weak=None)
    (file := tmp_path / "player.json").write_text(json.dumps({"player": as_data(player), **keys}))
    assert flag("animal-bluff", str(file)) == UNMEASURED


def test_games_that_are_drawn_do_not_vouch_for_it(own_model_store, tmp_path, monkeypatch):
    monkeypatch.setattr("bluffsim.analyses.training.evaluation.roster", lambda game: [])
    (rule := tmp_path / "clock.py").write_text("def after_turn(table):\n    table.end(0)\n")
    result = bluffsim.learn(f"number-bluff+{rule}", games=1, seed=1, progress=False)
    assert result.weak is None and "Most of its games have no winner" in str(result)
    assert flag(f"number-bluff+{rule}", result.strategy) == UNMEASURED


def test_run_and_sweep_state_no_finding_and_a_search_refuses(tmp_path):
    given = {"strategy": "learned", "games": 2000, "seed": 1, "progress": False}
    weak, sound = (bluffsim.run(variant, **given) for variant in ("number-bluff", "animal-bluff"))
    weak.save(tmp_path / "run.json")
    for text in map(str, (weak, bluffsim.load(tmp_path / "run.json"))):
        assert "No verdict rests on" in text and " wins more than seat " not in text
    assert " wins more than seat " in str(sound)
    assert "No verdict rests on" in str(bluffsim.sweep("number-bluff", vary={"judge": [True, False]}, **given))
    with pytest.raises(bluffsim.InputError, match="weak or unmeasured"):
        bluffsim.sweep("number-bluff", want="fair", **given)
