"""The stored crib sheets of learned players, and the report that shows them."""

import html
from dataclasses import replace

import pytest

import bluffsim
from bluffsim.analyses.explain import store
from bluffsim.analyses.explain.explanation import CribSheet
from bluffsim.analyses.training.ppo import initial_state
from bluffsim.sim.core.variants import games
from bluffsim.sim.engine.jobs.runner import Runner
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.crib.source import is_unedited
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.learned.player_file import read_player


@pytest.mark.parametrize("game", games())
def test_each_shipped_sheet_is_whole_and_belongs_to_a_player_that_holds(game):
    folder = model_store.shipped_folder(games()[game])
    holding = {player.name for player in map(read_player, folder.glob("*.json")) if player.holds}
    files = list(folder.glob("sheets/*.json"))
    assert files and {file.stem for file in files} <= holding, "Run `make sheets`."
    for sheet in (CribSheet.model_validate_json(file.read_bytes()) for file in files):
        assert 1 <= len(sheet.sentences) <= 10 and is_unedited(sheet.source)


def test_another_players_sheet_is_made_once_and_again_if_it_is_damaged_or_old(crib_sheets, monkeypatch):
    rules, made = ruleset("number-bluff"), []
    sheet = store.sheet_for(rules, model_store.shipped(rules).bot, Runner())
    monkeypatch.setattr(store, "explain", lambda *_: made.append(1) or sheet)
    player = initial_state(rules).player.bot
    assert [store.sheet_for(rules, player, Runner()) for _ in range(2)] == [sheet, sheet] and len(made) == 1
    store._cached_path(player.name).write_text('{"strategy": ')
    assert store.sheet_for(rules, player, Runner()) == sheet and len(made) == 2
    monkeypatch.setattr(store, "VERSION", "the next release")
    assert store.sheet_for(rules, player, Runner()) == sheet and len(made) == 3


@pytest.mark.parametrize("holds", [True, False])
def test_a_report_shows_the_sheet_of_a_player_that_holds(holds, tmp_path, monkeypatch):
    if not holds:
        unproven = replace(model_store.shipped(ruleset("number-bluff")), evidence=None)
        monkeypatch.setattr(model_store, "best_for", lambda *_: unproven)
    result = bluffsim.report("number-bluff", players=4, games=100, seed=1, out=tmp_path / "out", progress=False)
    page = html.unescape((tmp_path / "out" / "index.html").read_text(encoding="utf-8"))
    assert len(result.crib_sheets) == holds == ("crib sheet" in page)
    for record in bluffsim.load(tmp_path / "out" / "report.json").to_dict()["crib_sheets"]:
        assert record["sheet"] and all(row["rule"] in page for row in record["sheet"])
