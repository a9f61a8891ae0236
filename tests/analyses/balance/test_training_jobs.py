"""`report --learn`, with a training budget of two rounds."""

import pytest

import bluffsim
from bluffsim.analyses.training.collector import Collector
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.learned import model_store


def report(**arguments):
    return bluffsim.report("animal-bluff:lives=2", **{"players": 3, "games": 200, "seed": 1} | arguments)


def test_it_learns_what_is_missing_once_and_says_how_long_first(own_model_store, capsys):
    assert report().scorecard.top_level[0] == "expert"
    first = report(learn=True)
    assert "Training 4 players takes about 1 minute" in capsys.readouterr().err
    assert list(first.tables["bluffing"].query("adapted").strategies) == ["learned"]
    assert report(learn=True).to_json() == first.to_json()
    assert "Training" not in capsys.readouterr().err
    later = report()
    assert not later.tables["bluffing"].adapted.any()
    player = model_store.found_for(ruleset("animal-bluff:lives=2,players=3"))  # it began as a shipped one, so may hold
    assert later.scorecard.top_level[0] == ("learned" if player.holds else "expert")
    assert "learned" in set(later.tables["checks"].check)


@pytest.mark.parametrize(("handicap", "counter"), [("lying", "lies"), ("calling", "doubts")])
def test_a_barred_rival_trains_under_its_handicap(handicap, counter):
    player = model_store.shipped(ruleset("animal-bluff"))
    collector = Collector(player, [None, player.bot, player.bot, player.bot], 1, range(40), handicap)
    collector.collect(player.networks)
    assert collector._outcomes.counts[counter].any(axis=1).tolist() == [False, True, True, True]
