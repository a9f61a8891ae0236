import pytest

import bluffsim
from bluffsim.api.common.arguments import within_minutes

TABLE = {"variant": "multi-card:max_turns=60", "strategy": "simple", "seed": 1}


@pytest.mark.parametrize(
    ("ways", "meant"),
    [
        ([20, "20", " 20 min", "20m", "<20", "20 Minutes", "0..20"], (0, 20)),
        (["5..15", "5-15", "5 – 15", "5 to 15 minutes", "5min-15min", (5, 15), ["5", 15]], (5, 15)),
        (["0.5-1.5h", "30 min to 1.5 hours"], (30, 90)),
    ],
)
def test_a_time_as_people_type_it(ways, meant):
    assert [within_minutes(typed) for typed in ways] == [meant] * len(ways)


@pytest.mark.parametrize("typed", ["", "0", "-5", "15..5", "5..", "1:30", "2,5", "1..2..3", "soon", "1e9", True, ()])
def test_what_is_no_time_is_refused(typed):
    with pytest.raises(bluffsim.InputError, match="The time to finish within"):
        within_minutes(typed)


@pytest.mark.parametrize(("within", "turns"), [("3.3..4.1", (33, 41)), (600, (0, 60))])
def test_the_share_counts_both_ends_and_no_unfinished_game(within, turns):
    result = bluffsim.run(**TABLE, games=2000, within=within, rows=True)
    fits = result.rows["finished"] & result.rows["turns"].between(*turns)
    assert result.unfinished and result.within_share.value == fits.mean() > 0


def test_the_pace_is_saved_and_can_be_changed_on_resuming(tmp_path):
    out = tmp_path / "run.json"
    first = bluffsim.run(**TABLE, games=50, pace=30, within=20, out=out)
    assert first.minutes["median"] == first.turns["median"] / 2
    assert str(bluffsim.load(out)) == str(first) and "at 30 seconds a turn" in str(first)
    later = bluffsim.run(**TABLE, games=80, pace=3, out=out, resume=True)
    assert (later.pace, later.within) == (3, (0, 20))
