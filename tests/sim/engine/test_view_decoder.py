"""A view in plain Python is made a field at a time, and is still a whole value."""

import copy
import pickle
from dataclasses import FrozenInstanceError, asdict, fields, replace

import pytest

import bluffsim
from bluffsim import cheat, donut
from bluffsim.sim.engine.match import Match
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.loading.loader import line_up
from tests.reference.transcript import plain

GAMES = [("multi-card+miscount", "doubt", cheat.View), ("open-season:recall=0.5", "join", donut.View)]


def views_of(variant, decision, look):
    seen = []

    def decide(view):
        seen.append(look(view))
        return view.luck < 0.3

    rules = ruleset(variant)
    Match(rules, line_up(bluffsim.Strategy(**{decision: decide}, base="simple"), rules, compile=False)).play(
        1, range(2)
    )
    return seen


@pytest.mark.parametrize(("variant", "decision", "kind"), GAMES)
def test_a_view_that_is_kept_stays_as_it_was(variant, decision, kind):
    def read(view):
        return plain(view), view.luck, view.dice.random(), view.dice.random()

    kept = views_of(variant, decision, lambda view: view)
    assert len(kept) > 10 and [read(view) for view in kept] == views_of(variant, decision, read)


@pytest.mark.parametrize(("variant", "decision", "kind"), GAMES)
def test_a_view_is_a_frozen_dataclass(variant, decision, kind):
    first, second, third, fourth, fifth, *_ = views_of(variant, decision, lambda view: view)
    assert list(vars(first)) == list(asdict(second)) == [field.name for field in fields(kind)]
    assert isinstance(third, kind) and repr(third).startswith("View(")
    assert plain(replace(fourth, turn=99)) == plain(fourth) | {"turn": 99}
    assert plain(pickle.loads(pickle.dumps(fifth))) == plain(copy.deepcopy(fifth)) == plain(fifth)
    for name in ("turn", "me", "note"):
        with pytest.raises(FrozenInstanceError):
            setattr(first, name, 1)
